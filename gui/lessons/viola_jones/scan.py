"""The window slides, and the stages light up."""

from collections.abc import Sequence

import numpy as np

from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT
from algorithms.viola_jones.cascade import FLAT, SKIPPED
from algorithms.viola_jones.pyramid import PYRAMID, Window, window_at, window_box
from algorithms.viola_jones.scan import SCAN, Scan, event_index, exit_of
from algorithms.viola_jones.window import WINDOW, WindowTrace
from gui.lessons.viola_jones.chosen import choose, chooser, fate, of_window, point_at, stage_formula
from gui.shell.sheets import Canvas, Column, Memo, Page, Row, Sheet, Timeline, on_box
from gui.state.actions import GoTo, Reply
from gui.state.selection import Selection, frame_of
from gui.views import Boxes, ContactSheet, Label, Later, Layer, Picture, plural, tint

_approaches = Memo[list[int]]()


def _sheet(run: Run, selection: Selection, trace: WindowTrace) -> Sheet:
    scan, (level, x, y) = run[SCAN], trace.window
    index, count = max(event_index(run[PYRAMID], scan, trace.window), 0), len(run.events(SCAN))
    in_row = int((scan.exits[level][y // run[PYRAMID].levels[level].step] != SKIPPED).sum())
    beats = _approaches.get(run.keys[WINDOW], lambda: _approach(run))
    timeline = Timeline(
        index, count, "window", lambda n: choose(("event", n)), 12, in_row, beats=beats
    )
    levels, xs, ys = scan.windows.T
    so_far = (levels < level) | (levels == level) & ((ys < y) | (ys == y) & (xs <= x))
    marks = (
        Boxes((0, trace.box[1], run[INPUT].size[0], trace.box[3]), "current", width=0, fill=0.12),
        Boxes(scan.detections.boxes[so_far], width=1, opacity=0.7, name="kept"),
        Later("others", _others(run, trace)),
        Boxes(trace.box, "current", width=3, name="the window"),
    )
    caption = f"Level {level + 1}. Kept so far: {so_far.sum():,}"
    picture = chooser(run, selection, trace, caption, *marks)
    seen = "It sees {} × {}".format(*trace.cascade.size)
    patch = Canvas("patch", seen, Picture(trace.patch, numbers=False))
    sizes = trace.cascade.stage_sizes[: len(trace.passed)]
    facts = {
        "stages": plural(len(sizes), "stage"),
        "first": sizes[0],
        "last": sizes[-1],
        "fate": fate(trace),
    }
    layout = Row((picture, 5), (Column((patch, 2), (_lamps(trace), 3), fixed=True), 4))
    return Sheet(layout, _formula(trace, scan), timeline, facts=facts)


def _approach(run: Run) -> list[int]:
    """Give the events of some windows along the example's row, up to the example itself."""
    pyramid, example = run[PYRAMID], run[WINDOW].trace
    assert example
    (x, y), level = example.box.reshape(2, 2).mean(axis=0), example.window.level
    windows = [window_at(pyramid, level, at, y) for at in np.linspace(0, x, 14)]
    return [n for each in windows if (n := event_index(pyramid, run[SCAN], each)) >= 0]


def _others(run: Run, trace: WindowTrace) -> Boxes:
    """The rejected among a few windows of this size, well apart, each with its last stage."""
    pyramid, scan, size = run[PYRAMID], run[SCAN], trace.box[2:] - trace.box[:2]
    pitch = np.maximum(size * 1.4, np.divide(run[INPUT].size, 4))
    places = trace.box[:2] + size / 2 + (np.array([*np.ndindex(7, 7)]) - 3) * pitch
    inside = ((places >= size / 2) & (places <= run[INPUT].size - size / 2)).all(axis=1)
    exits: dict[Window, int] = {
        window: exit_of(pyramid, scan, *window)
        for window in (window_at(pyramid, trace.window.level, *at) for at in places[inside])
        if window != trace.window
    }
    out = {each: n for each, n in exits.items() if n == FLAT or n < scan.stage_count}
    labels = ["✗ σ" if n == FLAT else f"✗ {n + 1}" for n in out.values()]
    boxes = np.array([window_box(pyramid, *each) for each in out])
    return Boxes(boxes, "rejected", labels=labels, name="✗ the stage that rejects it")


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [Picture(run[PYRAMID].grey, dim=0.2), Boxes(run[SCAN].detections.boxes[:300], width=1)]


PAGE = Page(of_window(_sheet), _thumbnail, related=(PYRAMID,), point_at=point_at)


def _lamps(trace: WindowTrace) -> Canvas:
    gate = ["σ"] if trace.cascade.kind == "haar" else []
    names = gate + [str(stage + 1) for stage in range(len(trace.passed))]
    grid = ContactSheet(len(names), (1.3, 1), 2.2, (0.14, 0.16))
    lamps, lit = grid.boxes, 0 if trace.exit == FLAT else trace.stages_passed + len(gate)
    signs, centres = ["✓"] * lit + ["✗"] + [""] * len(names), (lamps[:, :2] + lamps[:, 2:]) / 2

    def open_stage(stage: int) -> Reply:
        return frame_of(WINDOW).to(trace.cascade.stage_starts[stage]), GoTo(WINDOW)

    return Canvas(
        "lamps",
        fate(trace).capitalize(),
        Boxes(lamps[:lit], "kept", fill=0.35, name="passed"),
        Boxes(lamps[lit : lit + 1], "rejected", fill=0.4, width=3, name="failed"),
        Boxes(lamps[lit + 1 :], "neutral", width=1, opacity=0.5, name="never run"),
        *(
            Label(x, y, name + sign, "text" if sign else "muted", bold=bool(sign))
            for (x, y), name, sign in zip(centres, names, signs, strict=False)
        ),
        extent=grid.extent,
        zoomable=False,
        click=on_box(lamps[len(gate) :], open_stage),
    )


def _formula(trace: WindowTrace, scan: Scan) -> str:
    deviation, least = f"{trace.deviation:.1f}", f"{scan.min_contrast:g}"
    if trace.flat:
        text = f"σ = {tint(deviation, 'rejected')} ≤ {least}: no feature is measured"
    else:
        last = min(trace.stages_passed, len(trace.passed) - 1)
        spent, total = trace.cascade.stage_starts[[last + 1, len(trace.passed)]]
        text = f"σ = {deviation} &gt; {least}; " if trace.cascade.kind == "haar" else ""
        text += stage_formula(trace, last)
        text += f"<br>It cost {tint(spent, 'current')} of {total:,} features."
    return text if trace.visited else f"{text} The scan skips this position, as OpenCV's does."
