import json
from functools import partial

import cv2
import pytest
from PIL import Image
from skimage import data

from algorithms.networks.views import usual_views
from algorithms.one_stage.training import trainers
from cli.app import run

SIDE = 160


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    """Three pictures, each with a cat and a cup, in YOLO's layout."""
    monkeypatch.setattr(trainers, "usual_views", partial(usual_views, side=SIDE))
    root, cuts = tmp_path / "set", (data.chelsea()[40:290, 110:360], data.coffee()[20:280, 160:420])
    for folder in ("images", "labels"):
        (root / folder).mkdir(parents=True)
    (root / "classes.txt").write_text("cat\ncup\n")
    for name, corners in enumerate([((4, 6), (90, 84)), ((88, 6), (8, 80)), ((80, 90), (10, 4))]):
        picture, lines = cv2.resize(data.rocket(), (SIDE, SIDE)), []
        for number, (x, y) in enumerate(corners):
            picture[y : y + 64, x : x + 64] = cv2.resize(cuts[number], (64, 64))
            lines.append(f"{number} {(x + 32) / SIDE} {(y + 32) / SIDE} 0.4 0.4")
        Image.fromarray(picture).save(root / "images" / f"{name}.png")
        (root / "labels" / f"{name}.txt").write_text("\n".join(lines))
    return root


@pytest.mark.parametrize("method", ["ssd", "retinanet"])
def test_training_overfits_a_few_pictures(backbones, method, dataset, tmp_path, capsys):
    model = str(tmp_path / "model.npz")
    small = ["--set", "backbone=resnet18", "--set", "epochs=30", "--set", "mirror=false"]
    assert run(["train", method, "--dataset", str(dataset), "-o", model, *small]) == 0
    seen = f"short_side={SIDE}"
    chosen = ["--method", method, "--model", model, "--set", seen]
    assert run(["evaluate", str(dataset), *chosen, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["map"] > 0.9


@pytest.mark.parametrize("method", ["yolov1", "yolo", "yolov3"])
def test_yolo_overfits_a_few_pictures(backbones, method, dataset, tmp_path, capsys):
    model = str(tmp_path / "model.npz")
    small = ["backbone=resnet18", "epochs=40", "mirror=false", "jittered=0", "width=64", "blocks=2"]
    if method != "yolov1":
        small.append(f"side={SIDE}")
    settings = [word for each in small for word in ("--set", each)]
    assert run(["train", method, "--dataset", str(dataset), "-o", model, *settings]) == 0
    assert run(["evaluate", str(dataset), "--method", method, "--model", model, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["map"] > 0.9
