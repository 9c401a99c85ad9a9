import json
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from algorithms.formats.samples import SAMPLES
from algorithms.formats.truth import Truth
from algorithms.formats.voc import write_voc
from tests.algorithms.formats.test_datasets import YOLO, make

FACE, NO_FACE = [177, 66, 272, 161], [300, 400, 380, 480]


@pytest.fixture
def bench(app, tmp_path):
    """The bench, opened on a labelled picture: a face, and an object that is none."""
    picture = shutil.copy(SAMPLES["astronaut"].path, tmp_path / "a.png")
    write_voc(tmp_path / "a.xml", Truth.of([FACE, NO_FACE], "<b>face</b>"), picture, (512, 512))
    app.open("viola-jones", picture=picture)
    app.window.menus.actions["Tuning bench…"].trigger()
    app.settle(background=True)
    bench = app.window.tools["Tuning bench"]
    bench.picker.stands_for.setCurrentText("<b>face</b>")
    return bench


def push(app, button):
    return app.push(button).settle(background=True)


def click_in(app, view, item):
    place = view.visualItemRect(item).center()
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    app.settle(background=True)


def test_dragging_the_threshold_changes_the_errors_and_can_be_applied(app, bench):
    tab = bench.accuracy
    assert "1 picture, 2 objects" in bench.picker.about.text()
    push(app, tab.start)
    assert tab.evaluation.card.ap == {"<b>face</b>": 0.5}
    assert tab.threshold == 4  # More than min_neighbors, 3.

    plot = tab.view.widgets["curve"]
    app.drag(plot, (0.3, 0.9), (0.5, 0.05)).settle(background=True)
    assert tab.gallery.kinds.buttons["background"].text() != "Background\n0"
    app.drag(plot, (0.5, 0.05), (0.5, 1)).settle(background=True)
    assert tab.gallery.kinds.buttons["background"].text() == "Background\n0"
    assert "Finds 1 of 2 objects, with 0 false alarms" in tab.counts.text()
    push(app, tab.apply)
    assert app.run.settings["min_neighbors"] == tab.threshold - 1
    assert len(app.run["result"].detections) == 1
    assert "changed" not in tab.status.text()
    app.set(scale_factor=1.3)
    assert "changed" in tab.status.text()


def test_an_error_opens_in_the_debugger_with_the_settings_that_made_it(app, bench):
    push(app, bench.accuracy.start)
    app.open("hog", picture=SAMPLES["coffee"].path)
    gallery = bench.accuracy.gallery.list
    assert [gallery.item(row).text() for row in range(gallery.count())] == [
        "a.png\nat no threshold"
    ]
    click_in(app, gallery, gallery.item(0))
    assert (app.run.method.name, app.workspace.picture.path.name) == ("viola-jones", "a.png")
    assert (app.workspace.marked.tolist(), app.workspace.marked_class) == (NO_FACE, "face")
    assert len(app.workspace.truth.value) == 2
    assert app.window.why.explanation.lost_at


@pytest.mark.parametrize("count", [0, 1])
def test_a_detections_file(app, bench, tmp_path, count):
    entry = {"image_id": "a", "category_id": 1, "bbox": [300, 400, 80, 80], "score": 0.4}
    (tmp_path / "found.json").write_text(json.dumps([entry] * count))
    bench.accuracy.score_file(tmp_path / "found.json")
    app.settle(background=True).click(bench.accuracy.view.widgets["curve"], (0.5, 0.5))
    assert f"Finds {count} of 2" in bench.accuracy.counts.text()
    assert not bench.accuracy.apply.isVisible()


def test_a_sweep_is_applied_by_a_click_and_exported(app, bench, tmp_path, monkeypatch):
    tab = bench.sweeps
    bench.tabs.setCurrentWidget(tab)
    tab.axes[0].values.setText("1.2:1.6:3")
    tab.axes[1].values.setText("1, 90")
    push(app, tab.start)
    assert (tab.table.rowCount(), tab.table.columnCount(), tab.state.measure) == (3, 2, "f1")
    click_in(app, tab.table, tab.table.item(1, 1))
    assert app.run.changes == {"scale_factor": 1.4, "min_neighbors": 90}
    best = tab.sweep.points[tab.sweep.front("f1")[-1]]
    app.click(tab.plot, (best.seconds * 1e3, best.figures["f1"])).settle(background=True)
    assert app.run.settings["min_neighbors"] == 1

    monkeypatch.setattr("gui.tools.tuning.sweeps.choose_destination", lambda *_: tmp_path / "s.csv")
    push(app, tab.export)
    assert len((tmp_path / "s.csv").read_text(encoding="utf-8").splitlines()) == 7


def test_a_sweep_shows_progress_and_can_be_cancelled(app, bench):
    bench.tabs.setCurrentWidget(bench.sweeps)
    bench.sweeps.axes[0].values.setText("1.01:1.05:100")
    app.push(bench.sweeps.start).wait(lambda: bench.job.bar.value() > 0)
    push(app, bench.job.cancel_button)
    assert bench.sweeps.sweep is None
    assert not bench.job.bar.isVisible()


