"""Find clipped, overprinted or small text: python -m tests.gui.legibility LESSON[:STEP,...]"""

import os
import sys
import tempfile
from collections import defaultdict
from itertools import combinations
from string import Formatter

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel

from algorithms.formats.truth import Truth
from algorithms.pipeline.picture import INPUT
from gui.shell.lesson import lesson_text, outline_of
from gui.shell.sheets.builds import names_in, names_on
from gui.shell.slide import with_text
from gui.shell.start import application
from gui.state.showing import LAST, Showing
from gui.views import Boxes
from gui.views.layer import CROWD, View
from gui.views.layout import ElidedLabel
from gui.views.plot import PlotView
from gui.views.theme import theme
from tests.gui.driver import Driver

BODY, LABEL, BOX = 28, 22, 3  # px, in presenter mode at 1080p
_HALL = 1920, 1080
# The presenter's size, if any, and is it dark? First for the landscape, then for the portrait.
_LOOKS = [(None, True), (_HALL, False)], [(_HALL, True), (None, False)]


def survey(app, steps):
    """Give a line for each fault of the open lesson. It ends on another picture and theme.

    Each size meets each theme and each shape of picture. The themes differ only in colours, which
    test_views.py checks, so that covers all eight cases.
    """
    found = defaultdict(list)
    app.window.setUpdatesEnabled(False)
    for shape, looks in zip(_shapes(app), _LOOKS, strict=True):
        for size, dark in looks:
            if (size is not None, dark) != (theme.presenting, theme.dark):
                _restyle(app, size, dark)
            for step in steps:
                _show(app, step)
                scripted = faults_of_script(app) if app.sheet and shape != "portrait" else ()
                for fault in (*faults(app), *scripted):
                    found[step, fault].append(f"{'presenter' if size else '1280x720'} {shape}")
    app.window.setUpdatesEnabled(True)
    return [
        f"{step}: {fault} [{', '.join(dict.fromkeys(where))}]"
        for (step, fault), where in found.items()
    ]


def _restyle(app, size, dark):
    if theme.presenting == (size is not None):
        app.window.set_dark(dark)
    else:  # One change of style serves both: it is slow.
        theme.dark = dark
        app.present(size)


def _show(app, step):
    """Panels set out their text as they paint; a single pixel to paint on is enough for that."""
    app.workspace.go_to(step)
    app.view.set_showing(Showing(LAST))
    app.window.strip.stop()
    app.settle().view.performer.stop()
    scrap = QImage(1, 1, QImage.Format.Format_RGB32)
    for panel in app.settle().view.page.panels:
        panel.written = panel.lost = None
        with QPainter(scrap) as painter:
            panel.surface.render(painter, QPoint())


