"""A step at a glance, for the strip and the diagram: its thumbnail, its time and one count."""

import re
from collections.abc import Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass
from string import Formatter

import numpy as np

from algorithms.boxes import Detections
from algorithms.pipeline import Cancelled, Run, named_arrays
from gui.shell.outline import Outline
from gui.shell.sheets import Page
from gui.shell.workers import error_text
from gui.views import Layer, number, plural
from gui.views.flow import Miniature
from gui.views.formula import duration

_FIGURE = re.compile(r"(−?[\d,.]+%?(?: (?:×|\+|of) [\d,]+)*)?\s*(.*)", re.DOTALL)


@dataclass(frozen=True)
class Glimpse:
    step: str
    key: str
    picture: Miniature | None  # None if the step failed, or waits.
    time: str
    count: str
    waits: bool = False  # To be opened, because it is slow.
    error: str = ""

    @property
    def layers(self) -> Sequence[Layer]:
        return self.picture.layers if self.picture else ()

    @property
    def figure_and_words(self) -> tuple[str, str]:
        parts = _FIGURE.fullmatch(self.count)
        assert parts
        return parts[1] or "", parts[2]


def glimpse_key(run: Run, step: str) -> str:
    """A thumbnail may show the picture, although its step does not read it."""
    return run.keys.get(step, "") + run.keys.get("input", "")


def glimpse_of(run: Run, step: str, page: Page, outline: Outline) -> Glimpse:  # worker thread
    key = glimpse_key(run, step)
    if outline.waits(run, step):
        return Glimpse(step, key, None, "", "click to train", waits=True)
    try:
        time, picture = duration(run.seconds(step)), Miniature(page.thumbnail(run))
    except Cancelled:
        raise
    except Exception as error:  # The step's own page says more.
        return Glimpse(step, key, None, "no result", "no result", error=error_text(error))
    if (template := outline.plan.counts.get(step)) is not None:
        with suppress(AttributeError, LookupError):  # A user's step may share a name with ours.
            return Glimpse(step, key, picture, time, fill_count(template, run[step]))
    return Glimpse(step, key, picture, time, _general_count(run[step]))


def fill_count(template: str, result: object) -> str:
    """Fill in a result's fields: `{boxes:box}` gives "845 boxes", and `{maps:shape}` "13 × 13"."""
    return _Counter().vformat(template, (result,), {})


class _Counter(Formatter):
    def get_value(
        self, key: int | str, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> object:
        return args[key] if isinstance(key, int) else getattr(args[0], key)

    def format_field(self, value: float | str | Sized, format_spec: str) -> str:
        if isinstance(value, str):
            return value
        if format_spec == "shape":
            return _shape(np.asarray(value).shape)
        amount = len(value) if isinstance(value, Sized) else value
        if format_spec == "%":
            return f"{amount:.0%}"
        return plural(int(amount), format_spec) if format_spec else number(amount)


def _general_count(result: object) -> str:
    """Count its boxes, if it has any; else give the shape of its largest array."""
    if isinstance(found := getattr(result, "detections", None), Detections):
        return plural(len(found), "box")
    arrays = {name: array for name, array in named_arrays(result).items() if array.ndim}
    for name, array in arrays.items():
        if name.endswith("boxes") and array.shape[-1] == 4:
            return plural(array.size // 4, "box")
    if not arrays:
        return ""
    return f"{_shape(max(arrays.values(), key=np.size).shape)} values"


def _shape(sides: Sequence[int]) -> str:
    return " × ".join(f"{side:,}" for side in sides)
