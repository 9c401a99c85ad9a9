"""YOLOv1's layers, against what Darknet's own library computed for the same files.

`python -m tests.algorithms.one_stage.test_darknet_v1 /usr/lib/darknet/libdarknet.so` makes the
reference again, from Debian's package.
"""

import ctypes
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from algorithms.boxes.decoding import centred_boxes
from algorithms.one_stage.darknet.cfg import read_cfg
from algorithms.one_stage.darknet.plan import own_size, plan_network
from algorithms.pipeline import InputError, Run
from algorithms.registry import get_method
from tests.algorithms.one_stage.test_darknet import OLD_HEADER, write_model

REFERENCE = Path(__file__).parents[2] / "fixtures" / "darknet-v1.npz"
_START = "[net]\nbatch=1\nwidth=24\nheight=24\nchannels=3\n"
_BODY = """[convolutional]
filters=4
size=3
stride=2
pad=1
activation=leaky
[maxpool]
size=2
stride=2
"""
CFGS = {
    # As in yolov1.cfg.
    "local": f"""{_START}{_BODY}[local]
size=3
stride=1
pad=1
filters=3
activation=leaky
[dropout]
probability=.5
[connected]
output=162
activation=linear
[detection]
classes=3
coords=4
side=3
num=3
softmax=0
sqrt=1
""",
    # As in the files of 2015, and every other option.
    "connected": f"""{_START}[crop]
crop_width=24
crop_height=24
{_BODY}[local]
size=2
stride=2
filters=5
activation=logistic
[connected]
batch_normalize=1
output=16
activation=ramp
[connected]
output=52
activation=relu
[detection]
classes=3
coords=4
side=2
num=2
softmax=1
sqrt=0
""",
}
IMAGE = np.random.default_rng(1).integers(0, 256, (24, 24, 3), np.uint8)


def write_seeded(folder, text):
    cfg = write_model(folder, text)
    sections, random, parts = read_cfg(cfg), np.random.default_rng(0), []
    for section, layer in zip(sections, plan_network(sections, own_size(sections)), strict=True):
        parts.append(random.uniform(-0.2, 0.25, layer.weight_count))
        if "batch_normalize" in section.options:  # The variances come last.
            parts[-1][-layer.shape[0] :] = random.uniform(0.1, 0.3, layer.shape[0])
    return write_model(folder, text, OLD_HEADER + np.concatenate(parts).astype("<f4").tobytes())


@pytest.mark.parametrize("name", CFGS)
def test_boxes_and_scores_are_darknets(tmp_path, name):
    method = get_method("yolov1")
    model = method.models.load(str(write_seeded(tmp_path, CFGS[name])))
    run = Run(method, {"picture": IMAGE, "model": model})
    with np.load(REFERENCE) as saved:
        centres, sizes, confidence, scores = np.split(saved[name], [2, 4, 5], axis=1)
    assert run["decode"].boxes == pytest.approx(centred_boxes(centres, sizes), abs=2e-3)
    assert run["decode"].confidence == pytest.approx(confidence[:, 0], abs=1e-4)
    believed = (
        confidence[:, 0] > 0
    )  # Darknet also scores a negative confidence in a negative class.
    assert believed.sum() >= 3 and scores[believed].max() > 0.01
    assert run["classes"].scores[believed] == pytest.approx(
        np.minimum(scores[believed], 1), abs=1e-4
    )
    assert not run["classes"].scores[~believed].any()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("side=3", "side=4", "need output=288 in the layer before, not 162"),
        ("[local]\nsize=3", "[local]\nsize=5", "pad=1 does not fit size=5"),
        ("sqrt=1\n", "sqrt=1\n[dropout]\n", r"\[detection\] must be the last"),
        ("[dropout]", "[crop]", r"does not run it after \[local\]"),
        ("[maxpool]", "[crop]", "only a crop that is as large as its input"),
    ],
)
def test_a_bad_cfg_is_refused_with_its_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        get_method("yolov1").models.read(write_model(tmp_path, CFGS["local"].replace(old, new)))


def test_yolo_sends_a_v1_model_to_its_own_method(tmp_path):
    with pytest.raises(InputError, match="is a model for yolov1, not for yolo"):
        get_method("yolo").models.read(write_seeded(tmp_path, CFGS["local"]))


class _Detection(ctypes.Structure):
    _fields_ = (
        ("box", ctypes.c_float * 4),
        ("classes", ctypes.c_int),
        ("scores", ctypes.POINTER(ctypes.c_float)),
        ("mask", ctypes.c_void_p),
        ("confidence", ctypes.c_float),
        ("sort_class", ctypes.c_int),
    )


def darknets_own(library, cfg, image, classes):
    """Give each box's centre, size, confidence and scores, from `libdarknet`."""
    darknet, count = ctypes.CDLL(library), ctypes.c_int()
    darknet.load_network.restype = ctypes.c_void_p
    darknet.get_network_boxes.restype = ctypes.POINTER(_Detection)
    files = bytes(cfg), bytes(cfg.with_suffix(".weights"))
    network = ctypes.c_void_p(darknet.load_network(*files, 0))
    darknet.set_batch_network(network, 1)
    planes = np.ascontiguousarray(image.transpose(2, 0, 1) / 255, np.float32)
    darknet.network_predict(network, ctypes.c_void_p(planes.ctypes.data))
    zero, size = ctypes.c_float(0), image.shape[1::-1]
    found = darknet.get_network_boxes(network, *size, zero, zero, None, 0, ctypes.byref(count))
    return np.array([[*e.box, e.confidence, *e.scores[:classes]] for e in found[: count.value]])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        made = {
            name: darknets_own(sys.argv[1], write_seeded(Path(scratch), text), IMAGE, 3)
            for name, text in CFGS.items()
        }
    np.savez(REFERENCE, **made)
