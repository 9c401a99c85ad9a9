"""A method on a data set: what an evaluation and a sweep have in common."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol, Self, runtime_checkable

import numpy as np

from algorithms.boxes import Detections
from algorithms.evaluation.labels import ANY_OBJECT, pair_labels, relabelled, some
from algorithms.evaluation.open_labels import OpenLabels
from algorithms.formats.pictures import read_picture
from algorithms.formats.truth import Ambiguous, Dataset, Example, Truth
from algorithms.pipeline import (
    Cache,
    InputError,
    Key,
    Method,
    Run,
    Settings,
    Source,
    report_progress,
)
from algorithms.pipeline.methods import implied_settings
from algorithms.pipeline.parameters import resolve_settings, unknown

DATASET = Key[Dataset | None]("data_set")  # A source, for a method that is scored on one.


@runtime_checkable
class TakesNames(Protocol):
    """A model whose file may not name its classes."""

    def named_by(self, dataset: Dataset) -> Self: ...


@dataclass(frozen=True)
class Trial:
    dataset: Dataset
    method: Method
    # Where these leave the method's cutoff unset, it is lowered, so that the curve is complete.
    settings: Mapping[str, object] = field(default_factory=dict)
    model: Source | None = None  # None is the method's default.
    renames: Mapping[str, str] = field(default_factory=dict)  # the model's label -> the data's

    @classmethod
    def of(cls, run: Run, dataset: Dataset, renames: Mapping[str, str]) -> Self:
        """Take a run's method, model and settings, but leave its cutoff free to be lowered."""
        settings, cutoff = dict(run.settings), run.method.cutoff
        if cutoff and float(settings[cutoff.parameter]) >= cutoff.lowest:
            del settings[cutoff.parameter]
        return cls(dataset, run.method, settings, run.sources.get("model"), renames)

    def describes(self, run: Run, but: Iterable[str] = ()) -> bool:
        """Does a run have this method, model and settings, whatever its cutoff and `but`?"""
        both = self, Trial.of(run, self.dataset, self.renames)
        ours, theirs = ({**each.settings, **dict.fromkeys(but)} for each in both)
        models = {each.model and each.model.key for each in both}
        return run.method is self.method and ours == theirs and len(models) == 1

    @property
    def title(self) -> str:
        model = f" ({Path(self.model.name).name})" if self.model and self.model.name else ""
        return self.method.title + model

    @cached_property
    def sources(self) -> dict[str, Source]:
        if self.method.models is None:
            return {}
        model = self.model or self.method.models.load()
        if isinstance(model.value, TakesNames) and not self.renames:
            model = Source.of(model.value.named_by(self.dataset), model.name)
        return {"model": model}

    @cached_property
    def pairs(self) -> dict[str, str]:
        """The model's label -> the data's. A method without a model finds objects of any class."""
        if self.method.open_classes:
            return self._open_labels.pairs
        if not self.sources:
            return {ANY_OBJECT: ANY_OBJECT}
        known: tuple[str, ...] = getattr(self.sources["model"].value, "labels", ())
        present = self.dataset.labels
        for own, theirs in self.renames.items():
            if own not in known or theirs not in present:
                raise unknown("label", *((theirs, present) if own in known else (own, known)))
        pairs = pair_labels(known, present) | dict(self.renames)
        if not pairs and present and not self.dataset.cut_short:
            fault = f"{self.dataset.path}: the model finds {some(known)}, but the objects here"
            if all(map(str.isdecimal, present)):
                pair = f"--label {known[0]}=NUMBER"
                raise Ambiguous(f"{fault} have numbers and no names", "names", instead=pair)
            raise InputError(
                f"{fault} are {some(present)}; choose the one to score against "
                f"(--label {known[0]}=NAME)"
            )
        return pairs or {label: label for label in known}

    @cached_property
    def _open_labels(self) -> OpenLabels:
        return OpenLabels(self.dataset, self.renames)

    @property
    def labels(self) -> tuple[str, ...]:
        if self.method.open_classes:
            return self.dataset.labels
        return tuple(sorted(set(self.pairs.values())))

    def all_settings(self, changes: Settings | None = None) -> Settings:
        cutoff = self.method.cutoff
        lowered = {cutoff.parameter: cutoff.lowest} if cutoff else {}
        own = getattr(self.model and self.model.value, "own_settings", {})
        own = {**own, **implied_settings(self.model, {**self.settings, **(changes or {})})}
        return resolve_settings(
            self.method.parameters, {**own, **lowered, **self.settings, **(changes or {})}
        )

    @cached_property
    def cutoff_value(self) -> float | None:
        """The cutoff's parameter as it is in force: as it was set, or else its default."""
        if (cutoff := self.method.cutoff) is None:
            return None
        return float(Run(self.method, self.sources, self.settings).settings[cutoff.parameter])

    def runs(self, problems: list[str]) -> Iterator[tuple[int, Example, Run]]:
        """Yield a run on each picture that can be read, and note the others in `problems`."""
        self.require_pictures()
        examples = self.dataset.examples
        for done, number in enumerate(scoring_order(self.dataset)):
            report_progress(done / len(examples), examples[number].picture.name)
            if run := self.run_on(number, problems):
                yield number, examples[number], run
        if len(problems) == len(examples):
            raise InputError(problems[0])
        self.require_a_pair()

    def run_on(self, number: int, problems: list[str]) -> Run | None:
        """Give the run on one picture. If that cannot be read, note it in `problems`.

        Runs have no cache, so nothing of a picture outlives it: a changed run still shares the
        steps that the change leaves alone.
        """
        example = self.dataset.examples[number]
        try:
            pixels = read_picture(example.picture)
        except InputError as error:
            problems.append(str(error))
            return None
        picture = Source(pixels, str(number), example.name, example.picture)
        sources = {"picture": picture, **self.sources}
        if DATASET in self.method.source_names:
            sources[DATASET] = Source(self.dataset, str(self.dataset.path), "")
        return Run(self.method, sources, self.all_settings(), Cache(budget=0))

    def require_pictures(self) -> None:
        """Refuse, before any work, what cannot be scored."""
        examples, *_ = self.dataset.examples, self.all_settings(), self.pairs
        require_objects(self.dataset)
        if not any(example.picture.is_file() for example in examples):
            raise InputError(
                f"{self.dataset.path}: its pictures are missing, such as {examples[0].picture}"
            )

    def require_a_pair(self) -> None:
        """After the work: refuse a score of 0 that comes only from two ways of naming things."""
        if self.method.open_classes:
            self._open_labels.require_a_pair()

    def own_labels(self, label: str) -> tuple[str | None, ...]:
        """Give the model's names for one of the data's labels. None stands for any class."""
        if not (self.sources or self.method.open_classes):
            return (None,)
        return tuple(own for own, theirs in self.pairs.items() if theirs == label) or (label,)

    def compared(self, detections: Detections, truth: Truth) -> tuple[Detections, Truth]:
        """Give a run's detections and the truth, with labels that can be compared."""
        if self.method.open_classes:
            self._open_labels.meet(detections.labels.tolist())
        if self.sources or self.method.open_classes:
            return relabelled(detections, self.pairs), truth
        return (
            replace(detections, labels=np.full(len(detections), ANY_OBJECT)),
            replace(truth, labels=np.full(len(truth), ANY_OBJECT)),
        )


def scoring_order(dataset: Dataset) -> list[int]:
    """Order decides between equal scores. COCO's own tool goes by id, and VOC's by its list."""
    names = [example.name for example in dataset.examples]
    if dataset.format != "coco":
        return list(range(len(names)))
    numeric = all(name.isdecimal() for name in names)
    return sorted(range(len(names)), key=lambda at: (len(names[at]) * numeric, names[at]))


def require_objects(dataset: Dataset) -> None:
    """Refuse a data set on which any detector would score 0, since all of it is ignored."""
    truths = [example.truth for example in dataset.examples if len(example.truth)]
    if not truths or dataset.cut_short or not all(truth.ignored.all() for truth in truths):
        return
    if any(truth.crowd.any() for truth in truths):
        raise InputError(
            f"{dataset.path}: every object is marked iscrowd, and crowds are not scored; CVAT "
            "exports masks that way. Set iscrowd to 0 for single objects"
        )
    raise InputError(f"{dataset.path}: every object is marked difficult, and those are not scored")
