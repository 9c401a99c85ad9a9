"""Scenes that are no step: from the short TOML, and taken from the tools."""

import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from algorithms.formats.lecture_scripts import read_script
from algorithms.formats.lectures import Lecture, digest, read_lecture, write_lecture
from algorithms.formats.samples import SAMPLE_VIDEO, SAMPLES
from algorithms.formats.scenes import Scene
from algorithms.pipeline import InputError
from gui.state.bench import AccuracyState
from gui.state.compare import Contender
from gui.state.tools import HistoryState
from gui.state.video import Stretch, VideoState
from gui.tools.lectures.kinds.markdown import parse_markdown
from gui.tools.lectures.slides import scene_slide
from gui.tools.windows import TOOLS
from gui.views.motion import staged

FIXTURES = Path(__file__).parents[1] / "fixtures"
KINDS = Lecture(*read_script(FIXTURES / "kinds.toml"))


def first(kind, lecture=KINDS):
    return scene_slide(lecture, next(each for each in lecture.scenes if each.kind == kind))


def plain(formula):
    return re.sub("<[^>]*>", "", formula)


def taken(app, title, use):
    """Set a tool up, and press Ctrl + M in it."""
    tool = app.window.open_tool(next(each for each in TOOLS if each.title == title))
    use(tool)
    app.settle(background=True).wait(tool.isActiveWindow)
    QTest.keyClick(tool, Qt.Key.Key_M, Qt.KeyboardModifier.ControlModifier)
    app.settle(background=True)
    return tool


def elsewhere(app, tmp_path):
    write_lecture(tmp_path / "a.detscope", app.window.lectures.document.lecture)
    return read_lecture(tmp_path / "a.detscope")


def test_markdown_sets_formulas_and_keeps_html_prices_and_addresses_as_text():
    parsed = parse_markdown(
        "<img src='/etc/x.png'> $a_1 * b_2 * c$ costs $5 or $10. [x](javascript:alert(1))\n"
        "![far](https://example.org/a.png) `$x$` $\\tint{nothing}{<b>}$\n---\n$$x^2$$"
    )
    words, formula = parsed.blocks
    assert re.findall('<img src=.([^"]*)', words + formula) == ["formula:0", "formula:1"]
    assert "&lt;img" in words and "$5 or $10" in words and "<code>$x$</code>" in words
    assert "href" not in words and "<b>" not in words and 'align="center"' in formula
    assert parsed.pictures == (("https://example.org/a.png", "far", 0),)


def test_a_text_slide_builds_block_by_block_with_only_the_lectures_pictures():
    slide = first("text")
    assert [each.brings for each in slide.slide.builds] == [
        ("text", "picture1"),
        ("block2",),
        ("block3",),
    ]
    layers = slide.sheet.panels["text"].layers
    assert staged(layers, frozenset({"block3"}))[0].shown == 2
    outside = Scene(kind="text", text=f"![]({SAMPLES['dog'].path.as_posix()})")
    sheet = scene_slide(Lecture(), outside).sheet
    assert [*sheet.panels] == ["text"] and "No picture" in sheet.panels["text"].layers[0].blocks[0]


def test_a_why_offers_the_slider_that_recovers_the_object():
    slide = first("why")
    assert plain(slide.sheet.formula) == "Lost at the step “Threshold”"
    assert [each.name for each in slide.sliders] == ["score_threshold"]
    assert slide.slide.builds[-1].brings == ("fix",)
    assert plain(slide.varied({"score_threshold": 1}).sheet.formula) == "Found"


def test_scenes_share_one_copy_of_a_model():
    scene = Scene(method="dpm", step="input")
    one, other = (scene_slide(KINDS, scene).opened.run.sources["model"] for _ in range(2))
    assert one is other


def test_the_playhead_moves_through_history():
    slide = first("history")
    assert slide.sheet.panels["story"].caption == "HOG, 2005"
    assert slide.at_frame(0).sheet.panels["story"].caption == "Viola-Jones, 2001"


