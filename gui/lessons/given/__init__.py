"""The lessons of boxes that come ready made: from a user's function, or from a file."""

from dataclasses import replace
from functools import partial

from algorithms.foreign.given_boxes import THRESHOLD, Given
from algorithms.pipeline import Key, Method, Report, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.marks import score_text, tally
from gui.lessons.shared.standard import lesson_for
from gui.lessons.shared.threshold import threshold_page
from gui.shell.lesson import Lesson
from gui.shell.sheets import Page, PictureCanvas, Plot, Row, Sheet, on_box, picture_of, playhead
from gui.state.actions import Reply
from gui.state.selection import Selection, frame_of
from gui.views import Axis, Bars, Boxes, Curve, Points, number, plural, tint

_LABELLED = 12  # boxes, the best
_BARS = 60


def function_lesson(method: Method) -> Lesson:
    lesson, given = lesson_for(method), Key[Given](method.step(THRESHOLD).node.inputs[0])
    pages: dict[str, Page] = {
        given: Page(
            partial(_boxes, given),
            lambda run: [picture_of(run, 0.25), Boxes(run[given].detections.boxes[:300], width=1)],
            point_at=partial(_point_at, given),
        ),
        THRESHOLD: threshold_page(lambda run: run[given].detections.scores, "box"),
    }
    return replace(lesson, pages={**lesson.pages, **pages})


def file_lesson(method: Method) -> Lesson:
    lesson = function_lesson(method)
    return replace(lesson, pages={**lesson.pages, INPUT: Page(_picture)})


def _picture(run: Run, selection: Selection) -> Sheet:
    size = "{} × {}".format(*run[INPUT].original_size)
    picture = PictureCanvas("picture", "The picture", picture_of(run))
    return Sheet(picture, f"The file's boxes are laid on its {tint(size, 'current')} pixels")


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
