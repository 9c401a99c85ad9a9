"""Numbers and formulas as text. A formula is simple HTML, its terms tinted by `tint`."""

import html
import math
import re
from itertools import pairwise
from typing import SupportsFloat

from gui.views.theme import theme

_THEN = "<!--then-->"
# A term ends before any of these marks. Tinted text is matched only so that it is passed over.
_BREAKS = re.compile(rf"<b\b.*?</b>|({_THEN}|&emsp;| → )")


def number(value: SupportsFloat, decimals: int | None = None, *, sign: bool = False) -> str:
    """Write a number with a true minus sign; by default with about three significant digits."""
    value = float(value)
    if decimals is None:
        whole = not math.isfinite(value) or value.is_integer()
        decimals = 0 if whole else min(max(2 - math.floor(math.log10(abs(value))), 0), 5)
    return f"{value:{'+' if sign else ''}z,.{decimals}f}".replace("-", "−")


def telling_apart(first: float, second: float, least: int = 2) -> int:
    """Give as many decimals as it takes for two unequal numbers to look unequal."""
    enough = (n for n in range(least, 7) if number(first, n) != number(second, n))
    return next(enough, least)


def plural(count: int, noun: str) -> str:
    endings = {"person": "people"}
    many = endings.get(noun) or noun + ("es" if noun.endswith(("x", "s", "ch")) else "s")
    return f"{count:,} {noun if count == 1 else many}"


def tint(term: str | SupportsFloat, role: str) -> str:
    """Colour a number, or plain text, like the thing on screen that it came from."""
    text = html.escape(term) if isinstance(term, str) else number(term)
    return f'<b class="{role}">{text}</b>'


def terms(*parts: str) -> str:
    """Join the terms that builds bring in one by one. `&emsp;` and ` → ` start one too."""
    return _THEN.join(parts)


def terms_of(formula: str) -> list[str]:
    starts = [0, *(mark.start() for mark in _BREAKS.finditer(formula) if mark[1]), len(formula)]
    parts = [""]
    for start, end in pairwise(starts):
        if _BREAKS.sub(lambda mark: "" if mark[1] else mark[0], parts[-1]).strip():
            parts.append("")
        parts[-1] += formula[start:end]
    return parts if formula else []


def unseen(term: str) -> str:
    """Keep a term's room, so that the others hold still when it comes."""
    bare = re.sub(r' class="\w+"', "", term)
    return f'<span style="color:transparent">{bare}</span>'


def themed(formula: str) -> str:
    """Give a formula's tints the colours of the theme, as rich text for Qt."""
    coloured = re.sub(r'class="(\w+)"', lambda role: f'style="color:{theme.ink(role[1])}"', formula)
    # Qt drops wide spaces, and the space after a comment.
    return coloured.replace("&emsp;", "&nbsp;" * 6).replace(_THEN, "")


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "<1 ms"
