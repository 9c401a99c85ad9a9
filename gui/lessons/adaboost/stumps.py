"""A stump's rule, and its two histograms."""

from algorithms.learning.boosting import Round
from algorithms.pipeline import Array
from algorithms.viola_jones.training.boosting_lab import Crops
from gui.lessons.shared.training import histogram
from gui.shell.sheets import Plot
from gui.state.selection import Field, Selection
from gui.views import Axis, Later, Rule, number, tint

SAMPLE = Field[int | None]("sample", None)
CLASSES = ("faces", "others")


def chosen_sample(selection: Selection, crops: Crops, default: int = 0) -> int:
    sample = selection[SAMPLE]
    return default if sample is None else min(sample, len(crops.labels) - 1)


def stump_plot(caption: str, crops: Crops, feature: Array, outcome: Round, sample: int) -> Plot:
    faces, values, threshold = crops.labels > 0, crops.values(feature), outcome.stump.threshold
    weights = outcome.weights[faces], outcome.weights[~faces]
    return Plot(
        "values",
        caption,
        *histogram(values[faces], values[~faces], CLASSES, weights=weights, edge=threshold),
        Rule(x=float(values[sample]), role="current", dashed=False),
        Later("threshold", Rule(x=threshold, role="text", label="threshold", width=3)),
        x=Axis("the feature's value"),
        y=Axis("weight", ticks={0: "0"}),
    )


def stump_rule(outcome: Round) -> str:
    side = "&lt;" if outcome.stump.polarity > 0 else "≥"
    return (
        f"“a face if value {side} {number(outcome.stump.threshold)}” is wrong on "
        f"ε = {tint(number(outcome.stump.error, 3), 'rejected')} of the weight"
    )
