"""Numba's cache on disk, made safe against changed code and damaged files.

Numba watches only a kernel's own file, although it compiles in the kernels, intrinsics and
constants of other files, and it runs whatever machine code it finds. So each entry is sealed with
a hash of its bytes and of all that went into it. One whose seal does not fit is compiled again.

Numba also sets up its whole compiler before it loads an entry, SciPy's linear algebra included.
That takes longer than most commands do, and finished machine code needs none of it.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import EnumMeta
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite.binding import address_of_symbol, get_host_cpu_name
from numba.core.base import BaseContext
from numba.core.caching import CompileResultCacheImpl, FunctionCache, IndexDataCacheFile
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.environment import Environment, _rebuild_env
from numba.core.extending import _Intrinsic
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.core.targetconfig import ConfigStack

from algorithms.pipeline.compiler import Compiler
from algorithms.pipeline.errors import InputError

_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy", "scipy"}
_SEAL = 32  # bytes
_FORM = 2  # Of what an entry holds.

Key = tuple[Any, ...]  # Numba's: the types of the arguments first.


class _WithoutCompiler(CompileResultCacheImpl):
    """Stores a kernel so that loading it imports no part of the compiler."""

    def reduce(self, compiled: CompileResult) -> tuple[list[str], tuple[object, ...]]:
        *parts, environments = super().reduce(compiled)
        module = compiled.library._final_module
        outside = [
            x.name for x in (*module.functions, *module.global_variables) if x.is_declaration
        ]
        return list(filter(address_of_symbol, outside)), (*parts, [*map(_Detached, environments)])

    def rebuild(self, context: BaseContext, stored: tuple[list[str], object]) -> CompileResult:
        symbols, parts = stored
        rtsys.initialize(context)
        if not all(map(address_of_symbol, symbols)):  # Such as the key for hashing text.
            context.refresh()
        return super().rebuild(context, parts)


class _Detached:
    """Pickles the constants of a function that a kernel calls, without that function's module."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def __reduce__(self) -> tuple[object, ...]:
        return _rebuild_env, (__name__, self._environment.consts, self._environment.env_name)


class SealedCache(FunctionCache):
    _impl_class = _WithoutCompiler

    def __init__(self, compiled: Dispatcher) -> None:
        super().__init__(compiled.py_func)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _SealedFile(compiled, self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: object, context: BaseContext) -> CompileResult | None:
        found = self._load_overload(signature, context)
        compiler, function = Compiler.current, self._py_func
        # A kernel that another calls takes over its flags, so it is compiled along with that one.
        if found is None and compiler and _is_shipped(function) and not ConfigStack():
            compiler.compile(f"{function.__module__}:{function.__qualname__}", signature)
            found = self._load_overload(signature, context)
            if found is None:  # The disk is full, or the child has read a newer source.
                compiler.close()
        return found

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # A full disk must not fail the call.
            super().save_overload(signature, compiled)


class _SealedFile(IndexDataCacheFile):
    def __init__(self, compiled: Dispatcher, folder: str, name: str, stamp: object) -> None:
        super().__init__(folder, name, stamp)
        self._compiled = compiled

    def load(self, key: Key) -> object:
        try:
            entry = super().load((*key, "sealed"))
        except Exception:  # A damaged pickle fails in any way.
            return None
        if isinstance(entry, bytes) and entry[:_SEAL] == self._seal(key, entry[_SEAL:]):
            return pickle.loads(entry[_SEAL:])
        return None

    def save(self, key: Key, code: object) -> None:
        content = dumps(code)
        entry = (*key, "sealed"), self._seal(key, content) + content
        try:
            super().save(*entry)
        except Exception:  # The index is damaged: start a new one.
            self.flush()
            super().save(*entry)

    def _seal(self, key: Key, content: bytes) -> bytes:
        inputs = _FORM, numba.__version__, self._source_stamp, key, self._compiled
        return hashlib.sha256("\n".join(_describe(inputs, set())).encode() + content).digest()


def cache_folder() -> Path:
    """Give a folder that goes whenever the compiled kernels do."""
    try:
        return Path(FunctionCache(cache_folder).cache_path)
    except RuntimeError as error:
        raise InputError("there is no folder in which kernels can be kept") from error


def compiled_for() -> tuple[object, ...]:
    """Give what outdates all kernels at once."""
    return _FORM, numba.__version__, get_host_cpu_name()


@cache
def source_digest(file: str) -> str:
    """A module that extends Numba calls this as it is imported, since its file may change later."""
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def _describe(value: object, seen: set[int]) -> Iterator[str]:
    """Spell out all that the compiler takes from a value, in the same words in every process."""
    parts: object = ()
    if isinstance(value, Dispatcher):
        options = {k: getattr(v, "flags", v) for k, v in value.targetoptions.items()}
        parts = options, value.py_func
    elif isinstance(value, _Intrinsic):
        parts = source_digest(inspect.getfile(value._defn)), value._defn
    elif isinstance(value, FunctionType) and _is_ours(value.__module__):
        if id(value) not in seen:
            seen.add(id(value))
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            named = _named(value.__globals__, _names(value.__code__), set())
            parts = value.__code__, value.__defaults__, cells, named
        yield value.__qualname__
    elif isinstance(value, CodeType):
        parts = value.co_code, value.co_names, value.co_consts
    elif isinstance(value, numba.types.Type):
        members = value.types if isinstance(value, numba.types.BaseTuple) else ()
        parts = str(value), getattr(value, "fields", None), members
        if _is_ours(type(value).__module__):
            yield source_digest(inspect.getfile(type(value)))
    elif isinstance(value, EnumMeta):
        parts = dict(value.__members__)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, ModuleType) or callable(value):
        yield f"{getattr(value, '__name__', '')} {getattr(value, '_fields', '')}"
    elif isinstance(value, dict):
        parts = sorted(value.items(), key=lambda item: repr(item[0]))
    elif isinstance(value, set | frozenset):
        parts = sorted(value, key=repr)
    elif isinstance(value, tuple | list):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        parts = value
    else:
        yield f"{type(value).__name__} {value!r}"
    assert isinstance(parts, tuple | list | dict)
    for part in [parts] if isinstance(parts, dict) else parts:
        yield from _describe(part, seen)


def _names(code: CodeType) -> set[str]:
    """The globals and attributes that a function, or one inside it, refers to."""
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _named(space: dict[str, object], names: set[str], entered: set[str]) -> dict[str, object]:
    """The values of those names, also within our modules: `lanes.load` as well as `load`."""
    found = {name: space[name] for name in sorted(names) if name in space}
    for name, value in found.items():
        if isinstance(value, ModuleType) and _is_ours(value.__name__) and name not in entered:
            found[name] = _named(vars(value), names, entered | {name})
    return found


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] not in _LIBRARIES


def _is_shipped(function: FunctionType) -> bool:
    """Can another process find it by its name, without running a file of the user's?"""
    package = function.__module__.partition(".")[0]
    return package in ("algorithms", "gui") and "<locals>" not in function.__qualname__
