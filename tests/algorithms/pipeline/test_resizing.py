import cv2
import numpy as np
import pytest

from algorithms.pipeline.resizing import resize_planes


@pytest.mark.parametrize("seed", range(8))
def test_equals_opencvs_exact_resizing_to_the_bit(seed):
    rng = np.random.default_rng(seed)
    for factor in (1, 2, 3, 0.5, *np.exp(rng.uniform(-0.5, 3, 30))):
        planes = rng.integers(0, 256, (2, rng.integers(1, 90), rng.integers(1, 700)), np.uint8)
        size = tuple(max(round(side / factor), 1) for side in planes.shape[:0:-1])
        expected = [cv2.resize(p, size, interpolation=cv2.INTER_LINEAR_EXACT) for p in planes]
        np.testing.assert_array_equal(resize_planes(planes, size), expected)
