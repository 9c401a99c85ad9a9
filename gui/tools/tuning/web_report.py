"""The bench's evaluation as a web page, for a colleague: its views, and the worst errors."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from algorithms.evaluation.errors import KINDS
from algorithms.evaluation.label_faults import label_faults
from algorithms.evaluation.mistakes import Mistakes
from algorithms.evaluation.thresholds import ThresholdScale
from algorithms.evaluation.trial import Trial
from algorithms.formats.samples import is_sample_set
from algorithms.formats.truth import Dataset
from algorithms.pipeline.parameters import as_text
from gui.shell.sheets import Canvas, Column, Row, Sheet
from gui.state.bench import BREAKDOWNS, VIEWS, AccuracyState, Report
from gui.tools.export.stage import Stage
from gui.tools.export.web.album import Album
from gui.tools.export.web.film import Film, Shot, Track
from gui.tools.export.web.page import WebScene, write_page
from gui.tools.export.web.scenes import sheet_view
from gui.tools.tuning.gallery import tile_of
from gui.tools.tuning.sheets.charts import PAGE
from gui.tools.tuning.sheets.curves import counts_text, curve_sheet
from gui.tools.tuning.sheets.errors import errors_at_threshold
from gui.tools.tuning.sheets.views import view_of
from gui.tools.tuning.tiles import close_up_of, layers_of
from gui.views.formula import duration, plural

_THRESHOLDS = 21
_ACROSS, _CLOSE_UPS = 6, 12


@dataclass(frozen=True)
class _View:
    title: str
    text: str
    sheets: Sequence[Sheet]
    slider: str = ""  # What chooses among several sheets.
    labels: Sequence[str] = ()
    start: int = 0


def save_report(
    report: Report, state: AccuracyState, scale: ThresholdScale, trial: Trial | None,
    stage: Stage, path: Path,
) -> None:  # fmt: skip
    """`trial` is None for a file of detections."""
    views, album, scenes = list[_View](), Album(), list[WebScene]()
    stage.workspace.workers.steady().submit(
        lambda: list(_views(report, state, scale, trial)), views.extend
    )
    stage.settle()
    for number, each in enumerate(views):
        stage.fraction, film, frames = number / len(views), Film(album), []
        with sheet_view(stage) as view:
            for sheet in each.sheets:
                view.present(sheet)
                frames.append(film.frame(Shot.of(view, sheet)))
        film.own = frames[each.start]
        if len(frames) > 1:
            film.tracks.append(Track(each.slider, list(each.labels), frames, each.start))
        scenes.append(WebScene(each.title, each.text, film))
        stage.settle()
    pictures = plural(len(report.findings.evaluation.dataset), "picture")
    only = f", for {state.label}" if state.label else ""
    write_page(path, f"{report.subject} on {pictures}{only}", scenes, album)


def _views(
    report: Report, state: AccuracyState, scale: ThresholdScale, trial: Trial | None
) -> Iterator[_View]:  # worker thread
    evaluation = report.findings.evaluation
    threshold = scale.best if state.threshold is None else state.threshold
    state = replace(state, threshold=threshold, part=None, cell=None, page=0)
    yield _curve(report, state, scale, threshold, _terms(report, trial))
    classes = len(evaluation.card.ap)
    for breakdown, name in BREAKDOWNS.items():
        if breakdown != "class" or classes > 1:
            funnel = replace(state, view="funnel", breakdown=breakdown)
            title = f"{VIEWS['funnel']}: {name.lower()}"
            yield _paged(title, report, funnel, scale, classes if breakdown == "class" else 1)
    yield _paged(VIEWS["gains"], report, replace(state, view="gains"), scale, 1)
    if classes > 1:
        yield _paged(VIEWS["classes"], report, replace(state, view="classes"), scale, classes)
    yield _paged(VIEWS["confusion"], report, replace(state, view="confusion"), scale, 1)
    for kind, listed in errors_at_threshold(report, state).items():
        if len(listed):
            about = f"{KINDS[kind]}, at {scale.describe(threshold)}"
            yield _gallery(f"Errors: {kind}", about, evaluation.dataset, listed)
    if len(faults := label_faults(evaluation.card, state.label)):
        about = "Detections with no true box, yet as sure as the median hit"
        yield _gallery(VIEWS["faults"], about, evaluation.dataset, faults)


def _terms(report: Report, trial: Trial | None) -> str:
    """Say what a colleague needs to measure the same. The problems themselves name paths."""
    evaluation, sentences = report.findings.evaluation, []
    if trial:
        changed = [
            f"{name} = {as_text(parameter.parse(value))}"
            for name, value in trial.settings.items()
            if (parameter := trial.method.parameters[name]).default != value
        ]
        sentences.append(f"Settings: {', '.join(changed) or 'the defaults'}.")
    if is_sample_set(evaluation.dataset.path):
        sentences.append("The pictures are detscope's samples, with model-labelled boxes.")
    if evaluation.reading:
        sentences.append(f"Read with {evaluation.reading}.")
    if evaluation.seconds is not None:
        sentences.append(f"It takes {duration(evaluation.seconds)} a picture.")
    if evaluation.problems:
        sentences.append(f"Left out as unreadable: {plural(len(evaluation.problems), 'picture')}.")
    return " ".join(sentences)


def _curve(
    report: Report, state: AccuracyState, scale: ThresholdScale, own: float, text: str
) -> _View:
    count = len(scale.thresholds)
    places = np.linspace(0, count - 1, min(count, _THRESHOLDS)).round().astype(int)
    thresholds = sorted({own, *scale.thresholds[places].tolist()})
    sheets = [
        replace(
            curve_sheet(report, replace(state, threshold=each), scale),
            formula=counts_text(scale, each),
        )
        for each in thresholds
    ]
    labels = [scale.describe(each) for each in thresholds]
    return _View(
        "Precision against recall", text, sheets, "Threshold", labels, thresholds.index(own)
    )


def _paged(
    title: str, report: Report, state: AccuracyState, scale: ThresholdScale, rows: int
) -> _View:
    pages = range(math.ceil(rows / PAGE))
    listings = [view_of(report, replace(state, page=page), scale)[0] for page in pages]
    sheets = [each.sheet for each in listings if each.sheet]
    return _View(title, "", sheets, "Classes", [f"page {n + 1} of {len(pages)}" for n in pages])


def _gallery(title: str, about: str, dataset: Dataset, listed: Mistakes) -> _View:
    panels = []
    for at in range(min(len(listed), _CLOSE_UPS)):
        tile = tile_of(dataset, listed, at)
        close_up = close_up_of(dataset, tile.picture, tile.around)
        caption = f"{dataset.examples[tile.picture].picture.name}: {tile.remark}"
        extent = (0, 0, *close_up.pixels.shape[1::-1])
        panels.append(
            Canvas(f"tile{at}", caption, *layers_of(tile, close_up), extent=extent, quiet=True)
        )
    across = math.ceil(len(panels) / math.ceil(len(panels) / _ACROSS))
    rows = [Row(*panels[at : at + across], fixed=True) for at in range(0, len(panels), across)]
    shown = f"the worst {len(panels)} of {len(listed):,}" if len(listed) > len(panels) else ""
    text = f"{about}: {shown or f'{len(listed)} in all'}. True boxes are dotted."
    return _View(title, text, [Sheet(Column(*rows))])
