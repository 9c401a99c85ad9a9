"""The diagram that a lesson opens on, and the phases that it shares with the strip."""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt

import detscope
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Cache, InputError, Key, Method, Monitor, Run, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP
from algorithms.registry import ENTRIES, Entry, get_method, method_names, register
from gui.shell.diagram import CHANGES
from gui.shell.glimpses import fill_count
from gui.shell.lesson import get_lesson, lesson_text, outline_of
from gui.shell.outline import DIAGRAM, Phase, Plan
from gui.shell.sheets.memo import forget_all
from gui.state.selection import Selection
from gui.state.showing import Showing
from gui.views.flow_layout import lay_out
from gui.views.motion import staged
from tests.algorithms.foreign.onnx.graphs import yolov8

PICTURE = np.random.default_rng(0).integers(0, 256, (140, 80, 3), np.uint8)


def outline(name):
    return outline_of(get_method(name, labs=True))


def chart_of(sheet):
    return staged(sheet.panels[DIAGRAM].layers, frozenset())[0]


def cards(sheet):
    return {card.title: card for band in chart_of(sheet).bands for card in band.cards}


def middle_of(app, step):
    app.window.repaint()
    place = chart_of(app.sheet).places[outline_of(app.run.method).steps.index(step)]
    return place.center().toTuple()


def halved(prepared):
    return prepared.image[::2, ::2, 0]


def corners(prepared):
    return {"boxes": np.array([[0, 0, 9, 9], [9, 9, 30, 30.0]])}


@pytest.mark.parametrize("name", method_names(labs=True))
def test_what_a_lesson_declares_names_its_real_steps(name):
    method, plan = get_method(name, labs=True), lesson_text(name).plan
    if plan.phases:
        assert sorted(x for phase in plan.phases for x in phase.steps) == sorted(method.step_names)
        assert all(phase.text for phase in plan.phases)
    apart = [phase.apart for phase in outline(name).phases]
    assert apart == sorted(apart), "detection comes first"
    named = [*plan.funnel, *plan.inputs, *(x for each in plan.inputs.values() for x in each)]
    if plan.changes:
        named += [*plan.changes.new, *plan.changes.changed]
    assert set(named) <= set(method.step_names)


def test_arrows_are_the_graph_without_what_is_implied_but_with_what_is_shared():
    arrows = replace(outline("faster-rcnn"), plan=replace(outline("faster-rcnn").plan, inputs={}))
    into = {step: {a for a, b in arrows.arrows if b == step} for step in arrows.steps}
    assert into["rois"] == {"proposals", "shared_map"}
    assert into["refined"] == {"anchors", "objectness"}
    assert into["result"] == {"nms"} and into["scores"] == {"pooling"}


def test_a_step_that_no_phase_lists_joins_the_one_before_it():
    plan = Plan([Phase("A", ["input", "gone"]), Phase("B", ["overlap"]), Phase("C", ["gone"])])
    assert [(p.name, p.steps) for p in replace(outline("nms"), plan=plan).phases] == [
        ("A", ["candidates"]),
        ("B", ["overlap", "nms"]),
    ]


def test_a_mistyped_key_in_a_users_text_is_named(tmp_path):
    (text := tmp_path / "own.toml").write_text('[[phases]]\nname = "A"\nstep = ["input"]')
    register(Entry("own", Method("own", "Own", (INPUT_STEP,)), text=text))
    with pytest.raises(InputError, match=r"the text of own: .*'step'"):
        lesson_text("own")


