"""Running text as a layer: it fills its panel, in type as large as will fit."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import lru_cache

from PySide6.QtCore import QRectF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QImage,
    QPainter,
    QPalette,
    QTextDocument,
)
from PySide6.QtSvg import QSvgRenderer

from gui.views.layer import Layer, View
from gui.views.motion import Later
from gui.views.theme import FAMILY, ROLES, theme
from gui.views.typeset import SET_AT, in_theme

_SHRINK, _LEAST = 0.92, 7  # at each try, and down to so many px
_SHARP = 3  # pixels of a formula's image, for each of the screen's


@dataclass(frozen=True, eq=False)
class Prose(Layer):
    """Its HTML is ours: a user's words are escaped before they get here.

    A class names a colour's role, and `<img src="formula:0">` is the first of `formulas`.
    """

    blocks: tuple[str, ...]  # one under the other
    _: KW_ONLY
    formulas: tuple[str, ...] = ()  # from `typeset`
    shown: int | None = None  # So many of the blocks; the others keep their room.
    size: float = 1.08  # at most

    def block_by_block(self, cues: Sequence[str]) -> Layer:
        """Each block after the first comes with the build that names its cue."""
        layer: Layer = replace(self, shown=1)
        for count, cue in enumerate(cues, 2):
            layer = Later(cue, replace(self, shown=count), before=layer)
        return layer

    def paint(self, view: View) -> None:
        margin = min(theme.em(0.8), view.rect.width() / 20)
        room = view.rect.adjusted(margin, 2, -margin, -2)
        size = round(room.width()), round(room.height())
        documents = _fitted(self.blocks, self.formulas, theme.em(self.size), size, theme.dark)
        context = QAbstractTextDocumentLayout.PaintContext()
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Text, QColor(theme.ink("text")))
        context.palette = palette
        spare = max(room.height() - sum(map(_height, documents)), 0)
        view.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        view.painter.translate(room.left(), room.top() + 0.45 * spare)
        for document in documents[: self.shown]:
            document.documentLayout().draw(view.painter, context)
            view.painter.translate(0, _height(document))


def _height(document: QTextDocument) -> float:
    return document.size().height() + 0.45 * document.defaultFont().pixelSize()


@lru_cache(maxsize=8)
def _fitted(
    blocks: tuple[str, ...], formulas: tuple[str, ...], px: int, room: tuple[int, int], dark: bool
) -> list[QTextDocument]:
    while True:
        images = [_formula_image(svg, px) for svg in formulas]
        documents = [_document(block, images, px, room[0]) for block in blocks]
        height = sum(map(_height, documents))
        wide = any(each.size().width() > room[0] + 1 for each in documents)
        if px <= _LEAST or (height <= room[1] and not wide):
            return documents
        px = max(int(px * min(_SHRINK, math.sqrt(max(room[1], 1) / height))), _LEAST)


def _document(block: str, images: Sequence[QImage], px: int, width: int) -> QTextDocument:
    document, font = QTextDocument(), theme.font()
    font.setPixelSize(px)
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    document.setDefaultStyleSheet(_style_sheet(px))
    for number, image in enumerate(images):
        name = f"formula:{number}"
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        size = f'width="{image.width() // _SHARP}" height="{image.height() // _SHARP}"'
        block = block.replace(f'<img src="{name}"', f'<img src="{name}" {size}')
    document.setIndentWidth(1.5 * px)
    document.setHtml(block)
    document.setTextWidth(width)
    return document


def _formula_image(svg: str, px: int) -> QImage:
    renderer = QSvgRenderer(in_theme(svg).encode())
    size = renderer.viewBoxF().size() * 1.15 * px / SET_AT
    image = QImage(size.toSize() * _SHARP, QImage.Format.Format_ARGB32_Premultiplied)
    if not image.isNull():
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            renderer.render(painter, QRectF(image.rect()))
    return image


def _style_sheet(px: int) -> str:
    ink, gap = theme.ink, round(0.45 * px)
    roles = "".join(f".{role} {{ color: {ink(role)}; }}" for role in (*ROLES, "muted"))
    return f"""{roles}
    p, li, pre, ul, ol, blockquote {{ margin-top: 0; margin-bottom: {gap}px; }}
    h1, h2, h3, h4, h5, h6 {{ margin-top: {gap}px; margin-bottom: {gap}px; }}
    strong {{ color: {ink("current")}; }}
    a {{ color: {ink("kept")}; }}
    blockquote {{ color: {ink("muted")}; }}
    code {{ font-family: '{FAMILY} Mono', monospace; color: {ink("tint2")}; }}
    img {{ vertical-align: middle; }}
    table {{ border-collapse: collapse; margin-bottom: {gap}px; }}
    th, td {{ padding: {gap // 2}px {gap}px; border-bottom: 1px solid {ink("border")};
              vertical-align: middle; }}
    th {{ text-align: left; }}
    """
