from dataclasses import replace

import numpy as np
import pytest
from skimage import data

from algorithms.hog.blocks import window_descriptor
from algorithms.hog.method import METHOD
from algorithms.hog.model import HogModel, people_model, read_model, write_model
from algorithms.pipeline import InputError, Run


def test_a_saved_model_finds_the_window_that_it_was_made_from(tmp_path):
    layout = {"cell_size": 6, "block_size": 3, "bins": 12, "signed": True}
    run = Run(METHOD, {"picture": data.camera()}, layout | {"stride": 6, "scale_factor": 1.5})
    weights = window_descriptor(run["blocks"], 20, 36, (48, 60))
    box = np.array([0, 0, 48, 60])
    model = HogModel((48, 60), 6, 3, 12, True, weights - weights.mean(), 0.0, box, "face")
    write_model(tmp_path / "face.npz", model)
    found = run.changed(sources={"model": METHOD.models.load(str(tmp_path / "face.npz"))})["result"]
    assert found.detections.boxes[0].tolist() == [216, 120, 264, 180]
    assert found.detections.labels[0] == "face"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"weights": np.zeros(3781)}, "3781 numbers, and should have 3780"),
        ({"weights": np.zeros((7, 15, 2, 2, 9))}, "flat or"),
        ({"weights": np.full(3780, np.nan)}, "finite"),
        ({"window": (60, 128)}, "whole number"),
        ({"cell_size": 0}, "cell_size"),
        ({"object_box": np.array([0, 0, 99, 5])}, "object_box"),
        ({"label": 3}, "label"),
        ({"label": None}, "pickle"),
    ],
)
def test_a_faulty_model_is_refused_by_name(tmp_path, fault, words):
    np.savez(tmp_path / "bad.npz", version=1, **vars(replace(people_model(), **fault)))
    with pytest.raises(InputError, match=f"bad.npz: .*{words}"):
        read_model(tmp_path / "bad.npz")


def test_other_files_are_refused(tmp_path):
    (tmp_path / "text.npz").write_text("weights")
    np.savez(tmp_path / "newer.npz", version=2)
    with pytest.raises(InputError, match=r"not an \.npz file"):
        read_model(tmp_path / "text.npz")
    with pytest.raises(InputError, match="version 2"):
        read_model(tmp_path / "newer.npz")
