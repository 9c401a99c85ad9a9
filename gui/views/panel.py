"""What canvases and plots share: a caption, a legend, layers, the mouse and its keys."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QStatusTipEvent
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy

from gui.views.key_pointer import HELP, KeyPointer
from gui.views.layer import Layer, has_picture
from gui.views.layout import label
from gui.views.legend import Legend
from gui.views.lettering import Written
from gui.views.motion import Glide
from gui.views.pointer import Drag, Gestures, Point
from gui.views.surface import Surface

_CLICK_SLACK = 3  # px that the mouse may move during a click
_REACH = 9  # px
_GAP = 3  # px
_REARRANGING = {QEvent.Type.Resize, QEvent.Type.LayoutRequest, QEvent.Type.Show}


class PanelView(QFrame):
    wants_room = Signal()  # Its caption was double-clicked.

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.on = Gestures()
        self.layers: Sequence[Layer] = ()
        self.labels: Sequence[tuple[QRectF, str, int]] = ()  # Of boxes, as they were last painted.
        self.written: Sequence[Written] = ()  # All text, likewise,
        self.lost: Sequence[str] = ()  # and that for which there was no room.
        self.surface = Surface(self._paint)
        self.glide = Glide(self, self.surface.update)
        self.caption = label(style="caption", wrap=True)
        self.caption.hide()
        self.legend = Legend()
        for part in (self.caption, self.surface, self.legend):
            part.setParent(self)
        self._pressed: QPointF | None = None
        self._last = QPointF()
        self._start: Point = (0, 0)
        self._dragging = False
        self._active = Gestures()
        self._key_pointer = KeyPointer(self.surface)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleDescription(HELP)
        self.surface.setMouseTracking(True)
        self.surface.installEventFilter(self)

    def event(self, event: QEvent) -> bool:
        if event.type() in _REARRANGING:
            self._arrange()
        return super().event(event)

    def to_own(self, position: QPointF) -> Point:
        """From pixels of `surface` to the layers' coordinates."""
        raise NotImplementedError

    def to_screen(self, point: Point) -> QPointF:
        raise NotImplementedError

    def pan(self, by: QPointF) -> None:
        """Panels that can pan do so here."""

    def gestures(self, event: QMouseEvent) -> Gestures:
        """Decide who answers a press. Buttons other than the left one pan."""
        return self.on if event.button() == Qt.MouseButton.LeftButton else Gestures()

    def set_off(self, seconds: float) -> None:
        """Glide from what is on show to whatever is drawn next."""
        self.glide.leave(self.glide.on_the_way(self.layers), seconds)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.wants_room.emit()

    def _paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def _arrange(self) -> None:
        """With a layout of Qt's, each new caption would have the whole window laid out again."""
        room = self.rect().adjusted(7, 4, -7, -5)
        left, width = room.left(), room.width()
        if not self.caption.isHidden():
            height = min(self.caption.heightForWidth(width), room.height())
            self.caption.setGeometry(left, room.top(), width, height)
            room.adjust(0, height + _GAP, 0, 0)
        if not self.legend.isHidden():
            height = min(self.legend.heightForWidth(width), room.height())
            self.legend.setGeometry(left, room.bottom() + 1 - height, width, height)
            room.adjust(0, 0, 0, -height - _GAP)
        self.surface.setGeometry(room)

    def _set_layers(self, caption: str, layers: Sequence[Layer]) -> None:
        self.layers = layers
        if caption != self.caption.text():
            self.caption.setText(caption)
            self.caption.setVisible(bool(caption))
            self.setAccessibleName(caption)
        keys = dict.fromkeys(key for layer in layers if (key := layer.key()))
        self.legend.present(list(keys), has_picture(layers))
        answers = self.on.pick or self.on.drag or self.on.click
        cursor = Qt.CursorShape.CrossCursor if answers else Qt.CursorShape.ArrowCursor
        if cursor != self.surface.cursor().shape():
            self.surface.setCursor(cursor)
        self.surface.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._key_pointer.enter()
            QApplication.sendEvent(self, QStatusTipEvent(HELP))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._key_pointer.leave()

    def hideEvent(self, event: QHideEvent) -> None:
        self.clearFocus()  # Or Qt would hand the keyboard to the next control.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._key_pointer.enter()
        event.setAccepted(self._key_pointer.answer(event))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._key_pointer.setGeometry(self.surface.rect())
        if isinstance(event, QMouseEvent):
            if event.type() == QEvent.Type.MouseMove:
                self._move(event.position())
            elif event.type() == QEvent.Type.MouseButtonRelease:
                self._release(event.position())
            else:
                self._press(event)
            return True
        if event.type() == QEvent.Type.Leave:
            QApplication.sendEvent(self, QStatusTipEvent(""))
            if self.on.hover:
                self.on.hover(None)
        return False

    def _press(self, event: QMouseEvent) -> None:
        if (focused := QApplication.focusWidget()) and not self._key_pointer.sending:
            focused.clearFocus()  # The arrows and the space bar go back to the lesson.
        self._pressed = self._last = event.position()
        self._start, self._dragging = self.to_own(event.position()), False
        self._active = self.gestures(event) if self.layers else Gestures()
        if self._active.pick:
            self._active.pick(self._start)

    def _move(self, position: QPointF) -> None:
        x, y = self.to_own(position)
        values = [value for layer in self.layers if (value := layer.value_at(x, y))]
        QApplication.sendEvent(self, QStatusTipEvent("    ".join([self._place(x, y), *values])))
        if self._pressed is None:
            if self.on.hover and self.layers:
                self.on.hover((x, y))
        elif self._dragging or (position - self._pressed).manhattanLength() > _CLICK_SLACK:
            self._drag(position, done=False)

    def _release(self, position: QPointF) -> None:
        if self._dragging:
            self._drag(position, done=True)
        elif self._pressed is not None:
            self._click(self._pressed)
        self._pressed, self._dragging, self._active = None, False, Gestures()

    def _click(self, position: QPointF) -> None:
        for place, layer, box in self.labels:
            if place.contains(position) and (answer := self._active.labels.get(layer)):
                answer(box)
                return
        if self._active.click:
            self._active.click(self._start)

    def _drag(self, position: QPointF, done: bool) -> None:
        began, self._dragging, at = not self._dragging, True, self.to_own(position)
        if self._active.drag:
            reach = abs(self.to_own(position + QPointF(_REACH, 0))[0] - at[0])
            self._active.drag(Drag(self._start, at, began, done, reach))
        elif self._active.pick:
            self._active.pick(at)
        else:
            self.pan(position - self._last)
        self._last = position

    def _place(self, x: float, y: float) -> str:
        return f"x {np.floor(x):.0f}  y {np.floor(y):.0f}"
