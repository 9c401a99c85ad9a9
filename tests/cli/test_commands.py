import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import detscope
from algorithms.formats.presets import write_preset
from algorithms.formats.samples import SAMPLES
from cli.app import run
from gui.shell.start import why_qt_failed

ASTRONAUT = str(SAMPLES["astronaut"].path)
MAIN = str(Path(__file__).parents[2] / "main.py")


@pytest.fixture
def call(capsys):
    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call


def test_methods_lists_steps_and_defaults_but_no_labs(call):
    listed = {each["name"]: each for each in json.loads(call("methods", "--json")[1])}
    assert "nms" not in listed and "overview" not in listed
    assert (
        listed["viola-jones"]["parameters"].items()
        >= {"scale_factor": 1.1, "min_neighbors": 3, "max_side": 1280}.items()
    )
    assert (
        listed["hog"]["parameters"].items()
        >= {"scale_factor": 1.05, "stride": 8, "iou_threshold": 0.3}.items()
    )
    assert all(
        each["steps"][0] == "input" and "result" in each["steps"] for each in listed.values()
    )
    assert "min_neighbors" in call("methods")[1]


def test_a_preset_whose_model_has_moved_is_named(call, tmp_path):
    write_preset("viola-jones", "My set", {"model": str(tmp_path / "gone.xml")})
    status, _, error = call("detect", "viola-jones", ASTRONAUT, "--preset", "My set")
    assert status and "'My set'" in error and "gone.xml" in error


def test_detect_reports_in_pixels_of_the_file(call, tmp_path):
    Image.open(ASTRONAUT).resize((2048, 2048)).save(large := tmp_path / "[red]é.bmp")
    status, out, _ = call("detect", "viola-jones", large, "--json", "--set", "max_side=512")
    line = json.loads(out)
    assert (status, line["image"], line["width"], line["height"]) == (0, str(large), 2048, 2048)
    assert line["detections"][0]["label"] == "face"
    assert line["detections"][0]["box"] == pytest.approx([708, 264, 1088, 644], abs=20)
    assert "[red]é.bmp" in call("detect", "viola-jones", large, "--set", "max_side=256")[1]


