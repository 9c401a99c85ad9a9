"""One view of the bench's report. It holds no picture of the data set, and no file's name."""

from dataclasses import fields, replace
from functools import lru_cache, partial
from html import escape
from pathlib import Path

from algorithms.debugging.findings import Findings
from algorithms.debugging.funnel import Funnel
from algorithms.evaluation.curves import DEFAULT_METRIC
from algorithms.evaluation.evaluate import Evaluation
from algorithms.evaluation.gains import error_gains
from algorithms.evaluation.scoring import Scorecard
from algorithms.evaluation.thresholds import ThresholdScale
from algorithms.evaluation.trial import Trial
from algorithms.formats.lectures import Lecture
from algorithms.formats.packed import pack, unpacking
from algorithms.formats.samples import is_sample_set, sample_set
from algorithms.formats.scenes import Scene
from algorithms.formats.truth import Dataset
from algorithms.pipeline import Method, Run
from algorithms.pipeline.parameters import unknown
from gui.shell.lesson import StepText
from gui.shell.opening import SceneView
from gui.shell.sheets import Page, Sheet, Timeline
from gui.state.bench import VIEWS, AccuracyState, ConfusionCell, FunnelPart, Report
from gui.state.selection import Field, Selection
from gui.tools.tuning.measuring import report_on_method
from gui.tools.tuning.sheets.views import view_of as listing_of
from gui.views import plural, tint

_USUAL = AccuracyState()
THRESHOLD = Field[float | None]("threshold", None)
CHOICES = (  # Named as in `AccuracyState`.
    THRESHOLD,
    Field[str]("view", _USUAL.view),
    Field[str | None]("label", None),
    Field[str]("kind", _USUAL.kind),
    Field[str]("breakdown", _USUAL.breakdown),
    Field[FunnelPart | None]("part", None),
    Field[ConfusionCell | None]("cell", None),
    Field[int]("page", 0),
)
_TITLES = {
    "curve": "Precision against recall",
    "funnel": "Which step loses the objects?",
    "gains": "Which errors cost most?",
    "classes": "Average precision by class",
    "confusion": "Which classes are confused?",
}


def view_of(lecture: Lecture, scene: Scene, run: Run) -> SceneView:
    """Without a report, it is that of the scene's method on the samples."""
    view = str(scene.selection.get("view", _USUAL.view))
    if view not in _TITLES:
        raise unknown("view of the bench", view, list(_TITLES))
    if scene.results:
        (report, about), method = _unpacked(lecture.files[scene.results]), None
    else:
        report = report_on_method(Trial.of(run, sample_set(), {}), run.settings, DEFAULT_METRIC)
        about, method = _about(report), run.method
    page = Page(_Sheets(report, method).sheet, selection=CHOICES)
    return SceneView("bench", page, StepText(VIEWS[view], _TITLES[view], about, "", sliders=()))


def has_sheet(view: str) -> bool:
    return view in _TITLES


def pack_report(report: Report) -> bytes:
    evaluation, funnel = report.findings.evaluation, report.findings.funnel
    parts = {f"funnel.{each.name}": getattr(funnel, each.name) for each in fields(funnel)}
    parts |= {f"card.{x.name}": getattr(evaluation.card, x.name) for x in fields(evaluation.card)}
    titles = [report.step_titles[step] for step in funnel.steps]
    words = {"subject": report.subject, "threshold": report.threshold_text, "titles": titles}
    return pack({**parts, **words, "about": _about(report)})


def _about(report: Report) -> str:
    dataset = report.findings.evaluation.dataset
    about = f"{report.subject} on {plural(len(dataset), 'picture')}."
    if is_sample_set(dataset.path):
        about += " They are detscope's samples, with model-labelled boxes."
    return about


def _unpacked(content: bytes) -> tuple[Report, str]:
    with unpacking(content) as arrays:
        labels, steps = (tuple(arrays[name].tolist()) for name in ("card.labels", "funnel.steps"))
        rows = arrays["card.detections"], arrays["card.objects"]
        card = Scorecard(str(arrays["card.metric"]), labels, *rows)
        columns = (arrays[f"funnel.{each.name}"] for each in fields(Funnel)[2:])
        funnel = Funnel(steps, float(arrays["funnel.threshold"]), *columns)
        findings = Findings(
            Evaluation(Dataset(Path(), "coco", ()), card), funnel, error_gains(card)
        )
        titles = dict(zip(steps, arrays["titles"].tolist(), strict=True))
        report = Report(str(arrays["subject"]), findings, titles, str(arrays["threshold"]))
        return report, str(arrays["about"])


class _Sheets:
    def __init__(self, report: Report, method: Method | None) -> None:
        self._report = report
        self._scale = lru_cache(4)(partial(_scale_of, report, method))

    def sheet(self, run: Run, selection: Selection) -> Sheet:
        report = self._report
        names = selection.values.keys() & {each.name for each in CHOICES}
        state = AccuracyState(**{n: selection.values[n] for n in names})  # type: ignore[arg-type]
        label = state.label if state.label in report.findings.evaluation.card.ap else None
        scale, threshold = self._scale(label), state.threshold
        if threshold is None:
            threshold = report.findings.funnel.threshold if report.threshold_text else scale.best
        listing, _ = listing_of(report, replace(state, label=label, threshold=threshold), scale)
        assert listing.sheet
        if state.view != "curve":
            own_list = state.view != "classes"
            return replace(listing.sheet, formula=escape(listing.about) if own_list else "")
        point = scale.curve.at(threshold)
        formula = (
            f"recall = {point.hits:,} / {scale.curve.objects:,} = "
            f"{tint(f'{point.recall:.2f}', 'current')}&emsp;precision = {point.hits:,} / "
            f"{point.hits + point.false_alarms:,} = {tint(f'{point.precision:.2f}', 'current')}"
        )
        steps = scale.thresholds
        timeline = Timeline(
            scale.index_of(threshold), len(steps), "threshold",
            lambda index: THRESHOLD.to(steps[index]),
        )  # fmt: skip
        return replace(listing.sheet, formula=formula, timeline=timeline if len(steps) else None)


def _scale_of(report: Report, method: Method | None, label: str | None) -> ThresholdScale:
    return ThresholdScale.of(report.findings.evaluation.card.curve(label), method)
