"""Which parameters a search varies, and over what."""

from dataclasses import dataclass

import numpy as np

from algorithms.boxes.result import RESULT
from algorithms.evaluation.replay import late_parameters
from algorithms.pipeline import (
    Choice,
    Flag,
    Integer,
    Method,
    Parameter,
    Real,
    Settings,
    Step,
    Value,
)
from algorithms.pipeline.picture import INPUT

_MOST_OPTIONS = 5  # A longer list, such as of ONNX layouts, has one right answer.
_OWN_SIZE = ("short_side", "side")  # A network resizes the picture itself.
_SUPPRESSION = ("overlap", "per_class")


@dataclass(frozen=True)
class Dimension:
    parameter: Parameter
    rungs: tuple[Value, ...]  # Values to step through. Numbers rise.
    span: tuple[float, float] | None  # For a number that may lie between the rungs too.
    late: bool

    def beside(self, value: Value) -> list[Value]:
        """Give the values to try next. A late one is cheap, so all of its rungs are."""
        if self.span is None or self.late:
            return [each for each in self.rungs if each != value]
        above = [each for each in self.rungs if float(each) > float(value)]
        below = [each for each in self.rungs if float(each) < float(value)]
        return [*above[:1], *below[-1:]]


def search_space(method: Method, start: Settings, defaults: Settings) -> dict[str, Dimension]:
    """Give the parameters that matter, the late ones first, without the threshold.

    Any other that the user has changed may only go back to its default: a model was trained with
    its features as they are.
    """
    late, steps = late_parameters(method), method.lineage(RESULT)
    cutoff = method.cutoff.parameter if method.cutoff else ""
    own = [each for step in steps[1:] for each in step.parameters if each.name != cutoff]
    says_which = any(each.main for each in own if each.name not in late)
    space = {}
    for step in (*steps[1:], steps[0]):
        for parameter in step.parameters:
            name, values = parameter.name, (start[parameter.name], defaults[parameter.name])
            if name == cutoff or not _is_safe(method, parameter, name in late, step):
                continue
            if _matters(method, step, parameter, says_which):
                space[name] = _whole(parameter, *values, name in late)
            elif values[0] != values[1]:
                space[name] = Dimension(parameter, values, None, name in late)
    return dict(sorted(space.items(), key=lambda each: (not each[1].late, each[0] != "scale")))


def _is_safe(method: Method, parameter: Parameter, late: bool, step: Step) -> bool:
    """Of a user's function only numbers are tried unasked: a flag of it may be `save` or `show`."""
    if isinstance(parameter, Real):
        return True
    ours = late or step.name == INPUT or not method.open_classes
    return ours and isinstance(parameter, Choice | Flag)


def _matters(method: Method, step: Step, parameter: Parameter, says_which: bool) -> bool:
    if step.name == INPUT:
        return parameter.name == "scale" and not method.parameters.keys() & set(_OWN_SIZE)
    if isinstance(parameter, Real):
        places_windows = step.role == "candidates" and parameter.default != 0
        return parameter.main or places_windows or not (says_which or step.role == "suppression")
    few = not isinstance(parameter, Choice) or len(parameter.options) <= _MOST_OPTIONS
    return few and (parameter.main or parameter.name in _SUPPRESSION)


def _whole(parameter: Parameter, start: Value, default: Value, late: bool) -> Dimension:
    if not isinstance(parameter, Real):
        options = parameter.options if isinstance(parameter, Choice) else (False, True)
        return Dimension(parameter, options, None, late)
    low, high = parameter.travel
    if (low, high) == (0, 1):
        spread = np.linspace(0.1, 1, 10)
    elif not default:
        spread = low + (high - low) * np.array([1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4])
    elif 1 < low < 2:  # A ratio between levels: what counts is how far it is above 1.
        spread = 1 + (float(default) - 1) * 2.0 ** np.arange(-1, 4)
    elif isinstance(parameter, Integer) and parameter.step == 1:
        spread = float(default) * 2.0 ** np.arange(-2, 3)
    else:
        spread = float(default) * 2.0 ** np.linspace(-1, 1, 5)
    rungs = sorted({float(start), float(default), *map(parameter.snap, spread.clip(low, high))})
    span = min(low, rungs[0]), max(high, rungs[-1])
    return Dimension(parameter, tuple(map(parameter.parse, rungs)), span, late)
