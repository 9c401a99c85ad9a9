"""`detscope match`: find the first picture in the second."""

from pathlib import Path
from typing import Annotated

import typer

from algorithms.pipeline import InputError
from algorithms.registry import get_method
from algorithms.sift.matching import MATCHING
from algorithms.sift.ransac import RANSAC
from cli.options import AsJson, Assignments, ImageFile, parse_assignments, picture_source, start_run
from cli.output import print_json, print_table, say

SecondFile = Annotated[Path, typer.Argument(metavar="IMAGE", help="The picture to find it in.")]


def match(
    first: ImageFile, second: SecondFile, assignments: Assignments = None, as_json: AsJson = False
) -> None:
    """Match SIFT features, and fit the homography from the first picture to the second."""
    run = start_run(get_method("sift"), first, assignments, None, None)
    for name in parse_assignments(assignments):
        if name.startswith("second_"):
            raise InputError(f"--set {name} changes a copy of the first picture, not a second file")
    run = run.changed(sources={"second_picture": picture_source(second)})
    result = run[RANSAC]
    counts = {"matches": len(run[MATCHING].pairs), "inliers": int(result.inliers.sum())}
    homography = None if result.between_files is None else result.between_files.tolist()
    if note := run.note("ransac"):
        say(note)
    if as_json:
        print_json(counts | {"homography": homography})
        return
    lines = [" ".join(f"{entry:12.6g}" for entry in row) for row in homography or ()]
    print_table([*counts, "homography"], [[*counts.values(), "\n".join(lines) or "none"]])