def test_history_and_compare_become_scenes(app, tmp_path):
    app.open("hog", picture=SAMPLES["campus"].path)
    taken(app, "History", lambda tool: tool.set_state(HistoryState(tab=1, table="Cost")))
    line_up = [Contender("hog", settings={"max_side": side}) for side in (320, 480)]
    compare = taken(app, "Compare methods", lambda tool: tool.line_up(line_up))
    lecture = elsewhere(app, tmp_path)
    assert first("history", lecture).title == "Cost"
    sheet = first("compare", lecture).sheet
    assert compare.verdict.text() == f"{sheet.formula} Click a box." and len(sheet.panels) == 2


def test_the_benchs_report_travels_without_its_data_set(app, tmp_path):
    def evaluate(bench):
        app.settle(background=True)
        bench.picker.first.setValue(4)
        bench.accuracy.set_state(AccuracyState(view="funnel"))
        bench.accuracy.evaluate()

    bench = taken(app.open("hog").set(max_side=320), "Tuning bench", evaluate)
    lecture = elsewhere(app, tmp_path)
    slide = first("bench", lecture)
    there, here = slide.sheet.panels["funnel"], bench.accuracy.view.sheet.panels["funnel"]
    assert (
        there.caption == here.caption and "4 pictures. They are detscope's samples" in slide.caption
    )
    assert np.array_equal(there.layers[0].boxes, here.layers[0].boxes)
    assert not lecture.scenes[0].detectors and len(lecture.files) == 1


def test_a_stretch_of_video_travels_with_what_was_found_in_it(app, tmp_path):
    video = Path(shutil.copy(SAMPLE_VIDEO, tmp_path / "secret name.mp4"))
    state = VideoState(video, Stretch(20, 0.4), 22)
    tool = taken(app.open("hog"), "Video over time", lambda tool: tool.set_state(state))
    lecture, here = elsewhere(app, tmp_path), tool.view.sheet
    tool.close()
    video.unlink()
    there = first("video", lecture).sheet
    assert (there.timeline.index, there.timeline.count) == (2, 4)
    assert there.formula.partition(": ")[2] == here.formula.partition(": ")[2]
    (picture, boxes), (original, found) = (x.panels["frame"].layers[:2] for x in (there, here))
    assert np.array_equal(boxes.boxes, found.boxes) and len(found.boxes)
    assert np.abs(picture.values.astype(int) - original.values).mean() < 3
    with zipfile.ZipFile(tmp_path / "a.detscope") as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("kind", ["bench", "video"])
def test_damaged_results_are_named(kind):
    junk = b"#EXTM3U and so on"
    scene = Scene(kind=kind, results=digest(junk), clip=digest(junk))
    with pytest.raises(InputError, match="damaged"):
        scene_slide(Lecture("", (scene,), {digest(junk): junk}), scene)


def test_a_format_2_file_opens_whole_and_plays_by_page_down_alone(app):
    """The window wrote it, from crops of the campus samples (see resources/CREDITS.md)."""
    app.open("nms").window.lectures.open(FIXTURES / "version-2.detscope")
    document = app.settle(background=True).window.lectures.document
    app.window.lectures.get_ready()
    assert app.settle(background=True).message.startswith("Ready: 7 scenes")
    presenter, seen = app.press(Qt.Key.Key_F5).window.presenter, {}
    for _ in range(40):
        assert app.view.error is None
        seen[document.scene.kind] = app.formula
        app.press(Qt.Key.Key_PageDown)
    assert [*seen] == ["text", "step", "why", "history", "compare", "bench", "video"]
    assert seen["why"] == "Lost at the step “Threshold”" and "recall =" in seen["bench"]
    assert document.lecture.scenes[0].notes == "Private." and presenter.place.text().endswith("7")