def test_a_lesson_opens_on_its_diagram_with_the_runs_own_counts(app):
    app.open("hog")
    run, shown = app.run, cards(app.sheet)
    assert app.workspace.step == DIAGRAM and app.window.strip.diagram.isChecked()
    windows, kept = f"{run['pyramid'].windows:,}", str(len(run["nms"].detections))
    assert (shown["Pyramid"].figure, shown["Pyramid"].words) == (windows, "windows")
    assert shown["Cells"].figure == "60 × 99 × 9" and shown["Cells"].stacked
    assert all(card.picture.layers for card in shown.values())
    passed = f"{run['threshold'].passed} over threshold"
    assert " ".join(app.formula.split()) == f"{windows} windows → {passed} → {kept} kept"
    fewer = cards(app.set(score_threshold=2).sheet)["Threshold"].figure
    assert int(fewer) == app.run["threshold"].passed < run["threshold"].passed

    app.hover(app.page.diagram, middle_of(app, "blocks"))
    assert lesson_text("hog").steps["blocks"].title in app.formula
    assert app.click(app.page.diagram, middle_of(app, "scores")).workspace.step == "scores"
    assert app.push(app.window.strip.diagram).workspace.step == DIAGRAM
    app.window.lectures.add_scene()
    app.settle(background=True).open("nms", "nms").window.lectures.document.show(0)
    assert app.settle(background=True).workspace.step == DIAGRAM and app.run.method.name == "hog"
    assert app.press(Qt.Key.Key_PageDown).workspace.step == "input"


def test_training_steps_come_after_the_result():
    assert outline("ssd").stops[-4:] == ["nms", "result", "matching", "mining"]


def test_it_fills_in_step_by_step():
    run, page = Run(get_method("hog"), {"picture": PICTURE}), get_lesson("hog").page(DIAGRAM)
    partials = []
    forget_all()
    with Monitor(lambda progress: partials.append(progress.partial)).watching():
        page.sheet(run, Selection())
    sheets = filter(None, (page.preview(run, each) for each in partials))
    filled = [sum(bool(card.picture) for card in cards(each).values()) for each in sheets]
    assert filled == list(range(len(run.method.steps)))


def test_the_clicker_brings_in_one_phase_at_a_time_with_its_sentence(app):
    app.open("nms").present().view.set_showing(Showing(0))
    for place, phase in enumerate(outline("nms").phases):
        assert app.view.heading.sentence.text() == phase.text
        assert app.page.diagram.layers[0].reach == place + 1
        app.press(Qt.Key.Key_PageDown)
    assert app.workspace.step == DIAGRAM
    assert app.press(Qt.Key.Key_PageDown).workspace.step == "candidates"


def test_slow_training_waits_until_its_step_is_opened(app, monkeypatch):
    trained = []
    steps = (
        INPUT_STEP,
        Step(Key("learn").made_by(lambda prepared: trained.append(1) or np.ones(3), INPUT)),
        Step(Key("apply").made_by(lambda weights: weights * 2, Key("learn"))),
    )
    register(Method("own", "Own", steps))
    slow = Plan([Phase("A", ["input"]), Phase("B", ["learn"], slow=True), Phase("C", ["apply"])])
    monkeypatch.setattr(Plan, "read", lambda *_: slow)
    app.open("own", picture=PICTURE).settle(background=True)
    assert not trained and cards(app.sheet)["Apply"].words == "click to train"
    app.click(app.page.diagram, middle_of(app, "learn")).settle(background=True)
    assert trained == [1] and app.window.strip.tiles["apply"].glimpse.layers
    assert cards(app.push(app.window.strip.diagram).sheet)["Apply"].figure == "3"


def test_what_changed_is_marked_and_leads_to_the_method_before(app):
    app.open("dpm", picture=PICTURE).select(CHANGES.to(True))
    shown = cards(app.sheet)
    assert (shown["Transform"].badge, shown["Scores"].badge) == ("new", "changed")
    assert shown["NMS"].faint and not shown["Scores"].faint
    assert outline("dpm").plan.changes.text in app.formula
    app.push(app.page.before)
    assert (app.run.method.name, app.workspace.step) == ("hog", DIAGRAM)


