"""The lessons of boxes that come ready made: from a user's function, or from a file."""

from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.foreign.given_boxes import THRESHOLD, Given
from algorithms.pipeline import InputError, Key, Method, Report, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.marks import score_text, tally
from gui.lessons.shared.standard import lesson_for
from gui.lessons.shared.threshold import threshold_page
from gui.shell.general_page import general_page
from gui.shell.lesson import Lesson
from gui.shell.sheets import (
    Canvas,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    on_box,
    picture_of,
    playhead,
)
from gui.state.actions import Reply
from gui.state.selection import Selection, frame_of
from gui.views import Axis, Bars, Boxes, Curve, HeatMap, Label, Points, Rule, number, plural, tint

_LABELLED = 12  # boxes, the best
_BARS = 60
_LISTED = 5  # entries
_DRAWN = 300  # boxes
_ARRAYS = "arrays"


def function_lesson(method: Method) -> Lesson:
    lesson, given = lesson_for(method), Key[Given](method.step(THRESHOLD).node.inputs[0])
    threshold = threshold_page(lambda run: run[given].detections.scores, "box")
    pages: dict[str, Page] = {
        given: Page(
            partial(_boxes, given),
            lambda run: [
                picture_of(run, 0.25),
                Boxes(run[given].detections.boxes[:_DRAWN], width=1),
            ],
            point_at=partial(_point_at, given),
        ),
        THRESHOLD: replace(threshold, sheet=partial(_with_stricter, threshold)),
    }
    if _ARRAYS in method.step_names:
        pages[_ARRAYS] = replace(general_page(_ARRAYS), sheet=partial(_arrays, given))
    return replace(lesson, pages={**lesson.pages, **pages})


def file_lesson(method: Method) -> Lesson:
    lesson, given = function_lesson(method), Key[Given](method.step(THRESHOLD).node.inputs[0])
    return replace(lesson, pages={**lesson.pages, INPUT: Page(partial(_picture, given))})


def _picture(given: Key[Given], run: Run, selection: Selection) -> Sheet:
    size = "{} × {}".format(*run[INPUT].original_size)
    formula = f"The file's boxes are laid on its {tint(size, 'current')} pixels"
    try:
        found = run[given].detections
    except InputError:  # The next step says why.
        return Sheet(PictureCanvas("picture", "The picture", picture_of(run)), formula)
    best, lines = found[:_LISTED], []
    for place, (box, score) in enumerate(zip(best.boxes, best.scores, strict=True)):
        corners = ", ".join(f"{edge:.0f}" for edge in run[INPUT].to_original(box))
        text = f"{place + 1}.  {best.labels[place][:16]}, score {score_text(score)}"
        lines += [
            Label(0, place + 0.3, text, "kept", anchor=(0, 0.5), size=1.25, bold=True),
            Label(0.4, place + 0.7, f"corners {corners}", anchor=(0, 0.5), size=1.1),
        ]
    caption = f"In the file: the best {len(best)} of {plural(len(found), 'box')}"
    listed = Canvas("file", caption, *lines, extent=(-0.2, 0, 4, _LISTED), zoomable=False)
    boxes = Boxes(best.boxes, width=3, labels=[str(place + 1) for place in range(len(best))])
    picture = PictureCanvas("picture", "→ Drawn on the picture", picture_of(run, 0.1), boxes)
    return Sheet(Row((listed, 2), (picture, 3)), formula)


def _arrays(given: Key[Given], run: Run, selection: Selection) -> Sheet:
    """The function's boxes lie over each map that covers the picture."""
    sheet, boxes = general_page(_ARRAYS).sheet(run, selection), run[given].detections.boxes
    for panel in sheet.panels.values():
        if isinstance(panel, PictureCanvas) and isinstance(panel.layers[0], HeatMap):
            name = "the boxes that it returned" if len(boxes) else ""
            panel.layers += (Boxes(boxes[:_DRAWN], width=3, name=name),)
    return sheet


def _with_stricter(page: Page, run: Run, selection: Selection) -> Sheet:
    """The threshold may well cut nothing, so one that keeps the better half stands beside it."""
    sheet, found = page.sheet(run, selection), run[THRESHOLD].detections
    now = float(run.settings["score_threshold"])
    higher = float(np.median(found.scores)) if len(found) else now
    stays = found.scores >= higher
    picture, histogram = sheet.panels["picture"], sheet.panels["histogram"]
    picture.caption = f"Threshold {number(now, 2)}: {picture.caption}"
    histogram.layers += (Rule(x=higher, role="tint2", label="raised", width=2),)
    stricter = PictureCanvas(
        "stricter",
        f"If raised to {number(higher, 2)}: {stays.sum():,} stay",
        picture_of(run, 0.2),
        Boxes(found.boxes[~stays][:_DRAWN], "rejected", name="" if stays.all() else "cut"),
        Boxes(found.boxes[stays][:_DRAWN], width=3, name="kept" if stays.any() else ""),
    )
    layout = Row((picture, 3), (stricter, 3), (histogram, 2), fixed=True)
    return replace(sheet, layout=layout)


def _point_at(given: Key[Given], run: Run, report: Report) -> Reply:
    return frame_of(given).to(report.focus.get("box", 0))


def _boxes(given: Key[Given], run: Run, selection: Selection) -> Sheet:
    found = run[given].detections
    timeline = playhead(selection, given, len(found), "box", rate=max(2, len(found) / 30))
    chosen, best = found[timeline.index : timeline.index + 1], found[:_LABELLED]

    def texts(start: int, stop: int) -> list[str]:
        some = found[start:stop]
        return [f"{name} {score_text(s)}" for name, s in zip(some.labels, some.scores, strict=True)]

    own = texts(timeline.index, timeline.index + 1)
    others = ["" if n == timeline.index else text for n, text in enumerate(texts(0, _LABELLED))]
    picture = PictureCanvas(
        "picture",
        f"Before the threshold: {tally(found)}",
        picture_of(run, 0.2),
        Boxes(chosen.boxes, "current", width=0, labels=own),  # Labels give way to earlier ones.
        Boxes(found.boxes[_LABELLED:], width=1, opacity=0.5),
        Boxes(best.boxes, width=2, labels=others),
        Boxes(chosen.boxes, "current", width=3.5),
        click=on_box(found.boxes, timeline.seek),
    )
    if not len(found):
        return Sheet(picture, "No boxes")
    ranks = range(1, len(found) + 1)
    plot = Plot(
        "ranking",
        "Scores, best first",
        Bars(ranks, found.scores, "kept") if len(found) <= _BARS else Curve(ranks, found.scores),
        Points((timeline.index + 1, chosen.scores[0]), "current", size=12),
        x=Axis("rank", whole=True),
        y=Axis("score"),
        pick=lambda point: timeline.seek(min(max(round(point[0]), 1), len(found)) - 1),
    )
    corners = ", ".join(number(edge, 0) for edge in run[INPUT].to_original(chosen.boxes[0]))
    formula = (
        f"box {timeline.index + 1:,} of {len(found):,}: {tint(own[0], 'current')} at "
        f"{tint(f'[{corners}]', 'current')}"
    )
    facts = {"boxes": plural(len(found), "box")}
    return Sheet(Row((picture, 3), (plot, 2)), formula, timeline, facts=facts)
