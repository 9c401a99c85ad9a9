"""MATLAB's .mat files of versions 5 to 7: numbers, text, cells and structures.

SciPy's reader crashes the process on some damaged files. This one raises ValueError, and gives
what `loadmat(struct_as_record=False, squeeze_me=True)` gives, with None for other kinds of value.
"""

import math
import struct
import zlib
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from algorithms.formats.files import MAX_MODEL
from algorithms.pipeline import Array

_HEADER = 128
_NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8",
            13: "u8", 16: "u1", 17: "u2", 18: "u4"}  # fmt: skip
_MATRIX, _COMPRESSED, _UTF8 = 14, 15, 16  # Types of element, like the keys above.
_CELL, _STRUCT, _CHAR, _NUMERIC = 1, 2, 4, range(6, 16)  # Classes of matrix.

Element = tuple[int, memoryview]


def is_hdf5(content: bytes) -> bool:
    """Version 7.3 is another format behind the same header."""
    return content[124:_HEADER] == b"\x00\x02IM"


def read_variables(content: bytes) -> dict[str, Any]:
    if content[126:_HEADER] != b"IM":
        raise ValueError("it lacks the header of a little-endian .mat file")
    variables, room = {}, MAX_MODEL
    for kind, data in _elements(memoryview(content)[_HEADER:]):
        if kind == _COMPRESSED:
            unpacker = zlib.decompressobj()
            unpacked = unpacker.decompress(data, max(room, 1))
            room -= len(unpacked)
            if not unpacker.eof:
                raise ValueError("it ends early" if room > 0 else "it unpacks to too much")
            ((kind, data),) = _elements(memoryview(unpacked))
        name, value = _matrix((kind, data))
        variables[name] = value
    return variables


def _elements(data: memoryview) -> Iterator[Element]:
    """Each has its type and size in 8 bytes, or in 4 if it is that short itself."""
    at = 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from("<II", data, at)
        start, end = at + 8, at + 8 + size + (0 if kind == _COMPRESSED else -size % 8)
        if kind >> 16:
            kind, size, start, end = kind & 0xFFFF, kind >> 16, at + 4, at + 8
        if start + size > min(end, len(data)):
            raise ValueError("it ends early")
        yield kind, data[start : start + size]
        at = end


def _numbers(element: Element) -> Array:
    if element[0] not in _NUMBERS:
        raise ValueError("numbers of an unknown type")
    return np.frombuffer(element[1], "<" + _NUMBERS[element[0]])


def _matrix(element: Element) -> tuple[str, Any]:
    if element[0] != _MATRIX:
        raise ValueError("a value is not a matrix")
    if not element[1]:
        return "", np.empty(0)
    flags, dimensions, name, *rest = _elements(element[1])
    kind, value = int(_numbers(flags)[0]) & 0xFF, None
    if kind == _CHAR:
        text = str(rest[0][1], "utf-8") if rest[0][0] == _UTF8 else None
        return str(name[1], "ascii"), text or "".join(map(chr, _numbers(rest[0]).tolist()))
    if kind in _NUMERIC:
        value = _numbers(rest[0])
    elif kind == _CELL:
        value = np.fromiter((_matrix(each)[1] for each in rest), object)
    elif kind == _STRUCT:
        value = np.fromiter(_structures(rest, math.prod(_numbers(dimensions).tolist())), object)
    if value is not None:
        value = value.reshape(_numbers(dimensions), order="F").squeeze()
        value = value.item() if value.ndim == 0 else value if value.size else value.ravel()
    return str(name[1], "ascii", "replace"), value


def _structures(elements: list[Element], count: int) -> Iterator[SimpleNamespace]:
    """The length of a field's name, all the names, and then every field of every structure."""
    length, packed, *values = elements
    names = np.frombuffer(packed[1], f"S{max(int(_numbers(length)[0]), 1)}").astype(str).tolist()
    if len(values) != count * len(names) or (not names and count > len(packed[1]) + 1):
        raise ValueError("a structure lacks some of its fields")
    for number in range(count):
        own = values[number * len(names) : (number + 1) * len(names)]
        yield SimpleNamespace(**{n: _matrix(each)[1] for n, each in zip(names, own, strict=True)})
