"""The second picture: where it comes from, and its own keypoints."""

from pathlib import Path

import numpy as np

from algorithms.formats.pictures import PICTURE_SUFFIXES, read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Run, Source
from algorithms.sift.descriptors import DESCRIPTORS
from algorithms.sift.homography import project
from algorithms.sift.second import SECOND, SECOND_PICTURE
from gui.lessons.sift.choosing import chosen_spot, pick_spot
from gui.lessons.sift.drawing import blobs, largest
from gui.shell.sheets import (
    Canvas,
    Column,
    Options,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Text,
    picture_of,
)
from gui.state.actions import AskForFile, OnWorker, Reply, SetSource
from gui.state.selection import Selection
from gui.views import Picture, Points, plural, tint

SCENE = SAMPLES["box_in_scene"].path
_AGAINST = "Match against"
_OPTIONS = {"copy": "A changed copy", "scene": "Box in a scene", "file": "A file…"}


def read_source(path: Path) -> Source:
    return Source.of(read_picture(path), path.name)


def under_chooser(run: Run, panels: Row) -> Column:
    """Every matching page offers the choice of the second picture."""
    source, now = run.sources[SECOND_PICTURE], "copy"
    if source.value is not None:
        now = "scene" if source.name == SCENE.name else "file"
    chooser = Options("chooser", _AGAINST, _OPTIONS, now, _choose)
    return Column(Row(Text("against", _AGAINST), chooser, None), panels)


def _choose(option: str) -> Reply:
    if option == "file":
        return AskForFile(_AGAINST, "Pictures", tuple(PICTURE_SUFFIXES), _open)
    return _open(SCENE) if option == "scene" else SetSource(SECOND_PICTURE, None)


def _open(path: Path) -> Reply:
    """A file that cannot be read gets a message, and changes nothing."""
    return OnWorker(lambda: SetSource(SECOND_PICTURE, read_source(path)))


def _sheet(run: Run, selection: Selection) -> Sheet:
    result = run[SECOND]
    ours, theirs = run[DESCRIPTORS].points, result.features.points
    here, there = np.empty((0, 2)), np.empty((0, 2))
    if result.truth is None:
        name = run.sources[SECOND_PICTURE].name or "The second picture"
        formula = "In a file the true partners are unknown. The sliders work on a changed copy."
    else:
        name, here = "The changed copy", np.array([chosen_spot(run, selection)[:2]])
        there = project(result.truth, here - 0.5) + 0.5
        start, end = (f"({x:.0f}, {y:.0f})" for x, y in (*here, *there))
        formula = (
            f"We made this change, so we know it: {tint(start, 'current')} belongs at "
            f"{tint(end, 'truth')}. The matching is not told."
        )
    caption = f"The first picture: {plural(len(ours), 'keypoint')}"
    layers = (
        picture_of(run, 0.35),
        blobs(ours),
        blobs(ours[largest(ours)], width=2.5),
        Points(here, "current", size=12),
    )
    first = PictureCanvas("first", caption, *layers, pick=pick_spot)
    partner = Points(there[np.isfinite(there).all(axis=1)], "truth", size=12)
    layers = (
        Picture(result.prepared.image, dim=0.35),
        blobs(theirs),
        blobs(theirs[largest(theirs)], width=2.5),
        partner,
    )
    second = Canvas("second", f"{name}: {plural(len(theirs), 'keypoint')}", *layers)
    facts = {"first": len(ours), "second": len(theirs)}
    return Sheet(under_chooser(run, Row(first, second)), formula, facts=facts)


SECOND_PAGE = Page(_sheet, lambda run: [Picture(run[SECOND].prepared.image)])
