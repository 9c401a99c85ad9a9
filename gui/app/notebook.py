"""What the names of the module `detscope` do. Qt is imported only to draw."""

import html
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL.Image import Image

from algorithms.foreign.methods import callable_method, named_method
from algorithms.formats.pictures import pixels_of, read_picture
from algorithms.formats.samples import file_or_sample
from algorithms.pipeline import Array, InputError, Method, Run, Source
from algorithms.pipeline.picture import PICTURE
from algorithms.registry import ENTRIES, Entry, get_method, register
from gui.shell.outline import checked_stop, first_stop
from gui.system import needing_qt

_LISTED = 20  # detections


class NotebookRun(Run):
    def _repr_html_(self) -> str:
        lines = [
            f"<b>{html.escape(repr(self))}</b>",
            html.escape(", ".join(self.method.step_names)),
        ]
        if "result" in self.keys:
            found = self["result"].detections
            lines.append(f"{len(found):,} found")
            for row in range(min(len(found), _LISTED)):
                text = f"{found.labels[row]} {found.scores[row]:.3g}"
                lines.append(
                    html.escape(f"{text} at {found.boxes[row].round().astype(int).tolist()}")
                )
        return "<br>".join(lines)


@dataclass(frozen=True)
class Figure:
    """One step of a run, drawn as the window draws it."""

    run: Run
    step: str
    size: tuple[int, int]
    dark: bool

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as .png, .svg, .pdf or .html, or its playback as .gif or .mp4."""
        with needing_qt():
            from gui.shell.start import borrowed_application
            from gui.tools.export.headless import render_step

        with borrowed_application():
            render_step(
                _known(self.run),
                self.run.sources[PICTURE].file,
                self.step,
                Path(path),
                self.size,
                self.dark,
            )

    def _repr_png_(self) -> bytes:
        with TemporaryDirectory() as folder:
            self.save(path := Path(folder, "step.png"))
            return path.read_bytes()


def start_run(
    method: str | Method | Entry | Callable[..., object],
    picture: str | os.PathLike[str] | Array | Image,
    model: str | os.PathLike[str] | None,
    settings: Mapping[str, object],
    model_names: str | os.PathLike[str] | None = None,
    python: str | os.PathLike[str] | None = None,
) -> Run:
    if isinstance(method, str):
        chosen = named_method(method, python=python)
    elif python:
        raise InputError('python= goes with "FILE.py:NAME": what is handed over runs right here')
    else:
        chosen = (
            _registered(method) if isinstance(method, Method | Entry) else callable_method(method)
        )
    if isinstance(picture, str | os.PathLike):
        file = file_or_sample(Path(picture).expanduser()).absolute()
        source = Source.of(read_picture(file), file.name, file)
    elif isinstance(picture, Image):
        source = Source.of(pixels_of(picture), "Picture")
    else:  # A copy, since steps are computed later, and the caller may draw on the array by then.
        source = Source.of(np.array(picture), "Picture")
    names = Path(model_names).expanduser() if model_names else None
    run = NotebookRun(
        chosen,
        {"picture": source, **chosen.model_source(os.fspath(model) if model else None, names)},
        settings,
    )
    if "input" in run.keys:
        run["input"]  # An array that is no picture is refused here, and not some cells later.
    return run


def open_run(run: Run, step: str | None) -> None:
    with needing_qt():
        from gui.app.launch import show_run

    first = checked_stop(run.method, step or first_stop(run.method))
    show_run(_known(run), run.sources[PICTURE].file, first)


def _registered(method: Method | Entry) -> Method:
    known = method.name in ENTRIES and get_method(method.name, labs=True) is method
    return method if known and isinstance(method, Method) else register(method)


def _known(run: Run) -> Run:
    """A function's entry has its lesson, and serves for its other versions too."""
    if not (run.method.open_classes and run.method.name in ENTRIES):
        _registered(run.method)
    return run
