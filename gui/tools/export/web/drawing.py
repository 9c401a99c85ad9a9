"""Whatever Qt paints, as short SVG for a page. Its pictures go into the album."""

import base64
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring
from PySide6.QtCore import QBuffer, QPoint, QRectF, QSize
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from gui.tools.export.web.album import Album
from gui.tools.export.web.markup import Markup, joined, printable, tag
from gui.views.layer import WEB_IMAGES
from gui.views.theme import FAMILY, theme
from gui.views.typeset import SET_AT, in_theme

_HEAVIEST = 700_000  # bytes of Qt's SVG. A drawing with more shapes is stored as pixels.
_TOKEN = "album"
_SHAPES = {"g", "rect", "path", "polyline", "polygon", "circle", "ellipse", "line", "stop", "text"}
_LENGTHS = {"x", "y", "width", "height", "d", "points", "cx", "cy", "r", "rx", "ry"}
_OTHERS = {"x1", "y1", "x2", "y2", "offset", "opacity", "transform", "mask", "clip-path"}
_OTHERS |= {"vector-effect", "gradientUnits", "patternUnits"}
_FONT = {"font-size", "font-weight", "font-style"}
_USUAL = {  # As the style sheet has them.
    "stroke-opacity": "1", "fill-opacity": "1", "stroke-width": "1", "stroke-dashoffset": "0",
    "stroke-linecap": "square", "stroke-linejoin": "bevel", "vector-effect": "none",
    "fill-rule": "evenodd", "transform": "matrix(1,0,0,1,0,0)", "font-weight": "400",
    "font-style": "normal",
}  # fmt: skip
_DECIMALS = re.compile(r"(?<=\.\d\d)\d+(?![\de])")
# A run of shapes that are nothing but numbers. There may be thousands, so they bypass the parser.
_RUN = re.compile(
    r'(?:<(?:rect|polyline|circle|ellipse)(?: fill="none"| vector-effect="none"'
    r'| (?:[cr]?[xy]|r|width|height|points)="[-+\d.,e ]*")+ ?/>\n)+'
)


def drawn(paint: Callable[[QPainter], None], size: QSize, album: Album) -> Markup:
    """Give the shapes, for an `<svg>` of that size."""

    def token(image: QImage, smooth: bool) -> QImage:
        """Qt would encode a whole picture as PNG each time that it is drawn."""
        small = QImage(1, 1, QImage.Format.Format_RGB32)
        small.fill(0)
        small.setText(_TOKEN, album.picture(image, smooth))
        return small

    buffer, svg = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    svg.setOutputDevice(buffer)
    svg.setResolution(96)
    svg.setSize(size)
    before = WEB_IMAGES.set(token)
    try:
        with QPainter(svg) as painter:
            paint(painter)
    finally:
        WEB_IMAGES.reset(before)
    if buffer.size() > _HEAVIEST:
        return _as_pixels(paint, size, album)
    return _Shortener(album).whole(bytes(buffer.data().data()).decode(errors="replace"))


def drawn_widget(widget: QWidget, album: Album) -> Markup:
    def paint(painter: QPainter) -> None:
        widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)

    return drawn(paint, widget.size(), album)


def svg_of(shapes: Markup, part: QRectF, name: str = "", **attributes: object) -> Markup:
    """Without a `name`, screen readers pass it by."""
    box = " ".join(f"{each:.0f}" for each in (part.x(), part.y(), part.width(), part.height()))
    said = {"role": "img", "aria_label": name} if name else {"aria_hidden": "true"}
    return tag("svg", shapes, viewBox=box, **said, **attributes)


def typeset_formula(svg: str, latex: str, album: Album) -> Markup:
    """`svg` comes from `typeset`. A screen reader gets the LaTeX."""
    root = fromstring(in_theme(svg))
    part = QRectF(QRectF(*map(float, root.attrib["viewBox"].split())).toAlignedRect())
    shapes = _Shortener(album).inside(root)
    source = re.sub(r"\\tint\{\w+\}", "", latex)
    below = 1.15 * part.bottom() / SET_AT  # Its baseline is at y = 0.
    style = f"vertical-align:{-below:.2f}em;width:{1.15 * part.width() / SET_AT:.2f}em"
    return svg_of(shapes, part, source, class_="latex", style=style)


