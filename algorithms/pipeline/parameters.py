"""Declared parameters. Sliders, `--set`, validation and the reference all come from these."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from difflib import get_close_matches
from typing import Any

from algorithms.pipeline.errors import InputError

Value = bool | int | float | str
Settings = Mapping[str, Value]

_PER_DECADE = 20  # positions of a logarithmic slider
_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Idle:
    """A state in which a parameter changes nothing."""

    reason: str  # It follows "No effect: ".
    when: Callable[[Mapping[str, Any]], object]  # Given the settings and the sources, by name.


@dataclass(frozen=True)
class Parameter(ABC):
    name: str
    default: Value
    help: str  # One line.
    _: KW_ONLY
    title: str = ""  # Its plain name, for people. Left out, it is made from `name`.
    main: bool = False  # Is it one of the few that change the result most?
    idle: Idle | None = None

    def __post_init__(self) -> None:
        if not self.title:
            object.__setattr__(self, "title", self.name.replace("_", " ").strip().capitalize())

    @property
    def tooltip(self) -> str:
        return f"{self.help}\n--set {self.name}=…  takes {self.allowed}"

    @property
    @abstractmethod
    def allowed(self) -> str:
        """The values that it takes, in words."""

    @abstractmethod
    def _convert(self, text: str) -> Value | None:
        """Read a value, or give None if it is not allowed."""

    def parse(self, value: object) -> Value:
        """Check a value, given as itself or as typed, and return it in the parameter's type."""
        parsed = self._convert(str(value).strip().lower())
        if parsed is None:
            raise InputError(f"{self.name} must be {self.allowed}, not '{value}'")
        return parsed


@dataclass(frozen=True)
class Real(Parameter):
    """A number from `low` to `high`, with a slider. The stage gets it as the keyword `name`."""

    default: float
    _: KW_ONLY
    low: float
    high: float
    step: float = 0.01  # One notch of the slider. Typed values may lie between notches.
    unit: str = ""
    logarithmic: bool = False  # Does the slider move by ratios? From 0 it jumps to ten notches.
    usual: tuple[float, float] | None = None  # The values that people use, if not all of them.

    @property
    def travel(self) -> tuple[float, float]:
        """The ends of its slider. Typing reaches the rest."""
        low, high = self.usual or (self.low, self.high)
        return max(low, self.low), min(high, self.high)

    @property
    def allowed(self) -> str:
        return f"a number from {self.low:g} to {self.high:g}"

    def _convert(self, text: str) -> float | None:
        number = _number(text)
        return number if number is not None and self.low <= number <= self.high else None

    def within(self, number: float) -> float:
        """Move a number to the nearest notch of the slider, whatever else may be typed."""
        return self.snap(min(max(number, self.low), self.high))

    def snap(self, number: float) -> float:
        """Move a number to the nearest notch in range."""
        notch = round(round(number / self.step) * self.step, 10)
        return min(max(notch, self.low), self.high)

    def slider_position(self, number: float) -> int:
        if not self.logarithmic:
            return round(number / self.step)
        least = self.low or 9 * self.step
        return round(math.log10(max(number, least)) * _PER_DECADE)

    def at_slider(self, position: int) -> float:
        if self.logarithmic and position <= self.slider_position(self.low):
            return self.snap(self.low)
        if self.logarithmic:
            return self.snap(float(f"{10 ** (position / _PER_DECADE):.2g}"))
        return self.snap(position * self.step)

    def notch_below(self, number: float) -> float:
        return self.snap(math.floor(number / self.step + 1e-9) * self.step)

    def notch_above(self, number: float) -> float:
        return self.snap(math.ceil(number / self.step - 1e-9) * self.step)


@dataclass(frozen=True, kw_only=True)
class Integer(Real):
    step: float = 1

    @property
    def allowed(self) -> str:
        return f"a whole number from {self.low:g} to {self.high:g}"

    def _convert(self, text: str) -> int | None:
        number = super()._convert(text)
        return int(number) if number is not None and number.is_integer() else None

    def snap(self, number: float) -> int:
        return int(super().snap(number))


@dataclass(frozen=True)
class OpenReal(Real):
    """Its range is only the slider's: any number may be typed or set."""

    @property
    def allowed(self) -> str:
        return "a number"

    def _convert(self, text: str) -> float | None:
        number = _number(text)
        return number if number is not None and math.isfinite(number) else None

    def snap(self, number: float) -> float:
        return round(round(number / self.step) * self.step, _decimals(self.step))


@dataclass(frozen=True, kw_only=True)
class OpenInteger(OpenReal, Integer):
    """Whole numbers stay whole. A fraction may be typed too, since `radius=3` may take 2.5."""

    step: float = 1

    def _convert(self, text: str) -> float | None:  # type: ignore[override]
        number = OpenReal._convert(self, text)
        if number is None or not number.is_integer():
            return number
        return int(text) if text.isdecimal() else int(number)

    def snap(self, number: float) -> int:
        return int(OpenReal.snap(self, number))


@dataclass(frozen=True)
class Text(Parameter):
    default: str

    @property
    def allowed(self) -> str:
        return "text"

    def _convert(self, text: str) -> str:
        return text

    def parse(self, value: object) -> str:
        return str(value)  # With its case and its spaces.


@dataclass(frozen=True)
class Choice(Parameter):
    default: str
    _: KW_ONLY
    options: tuple[str, ...]

    @property
    def allowed(self) -> str:
        return "one of " + ", ".join(self.options)

    def _convert(self, text: str) -> str | None:
        return next((option for option in self.options if option.lower() == text), None)


@dataclass(frozen=True)
class Flag(Parameter):
    default: bool

    @property
    def allowed(self) -> str:
        return "true or false"

    def _convert(self, text: str) -> bool | None:
        return _TRUTH.get(text)


def resolve_settings(
    parameters: Mapping[str, Parameter], changes: Mapping[str, object]
) -> dict[str, Value]:
    """Give every parameter a value: the checked one in `changes`, or else its default."""
    for name in changes:
        if name not in parameters:
            raise unknown("parameter", name, parameters)
    return {
        name: parameter.parse(changes.get(name, parameter.default))
        for name, parameter in parameters.items()
    }


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Build the error for a mistyped name, with the likeliest meaning or else all the choices."""
    names = list(known)
    close = get_close_matches(name, names, n=1, cutoff=0.75)
    hint = f"did you mean {close[0]}?" if close else "choose from " + ", ".join(names)
    return InputError(f"unknown {kind} '{name}'; {hint}")


def as_text(value: Value) -> str:
    """Spell a value as `--set` reads it."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _number(text: str) -> float | None:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return None


def _decimals(step: float) -> int:
    return max(10, 1 - math.floor(math.log10(step)))
