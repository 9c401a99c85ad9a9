"""Builds, beats, enlarging and the presenter's sliders."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from algorithms.pipeline import InputError
from gui.shell.sheets import Canvas, Row, Sheet, Timeline
from gui.shell.sheets.builds import Build, builds_of, hidden_at
from gui.shell.sheets.sheet import BEATS
from gui.state.showing import Showing
from gui.tools.export.figures import photograph
from gui.views import Boxes, Later, terms, tint
from gui.views.formula import terms_of
from gui.views.layer import rgb_of
from gui.views.theme import theme
from gui.views.typeset import in_theme, typeset

Key = Qt.Key
SHEET = Sheet(
    Row(Canvas("a", "", Later("moved", Boxes([0, 0, 1, 1]))), Canvas("b")),
    terms("x = 1", " + 2"),
    first=("b",),
    latex="x",
    facts={"score": -0.5},
)


def on_show(app):
    return [name for name in app.sheet.panels if app.view.page.widgets[name].isVisible()]


def test_without_a_script_the_panels_come_in_order_and_then_the_terms():
    expected = ["b", "a", "moved", "latex", "term1", "term2"]
    assert builds_of(SHEET, {}) == tuple(Build((name,)) for name in expected)


def test_a_script_fills_in_facts_passes_over_what_is_absent_and_ends_with_all():
    script = {"a, term1": "It is {score:.1f}.", "gone": "No.", "formula": "{lost}", "point": "So."}
    builds = builds_of(SHEET, script)
    assert json.loads(json.dumps([asdict(build) for build in builds])) == [
        {"brings": ["a", "term1"], "sentence": "It is −0.5."},
        {"brings": ["term2"], "sentence": ""},
        {"brings": ["b", "moved", "latex"], "sentence": "So."},
    ]
    assert hidden_at(builds, 0) == {"term2", "b", "moved", "latex"} and not hidden_at(builds, 2)


def test_terms_break_at_wide_spaces_and_arrows_but_not_inside_a_tint():
    formula = f"a &emsp; &emsp; {tint('b → c', 'kept')} → d"
    assert terms_of(formula) == ["a ", f"&emsp; &emsp; {tint('b → c', 'kept')}", " → d"]


@pytest.mark.parametrize("count", [1, 20, 21, 39, 845, 262_144])
@pytest.mark.parametrize("row", [0, 2, 13, 512])
def test_a_story_is_short_and_in_order(count, row):
    timeline = Timeline(0, count, "cell", lambda _: None, row=row)
    for story in (timeline.story, replace(timeline, beats=range(count + 9, -9, -7)).story):
        assert story == sorted(set(story)) and 0 <= story[0] <= story[-1] < count
        assert len(story) <= BEATS
    assert count > BEATS or timeline.story == list(range(count))
    assert replace(timeline, beats=(0, count - 1)).story == sorted({0, count - 1})


def test_playback_shows_only_the_beats_and_the_arrows_reach_the_rest(app):
    transport = app.open("viola-jones", "integral").view.transport
    story, sought = app.timeline.story, []
    transport.sought.connect(lambda frame, _: sought.append(frame))
    transport.speed.setCurrentText("64×")
    app.press(Key.Key_Space).wait(lambda: not transport.playing).settle()
    assert app.timeline.count == 512 * 512 and {*sought} <= {*story}
    assert (sought[0], app.timeline.index) == (story[0], story[-1])
    assert app.press(Key.Key_Right).timeline.index == story[-1] + 1


def test_the_clicker_brings_in_panels_and_terms_and_nothing_else_moves(app):
    view = app.open("nms", "overlap").present().view
    place, blank = app.page.picture.geometry(), rgb_of(photograph(view.formulas))
    assert on_show(app) == ["picture"] and not view.formulas.isVisible()
    assert view.heading.sentence.text() == "Do boxes 1 and 2 mean the same object?"
    inked = [0]
    for key in (Key.Key_PageDown, Key.Key_Right, Key.Key_PageDown):
        inked.append((rgb_of(photograph(app.press(key).view.formulas)) != blank[20, 20]).sum())
    assert inked == sorted(set(inked)) and on_show(app) == ["picture"]
    assert on_show(app.press(Key.Key_PageDown)) == ["picture", "table"]
    assert f"{app.run['overlap'].ious[0, 1]:.2f} for boxes 1 and 2" in view.heading.sentence.text()
    assert app.page.picture.geometry() == place
    assert app.press(Key.Key_PageDown).workspace.step == "nms" and view.build == 0
    assert app.press(Key.Key_PageUp).workspace.step == "overlap" and view.build == 4
    assert on_show(app.press(Key.Key_PageUp)) == ["picture"]
    assert on_show(app.present(None)) == ["picture", "table"] and view.heading.text.isVisible()


def test_a_build_glides_and_can_start_the_playback(app):
    picture = app.open("nms", "overlap").present((1280, 720)).page.picture
    start = next(layer for layer in picture.layers if getattr(layer, "role", "") == "tint2")
    app.view.turn_build(1)
    picture.glide.setCurrentTime(picture.glide.duration() // 2)
    end, half = (
        next(layer for layer in layers if getattr(layer, "role", "") == "tint2")
        for layers in (picture.layers, picture.glide.on_the_way(picture.layers))
    )
    assert not np.allclose(start.boxes, end.boxes)
    assert np.allclose(half.boxes, (start.boxes + end.boxes) / 2)
    app.workspace.go_to("nms")
    assert not app.settle().press(Key.Key_PageDown).view.transport.playing
    assert app.press(Key.Key_PageDown).view.transport.playing


def test_a_panel_takes_the_whole_screen_and_a_scene_holds_that_and_its_build(app):
    view = app.open("nms", "nms").present().press(Key.Key_PageDown).view
    QTest.mouseDClick(app.page.queue.caption, Qt.MouseButton.LeftButton)
    assert on_show(app.settle()) == ["queue"]
    assert app.page.queue.width() > 1850 and app.page.queue.height() > 1000
    app.window.lectures.add_scene()
    document = app.settle(background=True).window.lectures.document
    assert len(on_show(app.press(Key.Key_Escape))) == 3 and app.window.presenter.active
    assert len(on_show(app.press(Key.Key_Z))) == 1
    app.workspace.go_to("overlap")
    document.show(0)
    assert app.settle().view.showing == Showing(1, "queue") and on_show(app) == ["queue"]
    assert view.build == 1


def test_the_presenter_has_the_steps_slider_and_no_side_panel(app):
    dials = app.open("nms", "nms").present().window.presenter.dials
    assert [*dials.dials] == ["iou_threshold"] and not app.window.sidebar.isVisible()
    dial = dials.dials["iou_threshold"]
    dial.slider.setValue(dial.parameter.slider_position(0.7))
    assert app.settle().run.settings["iou_threshold"] == 0.7 and dial.value.text() == "0.7"
    assert not app.present(None).window.presenter.dials.isVisible()


def test_latex_takes_the_themes_colours_and_a_mistake_is_named(monkeypatch):
    svg = typeset(r"\tint{kept}{x} + y")
    for dark in (True, False):
        monkeypatch.setattr(theme, "dark", dark)
        assert theme.ink("kept") in in_theme(svg) and theme.ink("text") in in_theme(svg)
    for wrong in (r"\frac{a}{", r"\tint{green}{x}"):
        with pytest.raises(InputError, match="cannot set the formula"):
            typeset(wrong)
