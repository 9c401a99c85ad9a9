import math
from pathlib import Path
from typing import Annotated

import typer

from algorithms.boxes import Candidates, describe_box
from algorithms.boxes.nms import suppress as suppress_boxes
from algorithms.boxes.steps import nms_parameters
from algorithms.formats.coco_results import read_coco_results
from algorithms.pipeline import Real
from algorithms.pipeline.parameters import resolve_settings
from cli.garbage import without_collecting
from cli.options import AsJson, Assignments, parse_assignments
from cli.output import print_json, print_table

_PARAMETERS = (
    *nms_parameters(iou_threshold=0.5, overlap="iou", classes=True),
    Real("score_threshold", -math.inf, "Drop lower scores.", low=-math.inf, high=math.inf),
)


@without_collecting()
def suppress(
    file: Annotated[Path, typer.Argument(help="Detections in COCO results format.")],
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Run NMS, per image and class. Set iou_threshold, nms, sigma, overlap, per_class or
    score_threshold."""
    settings = resolve_settings({p.name: p for p in _PARAMETERS}, parse_assignments(assignments))
    floor = float(settings.pop("score_threshold"))
    results = read_coco_results(file)
    found = results.detections
    scores: dict[int, float] = {}  # of the entries that are kept
    for rows in results.by_image().values():
        rows = rows[found.scores[rows] >= floor]
        outcome = suppress_boxes(Candidates(found[rows], floor=floor), **settings)  # type: ignore[arg-type]
        scores |= dict(
            zip(rows[outcome.kept].tolist(), outcome.detections.scores.tolist(), strict=True)
        )
    kept = sorted(scores, key=lambda row: (-scores[row], row))
    if as_json:
        before = found.scores.tolist()
        lowered = {row: {"score": scores[row]} for row in kept if scores[row] != before[row]}
        print_json([{**results.entries[row], **lowered.get(row, {})} for row in kept])
    else:
        ids, labels, boxes = results.image_ids, found.labels, found.boxes
        cells = ((ids[r], labels[r], f"{scores[r]:.4g}", describe_box(boxes[r])) for r in kept)
        print_table(("image", "category", "score", "x0, y0, x1, y1"), cells)
