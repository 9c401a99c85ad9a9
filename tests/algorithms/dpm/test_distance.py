import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from algorithms.dpm.distance import build_envelope, distance_transform, lowest, parabolas
from algorithms.dpm.pyramid import Grid
from algorithms.dpm.scoring import spread_level


def brute_force(response, spring):
    """Give (anchor y, anchor x, placement y, placement x): every choice there is."""
    y, x, to_y, to_x = np.ogrid[tuple(slice(side) for side in response.shape * 2)]
    dx, dy = x - to_x, y - to_y
    return response - (spring[0] * dx**2 + spring[1] * dx + spring[2] * dy**2 + spring[3] * dy)


@pytest.mark.parametrize("seed", range(60))
def test_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    response = rng.normal(size=rng.integers(1, 25, 2))
    spring = np.array([10 ** rng.uniform(-6, 3), rng.normal(), 10 ** rng.uniform(-6, 3), 0.1])
    if seed % 3 == 0:  # Whole numbers make ties.
        response, spring = response.round(), np.array([1, 0, 0.5, -1])
    result, choices = distance_transform(response, spring), brute_force(response, spring)
    np.testing.assert_allclose(result.values, choices.max(axis=(2, 3)), atol=1e-9)
    y, x = np.indices(response.shape)
    chosen = choices[y, x, result.sources[..., 1], result.sources[..., 0]]
    np.testing.assert_allclose(chosen, result.values, atol=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_every_second_anchor_equals_brute_force_also_off_the_map(seed):
    rng = np.random.default_rng(seed)
    response = rng.normal(size=rng.integers((1, 10), 45)).astype(np.float32)
    spring = np.array([10 ** rng.uniform(-3, 1), rng.normal() / 9, 10 ** rng.uniform(-3, 1), 0.1])
    anchor, roots = rng.integers(-6, 7, 2), Grid(0, 0, response.shape[1] // 2, 9)
    found = spread_level(response[None], np.zeros(2, int), roots, anchor[None, None], spring)
    dx, dy = (
        np.moveaxis(2 * roots.positions() + anchor, -1, 0)[..., None, None]
        - (np.indices(response.shape)[::-1, None, None])
    )
    choices = response - (spring[0] * dx**2 + spring[1] * dx + spring[2] * dy**2 + spring[3] * dy)
    x, y = np.moveaxis(found.sources[0, 0], -1, 0)
    for gains in (found.gains[0, 0], choices[*np.indices(x.shape), y, x]):
        np.testing.assert_allclose(gains, choices.max(axis=(2, 3)), 1e-6, 1e-5)


def test_is_scipys_euclidean_transform_for_a_mask():
    marks = np.random.default_rng(1).random((200, 300)) < 0.0005
    spread = distance_transform(np.where(marks, 0, -1e7), (1, 0, 1, 0)).values
    np.testing.assert_allclose(-spread, distance_transform_edt(~marks) ** 2, atol=1e-6)


def test_a_peak_reaches_any_distance():
    response = np.zeros((1, 5000))
    response[0, -1] = 10
    assert (distance_transform(response, (1e-7, 0, 1, 0)).sources[..., 0] == 4999).all()


def test_the_plain_envelope_agrees_and_removes_each_parabola_at_most_once():
    line, positions = np.random.default_rng(2).normal(size=300), np.arange(300)
    history = build_envelope(line, 0.02, -0.03)
    removed = [member for envelope in history for member in envelope.removed]
    assert sorted([*removed, *history[-1].members]) == list(positions)
    result = distance_transform(line[None], (0.02, -0.03, 1, 0))
    members = lowest(history[-1], positions)
    np.testing.assert_array_equal(members, result.sources[0, :, 0])
    np.testing.assert_allclose(-parabolas(line, 0.02, -0.03, members, positions), result.values[0])


@pytest.mark.parametrize(
    ("response", "spring"),
    [([[1.0]], (0, 0, 1, 0)), ([[np.nan]], (1, 0, 1, 0)), ([1.0], (1, 0, 1, 0)), ([[]], (1,) * 4)],
)
def test_refuses_what_has_no_answer(response, spring):
    with pytest.raises(ValueError, match="must be"):
        distance_transform(response, spring)
