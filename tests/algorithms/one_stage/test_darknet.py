import json
import struct

import numpy as np
import pytest
from scipy.signal import correlate

from algorithms.formats.downloads import is_sound
from algorithms.formats.pictures import read_picture
from algorithms.one_stage.darknet.model import read_darknet, run_darknet
from algorithms.one_stage.yolo.method import METHOD
from algorithms.pipeline import InputError, Run
from algorithms.pipeline.models import NotFetched
from algorithms.registry import get_method
from cli.app import run as detscope

# A YOLOv2 in little: two pools, a passthrough, and a region layer with two anchors and two classes.
V2 = """[net]
width=16
height=16
channels=3

# The only layer that is normalised.
[convolutional]
batch_normalize=1
filters=4
size=3
stride=2
pad=1
activation=leaky

[maxpool]
size=2
stride=2

[maxpool]
size=2
stride=1

[route]
layers=-3

[reorg]
stride=2

[route]
layers=-1, 2

[convolutional]
filters=14
size=1
activation=linear

[region]
anchors = 1.0,1.5,  2.5,2.0
classes=2
num=2
softmax=1
"""
COUNT = 4 * (4 + 27) + 14 * (1 + 20)
VALUES = np.random.default_rng(0).uniform(-0.5, 0.5, COUNT).astype("<f4")
VALUES[12:16] = 0.3, 0.6, 0.9, 1.2  # The variances.
IMAGE = np.random.default_rng(1).integers(0, 256, (16, 16, 3), np.uint8)
NEW_HEADER, OLD_HEADER = struct.pack("<3iq", 0, 2, 0, 9), struct.pack("<4i", 0, 1, 0, 9)


def write_model(folder, cfg=V2, weights=None):
    (folder / "tiny.cfg").write_bytes(cfg.encode())
    (folder / "tiny.weights").write_bytes(
        NEW_HEADER + VALUES.tobytes() if weights is None else weights
    )
    return folder / "tiny.cfg"


def outputs_of(model):
    (outputs,), _ = run_darknet(model, IMAGE)
    return outputs


