from pathlib import Path
from typing import Annotated

import typer

from algorithms.foreign.methods import named_method
from algorithms.foreign.python_file import find_interpreter
from algorithms.formats.samples import file_or_sample
from algorithms.pipeline import InputError
from algorithms.registry import ONNX, get_method, is_onnx, method_names
from cli.interrupts import interruptible
from cli.options import Assignments, ModelName, ModelNames, Python, parse_assignments
from gui.system import load_qt_for_us_alone, needing_qt


@interruptible(at_once=True)  # Until there is a window, which keeps its work first.
def window(
    file: Annotated[
        str | None, typer.Argument(help="A picture, folder, video, lecture, sample or ONNX model.")
    ] = None,
    method: Annotated[
        str | None, typer.Option(help=f"{', '.join(method_names(labs=True))}; or FILE.py:NAME")
    ] = None,
    assignments: Assignments = None,
    model: ModelName = None,
    model_names: ModelNames = None,
    python: Python = None,
) -> None:
    """Open the window. The word `window` may be left out."""
    if method and method not in method_names(labs=True):  # Ours are imported behind the window.
        method = named_method(method, labs=True, python=python).name
    interpreter = str(find_interpreter(python)) if python else ""
    path = file_or_sample(Path(file)) if file else None
    if path and not path.exists():
        raise InputError(f"{file}: no such file, sample or command; see `detscope --help`")
    if path and is_onnx(path) and path.is_file():
        if model or method not in (None, ONNX):
            raise InputError(f"{file} is a model already: give it alone, or a picture with --model")
        path, model = None, str(path)
    if model and is_onnx(model):
        method = method or ONNX
    changes = parse_assignments(assignments)
    if model_names:  # They stay with the file, so that presets, lectures and Compare have them too.
        from algorithms.foreign.onnx.model import OnnxModel  # Slow to import.

        method = method or ONNX
        named = get_method(method, labs=True).model_source(model, model_names)["model"].value
        if isinstance(named, OnnxModel):
            named.remember_names()
    with needing_qt():
        load_qt_for_us_alone()
        from gui.app.launch import open_window

    raise typer.Exit(open_window(path, method, model, changes, interpreter))
