import numpy as np
import pytest

from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Source
from algorithms.registry import method_names
from gui.state.compare import Contender
from gui.tools.compare.contest import LINE_UPS
from gui.tools.compare.sheet import DISPUTED, MISSED

FACE = (100, 110)


@pytest.fixture
def compare(app):
    """Viola-Jones against itself with a preset, on a face."""
    app.open("viola-jones", picture=read_picture(SAMPLES["astronaut"].path)[:220, 120:340])
    app.window.menus.actions["Compare methods…"].trigger()
    app.settle(background=True)
    return app.window.tools["Compare methods"]


def choose(app, card, method):
    card.methods.setCurrentIndex(card.methods.findData(method))
    card.methods.activated.emit(card.methods.currentIndex())
    app.settle(background=True)


def roles(card):
    return {layer.role for layer in card.canvas.layers[1:] if len(layer.boxes)}


def test_the_line_ups_name_methods():
    assert all(2 <= len(each) <= 4 and {*each} <= {*method_names()} for each in LINE_UPS.values())


def test_a_setting_makes_a_disagreement_which_the_debugger_explains(app, compare):
    first, second = compare.cards[:2]
    assert compare.verdict.text().startswith("They agree on 1 box, and disagree on 0")
    thorough, fast = (each.finished.cost.examined[0][0] for each in compare.outcomes)
    assert thorough > fast
    assert compare.costs.lines[0][1].text() == f"{thorough:,} windows"

    scan = compare.outcomes[1].finished.run["scan"]
    app.push(second.tune)
    typed = compare.settings.rows["min_neighbors"].editor
    typed.setText("100")
    typed.editingFinished.emit()
    app.settle(background=True)
    assert compare.outcomes[1].finished.run["scan"] is scan
    assert app.run.settings["min_neighbors"] == 3
    assert compare.agreement.missed.tolist() == [[False, True]]
    assert (roles(first), roles(second)) == ({DISPUTED.role}, {MISSED.role})

    app.click(second.canvas, FACE)
    assert "B: no such box" in compare.verdict.text() and not compare.why[0].isVisible()
    app.push(compare.why[1]).settle(background=True)
    assert app.run.settings["min_neighbors"] == 100
    assert np.array_equal(app.workspace.marked, compare.outcomes[0].finished.detections.boxes[0])
    assert app.workspace.marked_class == "face"


def test_zoom_is_linked_even_when_one_shrinks_the_picture(app, compare):
    compare.change(1, Contender("viola-jones", settings={"max_side": 110}))
    app.settle(background=True)
    first, second = (card.canvas for card in compare.cards[:2])
    first.zoom_by(3, first.to_screen(FACE))
    gap = first.to_screen((60, 80)) - second.to_screen((30, 40))
    assert second.camera.zoom == 3 and gap.manhattanLength() < 3
    assert compare.agreement.agreed.tolist() == [True]


def test_two_to_four_and_one_that_cannot_run_disputes_nothing(app, compare):
    assert not compare.cards[0].remove.isVisible()
    app.push(compare.add).push(compare.add).settle(background=True)
    assert not compare.add.isEnabled()
    choose(app, compare.cards[1], "detr")
    choose(app, compare.cards[2], "hog")
    assert compare.cards[1].notice.text.text().startswith("Not fetched: detr-resnet-50")
    assert not compare.agreement.disputed.any()
    app.push(compare.cards[0].remove).settle(background=True)
    assert [card.methods.currentData() for card in compare.cards if card.isVisible()] == [
        "detr", "hog", "viola-jones",
    ]  # fmt: skip
    assert "cannot disagree" in compare.verdict.text()


def test_it_follows_the_picture_and_can_be_stopped(app, compare):
    app.open(picture=np.zeros((1, 1, 3), np.uint8)).settle(background=True)
    assert compare.verdict.text() == "None of them finds anything here."
    compare.change(0, Contender("hog"))
    compare.job.cancel_button.click()
    app.settle(background=True)
    assert compare.cards[0].canvas.caption.text() == "Stopped"
    app.push(compare.resume).settle(background=True)
    assert compare.outcomes[0].finished.run.method.name == "hog"


def test_a_card_never_shows_another_models_boxes(app, compare):
    compare.change(0, Contender("viola-jones", model="eye"))
    assert not roles(compare.cards[0])
    app.settle(background=True).push(compare.add).settle(background=True)
    compare.cards[0].remove.click()
    for card, contender in zip(compare.cards, compare.state.contenders, strict=False):
        assert not roles(card) or card.outcome.contender.model == contender.model


def test_a_question_is_asked_on_the_frame_that_was_compared(app, compare):
    compare.change(1, Contender("viola-jones", settings={"min_neighbors": 100}))
    app.settle(background=True).click(compare.cards[1].canvas, FACE)
    compared = compare.picture.source.key
    app.workspace.set_live(True)
    app.workspace.show_frame(Source.of(np.zeros((220, 220, 3), np.uint8), "frame"))
    app.push(compare.why[1]).settle(background=True)
    assert app.workspace.picture.source.key == compared


def test_open_settings_survive_a_change_of_type_size(app, compare):
    app.push(compare.cards[0].tune)
    before = compare.settings.rows["min_neighbors"].editor.width()
    app.window.resize(1920, 1080)
    app.wait(lambda: compare.settings.rows["min_neighbors"].editor.width() > before, timeout=30)
    assert compare.settings.rows["min_neighbors"].editor.text() == "3"
