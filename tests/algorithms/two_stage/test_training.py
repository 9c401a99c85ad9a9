import json
from functools import partial

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from algorithms.formats.datasets import read_dataset
from algorithms.formats.pictures import read_picture
from algorithms.networks.views import usual_views
from algorithms.pipeline import Run
from algorithms.registry import get_method
from algorithms.two_stage.training import detector, mask_branch
from algorithms.two_stage.training.outlines import mask_iou, read_outlines
from cli.app import run

pytestmark = pytest.mark.usefixtures("backbones")

SIDE = 160
EPOCHS = ["--set", "epochs=30"]


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    """Three pictures, each with a round cut of a cat and one of a cup, in VOC's layout."""
    for module in (detector, mask_branch):
        monkeypatch.setattr(module, "usual_views", partial(usual_views, side=SIDE))
    root = tmp_path / "voc"
    for folder in ("JPEGImages", "Annotations", "SegmentationObject"):
        (root / folder).mkdir(parents=True)
    cuts = {"cat": data.chelsea()[40:290, 110:360], "cup": data.coffee()[20:280, 160:420]}
    for name, corners in enumerate(
        [((8, 10), (120, 70)), ((140, 6), (20, 60)), ((100, 80), (10, 4))]
    ):
        picture, numbers = cv2.resize(data.rocket(), (224, SIDE)), np.zeros((SIDE, 224), np.uint8)
        objects = ""
        for number, (label, (x, y)) in enumerate(zip(cuts, corners, strict=True), 1):
            disc, place = np.hypot(*np.indices((72, 72)) - 35.5) < 36, np.s_[y : y + 72, x : x + 72]
            picture[place][disc] = cv2.resize(cuts[label], (72, 72))[disc]
            numbers[place][disc] = number
            edges = {"xmin": x + 1, "ymin": y + 1, "xmax": x + 72, "ymax": y + 72}
            box = "".join(f"<{edge}>{at}</{edge}>" for edge, at in edges.items())
            objects += f"<object><name>{label}</name><bndbox>{box}</bndbox></object>"
        Image.fromarray(picture).save(root / "JPEGImages" / f"{name}.png")
        Image.fromarray(numbers).save(root / "SegmentationObject" / f"{name}.png")
        (root / "Annotations" / f"{name}.xml").write_text(f"<annotation>{objects}</annotation>")
    return root


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("rcnn", ["--set", "cost=1"]),
        ("fast-rcnn", EPOCHS),
        ("faster-rcnn", EPOCHS),
        ("mask-rcnn", [*EPOCHS, "--set", "mask_epochs=8"]),
    ],
)
def test_training_overfits_a_few_pictures(method, options, dataset, tmp_path, capsys):
    model = str(tmp_path / "model.npz")
    small = ["--set", "backbone=resnet18", *options]
    assert run(["train", method, "--dataset", str(dataset), "-o", model, *small]) == 0
    seen = "max_proposals=50" if method == "rcnn" else f"short_side={SIDE}"
    chosen = ["--method", method, "--model", model, "--set", seen]
    assert run(["evaluate", str(dataset), *chosen, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["map"] > 0.9

    if method == "mask-rcnn":
        example, graph = read_dataset(dataset).examples[0], get_method(method)
        sources = {"picture": read_picture(example.picture), "model": graph.models.load(model)}
        trained = Run(graph, sources, {"short_side": SIDE})
        cat = trained["masks"].detections.best_on(example.truth.boxes[0])
        # A mask that filled the box would reach π / 4.
        assert mask_iou(trained["pasted"].owner == cat, read_outlines(example), 1) > 0.83


def test_bad_training_input_is_named_before_any_work(dataset, tmp_path, capsys):
    start = ["train", "mask-rcnn", "-o", str(tmp_path / "model.npz")]
    assert run([*start, "--positives", str(dataset), "--negatives", str(dataset)]) == 2
    assert "give it --dataset" in capsys.readouterr().err
    Image.new("L", (5, 5)).save(dataset / "SegmentationObject" / "1.png")
    assert run([*start, "--dataset", str(dataset)]) == 2
    assert "1.png: is 5x5, unlike its picture" in capsys.readouterr().err
    (dataset / "SegmentationObject").rename(tmp_path / "elsewhere")
    assert run([*start, "--dataset", str(dataset)]) == 2
    assert "no object to train on has a mask" in capsys.readouterr().err
