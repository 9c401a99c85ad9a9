"""Command lines whose words are in the wrong places, which the parser would misread."""

import os
import shlex
from difflib import get_close_matches

from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import InputError
from algorithms.registry import ONNX, is_onnx, method_names

_METHOD_FIRST = ("detect", "explain", "trace")


def refuse_slips(arguments: list[str], commands: tuple[str, ...]) -> None:
    """`arguments` begin with the command."""
    command, first = [*arguments, ""][:2]
    if command in _METHOD_FIRST and first not in method_names():
        if is_onnx(first):
            raise InputError(
                f"a model is no METHOD: detscope {command} {ONNX} FILE --model {shlex.quote(first)}"
            )
        if first == "--method" or (_is_file(first) and not first.lower().endswith(".py")):
            raise InputError(
                f"the METHOD comes first, as in: detscope {command} hog FILE; "
                "`detscope methods` lists them"
            )
    elif command == "window" and not _is_file(first):
        if first in method_names(labs=True):
            raise InputError(f"{first} is a method: detscope --method {first}")
        if not first.startswith("-") and (close := get_close_matches(first, commands, 1, 0.75)):
            raise InputError(f"{first}: no such file, sample or command; did you mean {close[0]}?")


def _is_file(word: str) -> bool:
    return word in SAMPLES or os.path.exists(word)  # noqa: PTH110 - Path's may raise.
