"""What the window remembers between starts."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from algorithms.formats.folders import home_folder

_RECENT = 10


class Remembered:
    def __init__(self) -> None:
        self._file = QSettings(str(home_folder() / "window.ini"), QSettings.Format.IniFormat)

    def text(self, name: str) -> str:
        return str(self._file.value(name, "", str))

    def data(self, name: str) -> QByteArray:
        value = self._file.value(name)
        return value if isinstance(value, QByteArray) else QByteArray()

    def keep(self, **values: str | QByteArray) -> None:
        for name, value in {"version": "1", **values}.items():
            self._file.setValue(name, value)
        self._file.sync()

    def recent_files(self, kind: str = "recent") -> list[Path]:
        return [Path(line) for line in self.text(kind).split("\n") if line]

    def add_recent(
        self, path: Path, kind: str = "recent", *, replacing: Path | None = None
    ) -> None:
        others = (each for each in self.recent_files(kind) if each not in (path, replacing))
        self.keep(**{kind: "\n".join(map(str, [path, *others][:_RECENT]))})
