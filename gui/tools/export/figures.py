"""A widget as PNG, SVG or PDF. In the last two, text and boxes stay vectors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from algorithms.formats.files import atomic_write
from algorithms.pipeline import InputError
from gui.views.layout import settle_layouts
from gui.views.surface import EXPORTING
from gui.views.theme import FAMILY, theme

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
_POINTS_A_PIXEL = 0.75
# An SVG only names its font. Where the reader lacks ours, Verdana has nearly the same widths.
_SVG_FONTS = f'font-family="{FAMILY}, Verdana, sans-serif"'.encode()


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in one of {', '.join(suffixes)}")


def paint(widget: QWidget, painter: QPainter) -> None:
    settle_layouts()
    painter.fillRect(widget.rect(), QColor(theme.ink("window")))
    token = EXPORTING.set(True)
    try:
        widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
    finally:
        EXPORTING.reset(token)


def photograph(widget: QWidget, density: float = 1.0) -> QImage:
    settle_layouts()
    image = QImage(widget.size() * density, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(density)
    with QPainter(image) as painter:
        paint(widget, painter)
    return image


def save_figure(widget: QWidget, path: Path, density: float = 1.0) -> None:
    check_suffix(path, FIGURE_SUFFIXES)
    if path.suffix.lower() == ".pdf":
        with writing_pdf(path, widget.size(), path.stem) as (_, painter):
            paint(widget, painter)
        return
    with _buffered(path) as buffer:
        if path.suffix.lower() == ".png":
            photograph(widget, density).save(buffer, "PNG")  # type: ignore[call-overload]
            return
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        svg.setOutputDevice(buffer)
        svg.setResolution(96)
        svg.setSize(widget.size())
        svg.setViewBox(widget.rect())
        with QPainter(svg) as painter:
            paint(widget, painter)
        buffer.buffer().replace(f'font-family="{FAMILY}"'.encode(), _SVG_FONTS)


@contextmanager
def writing_pdf(path: Path, size: QSize, title: str) -> Iterator[tuple[QPdfWriter, QPainter]]:
    with _buffered(path) as buffer:
        pdf = QPdfWriter(buffer)
        pdf.setTitle(title)
        pdf.setResolution(96)
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        pdf.setPageSize(
            QPageSize(QSizeF(size) * _POINTS_A_PIXEL, QPageSize.Unit.Point, "", exactly)
        )
        pdf.setPageMargins(QMarginsF())
        with QPainter(pdf) as painter:
            yield pdf, painter


@contextmanager
def _buffered(path: Path) -> Iterator[QBuffer]:
    """Qt's writers say nothing of a full disk, so they write to memory, and we to the file."""
    with atomic_write(path) as temporary:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        yield buffer
        temporary.write_bytes(buffer.data().data())
