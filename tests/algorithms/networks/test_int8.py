import csv

import numpy as np
import pytest
from skimage import data

from algorithms.boxes import iou
from algorithms.evaluation.sweep import Point, Sweep, write_csv
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.networks.backbone import EFFICIENTNET, run_backbone, run_graph
from algorithms.networks.convolution import Window, convolve
from algorithms.networks.int8 import operators
from algorithms.networks.int8.calibration import calibrate
from algorithms.networks.int8.coding import WholeLayer, codings_file, read_codings
from algorithms.networks.int8.layers import Bytes, Int8Weights, as_matrix, to_bytes
from algorithms.networks.int8.operators import INPUT, ByteGraph
from algorithms.networks.layers import new_layer
from algorithms.networks.runtime import open_session
from algorithms.pipeline import Cache, Run
from algorithms.registry import get_method

PICTURE = data.chelsea()[::2, ::2][:128, 32:192]


def error(ours, exact):
    return np.sqrt(np.mean((ours - exact) ** 2)) / exact.std()


@pytest.mark.parametrize("fallback", [False, True])
def test_the_largest_products_are_summed_exactly(fallback, monkeypatch):
    """Without VNNI, 255 · 127 + 255 · 127 saturates unless the weights go in unsigned."""
    if fallback:
        monkeypatch.setattr(operators, "signed_weights_are_exact", lambda: False)
    random = np.random.default_rng(0)
    codes = random.choice(np.array([255, 254, 0], np.uint8), (1, 5, 6, 64))
    whole = random.choice(np.array([127, 126, -127], np.int8), (32, 64, 1, 1))
    layer = WholeLayer(whole, np.arange(32, dtype=np.int32), np.full(32, 2**-13, np.float32))
    exact = ((codes.astype(int) - 3) @ whole[..., 0, 0].T.astype(int) + layer.bias) * 2**-13
    np.testing.assert_array_equal(as_matrix(layer)(Bytes(codes, 1, zero=3)), exact)

    graph = ByteGraph(operators.signed_weights_are_exact())
    graph.add("Cast", [graph.convolve(INPUT, layer, "bytes", (3, 99))], "out", to=1)
    (found,) = open_session(graph.finish(["out"]), fixed_size=True).run(None, {INPUT: codes})
    np.testing.assert_array_equal(found, np.rint(exact) + 99)


def test_bytes_hold_values_to_half_a_step_and_zero_exactly():
    values = np.float32([[-1.3, 0, 0.01], [7.7, 2, -0.4]])
    rounded = to_bytes(values)
    assert abs(rounded.values() - values).max() <= rounded.step / 2 and rounded.values()[0, 1] == 0
    assert not to_bytes(0 * values).values().any()


@pytest.mark.parametrize("window", [Window(3, padding=1), Window(3, padding=3, dilation=3)])
def test_a_heads_large_layers_are_rounded_and_its_small_ones_are_not(window):
    random = np.random.default_rng(0)
    weights = new_layer("large", 9 * 96, 128, random) | new_layer("small", 9 * 96, 8, random)
    maps, rounded = random.standard_normal((7, 9, 96), np.float32), Int8Weights(weights)
    large, small = ([convolve(each, name, maps, window) for each in (rounded, weights)]
                    for name in ("large", "small"))  # fmt: skip
    assert 0 < error(*large) < 0.02 and error(*small) == 0


@pytest.mark.parametrize(
    ("backbone", "inner"),
    [
        ("resnet18", ["conv1", "pool", "layer2.0"]),
        (EFFICIENTNET, ["conv_stem", "blocks.2.1.expanded", "blocks.2.1.gates", "blocks.2.1"]),
    ],
)
def test_a_backbone_is_near_float32_and_a_layer_opened_is_the_one_that_ran(
    backbones, backbone, inner
):
    batch = np.array([PICTURE[:101, :75], PICTURE[:101, 75:150]])
    names = [*inner, "conv_head" if backbone == EFFICIENTNET else "layer4.1"]
    rounded = run_graph(backbone, batch, names, "int8")
    for ours, exact in zip(rounded, run_graph(backbone, batch, names), strict=True):
        assert ours.shape == exact.shape and 0 < error(ours, exact) < 0.25
    (alone,) = run_backbone(backbone, batch[1:], inner[-1:], "int8")
    np.testing.assert_array_equal(alone[0], rounded[-2][1])


def test_calibration_codes_the_maps_that_the_shipped_file_has(backbones):
    made, shipped = calibrate("resnet18", [PICTURE]), read_codings(codings_file("resnet18"))
    assert made.keys() == shipped.keys()
    proportions = made["layer3.0"].steps / made["layer3.1.conv2.sum"].steps  # They are added.
    assert np.allclose(proportions, proportions[0])
    assert made["layer3.0"].zero == 0 < made["layer3.1.conv2.sum"].zero
    assert 0.5 < np.median(made["layer1.0"].steps / shipped["layer1.0"].steps) < 1.2


def test_a_sweeps_table_keeps_the_setting_apart_from_the_measure(tmp_path):
    point = Point({"precision": "int8"}, {"map": 0.5, "precision": 0.75}, {}, 0.1)
    write_csv(tmp_path / "s.csv", Sweep((point,), ()))
    (row,) = csv.DictReader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines())
    assert (row["set precision"], row["precision"]) == ("int8", "0.75")


SMALL = {"short_side": 192}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, SMALL) for name in ("detr", "retinanet", "efficientdet", "mask-rcnn")),
        ("fast-rcnn", {**SMALL, "segment_side": 100}),
        ("yolov3", {"side": 192}),
        ("rcnn", {"max_proposals": 8, "segment_side": 100, "score_threshold": -2}),
    ],
)
def test_int8_finds_what_float32_finds_and_leaves_its_results_alone(backbones, name, settings):
    picture = read_picture(SAMPLES["motorcycle"].path)
    run = Run(get_method(name), {"picture": picture}, {"score_threshold": 0.1} | settings, Cache())
    exact = run["result"].detections
    rounded = run.changed({"precision": "int8"})["result"].detections
    best = exact.scores.argmax()
    same = np.flatnonzero(rounded.labels == exact.labels[best])
    twin = same[rounded.scores[same].argmax()]
    assert iou(rounded.boxes[twin], exact.boxes[best]) > 0.8
    assert 0 < abs(rounded.scores[twin] - exact.scores[best]) < 0.1
    again = Run(run.method, run.sources, run.settings, run.cache)["result"].detections
    np.testing.assert_array_equal(again.scores, exact.scores)
