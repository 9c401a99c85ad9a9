"""The measures by which a step chooses the example that it opens on."""

import numpy as np
import pytest

from algorithms.networks.inspection import clearest_channel, share_within


def test_cut_cells_count_in_part():
    weights = np.array([[0.1, 0.2], [0.3, 0.4]])
    assert share_within(weights, np.array([0, 0, 1, 1])) == pytest.approx(1)
    assert share_within(weights, np.array([0.25, 0.5, 1, 1])) == pytest.approx(0.15 + 0.4)


def test_a_bright_patch_is_clearer_than_noise_or_a_flat_channel():
    maps = np.random.default_rng(0).normal(size=(20, 30, 4))
    maps[..., 0] = 0
    maps[5:12, 8:16, 2] += 6
    assert clearest_channel(maps) == 2