def test_a_batch_goes_on_past_a_bad_file(call, tmp_path):
    (tmp_path / "notes.png").write_text("words")
    Image.new("L", (1, 500)).save(tmp_path / "thin.png")
    status, out, err = call(
        "detect", "hog", tmp_path / "notes.png", tmp_path / "thin.png", "--json"
    )
    assert status == 2 and json.loads(out)["detections"] == []
    assert "notes.png: not an image" in err and "thin.png: The picture is 1x500, smaller" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["detect", "viola", ASTRONAUT], "unknown method 'viola'"),
        (["detect", "hog", ASTRONAUT, "--set", "strid=4"], "did you mean stride?"),
        (["detect", "hog", ASTRONAUT, "--set", "stride"], "NAME=VALUE"),
        (["detect", "hog", ASTRONAUT, "--set", "iou_threshold=2"], "from 0 to 1"),
        (["detect", "hog", ASTRONAUT, "--set", "bins=12"], "bins=9"),
        (["detect", "viola-jones", ASTRONAUT, "--model", "gone.xml"], "gone.xml: no such"),
        (["detect", "hog", ASTRONAUT, "--colour"], "--colour"),
        (["detect", "hog"], "FILE..."),
        (["explain", "hog", ASTRONAUT, "--box", "1,2,3"], "four numbers"),
        (["explain", "hog", ASTRONAUT, "--box", "50,50,20,20"], "far corner"),
        (["render", "hog", ASTRONAUT, "--step", "cell", "-o", "x.png"], "did you mean cells?"),
        (["render", "hog", ASTRONAUT, "-o", "x.doc"], "x.doc"),
        (["trace", "hog", ASTRONAUT, "-o", "no/such/folder/x.npz"], "x.npz: No such file"),
        (["detcet"], "no such file, sample or command"),
        (["detcet", "hog", ASTRONAUT], "did you mean detect?"),
        (["hog"], "detscope --method hog"),
        (["detect", ASTRONAUT], "the METHOD comes first"),
        (["explain", ASTRONAUT, "--method", "hog"], "the METHOD comes first"),
        (["detect", "--method", "hog", ASTRONAUT], "the METHOD comes first"),
        (["detect", "my best.onnx", ASTRONAUT], "detect onnx FILE --model 'my best.onnx'"),
        (["detect", "hog", ASTRONAUT, "--draw", "marked.jpg"], "--draw takes a folder"),
        (["detect", "hog", Path(__file__).parent], "no pictures lie in it"),
        (["models", "fetch", "detr"], "name one of its models: detr-resnet-50"),
        (["sweep", "samples", "--vary", "flip"], "give --method"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(call, arguments, cause):
    status, out, err = call(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err


def test_explain_names_the_step_and_a_fix(call):
    arguments = ("explain", "viola-jones", ASTRONAUT, "--box", "177,66,272,161")
    assert (
        json.loads(call(*arguments, "--json")[1]).items()
        >= {"found": True, "lost_at": None, "fix": None}.items()
    )
    lost = json.loads(call(*arguments, "--json", "--set", "min_neighbors=80")[1])
    assert (lost["found"], lost["lost_at"], list(lost["fix"])) == (
        False,
        "grouping",
        ["min_neighbors"],
    )
    assert "Recovered by --set min_neighbors=" in call(*arguments, "--set", "min_neighbors=80")[1]
    assert json.loads(call(*arguments, "--json", "--label", "Face")[1])["found"]
    status, _, message = call(*arguments, "--label", "dog")
    assert status == 2 and "--label: the model has no class 'dog'; it has face" in message


@pytest.mark.parametrize("method", ["viola-jones", "hog"])
def test_a_trace_holds_every_step_and_spares_an_existing_file(call, tmp_path, method):
    arguments = (
        "trace",
        method,
        ASTRONAUT,
        "-o",
        path := tmp_path / "t.npz",
        "--set",
        "max_side=200",
    )
    assert call(*arguments)[0] == 0
    steps = next(
        each["steps"] for each in json.loads(call("methods", "--json")[1]) if each["name"] == method
    )
    with np.load(path, allow_pickle=False) as trace:
        assert {name.split(".")[0] for name in trace if "." in name} == set(steps)
        assert trace["input.image"].shape == (200, 200, 3) and trace["format_version"] == 1
    assert "already exists" in call(*arguments)[2]
    assert call(*arguments, "--force")[0] == 0


def test_suppress_works_per_image_and_class_and_keeps_other_fields(call, tmp_path):
    def entry(image, category, x, score):
        return {
            "image_id": image,
            "category_id": category,
            "bbox": [x, 0, 10, 10],
            "score": score,
            "note": "=1+1",
        }

    entries = [entry(1, 1, 0, 0.8), entry(1, 1, 1, 0.8), entry(1, 2, 0, -0.5), entry(2, 1, 0, 0.9)]
    (path := tmp_path / "found.json").write_text(json.dumps(entries), "utf-8-sig")

    def kept(*settings):
        return json.loads(
            call("suppress", path, "--json", *(f"--set={each}" for each in settings))[1]
        )

    assert kept() == [entries[3], entries[0], entries[2]]
    assert kept("per_class=false") == kept("score_threshold=0") == [entries[3], entries[0]]
    assert kept("nms=linear")[2] == entries[1] | {"score": pytest.approx(0.8 * (1 - 9 / 11))}
    path.write_text("[]")
    assert kept() == []


def without_display(*arguments, cwd):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    return subprocess.run(
        [sys.executable, *arguments],
        env=environment,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=300,
    )


def test_render_needs_no_display(tmp_path):
    done = without_display(
        MAIN, "render", "hog", ASTRONAUT, "--step", "glyphs", "-o", "a.png", cwd=tmp_path
    )
    assert (done.returncode, done.stderr) == (0, "")
    pixels = np.asarray(Image.open(tmp_path / "a.png"))
    assert pixels.shape[:2] == (720, 1280) and pixels[200:600, 100:800].std() > 40


def test_detect_imports_no_qt(tmp_path):
    done = without_display(
        "-X", "importtime", MAIN, "detect", "viola-jones", ASTRONAUT, cwd=tmp_path
    )
    assert "1 found" in done.stdout and "numba" in done.stderr and "PySide6" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_message_says_what_to_do(tmp_path):
    done = without_display(MAIN, cwd=tmp_path)
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "no display" in done.stderr


def test_a_missing_system_library_is_explained(call, monkeypatch):
    assert "apt install" in why_qt_failed(
        ["Could not load the Qt platform plugin"], {"DISPLAY": ":0"}
    )

    class NoLibrary:
        def find_spec(self, name, *_):
            raise ImportError("libEGL.so.1: cannot open shared object file")

    call("--help")
    monkeypatch.delitem(sys.modules, "gui.app.launch", raising=False)
    monkeypatch.setattr(sys, "meta_path", [NoLibrary()])
    status, _, err = call()
    assert status == 2 and "libEGL.so.1" in err and "apt install libegl1" in err


def test_a_sample_is_taken_by_name_unless_a_file_has_it(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (found,) = json.loads(call("detect", "viola-jones", "astronaut", "--json")[1])["detections"]
    assert detscope.run("viola-jones", "astronaut")["result"].detections.boxes.tolist() == [
        found["box"]
    ]
    answer = call("explain", "viola-jones", "astronaut", "--box", "177,66,272,161", "--json")
    assert json.loads(answer[1])["found"]
    Image.new("L", (30, 30)).save("astronaut", "PNG")
    assert json.loads(call("detect", "viola-jones", "astronaut", "--json")[1])["width"] == 30


def test_the_command_that_a_starter_suggests_can_be_pasted(call, tmp_path):
    advice = call("check", "iou", "-o", file := tmp_path / "my iou.py")[2]
    assert shlex.split(advice.partition("run: ")[2]) == [
        "detscope",
        "check",
        "iou",
        file.as_posix(),
    ]


def test_help_is_a_word_too(call):
    assert call("help", "match") == call("match", "--help") and call("help", "match")[0] == 0
