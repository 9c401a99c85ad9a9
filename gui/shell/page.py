"""A page shows one step. It is a function from a run and a selection to a sheet of drawing.

`compose` runs on a worker, where it may call anything in `algorithms` but touches no widget: it
notes on the sheet what to draw. The mouse changes the selection, which composes the page again.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

from PySide6.QtWidgets import QWidget

from algorithms.boxes.geometry import box_at
from algorithms.pipeline import Array, Real, Report, Run
from gui.shell.picture_canvas import PictureCanvas
from gui.shell.workspace import Workspace
from gui.views import Canvas, Layer, Picture, Plot
from gui.views.layout import fill
from gui.views.pointer import Point

Selection = Mapping[str, Any]


@dataclass(frozen=True)
class Timeline:
    """What the transport bar moves through."""

    index: int
    count: int
    noun: str  # "window"
    rate: float = 2.0  # frames a second at normal speed
    row: int = 0  # How far the Down key moves, if the frames form a grid.
    first: int = 1  # What the first frame is called.


@dataclass
class Sheet:
    formula: str = ""  # rich text; see `tint`
    timeline: Timeline | None = None
    facts: dict[str, Any] = field(default_factory=dict)  # For the page's mouse handlers.
    calls: list[Callable[[], object]] = field(default_factory=list)

    def draw(self, panel: Canvas | Plot, caption: str, *layers: Layer, **options: Any) -> None:
        """Note a call to `panel.draw`."""
        for layer in layers:
            layer.key()  # A heat map finds its levels now, and not while painting.
        self.call(panel.draw, caption, *layers, **options)

    def call(self, function: Callable[..., object], *arguments: Any, **keywords: Any) -> None:
        """Note any other call for the interface thread, such as setting a control."""
        self.calls.append(partial(function, *arguments, **keywords))


class Page(QWidget):
    # Other steps whose parameters the side panel should unfold with this one's.
    related: ClassVar[tuple[str, ...]] = ()

    run: Run  # The run on show; set before the first drawing.

    def __init__(self, workspace: Workspace, step: str) -> None:
        super().__init__()
        self.workspace = workspace
        self.step = step
        self.facts: dict[str, Any] = {}  # Those of the sheet on show.
        self.timeline: Timeline | None = None
        fill(self, self.build())

    def build(self) -> QWidget:
        """Make the panels, connect the mouse, and give the layout."""
        raise NotImplementedError

    def compose(self, run: Run, selection: Selection, sheet: Sheet) -> None:
        """Worker thread. The selection may be empty, or left over from other settings."""
        raise NotImplementedError

    @classmethod
    def thumbnail(cls, run: Run, step: str) -> Sequence[Layer]:
        """Worker thread. The layers of the step's tile in the strip."""
        return [Picture(run["input"].image)]

    def preview(self, run: Run, partial: object, sheet: Sheet) -> None:
        """Draw a partial result that was reported while composing, if it is of a known type."""

    def seek(self, index: int) -> None:
        """Move the playhead. Where the step has events, the frames must be those events."""
        self.select(**{f"{self.step}.frame": index})

    def seek_box(self, fact: str, point: Point) -> None:
        """Go to the frame whose box, among those of a fact, is under a point."""
        if fact in self.facts and (index := box_at(self.facts[fact], *point)) is not None:
            self.seek(index)

    def tune(self, name: str, value: float) -> None:
        """Set a number to the notch of its slider that is nearest to a value."""
        parameter = self.run.method.parameters[name]
        assert isinstance(parameter, Real)
        self.workspace.set_parameters({name: parameter.snap(value)})

    def frame(self, selection: Selection, count: int, default: int = 0) -> int:
        """The playhead that `seek` left, within range. A negative default counts from the end."""
        index = selection.get(f"{self.step}.frame")
        index = default + count * (default < 0) if index is None else index
        return max(min(index, count - 1), 0)

    def point_at(self, report: Report) -> None:
        """Select the candidate that the debugger speaks of. By default its focus is selected."""
        self.select(**report.focus)

    def select(self, **changes: object) -> None:
        self.workspace.select(**changes)

    def follow(self, *panels: Canvas | Plot, key: str = "point") -> None:
        """Hovering over these chooses a point, and a click pins it; `followed` reads it."""
        for panel in panels:
            panel.on.hover = lambda point: self.select(**{f"{key}.hover": point})
            panel.on.click = lambda point: self.pin(point, key)

    def pin(self, point: tuple[float, float], key: str = "point") -> None:
        self.select(**{key: point, f"{key}.hover": None})

    def picture_canvas(self) -> PictureCanvas:
        """A canvas in pixels of the input step's picture: linked zoom, and the debugger's box."""
        return PictureCanvas(self.workspace)

    def draw_nothing(self, sheet: Sheet, main: Canvas, picture: Picture) -> None:
        """For a step with an empty result: the picture alone. The step's note says why."""
        for panel in vars(self).values():
            if isinstance(panel, Canvas | Plot):
                sheet.draw(panel, "")
        sheet.draw(main, "Nothing to show at this step", picture)

    def present(self, run: Run, sheet: Sheet) -> None:
        self.run, self.facts, self.timeline = run, sheet.facts, sheet.timeline
        for canvas in self.findChildren(PictureCanvas):
            canvas.prepared = run["input"] if run.is_ready("input") else None
        for call in sheet.calls:
            call()


def picture_of(run: Run, dim: float = 0.0) -> Picture:
    image: Array = run["input"].image
    return Picture(image, dim=dim)


def followed(selection: Selection, key: str = "point") -> tuple[float, float] | None:
    return selection.get(f"{key}.hover") or selection.get(key)