def picture_at(name: str, place: QRectF, album: Album) -> Markup:
    width, height = album.sizes[name]
    scales = f"{place.width() / width:.6g} 0 0 {place.height() / height:.6g}"
    return tag("use", href=f"#{name}", transform=f"matrix({scales} {place.x():g} {place.y():g})")


def _as_pixels(paint: Callable[[QPainter], None], size: QSize, album: Album) -> Markup:
    image = QImage(size * 1.5, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(1.5)
    image.fill(QColor(theme.ink("panel")))
    with QPainter(image) as painter:
        paint(painter)
    return picture_at(album.picture(image), QRectF(0, 0, size.width(), size.height()), album)


class _Shortener:
    """It keeps only shapes and their looks, so nothing in the result can run or fetch."""

    def __init__(self, album: Album) -> None:
        self._album = album
        self._definitions: dict[str, Element] = {}
        self._ids: dict[str, str] = {}
        self._runs: list[Markup] = []

    def whole(self, svg: str) -> Markup:
        root = fromstring(_RUN.sub(self._set_aside, printable(svg)).encode())
        self._definitions = {each.get("id", ""): each for each in root.iterfind("{*}defs/*")}
        return joined(self.inside(group) for group in root.iterfind("{*}g"))

    def inside(self, element: Element) -> Markup:
        return joined(self._shapes(element))

    def _set_aside(self, run: re.Match[str]) -> str:
        short = run[0].replace(' vector-effect="none"', "").replace("\n", "")
        self._runs.append(Markup(_DECIMALS.sub("", short)))
        return f'<run at="{len(self._runs) - 1}"/>'

    def _shapes(self, parent: Element) -> Iterator[Markup]:
        for each in parent:
            kind = _kind(each)
            if kind == "run":
                yield self._runs[int(each.attrib["at"])]
            elif kind == "image":
                yield self._image(each)
            elif kind == "text":
                yield self._text(each)
            elif kind in _SHAPES:
                content = joined(self._shapes(each))
                if content or kind != "g":
                    yield tag(kind, content, **self._attributes(each))

    def _attributes(self, element: Element, also: set[str] | None = None) -> dict[str, str]:
        kept = {}
        for name, value in element.attrib.items():
            if name in _LENGTHS:
                kept[name] = _DECIMALS.sub("", value).strip()
            elif _USUAL.get(name) == value:
                continue
            elif name in _OTHERS or name.startswith(("fill", "stroke", "stop")):
                kept[name] = self._reference(value) if "url" in value.lower() else value
            elif also and name in also:
                kept[name] = value
        return kept

    def _reference(self, value: str) -> str:
        own = value.removeprefix("url(#").removesuffix(")")
        if own not in self._definitions:
            return "none"
        if own not in self._ids:
            found = self._definitions[own]
            content = joined(self._shapes(found))
            self._ids[own] = self._album.definition(_kind(found), content, self._attributes(found))
        return f"url(#{self._ids[own]})"

    def _image(self, element: Element) -> Markup:
        address = element.attrib["{http://www.w3.org/1999/xlink}href"]
        image = QImage.fromData(base64.b64decode(address.partition(",")[2]))
        place = QRectF(*(float(element.attrib[name]) for name in ("x", "y", "width", "height")))
        return picture_at(image.text(_TOKEN) or self._album.picture(image), place, self._album)

    def _text(self, element: Element) -> Markup:
        """It keeps its length in whatever font the reader has."""
        text, looks = element.text or "", self._attributes(element, _FONT)
        bold = int(looks.get("font-weight", 400)) > 500
        length = _metrics(round(float(looks["font-size"])), bold).horizontalAdvance(text)
        return tag("text", text, **looks, textLength=f"{length:.1f}")


def _kind(element: Element) -> str:
    return element.tag.rpartition("}")[2]


@lru_cache(maxsize=64)
def _metrics(size: int, bold: bool) -> QFontMetricsF:
    font = QFont(FAMILY)
    font.setPixelSize(max(size, 1))
    font.setBold(bold)
    return QFontMetricsF(font)
