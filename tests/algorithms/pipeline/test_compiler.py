import os
import sys
import time
from importlib import import_module

import numba
import pytest

from algorithms.pipeline import Cancelled, Monitor, kernel_cache
from algorithms.pipeline.compiler import Compiler

KERNELS = """
import time
from pathlib import Path
from algorithms.pipeline import checkpoint
from algorithms.pipeline.kernels import kernel

@kernel()
def inner(number):
    return number + 1
@kernel()
def missed(number):
    return 2 * inner(number)
@kernel()
def ahead(number):
    return 3 * number

def work(job):
    print("Libraries print.")
    Path(__file__).with_name(job).touch()
    while job == "endless":
        checkpoint()
        time.sleep(0.01)
    ahead(1)
"""


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    (tmp_path / "algorithms.py").write_text("raise SystemExit('a student wrote this')")
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "installed").mkdir()
    (folder / "some_kernels.py").write_text(KERNELS)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(kernel_cache, "_is_shipped", lambda _: True)
    yield import_module("some_kernels")
    del sys.modules["some_kernels"]


@pytest.fixture
def compiler(monkeypatch):
    monkeypatch.setattr(Compiler, "current", None)
    yield (compiler := Compiler("some_kernels:work"))
    compiler.close()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_the_child_compiles_what_is_missed_and_what_its_newest_job_calls(
    kernels, compiler, tmp_path
):
    compiler.start("endless")
    assert kernels.missed(20) == 42
    assert kernels.missed.stats.cache_hits and not kernels.missed.stats.cache_misses
    until((tmp_path / "installed/endless").exists)
    compiler.start("short")
    until(lambda: compiler.done)
    assert (compiler.done, compiler.job) == ({"short"}, "")

    child = compiler._child
    if sys.platform != "win32":
        assert os.getpriority(os.PRIO_PROCESS, child.pid) == min(os.nice(0) + 5, 19)
    child.stdin.close()  # As when its parent is killed.
    until(lambda: compiler.closed)
    assert child.returncode == 0
    assert kernels.ahead(2) == 6 and not kernels.ahead.stats.cache_misses


def test_the_wait_can_be_cancelled_and_ends_when_the_child_dies(kernels, compiler):
    monitor = Monitor()
    compiler._changed = monitor.cancelled.set
    with monitor.watching(), pytest.raises(Cancelled):
        kernels.missed(20)
    assert not compiler.waiting
    child = compiler._child
    compiler._changed = child.kill
    assert kernels.missed(20) == 42 and kernels.missed.stats.cache_misses and compiler.closed


def test_the_parent_compiles_if_no_child_can_be_started(kernels, compiler, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    assert kernels.ahead(2) == 6 and compiler.closed
