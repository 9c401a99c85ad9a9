"""What is compared, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from algorithms.boxes import Detections
from algorithms.boxes.result import RESULT
from algorithms.debugging.classes import known_classes, may_know_more
from algorithms.evaluation.agreement import Agreement, Answer, find_agreement
from algorithms.evaluation.cost import Cost, cost_of
from algorithms.pipeline import InputError, Method, Run, Source
from algorithms.pipeline.models import MODEL
from algorithms.registry import ENTRIES, get_method
from gui.state.compare import Contender

LINE_UPS = {
    "Rigid or deformable": ("hog", "dpm"),
    "Twenty years": ("hog", "dpm", "faster-rcnn", "detr"),
    "Two stages": ("faster-rcnn", "fast-rcnn", "rcnn"),
    "One pass": ("yolo", "ssd", "retinanet", "detr"),
    "Three YOLOs": ("yolov3", "yolov1", "yolo"),
}


@dataclass(frozen=True)
class Finished:
    run: Run
    cost: Cost

    @property
    def detections(self) -> Detections:
        return self.run[RESULT].detections

    @property
    def answer(self) -> Answer:
        if self.run.method.open_classes:
            return Answer(self.detections, known_classes(self.run), may_know_more(self.run))
        return Answer(self.detections, self.run[MODEL].labels if self.run.method.models else ())


@dataclass(frozen=True)
class Outcome:
    contender: Contender
    picture: Source
    method: Method
    result: Finished | InputError

    @property
    def finished(self) -> Finished | None:
        return self.result if isinstance(self.result, Finished) else None


def rival_of(contender: Contender) -> Contender:
    """Another method from its first line-up; or else itself, with its first preset."""
    for methods in LINE_UPS.values():
        if contender.method in methods:
            return Contender(next(each for each in methods if each != contender.method))
    method = get_method(contender.method)
    if method.open_classes or ENTRIES[method.name].needs_file:
        return Contender("detr")  # The user's own, against the strongest of ours.
    presets = method.presets
    return replace(contender, settings=next(iter(presets.values()), {}))


def run_contender(contender: Contender, picture: Source, before: Outcome | None) -> Outcome:
    """On a worker. With the same model as `before`, only what a change touches is computed."""
    method = get_method(contender.method)
    try:
        same = before and (before.method, before.contender.model) == (method, contender.model)
        if before and same and before.finished:
            defaults = before.finished.run.defaults
            run = before.finished.run.changed(
                defaults | {**contender.settings}, {"picture": picture}
            )
        else:
            model = method.model_source(contender.model)
            run = Run(method, {"picture": picture, **model}, contender.settings)
        return Outcome(contender, picture, method, Finished(run, cost_of(run)))
    except InputError as error:
        return Outcome(contender, picture, method, error.with_traceback(None))


def agreement_of(outcomes: Sequence[Outcome | None], by_class: bool) -> Agreement:
    finished = [outcome.finished if outcome else None for outcome in outcomes]
    return find_agreement([each.answer if each else None for each in finished], by_class=by_class)
