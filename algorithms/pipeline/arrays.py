"""Walk through a stage's result, to list, save, weigh or fingerprint what it holds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]  # Shape and element type stand in a comment beside each use.
_SCALARS = {int, float, bool, str, type(None)}


class Stack(NDArrayOperatorsMixin, ABC):
    """Layers, of which some are computed only when they are looked at. It reads as an array."""

    def __init__(self, kept: Array, count: int) -> None:
        self.kept, self.shape = kept, (count, *kept.shape[1:])

    @abstractmethod
    def part(self, layer: int, where: tuple[Any, ...]) -> Array:
        """Give `self[layer][where]`."""

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[layer] for layer in range(len(self)))

    def __getitem__(self, index: Any) -> Array:
        first, *where = index if isinstance(index, tuple) else (index,)
        if isinstance(first, int | np.integer):
            return self.part(range(len(self))[first], tuple(where))
        if isinstance(first, slice) and all(np.ndim(each) == 0 for each in where):
            return np.array([self.part(layer, tuple(where)) for layer in range(len(self))[first]])
        return np.asarray(self)[index]

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **options: Any) -> Any:
        arrays = (np.asarray(each) if isinstance(each, Stack) else each for each in inputs)
        return getattr(ufunc, method)(*arrays, **options)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        whole = np.empty(self.shape, dtype or self.kept.dtype)
        for number, layer in enumerate(self):
            whole[number] = layer
        return whole


def leaves(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """Yield everything inside nested dataclasses, tuples and mappings, with its dotted path."""
    children: list[tuple[object, object]]
    if is_dataclass(value) and not isinstance(value, type):
        children = [(field.name, getattr(value, field.name)) for field in fields(value)]
    elif isinstance(value, Mapping):
        children = list(value.items())
    elif isinstance(value, tuple | list) and not _is_plain(value):
        children = list(enumerate(value))
    else:
        yield path, value
        return
    for name, child in children:
        yield from leaves(child, f"{path}.{name}" if path else str(name))


def named_arrays(result: object) -> dict[str, Array]:
    """Give a result's arrays by path, such as `levels.3.scores`. Numbers and text count too."""
    return {
        path: np.asarray(leaf)
        for path, leaf in leaves(result)
        if isinstance(leaf, np.ndarray | Stack | np.generic | int | float | str | tuple | list)
    }


def size_in_bytes(result: object) -> int:
    """Weigh the memory that a result keeps alive; a view keeps all of the array that it is of."""
    owners: dict[int, int] = {}
    waiting = [result]
    for value in waiting:  # `leaves` would take longer to spell the paths than a small step to run.
        if type(value) in _SCALARS:
            continue
        if isinstance(value, np.ndarray):
            owner = value.base if isinstance(value.base, np.ndarray) else value
            owners[id(owner)] = owner.nbytes
        elif isinstance(value, Stack):
            waiting.append(value.kept)
        elif isinstance(value, tuple | list):
            waiting += value
        elif names := getattr(type(value), "__dataclass_fields__", None):
            waiting += [getattr(value, name, None) for name in names]
        elif isinstance(value, Mapping):
            waiting += value.values()
    return sum(owners.values())


def _is_plain(items: tuple[object, ...] | list[object]) -> bool:
    return all(isinstance(item, int | float | str | np.generic) for item in items)