def _shapes(app):
    """Open the sample, cut to a landscape and then to a portrait, with its true boxes."""
    if INPUT not in app.run.keys:
        yield from ("without a picture",) * 2
        return
    pixels, truth = app.workspace.picture.source.value, app.workspace.truth.value
    height, width = pixels.shape[:2]
    middle = width / 2 if truth is None or not len(truth.boxes) else truth.boxes[0, ::2].mean()
    narrow = min(width, height * 2 // 3)
    left = int(np.clip(middle - narrow / 2, 0, width - narrow))
    cuts = {
        "landscape": (0, 0, width, min(height, width * 4 // 5)),
        "portrait": (left, 0, left + narrow, height),
    }
    for shape, (x0, y0, x1, y1) in cuts.items():
        if (x1 - x0, y1 - y0) != (width, height):
            app.open(picture=np.ascontiguousarray(pixels[y0:y1, x0:x1]))
            if truth is not None:
                boxes = np.clip(truth.boxes - [x0, y0] * 2, 0, [x1 - x0, y1 - y0] * 2)
                inside = (boxes[:, 2:] - boxes[:, :2] > 8).all(axis=1)
                app.workspace.truth.show(Truth.of(boxes[inside], truth.labels[inside]))
        yield shape


def faults(app):
    """Of the step as it is on show. The panels must have been painted."""
    view, page = app.view, app.view.page
    if view.error:
        yield f"it fails: {view.error!r}"
        return
    names = {widget: name for name, widget in page.widgets.items()}
    for area in (view, app.window.presenter.dials):
        for kind in (QLabel, QAbstractButton, QComboBox):
            for widget in area.findChildren(kind):
                if widget.isVisible() and not isinstance(widget, ElidedLabel):
                    yield from _of_widget(widget, app.window)
    if view.formulas.paper.isVisible() and view.formulas.paper.shrinkage < 0.87:
        yield "the LaTeX is too wide, and is shrunk: shorten it"
    for panel in page.panels:
        if panel.isVisible():
            yield from (f"panel '{names[panel]}': {fault}" for fault in _of_panel(panel))


def faults_of_script(app):
    """On the lesson's own sample, every line of the step's builds must find what it names."""
    text = lesson_text(app.run.method.name).steps[app.workspace.step]
    sheet = with_text(app.sheet, text)
    known = names_on(sheet)
    for line, sentence in text.builds.items():
        if not known.intersection(names_in(line)):
            yield f"builds: '{line}' is not on the sheet, which has {', '.join(sorted(known))}"
            continue
        for _, fact, _, _ in Formatter().parse(sentence):
            if fact and fact not in sheet.facts:
                yield f"builds: give the Sheet facts={{'{fact}': ...}}"
    if sheet.lead and sheet.lead not in sheet.panels:
        yield f"lead: there is no panel '{sheet.lead}'"
    if len(text.sliders or ()) > 2:
        yield "sliders: name one or two"
    for name in set(text.sliders or ()) - {*app.run.settings}:
        yield f"sliders: the method has no parameter '{name}'"


def _of_widget(widget, window):
    text = widget.currentText() if isinstance(widget, QComboBox) else widget.text()
    if not text:
        return
    wraps = isinstance(widget, QLabel) and widget.wordWrap()
    if wraps:
        longest = max(map(widget.fontMetrics().horizontalAdvance, text.split()), default=0)
        wide = widget.objectName() != "formula" and longest > widget.width()
        cut = wide or widget.heightForWidth(widget.width()) > widget.height() + 1
    else:
        least = widget.minimumSizeHint()
        cut = least.width() > widget.width() + 2 or least.height() > widget.height() + 2
    parent = widget
    while not cut and parent is not window:
        parent = parent.parentWidget()
        cut = not parent.rect().contains(QRect(widget.mapTo(parent, QPoint()), widget.size()))
    if cut:
        yield f"'{text[:50]}' is cut off: shorten it, or put less beside it"
    least = BODY if widget.objectName() in ("body", "formula") else LABEL
    if theme.presenting and widget.font().pixelSize() < least:
        yield f"'{text[:50]}' is in type of {widget.font().pixelSize()} px, under {least}"


def _of_panel(panel):
    surface = panel.surface
    if min(surface.width(), surface.height()) < theme.em(2):
        yield f"it is only {surface.width()}×{surface.height()} px: show less, or shorten its texts"
        return
    if panel.lost:
        texts = ", ".join(map(repr, list(panel.lost)[:4]))
        yield f"no room for {texts}: give it more, write less, or make labels optional=True"
    texts = [(each.place, each.words.text, each.words.font) for each in panel.written]
    if isinstance(panel, PlotView):
        axes = panel.axes
        texts += [(place, text, axes.font) for place, text in (*axes.texts, axes.upright) if text]
    room = QRectF(surface.rect()).adjusted(-1, -1, 1, 1)
    for place, text, font in texts:
        if not room.contains(place):
            yield f"{text!r} is cut off: shorten it"
        if theme.presenting and font.pixelSize() < LABEL:
            yield f"{text!r} is in type of {font.pixelSize()} px"
    for (one, first, _), (other, second, _) in combinations(texts, 2):
        if one.adjusted(1, 1, -1, -1).intersects(other.adjusted(1, 1, -1, -1)):
            yield f"{first!r} and {second!r} overprint"
    legend = panel.legend
    if legend.isVisible():
        room = QRectF(legend.rect()).adjusted(0, 0, 1, 1)
        if not all(room.contains(place) for _, place in legend.pieces(legend.width())):
            yield "its legend is cut off: shorten the layers' names, or name fewer"
    if theme.presenting:
        yield from _of_boxes(panel.layers)


def _of_boxes(layers):
    pens = []

    class Pens:
        """Stands in for a painter, to hear of the pens."""

        def __getattr__(self, name):
            return pens.append if name == "setPen" else lambda *_: None

    on_picture = any(layer.is_picture for layer in layers)
    view = View(Pens(), QRectF(0, 0, 1, 1), np.ones(2), np.zeros(2), on_picture)
    for layer in layers:
        if isinstance(layer, Boxes) and layer.width and 0 < np.size(layer.boxes) <= 4 * CROWD:
            pens.clear()
            Boxes(layer.boxes, layer.role, width=layer.width).paint(view)
            if pens[-1].widthF() < BOX or (on_picture and pens[0].widthF() <= pens[-1].widthF()):
                yield f"its {layer.role} boxes are under {BOX} px, or have no halo"


def main(lessons):
    os.environ.setdefault("DETSCOPE_HOME", tempfile.mkdtemp())
    application("offscreen")
    count = 0
    for lesson in lessons:
        name, _, steps = lesson.partition(":")
        app = Driver().open(name, settings={"max_proposals": 12} if name == "rcnn" else {})
        app.window.strip.stop()
        app.settle(background=True)
        lines = survey(app, steps.split(",") if steps else outline_of(app.run.method).stops)
        print(f"{name}: {len(lines)} to mend", *lines, sep="\n  ", flush=True)
        count += len(lines)
        app.close()
    return int(count > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
