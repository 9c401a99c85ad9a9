"""Every feature, through each interface that offers it.

A door takes a `Workload` and the window. It makes its inputs, and gives the call that is timed.
"""

import json
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import detscope
from algorithms.evaluation.evaluate import evaluate_method
from algorithms.evaluation.trial import Trial
from algorithms.formats.datasets import read_dataset
from algorithms.formats.lectures import read_lecture
from algorithms.formats.samples import SAMPLES
from algorithms.registry import ready_names
from cli.app import run
from gui.tools.windows import TOOLS, VIDEO
from tests.benchmarks.bench_batch import opencv_detectors, opencv_loop
from tests.benchmarks.harness import is_fetched, repainted
from tests.benchmarks.workload import PERSON

ONNX = Path(__file__).parents[3] / "shared/data/onnx/yolox/yolox_nano.onnx"
FUNCTION = "def find(image):\n    return [[10, 20, 90, 200]], [image.mean() / 255], ['person']\n"
UNSHRUNK = "--set", "max_side=0"
PEERS = {method: find for method, _, find, _ in reversed(opencv_detectors())}


def command(*arguments):
    def call():
        assert run([*map(str, arguments)]) == 0

    return call


def opened(app, **request):
    app.workspace.open(**request)
    app.wait(lambda: not app.workspace.workers.files.busy)
    repainted(app)
    assert app.view.error is None, app.view.error


def detecting(method, model=None):
    """`method` may be a function of the workload."""
    settings = {"max_side": 0} if method in PEERS else {}  # OpenCV shrinks nothing.
    options = (*(("--model", model) if model else ()), *(UNSHRUNK if settings else ()))
    named = method if callable(method) else lambda _: method

    def from_python(load, _):
        name, picture = named(load), load.picture()
        return lambda: detscope.run(name, picture, model=model, **settings)["result"]

    def in_window(load, app):
        opened(app, method=method, model=model, step="result", picture=SAMPLES["dog"].path)
        app.set(**settings).settle(background=True)
        return partial(opened, app, picture=Path(load.picture()))

    doors = {
        "Python": from_python,
        "command": lambda load, _: command(
            "detect", named(load), load.picture(), "--json", *options
        ),
    }
    if not callable(method):
        doors["window"] = in_window
    if method in PEERS:
        doors["OpenCV"] = lambda load, _: partial(opencv_loop, PEERS[method], [load.picture()])
    return doors


def own_function(load):
    if not (file := load.folder / "mine.py").exists():
        file.write_text(FUNCTION)
    return f"{file}:find"


def explaining(method):
    def from_python(load, _):
        picture = load.picture()
        return lambda: detscope.explain(detscope.run(method, picture), PERSON)

    def in_window(load, app):
        app.open(method, "result", picture=Path(load.picture())).settle(background=True)
        return lambda: (app.workspace.mark(np.array(PERSON), ask=True), app.settle(background=True))

    box = ",".join(map(str, PERSON))
    return {
        "command": lambda load, _: command("explain", method, load.picture(), "--box", box),
        "Python, without a fix": from_python,
        "window": in_window,
    }


def evaluating_from_python(load, _):
    start, folder = detscope.run("hog", SAMPLES["dog"].path), Path(load.dataset())
    return lambda: evaluate_method(Trial.of(start, read_dataset(folder), {})).card.map


def on_bench(tab):
    def door(load, app):
        app.open("hog", "result", picture=SAMPLES["dog"].path)
        bench = app.window.open_tool(next(tool for tool in TOOLS if tool.widget == "Bench"))
        bench.picker.open(Path(load.dataset()))
        bench.tabs.setCurrentWidget(page := getattr(bench, tab))
        if tab == "sweeps":
            for axis, values in zip(page.axes, ("1.1, 1.2", "0, 0.5"), strict=True):
                axis.values.setText(values)
        assert app.settle(background=True) and page.start.isEnabled()
        return lambda: (page.start.click(), app.settle(background=True))

    return door


def over_time(load, app):
    app.open("hog", "result").window.live.show_frame(Path(load.video()), 0)
    app.settle(background=True)
    return lambda: (app.window.open_tool(VIDEO), app.settle(background=True))


def opencv_video(load, _):
    def call(capture):
        while (frame := capture.read())[0]:
            PEERS["hog"](frame[1])

    return partial(call, cv2.VideoCapture(load.video()))


def opencv_match(load, _):
    files, sift = (load.picture(), load.picture()), cv2.SIFT_create()

    def call():
        (a, first), (b, second) = (sift.detectAndCompute(cv2.imread(f, 0), None) for f in files)
        pairs = cv2.BFMatcher().knnMatch(first, second, 2)
        good = [best for best, rival in pairs if best.distance < 0.8 * rival.distance]
        points = np.float32([(a[each.queryIdx].pt, b[each.trainIdx].pt) for each in good])
        return cv2.findHomography(points[:, 0], points[:, 1], cv2.RANSAC, 3)

    return call


