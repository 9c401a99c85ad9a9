"""EfficientNet-B0, the BiFPN, and training them, against references and finite differences."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from scipy.special import expit
from skimage import data, measure

from algorithms.boxes import iou
from algorithms.debugging.explain import explain
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES, sample_truth
from algorithms.networks.autodiff import Tensor
from algorithms.networks.backbone import CHANNELS, EFFICIENTNET, run_backbone
from algorithms.networks.convolution import depthwise
from algorithms.networks.heads import write_head
from algorithms.networks.layers import new_layer
from algorithms.networks.training import backpropagate
from algorithms.one_stage.efficientdet import head, operations
from algorithms.one_stage.efficientdet.bifpn import NODES
from algorithms.one_stage.efficientdet.block import mosaic
from algorithms.one_stage.efficientdet.scaling import scale_up
from algorithms.one_stage.training.efficientdet import efficientdet_recipe
from algorithms.one_stage.training.fitting import head_losses, samplers_for
from algorithms.pipeline import Cache, InputError, Run
from algorithms.registry import get_method
from cli.app import run as command
from tests.algorithms.one_stage import test_gradients, test_training

dataset = test_training.dataset

# What timm 1.0.32 gives for the cat's top left 288 x 448: row 1, column 2, the first channels.
TIMM = {
    "c2": [1.25213, 6.73491, 1.08211],
    "c3": [-7.32340, -7.77093, 0.98384],
    "c4": [1.04637, 3.97186, 1.53769],
    "c5": [-0.11153, -0.02733, -0.05416],
}


@pytest.fixture(scope="module")
def run(backbone_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DETSCOPE_WEIGHTS", str(backbone_folder))
        sources = {"picture": read_picture(SAMPLES["pasture"].path)}
        run = Run(get_method("efficientdet"), sources, cache=Cache(0))
        run["result"], run["block"]
    return run


def test_the_backbone_agrees_with_timm(backbones):
    found = run_backbone(EFFICIENTNET, data.chelsea()[None, :288, :448], [*TIMM])
    for (stage, expected), maps in zip(TIMM.items(), found, strict=True):
        assert maps.shape[-1] == CHANNELS[EFFICIENTNET][stage]
        assert maps[0, 1, 2, :3] == pytest.approx(expected, abs=1e-3)


def test_the_opened_block_is_the_one_that_makes_c3(run):
    block = run["block"]
    assert block.output == pytest.approx(run["features"].maps["c3"], abs=1e-3)
    assert block.expanded.shape[2] == 6 * block.narrow.shape[2] == len(block.gates) == 240
    assert block.full_weights == 5 * 5 * 240 * 240
    # Swish rises with its input from −1.28 on, and batch normalisation is linear.
    sums = ndimage.correlate(block.expanded[..., 7], block.filters[7], mode="constant")
    rising = block.filtered[..., 7] > 0
    grid = np.linspace(0, 100, 100_001)
    normalised = np.interp(block.filtered[..., 7][rising], grid * expit(grid), grid)
    assert abs(np.corrcoef(sums[rising], normalised)[0, 1]) > 0.9999


def test_a_mosaic_has_its_channels_in_reading_order():
    tiles = mosaic(np.eye(4).reshape(2, 2, 4) * [1, 2, 3, 4], across=2)
    assert np.argwhere(tiles == 1).tolist() == [[0, 0], [0, 4], [4, 0], [4, 4]]


def test_the_kernels_agree_with_plain_code_on_odd_sizes():
    random = np.random.default_rng(0)
    maps, weights = random.standard_normal((5, 7, 3), np.float32), new_layer("a", 9, 3, random)
    weights["a.bias"] += 1
    filtered = operations.depthwise_3x3(weights, "a", maps)
    assert filtered == pytest.approx(depthwise(weights, "a", maps), abs=1e-5)
    pooled = operations.shrink(maps)
    assert np.array_equal(pooled, measure.block_reduce(maps, (2, 2, 1), np.max, cval=-np.inf))
    assert np.array_equal(
        operations.enlarge(pooled, 5, 7), pooled.repeat(2, 0).repeat(2, 1)[:5, :7]
    )
    flat = Tensor(np.ones((5, 7, 3), np.float32))
    operations.shrink(flat).sum().backward()
    assert flat.gradient.sum() == pooled.size, "of equal cells, only one gets the gradient"


def test_every_weights_gradient_predicts_the_change_in_the_loss():
    recipe, random, weights = efficientdet_recipe(2, depth=2), np.random.default_rng(1), {}
    example = test_gradients.small_example()
    sample = samplers_for([example], recipe)[0].draw(np.random.default_rng(2))
    for name, shape in recipe.network.layers(test_gradients.CHANNELS, 2).items():
        weights |= new_layer(name, *shape, random, gain=0.5)
    weights = recipe.start(weights)

    def loss(weights):
        return sum(backpropagate(head_losses, weights, recipe, example, sample).losses.values())

    gradients = backpropagate(head_losses, weights, recipe, example, sample).gradients
    assert gradients.keys() == weights.keys()
    for name in weights:
        if not name.startswith(("bifpn2", "bifpn1.P5", "bifpn1.P6")):  # Those are alike.
            size = np.linalg.norm(gradients[name])
            step = 0.002 * gradients[name] / max(size, 1e-9)
            up, down = (loss(weights | {name: weights[name] + s}) for s in (step, -step))
            assert (up - down) / 0.004 == pytest.approx(size, rel=0.03, abs=1e-3), name


def test_each_node_is_the_mean_that_its_shares_say(run):
    for fusions, shares in zip(run["bifpn"].layers, run["fusion"].shares, strict=True):
        assert [len(each) for each in shares.values()] == [len(each) for each in NODES.values()]
        for node, fusion in fusions.items():
            mean = np.average(fusion.inputs, axis=0, weights=shares[node])
            np.testing.assert_allclose(fusion.fused, mean, rtol=1e-3, atol=1e-4)
    assert max(np.ptp(each) for each in run["fusion"].shares[0].values()) > 0.05


def test_it_finds_an_object_and_explains_its_loss(run):
    truth, found = sample_truth(SAMPLES["pasture"].path), run["result"].detections
    box, label = truth.boxes[iou(truth.boxes, found.boxes[0]).argmax()], found.labels[0]
    assert explain(run, box, label).found and label in truth.labels
    strict = run.changed({"score_threshold": 1})
    lost = explain(strict, box, label)
    assert lost.lost_at == "threshold"
    assert explain(strict.changed(lost.trail["threshold"].suggestions[0]), box, label).found


def test_the_published_sizes_follow_the_rule_up_to_d4():
    for phi in range(5):
        scaling = scale_up(phi=phi)
        size = scaling.published.size
        assert size == replace(scaling.by_rule, channels=size.channels)
        assert size.channels == pytest.approx(scaling.by_rule.channels, rel=0.06)


def test_a_head_without_its_fusion_weights_is_refused(run, tmp_path):
    weights = {name: each for name, each in run["model"].weights.items() if "edges" not in name}
    write_head(replace(run["model"], weights=weights), tmp_path / "bad.npz")
    with pytest.raises(InputError, match="damaged"):
        run.method.models.load(str(tmp_path / "bad.npz"))


def test_training_overfits_a_few_pictures(backbones, dataset, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(head, "SHORT_SIDE", test_training.SIDE)
    model, small = str(tmp_path / "model.npz"), ["epochs=40", "mirror=false", "jittered=0"]
    settings = [word for each in small for word in ("--set", each)]
    assert (
        command(["train", "efficientdet", "--dataset", str(dataset), "-o", model, *settings]) == 0
    )
    chosen = ["--method", "efficientdet", "--model", model, "--set", "short_side=160"]
    assert command(["evaluate", str(dataset), *chosen, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["map"] > 0.9
