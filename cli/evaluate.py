"""`detscope evaluate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from algorithms.debugging.findings import findings_of
from algorithms.debugging.funnel import LossTracer
from algorithms.evaluation.curves import DEFAULT_METRIC, METRICS
from algorithms.evaluation.evaluate import evaluate_method, evaluate_results
from algorithms.evaluation.scoring import Scorecard
from algorithms.evaluation.trial import Trial
from algorithms.foreign.methods import named_method
from algorithms.formats.coco_results import read_detections
from algorithms.formats.datasets import read_dataset
from algorithms.pipeline import InputError
from algorithms.pipeline.parameters import as_text, unknown
from cli import trials
from cli.garbage import without_collecting
from cli.options import AsJson, Assignments, ModelName, ModelNames, PresetName, Python
from cli.output import print_json, print_table, showing_progress
from cli.why import print_why, why_json


def evaluate(
    dataset: trials.DatasetPath,
    method: Annotated[str | None, trials.METHOD_OPTION] = None,
    detections: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="COCO results, or the folder of Ultralytics' save_txt."),
    ] = None,
    why: Annotated[
        bool, typer.Option("--why", help="Count the misses by the step that lost them.")
    ] = False,
    metric: trials.Metric = DEFAULT_METRIC,
    split: trials.Split = None,
    limit: trials.Limit = None,
    names: trials.Names = None,
    first_id: Annotated[
        int | None,
        typer.Option(metavar="0|1", min=0, max=1, help="Where the detections' class ids start."),
    ] = None,
    kind: trials.Format = None,
    assignments: Assignments = None,
    model: ModelName = None,
    model_names: ModelNames = None,
    preset: PresetName = None,
    renames: trials.Renames = None,
    as_json: AsJson = False,
    python: Python = None,
) -> None:
    """Score a method, or a file of detections, against ground truth."""
    if (metric := metric.lower()) not in METRICS:
        raise unknown("metric", metric, METRICS)
    trial, read = None, partial(read_dataset, dataset, split, names=names, format=kind)
    if (method or model) and not detections:
        method = trials.method_of(method, model)
        if first_id is not None:
            instead = "; here it is --set first_id=N" if method == "detections" else ""
            raise InputError(f"--first-id goes with --detections, not with --method{instead}")
        chosen = named_method(method, python=python)
        choices = assignments, model, preset, model_names
        trial = trials.start_trial(partial(read, limit), chosen, choices, renames)
        tracer = LossTracer(trial) if why else None
        with showing_progress():
            evaluation = evaluate_method(trial, metric, tracer)
    elif detections and not method:
        if assignments or model or model_names or preset or renames:
            raise InputError(
                "--set, --model, --model-names, --preset and --label go with --method, not with "
                "--detections"
            )
        if python:
            raise InputError("--python goes with --method, not with --detections")
        tracer = LossTracer() if why else None
        with without_collecting():
            results = read_detections(detections)
            evaluation = evaluate_results(read(), results, metric, limit, first_id, tracer)
            del results
        trials.introduce(evaluation.dataset, f"; detections with {evaluation.reading}")
    else:
        raise InputError("give either --method or --detections")

    card, findings = evaluation.card, findings_of(evaluation, tracer) if tracer else None
    if as_json:
        coco = {"coco": card.coco_summary()} if metric == "coco" else {}
        reasons = why_json(findings) if findings else {}
        print_json({"map": card.map, "ap": card.ap, "recall": card.recall, **coco, **reasons})
    else:
        _print_tables(card)
        if trial:
            _print_threshold(card, trial)
        if findings:
            print_why(findings)
    trials.finish(evaluation.notes, evaluation.problems)


def _print_tables(card: Scorecard) -> None:
    def row(name: str, label: str | None, ap: float) -> list[object]:
        curve = card.curve(label)
        recall = curve.at(float("-inf")).recall
        return [name, curve.objects, len(curve.scores), f"{recall:.3f}", f"{ap:.4f}"]

    rows = [*(row(label, label, ap) for label, ap in card.ap.items()), row("all", None, card.map)]
    print_table(["Label", "Objects", "Detections", "Recall", f"AP ({card.metric})"], rows)
    if card.metric == "coco":
        summary = card.coco_summary()
        print()
        print_table(list(summary), [["-" if v is None else f"{v:.3f}" for v in summary.values()]])


def _print_threshold(card: Scorecard, trial: Trial) -> None:
    """The table is of the whole curve. Say where on it the detector, as it is set, stands."""
    if (cutoff := trial.method.cutoff) is None or (value := trial.cutoff_value) is None:
        return
    name, lowered = cutoff.parameter, cutoff.parameter not in trial.settings
    point = card.curve().at(value + cutoff.offset)
    lowest = "every score" if trial.method.open_classes else f"{name} {cutoff.lowest:g}"
    print(f"\nThe table goes down to {lowest}." if lowered else "")
    print(
        f"At {name} {as_text(value)}: {point.hits:,} found, {point.false_alarms:,} false; recall "
        f"{point.recall:.3f}, precision {point.precision:.3f}, F1 {point.f1:.3f}."
    )
