"""`detect` on batches and videos, with `-o` and `--draw`."""

import json
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLE_VIDEO, SAMPLES
from algorithms.formats.truth import Truth
from algorithms.formats.video import Video
from algorithms.formats.voc import write_voc
from algorithms.pipeline import Run
from algorithms.registry import get_method
from cli.app import run
from tests.gui.test_live import write_video

FACE = np.array([88, 33, 136, 81])
LABEL = '=1+1 [red]<b>"é\x1b[2J'


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """It runs beside a data set of three pictures, in one of which the face is not labelled."""
    monkeypatch.chdir(tmp_path)
    Path("set").mkdir()
    small = Image.open(SAMPLES["astronaut"].path).resize((256, 256))
    for number, shift in enumerate((0, 30, 60), 1):
        file = Path(f"set/00{number}.png")
        Image.fromarray(np.roll(small, shift, axis=1)).save(file)
        box = np.add(FACE, [shift, 0] * 2) if number != 2 else [0, 200, 40, 240]
        write_voc(file.with_suffix(".xml"), Truth.of([box], "face"), file, (256, 256))

    def call(line, *more):
        return (run([*line.split(), *more]), *capsys.readouterr())

    return call


def lines(out):
    return [json.loads(line) for line in out.splitlines()]


@pytest.mark.parametrize("settings", ["", "--set min_neighbors=8"])
def test_written_results_score_as_the_method_does(command, settings):
    settings += " --set max_stages=14"
    status, out, err = command(f"detect viola-jones set -o r.json --json {settings}")
    entries, shown = json.loads(Path("r.json").read_text()), lines(out)
    assert status == 0 and f"wrote {len(entries)} detections" in err
    weak = len(entries) - sum(len(each["detections"]) for each in shown)
    assert (weak == 0) == ("min_neighbors" in settings) == ("under the min_neighbors" not in err)
    x, y, width, height = entries[0]["bbox"]
    assert [x, y, x + width, y + height] == shown[0]["detections"][0]["box"]
    for metric in ("coco", "voc07"):
        ways = "--detections r.json", f"--method viola-jones {settings}"
        ours, theirs = (
            lines(command(f"evaluate set --json --metric {metric} {w}")[1]) for w in ways
        )
        assert ours[0]["ap"] == theirs[0]["ap"] and 0 < ours[0]["map"] < 1
    assert lines(command("suppress r.json --json --set iou_threshold=1")[1])[0] == sorted(
        entries, key=lambda entry: -entry["score"]
    )
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": n} for n in (1, 2, 3)],
        "categories": [{"id": 1}],
    }
    truth.createIndex()
    assert len(truth.loadRes("r.json").anns) == len(entries)


def test_a_broken_file_is_named_and_the_rest_are_written(command):
    Path("set/002.png").write_bytes(Path("set/002.png").read_bytes()[:900])
    Path("clip.mp4").write_text("no video")
    status, out, err = command("detect viola-jones clip.mp4 set gone.jpg -o r.json --draw d --json")
    assert status == 2 and [each["image"][-7:] for each in lines(out)] == ["001.png", "003.png"]
    assert [name in err for name in ("clip.mp4: not a", "002.png: the", "gone.jpg")] == [True] * 3
    assert sorted(path.name for path in Path("d").iterdir()) == ["001.png", "003.png"]
    before = Path("r.json").read_text()
    assert {Path(each["file_name"]).name for each in json.loads(before)} == {"001.png", "003.png"}
    assert command("detect viola-jones gone.jpg -o r.json --force")[0] == 2
    assert Path("r.json").read_text() == before


def test_marked_copies_show_the_boxes_and_replace_nothing(command):
    Path("more").mkdir()
    shutil.copy("set/003.png", "more/001.png")
    status, out, _ = command("detect viola-jones set/001.png more --draw d --json")
    assert status == 0
    for line, name in zip(lines(out), ("001.png", "001-2.png"), strict=True):
        x0, y0, x1, y1 = map(int, line["detections"][0]["box"])
        original, copy = read_picture(line["image"]), read_picture(f"d/{name}")
        assert (copy[y0 + 5 : y1 - 1, [x0, x1 - 1]] == (0x4C, 0xC2, 0xFF)).all()
        assert np.array_equal(copy[y1 + 2 :], original[y1 + 2 :])
    for words, cause in (
        ("--draw d", "001.png: already exists"),
        ("--draw set --force", "would replace this original"),
        ("--draw set/001.xml", "takes a folder"),
        ("-o set/001.png --force", "writes a .json file"),
    ):
        status, out, err = command(f"detect viola-jones set {words}")
        assert (status, out) == (2, "") and cause in err
    assert command("detect viola-jones set --draw d --force")[0] == 0


def test_a_video_gives_a_line_a_frame(command):
    pictures = [read_picture(f"set/00{number}.png") for number in (1, 2, 3)]
    clip = write_video(Path("clip.mp4"), pictures * 2, 50)
    status, out, _ = command("detect viola-jones clip.mp4 set/001.png --json -o r.json --draw d")
    *frames, still = lines(out)
    assert status == 0 and "frame" not in still
    assert [(each["frame"], each["time"]) for each in frames] == [(n, n / 50) for n in range(6)]
    for each, (_, pixels) in zip(frames, Video(clip).frames(), strict=True):
        alone = Run(get_method("viola-jones"), {"picture": pixels})["result"].detections
        assert [found["box"] for found in each["detections"]] == alone.boxes.tolist() != []
    assert len({each["image_id"] for each in json.loads(Path("r.json").read_text())}) == 7
    with av.open("d/clip.mp4") as container:
        assert [frame.time for frame in container.decode()] == [n / 50 for n in range(6)]
    assert "clip.mp4, frame 5 (256x256): 1 found" in command("detect viola-jones clip.mp4")[1]


def test_labels_and_names_stay_text(command):
    entry = {"image_id": "001", "category_id": 1, "category_name": LABEL, "score": 0.5}
    Path("f.py").write_text(f"def f(image): return [[1, 2, 30, 40]], [0.5], [{LABEL!r}]", "utf-8")
    name = shutil.copy("set/001.png", "[bold]=a é.png")
    status, out, _ = command("detect f.py:f -o r.json --draw d", name)
    assert status == 0 and name in out and repr(LABEL)[1:-1] in out and Path("d", name).exists()
    entry |= {"image_id": name, "file_name": name, "bbox": [1, 2, 29, 38]}
    assert json.loads(Path("r.json").read_text()) == [entry]


@pytest.mark.parametrize(
    "name, settings, spared",
    [
        ("hog", {"score_threshold": -1, "gamma": 1, "norm": "L2", "smoothing": 1}, "gradients"),
        ("sift", {"peak_ratio": 0.6}, "descriptors"),
    ],
)
def test_a_batch_spares_steps_and_finds_the_same(name, settings, spared):
    method, sources = get_method(name), {"picture": Video(SAMPLE_VIDEO).frame(0)[100:300, 200:440]}
    whole, lean = (Run(each, sources, settings) for each in (method, method.lean))
    ours, theirs = lean["result"].detections, whole["result"].detections
    assert len(ours) and all(map(np.array_equal, vars(ours).values(), vars(theirs).values()))
    assert lean.note() == "" and not lean.is_ready(spared) and lean.settings == whole.settings
