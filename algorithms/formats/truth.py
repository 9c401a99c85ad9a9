"""Ground truth, whatever format it came in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from algorithms.boxes import area
from algorithms.pipeline import Array, InputError

FORMATS = {"coco": "COCO", "cvat": "CVAT", "yolo": "YOLO", "voc": "VOC", "labelme": "LabelMe"}
Size = tuple[int, int]  # width and height


class Ambiguous(InputError):
    """The files allow several readings. The message names the option that settles it."""

    def __init__(
        self, doubt: str, option: str, choices: Sequence[str] = (), instead: str = ""
    ) -> None:
        other = f", or {instead}" if instead else ""
        super().__init__(f"{doubt}; choose with --{option.replace('_', '-')}{other}")
        self.doubt, self.option, self.choices = doubt, option, tuple(choices)


class Labelled(NamedTuple):
    """One object: a row of `Truth`."""

    box: Sequence[float]
    label: str
    difficult: bool = False
    crowd: bool = False
    area: float = 0.0

    @classmethod
    def of(cls, box: Sequence[float], label: str, difficult: bool = False) -> Self:
        return cls(box, label, difficult, False, max(box[2] - box[0], 0) * max(box[3] - box[1], 0))

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for the same object, whatever format it has been through."""
        return self.label, *(round(edge, 2) for edge in self.box)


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
            array: Array = np.array(values, kind)
            if array.shape == (len(corners),):
                return array
            return np.broadcast_to(array, len(corners)).copy()

        sizes = area(corners) if areas is None else column(areas, float)
        return cls(
            corners, column(labels, str), column(difficult, bool), column(crowd, bool), sizes
        )

    @classmethod
    def listing(cls, objects: Sequence[Labelled]) -> Self:
        return cls.of(*zip(*objects, strict=True))

    def objects(self) -> list[Labelled]:
        columns = (column.tolist() for column in vars(self).values())
        return [Labelled(*row) for row in zip(*columns, strict=True)]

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
class ClassList:
    """What class numbers stand for."""

    names: Mapping[str, str] = field(default_factory=dict)  # number -> label; none if unknown
    file: Path | None = None
    key_points: bool = False  # In YOLO text, are the numbers after a box its key points?


@dataclass(frozen=True)
class Place:
    """Where a picture's objects are kept, or would be."""

    format: str  # one of FORMATS
    file: Path
    classes: ClassList = ClassList()  # for YOLO


@dataclass(frozen=True)
class Example:
    name: str  # The picture's file name without its suffix; in COCO, its id.
    picture: Path  # It may not exist: a file of detections can be scored without the pictures.
    truth: Truth
    place: Place | None = None
    stated_size: Size | None = None  # What the annotation says of the picture.


HELD_OUT = np.s_[9::10]  # The examples on which a model's settings are chosen.


@dataclass(frozen=True)
class Dataset:
    path: Path
    format: str  # one of FORMATS
    examples: tuple[Example, ...]
    categories: Mapping[str, str] = field(default_factory=dict)  # id -> label, in COCO
    splits: tuple[str, ...] = ()  # Those that it offers.
    left_out: frozenset[str] = frozenset()  # Names of the pictures outside the split or limit.
    cut_short: bool = False  # by a limit
    notes: tuple[str, ...] = ()  # What the user should know about how it was read.
    description: str = ""  # What was read, in one line.
    class_lists: tuple[ClassList, ...] = ()  # Those that a detector's ids may count through.
    names_given: bool = False  # Did the user choose the list?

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
