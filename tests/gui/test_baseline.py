"""The pinned baseline, and the parameter panel."""

import numpy as np
import pytest

from algorithms.formats.truth import Truth
from gui.state.compare import Contender


@pytest.fixture
def faces(app):
    return app.open("viola-jones", "scan", settings={"max_side": 256})


def boxes_named(app, name):
    layers = app.sheet.panels["picture"].layers
    return next(np.reshape(x.boxes, (-1, 4)) for x in layers if getattr(x, "name", "") == name)


def test_each_move_marks_what_is_gained_and_lost(faces):
    app, bar = faces, faces.window.sidebar.baseline
    pinned = []
    app.workspace.baseline_changed.connect(lambda: pinned.append(app.workspace.baseline))
    app.push(bar.pin)
    assert pinned == [Contender("viola-jones", None, {"max_side": 256})]
    assert app.workspace.step == "result" and "1 in the baseline + 0 gained" in app.formula
    face, shown = app.run["result"].detections.boxes[0], app.run["result"].shown.boxes
    app.set(min_neighbors=100).wait(lambda: not bar.counting.pending)
    assert np.allclose(boxes_named(app, "lost"), shown) and not len(boxes_named(app, "gained"))
    assert bar.counts.text() == "Baseline: 0 gained, 1 lost"
    assert bar.differences.text() == "Fewest neighbours 3 → 100"
    app.click(app.page.picture, shown[0].reshape(2, 2).mean(axis=0))
    assert np.array_equal(app.workspace.marked, face) and app.workspace.marked_class == "face"

    app.settle(background=True).go_to("result")
    raw = len(app.set(min_neighbors=0).run["result"].detections)
    assert len(boxes_named(app, "gained")) == raw - 1 > 0
    assert app.push(bar.back).run.changes == {"max_side": 256}
    app.push(bar.unpin)
    assert pinned[1:] == [None] and "precision" in app.formula


def test_another_model_is_compared_with_the_pinned_one(faces):
    app, bar = faces, faces.window.sidebar.baseline
    first = app.push(bar.pin).run.sources["model"].name
    eyes = len(app.open(model="eye").run["result"].detections)
    assert f"+ {eyes} gained − 1 lost" in app.formula and bar.differences.text() == f"{first} → eye"
    assert app.push(bar.back).run.sources["model"].name == first
    assert app.open("nms").workspace.baseline_run is None and not bar.isVisible()


def test_the_panel_leads_with_what_matters_and_dims_what_does_not(faces):
    rows = faces.window.sidebar.parameters.rows
    assert list(rows)[:4] == ["min_neighbors", "scale_factor", "stride", "min_size"]
    assert list(rows)[-1] == "occluder_y"
    assert rows["stride"].title.text() == "Window stride"
    assert "--set stride=" in rows["stride"].toolTip()
    assert rows["sigma"].dimmed and "not gaussian" in rows["sigma"].help.text()
    faces.set(nms="gaussian", min_size=1000)
    assert not rows["sigma"].dimmed and rows["iou_threshold"].dimmed
    assert rows["min_size"].slider.value() == 1000 > rows["min_size"].parameter.travel[1]


def test_the_threshold_lies_over_the_real_scores(faces):
    app, panel = faces.go_to("result"), faces.window.sidebar.parameters
    app.set(scale_factor=1.05, stride=1, max_stages=12, min_neighbors=1)
    found = app.run["result"].detections
    app.workspace.truth.show(Truth.of(found.boxes[:1], "face"))
    app.settle().wait(lambda: not panel.scoring.pending)
    edges, true, false = panel.threshold.histogram()
    assert edges.tolist() == list(range(32)) and true.sum() == 1 and len(found) > 2
    assert (
        false.tolist()
        == np.bincount(np.minimum(found.scores[1:] - 1, 30).astype(int), minlength=31).tolist()
    )
    scores, kept = panel.threshold.scores, len(app.set(min_neighbors=4).run["result"].detections)
    assert panel.threshold.scores is scores and not panel.scoring.pending
    assert (
        f"1 of 1 true (above), {kept - 1} of {len(found) - 1} false"
        in panel.rows["min_neighbors"].help.text()
    )
