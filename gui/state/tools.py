"""What the user has chosen in each tool. Results stay out: a tool computes them again.

A tool shows its `state` and replaces it at each edit. `set_state` restores one, and never runs a
user's code or switches a camera on, so a state may come from a file.
"""

from dataclasses import dataclass
from pathlib import Path

from algorithms.formats.scenes import Scene
from gui.state.selection import Corners


@dataclass(frozen=True)
class WhyState:
    box: Corners | None = None  # The one that was asked about, in pixels of the file.
    label: str | None = None  # As `Workspace.mark` takes it.


@dataclass(frozen=True)
class BreakState:
    condition: str = "score"
    stage: int = 10
    score: float = 0.0


@dataclass(frozen=True)
class InspectorState:
    tab: int = 0
    array: str = ""  # In a step that lacks this array or function, its first is shown.
    function: str = ""


@dataclass(frozen=True)
class CheckerState:
    exercise: str = ""
    case: int | None = None  # None is the first that fails, or else the last.
    plane: int | None = None  # None is the first that differs.


@dataclass(frozen=True)
class TeachState:
    name: str = ""
    mirror: bool = True
    pictures: tuple[Path, ...] = ()  # Their boxes are on disk. A pasted picture has no path.
    shown: Path | None = None


@dataclass(frozen=True)
class LiveState:
    video: Path | None = None  # None for a camera, too.
    frozen: bool = False
    frame: int = 0  # Where a file is frozen, from 0.


@dataclass(frozen=True)
class EditorState:
    scenes: tuple[Scene, ...] = ()  # Their pictures and models are among the lecture's files.
    index: int = 0


@dataclass(frozen=True)
class HistoryState:
    tab: int = 0
    entry: str = ""  # An unknown name stands for the first.
    table: str = ""
    benchmark: str = ""
    figure: int = -1  # A row of that benchmark, or none.
    measure: str = "map"
    model: int = -1  # A row of ours, or none.
