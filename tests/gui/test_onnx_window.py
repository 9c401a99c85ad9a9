"""An ONNX file in the window: the ways in, what is remembered, and the tools."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, Qt, QUrl

from algorithms.foreign.onnx.model import MODELS
from algorithms.foreign.onnx.network import Network
from algorithms.formats.lectures import write_lecture
from algorithms.formats.truth import Truth
from algorithms.formats.voc import write_voc
from algorithms.pipeline import Run
from cli.app import run as command
from gui.app import launch
from gui.shell import dialogs, performer
from gui.state.compare import Contender
from gui.tools.diagnose import window as diagnose_window
from gui.tools.export.figures import save_figure
from gui.tools.lectures.scenes import Snapshot
from tests.algorithms.foreign.onnx.graphs import Graph, dense, likeness, scene, yolov8
from tests.algorithms.foreign.onnx.test_layouts import built, end2end, v5, v8_split_in_shares, yolox
from tests.gui.test_every_step import unreachable_controls
from tests.gui.test_tool_states import choose, in_window

PICTURE, BOX = scene()


@pytest.fixture
def files(tmp_path, monkeypatch):
    """a.onnx, and a data set of one picture in which it finds one object."""
    monkeypatch.chdir(tmp_path)
    yolov8(tmp_path / "a.onnx", {"names": "['rose', 'mint']"})
    Path("set").mkdir()
    Image.fromarray(PICTURE).save("set/a.png")
    write_voc(Path("set/a.xml"), Truth.of([BOX], "mint"), Path("set/a.png"), (320, 192))
    return tmp_path


@pytest.fixture
def mine(app, files):
    return app.open("onnx", "reading", model="a.onnx", picture=Path("set/a.png"))


def drop(app, file):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(Path(file).absolute()))])
    app.window.files.take(dropped)
    return app.settle()


def answer(monkeypatch, file):
    for module in (dialogs, performer, diagnose_window):
        monkeypatch.setattr(module, "choose_file", lambda *_: file and Path(file))


def pick(app, menu, text):
    widget = app.view.page.widgets[menu]
    choose(widget, widget.findText(text, Qt.MatchFlag.MatchStartsWith))
    return app.settle(background=True)


def found(app):
    return app.run["result"].detections.labels.tolist()


def test_a_drop_and_the_menu_open_it_from_any_lesson(app, files, monkeypatch):
    shutil.copy("a.onnx", "B.ONNX")
    drop(app.open("nms", picture=Path("set/a.png")), "B.ONNX")
    assert (app.workspace.step, found(app)) == ("reading", ["mint"])
    assert app.page.layout.currentText() == "auto: yolov8"
    answer(monkeypatch, "a.onnx")
    for lesson in ("nms", "viola-jones"):
        app.open(lesson).window.menus.actions["Open model…"].trigger()
        assert app.settle().run.sources["model"].name == "a.onnx" and not app.message


def test_choosing_the_method_asks_for_a_file_and_shows_no_error(app, files, monkeypatch):
    answer(monkeypatch, None)
    app.open("nms").open("onnx").wait(app.window.statusBar().currentMessage)
    assert app.window.sidebar.methods.currentData() == "nms" and not app.message
    answer(monkeypatch, "a.onnx")
    app.open("onnx").wait(lambda: app.run.method.name == "onnx")
    assert app.settle().workspace.step == "reading" and not app.message


@pytest.mark.parametrize("words", [["a.onnx"], ["set/a.png", "--model", "a.onnx"]])
def test_the_command_line_needs_no_method(app, files, monkeypatch, words):
    monkeypatch.setattr(launch, "open_window", lambda *given: app.window.start(*given[:4]) or 0)
    assert command(words) == 0
    assert (app.settle().run.sources["model"].name, app.workspace.step) == ("a.onnx", "reading")


def test_a_file_that_cannot_be_opened_is_named_with_the_cause(app, files):
    Path("cut.onnx").write_bytes(Path("a.onnx").read_bytes()[:500])
    app.window.start(Path("set/a.png"), "onnx", "cut.onnx")
    assert "cut.onnx: not an ONNX file" in app.wait(lambda: app.workspace.ready).settle().message
    g = Graph()
    g.save(files / "odd.onnx", g.Relu("in"))
    assert "1x3x160x160" in drop(app, "odd.onnx").message and "Python function" in app.message


def test_a_choice_is_remembered_for_its_file_alone(mine, files):
    built(v5, files)
    assert not found(pick(mine, "channel_order", "bgr"))
    assert mine.view.page.widgets["channel_order.why"].text() == "You chose it."
    assert found(drop(mine, "model.onnx")) == ["1"]
    mine.workspace.undo()
    assert mine.settle(background=True).run.settings["channel_order"] == "auto"
    mine.open("nms")
    assert drop(mine, "a.onnx").run.settings["channel_order"] == "bgr"
    assert found(drop(mine.open("nms"), "model.onnx")) == ["1"]
    drop(mine, "a.onnx").push(mine.page.forget).settle(background=True)
    assert found(mine) == ["mint"] and not MODELS.load("a.onnx").value.remembered


def test_a_layout_that_does_not_fit_gets_the_shapes_and_is_not_remembered(mine):
    pick(mine, "layout", "yunet")
    assert mine.view.error is None and "1x6x525" in mine.page.problem.text()
    assert not MODELS.load("a.onnx").value.remembered
    assert found(pick(mine, "layout", "auto")) == ["mint"]


def test_names_come_from_a_file_and_stay(mine, monkeypatch):
    Path("three.txt").write_text("a\nb\nc\n")
    answer(monkeypatch, "three.txt")
    assert "3 classes" in mine.push(mine.page.names).settle(background=True).message
    Path("two.txt").write_text("<b>x</b>\ntürkis\n", "utf-8")
    answer(monkeypatch, "two.txt")
    mine.set(score_threshold=0.4).push(mine.page.names).settle(background=True)
    assert found(mine) == ["türkis"] and mine.run.settings["score_threshold"] == 0.4
    assert MODELS.load("a.onnx").value.labels == ("<b>x</b>", "türkis")
    assert found(mine.push(mine.page.forget_names).settle(background=True)) == ["mint"]


def test_every_step_is_drawn_and_exported_as_the_models_change(mine, files):
    for build in (v5, end2end, yolox):
        drop(mine, built(build, files).rename(f"{build.__name__}.onnx"))
        for step in mine.run.method.step_names[1:]:
            assert mine.go_to(step).view.error is None and not mine.message, step
            assert not unreachable_controls(mine.window), step
            save_figure(mine.view.figure, files / "step.svg")
    words = "render onnx set/a.png --model a.onnx --step network -o step.png"
    assert command(words.split()) == 0 and np.asarray(Image.open("step.png")).std() > 10


def test_a_threshold_runs_no_network(mine, monkeypatch):
    mine.go_to("network").settle(background=True)
    monkeypatch.setattr(Network, "_call", None)
    assert not found(mine.set(score_threshold=0.95).settle(background=True))
    assert mine.view.error is None and not mine.message


def test_the_debugger_points_at_the_row_and_breaks_in_nms(mine):
    mine.set(score_threshold=0.95).workspace.mark(BOX, ask=True)
    why = mine.settle(background=True).window.why
    assert mine.workspace.step == "threshold"
    mine.push(why.steps["candidates"])
    assert (
        "at stride 32: mint 0.90" in mine.formula and mine.workspace.selection.values["row"] == 513
    )
    assert found(mine.push(why.apply)) == ["mint"]
    mine.window.stepper.run_until()
    assert mine.settle(background=True).workspace.step == "nms"


def test_the_bench_and_compare_run_it(mine, files):
    bench = in_window("Tuning")(mine)
    mine.settle(background=True)
    bench.accuracy.evaluate()
    mine.wait(lambda: bench.accuracy.evaluation)
    assert bench.accuracy.evaluation.card.map == 1
    compare = in_window("Compare")(mine)
    built(end2end, files)
    compare.line_up([Contender.of(mine.run), Contender("onnx", "model.onnx")])
    compare.any_class.setChecked(True)
    mine.settle(background=True).push(compare.cards[1].tune)
    assert compare.agreement.missed.tolist() == [[False, False]]
    assert compare.settings.rows["iou_threshold"].editor.text() == "1"  # The model's own.


def test_a_lecture_carries_the_model_to_another_machine(mine, files, monkeypatch):
    Path("two.txt").write_text("pink\ncyan\n")
    answer(monkeypatch, "two.txt")
    mine.push(mine.page.names).settle(background=True)
    pick(mine, "fit", "corner").go_to("output").seek(3)
    formula, labels = mine.formula, mine.run["model"].labels
    write_lecture(Path("talk.detscope"), Snapshot.of(mine.view).store())
    Path("a.onnx").unlink()
    monkeypatch.setenv("DETSCOPE_HOME", str(files / "elsewhere"))
    mine.open("nms").window.lectures.open(Path("talk.detscope"))
    mine.wait(lambda: mine.run.method.name == "onnx").settle(background=True)
    assert (mine.formula, mine.run.settings["fit"]) == (formula, "corner")
    assert mine.run["model"].labels == labels == ("pink", "cyan")
    assert not list((files / "elsewhere").rglob("*choices.json"))
    assert command(["render", "talk.detscope", "-o", "talk.pdf"]) == 0


def test_the_diagnosis_offers_a_model_and_applies_its_advice(app, files, monkeypatch):
    tool = in_window("Diagnose")(app.open("nms", picture=Path("set/a.png")))
    answer(monkeypatch, "a.onnx")
    tool.offer.findChild(type(tool.again)).click()
    app.settle(background=True)
    assert tool.findings.text.text() == "Nothing wrong was found."
    assert tool.findings.action.isHidden() and not unreachable_controls(tool)
    app.set(normalisation="0..255").push(tool.ranked).settle(background=True)
    tool.picker.open(Path("set"))
    app.settle(background=True)
    assert "0..255 is wrong" in tool.findings.text.text() and "--" not in tool.findings.text.text()
    assert "ranking" in tool.evidence.widgets
    assert found(app.push(tool.findings.action).settle(background=True)) == ["mint"]
    assert tool.findings.text.text() == "Nothing wrong was found."


def spoiled(path):
    """`yolov8`, but for a weight that has lost the second class."""
    g = Graph()
    box, scores = dense(g, likeness(g))
    g.weights[3].raw_data = np.float32([1, -9]).tobytes()
    return g.save(path, g.Transpose(g.join(box, scores), perm=[0, 2, 1]))


def test_two_exports_open_at_the_tensor_where_they_part(mine, files, monkeypatch):
    tool = in_window("Diagnose")(mine)
    answer(monkeypatch, spoiled(files / "b.onnx"))
    mine.push(tool.second).settle(background=True)
    parts, second_conv = tool.layers.sheet.parts, "n5_0"
    assert tool.layers.isVisible() and parts["about"].label.startswith(f"{second_conv} (Conv)")
    assert parts["channel"].text.startswith("2:")
    assert np.allclose(parts["difference"].layers[0].values, 10, atol=1e-3)
    assert not unreachable_controls(tool)
    tool.layers.widgets["tensor"].slider.setValue(10**6)
    mine.settle(background=True)
    assert "1 × 6 × 525" in tool.layers.widgets["about"].text()
    mine.push(tool.layers.widgets["parted"]).settle(background=True)
    assert tool.state.tensor == second_conv


def test_another_layout_brings_its_thresholds_unless_the_user_set_them(app, files):
    def thresholds():
        settings = app.settle(background=True).run.settings
        return settings["score_threshold"], settings["iou_threshold"]

    pair = built(v8_split_in_shares, files)
    app.open("onnx", "reading", model=str(pair), picture=Path("set/a.png")).set(layout="yolov8")
    assert thresholds() == (0.25, 0.45)
    app.set(layout="ssd")
    assert thresholds() == (0.5, 0.45)
    app.set(layout="yolov8").settle(background=True).set(score_threshold=0.7).set(layout="ssd")
    assert thresholds() == (0.7, 0.45)
    sources = {"model": app.run.sources["model"]}
    for layout, threshold in (("ssd", 0.5), ("yolov8", 0.25)):  # As --set gives them.
        run = Run(app.run.method, sources, {"layout": layout})
        assert run.settings["score_threshold"] == threshold
