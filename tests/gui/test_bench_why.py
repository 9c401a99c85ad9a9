"""The bench's views, its search and its following, on a file of detections as the method."""

import json
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from algorithms.evaluation.thresholds import ThresholdScale
from algorithms.formats.datasets import read_dataset
from algorithms.formats.presets import read_presets
from algorithms.tuning import search
from gui.shell.sheet_view import SheetView
from gui.state.bench import VIEWS, AccuracyState
from gui.tools.tuning.measuring import report_on_file
from gui.tools.tuning.sheets.views import view_of
from tests.algorithms.scripted import write_pictures
from tests.gui.test_bench import click_in, push

CAT, DOG = "<b>cat", "dog"
A, B, UNLABELLED = [0, 0, 40, 40], [100, 100, 200, 200], [0, 120, 40, 160]


def results(path, rows):
    entries = [
        {"image_id": f"{at:03}", "category_id": label, "score": score}
        | {"bbox": [x0, y0, x1 - x0, y1 - y0]}
        for at, (x0, y0, x1, y1), label, score in rows
    ]
    path.write_text(json.dumps(entries))
    return str(path)


@pytest.fixture
def bench(app, tmp_path):
    """Each cat is found. Eight dogs score too little, one is called a cat, and one has no box."""
    folder = write_pictures(tmp_path / "set", [[(A, CAT), (B, DOG)]] * 10)
    rows = [(at, A, CAT, 0.8) for at in range(10)] + [(at, B, DOG, 0.1) for at in range(8)]
    found = results(tmp_path / "found.json", [*rows, (8, B, CAT, 0.5), (3, UNLABELLED, DOG, 0.9)])
    app.open("detections", "result", model=found, picture=folder / "000.png")
    app.window.menus.actions["Tuning bench…"].trigger()
    return app.settle(background=True).window.tools["Tuning bench"]


def names(tiles):
    return [tiles.item(row).text().partition(".")[0] for row in range(tiles.count())]


def test_every_view_leads_to_its_objects_and_keys_go_through_them(app, bench, tmp_path):
    tab, gallery = bench.accuracy, bench.accuracy.gallery

    def click(view, point):
        push(app, tab.views.buttons[view])
        app.click(tab.view.widgets[view], point).settle(background=True)
        return names(gallery.list)

    push(app, tab.start)
    assert click("confusion", (0, -1)) == ["008"]
    assert f"labelled dog, but called {CAT}" in gallery.about.text()
    assert click("gains", (0, -1)) == ["003"] and tab.state.kind == "background"
    click("classes", (0.1, 0))
    assert (tab.state.label, tab.labels.currentData()) == (DOG, DOG)
    assert click("funnel", (9, -1)) == ["008", "009"]
    assert "10 of 10 objects missed" in tab.view.widgets["funnel"].caption.text()
    push(app, tab.view.widgets["by"].buttons["class"])
    assert len(click("funnel", (2, 0))) == 10 and "found" in gallery.about.text()
    assert len(click("funnel", (1, -1))) == 8

    click_in(app, gallery.list, gallery.list.item(0))
    app.window.activateWindow()
    for key, name in ((Qt.Key.Key_N, "001"), (Qt.Key.Key_N, "002"), (Qt.Key.Key_P, "001")):
        app.press(key).settle(background=True)
        assert (app.workspace.picture.path.stem, app.workspace.marked.tolist()) == (name, B)
        assert app.window.why.explanation.lost_at == "threshold"
    assert app.window.why.place.text() == "2 of 8"

    bench.show()
    push(app, tab.views.buttons["faults"])
    place = gallery.list.visualItemRect(gallery.list.item(0))
    tick = QPoint(place.left() + 8, place.top() + gallery.list.iconSize().height() // 2 + 12)
    QTest.mouseClick(gallery.list.viewport(), Qt.MouseButton.LeftButton, pos=tick)
    assert gallery.list.ticked == [0] and bench.isVisible()
    push(app, gallery.accept)
    assert read_dataset(tmp_path / "set").examples[3].truth.boxes.tolist() == [A, B, UNLABELLED]
    assert "changed since" in tab.status.text()


@pytest.mark.parametrize(("classes", "detected"), [(0, 0), (1, 0), (50, 50)])
def test_every_sheet_is_drawn_for_no_objects_and_for_many_classes(app, tmp_path, classes, detected):
    folder = write_pictures(tmp_path / "set", [[(A, f"c{at}") for at in range(classes)]])
    rows = [(0, A, f"c{at}", 0.5) for at in range(0, detected, 2)]
    found = Path(results(tmp_path / "found.json", rows))
    report = report_on_file(read_dataset(folder), found, "coco", None, None)
    scale = ThresholdScale.of(report.findings.evaluation.card.curve(), None)
    view = SheetView(app.workspace, lambda reply: None)
    states = [AccuracyState(view=name, page=2) for name in VIEWS]
    states += [AccuracyState(view="funnel", breakdown=name, page=9) for name in ("class", "size")]
    for state in states:
        listing, _ = view_of(report, state, scale)
        assert (listing.sheet is None) == (state.view == "faults")
        if listing.sheet:
            view.present(listing.sheet)
            view.grab()
            assert all(len(each.y.ticks or ()) <= 21 for each in listing.sheet.panels.values())
    assert len(listing.listed) == classes - len(rows)
    view.deleteLater()


def test_the_figures_follow_a_slider_and_another_model(app, bench, tmp_path):
    tab = bench.follow
    bench.tabs.setCurrentWidget(tab)
    push(app, tab.pin)
    assert tab.bar.isVisible() and tab.bar.window() is app.window
    app.set(score_threshold=0.05).settle(background=True)
    assert "recall 0.900 (+0.400)" in tab.summary.text()
    assert tab.pictures.item(0).text() == "000.png\n+1 found" and tab.pictures.count() == 8

    other = results(tmp_path / "other.json", [(4, B, DOG, 1), (4, UNLABELLED, CAT, 1)])
    app.open(model=other).settle(background=True)
    assert tab.pictures.item(0).text() == "004.png\n+1 −1 found, +1 false"
    click_in(app, tab.pictures, tab.pictures.item(0))
    assert app.workspace.picture.path.name == "004.png"
    app.workspace.unpin()
    assert tab.comparison is None and not tab.bar.isVisible()


def test_a_search_can_be_stopped_used_and_saved(app, bench, monkeypatch):
    tab = bench.search
    monkeypatch.setattr(search, "PATIENCE", 10**6)
    bench.tabs.setCurrentWidget(tab)
    tab.seconds.setValue(1000)
    app.push(tab.start).wait(lambda: "best so far" in tab.changes.text())
    push(app, tab.stop)
    assert "The gain is real" in tab.verdict.text() and not tab.stop.isVisible()
    push(app, tab.apply)
    assert app.run.settings["score_threshold"] <= 0.1
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("dogs", True))
    push(app, tab.save)
    assert read_presets("detections")["dogs"].items() >= app.run.changes.items()
