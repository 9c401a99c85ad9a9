"""A method is a graph of named steps, and a run is a method on one picture, computed on demand.

They stand together because each is written in terms of the other: a step's report reads a run.
"""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, TypeVar, overload

from algorithms.pipeline.arrays import Array, size_in_bytes
from algorithms.pipeline.cache import SHARED_CACHE, Cache, Computed
from algorithms.pipeline.clock import Stopwatch
from algorithms.pipeline.errors import InputError
from algorithms.pipeline.events import EventLog
from algorithms.pipeline.exercises import Exercise
from algorithms.pipeline.graph import Key, Node
from algorithms.pipeline.identity import fingerprint
from algorithms.pipeline.models import Models
from algorithms.pipeline.parameters import (
    Parameter,
    Real,
    Settings,
    Value,
    resolve_settings,
    unknown,
)
from algorithms.pipeline.progress import checkpoint
from algorithms.pipeline.reports import Report
from algorithms.pipeline.sources import PICTURE_PATH, Source

T = TypeVar("T")
ABSENT = Source.of(None)
Role = Literal["candidates", "features", "classifier", "suppression"]


@dataclass(frozen=True)
class Step:
    """A stage in its place: `stage(*inputs, **parameters)` gives a frozen dataclass.

    A result that is empty for a reason (no window fits) gives that reason in a `note` field.
    """

    node: Node  # From `Key.made_by`. Its inputs are earlier steps, or sources such as PICTURE.
    parameters: tuple[Parameter, ...] = ()
    _: KW_ONLY
    # What became here of the object in a box, which is in pixels of the input step's picture.
    # The third argument is its class as the model spells it, or None if any class will do.
    report: Callable[[Run, Array, str | None], Report] | None = None
    events: Callable[[Run], EventLog] | None = None
    role: Role | None = None  # Its place in the frame that the classic detectors share.
    # How many candidates it looked at, and a noun. Classifiers need not say.
    examined: Callable[[Run], tuple[int, str]] | None = None
    # The code to read beside the paper, where the stage only hands on to it or to a kernel.
    plain: tuple[Callable[..., object], ...] = ()
    # False if it takes only the size of its inputs' pictures, which then need not be kept for it.
    reads_pixels: bool = True

    @property
    def name(self) -> str:
        return self.node.name


@dataclass(frozen=True)
class Cutoff:
    """The parameter that drops weak detections: it keeps scores from its value + `offset` up."""

    parameter: str
    lowest: float  # Evaluation goes down to this value.
    offset: float = 0
    unit: str = "score"


