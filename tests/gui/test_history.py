import itertools
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from algorithms.evaluation.cost import Cost
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.registry import get_method, method_names
from gui.shell.links import describe_link
from gui.tools.history.content import read_history

CONTENT = read_history()
CELLS = [cell for table in CONTENT.tables.values() for row in table.rows.values() for cell in row]
LINKS = {each.link for each in (*CONTENT.entries.values(), *CELLS)}


@pytest.fixture
def history(app):
    app.open("hog", picture=read_picture(SAMPLES["campus"].path)[:160, :160])
    app.window.menus.actions["History…"].trigger()
    app.settle()
    return app.window.tools["History"]


@pytest.mark.parametrize("method", sorted({link.partition(":")[0] for link in LINKS}))
def test_every_link_leads_to_a_step_of_a_lesson(method):
    for link in LINKS:
        name, _, step = link.partition(":")
        if name == method:
            assert (step or "input") in get_method(name, labs=True).step_names
            assert describe_link(link)


def test_every_published_figure_has_its_source_and_a_plausible_unit():
    for benchmark in CONTENT.benchmarks.values():
        for figure in benchmark.figures:
            assert figure.source.url.startswith("http") and figure.source.hardware
            assert 0.005 < figure.source.seconds(figure.speed) < 60
            assert 10 < figure.accuracy < 90


def test_every_measured_figure_is_in_per_cent_and_of_a_method_that_is_plotted():
    for method, figures in CONTENT.measured.accuracy.items():
        assert method in method_names() and method in {
            each.link for each in CONTENT.entries.values()
        }
        assert figures.keys() <= {"map", "person"}
        assert all(1 < value <= 100 for value in figures.values())


def test_no_entry_hides_another_and_each_opens_its_lesson(app, history):
    timeline = history.timeline
    buttons = timeline.lanes.buttons
    assert len(buttons) == 16
    for first, second in itertools.combinations(buttons.values(), 2):
        assert not first.geometry().intersects(second.geometry())
    assert all(timeline.lanes.rect().contains(each.geometry()) for each in buttons.values())
    assert buttons["YOLOv1"].x() == buttons["SSD"].x() < buttons["RetinaNet"].x()

    app.push(buttons["HOG"]).push(timeline.earlier).push(timeline.earlier)
    assert timeline.title.text() == "Viola-Jones, 2001"
    app.push(timeline.open)
    assert app.run.method.name == "viola-jones"
    assert history.isHidden()


def test_a_cell_opens_its_step(app, history):
    history.tabs.setCurrentWidget(history.tables)
    app.settle()
    grid = history.tables.grid
    place = grid.visualItemRect(grid.item(0, 2)).center()
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=place)
    app.settle()
    assert (app.run.method.name, app.workspace.step) == ("viola-jones", "pyramid")


def test_a_point_gives_its_source_and_data_sets_never_share_a_plot(app, history):
    tab = history.published
    history.tabs.setCurrentWidget(tab)
    app.settle()
    rows = {row.cells[0]: row for row in tab.chart.rows}
    app.click(tab.chart.plot, rows["YOLOv2 416"].place)
    assert rows["YOLOv2 416"].cells[1:4] == ("76.8", "15 ms", "Titan X")
    assert "67 fps" in tab.about.text() and "arxiv.org/abs/1612.08242" in tab.about.text()
    app.push(tab.choices.buttons["COCO test-dev"])
    assert not rows.keys() & {row.cells[0] for row in tab.chart.rows}
    assert "arxiv" not in tab.about.text()


def test_ours_are_timed_here_and_nothing_is_fetched(app, history):
    tab = history.ours
    tab.entries = {name: tab.entries[name] for name in ("detr", "hog")}
    tab.measured = replace(tab.measured, accuracy={"hog": {"person": 12.5}})
    asked = []
    app.workspace.fetch_needed.connect(lambda *what: asked.append(what))
    history.tabs.setCurrentWidget(tab)
    app.push(tab.choices.buttons["person"]).settle(background=True)
    detr, hog = tab.chart.rows
    assert detr.cells[3].startswith("Not fetched: detr-resnet-50") and detr.place is None
    assert isinstance(tab.timings["hog"], Cost) and not asked
    assert (hog.seconds, hog.accuracy) == (tab.timings["hog"].total, 12.5)
    assert "160×160" in tab.chart.plot.caption.text()

    tab.time_all()
    tab.job.cancel_button.click()
    app.settle(background=True)
    assert not tab.timings
