"""The lessons of the R-CNN family, with the real networks on a small picture."""

import re

import numpy as np
import pytest

from algorithms.boxes import iou
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import InputError, Run
from algorithms.registry import get_method
from algorithms.two_stage.decisions import ClassScores
from gui.shell.lesson import get_lesson
from gui.state.selection import Selection
from gui.views import Boxes, Drag, HeatMap, Picture

pytestmark = pytest.mark.usefixtures("backbones")

PERSON = np.array([20, 15, 365, 510])
SEARCH = {"colour_spaces": "hsv", "scales": 2, "mixes": 2, "segment_side": 200}
SETTINGS = {
    "rcnn": SEARCH | {"max_proposals": 24, "score_threshold": -1},
    "fast-rcnn": SEARCH | {"max_proposals": 60, "short_side": 256},
    "faster-rcnn": {"max_proposals": 20, "short_side": 256, "top_anchors": 200},
    "mask-rcnn": {"max_proposals": 20, "short_side": 256, "top_anchors": 200},
}


def open_at(app, method, step):
    app.open(method, step, picture=SAMPLES["astronaut"].path, settings=SETTINGS[method])
    assert app.view.error is None and not app.message
    return app.page


def box_of(panel, role):
    return next(np.array(x.boxes) for x in panel.layers if isinstance(x, Boxes) and x.role == role)


def heat_of(panel):
    return next(layer.values for layer in panel.layers if isinstance(layer, HeatMap))


def tile_of(panel, index):
    return [layer for layer in panel.layers if isinstance(layer, Picture)][index].extent()


def numbers(text):
    return [float(found) for found in re.findall(r"[-+]?\d+\.?\d*", text.replace("−", "-"))]


def middle(box):
    return np.reshape(box, (2, 2)).mean(axis=0)


def test_a_filter_opens_its_map_and_deeper_cells_see_more(app):
    page = open_at(app, "faster-rcnn", "features")
    app.click(page.picture, (200, 120))
    deep = box_of(page.picture, "tint2")
    app.click(page.filters, middle(tile_of(page.filters, 9)))
    assert "conv1" in app.formula and "channel 10," in app.formula and "7 × 7 px" in app.formula
    field = box_of(page.picture, "tint2")
    assert field[2] - field[0] == pytest.approx(7 * 512 / 256)
    assert middle(field) == pytest.approx((200, 120), abs=5)
    assert (deep[:2] < field[:2]).all() and (deep[2:] > field[2:]).all()
    assert heat_of(page.chosen).shape == (128, 128)


def test_the_shared_map_is_the_sum_of_its_two_terms(app):
    page = open_at(app, "faster-rcnn", "shared_map")
    page = app.push(page.detail).page
    total = np.maximum(heat_of(page.fine) + heat_of(page.coarse), 0)
    assert total.any() and total == pytest.approx(heat_of(page.mixed), abs=1e-4)


def test_an_anchor_under_the_cursor_is_scored_and_moves_onto_the_person(app):
    page = open_at(app, "faster-rcnn", "anchors")
    app.click(page.picture, middle(PERSON))
    anchor = box_of(page.picture, "current")
    assert middle(anchor) == pytest.approx(middle(PERSON), abs=17)
    page = app.go_to("objectness").page
    assert heat_of(page.picture)[8, 6] == app.run["objectness"].scores[8, 6].max()
    page = app.go_to("refined").page
    assert box_of(page.picture, "current") == pytest.approx(anchor)
    assert iou(box_of(page.picture, "kept"), PERSON) > max(0.6, iou(anchor, PERSON))
    app.set(max_side=128).go_to("recall")
    assert "selective search" in app.formula and "sliding windows" in app.formula


def test_a_proposal_is_followed_through_fast_rcnn(app):
    page = open_at(app, "fast-rcnn", "rois")
    app.drag(page.picture, PERSON[:2], PERSON[2:])
    index = iou(app.run["rois"].boxes, PERSON).argmax()
    page = app.go_to("pooling").page
    assert app.timeline.index == index
    app.hover(page.pooled, (2.5, 4.5))
    x0, y0, x1, y1 = box_of(page.cells, "tint1")
    col, row = box_of(page.cells, "current")[:2].astype(int)
    values = heat_of(page.cells)
    assert heat_of(page.pooled)[4, 2] == values[y0:y1, x0:x1].max() == values[row, col]
    assert app.go_to("scores").formula.startswith("p(person)")
    assert numbers(app.formula)[-1] == pytest.approx(
        app.run["scores"].scores[index].max(), abs=1e-3
    )
    x, width, dx, moved = numbers(app.go_to("regression").formula)[:4]
    assert x + width * dx == pytest.approx(moved, abs=3)


