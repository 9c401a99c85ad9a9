"""A method as a whole: its phases, the arrows between its steps, and what is new in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from algorithms.pipeline import InputError, Method, Run
from algorithms.pipeline.picture import INPUT

DIAGRAM = "diagram"  # It is opened, stored and rendered like a step, but computes nothing itself.
GENERAL_PHASES = 3  # at most, for a method that declares none
_TINTS = ("tint2", "tint1", "tint3", "tint4")
_CHOOSING = ("threshold", "nms", "result")


@dataclass(frozen=True)
class Phase:
    name: str
    steps: Sequence[str]
    text: str = ""  # one sentence
    training: bool = False
    aside: bool = False  # Does it only look at the method? Then it has no number.
    slow: bool = False  # Its steps are not computed until they are opened.

    @property
    def apart(self) -> bool:
        return self.training or self.aside


@dataclass(frozen=True)
class Changes:
    since: str  # the method before
    text: str
    new: Mapping[str, str] = field(default_factory=dict)  # by step, a sentence
    changed: Mapping[str, str] = field(default_factory=dict)
    gone: Sequence[str] = ()


@dataclass(frozen=True)
class Plan:
    """What a lesson's file declares. All of it is optional; docs/extending.md has the format."""

    phases: Sequence[Phase] = ()
    changes: Changes | None = None
    counts: Mapping[str, str] = field(default_factory=dict)
    inputs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    funnel: Sequence[str] = ()
    title: str = "The whole method"
    text: str = (
        "Each part is one step, with what it has just made of this picture. "
        "An arrow brings a step what it needs."
    )

    @classmethod
    def read(cls, files: Sequence[Mapping[str, Any]], name: str) -> Self:
        """The last file is the lesson's own. From the others it borrows only counts."""
        own = files[-1]
        counts = {
            step: count
            for file in files
            for step, count in file.get("diagram", {}).get("counts", {}).items()
        }
        try:
            return cls(
                [Phase(**each) for each in own.get("phases", ())],
                Changes(**own["changes"]) if "changes" in own else None,
                **{**own.get("diagram", {}), "counts": counts},
            )
        except TypeError as error:
            raise InputError(f"the text of {name}: {error}") from error


@dataclass(frozen=True)
class Outline:
    method: Method
    plan: Plan
    names: Mapping[str, str]  # of the steps, short
    titles: Mapping[str, str]
    before: str  # The title of the method that its changes refer to, if that is registered.

    @cached_property
    def phases(self) -> list[Phase]:
        """Each step is in one. A step that none lists joins the step before it."""
        declared = self.plan.phases or _general_phases(self.method)
        members = [[x for x in each.steps if x in self.method.step_names] for each in declared]
        group, place = members[0], 0
        for step in self.method.step_names:
            if home := next((each for each in members if step in each), None):
                group = home
            else:
                group.insert(place, step)
            place = group.index(step) + 1
        phases = zip(declared, members, strict=True)
        return [replace(phase, steps=steps) for phase, steps in phases if steps]

    @cached_property
    def steps(self) -> list[str]:
        return [step for phase in self.phases for step in phase.steps]

    @cached_property
    def stops(self) -> list[str]:
        """All that the page keys go through."""
        return [DIAGRAM, *self.steps] if has_diagram(self.method) else self.steps

    @cached_property
    def arrows(self) -> list[tuple[str, str]]:
        """The graph's edges, without those that a longer way implies.

        Of those, the first from each step that leaps a phase stays: it shows a shared result.
        Most steps read the picture, so that never counts as news.
        """
        inputs = {
            step.name: [
                name
                for name in self.plan.inputs.get(step.name, step.node.inputs)
                if name in self.steps
            ]
            for step in self.method.steps
        }
        above: dict[str, set[str]] = {}
        for step, direct in inputs.items():
            above[step] = {*direct}.union(*(above.get(each, ()) for each in direct))
        arrows: list[tuple[str, str]] = []
        for before, phase in zip([self.phases[0], *self.phases], self.phases, strict=False):
            reached = {INPUT, *before.steps, *phase.steps}
            for step in phase.steps:
                for start in inputs[step]:
                    implied = any(start in above[other] for other in inputs[step])
                    shared = start not in reached and not phase.apart
                    if not implied or shared or step in self.plan.inputs:
                        arrows.append((start, step))
                        reached.add(start)
        return arrows

    def role(self, phase: Phase) -> str:
        """A phase has the same tint in the strip, the diagram and its formula."""
        return "neutral" if phase.apart else _TINTS[self.phases.index(phase) % len(_TINTS)]

    def waits(self, run: Run, step: str) -> bool:
        """Would computing this step start slow training that nobody has asked for?"""
        slow = {name for phase in self.phases if phase.slow for name in phase.steps}
        needed = (each.name for each in self.method.lineage(step) if each.name in slow)
        return any(not (run.is_ready(name) or run.cache.get(run.keys[name])) for name in needed)


def has_diagram(method: Method) -> bool:
    """A user's own step of that name comes first."""
    return len(method.steps) > 1 and DIAGRAM not in method.step_names


def first_stop(method: Method) -> str:
    return DIAGRAM if has_diagram(method) else method.step_names[0]


def checked_stop(method: Method, name: str) -> str:
    """Give the name back if it is a step's or the diagram's, and else say what there is."""
    return name if name == first_stop(method) else method.step(name).name


def step_behind(method: Method, stop: str) -> str:
    """For tools that need a real step: the diagram stands for the first."""
    return stop if stop in method.step_names else method.step_names[0]


def _general_phases(method: Method) -> list[Phase]:
    names = method.step_names
    if "result" not in names:
        return [Phase("Steps", names)]
    detecting = [step.name for step in method.lineage("result")]
    split = next(place for place, name in enumerate(detecting) if name in _CHOOSING)
    others = [name for name in names if name not in detecting]
    return [
        Phase("Candidates", detecting[:split], "From the picture to boxes with scores."),
        Phase("Choice", detecting[split:], "From those boxes to the ones that are reported."),
        Phase("Aside", others, "The result does not depend on these.", aside=True),
    ]
