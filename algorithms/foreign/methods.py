"""From what the user typed as METHOD to a method, and the files of theirs that are loaded."""

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from algorithms.foreign import python_file
from algorithms.foreign.function.host import Host
from algorithms.foreign.python_file import State, state_of
from algorithms.formats.files import naming
from algorithms.formats.folders import RESOURCES
from algorithms.pipeline import InputError, Method
from algorithms.registry import ENTRIES, Entry, get_method, refuse_solution, register


@dataclass(eq=False)
class Loaded:
    """A file that the user has named, with the state in which it was last tried."""

    file: Path
    name: str
    python: Path | None
    states: dict[Path, State] = field(default_factory=dict)
    entry: Entry | None = None  # From the last try that went well.
    host: Host | None = None  # Of that entry, if it is a function's.
    failed: bool = False

    @property
    def reference(self) -> str:
        return f"{self.file}:{self.name}"

    @property
    def registered(self) -> bool:
        return self.entry is not None and ENTRIES.get(self.entry.name) is self.entry

    @property
    def outdated(self) -> bool:
        """Has the file, or a module of the user's that it imports, been saved since?"""
        states = (self.host.files if self.host else {}) | self.states  # Calls may import more.
        saved = any(state_of(file) not in (state, None) for file, state in states.items())
        return saved and state_of(self.file) is not None


LOADED: dict[str, Loaded] = {}  # by reference


class NotNamed(InputError):
    """Something stored refers to a Python file, which the user has not named since the start."""

    def __init__(self, file: Path, name: str) -> None:
        super().__init__(
            f"this needs a Python file, and only one that you name is run: if you trust it, add "
            f"--method {shlex.quote(f'{file}:{name}')}"
        )
        self.file, self.name = file, name


def named_method(
    text: str, *, labs: bool = False, python: str | os.PathLike[str] | None = None
) -> Method:
    """Give a registered method, or run FILE.py:NAME and register that.

    Only for what the user has just typed: a name out of a lecture or preset goes to `get_method`.
    A file that is loaded already runs again only if it has been saved since.
    """
    if (reference := python_file.split_reference(text)) is None:
        method = get_method(text, labs=labs)
        if python:
            raise InputError(f"--python is for a function, FILE.py:NAME, and {text} is none")
        return method
    with naming(reference[0]):
        file = reference[0].resolve(strict=True)
    wanted = Loaded(file, reference[1], python_file.find_interpreter(python) if python else None)
    loaded = LOADED.get(wanted.reference, wanted)
    same = loaded.python == wanted.python and not (loaded.failed or loaded.outdated)
    if same and loaded.entry and loaded.registered:
        return get_method(loaded.entry.name, labs=True)
    loaded.python = wanted.python
    return reload(LOADED.setdefault(loaded.reference, loaded))


def stored_method(name: str, reference: str | None) -> Method:
    """Give the method that a lecture means, without running anything.

    If its file has moved, the one that the user has named in its place will do.
    """
    parts = python_file.split_reference(reference or name)
    if parts is None:
        refuse_solution(name)
        return get_method(name, labs=True)
    known = [each for each in LOADED.values() if each.registered]
    same = [each for each in known if each.reference == reference]
    if not same and not python_file.is_here(parts[0]):
        file_name = PureWindowsPath(parts[0]).name  # It takes either kind of slash.
        same = [each for each in known if (each.file.name, each.name) == (file_name, parts[1])]
    if not same:
        raise NotNamed(*parts)
    assert same[-1].entry
    return get_method(same[-1].entry.name, labs=True)


def loaded_as(method: str) -> Loaded | None:
    """Give the file behind a registered method, if it is a user's."""
    known = (each for each in LOADED.values() if each.registered)
    return next((each for each in known if each.entry and each.entry.name == method), None)


def reload(loaded: Loaded) -> Method:
    """Run a file as it now is. If that fails, the version before stays registered."""
    loaded.failed = True
    files = loaded.file, *loaded.states, *(loaded.host.files if loaded.host else ())
    loaded.states = {file: state_of(file) for file in files}
    if loaded.host:
        loaded.host.stop()  # Two models may not fit in the memory.
    entry, host = _entry_for(loaded)
    method = register(entry)
    before, loaded.entry, loaded.host, loaded.failed = loaded.host, entry, host, False
    if before:
        before.stop()  # A run of the version before may have started it again.
    return method


def callable_method(function: Callable[..., object]) -> Method:
    """Register a function that is at hand, as in a notebook. It runs in our own process."""
    from algorithms.foreign.function.method import InOurProcess, function_method

    caller = InOurProcess(function)
    method = function_method(caller.name, caller.name, caller, caller.load(), (function,))
    return register(_function_entry(method))


def _entry_for(loaded: Loaded) -> tuple[Entry, Host | None]:
    """A function's file runs only in the child. So does any, until it proves to hold a Method."""
    from algorithms.foreign.function.method import function_method  # With Numba.

    file, name = loaded.file, loaded.name
    source = python_file.read_source(file)
    if not python_file.declares_method(source, name):
        host = Host(file, name, source, loaded.python)
        try:
            described = host.load()
        except BaseException:
            host.stop()
            raise
        finally:
            loaded.states = host.files | loaded.states
        if not described.get("is_method"):
            own = _free_name(loaded)
            plain = python_file.for_reading(file, source, name)
            return _function_entry(function_method(own, own, host, described, plain)), host
        host.stop()
    found = python_file.load_name(file, name)
    if not isinstance(found, Method | Entry):
        raise InputError(f"{loaded.reference}: this is a {type(found).__name__}, and not a Method")
    return Entry(found.name, found) if isinstance(found, Method) else found, None


def _function_entry(method: Method) -> Entry:
    return Entry(
        method.name,
        method,
        "gui.lessons.given:function_lesson",
        RESOURCES / "lessons/function.toml",
    )


def _free_name(loaded: Loaded) -> str:
    """Give `mine.py:find`; with its folders, if a file of that name is loaded already."""
    short = f"{loaded.file.name}:{loaded.name}"
    return short if loaded_as(short) in (None, loaded) else loaded.reference
