"""Each tool's choices are plain data: through JSON, they restore a tool in another window."""

import shutil
from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from algorithms.formats.lectures import read_lecture, shipped_lecture, write_lecture
from algorithms.formats.samples import SAMPLE_VIDEO, SAMPLES
from algorithms.formats.truth import Truth
from algorithms.formats.voc import write_voc
from gui.shell.workspace import ANY_CLASS
from gui.state.video import Stretch, VideoState
from gui.tools.windows import TOOLS, VIDEO
from gui.views.theme import theme
from tests.algorithms.foreign.onnx.graphs import yolov8
from tests.gui.driver import Driver

FACE = [177, 66, 272, 161]


def in_window(title):
    (tool,) = (each for each in TOOLS if each.title.startswith(title))
    return lambda app: app.window.open_tool(tool)


def choose(combo, index):
    combo.setCurrentIndex(index)
    combo.activated.emit(index)


def use_why(app, why, folder):
    app.workspace.mark(FACE, ask=True, label=ANY_CLASS)
    return lambda why: (why.verdict.text(), list(why.steps))


def use_break(app, tab, folder):
    tab.stage.setValue(7)
    tab.score.setValue(1.5)
    choose(tab.condition, 1)
    return lambda tab: (tab.condition.currentText(), tab.stage.value(), tab.score.value())


def use_inspector(app, tool, folder):
    tool.fields.setCurrentItem(tool.fields.topLevelItem(1))
    tool.tabs.setCurrentWidget(tool.source)
    app.push(tool.source.other)
    return lambda tool: (tool.about.text(), tool.source.isVisible(), tool.source.where.text())


def use_checker(app, tool, folder):
    choose(tool.exercises, next(n for n, e in enumerate(tool._exercises.values()) if e.planes))
    app.settle(background=True)
    tool.cases.setCurrentRow(0)
    choose(tool.planes, 1)
    return lambda tool: (tool.signature.text(), tool.cases.currentRow(), tool.planes.currentText())


def use_teach(app, tool, folder):
    tool.add([SAMPLES["astronaut"].path, folder / "a.png", SAMPLES["coffee"].path])
    app.settle(background=True)
    tool.pictures.setCurrentRow(1)
    tool.name.setText("cup")
    tool.mirror.setChecked(False)
    return lambda tool: (tool.name.text(), tool.mirror.isChecked(), tool.leaf.name)


def use_live(app, bar, folder):
    bar.start(SAMPLE_VIDEO)
    app.wait(lambda: bar.shown)
    bar.freeze()
    return lambda bar: (bar.isVisible(), bar.pause.text(), bar.status.text())


def video_tool(app):
    """On the last few frames, which are soon done."""
    tool = app.window.open_tool(VIDEO)
    tool.set_state(VideoState(SAMPLE_VIDEO, Stretch(78), 78))
    return tool


def use_video(app, tool, folder):
    tool.view.widgets["start"].slider.setValue(77)
    app.settle(background=True)
    tool.transport.seek(2)
    return lambda tool: (tool.formula.text(), tool.transport.place.text())


def use_editor(app, document, folder):
    document.start_over(shipped_lecture("classic"))
    document.show(1)
    document.reword(title="Mine")
    return lambda document: (document.parent().window().lectures.title.text(), document.index)


def use_history(app, tool, folder):
    app.push(tool.timeline.later)
    for tab in (tool.tables, tool.published, tool.ours):
        list(tab.choices.buttons.values())[1].click()
    tool.published.chart.table.setCurrentCell(2, 0)
    tool.ours.chart.table.setCurrentCell(1, 0)
    tool.tabs.setCurrentWidget(tool.published)
    return lambda tool: (
        (tool.timeline.title.text(), tool.tables.about.text(), tool.published.about.text()),
        (tool.published.isVisible(), tool.ours.measure, tool.ours.chart.table.currentRow()),
    )


def use_compare(app, tool, folder):
    app.push(tool.add).push(tool.cards[1].tune)
    tool.change(2, replace(tool.state.contenders[0], settings={"min_neighbors": 500}))
    tool.any_class.setChecked(True)
    app.settle(background=True)
    app.click(tool.cards[0].canvas, (224, 113))
    assert tool.chosen is not None
    return lambda tool: (
        [(card.differences.text(), card.tune.isChecked()) for card in tool.cards[:3]],
        (tool.any_class.isChecked(), tool.verdict.text()),
    )


