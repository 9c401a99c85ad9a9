"""Ground truth, whatever format it came in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from algorithms.boxes import area
from algorithms.pipeline import Array


@dataclass(frozen=True)
class Truth:
    """The objects in one picture."""

    boxes: Array  # (n, 4) float64, in pixels of the upright file
    labels: Array  # (n,) str
    difficult: Array  # (n,) bool: finding it earns nothing, and missing it costs nothing
    crowd: Array  # (n,) bool: the same, for a region full of objects
    areas: Array  # (n,) of the outline if the file gives that, else of the box

    @classmethod
    def of(
        cls,
        boxes: ArrayLike = (),
        labels: ArrayLike = "object",
        difficult: ArrayLike = False,
        crowd: ArrayLike = False,
        areas: ArrayLike | None = None,
    ) -> Self:
        """Build from anything array-like. One label or flag serves for all boxes."""
        corners = np.array(boxes, np.float64).reshape(-1, 4)

        def column(values: ArrayLike, kind: type) -> Array:
            return np.broadcast_to(np.asarray(values, kind), len(corners)).copy()

        sizes = area(corners) if areas is None else column(areas, float)
        return cls(
            corners, column(labels, str), column(difficult, bool), column(crowd, bool), sizes
        )

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, rows: Array | slice) -> Self:
        return replace(self, **{name: column[rows] for name, column in vars(self).items()})

    def equals(self, other: "Truth") -> bool:
        return all(map(np.array_equal, vars(self).values(), vars(other).values()))

    @property
    def ignored(self) -> Array:
        return self.difficult | self.crowd


@dataclass(frozen=True)
class Example:
    name: str  # The picture's file name without its suffix; in COCO, its id.
    picture: Path  # It may not exist: a file of detections can be scored without the pictures.
    truth: Truth


@dataclass(frozen=True)
class Dataset:
    path: Path
    format: str  # voc, yolo or coco
    examples: tuple[Example, ...]
    categories: Mapping[str, str] = field(default_factory=dict)  # id -> label, if it has ids
    splits: tuple[str, ...] = ()  # Those that it offers.
    left_out: frozenset[str] = frozenset()  # Names of the pictures outside the split or limit.
    cut_short: bool = False  # by a limit
    notes: tuple[str, ...] = ()  # What the user should know about how it was read.

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The labels of its objects, sorted."""
        return tuple(sorted({str(name) for each in self.examples for name in each.truth.labels}))

    def first(self, limit: int | None) -> Self:
        if limit is None or limit >= len(self):
            return self
        left_out = self.left_out | {example.name for example in self.examples[limit:]}
        return replace(self, examples=self.examples[:limit], left_out=left_out, cut_short=True)
