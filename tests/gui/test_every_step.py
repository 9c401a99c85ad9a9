"""Every step of every lesson, in the real window: legible, hovered, clicked, dragged and played."""

import html
import json

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QTableView,
    QTabWidget,
    QToolButton,
    QTreeWidget,
)

from algorithms.registry import get_method, ready_names
from gui.shell.glimpses import fill_count
from gui.shell.lesson import get_lesson, lesson_text, outline_of
from gui.state.selection import Selection
from gui.tools.export.figures import save_figure
from gui.tools.windows import TOOLS
from gui.views.panel import PanelView
from tests.gui.legibility import survey

# Less work, for the slow methods; the steps are the same.
QUICK = {"max_proposals": 12}


def visible_panels(app):
    return [panel for panel in app.view.page.panels if panel.isVisible()]


def unreachable_controls(window):
    """Those without a name for screen readers, or out of the keyboard's reach."""
    kinds = (
        QPushButton,
        QToolButton,
        QCheckBox,
        QComboBox,
        QSlider,
        QAbstractSpinBox,
        PanelView,
        QLineEdit,
        QPlainTextEdit,
        QListWidget,
        QTableView,
        QTreeWidget,
    )
    controls = [
        each
        for kind in kinds
        for each in window.findChildren(kind)
        if each.isVisible() and not isinstance(each.parent(), QAbstractSpinBox | QComboBox)
    ]
    return [
        each
        for each in controls
        if not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))
        or not each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]


def open_lesson(app, request, name, **more):
    models = get_method(name, labs=True).models
    if models and any(entry.missing for entry in models.entries() if entry.name == models.default):
        request.getfixturevalue("backbones")
    settings = QUICK if name == "rcnn" else {}
    app.window.strip.stop()
    return app.open(name, settings=settings, **more)


def test_every_method_has_a_lesson_with_text_for_every_step():
    for name in ready_names(labs=True):
        steps = get_method(name, labs=True).step_names
        assert set(get_lesson(name).pages) == set(steps) <= set(lesson_text(name).steps)


@pytest.mark.parametrize("name", ready_names(labs=True))
def test_every_step_answers_plays_exports_and_is_legible(app, request, tmp_path, name):
    open_lesson(app, request, name)
    if name in ready_names():
        assert len(app.run["result"].detections), "the sample must show something"
    rng, start = np.random.default_rng(0), app.run
    shares_input = name in ready_names() and name != "hog"  # One input page is enough.
    steps = start.method.step_names[1:] if shares_input else start.method.step_names
    for step in steps:
        app.workspace.go_to(step)
        app.settle()
        assert app.view.error is None and app.formula, step
        assert all(panel.surface.height() > 40 for panel in visible_panels(app)), step
        assert not unreachable_controls(app.window), step
        parameters = app.window.sidebar.parameters
        assert parameters.widget().minimumSizeHint().width() <= parameters.width(), step
        for panel in visible_panels(app) if name != "overview" else ():
            size = np.array([panel.surface.width(), panel.surface.height()])
            first, second = (panel.to_own(QPointF(*rng.uniform(0.3, 0.7, 2) * size)) for _ in "ab")
            app.hover(panel, first).click(panel, first)
            app.workspace.go_to(step)
            app.settle().drag(panel, first, second)
            app.workspace.mark(None)
            app.workspace.go_to(step)
            assert app.settle().view.error is None and not app.message, step
        app.workspace.set_parameters(start.settings)
        if app.settle().view.transport.timeline and step != "input":
            app.press(Qt.Key.Key_End)
            app.view.transport.toggle()
            assert app.view.transport.playing or app.timeline.count == 1
            app.view.transport.pause()
            assert app.press(Qt.Key.Key_Right).view.error is None, step
        save_figure(app.view.figure, tmp_path / "step.svg")
        assert lesson_text(name).steps[step].title in html.unescape(
            (tmp_path / "step.svg").read_text("utf-8")
        )
        stored = app.workspace.selection.stored()
        restored = Selection.restored(json.loads(json.dumps(stored)), app.workspace.declared)
        assert restored.values == stored, step
    app.settle(background=True)
    assert all(tile.glimpse.time != "no result" for tile in app.window.strip.tiles.values())
    for step, count in lesson_text(name).plan.counts.items():
        if step in start.keys:
            assert "{" not in fill_count(count, start[step])
    stops = [*(stop for stop in outline_of(start.method).stops if stop not in start.keys), *steps]
    assert not (faults := survey(app.afresh(start), stops)), "\n".join(faults)


@pytest.mark.parametrize("name", ready_names())
def test_every_step_copes_with_pictures_smaller_than_the_window(app, request, name):
    for height, width in ((1, 1), (32, 32), (500, 1), (101, 77))[
        :: 1 if name in ("viola-jones", "hog") else 2
    ]:
        picture = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
        open_lesson(app, request, name, picture=picture)
        for step in app.run.method.step_names[::-1]:
            app.workspace.go_to(step)
            assert app.settle().view.error is None, (step, width, height)
            app.window.repaint()
        if name in ("viola-jones", "hog") and width == 1:
            assert app.go_to("result").view.note.isVisible()


@pytest.mark.parametrize("tool", [None, *TOOLS], ids=lambda tool: tool.widget if tool else "main")
def test_every_control_on_every_tab_has_a_name_and_a_key(app, tool):
    app.open("viola-jones", "result")
    window = app.window.open_tool(tool) if tool else app.window
    assert not unreachable_controls(app.settle(background=True) and window)
    for tabs in window.findChildren(QTabWidget):
        for index in range(tabs.count()):
            tabs.setCurrentIndex(index)
            assert not unreachable_controls(app.settle() and window), tabs.tabText(index)
    if tool:
        app.wait(window.isActiveWindow)
        QTest.keyClick(window.windowHandle(), Qt.Key.Key_Escape)
        assert not window.isVisible()


@pytest.mark.parametrize("tool", [None, *TOOLS], ids=lambda tool: tool.widget if tool else "main")
def test_every_tab_stop_shows_that_it_has_the_focus(app, tool):
    app.open("viola-jones", "result")
    window = app.window.open_tool(tool) if tool else app.window
    app.settle(background=True).wait(window.isActiveWindow)
    seen, unmarked = [], []
    while window.focusNextChild() and (widget := window.focusWidget()) not in seen:
        seen.append(widget)
        focused = window.grab().toImage()
        widget.clearFocus()
        if window.grab().toImage() == focused:
            unmarked.append((type(widget).__name__, widget.accessibleName()))
        widget.setFocus()
    assert seen and not unmarked