def test_a_users_method_gets_a_diagram_unless_a_step_has_that_name(tmp_path):
    steps = Step(Key("half").made_by(halved, INPUT)), Step(Key("found").made_by(corners, INPUT))
    run = detscope.run(Method("own", "Own", (INPUT_STEP, *steps)), PICTURE)
    shown = cards(get_lesson("own").page(DIAGRAM).sheet(run, Selection()))
    assert (shown["Half"].figure, shown["Found"].figure) == ("70 × 40", "2")
    detscope.show(run, DIAGRAM).save(tmp_path / "own.svg")
    assert "70 × 40" in (tmp_path / "own.svg").read_text("utf-8")

    method = register(Method("own", "Own", (INPUT_STEP, Step(Key(DIAGRAM).made_by(halved, INPUT)))))
    sheet = get_lesson("own").page(DIAGRAM).sheet(Run(method, {"picture": PICTURE}), Selection())
    assert outline_of(method).stops == ["input", DIAGRAM] and "the picture" in sheet.panels


def test_a_stage_that_fails_is_tried_once_and_says_why():
    tries = []

    def broken(prepared):
        tries.append(1)
        raise InputError("no <b> here")

    steps = Step(Key("first").made_by(broken, INPUT)), Step(Key("then").made_by(len, Key("first")))
    run = detscope.run(Method("own", "Own", (INPUT_STEP, *steps)), PICTURE)
    sheet = get_lesson(register(run.method).name).page(DIAGRAM).sheet(run, Selection())
    assert tries == [1] and cards(sheet)["Then"].words == "no result"
    assert "First</b> has no result: no &lt;b&gt; here" in sheet.formula


def test_counts_are_filled_from_a_result():
    prepared = Run(get_method("hog"), {"picture": PICTURE}, cache=Cache())[INPUT]
    template = "{image:shape}, {image.size}, {size:box}, {size[0]:pixel}"
    assert fill_count(template, prepared) == "140 × 80 × 3, 33,600, 2 boxes, 80 pixels"


@pytest.mark.parametrize("aspect", [0.85, 1.4])
@pytest.mark.parametrize(("size", "font"), [((990, 370), 13), ((1850, 690), 26)])
def test_every_diagram_fits_at_full_type_and_no_wire_crosses_a_card(size, font, aspect):
    for name in ENTRIES:
        steps, phases = outline(name).steps, outline(name).phases
        arrows = tuple((steps.index(a), steps.index(b)) for a, b in outline(name).arrows)
        layout = lay_out(tuple(len(each.steps) for each in phases), arrows, size, font, aspect)
        assert layout.zoom >= 1 and layout.pictures[0].height() > 3 * font, name
        assert all(QRectF(0, 0, *size).contains(band) for _, band in layout.bands), name
        assert not any(a.intersects(b) for a, b in combinations(layout.cells, 2)), name
        for arrow, points in layout.wires.items():
            others = [cell for card, cell in enumerate(layout.cells) if card not in arrow]
            for start, end in pairwise(points):
                stretch = QRectF(start, end).normalized().adjusted(-1, -1, 1, 1)
                assert not any(map(stretch.intersects, others)), (name, arrow)


def test_the_phases_names_follow_tiles_that_are_placed_after_a_painting(app):
    strip = app.open("viola-jones").settle(background=True).window.strip
    paintings = []
    strip.paintEvent = lambda event: paintings.append(event.rect())
    strip.tiles["result"].move(0, strip.tiles["result"].y())
    app.settle()
    assert any(each.top() == 0 for each in paintings)


def test_a_thumbnail_shows_the_new_picture_although_its_step_reads_none(app, tmp_path):
    yolov8(model := tmp_path / "m.onnx")
    app.open("onnx", DIAGRAM, model=str(model)).settle(background=True)
    tile = app.window.strip.tiles["reading"]
    before, card = tile.glimpse, cards(app.sheet)["Reading"].picture
    app.open(picture=SAMPLES["box"].path).settle(background=True)
    assert tile.glimpse is not before and cards(app.sheet)["Reading"].picture is not card
