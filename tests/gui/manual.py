"""Take the manual's pictures: python -m tests.gui.manual [NAME ...]

It needs the backbones, and YOLOX-nano from the shared data. The README's animation is
`detscope render viola-jones astronaut --step rejections --dark --size 1000x560 -o cascade.gif`.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtTest import QTest

from algorithms.formats.samples import SAMPLE_VIDEO, SAMPLES
from gui.lessons.sift.second import SCENE, read_source
from gui.state.showing import LAST, Showing
from gui.tools.windows import VIDEO
from gui.views.layer import rgb_of
from tests.benchmarks.harness import hidden_window

ROOT = Path(__file__).parents[2]
IMAGES, YOLOX = ROOT / "docs/images", ROOT.parent / "shared/data/onnx/yolox/yolox_nano.onnx"
PRESENTED = """
adaboost:boosting alexnet:layers average-precision:curve cascade:building cnn:convolution
detr:decoder dpm:parts efficientdet:bifpn fast-rcnn:pooling faster-rcnn:objectness hog:template
hog-training:mining latent-svm:alternation mask-rcnn:pasted nms:nms onnx:output overview:input
rcnn:warps retinanet:pyramid selective-search:merges sift:ransac sliding-cnn:heat_map ssd:maps
svm:margin viola-jones:window yolo:decode
"""


def open_on(app, method, step, sample=None):
    model = str(YOLOX) if method == "onnx" else None
    app.open(method, step, model=model, picture=sample and SAMPLES[sample].path)
    return app.settle(background=True)


def presented(app, method, step):
    open_on(app, method, step, "box" if method == "sift" else None)
    if method == "sift":
        app.workspace.set_source("second_picture", read_source(SCENE))
    app.present((1280, 720)).view.set_showing(Showing(LAST))
    return app.settle().window


def asked(app, method, sample, box, label):
    open_on(app, method, "result", sample).workspace.mark(np.array(box), ask=True, label=label)
    return app.settle(background=True).window


def baseline(app):
    open_on(app, "hog", "result", "street").workspace.pin()
    return app.set(score_threshold=-0.5, scale_factor=1.2).settle(background=True).window


def video(app):
    open_on(app, "hog", "result").window.live.show_frame(SAMPLE_VIDEO, 0)
    tool = app.settle(background=True).window.open_tool(VIDEO)
    app.settle(background=True)
    return tool


def home(app):
    open_on(app, "hog", "result").window.show_home()
    app.window.grab()  # Its pictures are loaded once it has been painted.
    return app.settle(background=True).window


OTHERS = {
    "window": lambda app: open_on(app, "hog", "scores").window,
    "diagram": lambda app: open_on(app, "faster-rcnn", "diagram").window,
    "presenter": lambda app: presented(app, "viola-jones", "scan"),
    "why": lambda app: asked(app, "hog", "street", [213, 532, 281, 744], "person"),
    "own-model": lambda app: asked(app, "onnx", "horses", [0, 187, 135, 348], "horse"),
    "baseline": baseline,
    "video": video,
    "home": home,
}


def main():
    steps = dict(each.split(":") for each in PRESENTED.split())
    for name in sys.argv[1:] or [*steps, *OTHERS]:
        app = hidden_window()
        app.window.set_dark(True)
        widget = presented(app, name, steps[name]) if name in steps else OTHERS[name](app)
        QTest.qWait(500)  # The threshold's histogram comes after a pause.
        app.settle(background=True)
        picture = Image.fromarray(rgb_of(widget.grab().toImage()))
        if name in steps:
            picture.thumbnail((1024, 576), Image.Resampling.LANCZOS)
        picture.save(IMAGES / f"{name}.webp", quality=82, method=6)
        print(name, app.message, flush=True)
        app.close()


if __name__ == "__main__":
    main()
