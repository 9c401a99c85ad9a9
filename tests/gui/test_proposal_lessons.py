"""Selective search and the sliding-window CNN: what the mouse does, and what the formulas say."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from algorithms.boxes import area, iou
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Run
from algorithms.proposals.merging import members
from algorithms.registry import get_method
from gui.lessons.shared.proposals.merges import chosen_merge
from gui.shell.lesson import get_lesson
from gui.state.selection import Selection
from gui.views import Boxes, Drag, HeatMap, Picture
from gui.views.region import Region

BLOCK = np.array([90, 30, 140, 80])
ONE_STRATEGY = {"colour_spaces": "hsv", "scales": 1, "mixes": 1}


def blocks():
    picture = np.full((120, 160, 3), (40, 90, 160), np.uint8)
    picture[30:80, 90:140], picture[60:110, 10:50] = (230, 40, 30), (240, 220, 60)
    return picture


def drawn(panel, kind, role=None):
    return [
        x for x in panel.layers if isinstance(x, kind) and role in (None, getattr(x, "role", 0))
    ]


def merge_on_show(app):
    return chosen_merge(app.run, app.workspace.selection)[1]


def test_hovering_outlines_the_region_under_the_cursor(app):
    page = app.open("selective-search", "segments", picture=blocks()).page
    app.hover(page.picture, (115, 55))
    (region,) = drawn(page.picture, Region)
    assert region.inside[35:75, 95:135].all() and not region.inside[:, :80].any()
    assert f"{region.inside.sum():,} px" in app.formula
    app.click(page.all, np.reshape(drawn(page.all, Picture)[5].extent(), (2, 2)).mean(axis=0))
    assert page.picture.caption.text().endswith("lab, k = 200")


def test_regions_of_different_colours_share_little(app):
    page = app.open("selective-search", "histograms", picture=blocks()).page
    app.click(page.picture, (115, 55)).hover(page.picture, (5, 5))
    assert float(app.formula.split("=")[2].split()[0]) < 0.2


def test_the_tree_scrubs_the_merges_and_the_formula_adds_up(app):
    page = app.open("selective-search", "merges", settings=ONE_STRATEGY).page
    tree = app.run["merges"].strategies[0]
    app.click(page.tree, (-1, 0.5))
    merge = merge_on_show(app)
    assert tree.leaves - 1 - merge == 10
    one, other = (region.inside for region in drawn(page.picture, Region))
    assert one.sum() + other.sum() == tree.sizes[tree.leaves + merge]
    assert f"= {app.run.events('merges')[app.timeline.index].score:.2f}," in app.formula
    assert merge_on_show(app.press(Qt.Key.Key_Right)) == merge + 1
    assert "0 · colour" in app.set(colour_weight=0).formula


def test_clicking_a_place_again_and_again_grows_its_region(app):
    page = app.open("selective-search", "merges", settings=ONE_STRATEGY).page
    tree, labels = app.run["merges"].strategies[0], app.run["segments"].segmentations[0].labels
    app.press(Qt.Key.Key_Home)
    leaf, sizes = labels[100, 200], []
    for _ in range(3):
        app.click(page.picture, np.array([200.5, 100.5]) * app.run["segments"].to_input[:2])
        region = tree.leaves + merge_on_show(app)
        assert leaf in members(tree, region)
        sizes.append(tree.sizes[region])
    assert sizes[0] < sizes[1] < sizes[2]


def test_a_dragged_box_finds_its_proposal_which_outlives_a_new_ranking(app):
    page = app.open("selective-search", "ranking", picture=blocks()).page
    app.drag(page.picture, BLOCK[:2], BLOCK[2:])
    for change in ({}, {"colour_spaces": "lab"}):
        app.set(**change).go_to("proposals")
        assert iou(drawn(app.page.picture, Boxes, "current")[0].boxes, BLOCK) > 0.75


def test_a_dragged_proposal_is_stored_and_followed_without_a_window():
    run, lesson = (
        Run(get_method("selective-search"), {"picture": blocks()}),
        get_lesson("selective-search"),
    )
    drag = lesson.page("ranking").sheet(run, Selection()).panels["picture"].mouse["drag"]
    chosen = Selection().after(drag(Drag((90, 30), (140, 80), began=True, done=True, reach=1)))
    restored = Selection.restored(chosen.stored(), lesson.declared(run.method))
    assert restored == chosen and set(chosen.values) == {"proposal", "proposal_box"}
    sheet = lesson.page("proposals").sheet(run, restored)
    assert iou(drawn(sheet.panels["picture"], Boxes, "current")[0].boxes, BLOCK) > 0.75


def test_recall_waits_until_a_box_is_drawn(app):
    page = app.open("selective-search", "recall", picture=blocks()).page
    assert app.page.offer.isVisible() and not app.formula
    app.drag(page.picture, BLOCK[:2], BLOCK[2:])
    assert "offer" not in app.sheet.parts and "1 found / 1" in app.formula
    assert "2 found / 2" in app.drag(page.picture, (10, 60), (50, 110)).formula
    app.click(app.page.curves, (0, 0.5))
    assert f"at 1 box = {2 * app.run['recall'].curves[0].recall[0]:.0f} found / 2" in app.formula
    assert "find 2 of 2 objects" in app.go_to("result").formula
    app.go_to("recall").click(page.picture, (115, 55)).click(page.picture, (30, 80))
    assert app.page.offer.isVisible() and not app.formula


@pytest.mark.usefixtures("backbones")
def test_windows_are_named_mapped_and_costed(app):
    settings = {"levels": 2, "stride": 224}
    page = app.open("sliding-cnn", "scores", picture=SAMPLES["coffee"].path, settings=settings).page
    scores = app.run["scores"]
    assert app.formula.startswith("espresso")
    app.click(page.picture, (590, 390))
    index = app.timeline.index
    box = scores.boxes[index]
    assert tuple(box[2:]) == pytest.approx((600, 400))
    app.click(page.plot, (0.5, -1.5))
    name = scores.labels[scores.top[index, 1]]
    assert app.page.picture.caption.text() == f"Where is the {name}?"
    assert app.page.names.currentText() == name
    page = app.go_to("cost").page
    views = drawn(page.picture, HeatMap)[0].values
    assert views.mean() == pytest.approx(area(scores.boxes).sum() / (600 * 400), rel=0.02)


@pytest.mark.usefixtures("backbones")
def test_the_level_slider_takes_a_window_of_that_size():
    run, lesson = Run(get_method("sliding-cnn"), {"picture": blocks()}), get_lesson("sliding-cnn")
    draw = lesson.page("windows").sheet
    sheet = draw(run, Selection().after(draw(run, Selection()).parts["sizes"].choose(1)))
    assert run["windows"].level[sheet.timeline.index] == 1
    assert sheet.parts["sizes"].text == "80 px"
