"""The decisions of a step, in order: a window tested, a pair merged, a box suppressed.

A scan makes millions of decisions, so events are never stored. A log knows how many each batch
(a pyramid level, a round of NMS) has, and derives one batch at a time, as columns, from the
step's result. Scrubbing is an index into the log; a breakpoint is a predicate on the columns.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from algorithms.pipeline.arrays import Array
from algorithms.pipeline.progress import checkpoint


@dataclass(frozen=True)
class EventBatch:
    boxes: Array  # (n, 4) what each event is about, in pixels of the input step's picture
    scores: Array | None = None  # (n,)
    stages: Array | None = None  # (n,) how many stages of a cascade the window passed
    suppressed: Array | None = None  # (n,) bool: is the box dropped by this decision?
    focus: Mapping[str, Array] = field(default_factory=dict)  # name -> (n,) int, such as level
    labels: Array | None = None  # (n,) str. None if each box may still be of any class.


@dataclass(frozen=True)
class Event:
    kind: str
    box: Array  # (4,)
    score: float | None
    stage: int | None
    suppressed: bool | None
    focus: dict[str, int]


class EventLog:
    def __init__(
        self, kind: str, counts: Sequence[int] | Array, build: Callable[[int], EventBatch]
    ) -> None:
        """`kind` names one event ("window"); `build(i)` gives the `counts[i]` events of batch i."""
        self.kind = kind
        self.starts = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
        self.batch = lru_cache(maxsize=2)(build)

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __getitem__(self, index: int) -> Event:
        number, row = self.locate(index)
        batch = self.batch(number)
        return Event(
            self.kind,
            batch.boxes[row],
            None if batch.scores is None else float(batch.scores[row]),
            None if batch.stages is None else int(batch.stages[row]),
            None if batch.suppressed is None else bool(batch.suppressed[row]),
            {name: int(column[row]) for name, column in batch.focus.items()},
        )

    def locate(self, index: int) -> tuple[int, int]:
        """Give the batch that holds an event, and its row there."""
        if not 0 <= index < len(self):
            raise IndexError(f"no event {index} among {len(self)}")
        number = int(np.searchsorted(self.starts, index, side="right")) - 1
        return number, index - int(self.starts[number])

    def find(self, holds: Callable[[EventBatch], Array], start: int = 0) -> int | None:
        """Give the index of the first event from `start` on for which `holds` is true."""
        for number in np.flatnonzero((self.starts[1:] > start) & (np.diff(self.starts) > 0)):
            checkpoint()
            hits = np.flatnonzero(holds(self.batch(int(number)))) + self.starts[number]
            if len(hits := hits[hits >= start]):
                return int(hits[0])
        return None
