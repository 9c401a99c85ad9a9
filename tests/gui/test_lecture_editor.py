from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from algorithms.formats.lectures import Lecture, read_lecture, write_lecture
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.formats.scenes import Scene, StoredPicture
from gui.tools.lectures import shelf
from tests.gui.driver import LEFT, PLAIN

FIXTURE = Path(__file__).parents[1] / "fixtures" / "version-1.detscope"


def slides(*names):
    """Each is a section's letter and a number."""
    return tuple(Scene(kind="text", section=name[0], title=name, text=name) for name in names)


def start(app, *scenes):
    panel = app.open("nms").window.lectures
    panel.document.start_over(Lecture(scenes=scenes))
    panel.wants_attention.emit()
    panel.document.show(0)
    return app.settle(background=True).window.lectures


def order(panel):
    return " ".join(f"{each.section}:{each.title}" for each in panel.document.lecture.scenes)


def act(app, text):
    app.window.menus.actions[text].trigger()
    return app.settle(background=True)


def drag(app, rows, onto, lower_half):
    scenes = app.window.lectures.scenes
    scenes.setCurrentRow(rows[0])
    for row in rows:
        scenes.item(row).setSelected(True)
    place = scenes.visualItemRect(scenes.item(onto))
    point = QPointF(20, place.bottom() - 2 if lower_half else place.top() + 2)
    scenes.dropEvent(QDropEvent(point, Qt.DropAction.MoveAction, data := QMimeData(), LEFT, PLAIN))
    del data
    app.settle(background=True)


def test_dragging_sections_and_deleting_are_all_undone(app):
    panel = start(app, *slides("a1", "a2", "b1", "b2"))
    states = [order(panel)]
    drag(app, [2, 3], 0, False)
    assert order(panel) == "b:b1 b:b2 a:a1 a:a2"
    states.append(order(panel))
    drag(app, [0], 2, True)
    assert order(panel) == "b:b2 a:a1 a:b1 a:a2" and panel.document.scene.title == "b1"
    states.append(order(panel))
    QTest.keyClicks(panel.words.section, "ab")  # On its way it has the name of the one before.
    assert order(panel) == "b:b2 a:a1 ab:b1 ab:a2"
    states.append(order(panel))
    panel.scenes.item(0).setSelected(True)
    assert order(app.push(panel.delete).window.lectures) == "a:a1 ab:a2"
    for state in reversed(states):
        assert order(app.push(panel.undo).window.lectures) == state


def test_scenes_are_copied_into_another_lecture_with_their_pictures(app):
    panel, source = start(app), read_lecture(FIXTURE)
    panel.document.start_over(source)
    panel.scenes.selectAll()
    act(app, "Copy the chosen scenes")
    start(app, *slides("a1", "a2"))
    lecture = act(app, "Paste scenes").window.lectures.document.lecture
    assert [each.kind for each in lecture.scenes] == ["text", "step", "step", "text"]
    assert lecture.files == source.files and app.run.method.name == "viola-jones"
    assert order(app.push(panel.undo).window.lectures) == "a:a1 a:a2"


def test_a_text_slide_follows_the_typing_and_keeps_only_the_pictures_on_it(
    app, monkeypatch, tmp_path
):
    panel = start(app)
    text = act(app, "Add a text slide").window.lectures.words.text
    monkeypatch.setattr("gui.tools.lectures.panel.choose_file", lambda *_: SAMPLES["box"].path)
    app.push(panel.words.picture).settle(background=True)
    assert [*app.sheet.panels] == ["text", "picture1"]
    text.setFocus()
    text.selectAll()
    for letter in "**Re":  # R and E are keys of the presenter's too.
        QTest.keyClicks(text, letter)
        assert app.settle().window.focusWidget() is text
    assert app.page.text.layers[0].blocks == ("<p>**Re</p>\n",)
    write_lecture(tmp_path / "a.detscope", panel.document.lecture)
    assert not read_lecture(tmp_path / "a.detscope").files