def use_bench(app, tool, folder):
    def shown(tool):
        app.wait(lambda: not tool.job.busy)
        picker, tab = tool.picker, tool.accuracy
        if tab.evaluation is None:
            tab.evaluate()
            app.wait(lambda: tab.scale and not tool.workspace.workers.busy)
        return (
            (picker.about.text(), picker.first.value(), picker.metrics.currentText()),
            (picker.stands_for.currentText(), tab.counts.text(), tab.gallery.about.text()),
            (tool.sweeps.isVisible(), tool.sweeps.axes[0].values.text()),
        )

    tool.picker.open(folder)
    app.settle(background=True)
    tool.picker.stands_for.setCurrentText("head")
    tool.picker.first.setValue(1)
    choose(tool.picker.metrics, 1)
    shown(tool)
    tool.accuracy.move_to(1.0)
    tool.accuracy.gallery.kinds.buttons["background"].click()
    tool.sweeps.axes[0].values.setText("1.2, 1.4")
    tool.sweeps.measures.buttons["f1"].click()
    tool.tabs.setCurrentWidget(tool.sweeps)
    return shown


def use_diagnosis(app, tool, folder):
    def shown(tool):
        tool.workspace.open(method="onnx", model=str(folder / "a.onnx"))
        app.wait(lambda: not tool.workspace.workers.busy)
        widgets = tool.layers.widgets
        return tool.title.text(), widgets["about"].text(), widgets["channel"].slider.value()

    yolov8(folder / "a.onnx")
    tool.set_state(replace(tool.state, against=yolov8(folder / "b.onnx", order="bgr"), tab=1))
    shown(tool)
    tool.layers.widgets["tensor"].slider.setValue(2)
    app.settle(background=True)
    tool.layers.widgets["channel"].slider.setValue(3)
    return shown


@pytest.mark.parametrize(
    ("find", "use"),
    [
        (lambda app: app.window.why, use_why),
        (lambda app: app.window.stepper, use_break),
        (lambda app: app.window.live, use_live),
        (lambda app: app.window.lectures.document, use_editor),
        (in_window("Inspect"), use_inspector),
        (in_window("Check"), use_checker),
        (video_tool, use_video),
        (in_window("Teach"), use_teach),
        (in_window("History"), use_history),
        (in_window("Compare"), use_compare),
        (in_window("Tuning"), use_bench),
        (in_window("Diagnose"), use_diagnosis),
    ],
)
def test_a_state_restores_a_fresh_tool(app, tmp_path, find, use):
    picture = shutil.copy(SAMPLES["astronaut"].path, tmp_path / "a.png")
    write_voc(tmp_path / "a.xml", Truth.of([FACE], "head"), picture, (512, 512))
    tool = find(app.open("viola-jones", "scan"))
    app.settle(background=True)
    untouched, shown = tool.state, use(app, tool, tmp_path)
    app.settle(background=True)
    assert tool.state != untouched

    adapter, other = TypeAdapter(type(tool.state)), Driver()
    try:
        fresh = find(other.open("viola-jones", "scan"))
        other.settle(background=True)
        fresh.set_state(adapter.validate_json(adapter.dump_json(tool.state)))
        other.wait(lambda: getattr(fresh, "shown", True)).settle(background=True)
        assert shown(fresh) == shown(tool)
        assert fresh.state == tool.state
    finally:
        other.window.lectures.document.unsaved = app.window.lectures.document.unsaved = False
        other.close()


@pytest.mark.parametrize("label", ["face", ANY_CLASS, None])
def test_a_scene_keeps_the_class_of_the_marked_box(app, tmp_path, label):
    app.open("viola-jones", "result").workspace.mark(FACE, label=label)
    document = app.window.lectures.document
    document.capture(replacing=False)
    app.settle(background=True).workspace.mark(FACE, label="other")
    write_lecture(tmp_path / "a.detscope", document.lecture)
    document.start_over(read_lecture(tmp_path / "a.detscope"))
    document.show(0)
    assert app.settle(background=True).workspace.marked_label == label


def test_the_source_is_plain_code_first_and_the_kernel_one_click_further(app):
    inspector = in_window("Inspect")(app.open("viola-jones", "scan"))
    source, step = inspector.source, app.run.method.step("scan")
    inspector.tabs.setCurrentWidget(source)

    def marked():
        return source.text.textCursor().block().text().strip()

    assert marked().startswith(f"def {step.plain[0].__name__}(")
    assert source.text.firstVisibleBlock() == source.text.textCursor().block()
    assert source.text.textCursor().block().layout().formats()  # It is highlighted.
    app.push(source.other)
    assert marked().startswith("@kernel") and source.other.text() == "Show the plain code"
    app.push(source.other)
    assert marked().startswith(f"def {step.plain[0].__name__}(")

    for dark in (not theme.dark, theme.dark):
        app.window.set_dark(dark)
        app.settle()
        mark = source.text.extraSelections()[0]
        assert mark.format.background().color().name() == theme.ink("raised")
