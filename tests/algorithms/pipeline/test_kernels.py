import errno
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numba
import pytest
from numba.core import caching

from algorithms.pipeline import lanes
from algorithms.pipeline.kernel_cache import source_digest
from algorithms.pipeline.kernels import kernel


@pytest.mark.parametrize(
    ("where", "error"),
    [
        ((caching._CacheLocator, "ensure_cache_path"), PermissionError(errno.EROFS, "read-only")),
        ((caching.IndexDataCacheFile, "save"), OSError(errno.ENOSPC, "full")),
    ],
)
def test_kernels_run_with_an_unwritable_or_full_cache_folder(monkeypatch, where, error):
    refusals = []

    def refuse(*_):
        refusals.append(error)
        raise error

    monkeypatch.setattr(*where, refuse)

    @kernel()
    def double(number):
        return 2 * number

    assert double(21) == 42 and refusals


HELPERS = """
import numpy as np
from typing import NamedTuple
from numba import types
from numba.extending import intrinsic
from algorithms.pipeline.kernels import kernel

FACTOR, TABLE, SHIFT, UNRELATED = 10, np.array([100]), 7, 0

class Pair(NamedTuple):
    first: int; second: int

@kernel()
def inner():
    return 1000 + SHIFT

@intrinsic
def five(_):
    return types.int64(), lambda context, *_: context.get_constant(types.int64, 5)
"""
USERS = """
import helpers
from helpers import FACTOR, five, inner
from algorithms.pipeline.kernels import kernel

@kernel()
def constant():
    return FACTOR
@kernel()
def table():
    return helpers.TABLE[0]
@kernel()
def caller():
    return inner()
@kernel()
def extension():
    return five()
@kernel()
def field(pair):
    return pair.first
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Import the kernels afresh, as a new process would. Give results, and who was compiled."""
    (tmp_path / "helpers.py").write_text(HELPERS)
    (tmp_path / "users.py").write_text(USERS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def forget():
        source_digest.cache_clear()
        for name in ("helpers", "users"):
            sys.modules.pop(name, None)

    def start(*names):
        forget()
        users = import_module("users")
        kernels = {name: getattr(users, name) for name in names}
        pair = users.helpers.Pair(1, 2)
        results = [each(pair) if name == "field" else each() for name, each in kernels.items()]
        return results, [name for name, each in kernels.items() if each.stats.cache_misses]

    yield start
    forget()


def test_a_change_in_another_file_recompiles_only_the_kernels_that_it_reaches(start, tmp_path):
    names = ["constant", "table", "caller", "extension", "field"]
    assert start(*names) == ([10, 100, 1007, 5, 1], names)
    assert start(*names) == ([10, 100, 1007, 5, 1], [])
    text = HELPERS
    for old, new, name, result in [
        ("= 10,", "= 20,", "constant", 20),
        ("[100]", "[200]", "table", 200),
        ("), 7,", "), 8,", "caller", 1008),
        ("1000 +", "2000 +", "caller", 2008),
        ("int64, 5", "int64, 6", "extension", 6),
        ("first: int; second", "second: int; first", "field", 2),
    ]:
        (tmp_path / "helpers.py").write_text(text := text.replace(old, new))
        results, compiled = start(*names)
        assert results[names.index(name)] == result
        assert set(compiled) == {name, "extension"}  # An intrinsic goes by its whole file.


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again_and_mended(start, tmp_path, suffix):
    start("constant", "table")
    (file,) = tmp_path.glob(f"__pycache__/users.constant*.{suffix}")
    other = next(tmp_path.glob(f"__pycache__/users.table*.{suffix}")).read_bytes()
    sound = file.read_bytes()
    third = len(sound) // 3
    for damaged in (b"", sound[:third], sound[:third] + bytes(9) + sound[third + 9 :], other):
        file.write_bytes(damaged)
        assert start("constant") == ([10], ["constant"])
        assert start("constant") == ([10], [])


def test_a_change_to_an_operator_of_the_lanes_is_seen_by_the_next_process(tmp_path):
    shutil.copytree(
        Path(lanes.__file__).parent,
        copy := tmp_path / "algorithms/pipeline",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    (tmp_path / "algorithms/__init__.py").touch()
    (tmp_path / "script.py").write_text(
        "import numpy as np\n"
        "from algorithms.pipeline.kernels import kernel\n"
        "from algorithms.pipeline.lanes import load, store\n"
        "@kernel(fastmath={'nnan', 'nsz', 'contract'})\n"
        "def plus_two(vector): return vector + 2\n"
        "@kernel()\n"
        "def work(values): store(values, 0, plus_two(load(values, 0, 4)))\n"
        "work(values := np.full(4, 5)); print(values[0], len(work.stats.cache_hits))"
    )

    def script():
        return subprocess.check_output([sys.executable, "-B", tmp_path / "script.py"]).split()

    assert [script(), script()] == [[b"7", b"0"], [b"7", b"1"]]
    source = (copy / "lanes.py").read_text().replace('add, "add"', 'add, "sub"')
    (copy / "lanes.py").write_text(source)
    assert script() == [b"3", b"0"]


def test_a_cached_kernel_loads_without_the_compiler_unless_it_needs_its_symbols(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, numpy as np\n"
        "from algorithms.pipeline.kernels import kernel\n"
        "@kernel()\n"
        "def largest(values):\n"
        "    try: return np.array([values.max()])[0]\n"
        "    except Exception: return -1\n"
        "@kernel()\n"
        "def hashed(text): return hash(text)\n"
        "print(largest(np.arange(5)), largest(np.arange(0)), 'scipy.linalg' in sys.modules)\n"
        "print(hashed('some text') == hash('some text'), len(hashed.stats.cache_hits))"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(lanes.__file__).parents[2])}

    def script():
        command = [sys.executable, tmp_path / "script.py"]
        return subprocess.check_output(command, env=environment, text=True).split()

    assert script() == ["4", "-1", "True", "True", "0"]
    assert script() == ["4", "-1", "False", "True", "1"]