@dataclass(frozen=True)
class Method:
    """A graph of `steps` in teaching order. Commands know it by `name`; `Run` computes it."""

    name: str
    title: str
    steps: tuple[Step, ...]  # A detector starts with "input", and has a step named "result".
    _: KW_ONLY
    models: Models | None = None
    cutoff: Cutoff | None = None
    staged: bool = False  # Do its events say how many stages a window passed?
    presets: Mapping[str, Settings] = field(default_factory=dict)
    exercises: tuple[Exercise, ...] = ()  # Pieces of it for `detscope check`.
    # Python that gets the same from OpenCV, given all settings, the model and the picture's file.
    # Raises InputError, naming the setting, where OpenCV has no equivalent.
    opencv_call: Callable[[Settings, str, str], str] | None = None
    # Are its classes known only from its boxes? Its classifier's result then has `detections`,
    # and perhaps all the `classes`. Without those, it is taken to know every class.
    open_classes: bool = False
    # What a lecture carries in place of the model's files: one file's name and content.
    excerpt: Callable[[Run], tuple[str, bytes]] | None = None
    # In a batch these replace the steps of their names. They spare what only a lesson looks at.
    shortcuts: tuple[Step, ...] = ()

    def __post_init__(self) -> None:
        for place, step in enumerate(self.steps):
            if late := {step.name, *step.node.inputs} & {*self.step_names[place + 1 :]}:
                raise InputError(f"{self.name}: step {late.pop()} comes twice, or too late")

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for step in self.steps for parameter in step.parameters}

    @cached_property
    def step_names(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.steps)

    @cached_property
    def source_names(self) -> frozenset[str]:
        inputs = frozenset(name for step in self.steps for name in step.node.inputs)
        return inputs - {*self.step_names}

    @cached_property
    def lean(self) -> Method:
        """The method with its shortcuts, which has the same parameters and the same "result"."""
        own = {step.name: step for step in self.shortcuts}
        steps = tuple(own.get(step.name, step) for step in self.steps)
        return replace(self, steps=steps, shortcuts=()) if own else self

    def step(self, name: str) -> Step:
        if name not in self.step_names:
            raise unknown("step", name, self.step_names)
        return self.steps[self.step_names.index(name)]

    def slider(self, name: str) -> Real:
        """Give a parameter that is known to be a number."""
        parameter = self.parameters[name]
        assert isinstance(parameter, Real)
        return parameter

    def model_source(
        self, name_or_file: str | None, names: Path | None = None
    ) -> dict[str, Source]:
        """Give the source "model", if the method has one: its default, unless another is named."""
        if name_or_file and not self.models:
            raise InputError(f"--model: {self.name} has no model")
        if names and not (self.models and self.models.named):
            raise InputError(f"--model-names: {self.name} takes no list of class names")
        return {"model": self.models.load(name_or_file, names)} if self.models else {}

    def lineage(self, name: str) -> tuple[Step, ...]:
        """Give a step and all that it depends on, in teaching order."""
        wanted = {self.step(name).name}
        for step in reversed(self.steps):
            if step.name in wanted:
                wanted.update(step.node.inputs)
        return tuple(step for step in self.steps if step.name in wanted)


