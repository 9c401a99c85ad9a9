"""The program in which a student's code runs: `python exercise_child.py FOLDER`.

It imports nothing of detscope, so no file of the student's can stand in for one of ours. FOLDER
holds `order.json` and each case's arguments. For case N it writes `N.npy` or `N.error`,
`N.printed`, and `N.changed` if the code changed an argument. `files` lists those that it imported.
"""

import faulthandler
import io
import json
import os
import sys
import traceback
import types
from collections.abc import Callable
from contextlib import suppress
from importlib.util import decode_source
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

MAX_PRINTED = 600  # characters in each case
MAX_VALUES = 2_000_000
MAX_MEMORY = 2 << 30  # bytes


class Printed(io.TextIOBase):
    """Saves the start of what is printed, so that a loop of prints cannot fill the disk."""

    def __init__(self, path: Path) -> None:
        self.file = path.open("w", encoding="utf-8", errors="replace")
        self.room = MAX_PRINTED

    def write(self, text: str) -> int:
        if self.room > 0:
            self.room -= self.file.write(text[: self.room])
            self.file.flush()
        return len(text)


class Unusable(Exception):
    """The student's file ran, but does not give what can be checked."""


def load(path: Path, name: str) -> Callable[..., Any]:
    """Run the source itself: cached bytecode can be stale after two saves within a second."""
    module = sys.modules["student"] = types.ModuleType("student")
    module.__file__ = str(path)
    sys.path.insert(0, str(path.parent))
    try:
        source = decode_source(path.read_bytes())
    except (UnicodeDecodeError, SyntaxError) as error:
        raise Unusable(f"{path.name} is not UTF-8 text; save it as UTF-8") from error
    exec(compile(source, str(path), "exec"), vars(module))
    if not callable(function := getattr(module, name, None)):
        raise Unusable(f"{path.name} has no function named {name}")
    return function


def answer(function: Callable[..., Any], given: dict[str, Any], per_box: list[str]) -> Any:
    whole = {name: value if value.ndim else value.item() for name, value in given.items()}
    if not per_box:
        return numbers(function(*whole.values()))
    rows = []
    for row in range(len(given[per_box[0]])):
        columns = [
            map(tuple, value[row].tolist()) if name in per_box else repeat(value)
            for name, value in whole.items()
        ]
        rows.append(np.array([one_number(function(*each)) for each in zip(*columns, strict=False)]))
    return np.array(rows)


def one_number(result: Any) -> Any:
    if isinstance(result, (int, float, np.integer, np.floating)):  # There may be millions.
        return float(result)
    if (array := numbers(result)).size != 1:
        raise Unusable("your function must return one number")
    return float(array.item())


def numbers(result: Any) -> Any:
    if result is None:
        raise Unusable("your function returned nothing")
    try:
        array = np.asarray(result)
    except ValueError as error:
        raise Unusable("your function returned parts of different shapes") from error
    if array.dtype.kind not in "biuf":
        raise Unusable(f"your function returned a {type(result).__name__} that is not all numbers")
    if array.size > MAX_VALUES:
        raise Unusable(f"your function returned a huge array, of shape {array.shape}")
    return array


def describe(error: BaseException, path: Path) -> str:
    if isinstance(error, Unusable):
        return str(error)
    places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places, message = [*places, (error.filename, error.lineno)], error.msg
    place = ""
    for name, line in places:
        if Path(name).parent == path.parent:
            place = f"line {line}: " if name == str(path) else f"{Path(name).name}, line {line}: "
    return f"{place}{type(error).__name__}: {message[:500]}".removesuffix(": ")


def note_imports(path: Path, listing: Path) -> None:
    """List the files beside the student's that Python reads, whether or not they then load."""
    file = listing.open("w", encoding="utf-8", errors="replace", buffering=1)

    def hear(event: str, details: tuple[Any, ...]) -> None:
        if event == "import" and (beside := path.with_name(f"{details[0]}.py")).is_file():
            print(beside, file=file)

    sys.addaudithook(hear)


def main(folder: Path) -> None:
    order = json.loads((folder / "order.json").read_text(encoding="utf-8"))
    path, function = Path(order["file"]), None
    cases = [dict(np.load(folder / f"{number}.npz")) for number in range(order["cases"])]
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A stricter limit is already in force.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    note_imports(path, folder / "files")
    sys.argv = [str(path)]
    with (folder / "stopped").open("w") as stopped:
        # This notes the line of a crash or an endless loop, and ends the loop by itself.
        faulthandler.enable(stopped)
        faulthandler.dump_traceback_later(order["seconds"], exit=True, file=stopped)
        for number, given in enumerate(cases):
            sys.stdout = sys.stderr = Printed(folder / f"{number}.printed")
            before = {name: value.copy() for name, value in given.items()}
            try:
                function = function or load(path, order["function"])
                np.save(folder / "partial.npy", answer(function, given, order["per_box"]))
                changed = [name for name in given if not np.array_equal(given[name], before[name])]
                (folder / f"{number}.changed").write_text(" and ".join(changed), encoding="utf-8")
                (folder / "partial.npy").replace(folder / f"{number}.npy")
            except BaseException as error:
                message = "your file could not be loaded: " if function is None else ""
                message += describe(error, path)
                (folder / f"{number}.error").write_text(message, encoding="utf-8", errors="replace")
                if function is None:
                    break
    os._exit(0)  # Without waiting for any thread that the student started.


if __name__ == "__main__":
    main(Path(sys.argv[1]))
