"""The classic lessons and the labs, as sheets alone: no window is opened."""

import re

import numpy as np
import pytest

from algorithms.dpm.model import cost_map
from algorithms.dpm.places import centres
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Run
from algorithms.registry import get_method
from gui.lessons.dpm.chosen import CHOSEN_PART
from gui.lessons.dpm.springs import PULLED
from gui.shell.lesson import get_lesson
from gui.state.actions import Animate, GoTo, SetSource, actions_in
from gui.state.selection import ZOOM, Selection
from gui.views import Drag


def sheets(name, crop=np.s_[:], **settings):
    """Give the run, and a function that gives a step's sheet after some replies."""
    lesson = get_lesson(name)
    picture = np.ascontiguousarray(read_picture(SAMPLES[lesson.sample].path)[crop])
    run = Run(get_method(name, labs=True), {"picture": picture, **lesson.sources()}, settings)
    return run, lambda step, *replies: lesson.page(step).sheet(run, Selection().after(replies))


def named(panel, name):
    layers = (getattr(each, "layer", each) for each in panel.layers)  # Also those that come later.
    return next(layer for layer in layers if getattr(layer, "name", "") == name)


def in_detail(sheet, step):
    return sheet(step).parts["detail"].reply


def figures(formula):
    text = re.sub(r"<.*?>", "", formula).replace("−", "-").replace(",", "")
    return [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", text)]


def whole_drag(start, end):
    return Drag(start, end, began=True, done=True, reach=0.1)


def action(kind, reply):
    return next(each for each in actions_in(reply) if isinstance(each, kind))


def test_a_lamp_leads_to_its_stage_and_the_integral_image_plays_slower_when_zoomed():
    _, sheet = sheets("viola-jones", max_side=256)
    lamps = sheet("scan").panels["lamps"]
    reply = lamps.mouse["click"](tuple(centres(named(lamps, "passed").boxes[3])))
    assert action(GoTo, reply).step == "window"
    assert sheet("window", reply).panels["tiles"].caption == "The 27 weak classifiers of stage 3"
    assert sheet("integral", ZOOM.to(2)).timeline.rate == sheet("integral").timeline.rate / 8


def test_the_playhead_goes_through_hogs_cells_in_reading_order():
    run, sheet = sheets("hog", np.s_[160:360, 250:490])
    timeline = sheet("cells").timeline
    cells = sheet("cells", timeline.seek(2 * timeline.row + 5))
    assert np.ravel(cells.panels["picture"].layers[-1].boxes).tolist() == [40, 16, 48, 24]
    assert (cells.panels["histogram"].layers[0].layer.tops == run["cells"].histograms[2, 5]).all()


def test_a_drag_on_the_bare_board_draws_a_box_unless_it_is_flat():
    _, sheet = sheets("nms")
    drag = sheet("candidates").panels["picture"].mouse["drag"]
    drawn = action(SetSource, drag(whole_drag((600, 10), (630, 50)))).value
    assert len(drawn) == 9 and drawn.boxes[-1].tolist() == [600, 10, 630, 50]
    assert len(action(SetSource, drag(whole_drag((600, 10), (630, 10)))).value) == 8


def test_a_springs_formula_gives_the_cost_beside_it_for_placement_less_anchor():
    run, sheet = sheets("dpm", np.s_[160:360, 250:490])
    springs = run["filters"].components[sheet("filters").timeline.index].springs
    assert (abs(springs[:, 1::2]).max(axis=0) > 0.003).all()  # So the other sign would show.
    anchor = np.array([7, 9])
    for part, spring in enumerate(springs):
        price = sheet(
            "filters", in_detail(sheet, "filters"), CHOSEN_PART.to(part)
        ).formula.partition("pays")[2]
        xx, x, yy, y, right, _, down, _ = figures(price)
        charged = cost_map(spring, anchor + 4 * np.eye(2), anchor)
        assert [16 * xx + 4 * x, 16 * yy + 4 * y] == pytest.approx(charged, abs=0.001)
        assert [right, down] == pytest.approx(charged, abs=0.0005)


def test_a_released_part_overshoots_and_comes_to_rest():
    _, sheet = sheets("dpm", np.s_[160:360, 250:490])
    close_up = sheet("parts", in_detail(sheet, "parts")).panels["close_up"]
    x, y = centres(named(close_up, "part").boxes[2])
    back = action(Animate, close_up.mouse["drag"](whole_drag((x, y), (x + 20, y))))
    start, late, end = (Selection().after(back.at(share))[PULLED] for share in (0, 0.6, 1))
    assert start == pytest.approx((2, x + 20, y)) and x - 3 < late[1] < x and end is None


def test_a_click_among_the_errors_shows_a_feature_with_that_error():
    _, sheet = sheets("adaboost")
    errors = sheet("pool", sheet("pool").panels["errors"].mouse["pick"]((0.3, 0))).panels["errors"]
    assert errors.layers[1].x == pytest.approx(0.3, abs=0.011)


def test_a_click_on_a_stage_shows_its_last_stump():
    run, sheet = sheets("cascade")
    pick = sheet("building").panels["sizes"].mouse["pick"]
    second = sheet("building", in_detail(sheet, "building"), pick((2, 1))).panels
    assert second["negatives"].caption.endswith("that fooled 1 stage")
    assert second["feature"].caption == f"Its stump {len(run['building'].stages[1].votes)}"


def test_a_stages_negatives_are_those_taken_and_those_carried_over():
    run, sheet = sheets("cascade")
    grown, pick = run["building"].grown, sheet("building").panels["sizes"].mouse["pick"]
    assert "carried" not in sheet("building", pick((1, 1))).formula
    for stage in range(2, len(grown) + 1):
        shown = sheet("building", pick((stage, 1)))
        _, passed, taken, carried, before = figures(shown.formula.partition("<br>")[0])
        assert taken <= passed and before == stage - 1
        assert taken + carried == figures(shown.panels["negatives"].caption)[1]
        survivors = grown[stage - 2].growth.survivors[: int(carried)]
        assert np.array_equal(grown[stage - 1].negatives[int(taken) :], survivors)


def test_the_rings_are_on_the_support_vectors():
    run, sheet = sheets("svm")
    rings = named(sheet("margin").panels["plane"], "support vector")
    assert np.array_equal(rings.centres, run["points"].points[run["margin"].alphas > 0])


def test_only_rounds_of_mining_show_what_newly_counts_against():
    _, sheet = sheets("hog-training", cell_size=12, window_height=96, rounds=1)
    detail = in_detail(sheet, "mining")
    mined = sheet("mining", detail)
    first = sheet("mining", detail, mined.timeline.seek(0))
    assert mined.panels["template"].caption.endswith("newly against")
    assert "false positives" in mined.formula
    assert first.panels["template"].caption == "For, against" and "random windows" in first.formula


def test_hovering_over_a_point_chooses_its_bag():
    run, sheet = sheets("latent-svm")
    reply = sheet("scatter").panels["plane"].mouse["hover"](tuple(run["scatter"].positive[5, 2]))
    best = run["witnesses"].moves[0].svm.scores(run["scatter"].positive[5]).max()
    assert sheet("scatter", reply).timeline.index == 5
    assert f"{best:.2f}".replace("-", "−") in sheet("witnesses", reply).formula
