"""The examples, the stages with their negatives, and the finished cascade on a picture."""

import numpy as np

from algorithms.learning.lab_data import DATA
from algorithms.pipeline import Run
from algorithms.viola_jones.scan import count_survivors
from algorithms.viola_jones.training.cascade_lab import (
    BUILDING,
    COPIES,
    FACES,
    TRIAL,
    Built,
    grouped,
)
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.haar import feature_on
from gui.lessons.shared.training import Gallery, lab_page, model_buttons
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, on_box, playhead
from gui.state.selection import Selection
from gui.state.trained import Trained
from gui.views import (
    Axis,
    Bars,
    Boxes,
    ContactSheet,
    Curve,
    Later,
    Picture,
    Points,
    Rule,
    plural,
    terms,
    tint,
)
from gui.views.axes import LOG_FLOOR, log_height
from gui.views.contact_sheet import fitted

STUMP = Detail("building", "the newest stump")
_NEGATIVES = 40  # on show
_MOST_GROUPED = 20_000  # windows


def _faces(run: Run, selection: Selection) -> Sheet:
    windows, scenes = run[FACES].training, run[DATA].backgrounds
    gallery = Gallery(windows[:: 2 * COPIES], 1.7)
    timeline = playhead(selection, FACES, len(gallery.boxes), "face", rate=3)
    layers = *gallery.layers, Boxes(gallery.boxes[timeline.index], "current", width=3)
    faces = Canvas("faces", "The few faces", *layers, pick=on_box(gallery.places, timeline.seek))
    copies = Gallery(windows[2 * COPIES * timeline.index :][: 2 * COPIES], 2.5)
    places = ContactSheet(len(scenes), (4, 3), 0.9, (0.04, 0.05)).boxes
    pictures = (fitted(scene.image, box) for scene, box in zip(scenes, places, strict=True))
    positives = Column(
        (faces, 3), (Canvas("copies", "One of them: shifted, turned, mirrored", *copies.layers), 2)
    )
    background = Canvas("scenes", "No faces here: every window is a negative", *pictures)
    formula = terms(
        f"{timeline.count} faces × {COPIES} copies × 2 sides = {tint(len(windows), 'kept')} "
        "positives. ",
        f"Any window of {tint(len(scenes), 'rejected')} photographs may be a negative",
    )
    layout = Row(positives, background)
    return Sheet(layout, formula, timeline, facts={"faces": timeline.count})


