"""Frame n by seeking is frame n by decoding from the start, which here is PyAV's plain loop."""

from contextlib import closing
from fractions import Fraction

import av
import numpy as np
import pytest

from algorithms.formats.video import Video

COUNT = 48
EVEN = np.arange(COUNT) * 40  # ms
UNEVEN = np.cumsum(np.random.default_rng(0).choice([10, 33, 40, 250], COUNT))
B_FRAMES = {"g": "8", "bf": "2"}
OPEN_GOP = {"x264-params": "keyint=8:open-gop=1:bframes=3:b-adapt=0:scenecut=0"}


def write(path, codec, options, stamps=EVEN):
    """A pattern that slides, so that each frame depends on others and differs from all."""
    pattern = np.random.default_rng(1).integers(0, 256, (8, 64, 3), np.uint8)
    pattern = pattern.repeat(6, axis=0).repeat(4, axis=1)
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, options, width=64, height=48)
        if codec == "mjpeg":
            stream.pix_fmt = "yuvj420p"
        if stamps is not EVEN:
            stream.codec_context.time_base = Fraction(1, 1000)
        for at, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_ndarray(pattern[:, 2 * at : 2 * at + 64].copy(), "rgb24")
            frame.pts, frame.time_base = int(stamp), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def trimmed(path, to, skipped):
    """Cut as `ffmpeg -ss -c copy` does: the packets stay, and an edit list hides the first."""
    with av.open(path) as source, av.open(to, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                shift = round(skipped * 0.04 / packet.time_base)
                packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
                packet.stream = stream
                target.mux(packet)
    return to


def assert_seeks_right(path, count=COUNT):
    with av.open(path) as container:
        decoded = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    with closing(Video(path)) as video:
        assert len(video) == len(decoded) == count
        for number in [*np.random.default_rng(0).permutation(count), 7, 7, 8, 9, 6]:
            assert np.array_equal(video.frame(number), decoded[number]), number
        numbers, frames = zip(*video.frames(19), strict=True)
        assert numbers == tuple(range(19, count)) and np.array_equal(frames, decoded[19:])
    return video


@pytest.mark.parametrize(
    "name, codec, options, stamps",
    [
        ("even.mp4", "libx264", B_FRAMES, EVEN),
        ("uneven.mp4", "libx264", B_FRAMES, UNEVEN),
        ("uneven.mkv", "libx264", OPEN_GOP, UNEVEN + 5000),
        ("open.mov", "libx264", OPEN_GOP, EVEN),
        ("uneven.webm", "libvpx", {"g": "8"}, UNEVEN),
        ("h264.avi", "libx264", B_FRAMES, EVEN),
        ("mpeg4.avi", "mpeg4", B_FRAMES, EVEN),
        ("jpeg.avi", "mjpeg", {}, EVEN),
        ("a.mpg", "mpeg2video", B_FRAMES, EVEN),
        ("a.wmv", "wmv2", {"g": "8"}, EVEN),
    ],
)
def test_seeking_equals_decoding(tmp_path, name, codec, options, stamps):
    video = assert_seeks_right(write(tmp_path / name, codec, options, stamps))
    seconds = (stamps - stamps[0]) / 1000
    assert video.times == pytest.approx(seconds)
    for offset in (0, 0.009):
        assert [video.number_at(each + offset) for each in seconds] == list(range(COUNT))


def test_a_trimmed_video_starts_at_its_first_visible_frame(tmp_path):
    whole = write(tmp_path / "a.mp4", "libx264", B_FRAMES)
    assert assert_seeks_right(trimmed(whole, tmp_path / "b.mp4", 3), COUNT - 3).times[0] == 0


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_late_frame_is_reached_without_reading_all_before_it(tmp_path, monkeypatch, name):
    video, packets = Video(write(tmp_path / name, "libx264", B_FRAMES, UNEVEN)), []
    monkeypatch.setattr("algorithms.formats.video.checkpoint", lambda: packets.append(1))
    with closing(video):
        video.frame(COUNT - 2)
    assert 0 < len(packets) < COUNT / 2
