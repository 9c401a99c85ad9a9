"""Precision against recall: of one evaluation with its threshold, and of two side by side."""

from algorithms.evaluation.curves import METRICS
from algorithms.evaluation.following import Comparison, Figures
from algorithms.evaluation.thresholds import ThresholdScale
from gui.shell.sheets import Plot, Sheet
from gui.state.actions import Reply, Select
from gui.state.bench import AccuracyState, Report
from gui.state.selection import Point
from gui.views import Axis, Curve, Label, Layer, Points, number, plural

_RECALL = Axis("recall: share of the objects found", (0, 1.02))
_PRECISION = Axis("precision: share of the detections that are right", (0, 1.05))


def empty_curve(prompt: str) -> Sheet:
    hint = Label(0.5, 0.5, prompt, "muted", size=1.2)
    return Sheet(Plot("curve", "Precision against recall", hint, x=_RECALL, y=_PRECISION))


def curve_sheet(report: Report, state: AccuracyState, scale: ThresholdScale) -> Sheet:
    """`scale` is that of the state's label."""
    card, only = report.findings.evaluation.card, state.label
    threshold = scale.best if state.threshold is None else state.threshold
    point, (recall, precision, envelope) = scale.curve.at(threshold), scale.outline
    figure = f"AP {card.ap[only]:.3f}" if only else f"mAP {card.map:.3f}"
    at = point.recall, point.precision
    remark = scale.describe(threshold) if len(recall) else "no detections"
    anchor = (1.1, -0.3) if point.recall > 0.4 else (-0.1, 1.2)  # Clear of a falling curve.

    def pick(place: Point) -> Reply:
        return Select("threshold", scale.nearest(*place)) if len(scale.thresholds) else None

    layers = (
        Curve(recall, envelope, "neutral", width=1.5, dashed=True, name="best from here on"),
        Curve(recall, precision, name="at IoU 0.5"),
        Points(at, size=14, name="threshold: drag it"),
        Label(*at, remark, "current", anchor=anchor, bold=True),
    )
    caption = f"{figure} ({METRICS[card.metric]})"
    return Sheet(Plot("curve", caption, *layers, x=_RECALL, y=_PRECISION, pick=pick))


def counts_text(scale: ThresholdScale, threshold: float) -> str:
    point = scale.curve.at(threshold)
    return (
        f"Finds {point.hits:,} of {plural(scale.curve.objects, 'object')}, with "
        f"{plural(point.false_alarms, 'false alarm')}.\nRecall {point.recall:.2f}, "
        f"precision {point.precision:.2f}, F1 {point.f1:.2f}."
    )


def comparison_sheet(comparison: Comparison) -> Sheet:
    baseline, now = comparison.baseline, comparison.now

    def layers(figures: Figures, name: str, role: str, size: float) -> list[Layer]:
        name += f": {figures.title}" if baseline.title != now.title else ""
        return [
            Curve(*figures.outline, role, dashed=role == "neutral", name=name),
            Points((figures.point.recall, figures.point.precision), role, size=size),
        ]

    both = *layers(baseline, "baseline", "neutral", 16), *layers(now, "now", "current", 11)
    caption = "Precision against recall. The dots are at the thresholds."
    return Sheet(Plot("curve", caption, *both, x=_RECALL, y=_PRECISION))


def comparison_text(comparison: Comparison) -> str:
    def figures(of: Figures) -> dict[str, float]:
        point = of.point
        return {"precision": point.precision, "recall": point.recall, "F1": point.f1, "mAP": of.map}

    before, after = figures(comparison.baseline), figures(comparison.now)
    return ",  ".join(
        f"{name} {after[name]:.3f} ({number(after[name] - before[name], 3, sign=True)})"
        for name in before
    )