class Run:
    """One method on one picture with one set of settings.

    `run["scan"]` computes that step, and what it needs, unless a run has done so before. With the
    step's `Key`, as in `run[SCAN]`, the result is typed. A run never changes its settings, so any
    thread may use it; `changed` gives a new one.

    Parameters
    ----------
    method : Method
        From `algorithms.registry.get_method`, or one's own.
    sources : mapping
        "picture" is a uint8 array, (rows, cols, 3) RGB or (rows, cols) grey. "model" defaults to
        the method's own. Each is a bare value or a `Source`.
    settings : mapping, optional
        Values for any of `method.parameters`; the others keep their defaults.
    """

    def __init__(
        self,
        method: Method,
        sources: Mapping[str, object],
        settings: Mapping[str, object] | None = None,
        cache: Cache = SHARED_CACHE,
    ) -> None:
        self.method = method
        self.cache = cache
        self.sources = dict.fromkeys(method.source_names, ABSENT) | _wrapped(sources)
        self._note_picture_path()
        if method.models and "model" not in sources:
            self.sources["model"] = method.models.load()
        given = settings or {}
        implied = implied_settings(self.sources.get("model"), given)
        self.settings = resolve_settings(method.parameters, {**self.defaults, **implied, **given})
        stages = {step.name: step.node.stage for step in method.steps}
        self._stages = {name: fingerprint((type(each), each)) for name, each in stages.items()}
        self.keys = self._keys()
        self._held: dict[str, Computed] = {}  # By key: ours even once the cache forgets them.
        self._events: dict[str, EventLog] = {}

    def __repr__(self) -> str:
        names = [source.name for source in self.sources.values() if source.name]
        changes = [f"{name}={value!r}" for name, value in self.changes.items()]
        return f"Run({', '.join([self.method.name, *names, *changes])})"

    def changed(
        self,
        settings: Mapping[str, object] | None = None,
        sources: Mapping[str, object] | None = None,
    ) -> Self:
        """Give a run with some settings or sources replaced. It keeps every unaffected result."""
        other = copy.copy(self)
        other.sources = self.sources | _wrapped(sources or {})
        other._note_picture_path()
        other.settings = resolve_settings(
            self.method.parameters, self.settings | {**(settings or {})}
        )
        other.keys = other._keys()
        other._held = {key: self._held[key] for key in other.keys.values() if key in self._held}
        other._events = {}
        return other

    @property
    def weight(self) -> int:
        """The bytes of the results that it keeps alive."""
        return size_in_bytes([each.value for each in list(self._held.values())])

    def lightened(self, limit: int = 16 << 20) -> Self:
        """Give the same run without its results of over `limit` bytes, to keep it around."""
        other = copy.copy(self)
        held, other._events = list(self._held.items()), {}
        other._held = {key: each for key, each in held if size_in_bytes(each.value) <= limit}
        return other

    @overload
    def __getitem__(self, name: Key[T]) -> T: ...
    @overload
    def __getitem__(self, name: str) -> Any: ...
    def __getitem__(self, name: str) -> object:
        """Give a source's value or a step's result."""
        return self.sources[name].value if name in self.sources else self._computed(name).value

    def events(self, name: str) -> EventLog:
        """Give the decisions of a step that declares them."""
        if name not in self._events:
            derive = self.method.step(name).events
            assert derive, f"step {name} has no events"
            self._events[name] = derive(self)
        return self._events[name]

    def is_ready(self, name: str) -> bool:
        return self.keys[name] in self._held

    def seconds(self, name: str) -> float:
        """What a step took when it was computed."""
        return self._computed(name).seconds

    def total_seconds(self, name: str = "result") -> float:
        """What a step and all before it would take with nothing cached."""
        return sum(self.seconds(step.name) for step in self.method.lineage(name))

    def note(self, name: str = "result") -> str:
        """Say why a step is empty, if it or a step before it knows."""
        notes = (getattr(self[step.name], "note", "") for step in self.method.lineage(name))
        return next(filter(None, notes), "")

    @property
    def changes(self) -> dict[str, Value]:
        """The settings that differ from their defaults."""
        defaults = self.defaults
        return {name: value for name, value in self.settings.items() if value != defaults[name]}

    @property
    def defaults(self) -> dict[str, Value]:
        """The declared defaults, except where the model names settings of its own."""
        declared = {name: each.default for name, each in self.method.parameters.items()}
        return declared | getattr(self.sources.get("model", ABSENT).value, "own_settings", {})

    def _computed(self, name: str) -> Computed:
        step = self.method.step(name)
        key = self.keys[name]
        computed = self._held.get(key) or self.cache.get(key)
        if computed is None:
            inputs = [self[earlier] for earlier in step.node.inputs]
            checkpoint()
            computed = self.cache.flights.once(key, lambda: self._compute(step, inputs))
        self._held[key] = computed
        return computed

    def _compute(self, step: Step, inputs: list[object]) -> Computed:
        key = self.keys[step.name]
        if computed := self._held.get(key) or self.cache.get(key):  # By another thread, meanwhile.
            return computed
        keywords = {p.name: self.settings[p.name] for p in step.parameters}
        stopwatch = Stopwatch()
        with stopwatch.running():
            value = step.node.stage(*inputs, **keywords)
        computed = self._held[key] = Computed(value, stopwatch.seconds)
        self.cache.put(key, computed)
        return computed

    def _note_picture_path(self) -> None:
        if PICTURE_PATH in self.sources:
            file = self.sources["picture"].file
            self.sources[PICTURE_PATH] = Source.of(file and file.absolute())

    def _keys(self) -> dict[str, str]:
        keys = {name: source.key for name, source in self.sources.items()}
        for step in self.method.steps:
            identity = (
                self._stages[step.name],
                [keys[name] for name in step.node.inputs],
                [(parameter.name, self.settings[parameter.name]) for parameter in step.parameters],
            )
            keys[step.name] = hashlib.sha256(repr(identity).encode()).hexdigest()
        return keys


def implied_settings(model: Source | None, settings: Mapping[str, object]) -> Settings:
    """Give the defaults that follow from other settings, as thresholds do from an ONNX layout."""
    implied_by = getattr(model and model.value, "implied_by", None)
    return implied_by(settings) if implied_by else {}


def _wrapped(sources: Mapping[str, object]) -> dict[str, Source]:
    return {name: v if isinstance(v, Source) else Source.of(v) for name, v in sources.items()}
