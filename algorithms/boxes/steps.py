"""The steps with which every detector ends: suppression, and the result."""

from dataclasses import replace

import numpy as np

from algorithms.boxes.detections import Candidates
from algorithms.boxes.geometry import FOUND_IOU, describe_box
from algorithms.boxes.nms import NMS, Suppression, replay_round, rivals, suppress
from algorithms.boxes.result import RESULT, final_detections
from algorithms.pipeline import (
    Array,
    Choice,
    EventBatch,
    EventLog,
    Flag,
    Idle,
    Key,
    Parameter,
    Real,
    Report,
    Run,
    Settings,
    Step,
    checkpoint,
)
from algorithms.pipeline.picture import INPUT

_GAUSSIAN = Idle("Gaussian Soft-NMS has no threshold", lambda now: now["nms"] == "gaussian")
_NOT_GAUSSIAN = Idle("the kind of NMS is not gaussian", lambda now: now["nms"] != "gaussian")
_OFF = Idle(
    "at an NMS overlap of 1, nothing is suppressed",
    lambda now: now["iou_threshold"] >= 1 and now["nms"] != "gaussian",
)
IOU_THRESHOLD = Real("iou_threshold", 0.5,
                     "A box that overlaps a better one by more is suppressed.", low=0, high=1,
                     title="NMS overlap (IoU)", idle=_GAUSSIAN, main=True)  # fmt: skip


def result_step(source: Key[Candidates]) -> Step:
    """Give the step "result", with which a detector ends.

    Parameters
    ----------
    source : Key
        An earlier step whose result is `Candidates`, usually `NMS`. Its (n, 4) boxes are ranked,
        clipped, and mapped from the input step's picture back to the pixels of the file.
    """
    return Step(RESULT.made_by(final_detections, INPUT, source), reads_pixels=False)


def nms_parameters(iou_threshold: float, overlap: str, classes: bool) -> tuple[Parameter, ...]:
    per_class = Flag("per_class", True, "Only boxes of the same class suppress each other.",
                     title="Suppress within classes", idle=_OFF)  # fmt: skip
    return (
        replace(IOU_THRESHOLD, default=iou_threshold, main=iou_threshold < 1),
        Choice("nms", "greedy", "Drop overlapped boxes, or lower their scores (Soft-NMS).",
               options=("greedy", "linear", "gaussian"), title="Kind of NMS"),
        Real("sigma", 0.5, "Width of Gaussian Soft-NMS; smaller is harsher.", low=0.01, high=2,
             title="Soft-NMS width σ", idle=_NOT_GAUSSIAN, usual=(0.05, 1)),
        Choice("overlap", overlap, "Divide the shared area by the union, or by the weaker box.",
               options=("iou", "own_area"), title="Overlap measure", idle=_OFF),
        *([per_class] if classes else []),
    )  # fmt: skip


def nms_step(
    source: Key[Candidates],
    *,
    iou_threshold: float,
    overlap: str = "iou",
    classes: bool = False,
) -> Step:
    """Give the step "nms": greedy or soft non-maximum suppression, with its sliders and report.

    Parameters
    ----------
    source : Key
        An earlier step whose result is `Candidates`.
    iou_threshold : float
        The default overlap above which the weaker of two boxes is suppressed.
    overlap : {"iou", "own_area"}
        The default measure: intersection over union, or over the weaker box's area.
    classes : bool
        Offer the setting `per_class`, for a detector of several classes.

    References
    ----------
    Greedy: Felzenszwalb et al., "Object detection with discriminatively trained part-based
    models", PAMI 2010.
    Soft: Bodla et al., "Soft-NMS: improving object detection with one line of code", ICCV 2017.
    """
    return Step(
        NMS.made_by(suppress, source),
        nms_parameters(iou_threshold, overlap, classes),
        report=_report,
        events=lambda run: suppression_events(run[NMS]),
        role="suppression",
        plain=(replay_round, rivals),
    )


def suppression_events(result: Suppression) -> EventLog:
    """A round is one event for keeping the winner, then one for each box that it touches."""

    def count(number: int) -> int:
        checkpoint()
        return 1 + len(rivals(result, number)[0])

    def build(number: int) -> EventBatch:
        played = replay_round(result, number)
        rows = np.r_[played.winner, played.others]
        return EventBatch(
            result.candidates.boxes[rows],
            scores=np.r_[result.detections.scores[number], played.scores_after],
            suppressed=np.r_[False, played.dropped],
            focus={"candidate": rows},
            labels=result.candidates.labels[rows],
        )

    return EventLog("decision", [count(number) for number in range(len(result.kept))], build)


def _report(run: Run, box: Array, label: str | None = None) -> Report:
    result = run[NMS]
    if (survivor := result.detections.best_on(box, label)) is not None:
        dropped = int((result.decided_in == survivor).sum()) - 1
        return Report(
            True,
            f"Its box was kept, and suppressed {dropped} other{'' if dropped == 1 else 's'}.",
            result.detections.boxes[survivor],
            focus={"candidate": int(result.kept[survivor])},
        )
    best = result.candidates.best_on(box, label)
    if best is None:
        return Report(False, f"No box that came this far has an IoU of {FOUND_IOU} with it.")

    rule, boxes = result.rule, result.candidates.boxes
    winners = result.detections.boxes[result.decided_in]
    overlaps = rule.measure(winners, boxes)
    least = overlaps[result.candidates.on(box, label)].min()
    winner = run[INPUT].to_original(winners[best])
    verdict = "above the threshold of " + f"{rule.iou_threshold:g}"
    if rule.nms != "greedy":
        verdict = f"which lowered it under the score threshold of {result.floor:g}"
    score, rival = float(result.candidates.scores[best]), result.decided_in[best]
    same_class = result.detections.labels[rival] == result.candidates.labels[best]
    kind = "box" if same_class else f"{result.detections.labels[rival]} box"
    measured = "they overlap by" if rule.overlap == "iou" else "the share of it under that box is"
    governing = ("sigma" if rule.nms == "gaussian" else "iou_threshold",)
    fixes: tuple[Settings, ...] = ({"iou_threshold": IOU_THRESHOLD.notch_above(float(least))},)
    if not same_class:
        fixes = ({"per_class": True}, *fixes)
    if rule.overlap != "iou":
        fixes += ({"overlap": "iou"},)
    return Report(
        False,
        f"Its box (score {score:.2f}) was suppressed by the {kind} at {describe_box(winner)} "
        f"(score {result.detections.scores[rival]:.2f}): {measured} {overlaps[best]:.2f}, "
        f"{verdict}.",
        boxes[best],
        margin=float(rule.iou_threshold - overlaps[best]),
        parameters=governing,
        suggestions=fixes,
        focus={"candidate": best},
        score=score,
    )
