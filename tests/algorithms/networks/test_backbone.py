import numpy as np
import pytest
from PIL import Image
from scipy.signal import correlate
from skimage import data

from algorithms.networks import feature_cache
from algorithms.networks.backbone import (
    CHANNELS,
    find_layer,
    network_size,
    resize_for_network,
    run_backbone,
)
from algorithms.networks.colours import COLOUR_SPREAD, MEAN_COLOUR
from algorithms.networks.feature_cache import FeatureCache, cache_folder
from algorithms.networks.features import first_filters, view_layer
from algorithms.networks.views import View
from algorithms.networks.weights import read_tensors

pytestmark = pytest.mark.usefixtures("backbones")


def test_the_first_layer_is_scipys_correlation_then_batch_norm():
    picture, tensors = data.astronaut()[100:164, 200:264], read_tensors("resnet18")
    view = view_layer("resnet18", picture, "conv1")
    channel = view.strongest[0]
    centred = np.pad((picture - MEAN_COLOUR) / COLOUR_SPREAD, ((3, 3), (3, 3), (0, 0)))
    kernel = tensors["conv1.weight"][channel].transpose(1, 2, 0)
    sums = correlate(centred, kernel, "valid")[::2, ::2, 0]
    names = ("running_mean", "running_var", "weight", "bias")
    mean, variance, gain, bias = (tensors[f"bn1.{name}"][channel] for name in names)
    expected = np.maximum((sums - mean) / np.sqrt(variance + 1e-5) * gain + bias, 0)
    np.testing.assert_allclose(view.maps[..., channel], expected, atol=1e-3)
    assert first_filters("resnet18").shape == (64, 7, 7, 3)


@pytest.mark.parametrize(("backbone", "whole"), [("resnet18", 435), ("detr-resnet-50", 427)])
def test_a_cell_sees_its_receptive_field_and_nothing_else(backbone, whole):
    assert find_layer(backbone, "c5").field == whole
    picture = data.astronaut()[:128, 150:278]
    x0, y0, x1, y1 = find_layer(backbone, "layer2.0").receptive_field(7, 9).astype(int)

    def cell(margin):
        inside = np.s_[y0 + margin : y1 - margin, x0 + margin : x1 - margin]
        changed = np.random.default_rng(0).integers(0, 256, picture.shape, np.uint8)
        changed[inside] = picture[inside]
        return view_layer(backbone, changed, "layer2.0").maps[7, 9]

    original = view_layer(backbone, picture, "layer2.0").maps[7, 9]
    assert len(original) == CHANNELS[backbone]["c3"]
    np.testing.assert_array_equal(cell(margin=0), original)
    assert (cell(margin=1) != original).any()


def test_pictures_are_shown_in_whole_cells():
    assert network_size(500, 375, 480) == (640, 480)
    assert network_size(1, 500, 480) == (32, 800)


def test_the_cache_runs_the_backbone_once_and_mends_itself(tmp_path, monkeypatch):
    Image.fromarray(data.chelsea()).save(path := tmp_path / "cat.png")
    mirrored = resize_for_network(data.chelsea(), 96)[None, :, ::-1]
    exact = run_backbone("resnet18", mirrored, ["c4"])[0][0]
    calls = []
    monkeypatch.setattr(
        feature_cache, "run_backbone", lambda *given: calls.append(1) or run_backbone(*given)
    )
    cache = FeatureCache("resnet18", View(96, mirrored=True))
    (first,), (again,) = (cache.maps(path, ["c4"]) for _ in range(2))
    np.testing.assert_allclose(first, exact, atol=exact.max() / 250)
    np.testing.assert_array_equal(again, first)
    assert len(calls) == 1
    (saved,) = cache_folder().rglob("*.npz")
    saved.write_bytes(saved.read_bytes()[:500])
    np.testing.assert_array_equal(cache.maps(path, ["c4"])[0], first)
