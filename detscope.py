"""detscope from a notebook or a script: run a detector, show any step, and ask why.

>>> import detscope
>>> run = detscope.run("hog", "street.jpg", stride=4)
>>> run["result"].detections.boxes
>>> detscope.show(run, "cells").save("cells.png")
>>> detscope.explain(run, [10, 20, 50, 120], label="person").lost_at
>>> detscope.open(run)
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import algorithms  # noqa: F401  It sets up OpenBLAS, best before the caller imports NumPy.

if TYPE_CHECKING:  # Each function imports what it needs, so that this module loads at once.
    from collections.abc import Callable
    from os import PathLike

    from numpy.typing import ArrayLike
    from PIL.Image import Image

    from algorithms.debugging.explain import Explanation
    from algorithms.pipeline import Array, Method, Run
    from algorithms.registry import Entry
    from gui.app.notebook import Figure

__all__ = ["explain", "open", "run", "show"]


def run(
    method: str | Method | Entry | Callable[..., object],
    picture: str | PathLike[str] | Array | Image,
    *,
    model: str | PathLike[str] | None = None,
    model_names: str | PathLike[str] | None = None,
    python: str | PathLike[str] | None = None,
    **settings: object,
) -> Run:
    """Set a method to work on a picture. Each step is computed when it is first asked for.

    Parameters
    ----------
    method : str, Method or function
        A name that `detscope methods` lists, such as "hog"; or one's own, as itself or as
        "FILE.py:NAME". A function takes an RGB array, and returns (boxes, scores, labels).
    picture : path, sample's name, array or PIL image
        An array is uint8, (rows, cols, 3) RGB or (rows, cols) grey. The others are turned upright.
    model : str or path, optional
        A model's name or file, in place of the method's default.
    model_names : path, optional
        The classes of an ONNX model: a list with one name on each line, or a data.yaml.
    python : path, optional
        The interpreter in which the function of "FILE.py:NAME" runs.
    **settings
        Any of the method's parameters, by the names that `--set` takes.

    Returns
    -------
    Run
        `run["result"].detections` has `boxes`, (n, 4) as [x0, y0, x1, y1] in pixels of the
        picture, `scores` and `labels`, best first. `run.method.step_names` lists the other steps,
        and `run.changed({"stride": 8})` gives a run that shares all the work that it can.
    """
    from gui.app.notebook import start_run

    return start_run(method, picture, model, settings, model_names, python)


def show(
    run: Run, step: str = "result", *, size: tuple[int, int] = (1280, 720), dark: bool = False
) -> Figure:
    """Draw a step as the window does. It needs no display.

    Parameters
    ----------
    run : Run
    step : str
        One of `run.method.step_names`, or "diagram" for the whole method.
    size : (width, height)
        In pixels.
    dark : bool
        The theme.

    Returns
    -------
    Figure
        It shows itself in a notebook; `.save(path)` writes it as PNG, SVG or PDF.
    """
    from gui.app.notebook import Figure
    from gui.shell.outline import checked_stop

    return Figure(run, checked_stop(run.method, step), size, dark)


def explain(run: Run, box: ArrayLike, label: str | None = None) -> Explanation:
    """Say what became of an object: which step lost it, and by how much.

    Parameters
    ----------
    run : Run
    box : [x0, y0, x1, y1]
        Around the object, in pixels of the picture.
    label : str, optional
        Its class. Without one, a detection of any class finds it.

    Returns
    -------
    Explanation
        `found`; `lost_at`, the step's name or None; `reason`; and `trail`, each step's report.
    """
    from algorithms.debugging.explain import explain

    return explain(run, box, label)


def open(run: Run, step: str | None = None) -> None:
    """Open the window on a run, at its diagram or at `step`, and return when it is closed."""
    from gui.app.notebook import open_run

    open_run(run, step)
