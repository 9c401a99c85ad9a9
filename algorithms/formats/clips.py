"""A stretch of a video as an MP4 of its own: upright, silent, and with no word of its source."""

import io
from contextlib import closing
from fractions import Fraction

import av
import numpy as np

from algorithms.formats.video import Video
from algorithms.pipeline import report_progress

_TICK = Fraction(1, 90_000)  # s


def cut_clip(video: Video, stretch: range) -> tuple[bytes, list[int]]:
    """Give the file, and the number that each of its frames had. They keep their spacing."""
    buffer, numbers = io.BytesIO(), list[int]()
    with av.open(buffer, "w", "mp4") as container, closing(video.frames(stretch.start)) as frames:
        rate = Fraction(video.rate).limit_denominator(1001)
        stream = container.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"})
        stream.pix_fmt, stream.codec_context.time_base = "yuv420p", _TICK
        for number, pixels in frames:
            if number >= stretch.stop:
                break
            report_progress(len(numbers) / len(stretch))
            rows, cols = pixels.shape[:2]
            even = np.pad(pixels, [(0, rows % 2), (0, cols % 2), (0, 0)], "edge")
            if not numbers:
                stream.height, stream.width = even.shape[:2]
            numbers.append(number)
            frame = av.VideoFrame.from_ndarray(even, "rgb24")
            frame.time_base = _TICK
            frame.pts = round((video.times[number] - video.times[numbers[0]]) / _TICK)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return buffer.getvalue(), numbers