def opencv_suppress(load, _):
    def call(file):
        images = {}
        for row in json.loads(Path(file).read_text()):
            images.setdefault((row["image_id"], row["category_id"]), []).append(row)
        kept = []
        for rows in images.values():
            boxes, scores = [row["bbox"] for row in rows], [row["score"] for row in rows]
            kept += [rows[at] for at in cv2.dnn.NMSBoxes(boxes, scores, 0, 0.5)]
        print(json.dumps(kept))

    return partial(call, load.results)


def showing_from_python(load, _):
    picture, file = load.picture(), load.new_file(".png")
    return lambda: detscope.show(detscope.run("hog", picture), "cells").save(file)


def opening_a_lecture(load, app):
    path, document = Path(load.lecture), app.window.lectures.document
    return lambda: (document.start_over(read_lecture(path)), document.show(0), app.settle())


def checking(load, _):
    (file := Path(load.new_file(".py"))).write_text(
        "import numpy as np\n\n\ndef integral_image(image):\n"
        "    return np.pad(image.astype(np.int64).cumsum(0).cumsum(1), ((1, 0), (1, 0)))\n"
    )
    return command("check", "integral-image", file, "--image", load.picture())


def only_command(arguments):
    return {"command": lambda load, _: command(*arguments(load))}


def features():
    """By name: what grows with the workload's size, and the doors. OpenCV is a yardstick."""
    table = {
        f"detect {name}": ("pixels", detecting(name)) for name in ready_names() if is_fetched(name)
    }
    table["detect, a function"] = "pixels", detecting(own_function)
    if ONNX.exists():
        table["detect onnx"] = "pixels", detecting("onnx", str(ONNX))
        table["diagnose"] = "pictures", only_command(
            lambda load: ("diagnose", ONNX, "--dataset", load.dataset())
        )  # fmt: skip
    for name in filter(is_fetched, ("viola-jones", "hog", "ssd")):
        table[f"explain {name}"] = "pixels", explaining(name)
    hog = "--method", "hog"
    grid = "--vary", "scale_factor=1.1,1.2", "--vary", "score_threshold=0,0.5"
    commands = {
        "detect a folder, with -o and --draw": ("pictures", lambda load: (
            "detect", "hog", load.dataset(), "-o", load.new_file(".json"),
            "--draw", load.new_file("-")), {}),
        "detect a video": ("frames", lambda load: ("detect", "hog", load.video(), "--json"),
                           {"window": over_time, "OpenCV": opencv_video}),
        "detect a video, with --draw": ("frames", lambda load: (
            "detect", "hog", load.video(), "--draw", load.new_file("-")), {}),
        "match": ("pixels", lambda load: (
            "match", load.picture(), load.picture(), "--json", *UNSHRUNK
        ), {"OpenCV": opencv_match}),
        "suppress": ("detections", lambda load: ("suppress", load.results, "--json"),
                     {"OpenCV": opencv_suppress}),
        "evaluate": ("pictures", lambda load: ("evaluate", load.dataset(), *hog),
                     {"Python": evaluating_from_python}),
        "evaluate --why": ("pictures", lambda load: ("evaluate", load.dataset(), *hog, "--why"),
                           {"window": on_bench("accuracy")}),
        "evaluate --detections": ("detections", lambda load: (
            "evaluate", load.dataset(), "--detections", load.results), {}),
        "sweep": ("pictures", lambda load: ("sweep", load.dataset(), *hog, *grid),
                  {"window": on_bench("sweeps")}),
        "train hog": ("pictures", lambda load: (
            "train", "hog", "--dataset", load.dataset(), "--label", "person",
            "-o", load.new_file(".npz")), {}),
        "trace": ("pixels", lambda load: (
            "trace", "hog", load.picture(), "-o", load.new_file(".npz")), {}),
        "render a step": ("pixels", lambda load: (
            "render", "hog", load.picture(), "--step", "cells", "-o", load.new_file(".png")
        ), {"Python": showing_from_python}),
        "render a step as MP4": ("pixels", lambda load: (
            "render", "viola-jones", load.picture(), "--step", "scan", "--frames", 20,
            "-o", load.new_file(".mp4")), {}),
        "render a step as GIF": ("pixels", lambda load: (
            "render", "viola-jones", load.picture(), "--step", "scan", "--frames", 20,
            "-o", load.new_file(".gif")), {}),
        "render a handout": ("scenes", lambda load: (
            "render", load.lecture, "-o", load.new_file(".pdf")), {}),
        "render a lecture as HTML": ("scenes", lambda load: (
            "render", load.lecture, "-o", load.new_file(".html")), {}),
    }  # fmt: skip
    for name, (grows, arguments, others) in commands.items():
        table[name] = grows, only_command(arguments) | others
    table["open a lecture"] = "scenes", {"window": opening_a_lecture}
    table["check"] = "pixels", {"command": checking}
    return table
