"""The panels of a sheet: a name, a caption, layers, and what the mouse does there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypedDict, Unpack

from algorithms.boxes.geometry import box_at
from algorithms.pipeline import Array
from gui.state.actions import Reply
from gui.state.selection import Followed, Point
from gui.views import Axis, Drag, Layer
from gui.views.layer import Box

PICTURE_CAMERA = "picture"  # Shared by all pages of a lesson.


class Mouse(TypedDict, total=False):
    """Points are in the layers' coordinates. With no `drag` or `pick`, dragging pans.

    A whole drag goes to the handler of the sheet that was on show when it began.
    """

    hover: Callable[[Point | None], Reply]  # None when the pointer leaves
    click: Callable[[Point], Reply]
    drag: Callable[[Drag], Reply]
    pick: Callable[[Point], Reply]  # on pressing, and all along a drag
    # A click on the label of a box, in place of `click`: by the layer's name, with the box's index.
    labels: Mapping[str, Callable[[int], Reply]]


@dataclass
class Panel:
    name: str  # Unique on its sheet.
    caption: str  # Plain text. It is the panel's name for screen readers too.
    layers: tuple[Layer, ...]
    mouse: Mouse

    def __post_init__(self) -> None:
        for layer in self.layers:
            layer.key()  # A heat map finds its levels now, on the worker, and not while painting.


class Canvas(Panel):
    """A panel with square pixels. It shows `extent`, by default every picture among its layers.

    Canvases that name the same `camera` zoom and pan together. A `quiet` one has a muted caption
    and no legend. With a `focus` it shows that box as large as it can, and fills up the panel with
    what lies around it.
    """

    def __init__(
        self,
        name: str,
        caption: str = "",
        *layers: Layer,
        extent: Box | None = None,
        focus: Box | None = None,
        camera: str = "",
        zoomable: bool = True,
        quiet: bool = False,
        **mouse: Unpack[Mouse],
    ) -> None:
        super().__init__(name, caption, layers, mouse)
        self.extent, self.camera, self.zoomable, self.quiet = extent, camera, zoomable, quiet
        self.focus = focus


class PictureCanvas(Canvas):
    """A canvas in pixels of the input step's picture. Shift + drag marks a box for the debugger.

    With `marking`, so does a plain drag.
    """

    def __init__(
        self,
        name: str,
        caption: str = "",
        *layers: Layer,
        extent: Box | None = None,
        focus: Box | None = None,
        marking: bool = False,
        **mouse: Unpack[Mouse],
    ) -> None:
        super().__init__(
            name, caption, *layers, extent=extent, focus=focus, camera=PICTURE_CAMERA, **mouse
        )
        self.marking = marking


class Plot(Panel):
    """A panel with axes."""

    def __init__(
        self,
        name: str,
        caption: str = "",
        *layers: Layer,
        x: Axis | None = None,
        y: Axis | None = None,
        **mouse: Unpack[Mouse],
    ) -> None:
        super().__init__(name, caption, layers, mouse)
        self.x, self.y = x, y


def follow(point: Followed) -> Mouse:
    """Hovering chooses the point, and a click pins it."""
    return {"hover": point.hover.to, "click": point.pin}


def on_box(boxes: Array, choose: Callable[[int], Reply]) -> Callable[[Point], Reply]:
    """Give a handler that passes on the index of the box under the mouse, if there is one."""
    return lambda point: None if (index := box_at(boxes, *point)) is None else choose(index)
