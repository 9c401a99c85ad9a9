"""From a function's keywords to parameters, and from their values back."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from algorithms.pipeline import Flag, Parameter, Value
from algorithms.pipeline.parameters import OpenInteger, OpenReal, Text

PREFIX = "own_"  # for a keyword that has the name of one of our settings
_MOST_NOTCHES = 10_000


@dataclass(frozen=True)
class Keyword:
    name: str  # The function's. The parameter's may differ.
    parameter: Parameter
    literal: bool  # Does its text stand for a Python value, such as None or a list?


def declare(described: Sequence[Mapping[str, Any]], ours: Collection[str]) -> tuple[Keyword, ...]:
    """Give a parameter for each keyword that the child has described."""
    taken, keywords = {*ours, *(each["name"] for each in described)}, []
    for each in described:
        name, about = each["name"], ""
        if name in ours:
            about = f"The function's own {name}. "
            while name in taken:
                name = PREFIX + name
        parameter = _parameter(name, each["default"], each["literal"], about)
        keywords.append(Keyword(each["name"], replace(parameter, main=True), each["literal"]))
    return tuple(keywords)


def order_for(keywords: Sequence[Keyword], settings: Mapping[str, Value]) -> dict[str, Any]:
    """Only what was changed is passed, so that the others keep their very defaults."""
    order: dict[str, Any] = {"keywords": {}, "literals": {}}
    for each in keywords:
        if (value := settings[each.parameter.name]) != each.parameter.default:
            order["literals" if each.literal else "keywords"][each.name] = value
    return order


def _parameter(name: str, default: Value, literal: bool, about: str) -> Parameter:
    if isinstance(default, bool):
        return Flag(name, default, about or "A keyword of the function.")
    if isinstance(default, str):
        kind = "None, a number, a list or text, as in Python." if literal else "Any text."
        return Text(name, default, about + kind)
    about += "The range is a guess: type any number."
    if isinstance(default, int):
        high = max(4 * abs(default), 10)
        low = -high if default < 0 else min(default, 1)
        is_side = 256 <= default <= 4096 and not default % 32  # Networks want multiples of 32.
        step = 32 if is_side else 1
        if is_side:
            low = step
        elif high > _MOST_NOTCHES:
            step = 10 ** (len(str(high)) - 4)
        return OpenInteger(name, default, about, low=low, high=high, step=step)
    size = abs(default)
    top = 1.0 if size == 0 or 0.01 <= size < 1 else float(f"{4 * size:.1g}")
    notch = 10.0 ** (math.floor(math.log10(top)) - 2)
    return OpenReal(name, default, about, low=-top if default < 0 else 0, high=top, step=notch)
