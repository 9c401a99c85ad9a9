"""A paper's formula, set from LaTeX. `\\tint{role}{...}` colours a term like its place."""

import re
import threading
from functools import lru_cache

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from algorithms.pipeline import InputError
from gui.views.theme import ROLES, theme

SET_AT = 20  # The size of type in the SVG's own units.
_SIZE = 1.35  # On the screen, so that an index is still as large as a label.
# Stand-ins for the roles' colours, so that one setting serves both themes.
_INKS = {role: f"#0102{index:02x}" for index, role in enumerate(("text", *ROLES))}
_one_at_a_time = threading.Lock()  # ziamath reads its font through one file object.


@lru_cache(maxsize=256)
def typeset(latex: str, inline: bool = False) -> str:
    """Worker thread. Give SVG outlines, for `in_theme` to colour."""
    if not latex:
        return ""
    from ziamath.config import config  # Slow to import.
    from ziamath.zmath import Latex

    config.svg2 = False  # Qt reads no <symbol>.
    try:
        source = re.sub(r"\\tint\{(\w+)\}", lambda m: rf"\textcolor{{{_INKS[m[1]]}}}", latex)
        with _one_at_a_time:
            return Latex(source, size=SET_AT, color=_INKS["text"], inline=inline).svg()
    except Exception as error:  # Its parser's errors have no common class.
        raise InputError(f"cannot set the formula {latex}: {error!r}") from error


def in_theme(svg: str) -> str:
    for role, stand_in in _INKS.items():
        svg = svg.replace(stand_in, theme.ink(role))
    return svg


class TypesetView(QWidget):
    """It shrinks a formula that is too wide. While `veiled` it keeps its room, but is blank."""

    def __init__(self) -> None:
        super().__init__()
        self.veiled = False
        self._look: object = None
        self._renderer = QSvgRenderer(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    @property
    def shrinkage(self) -> float:
        return min(self.width() / max(self.sizeHint().width(), 1), 1)

    def present(self, svg: str, veiled: bool = False) -> None:
        look = svg, theme.dark, theme.font_size
        if (look, veiled) == (self._look, self.veiled):
            return
        if svg and look != self._look:
            self._renderer.load(in_theme(svg).encode())
            self.updateGeometry()
        self._look, self.veiled = look, veiled
        self.setVisible(bool(svg))
        self.update()

    def sizeHint(self) -> QSize:
        return (self._renderer.viewBoxF().size() * theme.em(_SIZE) / SET_AT).toSize()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.veiled:
            place = QRectF()
            place.setSize(self.sizeHint().toSizeF() * self.shrinkage)
            place.moveCenter(QRectF(self.rect()).center())
            with QPainter(self) as painter:
                self._renderer.render(painter, place)
