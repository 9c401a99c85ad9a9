"""Text and JSON files, and the numbers in them. Every error names the file and the place."""

import json
import math
import unicodedata
from pathlib import Path
from typing import Any

from algorithms.formats.files import MAX_JSON, MAX_TEXT, naming, read_bytes, require_small
from algorithms.pipeline import InputError

LARGEST = 1e15  # Far beyond any coordinate or score, and safe to multiply.


def read_text(path: Path) -> str:
    require_small(path, MAX_TEXT)
    try:
        with naming(path):
            text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    return text


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """Give the lines that are not blank, stripped, each with its number."""
    lines = enumerate(read_text(path).split("\n"), start=1)
    return [(number, line.strip()) for number, line in lines if line.strip()]


def read_json(path: Path) -> Any:
    content = read_bytes(path, MAX_JSON)
    if not content.strip():
        raise InputError(f"{path}: the file is empty")
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{path}: {place}: not valid JSON ({error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error})") from error


def tidy(name: str) -> str:
    """Make labels that look the same be the same, however their spaces and accents were typed."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def number(value: object, place: str) -> float:
    """Read a finite number, given as one or as text. `place` starts the error's message."""
    if value is None:
        raise InputError(f"{place} is missing")
    try:
        parsed = float(str(value))
    except ValueError:
        parsed = math.nan
    if not abs(parsed) < LARGEST:
        raise InputError(f"{place} must be a number, not {str(value)[:40]!r}")
    return parsed


def flag(value: object, place: str) -> bool:
    """Read a yes or no in any spelling that labelling tools use. Absent means no."""
    word = str(value).strip().lower()
    if word in ("1", "1.0", "true", "yes"):
        return True
    if word in ("0", "0.0", "false", "no", "none", "", "unspecified"):
        return False
    raise InputError(f"{place} must be 0 or 1, not {str(value)[:40]!r}")
