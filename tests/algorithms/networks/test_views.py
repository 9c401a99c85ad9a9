from pathlib import Path

import numpy as np
import pytest

from algorithms.formats.datasets import read_dataset
from algorithms.formats.truth import Example, Truth
from algorithms.networks import feature_cache
from algorithms.networks.training_examples import TrainingExample
from algorithms.networks.views import usual_views


def seen_in(view, boxes, size=(300, 200)):
    window = view.window(size, seed=3)
    source = Example("a", Path("a.png"), Truth.of(boxes, ["thing"] * len(boxes)))
    seen = view.network_size(window)
    return TrainingExample(source, ["thing"], view.mirrored, size, seen, {}, window)


@pytest.mark.parametrize("square", [False, True])
def test_in_every_view_a_box_lies_on_its_object(square):
    picture = np.zeros((200, 300, 3), np.uint8)
    picture[50:120, 70:150] = 255
    views = usual_views(True, 224, square, jittered=6)
    examples = [seen_in(view, [[70, 50, 150, 120]]) for view in views]
    assert len({tuple(each.objects[0]) for each in examples}) == 8
    for view, example in zip(views, examples, strict=True):
        image = view.show(picture, example.window)
        assert image.shape[1::-1] == example.network_size
        bright = np.argwhere(image[..., 0] > 190)[:, ::-1]
        around = [*bright.min(axis=0), *bright.max(axis=0) + 1]
        np.testing.assert_allclose(example.objects[0], around, atol=1.5)


def test_an_object_that_a_view_cuts_off_is_ignored():
    examples = [seen_in(view, [[0, 80, 6, 120]]) for view in usual_views(False, jittered=12)]
    for example in examples:
        assert len(example.objects) == (example.window[0] <= 3) == 1 - len(example.ignored)
    assert {len(each.objects) for each in examples} == {0, 1}


def test_the_cache_keeps_negative_values():
    values = np.random.default_rng(0).standard_normal((4, 5, 6), np.float32)
    saved = feature_cache._to_bytes(values)
    again = feature_cache._from_bytes(saved["codes"], *saved["range"])
    np.testing.assert_allclose(again, values, atol=np.ptp(values) / 250)


def test_the_learnt_and_held_out_parts_share_out_a_data_set():
    whole, learnt, held_out = (
        [each.name for each in read_dataset("samples", split).examples]
        for split in (None, ":learnt", ":held-out")
    )
    assert held_out == whole[9::10]
    assert learnt == [name for name in whole if name not in held_out]
