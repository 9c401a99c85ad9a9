"""Draws sheets. A widget lasts from sheet to sheet while a part of its name and kind does."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget
from shiboken6 import delete

from algorithms.formats.scenes import Zoom
from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT, Input
from gui.shell.picture_view import PictureView
from gui.shell.sheets import Canvas, Panel, PictureCanvas, Plot, Row, Sheet, Table
from gui.shell.sheets.controls import Control
from gui.shell.sheets.panels import PICTURE_CAMERA
from gui.shell.sheets.room import Branch, Need, Outline, Path, outline_of, plan_room
from gui.shell.sheets.sheet import Part
from gui.shell.workspace import Workspace
from gui.state.actions import Reply
from gui.views.canvas import Camera, CanvasView
from gui.views.layout import keep_room
from gui.views.motion import Later, staged
from gui.views.panel import PanelView
from gui.views.plot import PlotView
from gui.views.pointer import Gestures
from gui.views.theme import theme

T = TypeVar("T")
_ACROSS, _DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom


class SheetView(QWidget):
    wants_room = Signal(str)  # A panel asks to be enlarged, or to shrink again.

    def __init__(self, workspace: Workspace, perform: Callable[[Reply], None]) -> None:
        super().__init__()
        self.sheet: Sheet | None = None  # None while the mouse is not answered.
        self.run: Run | None = None  # that the sheet is of
        self.widgets: dict[str, QWidget] = {}  # in reading order
        self._workspace, self.perform = workspace, perform
        self._outline: Outline = None
        self._layouts: dict[Path, tuple[Branch, QBoxLayout]] = {}
        self._lead, self._picture_size = "", (0, 0)
        self._planned: object = None  # What the room was shared out for.
        self._filled: set[str] = set()  # The panels that have had something to show.
        self._hidden: frozenset[str] = frozenset()
        self._enlarged = ""
        self._kinds: dict[str, object] = {}
        self._cameras = defaultdict(Camera, {PICTURE_CAMERA: workspace.camera})
        self.present(Sheet(Canvas("waiting")))

    @property
    def panels(self) -> list[PanelView]:
        return [each for each in self.widgets.values() if isinstance(each, PanelView)]

    @property
    def canvases(self) -> list[CanvasView]:
        return [each for each in self.widgets.values() if isinstance(each, CanvasView)]

    @property
    def zooms(self) -> dict[str, Zoom]:
        """Those of the canvases that are zoomed in, by name."""
        return {
            name: (each.camera.zoom, float(each.camera.centre[0]), float(each.camera.centre[1]))
            for name, each in self.widgets.items()
            if isinstance(each, CanvasView) and each.camera.zoom > 1
        }

    def set_zooms(self, zooms: Mapping[str, Zoom]) -> None:
        """A canvas that is not named shows all, unless it shares its camera with one that is."""
        for each in self.canvases:
            each.reset_zoom()
        for name, (zoom, *centre) in zooms.items():
            if isinstance(canvas := self.widgets.get(name), CanvasView) and canvas.zoomable:
                canvas.camera.move(min(zoom, 1000), np.array(centre))

    def present(self, sheet: Sheet, run: Run | None = None, preview: bool = False) -> None:
        fits = preview and all(self._kinds.get(n) == _kind(p) for n, p in sheet.parts.items())
        alone = self._enlarged if self._enlarged in sheet.panels else ""
        kinds = {name: _kind(part) for name, part in sheet.parts.items()}
        outline = alone or outline_of(sheet.layout)
        if fits:
            self.rest()
        elif (outline, kinds) != (self._outline, self._kinds):
            self._arrange(sheet, outline, kinds)
        again, self.sheet, self.run = sheet is self.sheet, sheet, run
        prepared = run[INPUT] if run and INPUT in run.keys and run.is_ready(INPUT) else None
        for name, part in sheet.parts.items():
            widget, wanted = self.widgets[name], _is_wanted(part)
            if not again or _is_cued(part):
                _show(part, widget, prepared, self.perform, self._hidden)
            keep_room(widget, wanted and not alone)
            widget.setVisible(name == alone if alone else wanted and name not in self._hidden)
        if not fits:
            self._lead = sheet.lead
        self._filled |= {name for name, panel in sheet.panels.items() if panel.layers}
        self._picture_size = prepared.size if prepared else self._picture_size
        self._share_room()

    def stage(self, hidden: frozenset[str], enlarged: str) -> bool:
        """Set what `present` holds back, and which panel has all the room. Is that a change?"""
        before, self._hidden, self._enlarged = (self._hidden, self._enlarged), hidden, enlarged
        return before != (hidden, enlarged)

    def set_off(self, seconds: float, *, for_build: bool = False) -> None:
        """Have the panels on show glide to what they are given next. A build changes only some."""
        for name, part in self.sheet.panels.items() if self.sheet else ():
            panel = self.widgets[name]
            changes = _is_cued(part) or not for_build
            if changes and isinstance(panel, PanelView) and panel.isVisible():
                panel.set_off(seconds)

    def land(self) -> None:
        for panel in self.panels:
            panel.glide.land()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def rest(self) -> None:
        """Keep the picture, but let go of the handlers, and so of the run that they hold."""
        self.sheet = self.run = None
        for panel in self.panels:
            panel.on = Gestures()

    def _arrange(self, sheet: Sheet, outline: Outline, kinds: dict[str, object]) -> None:
        for name, widget in self.widgets.items():
            if kinds.get(name) != self._kinds[name]:
                widget.hide()
                widget.deleteLater()
        self.widgets = {
            name: self.widgets[name] if self._kinds.get(name) == kinds[name] else self._build(part)
            for name, part in sheet.parts.items()
        }
        for widget in self.widgets.values():
            if widget.parent() is None:  # PySide would end an orphan's parts with its layout.
                widget.setParent(self)
        self._kinds, self._outline, self._layouts, self._planned = kinds, outline, {}, None
        if old := self.layout():
            delete(old)
        self._whole = QGridLayout(self)  # The sheet is in its middle cell.
        self._whole.setContentsMargins(0, 0, 0, 0)
        self._whole.setSpacing(0)
        self._whole.addLayout(middle := QVBoxLayout(), 1, 1)
        self._add(middle, outline, 1, ())

    def _add(self, layout: QBoxLayout, item: Outline, share: int, path: Path) -> None:
        """A layout gets its parent before its content, or PySide mistakes who owns what."""
        if item is None:
            layout.addStretch(share)
        elif isinstance(item, str):
            layout.addWidget(self.widgets[item], share)
        elif item.kind is Table:
            layout.addLayout(grid := QGridLayout(), share)
            self._fill_table(grid, item, path)
        else:
            inner = QHBoxLayout() if item.kind is Row else QVBoxLayout()
            layout.addLayout(inner, share)
            inner.setSpacing(item.spacing)
            self._layouts[path] = item, inner
            for index, (each, its_share) in enumerate(item.items):
                self._add(inner, each, its_share, (*path, index))

    def _fill_table(self, grid: QGridLayout, table: Branch, path: Path) -> None:
        grid.setSpacing(table.spacing)
        for down, (row, _) in enumerate(table.items):
            assert isinstance(row, Branch)
            grid.setRowStretch(down, min(down, 1))
            for across, (item, _) in enumerate(row.items):
                grid.setColumnStretch(across, min(across, 1))
                grid.addLayout(cell := QVBoxLayout(), down, across)
                self._add(cell, item, 0, (*path, down, across))

    def _share_room(self) -> None:
        """Not for every sheet: the panels must hold still under the mouse, and during playback."""
        room = self.width(), self.height()
        look = theme.font_size, theme.presenting
        wanted = room, look, self._lead, self._picture_size, len(self._filled)
        if wanted == self._planned:
            return
        self._planned, needs, controls = wanted, {}, {}
        for name, widget in self.widgets.items():
            if isinstance(widget, PanelView):
                needs[name] = _need(widget)
            elif widget.sizePolicy().retainSizeWhenHidden():
                wraps = widget.hasHeightForWidth()
                least = widget.minimumSizeHint() if wraps else widget.sizeHint()
                controls[name] = least.width(), least.height()
        alone = isinstance(self._outline, str) and self._outline == self._enlarged
        plan = plan_room(self._outline, room, {} if alone else needs, controls, self._lead)
        for path, shares in plan.shares.items():
            branch, layout = self._layouts[path]
            layout.setDirection(_ACROSS if plan.across(branch, path) else _DOWN)
            for index, share in enumerate(shares):
                layout.setStretch(index, math.ceil(share))
        stretchers = self._whole.setColumnStretch, self._whole.setRowStretch
        for stretch, used, whole in zip(stretchers, plan.size, room, strict=True):
            margin = round((whole - used) / 2) if whole - used > theme.em(2) else 0
            for index, share in enumerate((margin, max(round(used), 1), margin)):
                stretch(index, share)

    def _build(self, part: Part) -> QWidget:
        if isinstance(part, Control):
            return part.build(partial(self._ask, part.name))
        panel = self._build_panel(part)
        panel.wants_room.connect(partial(self.wants_room.emit, part.name))
        return panel

    def _build_panel(self, part: Panel) -> PanelView:
        if isinstance(part, PictureCanvas):
            return PictureView(self._workspace)
        if isinstance(part, Canvas):
            camera = self._cameras[part.camera or f"of {part.name}"]
            return CanvasView(camera, zoomable=part.zoomable, quiet=part.quiet)
        return PlotView()

    def _ask(self, name: str, question: Callable[[Control], Reply]) -> None:
        if self.sheet and isinstance(now := self.sheet.parts.get(name), Control):
            self.perform(question(now))


def _show(
    part: Part,
    widget: QWidget,
    prepared: Input | None,
    perform: Callable[[Reply], None],
    hidden: frozenset[str],
) -> None:
    def performed(handler: Callable[[T], Reply] | None) -> Callable[[T], None] | None:
        return handler and (lambda gesture: perform(handler(gesture)))

    if isinstance(part, Control):
        part.show_in(widget)
        return
    assert isinstance(widget, PanelView)
    mouse = part.mouse
    widget.on = Gestures(
        performed(mouse.get("hover")),
        performed(mouse.get("click")),
        performed(mouse.get("drag")),
        performed(mouse.get("pick")),
        {layer: performed(handler) for layer, handler in mouse.get("labels", {}).items()},
    )
    if isinstance(part, PictureCanvas) and isinstance(widget, PictureView):
        widget.prepared = prepared
        if part.marking:
            widget.on.drag = widget.drag_mark
    layers = staged(part.layers, hidden)
    if isinstance(part, Canvas) and isinstance(widget, CanvasView):
        widget.draw(part.caption, *layers, extent=part.extent, focus=part.focus)
    elif isinstance(part, Plot) and isinstance(widget, PlotView):
        widget.draw(part.caption, *layers, x=part.x, y=part.y)


def _kind(part: Part) -> object:
    """What a widget is built for. It can show any later part of its name that has the same."""
    return (type(part), part.zoomable) if isinstance(part, Canvas) else type(part)


def _is_wanted(part: Part) -> bool:
    return isinstance(part, Panel) or (part.shown and not (part.backstage and theme.presenting))


def _is_cued(part: Part) -> bool:
    return isinstance(part, Panel) and any(isinstance(layer, Later) for layer in part.layers)


def _need(panel: PanelView) -> Need:
    caption = panel.caption
    caption.ensurePolished()
    pieces = [] if panel.legend.isHidden() else panel.legend.pieces(math.inf)
    texts = (
        caption.fontMetrics().size(0, caption.text()).width(),
        pieces[-1][1].right() if pieces else 0,
    )
    shape = panel.shape if isinstance(panel, CanvasView) else None
    return Need(shape, texts, theme.em(1.3))
