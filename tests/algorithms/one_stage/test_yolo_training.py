"""Who answers for an object in each YOLO's training, and the gradients of their losses."""

from pathlib import Path

import numpy as np
import pytest

from algorithms.formats.truth import Example, Truth
from algorithms.networks.autodiff import Tensor
from algorithms.networks.layers import new_layer
from algorithms.networks.training import backpropagate
from algorithms.networks.training_examples import TrainingExample
from algorithms.one_stage.training import yolo_objectives
from algorithms.one_stage.training.fitting import head_losses, samplers_for
from algorithms.one_stage.training.yolo_recipes import v1_recipe, v2_recipe, v3_recipe
from algorithms.one_stage.yolo.trunk import Build

LABELS, SIDE, BUILD = ("cat", "dog"), 448, Build(8, 3)
CHANNELS = {"c3": 5, "c4": 6, "c5": 7}
FIVE = np.array([[20, 20], [50, 120], [120, 50], [150, 150], [300, 300]], float)
NINE = np.array([[side, side] for side in (16, 24, 32, 48, 64, 96, 140, 200, 300)], float)
RECIPES = {
    "yolov1": v1_recipe(BUILD, 2),
    "yolo": v2_recipe(BUILD, 2, SIDE, FIVE),
    "yolov3": v3_recipe(BUILD, 2, SIDE, NINE),
}
# Centres at (200, 170) and (41, 402).
OBJECTS = [[60, 20, 340, 320], [29, 390, 53, 414]]


def example_of(boxes):
    random, size = np.random.default_rng(0), (SIDE, SIDE)
    maps = {
        stage: random.standard_normal((SIDE // stride, SIDE // stride, CHANNELS[stage]))
        for stage, stride in (("c3", 8), ("c4", 16), ("c5", 32))
    }
    truth = Truth.of(boxes, LABELS[: len(boxes)])
    return TrainingExample(Example("a", Path("a.png"), truth), LABELS, False, size, size, maps)


def gradient_at_outputs(method, example, outputs):
    """Give it for every slot of the grid; those that the sample leaves out have none."""
    recipe = RECIPES[method]
    sample = samplers_for([example], recipe)[0].draw(np.random.default_rng(2))
    visited = Tensor(outputs[sample.cells[0]].reshape(len(sample.anchors), -1))
    first, *others = recipe.losses(example, sample, visited).values()
    sum(others, first).backward()
    gradient = np.zeros_like(outputs)
    gradient[sample.cells[0]] = visited.gradient.reshape(-1, *outputs.shape[1:])
    return gradient


def test_in_v2_only_the_best_anchor_of_the_centres_cell_learns_an_object():
    gradient = gradient_at_outputs("yolo", example_of(OBJECTS), np.zeros((14 * 14, 5, 7)))
    answering = [[5 * 14 + 6, 4], [12 * 14 + 1, 0]]
    assert np.argwhere(gradient[..., :4].any(axis=2)).tolist() == answering
    assert np.argwhere(gradient[..., 5:].any(axis=2)).tolist() == answering
    assert np.argwhere(gradient[..., 4] < 0).tolist() == answering[:1], "the other's IoU is low"
    assert gradient[5 * 14 + 5, 4, 4] == 0, "a neighbour's box that is on the object is let be"
    assert gradient[5 * 14 + 6, 0, 4] > 0


def test_in_v1_only_the_better_box_of_the_centres_cell_learns_an_object():
    outputs, cell = np.zeros((7 * 7, 12)), 2 * 7 + 3
    outputs[cell, 7:9] = 0.9  # The second box is about as large as the object.
    gradient = gradient_at_outputs("yolov1", example_of(OBJECTS[:1]), outputs)
    by_box = gradient[:, :10].reshape(-1, 2, 5)
    assert np.argwhere(by_box[..., :4].any(axis=2)).tolist() == [[cell, 1]]
    assert np.argwhere(by_box[..., 4] <= 0).tolist() == [[cell, 1]]
    assert np.flatnonzero(gradient[:, 10:].any(axis=1)).tolist() == [cell]


def test_in_v3_neighbours_answer_too_on_the_grid_that_fits_the_size():
    (sampler,) = samplers_for([example_of(OBJECTS)], RECIPES["yolov3"])
    matched = sampler.targets.for_all()[0]
    large, small = (
        [sampler.anchors.place(i) for i in np.flatnonzero(matched == n)] for n in (0, 1)
    )
    assert {place.level for place in large} == {2} and {place.level for place in small} == {0}
    cells = {(place.row, place.col) for place in large}
    assert cells == {(row, col) for row in (4, 5, 6) for col in (5, 6, 7)}


@pytest.mark.parametrize("objects", [OBJECTS, []], ids=["objects", "none"])
@pytest.mark.parametrize("method", RECIPES)
def test_each_layers_gradient_predicts_the_change_in_the_loss(method, objects, monkeypatch):
    """The confidence's target is the box's IoU, which training takes as a constant."""
    giou_loss = yolo_objectives.giou_loss

    def with_fixed_targets(*arguments):
        losses, overlaps = giou_loss(*arguments)
        return losses, np.full_like(overlaps, 0.7)

    monkeypatch.setattr(yolo_objectives, "giou_loss", with_fixed_targets)
    monkeypatch.setattr(yolo_objectives, "FORGIVEN_IOU", 2)
    recipe, random, weights = RECIPES[method], np.random.default_rng(1), {}
    example = example_of(objects)
    sample = samplers_for([example], recipe)[0].draw(np.random.default_rng(2))
    for name, shape in recipe.network.layers(CHANNELS, len(LABELS)).items():
        weights |= new_layer(name, *shape, random, gain=0.5)
    weights = {name: values.astype(np.float64) for name, values in weights.items()}

    def loss(weights):
        return sum(backpropagate(head_losses, weights, recipe, example, sample).losses.values())

    gradients = backpropagate(head_losses, weights, recipe, example, sample).gradients
    assert not objects or gradients.keys() == weights.keys()
    for name in (name for name in gradients if name.endswith("weight")):
        size = np.linalg.norm(gradients[name])
        step = 1e-6 * gradients[name] / max(size, 1e-9)
        up, down = (loss(weights | {name: weights[name] + s}) for s in (step, -step))
        assert (up - down) / 2e-6 == pytest.approx(size, rel=0.01), name
