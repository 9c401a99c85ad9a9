"""Costs, obstacles and findings in words."""

from collections.abc import Sequence

from algorithms.evaluation.agreement import NO_BOX, Agreement
from algorithms.evaluation.cost import Cost
from algorithms.formats.downloads import describe_size
from algorithms.pipeline import InputError
from algorithms.pipeline.models import NotFetched
from gui.lessons.shared.marks import score_text
from gui.tools.compare.contest import Outcome
from gui.views import plural


def describe_candidates(cost: Cost) -> str:
    return " → ".join(plural(count, noun) for count, noun in cost.examined)


def describe_problem(error: InputError) -> str:
    if not isinstance(error, NotFetched):
        return str(error)
    sizes = (f"{e.name}, {describe_size(e.download.size)}" for e in error.entries if e.download)
    return "Not fetched: " + " and ".join(sizes)


def describe_agreement(agreement: Agreement, advice: str = " Click a box.") -> str:
    if not len(agreement.boxes):
        return "None of them finds anything here."
    if agreement.unopposed.all():
        return "Each finds only classes that the others do not know, so they cannot disagree."
    agreed, disputed = int(agreement.agreed.sum()), int(agreement.disputed.sum())
    text = f"They agree on {plural(agreed, 'box')}, and disagree on {disputed:,}."
    if unopposed := int(agreement.unopposed.sum()):
        text += f" On {unopposed:,} more, only one of them knows the class."
    return text + advice


def describe_finding(
    agreement: Agreement, finding: int, outcomes: Sequence[Outcome | None], letters: str
) -> str:
    says = []
    for place, outcome in enumerate(outcomes):
        if outcome and outcome.finished:
            found, index = outcome.finished.detections, agreement.members[finding, place]
            if index != NO_BOX:
                verdict = f"{found.labels[index]} {score_text(found.scores[index])}"
            else:
                verdict = "no such box" if agreement.knows[finding, place] else "unknown class"
            says.append(f"{letters[place]}: {verdict}")
    return "      ".join(says)
