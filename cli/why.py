"""What `evaluate --why` adds."""

from algorithms.debugging.findings import Findings
from algorithms.debugging.funnel import SIZES, Funnel
from cli.output import print_table


def why_json(findings: Findings) -> dict[str, object]:
    funnel = findings.funnel
    return {
        **_losses(funnel),
        "taken_by_neighbour": int(funnel.shared.sum()),
        "by_label": {label: _losses(funnel, label) for label in findings.evaluation.card.ap},
        "by_size": {size: _losses(funnel, size=size) for size in SIZES},
        "gains": findings.gains.gains,
    }


def print_why(findings: Findings) -> None:
    funnel, gains, labels = findings.funnel, findings.gains, findings.evaluation.card.ap
    losing = funnel.lost_at()

    def row(name: str, label: str | None = None, size: str | None = None) -> list[object]:
        counts, lost = funnel.counts(label, size), funnel.lost_at(label, size)
        return [name, counts.sum(), *(lost.get(step, 0) for step in losing), counts[-1]]

    rows = [row(label, label) for label in labels if len(labels) > 1]
    rows += [row(f"{size} objects", size=size) for size in SIZES]
    print(f"\n{funnel.missed:,} of {len(funnel.rows):,} objects are missed.")
    print_table(["", "Objects", *(f"Lost at {at}" for at in losing), "Found"], [*rows, row("all")])
    if shared := int(funnel.shared.sum()):
        print(f"{shared:,} lost at result: the detection on it counts for a neighbour.")
    print(f"\nWhat mending each kind of error would add to the mAP at IoU 0.5, {gains.ap:.4f}:")
    by_gain = sorted(gains.gains.items(), key=lambda each: -each[1])
    cells = ([kind, gains.counts[kind], f"+{gain:.4f}"] for kind, gain in by_gain)
    print_table(["Error", "Count", "Gain"], cells)


def _losses(funnel: Funnel, label: str | None = None, size: str | None = None) -> dict[str, object]:
    lost, objects = funnel.lost_at(label, size), int(funnel.among(label, size).sum())
    return {"objects": objects, "missed": sum(lost.values()), "lost_at": lost}
