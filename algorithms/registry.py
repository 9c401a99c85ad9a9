"""Every method and lab, declared once. The parts of each are imported when first asked for."""

from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from algorithms.formats.folders import RESOURCES
from algorithms.pipeline import InputError, Method
from algorithms.pipeline.exercises import Exercise
from algorithms.pipeline.parameters import unknown

if TYPE_CHECKING:  # It is slow to import.
    from algorithms.learning.training import Trainer


@dataclass(frozen=True, eq=False)
class Entry:
    """A method with all that belongs to it. Each part is given as itself, or as "module:NAME"."""

    name: str
    method: Method | str
    # A `Lesson`, or a function from the method to one. Steps without a page get a general one.
    lesson: object = "gui.lessons.shared.standard:lesson_for"
    text: Path | None = None  # The lesson's TOML. Steps that it leaves out get their docstrings.
    trainer: "Trainer[Any] | str | None" = None  # Each has a kind of model of its own.
    lab: bool = False  # Is it a graph of steps that detects nothing itself?
    needs_file: bool = False  # Has it no model until the user names one?
    solution: Path | None = None  # A student's file that it runs. No lecture stores or opens it.


ENTRIES: dict[str, Entry] = {}
ONNX, ONNX_SUFFIX = "onnx", ".onnx"


def is_onnx(file: Path | str) -> bool:
    """Such a file needs no method named with it."""
    return Path(file).suffix.lower() == ONNX_SUFFIX


def register(entry: Entry | Method) -> Method:
    """Make a method known to the commands and the window, and give it back.

    Registering one's own again replaces it, as rerunning a notebook's cell should.
    """
    entry = Entry(entry.name, entry) if isinstance(entry, Method) else entry
    if entry.name in _OURS:
        raise InputError(f"'{entry.name}' is the name of one of detscope's own; choose another")
    ENTRIES[entry.name] = entry
    return get_method(entry.name, labs=True)


def register_solution(method: Method, host: str, file: Path) -> None:
    """Make known a method in which a student's file replaces a step of `host`, with its lesson."""
    register(replace(ENTRIES[host], name=method.name, method=method, trainer=None, solution=file))


def refuse_solution(name: str) -> None:
    if name in ENTRIES and (file := ENTRIES[name].solution):
        raise InputError(f"{file.name} runs only from Check my code; choose the detector itself")


def method_names(*, labs: bool = False) -> list[str]:
    return [name for name, entry in ENTRIES.items() if labs or not entry.lab]


def ready_names(*, labs: bool = False) -> list[str]:
    """Those that run without a file of the user's."""
    return [name for name in method_names(labs=labs) if not ENTRIES[name].needs_file]


def get_method(name: str, *, labs: bool = False) -> Method:
    """Give a method, as a graph of steps for `Run`.

    Parameters
    ----------
    name : str
        As `detscope methods` lists it, such as "hog" or "faster-rcnn".
    labs : bool
        Also know the labs, such as "adaboost", which detect nothing themselves.
    """
    if name not in method_names(labs=labs):
        raise unknown("method", name, method_names(labs=labs))
    method = ENTRIES[name].method
    return resolve_name(method) if isinstance(method, str) else method


def trainable_names() -> list[str]:
    return [name for name, entry in ENTRIES.items() if entry.trainer]


def get_trainer(name: str) -> "Trainer[object]":
    if name not in ENTRIES:
        raise unknown("method", name, trainable_names())
    if (trainer := ENTRIES[name].trainer) is None:
        raise InputError(f"{name} cannot be trained; choose from {', '.join(trainable_names())}")
    return resolve_name(trainer) if isinstance(trainer, str) else trainer


def all_exercises() -> dict[str, Exercise]:
    """Each method's own, then those on boxes, which all share."""
    names = ready_names(labs=True)
    own = (exercise for name in names for exercise in get_method(name, labs=True).exercises)
    shared = resolve_name("algorithms.boxes.exercises:EXERCISES")
    known: dict[str, Exercise] = {}
    for exercise in (*own, *shared):
        known.setdefault(exercise.name, exercise)  # A detector's copy comes before a lab's.
    return known


def _ours(name: str, method: str, lesson: str, trainer: str = "", *, lab: bool = False) -> Entry:
    return Entry(
        name,
        f"algorithms.{method}:METHOD",
        f"gui.lessons.{lesson}:LESSON",
        RESOURCES / "lessons" / f"{name}.toml",
        f"algorithms.{trainer}" if trainer else None,
        lab,
    )


_OURS = {
    entry.name: entry
    for entry in (
        _ours("overview", "pipeline.overview", "overview", lab=True),
        _ours("viola-jones", "viola_jones.method", "viola_jones",
              "viola_jones.training.schedule:TRAINER"),
        _ours("hog", "hog.method", "hog", "hog.training.schedule:TRAINER"),
        _ours("dpm", "dpm.method", "dpm", "dpm.training.schedule:TRAINER"),
        _ours("sift", "sift.method", "sift"),
        _ours("selective-search", "proposals.method", "selective_search"),
        _ours("sliding-cnn", "two_stage.sliding_cnn", "sliding_cnn"),
        _ours("rcnn", "two_stage.rcnn", "rcnn", "two_stage.training.trainers:RCNN"),
        _ours("fast-rcnn", "two_stage.fast_rcnn", "fast_rcnn", "two_stage.training.trainers:FAST"),
        _ours("faster-rcnn", "two_stage.faster_rcnn", "faster_rcnn",
              "two_stage.training.trainers:FASTER"),
        _ours("mask-rcnn", "two_stage.mask_rcnn", "mask_rcnn", "two_stage.training.trainers:MASK"),
        _ours("yolov1", "one_stage.yolov1.method", "yolov1", "one_stage.training.yolo_trainers:V1"),
        _ours("yolo", "one_stage.yolo.method", "yolo", "one_stage.training.yolo_trainers:V2"),
        _ours("yolov3", "one_stage.yolov3.method", "yolov3", "one_stage.training.yolo_trainers:V3"),
        _ours("ssd", "one_stage.ssd.method", "ssd", "one_stage.training.trainers:SSD"),
        _ours("retinanet", "one_stage.retinanet.method", "retinanet",
              "one_stage.training.trainers:RETINANET"),
        _ours("efficientdet", "one_stage.efficientdet.method", "efficientdet",
              "one_stage.training.efficientdet:TRAINER"),
        _ours("detr", "detr.method", "detr"),
        Entry(ONNX, "algorithms.foreign.onnx.method:METHOD", "gui.lessons.onnx:LESSON",
              RESOURCES / "lessons" / "onnx.toml", needs_file=True),
        Entry("detections", "algorithms.foreign.detections.method:METHOD",
              "gui.lessons.given:file_lesson", RESOURCES / "lessons" / "detections.toml",
              needs_file=True),
        _ours("nms", "boxes.lab", "nms", lab=True),
        _ours("average-precision", "evaluation.lab", "average_precision", lab=True),
        _ours("adaboost", "viola_jones.training.boosting_lab", "adaboost", lab=True),
        _ours("cascade", "viola_jones.training.cascade_lab", "cascade", lab=True),
        _ours("svm", "learning.svm_lab", "svm", lab=True),
        _ours("hog-training", "hog.training.lab", "hog_training", lab=True),
        _ours("latent-svm", "dpm.latent_lab", "latent_svm", lab=True),
        _ours("alexnet", "cnn.alexnet.lab", "alexnet", "cnn.alexnet.training:TRAINER", lab=True),
        _ours("cnn", "cnn.lab", "cnn", lab=True),
    )
}  # fmt: skip
ENTRIES.update(_OURS)
