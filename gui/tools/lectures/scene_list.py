"""A lecture's scenes with their thumbnails: as a list to put in order, and as a grid to jump by."""

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QDrag, QDropEvent, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gui.tools.lectures.document import Document
from gui.tools.lectures.edits import name_of
from gui.views.theme import theme

Index = QModelIndex | QPersistentModelIndex
_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
_MOVES = {Qt.Key[f"Key_{name}"] for name in ("Left", "Right", "Up", "Down", "Home", "End")}
_HEADING, _ROW = 1.5, 3.3  # em


class _Cell(QStyledItemDelegate):
    def __init__(self, scenes: "_Scenes") -> None:
        super().__init__(scenes)
        self._scenes = scenes

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._scenes.cell_size(index.row())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if index.row() < len(self._scenes.document.lecture.scenes):
            painter.save()
            chosen = bool(option.state & QStyle.StateFlag.State_Selected)
            self._scenes.paint_cell(painter, option.rect, index.row(), chosen)
            painter.restore()


class _Scenes(QListWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self._headings = document, list[str]()
        self.setItemDelegate(_Cell(self))
        self.setAccessibleName("Scenes")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        document.shelf.changed.connect(self.viewport().update)

    def cell_size(self, row: int) -> QSize:
        raise NotImplementedError

    def paint_cell(self, painter: QPainter, place: QRect, row: int, chosen: bool) -> None:
        raise NotImplementedError

    def follow(self) -> None:
        scenes, before = self.document.lecture.scenes, self._headings
        self._headings = [self.document.heading(row) for row in range(len(scenes))]
        with QSignalBlocker(self):
            while self.count() > len(scenes):
                self.takeItem(self.count() - 1)
            self.addItems([""] * (len(scenes) - self.count()))
            for row, scene in enumerate(scenes):
                self.item(row).setText(f"{row + 1}. {name_of(scene)}")
            if self._headings != before:
                self.doItemsLayout()
            if self.currentRow() != self.document.index:
                self.clearSelection()
                self.setCurrentRow(self.document.index)
        self.viewport().update()

    def heading(self, row: int) -> str:
        return self._headings[row] if row < len(self._headings) else ""

    def paint_heading(self, painter: QPainter, place: QRect, row: int) -> None:
        painter.setFont(theme.font(0.92, bold=True))
        painter.setPen(QColor(theme.ink("kept")))
        text = painter.fontMetrics().elidedText(
            self.heading(row), Qt.TextElideMode.ElideRight, place.width()
        )
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)

    def paint_thumbnail(self, painter: QPainter, place: QRect, row: int, bare: bool) -> None:
        lecture = self.document.lecture
        scene = lecture.scenes[row]
        painter.fillRect(place, QColor(theme.ink("window")))
        if image := self.document.shelf.thumbnail(lecture, scene, bare=bare):
            target = QRect()
            target.setSize(image.size().scaled(place.size(), Qt.AspectRatioMode.KeepAspectRatio))
            target.moveCenter(place.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, image)
        else:
            painter.setFont(theme.font(0.88))
            painter.setPen(QColor(theme.ink("muted")))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, scene.kind)
        if scene.question:
            badge = QRect(place.topLeft(), QSize(theme.em(1.1), theme.em(1.2)))
            painter.fillRect(badge, QColor(theme.mark("current")))
            painter.setFont(theme.font(0.92, bold=True))
            painter.setPen(QColor(theme.mark("window")))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, "?")


class SceneList(_Scenes):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)

    @property
    def chosen(self) -> list[int]:
        """The selected rows, or else the current one."""
        rows = sorted(index.row() for index in self.selectedIndexes())
        return rows or [self.document.index][: self.count()]

    def cell_size(self, row: int) -> QSize:
        return QSize(theme.em(8), theme.em(_ROW + (_HEADING if self.heading(row) else 0)))

    def paint_cell(self, painter: QPainter, place: QRect, row: int, chosen: bool) -> None:
        body = place.adjusted(0, place.height() - theme.em(_ROW), 0, 0)
        self.paint_heading(painter, place.adjusted(4, 0, 0, -body.height()), row)
        if chosen:
            painter.fillRect(body, QColor(theme.ink("raised")))
            painter.fillRect(body.x(), body.y(), 3, body.height(), QColor(theme.fill("current")))
        small = QRect(body.x() + 6, body.y() + 2, theme.em(4.7), body.height() - 4)
        self.paint_thumbnail(painter, small, row, bare=False)
        _paint_title(painter, body.adjusted(small.width() + 12, 0, -2, 0), self.item(row).text())

    def startDrag(self, actions: Qt.DropAction) -> None:
        """Qt's own would take the rows out afterwards."""
        drag = QDrag(self)
        drag.setMimeData(self.model().mimeData(self.selectedIndexes()))
        drag.exec(Qt.DropAction.MoveAction)

    def dropEvent(self, event: QDropEvent) -> None:
        point = event.position().toPoint()
        item = self.itemAt(point) or self.item(self.count() - 1)
        after = point.y() > self.visualItemRect(item).center().y()
        self.document.move_onto(self.chosen, self.row(item), after)
        event.accept()
        self.stopAutoScroll()
        self.setState(QListWidget.State.NoState)


class SceneGrid(_Scenes):
    """Where the class can see it, it gives away no question's answer."""

    jumped = Signal(int)

    def __init__(self, document: Document, public: bool) -> None:
        super().__init__(document)
        self._public = public
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        for signal in (self.itemClicked, self.itemActivated):
            signal.connect(lambda item: self.jumped.emit(self.row(item)))

    def event(self, event: QEvent) -> bool:
        """It keeps the arrows, which would else move the class's screen."""
        asked = event.type() == QEvent.Type.ShortcutOverride
        if asked and isinstance(event, QKeyEvent) and event.key() in _MOVES:
            event.accept()
            return True
        return super().event(event)

    def cell_size(self, row: int) -> QSize:
        room = self.viewport().width() - 2
        width = room // max(room // theme.em(11), 1)
        return QSize(width, round(width * 0.56) + theme.em(_HEADING + 2.8))

    def paint_cell(self, painter: QPainter, place: QRect, row: int, chosen: bool) -> None:
        place = place.adjusted(8, 0, -8, 0)
        small = place.adjusted(0, theme.em(_HEADING), 0, -theme.em(2.8))
        self.paint_heading(painter, place.adjusted(0, 0, 0, small.top() - place.bottom()), row)
        hidden = self._public and bool(self.document.lecture.scenes[row].question)
        self.paint_thumbnail(painter, small, row, bare=hidden)
        if chosen:
            painter.setPen(QPen(QColor(theme.fill("current")), 4))
            painter.drawRect(small)
        below = place.adjusted(0, small.bottom() - place.top() + 4, 0, 0)
        _paint_title(painter, below, self.item(row).text())


def _paint_title(painter: QPainter, place: QRect, title: str) -> None:
    painter.setFont(theme.font(0.92))
    painter.setPen(QColor(theme.ink("text")))
    room = round(place.width() * 1.7)  # two lines
    text = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, room)
    painter.drawText(place, _WRAPPED, text)