def _building(run: Run, selection: Selection, result: Built) -> Sheet:
    sizes = np.array([len(stage.votes) for stage in result.stages])
    ends, goal = sizes.cumsum(), 100 * result.goals.false_alarm_rate
    timeline = playhead(selection, BUILDING, int(ends[-1]), "stump", default=-1, beats=ends - 1)
    index = int(np.searchsorted(ends, timeline.index, side="right"))
    stage, grown, first = result.stages[index], result.grown[index], ends[index] - sizes[index]
    stumps = int(timeline.index - first) + 1

    shown = grown.negatives[:: max(len(grown.negatives) // _NEGATIVES, 1)][:_NEGATIVES]
    gallery, passing = Gallery(shown, 1.6), stage.sums(shown, stumps) >= stage.needed[stumps - 1]
    origin = f"that fooled {plural(index, 'stage')}" if index else "taken at random"
    negatives = Canvas(
        "negatives",
        f"Stage {index + 1} learns from {len(grown.negatives):,} negatives {origin}",
        *gallery.layers,
        Later(
            "passing",
            Boxes(gallery.boxes[passing], "rejected", width=3, solid=True, name="still passes"),
        ),
    )
    counts = np.arange(stumps + 1)
    kept = 100 * np.r_[1, stage.detection_rates[:stumps]]
    false = 100 * np.r_[1, stage.false_alarm_rates[:stumps]]
    rates = Plot(
        "rates",
        "What it lets through, in per cent",
        Rule(y=goal, role="text", label="goal"),
        Curve(counts, kept, "kept", width=3, name="faces"),
        Curve(counts, false, "rejected", width=3, name="negatives"),
        Points(np.c_[counts, false], "rejected"),
        x=Axis("stumps", range=(0, sizes[index] * 1.12), whole=True),
        y=Axis(range=(0, 106)),
        pick=lambda at: timeline.seek(first + np.clip(round(at[0]), 1, sizes[index]) - 1),
    )
    stages = Plot(
        "sizes",
        "Stumps in each stage",
        Bars(np.arange(len(sizes)) + 1, sizes, labels=[str(size) for size in sizes]),
        Bars(index + 1, stumps, "current"),
        x=Axis(whole=True),
        y=Axis(range=(0, 1.4 * sizes.max()), ticks={}),
        pick=lambda at: timeline.seek(ends[np.clip(round(at[0]), 1, len(ends)) - 1] - 1),
    )
    verdict = "the goal is met" if false[-1] <= goal else "not enough"
    taken = f"{len(grown.negatives) - grown.carried:,} of them are taken"
    if grown.carried:
        taken += f", and {grown.carried:,} carried over from stage {index}"
    formula = terms(
        f"Of {grown.harvest.windows:,} windows scanned, <b>{grown.harvest.passed:,}</b> got this "
        f"far: {taken}",
        f"<br>With {plural(stumps, 'stump')}, "
        f"and a threshold that keeps {tint(f'{kept[-1]:.1f}%', 'kept')} of the faces, "
        f"{tint(f'{false[-1]:.0f}%', 'rejected')} of the negatives pass: {verdict}",
    )
    facts = {"stage": index + 1, "origin": origin, "goal": goal}
    below = Row(stages)
    if STUMP.wanted(selection):
        newest = feature_on(run[FACES].training[0], stage.features[stumps - 1])
        below = Row(
            (Canvas("feature", f"Its stump {stumps}", *newest, zoomable=False), 2), (stages, 3)
        )
    layout = Row((negatives, 3), (Column((rates, 3), (below, 2)), 2))
    return STUMP.offered(Sheet(layout, formula, timeline, facts=facts), selection)


def _trial(run: Run, selection: Selection) -> Sheet:
    built, trial = run[BUILDING], run[TRIAL]
    timeline = playhead(selection, TRIAL, len(built.stages), "stage", default=-1, rate=1)
    index, numbers = timeline.index, np.arange(timeline.count + 1)
    boxes, heights = trial.after(index + 1), log_height(trial.survivors)
    found = grouped(boxes) if len(boxes) <= _MOST_GROUPED else boxes[:0]
    picture = Canvas(
        "picture",
        f"Windows that pass {plural(index + 1, 'stage')}",
        Picture(trial.pyramid.grey, dim=0.2),
        Boxes(boxes, "neutral", width=1, opacity=0.7, name="window"),
        Boxes(found, "kept", width=3, name="after grouping"),
    )
    funnel = Plot(
        "funnel",
        "Windows left: each stage drops a share",
        Bars(numbers, heights, base=LOG_FLOOR, labels=[f"{n:,}" for n in trial.survivors]),
        Bars(index + 1, heights[index + 1], "current", base=LOG_FLOOR),
        x=Axis(whole=True),
        y=Axis.powers_of_ten("", 3 * trial.survivors[0]),
        pick=timeline.pick,
    )
    kept = Plot(
        "kept",
        "Faces left, in per cent",
        Curve(numbers, 100 * np.r_[1, built.training_rates], "tint2", width=3, name="training"),
        Curve(numbers, 100 * np.r_[1, built.held_out_rates], "tint1", width=3, name="held out"),
        Rule(x=index + 1),
        x=Axis("stages passed", range=(-0.5, timeline.count + 0.5), whole=True),
        y=Axis(range=(0, 110), ticks={0: "0", 100: "100"}),
        pick=timeline.pick,
    )
    buttons = model_buttons(Trained("viola-jones", built.cascade(index + 1)))
    formula = (
        f"After {plural(index + 1, 'stage')}, "
        f"{tint(count_survivors(trial.scan.exits, index + 1), 'current')} of "
        f"{trial.survivors[0]:,} windows are left, and "
        f"{tint(f'{built.training_rates[index]:.0%}', 'tint2')} of the training faces; of "
        f"faces that it never saw, {tint(f'{built.held_out_rates[index]:.0%}', 'tint1')}"
    )
    facts = {
        "windows": trial.survivors[0],
        "left": trial.survivors[index + 1],
        "stages": plural(index + 1, "stage"),
        "faces": built.held_out_rates[index],
    }
    layout = Column(Row((picture, 2), (Column((funnel, 4), (kept, 3)), 3)), buttons)
    return Sheet(layout, formula, timeline, lead="picture", facts=facts)


FACES_PAGE = Page(_faces, lambda run: Gallery(run[FACES].training[:: 2 * COPIES][:8], 2).layers)
BUILDING_PAGE = lab_page(
    BUILDING, Built, _building, lambda run: Gallery(run[BUILDING].grown[-1].negatives[:8], 2).layers
)
TRIAL_PAGE = Page(
    _trial,
    lambda run: [Picture(run[TRIAL].pyramid.grey), Boxes(run[TRIAL].scan.detections.boxes)],
    related=(BUILDING,),
)
