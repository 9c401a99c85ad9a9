"""A lesson: which page shows each step of a method, what it lets the user choose, and its text."""

import inspect
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from algorithms.formats.folders import RESOURCES
from algorithms.formats.samples import title_of
from algorithms.pipeline import Method, Run
from algorithms.registry import ENTRIES, Entry, get_method
from gui.shell.diagram import diagram_page, script_for
from gui.shell.general_page import general_page
from gui.shell.outline import DIAGRAM, Outline, Plan
from gui.shell.sheets import Page
from gui.state.selection import POINT, Declared, frame_of, kinds_of


@dataclass(frozen=True)
class Lesson:
    pages: Mapping[str, Page]  # by step
    sample: str  # Shown until the user chooses a picture; the method must find something in it.
    selection: tuple[Declared, ...] = ()  # Beside the playheads, POINT and the shared pages' own.
    sources: Callable[[], Mapping[str, object]] = dict  # Other sources to start from.
    sample_sources: Callable[[], Mapping[str, object]] = dict  # Those that go with the sample only.
    # Parameters that say how to read one model, which the next model must not inherit.
    model_choices: tuple[str, ...] = ()
    remember: Callable[[Run], None] = lambda run: None  # Keeps them for its file. On a worker.

    def page(self, step: str) -> Page:
        if step == DIAGRAM and step not in self.pages:
            return diagram_page(self.page, outline_of)
        return self.pages.get(step) or general_page(step)

    def declared(self, method: Method) -> dict[str, object]:
        """Give the name and type of all that its selection may hold."""
        stops = (DIAGRAM, *method.step_names)
        shared = [each for step in stops for each in self.page(step).selection]
        return kinds_of([POINT, *map(frame_of, method.step_names), *shared, *self.selection])


@dataclass(frozen=True)
class StepText:
    short: str  # for the strip
    title: str
    text: str  # about two sentences
    invitation: str  # what to try with the mouse
    more: str = ""  # folded away
    paper: str = ""
    latex: str = ""  # The paper's formula.
    builds: Mapping[str, str] = field(default_factory=dict)  # see `builds_of`
    sliders: Sequence[str] | None = None  # for presenter mode; by default the step's first two


@dataclass(frozen=True)
class LessonText:
    title: str
    paper: str
    steps: Mapping[str, StepText]
    roles: Mapping[str, str] = field(default_factory=dict)  # for the overview
    plan: Plan = field(default_factory=Plan)


def get_lesson(name: str) -> Lesson:
    given = ENTRIES[name].lesson
    lesson = resolve_name(given) if isinstance(given, str) else given
    if callable(lesson):
        lesson = lesson(get_method(name, labs=True))
    assert isinstance(lesson, Lesson)
    if DIAGRAM in get_method(name, labs=True).step_names:  # A user's step keeps its name.
        return replace(lesson, pages={DIAGRAM: general_page(DIAGRAM), **lesson.pages})
    return lesson


def lesson_text(name: str) -> LessonText:
    return _text_of(ENTRIES[name])


def lesson_title(name: str) -> str:
    path = ENTRIES[name].text
    ours = isinstance(ENTRIES[name].method, str) and path and path.is_relative_to(RESOURCES)
    return title_of(path) if path and ours else lesson_text(name).title


def outline_of(method: Method) -> Outline:
    text = lesson_text(method.name)
    names = {step: each.short for step, each in text.steps.items()}
    titles = {step: each.title for step, each in text.steps.items()}
    since = text.plan.changes.since if text.plan.changes else ""
    before = lesson_text(since).title if since in ENTRIES else ""
    return Outline(method, text.plan, names, titles, before)


@cache
def _text_of(entry: Entry) -> LessonText:
    """Field by field, a file overrides those that it `borrows`, and they override common.toml."""
    own = _read(entry.text) if entry.text else {}
    paper, fields = own.get("paper", ""), dict[str, dict[str, Any]]()
    shared = [
        _read(RESOURCES / "lessons" / f"{x}.toml") for x in ("common", *own.get("borrows", ()))
    ]
    for file in (*shared, own):
        for step, text in file.get("steps", {}).items():
            fields[step] = fields.get(step, {"paper": file.get("paper", paper)}) | text
    if isinstance(entry.method, Method) or not entry.text:
        method = get_method(entry.name, labs=True)
        if entry.solution or "title" not in own:
            own["title"] = method.title
        for step in method.steps:
            ours = getattr(step.node.stage, "__module__", "").startswith("algorithms.")
            given = fields.get(step.name, {}) if ours else own.get("steps", {}).get(step.name, {})
            fields[step.name] = _from_docstring(step.name, step.node.stage) | given
    steps = {step: StepText(**text) for step, text in fields.items()}
    plan = Plan.read([*shared, own], entry.name)
    invitation = "point at a part to see what it needs and feeds, and click it to open that step."
    whole = StepText(
        "Whole", plan.title, plan.text, invitation, paper=paper, builds=script_for(plan)
    )
    steps.setdefault(DIAGRAM, whole)
    return LessonText(own["title"], paper, steps, own.get("roles", {}), plan)


def _from_docstring(step: str, stage: object) -> dict[str, str]:
    title = step.replace("_", " ").capitalize()
    written = inspect.getdoc(stage) if inspect.isroutine(stage) else ""
    text, _, more = (written or "").partition("\n\n")
    invitation = "move a slider, and point at a map to read its values."
    return {"short": title, "title": title, "text": text, "more": more, "invitation": invitation}


def _read(path: Path) -> dict[str, Any]:
    return dict(_parsed(path.read_text("utf-8-sig")))


_parsed = lru_cache(64)(tomllib.loads)  # Most lessons borrow the same few files.
