import io

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from algorithms.formats.matlab import read_variables


def assert_same(ours, theirs):
    if hasattr(theirs, "_fieldnames"):
        assert list(vars(ours)) == theirs._fieldnames
        for name in theirs._fieldnames:
            assert_same(getattr(ours, name), getattr(theirs, name))
    elif not np.size(theirs):
        assert not len(ours)
    elif isinstance(theirs, np.ndarray) and theirs.dtype == object:
        assert ours.shape == theirs.shape
        for pair in zip(ours.flat, theirs.flat, strict=True):
            assert_same(*pair)
    else:
        assert np.shape(ours) == np.shape(theirs)
        np.testing.assert_array_equal(ours, theirs)


def compare(content):
    theirs = loadmat(io.BytesIO(content), struct_as_record=False, squeeze_me=True)
    assert_same(read_variables(content)["model"], theirs["model"])


@pytest.mark.parametrize("compressed", [True, False])
def test_what_scipy_writes_is_read_as_scipy_reads_it(compressed):
    cells = np.array([np.arange(3), "née", {"deep": 1.5}], object)
    model = {"w": np.arange(24.0).reshape(2, 3, 4), "n": np.uint8(7), "no": [], "cells": cells}
    savemat(file := io.BytesIO(), {"first": 1, "model": model}, do_compression=compressed)
    compare(file.getvalue())


def test_the_published_models_are_read_as_scipy_reads_them(shared):
    paths = sorted(shared.glob("dpm/voc-release5/*/*.mat"))
    assert len(paths) == 21
    for path in paths[::5]:
        compare(path.read_bytes())
