"""Making the bench's report. It all runs on a worker."""

from pathlib import Path

from algorithms.debugging.findings import Findings, findings_of
from algorithms.debugging.funnel import LossTracer
from algorithms.evaluation.evaluate import evaluate_method, evaluate_results
from algorithms.evaluation.trial import Trial
from algorithms.foreign.detections.method import METHOD as FILE_METHOD
from algorithms.formats.coco_results import read_detections
from algorithms.formats.truth import Dataset
from algorithms.pipeline import Settings
from algorithms.pipeline.parameters import as_text
from gui.shell.lesson import lesson_text
from gui.state.bench import Report


def report_on_method(trial: Trial, in_force: Settings, metric: str) -> Report:
    """The funnel is of the threshold `in_force`, which the trial has lowered."""
    name = trial.method.cutoff.parameter if trial.method.cutoff else None
    tracer = LossTracer(trial, float(in_force[name]) if name else None)
    findings = findings_of(evaluate_method(trial, metric, tracer), tracer)
    threshold = f"{name} {as_text(in_force[name])}" if name else ""
    return _report(trial.title, findings, trial.method.name, threshold)


def report_on_file(
    dataset: Dataset, path: Path, metric: str, limit: int | None, first_id: int | None
) -> Report:
    tracer = LossTracer()
    evaluation = evaluate_results(dataset, read_detections(path), metric, limit, first_id, tracer)
    return _report(path.name, findings_of(evaluation, tracer), FILE_METHOD.name, "")


def _report(subject: str, findings: Findings, method: str, threshold: str) -> Report:
    _ = findings.evaluation.card.ap  # Or the interface thread would work it out.
    texts = lesson_text(method).steps
    titles = {step: texts[step].short for step in findings.funnel.steps}
    return Report(subject, findings, titles, threshold)
