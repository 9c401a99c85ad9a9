"""A threshold's slider, over a histogram of the scores that it cuts."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QStyle, QStyleOptionSlider

from algorithms.debugging.influence import Scores
from algorithms.pipeline import Array, Real
from gui.views.theme import theme

_MOST_BINS = 40
_GAP = 3  # px between the middle of the groove and a bar


class ScoreSlider(QSlider):
    """True positives stand above the groove, and false ones hang below. Heights are logarithmic."""

    def __init__(self, parameter: Real) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.parameter = parameter
        self.scores: Scores | None = None
        self.stale = False  # Are they from other settings, or another picture?
        self._notches = np.zeros(0)  # of each score
        self.setFixedHeight(theme.em(3.8))

    def present(self, scores: Scores | None) -> None:
        self.scores, self.stale, parameter = scores, False, self.parameter
        if scores is not None and parameter.logarithmic:
            self._notches = np.array([parameter.slider_position(each) for each in scores.values])
        elif scores is not None:
            self._notches = np.floor(scores.values / parameter.step + 1e-9)
        self.update()

    def outdate(self) -> None:
        self.stale = True
        self.update()

    def histogram(self) -> tuple[Array, Array, Array]:
        """Give the bins' edges in notches, and their counts above and below the groove.

        Scores beyond the slider's end count in its last bin, since every setting keeps them.
        """
        low, high = self.minimum(), self.maximum()
        width = -(-(high - low + 1) // _MOST_BINS)
        edges = np.r_[np.arange(low, high + 1, width), high + 1]
        notches = np.minimum(self._notches, high)
        true = self.scores.true if self.scores else None
        above = np.ones(len(notches), bool) if true is None else true
        return (
            edges,
            np.histogram(notches[above], edges)[0],
            np.histogram(notches[~above], edges)[0],
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scores is not None:
            with QPainter(self) as painter:
                self._paint_bars(painter, "neutral" if self.scores.true is None else "kept")
        super().paintEvent(event)

    def _paint_bars(self, painter: QPainter, upper_role: str) -> None:
        edges, above, below = self.histogram()
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        parts = QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, self
        margin = self.style().subControlRect(*parts).width() / 2
        pitch = (self.width() - 2 * margin) / max(self.maximum() - self.minimum(), 1)
        xs = margin + (edges - 0.5 - self.minimum()) * pitch
        cut = margin + (self.value() - 0.5 - self.minimum()) * pitch
        middle = self.height() / 2
        painter.setOpacity(0.3 if self.stale else 1)
        unit = (middle - _GAP) / np.log1p(max(above.max(), below.max(), 1))
        for counts, role, up in ((above, upper_role, True), (below, "rejected", False)):
            solid, faint = QColor(theme.fill(role)), QColor(theme.fill(role))
            faint.setAlphaF(0.38)
            for at in np.flatnonzero(counts):
                height = max(float(np.log1p(counts[at]) * unit), 3)
                top = middle - _GAP - height if up else middle + _GAP
                left, right = xs[at], max(xs[at + 1] - 1, xs[at] + 1)
                split = min(max(cut, left), right)
                painter.fillRect(QRectF(left, top, split - left, height), faint)
                painter.fillRect(QRectF(split, top, right - split, height), solid)
