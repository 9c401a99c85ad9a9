"""Scrubbing a video, and following an object through it."""

from contextlib import closing

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from algorithms.boxes import Detections, iou
from algorithms.debugging.over_time import Watched, follow
from algorithms.formats.samples import SAMPLES
from algorithms.formats.video import Video
from gui.tools.windows import VIDEO
from tests.gui.test_every_step import unreachable_controls
from tests.gui.test_live import write_video

HIDDEN = 4  # The frame in which the face is covered.


@pytest.fixture
def clip(tmp_path):
    face = np.array(Image.open(SAMPLES["astronaut"].path).resize((256, 256)))[:128, 40:200]
    frames = [np.roll(face, 4 * number, axis=1) for number in range(8)]
    frames[HIDDEN][30:85] = 128
    return write_video(tmp_path / "<b>clip.mp4", frames, 10)


def test_any_step_can_be_scrubbed_stepped_and_set_to_a_time(app, clip):
    def shown():
        name = app.settle(background=True).run.sources["picture"].name
        return int(name.split()[-1]) - 1

    bar = app.open("viola-jones", "integral").window.live
    app.window.files.open(clip)
    app.wait(lambda: bar.shown)
    bar.scrubber.setValue(6)
    assert shown() == bar.state.frame == 6 and not app.workspace.live
    with closing(Video(clip)) as video:
        assert np.array_equal(app.run["picture"], video.frame(6))
    for button, number in ((bar.previous, 5), (bar.next, 6), (bar.next, 7), (bar.next, 7)):
        app.push(button)
        assert shown() == number and bar.clock.text() == f"0:00.{number}00"
    for typed, number in (("0:00.25", 2), ("0,3", 3), ("soon", 3), ("1:00:00", 7)):
        bar.clock.setText(typed)
        QTest.keyClick(bar.clock, Qt.Key.Key_Return)
        assert shown() == number and ("'soon'" in app.message) == (typed == "soon")


def test_a_click_on_a_flicker_asks_why_not_here(app, clip):
    bar = app.open("viola-jones", "result").window.live
    bar.show_frame(clip, 0)
    app.settle(background=True).push(bar.plots).settle(background=True)
    tool = app.window.tools[VIDEO.title]
    assert [len(found) for found in tool.watched.found] == [1, 1, 1, 1, 0, 1, 1, 1]
    assert "is missed in 1 frame" in tool.view.sheet.panels["scores"].caption
    assert not unreachable_controls(tool)
    app.push(tool.view.widgets["next"]).settle(background=True)
    assert tool.state.frame == HIDDEN and "missed" in tool.formula.text()

    before, after = (tool.watched.found[HIDDEN + by].boxes[0] for by in (-1, 1))
    app.click(tool.view.widgets["scores"], (HIDDEN / 10, 10)).settle(background=True)
    assert app.run.sources["picture"].name == "<b>clip.mp4, frame 5"
    assert app.workspace.marked == pytest.approx((before + after) / 2)
    assert app.window.why.verdict.text().startswith("Lost")

    app.window.open_tool(VIDEO)
    app.set(min_neighbors=100).settle(background=True)
    assert not any(map(len, tool.watched.found)) and len(tool.watched.weak[0])


def test_following_crosses_gaps_keeps_to_its_class_and_ends():
    def box(step):
        return np.array([0, 0, 20, 40]) + np.array([8, 0, 8, 0]) * step

    nothing, steps = Detections.of(), range(24)
    found = [Detections.of(box(at), 0.9, "dog") for at in steps]
    weak = [nothing] * len(found)
    found[3], weak[3] = Detections.of(box(3), 0.9, "cat"), Detections.of(box(3), 0.2, "dog")
    found[5:8] = [nothing] * 3  # By then it has moved on by more than its width.
    found[10:23] = [nothing] * 13
    watched = Watched(np.array(steps), np.array(steps) / 10, tuple(found), tuple(weak), 0.5)
    track = follow(watched, 2, box(2), "dog")
    assert track.flickers.tolist() == [3, 5, 6, 7] and track.scores[3] == 0.2
    assert iou(track.boxes[:10], np.array([box(at) for at in range(10)])) == pytest.approx(1)
    assert np.isnan(track.boxes[10:]).all() and np.isnan(track.scores[5:8]).all()
