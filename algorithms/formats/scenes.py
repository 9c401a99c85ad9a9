"""A scene of a lecture, as `lecture.json` holds it. Pictures and other files go by their digest."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Value

LETTERS = "ABCDEFGH"  # of a question's choices

Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
FileName = Annotated[str, Field(pattern=r"^[^./\\:\x00][^/\\:\x00]*$", max_length=200)]
Box = tuple[float, float, float, float]
Zoom = tuple[float, float, float]  # and the centre's x and y, as shares of the extent
Kind = Literal["step", "text", "history", "compare", "why", "bench", "video"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class StoredPicture(Record):
    name: str = ""
    file: Digest | None = None
    sample: str | None = None  # Only the lectures that come with detscope refer to samples.

    @model_validator(mode="after")
    def _is_somewhere(self) -> Self:
        if self.file is None and self.sample not in SAMPLES:
            raise ValueError("a picture needs its file")
        return self


class StoredBox(Record):
    box: Box
    label: str
    score: float = 1.0
    difficult: bool = False
    crowd: bool = False


class Detector(Record):
    method: str = ""
    code: str | None = None  # FILE.py:NAME, if it is the user's. It is run only if they agree.
    model: FileName | None = None  # One that the method knows, or one of `model_files`.
    model_files: dict[FileName, Digest] = {}
    settings: dict[str, Value] = {}


class Scene(Detector):
    kind: Kind = "step"  # A diagram is the step "diagram".
    section: str = ""  # Neighbours with the same one belong together.
    title: str = ""
    caption: str = ""  # Plain text, which the class sees in place of the step's.
    notes: str = ""  # Plain text, for the lecturer alone.
    question: str = ""  # Put to the class before the scene is revealed.
    choices: Annotated[tuple[str, ...], Field(max_length=len(LETTERS))] = ()
    answer: str = ""  # The letter of the choice that the scene bears out, if that is to be said.
    step: str = ""
    text: str = ""  # A text slide's Markdown.
    pictures: dict[str, StoredPicture] = {}  # by source; on a text slide, by the name in the text
    boxes: dict[str, list[StoredBox]] = {}  # by source: truth, boxes
    marked: Box | None = None
    marked_class: str | None = None  # "" is any class; None, that of the true box there.
    rivals: Annotated[tuple[Detector, ...], Field(max_length=3)] = ()  # in a comparison
    clip: Digest | None = None  # A stretch of video, as MP4. Without one, it is the sample video.
    results: Digest | None = None  # What was found in the clip, or what the bench measured.
    selection: dict[str, JsonValue] = {}
    sliders: tuple[str, ...] | None = None  # in place of the step's own
    zooms: dict[str, Zoom] = {}  # by the canvas's name; one that is not named shows all
    build: Annotated[int, Field(ge=0)] = 0  # The one that it opens on, when it is presented.
    enlarged: str = ""  # The panel that has all the room, if any.

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        measured_here = self.kind in ("bench", "video") and not self.results
        if not self.method and (self.kind in ("step", "compare", "why") or measured_here):
            raise ValueError("it needs a method")
        if self.kind == "step" and not self.step:
            raise ValueError("it needs a step")
        if self.kind == "why" and self.marked is None:
            raise ValueError("it needs the box that is asked about")
        if self.answer and self.answer not in self.lettered:
            raise ValueError("the answer must be the letter of a choice")
        return self

    @property
    def lettered(self) -> dict[str, str]:
        return dict(zip(LETTERS, self.choices, strict=False))

    @property
    def verdict(self) -> str:
        """What is said once the scene is revealed."""
        return f"{self.answer}: {self.lettered[self.answer]}" if self.answer else ""

    @property
    def detectors(self) -> tuple[Detector, ...]:
        return (self, *self.rivals) if self.method else ()

    @property
    def digests(self) -> set[str]:
        models = (file for each in (self, *self.rivals) for file in each.model_files.values())
        pictures = (each.file for each in self.pictures.values())
        return {file for file in (*models, *pictures, self.clip, self.results) if file}


def sections_of(scenes: Sequence[Scene]) -> list[tuple[str, range]]:
    """Give each section's name, and the places of its scenes."""
    runs = groupby(range(len(scenes)), lambda place: scenes[place].section)
    places = [(name, list(group)) for name, group in runs]
    return [(name, range(group[0], group[-1] + 1)) for name, group in places]
