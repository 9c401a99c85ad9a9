"""Finished results, shared by all runs, under a memory budget."""

import threading
from collections import OrderedDict
from dataclasses import dataclass

from algorithms.pipeline.arrays import size_in_bytes
from algorithms.pipeline.flights import Flights

DEFAULT_BUDGET = 128 << 20  # bytes
_OVERHEAD = 4096  # Charged for each entry, so that tiny results cannot pile up without end.


@dataclass(frozen=True)
class Computed:
    value: object
    seconds: float  # What the stage took when it ran, without its inputs.


class Cache:
    """Forgets the least recently used first. Safe to use from any thread."""

    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.budget = budget
        self.used = 0
        self.flights = Flights[Computed]()
        self._entries: OrderedDict[str, tuple[Computed, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> Computed | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: str, computed: Computed) -> None:
        if not self.budget:
            return
        size = size_in_bytes(computed.value) + _OVERHEAD
        with self._lock:
            if size > self.budget or key in self._entries:
                return
            self._entries[key] = computed, size
            self.used += size
            while self.used > self.budget:
                self.used -= self._entries.popitem(last=False)[1][1]


SHARED_CACHE = Cache()
