"""Run a student's function in a child process, which may crash or never end."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from algorithms.pipeline import Array, checkpoint
from algorithms.pipeline.exercises import Arguments, Exercise

_CHILD = Path(__file__).with_name("exercise_child.py")
_START_UP = 15  # Seconds for Python and NumPy to load, before the child keeps its own time.
_POLL = 0.02
# No plot window to wait for, and no memory set aside for a thread on every core.
_ENVIRONMENT = {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Attempt:
    # For each case, a result or what went wrong. After a crash or a time-out, the list ends.
    answers: tuple[Array | str, ...]
    printed: tuple[str, ...]  # For each case, the start of it.
    changed: tuple[str, ...]  # For each case, the arguments that the code changed.
    imported: tuple[Path, ...]  # The student's other files.


def run_student(
    exercise: Exercise, file: Path, cases: Sequence[Arguments], seconds: float
) -> Attempt:
    file = file.absolute()
    with tempfile.TemporaryDirectory(prefix="detscope-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        order = {"file": str(file), "function": exercise.function, "per_box": exercise.per_box}
        content = json.dumps(order | {"cases": len(cases), "seconds": seconds})
        (folder / "order.json").write_text(content, encoding="utf-8")
        for number, arguments in enumerate(cases):
            in_order: dict[str, Any] = {name: arguments[name] for name in exercise.parameters}
            np.savez(folder / f"{number}.npz", **in_order)
        status = _run_child(folder, file.parent, seconds + _START_UP)

        answers: list[Array | str] = []
        for number in range(len(cases)):
            if (folder / f"{number}.npy").exists():
                answers.append(np.load(folder / f"{number}.npy"))
            elif error := _text(folder / f"{number}.error"):
                answers.append(error)
            else:
                if status != 0 or not (answers and isinstance(answers[-1], str)):
                    answers.append(_why_stopped(_text(folder / "stopped"), file, status, seconds))
                break
        printed, changed = (
            tuple(_text(folder / f"{number}.{kind}") for number in range(len(cases)))
            for kind in ("printed", "changed")
        )
        imported = tuple(map(Path, _text(folder / "files").splitlines()))
        return Attempt(tuple(answers), printed, changed, imported)


def _run_child(folder: Path, working_folder: Path, seconds: float) -> int | None:
    """Give the exit status, or None if time ran out. -P keeps every folder off the import path."""
    child = subprocess.Popen(
        [sys.executable, "-P", "-B", str(_CHILD), str(folder)],
        cwd=working_folder,
        env=os.environ | _ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=sys.platform != "win32",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline:
            checkpoint()
            with suppress(subprocess.TimeoutExpired):
                return child.wait(_POLL)
        return None
    finally:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)  # With whatever the student's code started.
        child.kill()
        child.wait()


def _why_stopped(dump: str, file: Path, status: int | None, seconds: float) -> str:
    name = file.name.encode("ascii", "backslashreplace").decode()  # As the dump spells it.
    line = re.search(re.escape(name) + r'", line (\d+)', dump)
    place = f"line {line[1]}: " if line else ""
    if status is None or dump.startswith("Timeout"):
        return f"{place}still running after {seconds:g} s. Is there an endless loop?"
    cause = dump.partition("\n")[0].rpartition(": ")[2] or f"exit status {status}"
    return f"{place}Python itself stopped ({cause})"


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