def test_notes_and_choices_are_typed_and_an_answer_needs_its_choice(app):
    panel = start(app, *slides("a1"))
    panel.words.notes.setPlainText("mine")
    panel.words.choices.setPlainText("one\n\n two \n")
    panel.words.answer.setCurrentIndex(2)
    panel.words.answer.activated.emit(2)
    scene = panel.document.scene
    assert (scene.notes, scene.choices, scene.verdict) == ("mine", ("one", "two"), "B: two")
    panel.words.choices.setPlainText("one")
    assert panel.document.scene.answer == ""


def test_a_section_is_redone_on_the_classs_picture(app):
    campus = {"picture": StoredPicture(sample="campus")}
    step = Scene(
        method="hog", step="input", pictures=campus, section="a", zooms={"picture": (2, 0.3, 0.3)},
        boxes={"truth": [{"box": (1, 2, 30, 40), "label": "person"}]}, choices=("x",), answer="A",
    )  # fmt: skip
    other = step.model_copy(update={"section": "b"})
    panel = start(app, step, *slides("a1"), step, other)
    mine = read_picture(SAMPLES["dog"].path)[:200, :300].copy()
    act(app.open(picture=mine), "Use this picture throughout the section")
    lecture = panel.document.lecture
    for scene in lecture.scenes[0:3:2]:
        assert np.array_equal(lecture.pixels(scene.pictures["picture"]), mine)
        assert not (scene.boxes or scene.zooms or scene.answer)
    assert lecture.scenes[3] == other and app.message.startswith("2 scenes")
    assert (
        app.push(panel.undo).settle(background=True).workspace.picture.source.name == "campus.jpg"
    )


def test_get_ready_names_what_is_missing(app, monkeypatch):
    asked = []
    monkeypatch.setattr("gui.shell.files.confirm", lambda *words, **_: asked.append(words[2]))
    detr, unknown = Scene(method="detr", step="result"), Scene(method="nms", step="nope")
    panel = start(app, *slides("a1"), Scene(method="nms", step="nms"), detr, detr, unknown)
    app.push(panel.ready).settle(background=True)
    summary, download, step = app.message.splitlines()
    assert summary == "Not ready: 3 of 5 scenes." and len(asked) == 1
    assert download.startswith("Scenes 3, 4: ") and "detr-resnet-50" in download
    assert step.startswith("Scene 5: ") and "nope" in step


@pytest.mark.parametrize(("budget", "kept"), [(shelf.BUDGET, 5), (0, 2)])
def test_a_ready_scene_is_in_place_at_once_within_a_budget(app, monkeypatch, budget, kept):
    monkeypatch.setattr(shelf, "BUDGET", budget)
    panel = start(app, *slides("a1", "a2", "a3", "a4", "a5"))
    document = app.push(panel.ready).settle(background=True).window.lectures.document
    assert sum(bool(document.shelf.opened(each)) for each in document.lecture.scenes) == kept
    assert not any(
        document.shelf.thumbnail(document.lecture, each).isNull()
        for each in document.lecture.scenes
    )
    document.show(1)
    assert document.in_place


def test_a_lecture_of_200_scenes_computes_only_what_is_shown(app, tmp_path):
    panel = start(app, *slides(*(f"{'abcd'[n // 50]}{n}" for n in range(200))))
    document = panel.document
    QTest.keyClicks(panel.title, "!")
    document.move_onto([0], 199, True)
    document.save(tmp_path / "a.detscope")
    app.settle(background=True)
    assert read_lecture(tmp_path / "a.detscope").scenes[-1].title == "!a0"
    assert sum(bool(document.shelf.opened(each)) for each in document.lecture.scenes) == 1


def test_a_new_slide_takes_the_typing_and_exports_take_the_lectures_name(
    app, monkeypatch, tmp_path
):
    panel = start(app)
    act(app, "Add a text slide").settle(background=True).press(Qt.Key.Key_R)
    assert panel.document.scene.text == "r"
    panel.document.save_now(tmp_path / "week 3.1.detscope")
    asked = []
    monkeypatch.setattr(
        "gui.tools.export.actions.choose_destination", lambda *given: asked.append(given[2].name)
    )
    act(act(app, "Export as a PDF handout…"), "Export for the browser…")
    assert asked == ["week 3.1.pdf", "week 3.1.html"]
