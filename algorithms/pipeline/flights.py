"""Computations under way, so that two threads never do the same one side by side."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from algorithms.pipeline.progress import Audience, checkpoint

Outcome = TypeVar("Outcome")
_POLL = 0.02  # s


@dataclass
class _Flight(Generic[Outcome]):
    outcome: Outcome | None = None  # Stays None if it fails or is cancelled.
    over: threading.Event = field(default_factory=threading.Event)
    audience: Audience = field(default_factory=Audience)


class Flights(Generic[Outcome]):
    def __init__(self) -> None:
        self._flights: dict[str, _Flight[Outcome]] = {}

    def once(self, key: str, compute: Callable[[], Outcome]) -> Outcome:
        """Call `compute`, or wait for the thread that is already at that key."""
        own = _Flight[Outcome]()
        while (flight := self._flights.setdefault(key, own)) is not own:
            with flight.audience.joined():
                while not flight.over.wait(_POLL):
                    checkpoint()
            if flight.outcome is not None:
                return flight.outcome
        try:
            with own.audience.served():
                own.outcome = compute()
            return own.outcome
        finally:
            del self._flights[key]
            own.over.set()
