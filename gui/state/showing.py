"""How much of a sheet is on show. It needs no new sheet, and a scene can hold it."""

from dataclasses import dataclass

LAST = -1


@dataclass(frozen=True)
class Showing:
    build: int = 0  # or LAST. Outside presenter mode the whole sheet is shown, whatever this is.
    enlarged: str = ""  # The panel that has all the room, if any.
