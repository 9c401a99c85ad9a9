import struct
import threading
import time
from contextlib import closing
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PySide6.QtCore import Qt

from algorithms.formats.samples import SAMPLE_VIDEO, SAMPLES
from algorithms.formats.video import Footage
from algorithms.pipeline import InputError
from gui.tools.int8_offer import TURNS


@pytest.fixture
def cameras(monkeypatch):
    """A video file stands in for the camera. The list holds each capture that was opened."""
    real, opened = cv2.VideoCapture, []

    def capture(source, *more):
        opened.append(real(str(SAMPLE_VIDEO) if source == 0 else "no camera"))
        return opened[-1]

    monkeypatch.setattr(cv2, "VideoCapture", capture)
    return opened


def write_video(path, frames, rate, rotation=0, stretch=1):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate)
        stream.height, stream.width = frames[0].shape[:2]
        stream.codec_context.sample_aspect_ratio = Fraction(stretch)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    if rotation:  # The matrix in the track's header, which PyAV 15 cannot write.
        cos, sin = (round(each(np.radians(rotation))) << 16 for each in (np.cos, np.sin))
        content = bytearray(path.read_bytes())
        struct.pack_into(">5i", content, content.rindex(b"tkhd") + 44, cos, -sin, 0, sin, cos)
        path.write_bytes(content)
    return path


def test_a_phone_video_comes_out_upright_and_starts_again_at_its_end(tmp_path):
    stored = np.zeros((32, 64, 3), np.uint8)
    stored[:12, :12, 0] = 255
    footage = Footage(write_video(tmp_path / "é phone.mp4", [stored] * 2, 30, rotation=-90))
    frames = [footage.read() for _ in range(3)]
    footage.close()
    assert frames[2].shape == (64, 32, 3) and frames[2][4, -4, 0] > 200 and footage.number == 1


@pytest.mark.parametrize(("rotation", "shape"), [(0, (64, 96, 3)), (90, (96, 64, 3))])
def test_wide_pixels_are_made_square(tmp_path, rotation, shape):
    stored = np.zeros((64, 48, 3), np.uint8)
    stored[16:48, 16:32] = 255
    footage = Footage(write_video(tmp_path / "a.mp4", [stored], 25, rotation, stretch=2))
    frame = footage.read()
    footage.close()
    mark = frame[..., 0] > 127
    assert frame.shape == shape and mark.any(axis=0).sum() == mark.any(axis=1).sum() == 32


def test_random_damage_to_a_video_gives_frames_or_a_clear_error(tmp_path):
    rng = np.random.default_rng(0)
    path = write_video(tmp_path / "a.mkv", rng.integers(0, 256, (4, 32, 32, 3), np.uint8), 25)
    sound = np.frombuffer(path.read_bytes(), np.uint8)
    for _ in range(40):
        damaged = sound[: rng.integers(len(sound) * 2)].copy()
        damaged[rng.random(len(damaged)) < 0.003] = 0
        path.write_bytes(damaged.tobytes())
        with closing(Footage(path)) as footage:
            try:
                assert [footage.read().ndim for _ in range(6)] == [3] * 6
            except InputError as error:
                assert path.name in str(error)


def test_the_camera_starts_once_a_macs_user_has_allowed_it(app, cameras, monkeypatch):
    monkeypatch.setattr("gui.tools.live.PERMISSION_WAIT", 60)
    allowed, capture = [], cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda source: capture(0 if allowed else 1))
    live = app.open("viola-jones", "integral").window.live
    live.start(0)
    app.wait(lambda: "allow its use" in live.status.text())
    assert not app.message and not live.shown
    allowed.append(True)
    app.wait(lambda: live.shown)


def test_a_video_runs_live_drops_frames_and_freezes_for_debugging(app, tmp_path):
    footage = Footage(SAMPLE_VIDEO)
    fast = write_video(tmp_path / "fast.MP4", [footage.read() for _ in range(60)], 1000)
    footage.close()
    app.open("hog", "result").window.files.open(fast)
    live, numbers = app.window.live, []
    app.view.settled.connect(
        lambda: numbers.append(int(app.run.sources["picture"].name.split()[-1]))
    )
    app.wait(lambda: live.shown > 4)
    assert "frames a second" in live.status.text() and (np.diff(numbers) % 60).max() > 1
    app.press(Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    assert not app.workspace.live and not app.view.stale
    box = app.run["result"].shown.boxes[0]
    app.click(app.page.picture, (box[:2] + box[2:]) / 2).settle(background=True)
    assert app.window.why.verdict.text() == "Found"
    shown = live.shown
    app.push(live.next).wait(lambda: live.shown == shown + 1)


def test_the_camera_is_on_only_while_it_is_asked_for(app, cameras, monkeypatch):
    read = Footage.read
    monkeypatch.setattr(Footage, "read", lambda self: (time.sleep(0.1), read(self))[1])
    live = app.open("viola-jones", "integral").window.live
    assert not cameras
    app.window.menus.actions["Start the camera"].trigger()
    app.wait(lambda: live.shown > 1)
    assert cameras[0].isOpened() and app.run["picture"].shape == (480, 640, 3)
    live.toggle()
    assert not cameras[0].isOpened()
    live.toggle()
    app.workspace.open(method="hog", step="gradients")
    app.wait(lambda: app.run.method.name == "hog" and len(cameras) == 2)
    assert app.workspace.live
    app.workspace.open(picture=SAMPLES["coffee"].path)
    app.wait(lambda: not app.workspace.live).settle()
    assert not cameras[1].isOpened() and app.run.sources["picture"].name == "coffee.png"


def test_no_camera_a_lost_one_and_a_bad_video_get_plain_messages(app, cameras, tmp_path):
    app.open("hog", "gradients").window.live.start(1)
    assert "No camera was found" in app.wait(lambda: app.message).message
    app.window.message.hide()
    app.window.live.start(0)  # It "is unplugged" when the file ends.
    assert "stopped sending" in app.wait(lambda: app.message).settle().message
    assert not app.workspace.live and not any(each.isOpened() for each in cameras)
    app.window.message.hide()
    app.window.files.open(tmp_path / "gone.mov")
    assert "gone.mov: No such file" in app.wait(lambda: app.message).message


@pytest.mark.parametrize("times", [2.0, 1.1])
def test_int8_is_offered_only_where_it_proves_faster(app, backbones, monkeypatch, times):
    threads = []

    def seconds_with(run, changes):
        threads.append(threading.current_thread())
        return [{"float32": times, "int8": 1}[each["precision"]] for each in changes]

    monkeypatch.setattr("gui.tools.int8_offer.seconds_with", seconds_with)
    live = app.open("efficientdet", "input").window.live
    live.start(SAMPLE_VIDEO)
    app.wait(lambda: len(threads) == TURNS and not live.int8._timing.busy)
    live.freeze()
    offer = live.int8.button
    assert len(threads) == TURNS < live.shown + 1 and threading.main_thread() not in threads
    assert offer.isVisible() == (times == 2)
    if offer.isVisible():
        assert offer.text() == "Use int8: 2.0× as fast"
        app.push(offer).go_to("features")
        assert app.run["features"].precision == "int8" and offer.text() == "Back to float32"
        assert "computed in int8" in app.window.about_picture.text()
        assert app.push(offer).run.settings["precision"] == "float32"