@pytest.mark.parametrize("name", SETTINGS)
def test_the_scores_sheet_follows_a_drag_and_a_class_without_a_window(name):
    picture = read_picture(SAMPLES["astronaut"].path)
    run, lesson = Run(get_method(name), {"picture": picture}, SETTINGS[name]), get_lesson(name)
    draw, scores = lesson.page("scores").sheet, run["scores"]
    drag = Drag(tuple(PERSON[:2]), tuple(PERSON[2:]), began=True, done=True, reach=1)
    chosen = Selection().after(draw(run, Selection()).panels["picture"].mouse["drag"](drag))
    chosen = chosen.after(draw(run, chosen).panels["classes"].mouse["click"]((0, -1.5)))
    sheet = draw(run, Selection.restored(chosen.stored(), lesson.declared(run.method)))
    assert sheet.timeline.index == iou(scores.boxes, PERSON).argmax()
    second = scores.labels[np.argsort(-scores.scores[sheet.timeline.index])[1]]
    assert sheet.panels["picture"].caption.endswith(f"all that pass as {second}")


def test_a_variant_sets_the_warp_without_waiting_for_the_network(app):
    page = open_at(app, "rcnn", "warps")
    index = app.timeline.index
    start = np.reshape(app.sheet.panels["patch"].layers[-1].before.boxes, (2, 2))
    proposal = app.run["warps"].boxes[index].reshape(2, 2)
    assert np.divide(*np.ptp(start, axis=0)) == pytest.approx(np.divide(*np.ptp(proposal, axis=0)))
    app.click(page.variants, middle(tile_of(page.variants, 2)))
    assert (app.run.settings["warp"], app.run.settings["context"]) == ("square", 0)
    assert app.timeline.index == index
    box, inner = app.run["warps"].boxes[index], box_of(page.patch, "current")
    assert np.divide(*inner[2:] - inner[:2]) == pytest.approx(np.divide(*box[2:] - box[:2]))


def test_roles_follow_a_drawn_box_and_a_margin_adds_up(app):
    page = open_at(app, "rcnn", "roles")
    app.workspace.truth.show(None)
    assert app.settle().page.offer.isVisible()
    box = app.run["warps"].boxes[1]
    app.drag(page.picture, box[:2], box[2:]).click(app.page.histogram, (1, 0.5))
    assert "offer" not in app.sheet.parts and "trains on it" in app.formula
    assert "SVM negative" in app.click(app.page.histogram, (0, 0.5)).formula
    in_favour, against, bias, margin = numbers(app.go_to("scores").formula)[:4]
    assert in_favour - against + bias == pytest.approx(margin, abs=0.02)


def test_scores_stream_in_and_the_mouse_rests_meanwhile(app):
    page = open_at(app, "rcnn", "result")
    scores = app.run["scores"]
    some = ClassScores(scores.boxes[:7], scores.labels, scores.scores[:7], scores.offsets[:7])
    sheet = app.workspace.lesson.page("result").preview(app.run, some)
    app.view.page.present(sheet, app.run, preview=True)
    assert "7 crops" in page.picture.caption.text()
    app.click(page.picture, middle(PERSON))
    assert app.workspace.marked is None


def test_samples_average_to_the_bin_and_the_threshold_trims_the_mask(app):
    page = open_at(app, "mask-rcnn", "align")
    app.set(samples=1).hover(page.aligned, (3.5, 2.5))
    first, second = (numbers(line) for line in app.formula.splitlines())
    assert np.dot(first[:8:2], first[1:8:2]) == pytest.approx(first[8], rel=0.03, abs=0.1)
    assert first[8] == pytest.approx(second[1], abs=0.011)
    assert second[1] == pytest.approx(heat_of(page.aligned)[2, 3], abs=0.006)
    page = app.go_to("pasted").page
    before = app.run["pasted"].areas[0]
    app.click(page.profile, (200, 0.9))
    assert 0 < app.run["pasted"].areas[0] < before
    assert f"{app.run['pasted'].areas[0]:,} px" in app.formula


def test_the_result_times_the_other_methods_even_after_a_failure(app, monkeypatch):
    def no_backbone(*_):
        raise InputError("No backbone.")

    monkeypatch.setattr("gui.lessons.shared.two_stage.result._FAMILY", ("faster-rcnn", "rcnn"))
    page = open_at(app, "rcnn", "result")
    with monkeypatch.context() as broken:
        broken.setattr("gui.lessons.shared.two_stage.result.Run", no_backbone)
        assert app.push(page.race).settle(background=True).message == "No backbone."
    app.push(page.race).settle(background=True)
    titles = [layer.text.partition(":")[0] for layer in page.times.layers if hasattr(layer, "text")]
    assert titles == ["Faster R-CNN", "R-CNN"] and not page.race.isVisible()
