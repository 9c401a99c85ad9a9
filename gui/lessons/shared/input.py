"""The picture as the detector sees it, and how much breaking an object's score survives."""

from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.boxes.geometry import box_at
from algorithms.boxes.result import RESULT
from algorithms.debugging.robustness import DISTORTIONS, ScoreCurve, score_curve, unbroken
from algorithms.pipeline import Array, InputError, Run, report_progress
from algorithms.pipeline.parameters import as_text
from algorithms.pipeline.picture import INPUT, Input
from gui.lessons.shared.marks import detection_boxes, tally
from gui.shell.sheets import (
    Button,
    Canvas,
    Column,
    Menu,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Text,
    Timeline,
)
from gui.state.actions import Mark, Reply, SetParameters
from gui.state.selection import LIVE, MARKED, MARKED_CLASS, Field, Job, Point, Selection
from gui.views import Axis, Bars, Boxes, Curve, Drag, Layer, Picture, Points, Rule, tint

DISTORTION = Field[str]("distortion", "rotation")
_QUICK = 0.8  # s a run. Slower methods measure the curve only when asked.
_MOSTLY = 0.7  # A stretch of values is named if it has this share of those that survive.
_TILT = 30  # degrees, for the example beside an upright picture
_SEEN = "What the detector sees"


def _sheet(run: Run, selection: Selection) -> Sheet:
    prepared = run[INPUT]
    report_progress(0, partial=prepared)
    layers: list[Layer] = [Picture(prepared.image)]
    slide = partial(_slide_occluder, run)
    try:
        found, (subject, label) = run[RESULT].shown, _subject(run, selection)
    except InputError:  # A later step says why.
        plot = Plot("plot", "These settings give no result to follow")
        alone = PictureCanvas("picture", _SEEN, *layers, drag=slide)
        return Sheet(Row((alone, 3), (plot, 2)), _size_formula(prepared))
    layers.append(detection_boxes(found))
    if run.settings["occluder_size"]:
        layers.append(Boxes(prepared.occluder, "neutral", name="occluder"))
    if subject is not None:
        centre = prepared.from_original(subject).reshape(2, 2).mean(axis=0)
        layers.append(Points(centre, "current", shape="cross", size=10, name="the plotted object"))
    caption, choose = f"{_SEEN}, and finds: {tally(found)}", partial(_choose_object, run)
    picture = PictureCanvas("picture", caption, *layers, drag=slide, click=choose)

    names = list(DISTORTIONS)
    name = selection[DISTORTION] if selection[DISTORTION] in names else DISTORTION.default
    values, quick = DISTORTIONS[name], run.total_seconds() < _QUICK
    timeline = Timeline(
        int(np.abs(values - float(run.settings[name])).argmin()),
        len(values),
        name,
        lambda index: SetParameters({name: values[index].round(6).item()}),
        rate=4,
        beats=range(len(values)),
    )
    job = None if subject is None or selection[LIVE] else _measuring(run, subject, label, name)
    chooser = Row(
        Text("against", "Score against"),
        (
            Menu(
                "distortion",
                "Distortion",
                names,
                names.index(name),
                lambda n: DISTORTION.to(names[n]),
            ),
            1,
        ),
        Button("measure", "Measure", job, "Rerun the detector at each value", shown=not quick),
    )
    plot = _plot(run, selection, job, timeline)
    layout = Row((picture, 3), (Column(chooser, plot), 2))
    curve = selection.state_of(job).value if job else None
    facts = {"found": tally(found), "survival": _survival(curve, run, name)}
    on_show = job if quick else None
    return Sheet(layout, _size_formula(prepared), timeline, on_show=on_show, facts=facts)


def _survival(curve: ScoreCurve | None, run: Run, name: str) -> str:
    """Say over which stretch of values, around the default, the object is found."""
    if curve is None or not curve.measured.all():
        return "Tilt, blur or cover the picture, and see how much an object's score can take."
    lost, count = np.flatnonzero(~(curve.scores >= _needed(run))), len(curve.values)
    home = int(np.abs(curve.values - float(run.method.parameters[name].default)).argmin())
    first, last = lost[lost < home].max(initial=-1) + 1, lost[lost > home].min(initial=count) - 1
    change = name.replace("_", " ")
    if home in lost or last + 1 - first < _MOSTLY * (count - len(lost)):
        return f"The plotted object survives {count - len(lost)} of the {count} values of {change}."
    unit = run.method.slider(name).unit.replace("px", " px")
    low, high = (f"{value:.3g}{unit}".replace("-", "−") for value in curve.values[[first, last]])
    end = "and is lost just beyond that" if len(lost) else "which is all that was tried"
    return f"The plotted object survives {change} from {low} to {high}, {end}."


def _needed(run: Run) -> float:
    cutoff = run.method.cutoff
    return float(run.settings[cutoff.parameter]) + cutoff.offset if cutoff else 0.0


def _preview(run: Run, partial: object) -> Sheet | None:
    if isinstance(partial, Input):
        return Sheet(PictureCanvas("picture", _SEEN, Picture(partial.image)))
    return None


INPUT_PAGE = Page(_sheet, selection=(DISTORTION,), preview=_preview)