def plain_v2(image):
    """The same network in plain loops, giving (channels, rows, cols)."""
    (bias, scale, mean, variance), filters = VALUES[:16].reshape(4, 4, 1, 1), VALUES[16:124]
    padded = np.pad(image.transpose(2, 0, 1) / 255, ((0, 0), (1, 1), (1, 1)))
    sums = [correlate(padded, each, "valid")[0, ::2, ::2] for each in filters.reshape(4, 3, 3, 3)]
    first = (np.array(sums) - mean) / np.sqrt(variance + 1e-5) * scale + bias
    first = np.where(first > 0, first, first / 10)
    halved, pooled = first.reshape(4, 4, 2, 4, 2).max(axis=(2, 4)), np.zeros((4, 4, 4))
    for y, x in np.ndindex(4, 4):
        pooled[:, y, x] = halved[:, y : y + 2, x : x + 2].max(axis=(1, 2))
    plane, folded = first.reshape(16, 16), np.zeros((4, 8, 8))
    for channel, y, x in np.ndindex(4, 8, 8):
        folded[channel, y, x] = plane[2 * y + channel // 2, 2 * x + channel % 2]
    joined = np.concatenate([folded.reshape(16, 4, 4), pooled])
    return np.tensordot(VALUES[138:].reshape(14, 20), joined, 1) + VALUES[124:138, None, None]


@pytest.mark.parametrize("header", [NEW_HEADER, OLD_HEADER])
def test_a_region_network_gives_the_papers_boxes(tmp_path, header):
    model = METHOD.models.load(str(write_model(tmp_path, weights=header + VALUES.tobytes())))
    run = Run(METHOD, {"picture": IMAGE, "model": model})
    tx, ty, tw, th, to, *classes = plain_v2(IMAGE)[7:, 2, 3]  # The second anchor of a cell.
    index = run["grid"].anchors.at_cell(0, 2, 3)[1]
    centre = 4 * (np.array([3, 2]) + 1 / (1 + np.exp([-tx, -ty])))
    size = 4 * np.array([2.5, 2.0]) * np.exp([tw, th])
    wanted = np.r_[centre - size / 2, centre + size / 2]
    assert run["decode"].boxes[index] == pytest.approx(wanted, abs=1e-3)
    scores = np.exp(classes) / np.exp(classes).sum() / (1 + np.exp(-to))
    assert run["classes"].scores[index] == pytest.approx(scores, abs=1e-5)
    assert outputs_of(model.value) == pytest.approx(plain_v2(IMAGE).transpose(1, 2, 0), abs=1e-4)


@pytest.mark.parametrize(
    ("activation", "formula"),
    [
        ("mish", lambda x: x * np.tanh(np.logaddexp(0, x))),
        ("swish", lambda x: x / (1 + np.exp(-x))),
        ("logistic", lambda x: 1 / (1 + np.exp(-x))),
        ("relu", lambda x: np.maximum(x, 0)),
        ("ramp", lambda x: np.maximum(x, 0) + x / 10),
    ],
)
def test_activations_and_a_route_that_takes_one_group(tmp_path, activation, formula):
    cfg = (
        f"[net]\nwidth=16\nheight=16\n[conv]\nfilters=12\nactivation={activation}\n"
        "[route]\nlayers=-1\ngroups=2\ngroup_id=1\n[yolo]\nanchors=3,4\nclasses=1\n"
    )
    model = read_darknet(write_model(tmp_path, cfg, NEW_HEADER + VALUES[:48].tobytes()))
    sums = IMAGE / 255 @ VALUES[12:48].reshape(12, 3).T + VALUES[:12]
    assert outputs_of(model) == pytest.approx(formula(sums)[..., 6:], abs=1e-5)


def test_a_cfg_as_people_save_it_reads_the_same(tmp_path):
    clean = outputs_of(read_darknet(write_model(tmp_path)))
    typed = "\ufeff" + V2.replace("=", " = ").replace("\n", "  ; a note\r\n").replace("2.0", "2.0,")
    assert np.array_equal(outputs_of(read_darknet(write_model(tmp_path, typed))), clean)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[reorg]", "[lstm]", r"line 26: \[lstm\]: detscope does not run this layer"),
        ("[reorg]", "[local]", r"\[route\]: detscope does not run it after \[local\]"),
        ("[region]", "[detection]", "need output=588 in the layer before, not 224"),
        ("=leaky", "=selu", "does not run activation=selu"),
        ("softmax=1", "tree=9k.tree", "does not run tree"),
        ("classes=2", "classes=3", "need filters=16 in the layer before, not 14"),
        ("layers=-3", "layers=7", "must name earlier layers"),
        ("layers=-1, 2", "layers=-1, 0", "cannot join"),
        ("width=16", "width=1e9", "width must be a whole number"),
        ("size=3", "size=three", "size must be a number"),
        ("stride=2\npad", "stride=0\npad", "stride must be a whole number"),
        ("num=2", "num=3", "3 pairs"),
        ("num=2", "mask=0,5", "mask must pick"),
        ("[net]", "net", "line 1: expected"),
        ("filters=4", "filters=8", "are truncated, or do not fit tiny.cfg"),
        ("batch_normalize=1", "", "the weights do not fit tiny.cfg"),
    ],
)
def test_a_bad_cfg_is_refused_with_its_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read_darknet(write_model(tmp_path, V2.replace(old, new)))


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (b"", "truncated"),
        (NEW_HEADER + VALUES.tobytes()[:-1], "truncated"),
        (b"<!DOCTYPE html>", "not Darknet weights"),
        (NEW_HEADER + (VALUES * np.nan).tobytes(), "not finite"),
    ],
    ids=["empty", "short", "web page", "nan"],
)
def test_bad_weights_get_one_line_and_status_2(tmp_path, capsys, weights, message):
    cfg = write_model(tmp_path, weights=weights)
    assert detscope(["detect", "yolo", "resources/samples/box.png", "--model", str(cfg)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "tiny.weights" in line and message in line


def test_the_other_files_are_found_or_asked_for(tmp_path):
    cfg = write_model(tmp_path)
    best = (tmp_path / "tiny.weights").rename(tmp_path / "tiny_best.weights")
    assert read_darknet(best).labels == read_darknet(cfg).labels == ("0", "1")
    (tmp_path / "obj.names").write_text("hard hat\r\nvest\r\n\r\n")
    assert read_darknet(cfg).labels == ("hard hat", "vest")
    (tmp_path / "other.names").write_text("a\nb")
    with pytest.raises(InputError, match="both fit"):
        read_darknet(cfg)
    (tmp_path / "tiny.names").write_text("one\n")
    with pytest.raises(InputError, match="has 1 names"):
        read_darknet(cfg)
    cfg.unlink()
    with pytest.raises(InputError, match="two files"):
        read_darknet(best)


@pytest.mark.parametrize(
    ("model", "photo", "label", "count", "box"),
    [
        ("1.1.cfg", "cat", "cat", 1, [40, 0, 550, 400]),
        ("1.1.weights", "jockey", "horse", 1, [160, 55, 450, 390]),
        ("1.1-xl.cfg", "soccer", "person", 3, [795, 180, 1085, 815]),
        ("1.1-xl.cfg", "dog", "dog", 1, [298, 140, 660, 710]),
        ("1.1-xl.cfg", "plane", "aeroplane", 1, [515, 350, 720, 485]),
    ],
)
def test_the_sample_models_find_the_obvious(shared, model, photo, label, count, box):
    sources = {
        "picture": read_picture(shared / "photos" / f"{photo}.jpg"),
        "model": METHOD.models.load(str(shared / "darknet" / f"yolo-fastest-{model}")),
    }
    run = Run(METHOD, sources)
    found = run["result"].detections
    assert [level.name for level in run["grid"].anchors.levels] == ["10x10", "20x20"]
    assert (found.labels == label).sum() == count
    assert found.labels[found.best_on(np.array(box))] == label


def test_a_region_layer_finds_the_horse(shared):
    sources = {
        "picture": read_picture(shared / "photos" / "jockey.jpg"),
        "model": METHOD.models.load(str(shared / "darknet" / "yolo-lite.cfg")),
    }
    found = Run(METHOD, sources)["result"].detections
    assert found.labels[0] == "horse" and found.scores[0] > 0.99
    assert found.boxes[0] == pytest.approx([198, 60, 486, 375], abs=3)


def test_yolo_fastest_is_fetched_by_name_and_shows_its_route(shared):
    method = get_method("yolov3")
    with pytest.raises(NotFetched, match="detscope models fetch yolo-fastest") as refusal:
        method.models.load("yolo-fastest")
    assert [entry.path.suffix for entry in refusal.value.entries] == [".weights", ".cfg"]
    for entry in method.models.entries()[1:]:
        for file in (entry, *entry.needs):
            file.path.parent.mkdir(parents=True, exist_ok=True)
            file.path.write_bytes((shared / "darknet" / file.path.name).read_bytes())
            assert is_sound(file) and file.path.stat().st_size == file.download.size
    picture = read_picture(shared / "photos" / "cat.jpg")
    run = Run(method, {"picture": picture, "model": method.models.load("yolo-fastest")})
    assert run["result"].detections.labels[0] == "cat"
    (route,) = run["route"].routes
    assert route.upsampled.shape[:2] == route.earlier.shape[:2] == (20, 20)
    assert np.array_equal(route.upsampled[::2, ::2], route.upsampled[1::2, 1::2])


@pytest.mark.parametrize("method", ["yolov1", "yolov3"])
def test_a_model_of_another_version_names_its_method(tmp_path, method):
    with pytest.raises(InputError, match=f"is a model for yolo, not for {method}"):
        get_method(method).models.load(str(write_model(tmp_path)))


def test_a_darknet_model_runs_at_another_size(shared, capsys):
    model, photo = shared / "darknet/yolo-fastest-1.1.cfg", shared / "photos/cat.jpg"
    detscope(["detect", "yolo", str(photo), "--model", str(model), "--set", "side=270", "--json"])
    assert json.loads(capsys.readouterr().out)["detections"][0]["label"] == "cat"
