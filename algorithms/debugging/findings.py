"""All that an evaluation says about why: plain data, for the command and the bench alike."""

from dataclasses import dataclass

from algorithms.debugging.funnel import Funnel, LossTracer
from algorithms.evaluation.evaluate import Evaluation
from algorithms.evaluation.gains import Gains, error_gains


@dataclass(frozen=True)
class Findings:
    evaluation: Evaluation
    funnel: Funnel
    gains: Gains


def findings_of(evaluation: Evaluation, tracer: LossTracer) -> Findings:
    """`tracer` has watched that evaluation."""
    return Findings(evaluation, tracer.funnel(evaluation.card), error_gains(evaluation.card))