def _beside_tilted(run: Run, selection: Selection) -> Sheet:
    """Set the picture beside a tilted copy, or an upright one. Bars stand in for the curve."""
    sheet = _sheet(run, selection)
    if selection[LIVE] or "found" not in sheet.facts:
        return sheet
    other = run.changed({"rotation": 0 if run.settings["rotation"] else _TILT})
    found, parts = other[RESULT].shown, sheet.parts
    how = f"tilted by {_TILT}°" if other.settings["rotation"] else "upright"
    layers = Picture(other[INPUT].image), detection_boxes(found)
    tilted = Canvas("tilted", f"The same, {how}: it finds {tally(found)}", *layers)
    pictures = Row(parts["picture"], tilted, fixed=True)
    chooser = Row(parts["against"], parts["distortion"], parts["measure"], None)
    plot = sheet.panels["plot"]
    if not any(isinstance(layer, Curve) for layer in plot.layers):
        counts = [len(run[RESULT].shown), len(found)]
        plot = Plot(
            "plot",
            plot.caption,
            Bars([0, 1], counts, "kept", width=0.4, labels=[str(each) for each in counts]),
            x=Axis(range=(-0.5, 1.5), ticks={0: "as it is", 1: how}),
            y=Axis("found", (0, max(*counts, 1) * 1.6), whole=True),
        )
    layout = Column((pictures, 5), (chooser, 0), (plot, 2))
    return replace(sheet, layout=layout, facts={**sheet.facts, "how": how, "then": tally(found)})


TILTED_INPUT_PAGE = replace(INPUT_PAGE, sheet=_beside_tilted)  # It costs a second run.


def _subject(run: Run, selection: Selection) -> tuple[Array | None, str | None]:
    """The marked box and its class, or else the best detection in the unbroken picture."""
    if marked := selection[MARKED]:
        return np.array(marked), selection[MARKED_CLASS]
    found = unbroken(run)[RESULT].detections
    return (found.boxes[0], str(found.labels[0])) if len(found) else (None, None)


def _measuring(run: Run, subject: Array, label: str | None, name: str) -> Job[ScoreCurve]:
    base = run.changed({name: run.method.parameters[name].default}).lightened()
    key = base.keys[RESULT], name, tuple(subject), label
    return Job(key, ScoreCurve, lambda: score_curve(base, subject, name, label))


def _plot(run: Run, selection: Selection, job: Job[ScoreCurve] | None, timeline: Timeline) -> Plot:
    name, cutoff, layers = timeline.noun, run.method.cutoff, list[Layer]()
    if selection[LIVE]:
        caption = "Freeze the video to measure this"
    elif job is None:
        caption = "Nothing is found to follow. Shift + drag to mark an object."
    elif curve := selection.state_of(job).value:
        caption, layers = "Does the object survive?", _curve_layers(curve, run)
    elif run.total_seconds() < _QUICK or selection.state_of(job).running:
        caption = "Measuring…"
    else:
        caption = "Press Measure to rerun the detector at each value"
    values, unit = DISTORTIONS[name], run.method.slider(name).unit
    slack = np.ptp(values) * 0.04
    return Plot(
        "plot",
        caption,
        *layers,
        Rule(x=float(run.settings[name]), label=as_text(run.settings[name])),
        x=Axis(f"{name} ({unit})" if unit else name, (values[0] - slack, values[-1] + slack)),
        y=Axis(cutoff.unit if cutoff else "score"),
        pick=lambda point: timeline.seek(int(np.abs(values - point[0]).argmin())),
    )


def _choose_object(run: Run, point: Point) -> Reply:
    index, found = box_at(run[RESULT].shown.boxes, *point), run[RESULT].detections
    if index is None:
        return Mark(None)
    return Mark(found.boxes[index], label=str(found.labels[index]))


def _slide_occluder(run: Run, drag: Drag) -> Reply:
    box = run[INPUT].occluder
    held = (box[:2] <= drag.start).all() and (box[2:] >= drag.start).all()
    grip = box.reshape(2, 2).mean(axis=0) - drag.start if held else np.zeros(2)
    x, y = np.clip((grip + drag.at) / run[INPUT].size, 0, 1).round(3).tolist()
    size = run.settings["occluder_size"] or 0.12
    return SetParameters({"occluder_size": size, "occluder_x": x, "occluder_y": y})


def _curve_layers(curve: ScoreCurve, run: Run) -> list[Layer]:
    cutoff, points = run.method.cutoff, np.c_[curve.values, curve.scores]
    needed = _needed(run)
    bottom = min(needed, 0.0, np.nanmin(curve.scores, initial=0))
    lost = curve.measured & ~(curve.scores >= needed)
    crosses = np.nan_to_num(points[lost], nan=bottom)
    return [
        Bars(
            curve.values[0],
            needed,
            base=bottom - 0.03 * np.nanmax(curve.scores, initial=1),
            width=0,
            opacity=0,
        ),  # Room for the line and the crosses.
        Rule(y=needed, role="neutral", label="needed" if cutoff else ""),
        Curve(curve.values, curve.scores, width=3),
        Points(points[curve.scores >= needed], "kept", name="found"),
        Points(crosses, "rejected", shape="cross", name="lost"),
    ]


def _size_formula(prepared: Input) -> str:
    before, after = ("{} × {}".format(*size) for size in (prepared.original_size, prepared.size))
    factor = prepared.size[0] / prepared.original_size[0]
    why = " (max_side shrank it)" if prepared.shrunk else ""
    return (
        f"file {tint(before, 'tint1')} · {factor:.3g}{why} = {tint(after, 'tint2')} = "
        f"{prepared.size[0] * prepared.size[1]:,} pixels to search"
    )
