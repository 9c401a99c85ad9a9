"""`explain` on one pedestrian, with our person model."""

import numpy as np
import pytest

from algorithms.debugging.explain import explain
from algorithms.debugging.fixes import search_fix
from algorithms.dpm.method import METHOD
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Run

PEDESTRIAN = np.array([78.0, 38, 126, 169])


@pytest.fixture(scope="module")
def run():
    picture = read_picture(SAMPLES["campus"].path)[160:360, 250:490]
    return Run(METHOD, {"picture": np.ascontiguousarray(picture)})


def test_a_found_object_gets_its_sum(run):
    assert explain(run, PEDESTRIAN).found
    assert "deformation" in METHOD.step("parts").report(run, PEDESTRIAN).reason


@pytest.mark.parametrize(
    ("settings", "step", "parameter"),
    [({"score_threshold": 3}, "parts", "score_threshold"), ({"scale": 0.3}, "pyramid", "scale")],
)
def test_a_lost_object_gets_a_fix_that_works(run, settings, step, parameter):
    broken = run.changed(settings)
    verdict = explain(broken, PEDESTRIAN)
    assert (verdict.found, verdict.lost_at) == (False, step)
    changes = search_fix(broken, PEDESTRIAN, verdict).fix.changes
    assert parameter in changes
    assert explain(broken.changed(changes), PEDESTRIAN).found


def test_the_cap_is_blamed_when_it_is_the_cause(run):
    lawn = np.array([170.0, 60, 218, 190])
    capped = run.changed({"score_threshold": -2, "max_proposals": 1})
    report = METHOD.step("parts").report(capped, lawn)
    assert not report.survived and report.parameters[0] == "max_proposals"
    assert METHOD.step("parts").report(capped.changed(report.suggestions[0]), lawn).survived


def test_a_shape_that_no_root_has(run):
    verdict = explain(run, np.array([0.0, 80, 240, 110]))
    assert verdict.lost_at == "pyramid" and "shape" in verdict.reason
