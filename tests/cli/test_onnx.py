import json

import numpy as np
import pytest
from PIL import Image

import detscope
from cli.app import run
from tests.algorithms.foreign.onnx.graphs import scene, yolov8


@pytest.fixture
def call(capsys, tmp_path, monkeypatch):
    """In a folder with a model, a list of names, and a YOLO data set of two pictures."""
    monkeypatch.chdir(tmp_path)
    yolov8(tmp_path / "m.onnx")
    (tmp_path / "names.txt").write_text("rose\nmint\n")
    for part in ("images", "labels"):
        (tmp_path / "data" / part).mkdir(parents=True)
    (tmp_path / "data" / "classes.txt").write_text("pink\ngreen\n")
    for colour in (0, 1):
        picture, box = scene(colour=colour)
        Image.fromarray(picture).save(f"data/images/{colour}.png")
        numbers = np.r_[box[:2] + box[2:], 2 * (box[2:] - box[:2])] / 2 / (320, 192, 320, 192)
        (tmp_path / f"data/labels/{colour}.txt").write_text(" ".join(map(str, [colour, *numbers])))
    return lambda line: (run(line.split()), *capsys.readouterr())


def test_every_command_takes_the_model_and_its_names(call):
    given, box = "onnx data/images/1.png --model m.onnx --model-names names.txt", scene()[1]
    (found,) = json.loads(call(f"detect {given} --json")[1])["detections"]
    assert found["label"] == "mint" and found["box"] == pytest.approx(box)
    answer = call(
        f"explain {given} --box 192,72,256,120 --label mint --set normalisation=0..255 --json"
    )
    assert json.loads(answer[1])["fix"] == {"normalisation": "auto"}
    assert call(f"trace {given} -o t.npz")[0] == 0
    assert np.load("t.npz")["candidates.boxes"].shape == (525, 4)
    own = detscope.run("onnx", "data/images/1.png", model="m.onnx", model_names="names.txt")
    assert own["result"].detections.labels.tolist() == ["mint"]


def test_a_data_set_names_the_classes(call):
    scores = json.loads(call("evaluate data --method onnx --model m.onnx --json")[1])
    assert scores["ap"] == {"green": 1, "pink": 1}
    swept = json.loads(
        call("sweep data --method onnx --model m.onnx --vary channel_order=rgb,bgr --json")[1]
    )
    assert [point["map"] for point in swept] == [1, 0]


def test_diagnose_prints_its_settings_and_findings(call):
    status, out, _ = call("diagnose m.onnx data/images --against m.onnx --json")
    settings = {
        "layout": "yolov8",
        "fit": "centre",
        "channel_order": "rgb",
        "normalisation": "0..1",
    }
    assert (status, json.loads(out)) == (
        0,
        {"settings": settings, "findings": [], "diverges_at": None},
    )
    status, out, _ = call("diagnose m.onnx --dataset data --set channel_order=bgr --set fit=centre")
    assert status == 0 and "channel_order bgr is wrong" in out and "--set channel_order=rgb" in out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("detect onnx data/images/1.png", "--model FILE.onnx"),
        ("evaluate data --method onnx", "--model FILE.onnx"),
        ("detect hog data/images/1.png --model-names names.txt", "--model-names"),
        ("detect onnx data/images/1.png --model m.onnx --model-names none.txt", "none.txt"),
        ("detect onnx data/images --model m.onnx --set layout=torchvision", "do not fit"),
        ("diagnose names.txt", "not an ONNX file"),
        ("diagnose m.onnx --against none.onnx", "none.onnx"),
    ],
)
def test_bad_input_gets_one_line(call, line, cause):
    status, out, err = call(line)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err


def test_an_onnx_file_needs_no_method_to_be_scored(call):
    assert json.loads(call("evaluate data --model m.onnx --json")[1])["map"] == 1
    assert call("sweep data --model m.onnx --vary score_threshold=0.2,0.4")[0] == 0