def test_bad_input_is_named_and_nothing_is_lost(app, bench, tmp_path):
    bench.sweeps.axes[0].values.setText("0.5")
    bench.sweeps.run()
    assert "scale_factor must be" in bench.job.notice.text.text()
    (tmp_path / "a.xml").write_text("<annotation>")
    bench.picker.open(tmp_path)
    app.settle(background=True)
    assert "a.xml: line 1" in bench.job.notice.text.text()
    assert len(bench.picker.dataset) == 1
    app.open("nms")
    assert not bench.accuracy.start.isEnabled()


def test_labels_are_read_anew_and_a_sweep_knows_its_model(app, bench, tmp_path):
    shutil.copy(tmp_path / "a.png", tmp_path / "b.png")
    shutil.copy(tmp_path / "a.xml", tmp_path / "b.xml")
    push(app, bench.accuracy.start)
    assert len(bench.accuracy.evaluation.dataset) == 2
    for axis, values in zip(bench.sweeps.axes, ("1.1", "3"), strict=True):
        axis.values.setText(values)
    push(app, bench.sweeps.start)
    assert "scale_factor 1.1" in bench.sweeps.about.text()
    app.open(model="frontalface_alt")
    assert "(frontalface_default). The main window has changed" in bench.sweeps.plot.caption.text()
    assert "scale_factor 1.1" not in bench.sweeps.about.text()


def test_an_error_of_a_file_shows_that_files_boxes(app, bench, tmp_path):
    entry = {"image_id": "a", "category_id": 1, "bbox": [10, 20, 30, 40], "score": 0.4}
    (tmp_path / "found.json").write_text(json.dumps([entry]))
    tab = bench.accuracy
    app.open(picture=SAMPLES["coffee"].path)
    tab.score_file(tmp_path / "found.json")
    app.settle(background=True)
    click_in(app, tab.gallery.list, tab.gallery.list.item(0))
    assert (app.run.method.name, app.workspace.picture.path.name) == ("detections", "a.png")
    assert app.run["result"].detections.boxes.tolist() == [[10, 20, 40, 60]]
    assert app.workspace.marked.tolist() == app.workspace.truth.value.boxes[0].tolist()  # The miss.
    assert app.view.error is None


def test_results_go_with_their_data_set_or_are_marked(app, bench):
    tab, sweeps = bench.accuracy, bench.sweeps
    for axis, values in zip(sweeps.axes, ("1.5", "3"), strict=True):
        axis.values.setText(values)
    push(app, tab.start), push(app, sweeps.start)
    assert "changed" not in tab.status.text() + sweeps.plot.caption.text()
    bench.picker.first.setValue(1)
    assert "changed since" in tab.status.text() and "changed since" in sweeps.plot.caption.text()
    push(app, bench.picker.samples)
    assert bench.picker.about.text().startswith("samples: 21 pictures")
    assert tab.evaluation is None and sweeps.sweep is None
    assert (tab.gallery.list.count(), tab.counts.text(), sweeps.table.rowCount()) == (0, "", 0)


def test_the_bench_asks_what_the_files_leave_open(app, bench, tmp_path):
    entry = {"image_id": "a", "category_id": 1, "bbox": [10, 20, 30, 40], "score": 0.4}
    files = {"a.jpg": None, "a.txt": YOLO, "one.names": "x\ny", "two.names": "dog\ncat"}
    bench.picker.open(make(tmp_path / "pets", files | {"found.json": json.dumps([entry])}))
    question = bench.job.question
    app.settle(background=True)
    assert question.isVisible() and question.buttons[1].text() == "pets/two.names"
    push(app, question.buttons[1])
    assert "class names from two.names" in bench.picker.reading.text()
    bench.accuracy.score_file(tmp_path / "pets/found.json")
    app.settle(background=True)
    assert "is cat if ids count from 0, and dog if they count from 1" in question.text.text()
    push(app, question.buttons[0])
    assert bench.accuracy.evaluation.card.ap == {"cat": 1} and not question.isVisible()


def test_the_bench_starts_on_the_samples(app):
    app.open("hog", "input").window.menus.actions["Tuning bench…"].trigger()
    picker = app.settle(background=True).window.tools["Tuning bench"].picker
    assert len(picker.dataset) == len(SAMPLES) and picker.stands_for.currentText() == "person"


def test_evaluating_on_numbered_classes_asks_for_their_names(app, bench, tmp_path, monkeypatch):
    files = {"a.jpg": None, "a.txt": YOLO, "b.jpg": None, "b.txt": "0" + YOLO[1:]}
    (names := tmp_path / "own.txt").write_text("hand\nface")
    monkeypatch.setattr("gui.tools.tuning.question.choose_file", lambda *_: names)
    bench.picker.open(make(tmp_path / "numbered", files))
    app.settle(background=True)
    push(app, bench.accuracy.start)
    assert "numbers and no names" in bench.job.question.text.text()
    push(app, bench.job.question.other)
    assert bench.accuracy.evaluation.card.ap == {"face": 0}
