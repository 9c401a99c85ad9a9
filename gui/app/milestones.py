"""The methods in the order of their years, as buttons with pictures along a line."""

import re
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from algorithms.formats.folders import RESOURCES
from algorithms.formats.samples import SAMPLES
from algorithms.registry import ENTRIES, ready_names
from gui.shell.lesson import lesson_text, lesson_title
from gui.tools.history.content import read_history
from gui.views.theme import theme

COVERS = RESOURCES / "covers"  # Results on the samples; tests/gui/covers.py draws them.


@dataclass(frozen=True)
class Milestone:
    method: str
    title: str
    year: int
    idea: str
    role: str  # The colour of its era.


def milestones() -> list[Milestone]:
    """Ours. One that the history leaves out has its paper's year, and the era of that time."""
    history = sorted(read_history().entries.values(), key=lambda entry: entry.year)
    told = {entry.link: entry for entry in history}
    found = []
    for name in ready_names():
        if entry := told.get(name):
            found.append(Milestone(name, lesson_title(name), entry.year, entry.idea, entry.role))
        elif isinstance(ENTRIES[name].method, str):
            text = lesson_text(name)
            for year in map(int, re.findall(r"\d{4}", text.paper)[:1]):
                era = [history[0], *(entry for entry in history if entry.year <= year)][-1]
                found.append(Milestone(name, text.title, year, text.plan.text, era.role))
    return sorted(found, key=lambda each: each.year)


class MilestoneButton(QAbstractButton):
    def __init__(self, milestone: Milestone) -> None:
        super().__init__()
        self.milestone, self.cover = milestone, QImage()
        self.setText(milestone.title)
        self.setAccessibleDescription(f"{milestone.year}. {milestone.idea}")
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def sizeHint(self) -> QSize:
        return QSize(theme.em(10), theme.em(10))

    def load_cover(self) -> None:
        path = COVERS / f"{self.milestone.method}.jpg"
        self.cover = QImage(path if path.exists() else SAMPLES["dog"].path)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        role, line, gap = self.milestone.role, theme.em(0.9), theme.em(0.4)
        card = QRectF(self.rect()).adjusted(gap, theme.em(1.9), -gap, -1)
        picture = card.adjusted(4, 4, -4, -theme.em(2))
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setFont(theme.font(bold=True))
            year = QRectF(card.left() + theme.em(1.1), 0, theme.em(3.3), 2 * line)
            painter.setPen(QPen(QColor(theme.ink("border")), 2))
            painter.drawLine(QLineF(0, line, card.left() + gap, line))
            painter.drawLine(QLineF(year.right(), line, self.width(), line))
            painter.setPen(QColor(theme.ink(role)))
            painter.drawText(year, Qt.AlignmentFlag.AlignVCenter, str(self.milestone.year))
            painter.setBrush(QColor(theme.fill(role)))
            painter.drawEllipse(QPointF(card.left() + gap, line), theme.em(0.3), theme.em(0.3))
            marked = self.underMouse() or self.hasFocus()
            painter.setPen(QPen(QColor(theme.fill("current" if marked else "panel")), 2))
            painter.setBrush(QColor(theme.ink("panel")))
            painter.drawRoundedRect(card, 6, 6)
            if not self.cover.isNull():
                part = QRectF(QPointF(), picture.size().scaled(
                    self.cover.size(), Qt.AspectRatioMode.KeepAspectRatio
                ))  # fmt: skip
                part.moveCenter(QRectF(self.cover.rect()).center())
                part.moveTop(part.top() / 2)  # Heads are near the top.
                painter.drawImage(picture, self.cover, part)
            name = QRectF(card.left(), picture.bottom(), card.width(), theme.em(2))
            if painter.fontMetrics().horizontalAdvance(self.text()) > name.width() - 4:
                painter.setFont(theme.font(0.92))
            painter.setPen(QColor(theme.ink("current" if marked else "text")))
            flags = Qt.AlignmentFlag.AlignCenter
            painter.drawText(name, flags, painter.fontMetrics().elidedText(
                self.text(), Qt.TextElideMode.ElideRight, round(name.width())
            ))  # fmt: skip
