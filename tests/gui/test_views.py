"""What every step gets from the panels: room, labels that keep apart, and clear maps."""

import re
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor

from gui.shell.sheets import Canvas, Column, Plot, Row, Sheet
from gui.shell.sheets.room import Need, outline_of, plan_room
from gui.views import Axis, Bars, HeatMap, Label, Picture
from gui.views.canvas import thumbnail_of
from gui.views.layer import rgb_of
from gui.views.lettering import Words, set_out
from gui.views.theme import Theme, theme
from tests.gui.legibility import faults

GREY = Picture(np.full((40, 60), 128, np.uint8))


def shown(app, layout):
    app.open("nms", "candidates").settle(background=True).view.page.present(Sheet(layout))
    app.wait(lambda: True).window.grab()
    return app.page


def planned(layout, shapes, lead=""):
    needs = {name: Need(shape, (0, 0), 20) for name, shape in shapes.items()}
    return plan_room(outline_of(layout), (1800, 700), needs, {}, lead)


def test_the_lead_gets_most_of_the_room_but_no_more_than_its_picture_fills():
    row = Row(Canvas("a"), Plot("b"))
    wide, portrait = (planned(row, {"a": shape, "b": None}, "a") for shape in (2.4, 0.5))
    assert wide.shares[()][0] > 1800 * 0.6
    assert portrait.shares[()][0] == pytest.approx(350, abs=30)
    twins = planned(Row(Canvas("a"), Canvas("b")), {"a": 0.5, "b": 0.5})
    assert twins.shares[()][0] == twins.shares[()][1] and twins.size[0] < 760


def test_a_column_of_pictures_turns_into_a_row_beside_a_portrait_unless_it_is_fixed():
    for fixed in (False, True):
        layout = Row((Canvas("a"), 3), (Column(Canvas("b"), Canvas("c"), fixed=fixed), 2))
        assert bool(planned(layout, dict.fromkeys("abc", 0.66)).turned) != fixed


def test_a_canvas_whose_layers_have_no_extent_takes_all_the_room(app):
    assert shown(app, Canvas("free", "", Label(0, 0, "a"))).free.size() == app.view.page.size()


def test_a_focus_is_shown_whole_and_fills_its_panel(app):
    close = Canvas("close", "", GREY, focus=(50, 10, 58, 20))
    panel = shown(app, Row(close, Plot("plot"))).close
    x0, y0, x1, y1 = panel.framed
    assert x0 <= 50 and y0 <= 10 and 58 <= x1 <= 60 and 20 <= y1 < 30
    assert (x1 - x0) / (y1 - y0) == pytest.approx(panel.surface.width() / panel.surface.height())


def test_labels_never_overprint_or_leave_the_room(app):
    rng, room = np.random.default_rng(0), QRectF(0, 0, 200, 120)
    for _ in range(30):
        wanted = [
            Words("ab " * rng.integers(1, 20), theme.font(), QColor(), [spot], n % 2 == 0)
            for n in range(12)
            for spot in [(QPointF(*rng.uniform(-5, 200, 2)), (0.5, 0.5))]
        ]
        written, lost = set_out(wanted, room)
        places = [each.place.adjusted(1, 1, -1, -1) for each in written]
        assert all(map(room.contains, places))
        assert not any(one.intersects(other) for one, other in combinations(places, 2))
        assert sum(not each.words.optional for each in written) + len(lost) == 6


def test_the_survey_reports_labels_and_ticks_that_find_no_room(app):
    pile = Canvas("pile", "x" * 300, GREY, *(Label(30, 20, f"label {n}") for n in range(9)))
    names = Axis(ticks={n: f"category{n}" for n in range(40)})
    shown(app, Row(pile, Plot("names", "", Bars(range(40), 1), x=names)))
    said = "\n".join(faults(app))
    assert "'pile': no room for 'label" in said and "'names': no room for 'category" in said
    assert "xxx' is cut off" in said


@pytest.mark.parametrize(("palette", "quiet"), [("sequential", -1), ("signed", 0)])
def test_a_map_over_a_picture_is_clear_where_nothing_happens(app, palette, quiet):
    values = np.array([[quiet, 1.0]])
    for fades in (True, False):
        heat = HeatMap(values, GREY.extent(), palette=palette, opacity=0.8, fades=fades)
        pixels = rgb_of(thumbnail_of([GREY, heat], QSize(60, 40)))
        assert (pixels[20, 10] == 128).all() == fades and (pixels[20, 50] != 128).any()


def test_the_themes_differ_only_in_colours():
    dark, light = (re.sub("#[0-9a-f]{6}", "", Theme(x)._style_sheet()) for x in (True, False))
    assert dark == light
