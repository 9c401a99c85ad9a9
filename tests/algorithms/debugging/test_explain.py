import numpy as np
import pytest

from algorithms.debugging import breakpoints
from algorithms.debugging.explain import explain, is_found
from algorithms.debugging.fixes import search_fix
from algorithms.debugging.robustness import score_curve
from algorithms.debugging.snippets import as_command, as_python
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import InputError, Run
from algorithms.registry import get_method
from tests.benchmarks.explain_mit_cmu import missed_faces

FACE = np.array([177.0, 66, 272, 161])


@pytest.fixture(scope="module")
def faces():
    return Run(
        get_method("viola-jones"), {"picture": read_picture(SAMPLES["astronaut"].path)[:220, :330]}
    )


@pytest.fixture(scope="module")
def people():
    return Run(
        get_method("hog"), {"picture": read_picture(SAMPLES["campus"].path)[150:380, 260:460]}
    )


def test_a_detection_is_traced_back_through_every_step(faces):
    answer = explain(faces, FACE)
    assert answer.found and search_fix(faces, FACE, answer).fix is None
    assert list(answer.trail) == ["pyramid", "scan", "grouping", "nms", "result"]


@pytest.mark.parametrize(
    ("settings", "step"),
    [
        ({"scale": 0.15}, "pyramid"),
        ({"max_size": 40}, "pyramid"),
        ({"contrast": 0.1}, "scan"),
        ({"min_neighbors": 90}, "grouping"),
    ],
)
def test_the_losing_step_is_named_and_the_fix_works(faces, settings, step):
    run = faces.changed(settings)
    answer = explain(run, FACE)
    assert answer.lost_at == step
    fixed = run.changed((fix := search_fix(run, FACE, answer).fix).changes)
    assert is_found(fixed, FACE)
    gained = len(fixed["result"].shown) - len(run["result"].shown)
    assert fix.extra_detections - fix.lost_detections == gained - 1


def test_the_fix_is_the_smallest_change(faces, people):
    votes = faces["result"].detections.scores[0]
    strict = faces.changed({"min_neighbors": 90})
    assert search_fix(strict, FACE, explain(strict, FACE)).fix.changes == {
        "min_neighbors": votes - 1
    }
    best = people["result"].detections
    strict = people.changed({"blur": 6, "score_threshold": 3})
    changes = search_fix(strict, best.boxes[0], explain(strict, best.boxes[0])).fix.changes
    assert list(changes) == ["score_threshold"]
    assert not is_found(
        strict.changed({"score_threshold": changes["score_threshold"] + 0.1}), best.boxes[0]
    )


def test_a_suppressed_box_names_the_box_that_won(people):
    run = people.changed({"score_threshold": -2, "iou_threshold": 0.05})
    result = run["nms"]
    box = next(box for box in result.candidates.boxes if not is_found(run, box))
    answer = explain(run, box)
    assert answer.lost_at == "nms" and "suppressed by the box at [" in answer.reason
    assert list(search_fix(run, box, answer).fix.changes) == ["iou_threshold"]


def test_where_nothing_helps_there_is_no_fix():
    run, box = (
        Run(get_method("hog"), {"picture": np.zeros((140, 80), np.uint8)}),
        np.array([20, 20, 60, 116]),
    )
    assert search_fix(run, box, explain(run, box)).fix is None


def test_a_box_outside_the_picture_is_refused(faces):
    with pytest.raises(InputError, match="covers none of the 330x220 picture"):
        explain(faces, np.array([400, 0, 500, 90]))


def test_missed_faces_of_mit_cmu_get_a_step_and_working_fixes(shared):
    outcomes = [
        each for _, each in zip(range(4), missed_faces(shared, max_pixels=70_000), strict=False)
    ]
    assert len(outcomes) == 4
    for run, box, answer, fix in outcomes:
        assert answer.lost_at in run.method.step_names
        assert fix is None or is_found(run.changed(fix.changes), box)


def test_breakpoints_stop_at_the_first_event_that_fits(faces, people):
    stop = breakpoints.run_until(faces, breakpoints.reaches_stage(12), "input")
    log = faces.events("scan")
    stages = np.concatenate([log.batch(n).stages for n in range(len(log.starts) - 1)])
    first, second = np.flatnonzero(stages >= 11)[:2]
    assert (stop.step, stop.index) == ("scan", first)
    assert (
        breakpoints.run_until(faces, breakpoints.reaches_stage(12), "scan", first).index == second
    )
    assert breakpoints.run_until(faces, breakpoints.reaches_stage(12), "result").wrapped
    assert breakpoints.run_until(faces, breakpoints.reaches_stage(99), "input") is None

    assert breakpoints.run_until(people, breakpoints.score_passes(2), "input").event.score > 2
    touching = breakpoints.run_until(faces, breakpoints.touches(FACE), "input").event.box
    assert touching[2] > FACE[0] >= touching[2] - 2 and touching[3] > FACE[1] >= touching[3] - 2
    loser = people["nms"].candidates.boxes[3]
    stop = breakpoints.run_until(people, breakpoints.is_suppressed(loser), "input")
    assert stop.step == "nms" and stop.event.suppressed and (stop.event.box == loser).all()


def test_a_face_is_lost_as_it_tilts(faces):
    curve = score_curve(faces.changed({"scale": 0.5}), FACE, "rotation")
    votes = dict(zip(curve.values, np.nan_to_num(curve.scores), strict=True))
    assert votes[0] > 10 and votes[-36] <= 3 and curve.measured.all()


def test_copied_settings_run_as_they_are(faces, capsys):
    path = str(SAMPLES["astronaut"].path)
    run = faces.changed({"min_neighbors": 5, "flip": True}, {"picture": read_picture(path)})
    assert (
        as_command(run, "my photo.png")
        == "detscope detect viola-jones 'my photo.png' --set flip=true --set min_neighbors=5"
    )
    exec(as_python(run, path), scope := {})
    assert (scope["detections"].boxes == run["result"].detections.boxes).all()


def test_a_fix_never_costs_the_faces_that_were_found(shared):
    picture = read_picture(next((shared / "faces/mit_cmu/images").glob("puneet.*")))
    run, box = Run(get_method("viola-jones"), {"picture": picture}), np.array([393, 118, 418, 143])
    answer = explain(run, box)
    fix = search_fix(run, box, answer).fix
    after = run.changed(fix.changes if fix else {})
    kept = [is_found(after, each) for each in run["result"].detections.boxes]
    assert not answer.found and np.mean(kept) >= 0.75
