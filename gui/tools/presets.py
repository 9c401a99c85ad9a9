"""Named presets, and copying the settings out."""

import shlex
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QInputDialog, QMenu, QWidget

from algorithms.debugging.snippets import as_command, as_opencv, as_python
from algorithms.foreign.methods import loaded_as
from algorithms.pipeline import InputError, Run
from algorithms.registry import method_names, refuse_solution
from gui.shell.dialogs import confirm
from gui.shell.frame import Frame

FORMS: dict[str, Callable[[Run, str, str, str], str]] = {
    "a command": as_command,
    "Python": as_python,
    "an OpenCV call": lambda run, picture, *_: as_opencv(run, picture),
}


def copy_settings(window: Frame, form: str) -> None:
    workspace = window.workspace
    if workspace.method.name not in method_names():
        raise InputError("Choose a detector first: this lesson has no command of its own.")
    refuse_solution(workspace.method.name)
    picture = str(workspace.picture.path or "picture.png")
    own = loaded_as(workspace.method.name)
    code = (own.reference, str(own.python or "")) if own else ("", "")
    QApplication.clipboard().setText(FORMS[form](workspace.run, picture, *code))
    window.statusBar().showMessage(f"Copied the settings as {form}.", 4000)


def save_preset(parent: QWidget, run: Run) -> str:
    """Ask for a name. Gives what to tell the user, or nothing if they cancel."""
    from algorithms.formats import presets  # pydantic is slow to import.

    name = QInputDialog.getText(parent, "Save preset", "Name for these settings:")[0].strip()
    question = f"There is a preset called {name} already."
    taken = presets.read_presets(run.method.name)  # Another window may have saved one by now.
    if not name or (name in taken and not confirm(parent, "Save preset", question, "Replace")):
        return ""
    presets.write_preset(run.method.name, name, presets.preset_of(run))
    return f"Saved. Commands take it too: --preset {shlex.quote(name)}"


def fill_menu(
    window: Frame, menu: QMenu, add: Callable[[QMenu, str, Callable[[], object]], object]
) -> None:
    from algorithms.formats import presets  # pydantic is slow to import.

    workspace = window.workspace
    method = workspace.method
    try:
        own = presets.read_presets(method.name)
    except InputError as error:
        own = {}
        workspace.message.emit(str(error))

    def save() -> None:
        if saved := save_preset(window, workspace.run):
            workspace.status.emit(saved)

    def use(name: str) -> None:
        settings, model = presets.find_preset(method, name)
        defaults = {key: each.default for key, each in method.parameters.items()}
        workspace.open(model=model, settings=defaults | settings)

    for name, changes in {"Defaults": {}, **method.presets}.items():
        add(menu, name, partial(workspace.reset_parameters, changes))
    menu.addSeparator()
    for name in own:
        add(menu, name, partial(use, name))
    menu.addSeparator()
    add(menu, "Save these settings as…", save)
    deletions = menu.addMenu("Delete")
    deletions.setEnabled(bool(own))
    for name in own:
        add(deletions, f"Delete {name}", partial(presets.write_preset, method.name, name, None))
