"""Playback, written as a GIF or as an MP4 that slides and browsers play."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from PIL import Image

from algorithms.formats.files import atomic_write
from algorithms.pipeline import Array

_MP4_RATE = 24  # Players stumble on very low rates, so slow frames are repeated.

AddFrame = Callable[[Array], None]


@contextmanager
def writing_animation(path: Path, rate: float) -> Iterator[AddFrame]:
    """Yield a function that takes RGB frames of one size. A failure leaves no file."""
    writer = _gif if path.suffix.lower() == ".gif" else _mp4
    with atomic_write(path) as temporary, writer(temporary, rate) as add:
        yield add


@contextmanager
def _gif(path: Path, rate: float) -> Iterator[AddFrame]:
    frames: list[Image.Image] = []

    def add(frame: Array) -> None:
        frames.append(Image.fromarray(frame).quantize(255, Image.Quantize.FASTOCTREE))

    yield add
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=1000 / rate, loop=0)


@contextmanager
def _mp4(path: Path, rate: float) -> Iterator[AddFrame]:
    with av.open(str(path), "w", "mp4", options={"movflags": "faststart"}) as container:
        shown = max(_MP4_RATE, math.ceil(rate - 1e-6))
        stream = container.add_stream("libx264", shown, {"crf": "18", "preset": "veryfast"})
        stream.pix_fmt = "yuv420p"
        given = written = 0

        def add(frame: Array) -> None:
            nonlocal given, written
            even = np.pad(frame, [(0, frame.shape[0] % 2), (0, frame.shape[1] % 2), (0, 0)], "edge")
            if not given:
                stream.height, stream.width = even.shape[:2]
            given += 1
            picture = av.VideoFrame.from_ndarray(even, "rgb24").reformat(format="yuv420p")
            while written < given * shown / rate - 1e-6:
                picture.pts, written = written, written + 1
                container.mux(stream.encode(picture))

        yield add
        container.mux(stream.encode())
