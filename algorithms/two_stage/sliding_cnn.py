"""A sliding-window CNN, as a graph of steps: what R-CNN's proposals were meant to avoid."""

from dataclasses import replace

import numpy as np

from algorithms.boxes import FOUND_IOU, iou
from algorithms.boxes.nms import NMS
from algorithms.boxes.scored import (
    PROBABILITY_THRESHOLD,
    against_threshold,
    of_class,
    outvoted_report,
)
from algorithms.boxes.steps import nms_step, result_step
from algorithms.networks.heads import MODEL
from algorithms.networks.imagenet import MODELS
from algorithms.pipeline import (
    Array,
    EventBatch,
    EventLog,
    Integer,
    Method,
    Real,
    Report,
    Run,
    Settings,
    Step,
)
from algorithms.pipeline.picture import INPUT, INPUT_STEP
from algorithms.two_stage import sliding_windows as sliding
from algorithms.two_stage.sliding_windows import COST, HEAT_MAP, SCORES, THRESHOLD, WINDOWS
from algorithms.two_stage.steps import PROBABILITY_CUTOFF

MOST_LEVELS, MOST_WINDOWS = 8, 5000
# fmt: off
_WINDOWS = (
    Integer("levels", 3, "How many sizes of window, from the largest that fits.", low=1,
            high=MOST_LEVELS, title="Window sizes", main=True),
    Real("scale_factor", 1.5, "Each level's windows are this many times smaller than the last's.",
         low=1.1, high=3, step=0.05, unit="×", title="Pyramid scale step", usual=(1.1, 2.5),
         main=True),
    Integer("stride", 56, "The step between windows, in pixels of the 224 px crop.", low=8,
            high=224, step=4, unit="px", title="Window stride", usual=(16, 128), main=True),
    Integer("max_proposals", 500, "Classify at most this many windows, the largest.", low=1,
            high=MOST_WINDOWS, title="Most windows", usual=(10, 1000), logarithmic=True),
)
# fmt: on


def windows_report(run: Run, box: Array, label: str | None = None) -> Report:
    windows = run[WINDOWS]
    boxes = windows.warps.boxes
    if not len(boxes):
        return Report(False, windows.note, parameters=("scale",))
    overlaps = iou(boxes, box)
    best = int(overlaps.argmax())
    margin, focus = float(overlaps[best] - FOUND_IOU), {"window": best}
    reason = f"The closest of {len(boxes)} windows has an IoU of {overlaps[best]:.2f} with it."
    if margin >= 0:
        return Report(True, reason, boxes[best], margin, focus=focus)
    sides = box[2:] - box[:2]
    if sides.max() > 2.25 * sides.min():  # Beyond this, no square reaches an IoU of 0.5.
        reason += " It is too narrow for any square window."
        return Report(False, reason, boxes[best], margin, focus=focus)
    levels = int(run.settings["levels"])
    fixes: list[Settings] = [{"levels": n} for n in (levels + 1, levels + 2) if n <= MOST_LEVELS]
    fixes.append({"stride": max(8, int(run.settings["stride"]) // 2)})
    governing = ("levels", "stride", "scale_factor")
    if windows.planned > len(boxes):
        fixes.insert(0, {"max_proposals": min(windows.planned, MOST_WINDOWS)})
    return Report(False, reason, boxes[best], margin, governing, tuple(fixes), focus)


def threshold_report(run: Run, box: Array, label: str | None = None) -> Report:
    scores = run[SCORES]
    on_it = np.flatnonzero(iou(scores.boxes, box) >= FOUND_IOU)
    if not len(on_it):
        return Report(False, f"No window has an IoU of {FOUND_IOU} with it.")
    if label and (
        outvoted := outvoted_report(
            scores.boxes, scores.probabilities, scores.labels, box, label, "window"
        )
    ):
        return outvoted
    on_it = on_it[of_class(scores.labels, label)[scores.top[on_it, 0]]]
    best = int(on_it[scores.best[on_it].argmax()])
    said = scores.labels[scores.top[best, 0]]
    report = against_threshold(run, scores.best[best], said, scores.boxes[best], {"window": best})
    fixes = (_past_nms(run, fix, box, label) for fix in report.suggestions)
    return replace(report, suggestions=tuple(fixes))


def _past_nms(run: Run, fix: Settings, box: Array, label: str | None) -> Settings:
    """A window on a part often outscores that on the whole, so no threshold admits the whole alone.

    Then the suggestion includes what keeps NMS from dropping it again.
    """
    report = run.method.step("nms").report
    assert report
    further = report(run.changed(fix), box, label).suggestions
    return {**fix, **further[0]} if further else fix


def window_events(run: Run) -> EventLog:
    scores = run[SCORES]
    focus = {"window": np.arange(len(scores.boxes)), "level": run[WINDOWS].level}
    batch = EventBatch(scores.boxes, scores.best, focus=focus)
    return EventLog("window", [len(scores.boxes)], lambda _: batch)


METHOD = Method(
    "sliding-cnn",
    "Sliding-window CNN",
    (
        INPUT_STEP,
        Step(
            WINDOWS.made_by(sliding.place_windows, INPUT),
            _WINDOWS,
            report=windows_report,
            role="candidates",
        ),
        Step(
            SCORES.made_by(sliding.classify_windows, WINDOWS, MODEL),
            events=window_events,
            role="classifier",
        ),
        Step(HEAT_MAP.made_by(sliding.heat_maps, INPUT, SCORES), plain=(sliding.class_heat,)),
        Step(COST.made_by(sliding.count_cost, INPUT, WINDOWS)),
        Step(
            THRESHOLD.made_by(sliding.accept_windows, SCORES),
            (replace(PROBABILITY_THRESHOLD, default=0.5),),
            report=threshold_report,
        ),
        nms_step(THRESHOLD, iou_threshold=0.3, classes=True),
        result_step(NMS),
    ),
    models=MODELS,
    cutoff=PROBABILITY_CUTOFF,
)
