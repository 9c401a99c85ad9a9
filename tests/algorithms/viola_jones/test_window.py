import cv2
import numpy as np
import pytest
from skimage import data
from skimage.feature import multiblock_lbp

from algorithms.boxes import iou
from algorithms.pipeline import Run
from algorithms.viola_jones.cascade import FLAT, SKIPPED
from algorithms.viola_jones.method import METHOD
from algorithms.viola_jones.models import MODELS
from algorithms.viola_jones.pyramid import Window, window_at, window_box, window_like
from algorithms.viola_jones.rejections import surviving_boxes
from algorithms.viola_jones.scan import event_index, event_window
from algorithms.viola_jones.window import trace_window

FACE = cv2.resize(data.astronaut()[40:200, 150:310], (43, 41), interpolation=cv2.INTER_AREA)
PICTURE = np.pad(FACE, ((0, 0), (0, 36), (0, 0)), constant_values=90)  # with a flat part


def start(model="frontalface_default", picture=PICTURE, **settings):
    return Run(METHOD, {"picture": picture, "model": MODELS.load(model)}, settings)


@pytest.mark.parametrize(
    ("model", "stride"),
    [
        ("frontalface_default", 2),
        ("frontalface_default", 1),
        ("eye_tree_eyeglasses", 3),
        ("smile", 2),
        ("lbp_frontalface", 2),
    ],
)
def test_the_trace_agrees_with_the_scan_for_every_window(model, stride):
    run = start(model, stride=stride, scale_factor=1.2)
    pyramid, scan, seen = run["pyramid"], run["scan"], set()
    for number, (level, exits) in enumerate(zip(pyramid.levels, scan.exits, strict=True)):
        for (row, column), code in np.ndenumerate(exits):
            x, y = column * level.step, row * level.step
            trace = trace_window(pyramid, run["model"], scan, number, x, y)
            assert (trace.exit if trace.visited else SKIPPED) == code
            seen.add(code)
    assert len(seen) > 5
    assert (SKIPPED in seen) == (stride == 2)
    assert (FLAT in seen) == (run["model"].kind == "haar")


def test_tilted_polygons_enclose_the_pixels_that_were_summed():
    trace = start("eye_tree_eyeglasses")["window"].trace
    nodes = [node for weak in trace.weak_classifiers(8) for node in weak.path]
    assert {node.tilted for node in nodes} == {True, False}
    for node in nodes:
        for polygon, total in zip(node.polygons.astype(np.float32), node.sums, strict=True):
            inside = [
                int(pixel)
                for (y, x), pixel in np.ndenumerate(trace.patch)
                if cv2.pointPolygonTest(polygon, (x + 0.5, y + 0.5), False) > 0
            ]
            assert sum(inside) == total
        assert node.value == pytest.approx(node.weights @ node.sums / trace.normaliser)
        assert node.went_left == (node.value < node.threshold)
    assert sum(weak.vote for weak in trace.weak_classifiers(8)) == trace.stage_sums[8]


def test_lbp_codes_equal_scikit_images():
    trace = start("lbp_frontalface")["window"].trace
    table = trace.patch.cumsum(axis=0).cumsum(axis=1)
    for weak in trace.weak_classifiers(10):
        node = weak.path[0]
        (x0, y0), _, (x1, y1), _ = node.polygons[0].astype(int)
        assert node.value == node.weights.sum() == multiblock_lbp(table, y0, x0, x1 - x0, y1 - y0)


def test_the_default_window_is_on_the_face():
    run = start(picture=data.astronaut())
    trace = run["window"].trace
    assert trace.accepted
    assert iou(trace.box, run["result"].shown.boxes[0]) > 0.8


def test_the_funnel_accounts_for_every_window():
    run = start()
    funnel, pyramid, scan = run["rejections"], run["pyramid"], run["scan"]
    assert funnel.skipped + funnel.flat + funnel.entering[0] == pyramid.window_count
    assert np.array_equal(funnel.entering - funnel.leaving, [*funnel.entering[1:], funnel.accepted])
    assert funnel.accepted == len(scan.detections) > 0
    assert len(surviving_boxes(pyramid, scan, 3)) == funnel.entering[3]
    x, y = (scan.detections.boxes[0].reshape(2, 2).mean(axis=0)).astype(int)
    assert funnel.depth[y, x] == 25
    assert funnel.depth[0, 0] == -1


def test_events_are_the_visited_windows_in_order():
    run = start()
    pyramid, scan, events = run["pyramid"], run["scan"], METHOD.step("scan").events(run)
    assert len(events) == pyramid.window_count - run["rejections"].skipped
    index = events.find(lambda batch: batch.stages == 25)
    window = Window(**events[index].focus)
    assert list(window) == scan.windows[0].tolist()
    assert event_index(pyramid, scan, window) == index
    for each in range(0, len(events), 37):
        assert event_window(pyramid, scan, *events.locate(each)) == Window(**events[each].focus)
    assert np.array_equal(events[index].box, scan.detections.boxes[0])


def test_windows_are_found_from_points_and_boxes():
    pyramid = start(picture=data.camera())["pyramid"]
    for window in (Window(0, 40, 12), Window(5, 100, 62), Window(20, 13, 7)):
        box = window_box(pyramid, *window)
        assert window_like(pyramid, box) == window
        assert window_at(pyramid, window.level, *(box[:2] + box[2:]) / 2) == window
    assert window_at(pyramid, 0, -50, 9000) == (0, 0, 488)
