"""Everything that must be read before the window can switch lesson, model or picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self

from algorithms.formats.pictures import pictures_in, read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Array, InputError, Run, Source
from algorithms.pipeline.models import NotFetched
from algorithms.registry import get_method
from gui.shell.lesson import Lesson, StepText, get_lesson, lesson_text
from gui.shell.outline import checked_stop, first_stop
from gui.shell.sheets import Page
from gui.state.memory import Memory
from gui.state.picture import OpenPicture
from gui.state.selection import Selection, kinds_of


@dataclass(frozen=True)
class Request:
    """What to change. Whatever is None stays as it is."""

    method: str | None = None
    picture: Path | Array | None = None  # a file, a folder or pasted pixels
    model: str | None = None
    settings: Mapping[str, object] | None = None
    step: str | None = None
    then: Callable[[], None] | None = None
    instead: str | None = None  # The method to open if this one would need a download.
    whole: "Callable[[], Opened] | None" = None  # Gives the entire state, as a scene does.

    def over(self, earlier: "Request") -> "Request":
        """Add to a request that is still being read, unless that was for another method."""
        if self.whole or earlier.whole:
            return self
        if self.method and self.method != earlier.method:
            earlier = Request(picture=earlier.picture)
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        return replace(earlier, **{name: v for name, v in given.items() if v is not None})


@dataclass(frozen=True)
class SceneView:
    """What a lecture's scene shows in place of a step, such as a text slide or a comparison."""

    kind: str
    page: Page
    text: StepText
    picture: Array | None = None  # What the class may see while a question is open.


@dataclass(frozen=True)
class Opened:
    lesson: Lesson
    picture: OpenPicture
    run: Run
    step: str
    selection: Selection = field(default_factory=Selection)
    view: SceneView | None = None
    sliders: Sequence[str] | None = None  # A scene's, in place of those that the text names.

    @property
    def page(self) -> Page:
        return self.view.page if self.view else self.lesson.page(self.step)

    @property
    def text(self) -> StepText:
        return self.view.text if self.view else lesson_text(self.run.method.name).steps[self.step]

    @property
    def declared(self) -> dict[str, object]:
        """The name and type of all that its selection may hold."""
        own = kinds_of(self.view.page.selection) if self.view else {}
        return self.lesson.declared(self.run.method) | own

    @classmethod
    def on(cls, run: Run, file: Path | None, step: str) -> Self:
        """For a run that was made elsewhere, on the picture in a file, if any."""
        picture = OpenPicture(run.sources["picture"], file, chosen=True)
        return cls(get_lesson(run.method.name), picture, run, step)


def read_request(
    name: str, request: Request, picture: OpenPicture | None, memory: Memory
) -> Opened:
    """Runs on a worker. If any part fails, the window keeps all that it had."""
    if request.whole:
        return request.whole()
    if other := request.instead:
        try:
            return read_request(name, replace(request, instead=None), picture, memory)
        except NotFetched:
            return read_request(other, Request(), picture, Memory())
    method, lesson = get_method(name, labs=True), get_lesson(name)
    if request.picture is not None:
        picture = _read(request.picture, chosen=True)
    elif picture is None or not picture.chosen:
        picture = _read(SAMPLES[lesson.sample].path, chosen=False)
    sources = {**lesson.sources(), **memory.sources, "picture": picture.source}
    for source_name, value in lesson.sample_sources().items():
        given = value if isinstance(value, Source) else Source.of(value)
        if not picture.chosen and source_name not in memory.sources:
            sources[source_name] = given
        elif picture.chosen and getattr(sources.get(source_name), "key", None) == given.key:
            del sources[source_name]
    if request.model and method.models:
        sources["model"] = method.models.load(request.model)
    run = Run(method, sources, {**memory.settings_for(method), **(request.settings or {})})
    left_at = memory.step if memory.step in method.step_names else first_stop(method)
    step = checked_stop(method, request.step or left_at)
    return Opened(lesson, picture, run, step)


def _read(picture: Path | Array, chosen: bool) -> OpenPicture:
    if not isinstance(picture, Path):
        return OpenPicture(Source.of(picture, "Pasted picture"), None, chosen)
    if picture.is_dir():
        inside = pictures_in(picture)
        if not inside:
            raise InputError(f"{picture}: there is no picture in this folder")
        picture = inside[0]
    source = Source.of(read_picture(picture), picture.name, picture)
    return OpenPicture(source, picture.absolute(), chosen)
