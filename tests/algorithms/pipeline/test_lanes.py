import numba
import numpy as np
import pytest

from algorithms.pipeline.lanes import LANES, load, spread, store, to_float32, where


@numba.njit
def mixed(integers, floats, at, out):
    whole, real = load(integers, at, LANES), load(floats, at, LANES)
    odd_bit = (whole >> 3) & 1 == 1
    value = to_float32(whole - 7) * real + spread(np.float32(0.5), LANES)
    store(out, at, where(odd_bit, value, where(real >= 0, real, -1.0)))


@pytest.mark.parametrize("at", [0, 1, 13])
def test_lanes_agree_with_numpy_at_any_alignment(at):
    rng = np.random.default_rng(at)
    integers, floats = rng.integers(-99, 99, 40, np.int32), rng.normal(size=40).astype(np.float32)
    out, expected = np.zeros((2, 40), np.float32)
    mixed(integers, floats, at, out)
    value = (integers - 7).astype(np.float32) * floats + 0.5
    chosen = np.where(integers >> 3 & 1, value, np.where(floats >= 0, floats, -1))
    expected[at : at + LANES] = chosen[at : at + LANES]
    np.testing.assert_array_equal(out, expected)


def test_an_array_with_gaps_is_refused():
    with pytest.raises(numba.TypingError):
        mixed(np.zeros(80, np.int32)[::2], np.zeros(40, np.float32), 0, np.zeros(40, np.float32))
