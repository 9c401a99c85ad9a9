import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from algorithms.boxes import xyxy_to_xywh
from algorithms.pipeline import Cache, InputError, Run, SettingsConflict, progress
from algorithms.pipeline.arrays import size_in_bytes
from algorithms.viola_jones.method import METHOD
from algorithms.viola_jones.models import LBP_NAME, MODELS

FACE = cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2GRAY)[:263, 90:391]
HAAR = [entry.name for entry in MODELS.entries() if entry.name != LBP_NAME]


def rows(boxes):
    return sorted(map(tuple, np.reshape(boxes, (-1, 4)).tolist()))


def compare(picture, model, path=None, factor=1.1, smallest=0, largest=0):
    """Check raw and grouped boxes, and give how many raw ones there were."""
    reference = cv2.CascadeClassifier(str(path or MODELS.locate(model)))
    settings = {"scale_factor": factor, "min_size": smallest, "max_size": largest}
    run = Run(METHOD, {"picture": picture, "model": MODELS.load(model)}, settings)
    for neighbours in (0, 1, 3):
        found = reference.detectMultiScale(
            picture, factor, neighbours, minSize=(smallest,) * 2, maxSize=(largest,) * 2
        )
        ours = run.changed({"min_neighbors": neighbours})["result"].detections
        assert rows(xyxy_to_xywh(ours.boxes)) == rows(found)
    return len(run["scan"].detections)


def test_every_bundled_cascade_is_offered():
    folder = MODELS.locate("eye").parent
    assert {MODELS.locate(name) for name in HAAR} == set(folder.glob("*.xml"))


@pytest.mark.parametrize("name", HAAR)
def test_bundled_cascades_give_opencvs_boxes(name):
    compare(FACE, name)


@pytest.mark.parametrize("name", HAAR)
def test_early_stages_agree_on_thousands_of_windows(name, tmp_path):
    """Whole cascades fire rarely. Cut short, each is compared on very many windows."""
    text = MODELS.locate(name).read_text()
    end = "</weakClassifiers></_>" if "</weakClassifiers>" in text else "<next>-1</next></_>"
    short = tmp_path / "short.xml"
    short.write_text(end.join([*text.split(end)[:4], text[text.index("</stages>") :]]))
    assert compare(FACE[30:171, 60:217], str(short)) > 20
    whole = Run(METHOD, {"picture": FACE, "model": MODELS.load(name)}, {"max_stages": 4})
    cut = Run(METHOD, {"picture": FACE, "model": MODELS.load(str(short))})
    assert np.array_equal(whole["scan"].windows, cut["scan"].windows)


def test_users_cascades_give_opencvs_boxes(shared):
    files = sorted((shared / "cascades").glob("*.xml"))
    assert [compare(FACE, str(path)) > 0 for path in files] == [True] * 3


def test_scikit_images_lbp_cascade_runs_despite_its_misspelt_tag(tmp_path):
    mended = tmp_path / "mended.xml"
    mended.write_text(MODELS.locate(LBP_NAME).read_text().replace("featuhre", "feature"))
    assert compare(FACE, LBP_NAME, mended) > 0


@pytest.mark.parametrize(
    ("factor", "smallest", "largest"), [(1.03, 70, 0), (1.3, 0, 110), (2, 0, 0), (1.1, 95, 95)]
)
def test_scale_factor_and_size_limits(factor, smallest, largest):
    assert compare(FACE, "frontalface_default", None, factor, smallest, largest) > 0


def test_votes_are_opencvs_neighbour_counts():
    reference = cv2.CascadeClassifier(str(MODELS.locate("frontalface_default")))
    _, votes = reference.detectMultiScale2(FACE)
    found = Run(METHOD, {"picture": FACE})["result"].detections
    assert found.scores.tolist() == sorted(votes, reverse=True)
    assert set(found.labels) == {"face"}


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (23, 400), (24, 24), (32, 32), (101, 77)])
def test_tiny_pictures_run_every_step(shape):
    run = Run(METHOD, {"picture": np.random.default_rng(0).integers(0, 256, shape, np.uint8)})
    for step in METHOD.steps:
        run[step.name]
        if step.report:
            assert step.report(run, np.array([0.0, 0, *shape[::-1]])).reason
    assert len(run["result"].detections) == 0
    assert ("smaller than" in run.note()) == (min(shape) < 24)


def test_size_limits_that_leave_nothing_say_so():
    assert "min_size" in Run(METHOD, {"picture": FACE}, {"min_size": 900}).note()
    with pytest.raises(SettingsConflict, match="above max_size"):
        Run(METHOD, {"picture": FACE}, {"min_size": 90, "max_size": 40})["pyramid"]


def test_threads_do_not_change_the_scan(monkeypatch):
    exits = []
    for threads in (1, 5):
        monkeypatch.setattr(progress, "THREADS", threads)
        exits.append(Run(METHOD, {"picture": FACE}, cache=Cache())["scan"].exits)
    assert all(map(np.array_equal, *exits))


def test_results_stay_small():
    run = Run(METHOD, {"picture": cv2.resize(data.astronaut(), (1280, 960))})
    assert sum(size_in_bytes(run[name]) for name in METHOD.step_names) < 60e6


def test_the_opencv_call_gives_the_same_boxes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(data.astronaut()).save("picture.jpg", format="PNG")
    settings = {"max_side": 384, "scale_factor": 1.2, "min_neighbors": 2, "min_size": 30}
    run, names = Run(METHOD, {"picture": data.astronaut()}, settings), {}
    code = METHOD.opencv_call(run.settings, "frontalface_default", "picture.jpg")
    exec(code, names)
    ours = run["result"].detections.boxes
    assert len(ours)
    assert np.allclose(rows(ours), rows(names["boxes"]))
    with pytest.raises(InputError, match="stride=1"):
        METHOD.opencv_call(
            run.changed({"stride": 1}).settings, "frontalface_default", "picture.jpg"
        )
