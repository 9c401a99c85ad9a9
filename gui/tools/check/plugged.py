"""A student's file as a step of the main window's detector, beside our solution as the baseline."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from algorithms.boxes.result import RESULT
from algorithms.debugging.stand_ins import YOURS, can_host, with_solution
from algorithms.pipeline.exercises import Exercise
from algorithms.registry import ENTRIES, get_method, register_solution
from gui.shell.workspace import Workspace
from gui.state.compare import Contender

WATCH_EVERY = 300  # ms. Polling also sees editors that save by replacing the file.


class Plugged(QObject):
    """While that detector is open, each save of the file runs it again."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._uses: dict[str, tuple[str, Exercise, Path]] = {}  # By method: with its host.
        self._stamps: dict[str, dict[Path, tuple[int, int] | None]] = {}
        self._watch = QTimer(self, interval=WATCH_EVERY)
        self._watch.timeout.connect(self._again_if_saved)

    def use(self, exercise: Exercise, file: Path, imported: Sequence[Path] = ()) -> None:
        """The detector that is open takes it if it can, with its model and settings."""
        workspace, stand_in = self._workspace, exercise.stand_in
        assert stand_in
        now = Contender.of(workspace.run)
        host = self._uses[now.method][0] if now.method in self._uses else now.method
        if not workspace.can_pin or not can_host(get_method(host), exercise):
            host, now = stand_in.method, Contender(stand_in.method)
        method = with_solution(get_method(host), exercise, file)
        register_solution(method, host, file)
        self._uses[method.name] = host, exercise, file
        self._stamps[method.name] = {each: stamp_of(each) for each in (file, *imported)}
        suited = stand_in.settings if host == stand_in.method and now.method != method.name else {}
        step = workspace.step if now.method == method.name else RESULT

        def compare() -> None:
            workspace.pin()
            workspace.set_parameters({YOURS.name: True}, gesture=False)

        settings = {**suited, **now.settings, YOURS.name: False}
        workspace.open(
            method=method.name, model=now.model, settings=settings, step=step, then=compare
        )
        self._watch.start()

    def _again_if_saved(self) -> None:
        name = self._workspace.method.name
        stamps = self._stamps.get(name, {})
        if name in ENTRIES and any(stamp_of(x) not in (None, stamp) for x, stamp in stamps.items()):
            self.use(*self._uses[name][1:], list(stamps))


def stamp_of(file: Path) -> tuple[int, int] | None:
    """None also in the moment between an editor's removing the file and writing it anew."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
