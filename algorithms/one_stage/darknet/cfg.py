"""A Darknet cfg file: `[sections]` of `key=value` lines. Errors name the file and the line."""

from dataclasses import dataclass
from pathlib import Path

from algorithms.formats.text import number, numbered_lines
from algorithms.pipeline import InputError

_SYNONYMS = {"network": "net", "conv": "convolutional", "max": "maxpool", "conn": "connected"}


@dataclass(frozen=True)
class Section:
    kind: str
    place: str  # The file, the line and the section: how a message about it starts.
    options: dict[str, str]

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def numbers(self, key: str, default: str | None = None) -> list[float]:
        text, place = self.options.get(key, default), f"{self.place}: {key}"
        items = [None] if text is None else text.rstrip(", ").split(",")
        return [number(item, place) for item in items]

    def real(self, key: str, default: float | None = None) -> float:
        return number(self.options.get(key, default), f"{self.place}: {key}")

    def whole(self, key: str, default: int | None = None, low: int = 1, high: int = 1 << 16) -> int:
        value = self.real(key, default)
        if not (value.is_integer() and low <= value <= high):
            raise self.error(f"{key} must be a whole number from {low} to {high}, not {value:g}")
        return int(value)


def read_cfg(path: Path) -> tuple[Section, ...]:
    sections: list[Section] = []
    for line_number, whole_line in numbered_lines(path):
        line, place = whole_line.split("#")[0].split(";")[0].strip(), f"{path}: line {line_number}"
        key, equals, value = (part.strip().lower() for part in line.partition("="))
        if line.startswith("[") and line.endswith("]"):
            kind = line[1:-1].strip().lower()[:40]
            sections.append(Section(_SYNONYMS.get(kind, kind), f"{place}: [{kind}]", {}))
        elif equals and sections:
            sections[-1].options.setdefault(key, value)  # Darknet takes the first of two.
        elif line:
            raise InputError(
                f"{place}: expected [a section] or key=value in one, not {line[:40]!r}"
            )
    if not sections or sections[0].kind != "net":
        raise InputError(f"{path}: not a Darknet cfg: it must start with [net]")
    return tuple(sections)
