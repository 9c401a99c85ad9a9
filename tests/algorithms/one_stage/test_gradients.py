"""Every backward pass against finite differences."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from algorithms.formats.truth import Example, Truth
from algorithms.networks.autodiff import Tensor
from algorithms.networks.layers import new_layer
from algorithms.networks.losses import cross_entropy
from algorithms.networks.training import backpropagate
from algorithms.networks.training_examples import TrainingExample
from algorithms.one_stage.losses import focal_loss, giou_loss
from algorithms.one_stage.training import recipes
from algorithms.one_stage.training.fitting import head_losses, samplers_for

LABELS = ("cat", "dog")
CHANNELS = {"c3": 5, "c4": 6, "c5": 7}
RECIPES = {
    "ssd": recipes.softmax_recipe("ssd", 2),
    "retinanet": recipes.softmax_recipe("retinanet", 2),
}


def small_example(size=(160, 96)):
    random = np.random.default_rng(0)
    maps = {
        stage: random.standard_normal((size[1] // stride, size[0] // stride, CHANNELS[stage]))
        for stage, stride in (("c3", 8), ("c4", 16), ("c5", 32))
    }
    truth = Truth.of([[10, 12, 50, 45], [45, 3, 150, 90]], LABELS)
    return TrainingExample(Example("a", Path("a.png"), truth), LABELS, False, size, size, maps)


@pytest.mark.parametrize("method", RECIPES)
def test_each_layers_gradient_predicts_the_change_in_the_loss(method):
    recipe, random, weights = RECIPES[method], np.random.default_rng(1), {}
    example = small_example()
    sample = samplers_for([example], recipe)[0].draw(np.random.default_rng(2))
    for name, shape in recipe.network.layers(CHANNELS, len(LABELS)).items():
        weights |= new_layer(name, *shape, random, gain=0.5)

    def loss(weights):
        return sum(backpropagate(head_losses, weights, recipe, example, sample).losses.values())

    gradients = backpropagate(head_losses, weights, recipe, example, sample).gradients
    assert gradients.keys() == weights.keys()
    for name in (name for name in weights if name.endswith("weight")):
        size = np.linalg.norm(gradients[name])
        step = 0.0005 * gradients[name] / max(size, 1e-9)
        up, down = (loss(weights | {name: weights[name] + s}) for s in (step, -step))
        assert (up - down) / 0.001 == pytest.approx(size, rel=0.05, abs=5e-3), name


def test_a_sample_has_every_positive_and_stands_for_the_rest():
    (sampler,) = samplers_for([small_example((192, 160))], RECIPES["ssd"])
    random = np.random.default_rng(0)
    samples = [sampler.draw(random) for _ in range(200)]
    assert np.mean([s.weights.sum() for s in samples]) == pytest.approx(
        len(sampler.anchors.boxes), 0.04
    )
    assert max(len(s.anchors) for s in samples) < len(sampler.anchors.boxes)
    assert {(s.matched >= 0).sum() for s in samples} == {(sampler.targets.matched >= 0).sum()}


@pytest.mark.parametrize("gamma", [0, 0.5, 2])
def test_focal_loss_is_the_papers_formula(gamma):
    logits, classes = np.c_[np.linspace(-9, 9, 19), np.zeros(19), np.ones(19)], np.zeros(19, int)
    right, plain = softmax(logits, axis=1)[:, 0], Tensor(cross_entropy(logits, classes))
    losses = focal_loss(plain, gamma)
    losses.sum().backward()
    assert losses.value == pytest.approx(-((1 - right) ** gamma) * np.log(right))
    assert plain.gradient == pytest.approx(
        (focal_loss(plain.value + 1e-8, gamma) - losses.value) / 1e-8, abs=1e-4
    )
    sure = Tensor(np.float32([[500, -500], [-500, 500]]))
    total = focal_loss(cross_entropy(sure, np.array([0, 0])), gamma).sum()
    total.backward()
    assert np.isfinite([total.value, *sure.gradient.ravel()]).all()


def test_giou_loss_of_known_boxes():
    boxes = np.array([[0.0, 0, 2, 2], [0, 0, 1, 1]])
    offsets = Tensor(np.zeros((2, 4)))
    losses, overlaps = giou_loss(boxes, offsets, np.array([[1.0, 1, 3, 3], [3, 0, 4, 1]]))
    losses.sum().backward()
    assert overlaps == pytest.approx([1 / 7, 0])
    assert losses.value == pytest.approx([1 - (1 / 7 - 2 / 9), 1.5])
    assert offsets.gradient[1, 0] < 0, "a box that is apart is still drawn towards its object"
