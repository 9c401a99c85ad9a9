"""What the user has chosen in a video."""

from dataclasses import dataclass, field
from pathlib import Path

from gui.state.actions import Action
from gui.state.selection import Corners


@dataclass(frozen=True)
class Stretch:
    first: int = 0  # a frame, from 0
    seconds: float = 10.0


@dataclass(frozen=True)
class Sighting:
    frame: int
    box: Corners  # in pixels of the upright frame
    label: str


@dataclass(frozen=True)
class VideoState:
    file: Path | None = None
    stretch: Stretch = field(default_factory=Stretch)
    frame: int = 0  # from the file's first. The sheet keeps it within the stretch.
    followed: Sighting | None = (
        None  # None: of the first objects found, the one that flickers most.
    )


@dataclass(frozen=True)
class ShowVideo(Action):
    state: VideoState


@dataclass(frozen=True)
class WhyInFrame(Action):
    """Open a frame in the main window, and ask what became of the object in a box."""

    sighting: Sighting


class ChooseVideo(Action):
    pass
