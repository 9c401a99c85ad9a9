"""`evaluate` on data sets and detections as people have them."""

import json
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageOps
from pycocotools import mask as coco_masks

from algorithms.boxes import Detections
from algorithms.evaluation.evaluate import evaluate_results
from algorithms.evaluation.scoring import Scorer
from algorithms.formats.annotations import save_changes
from algorithms.formats.coco_results import read_detections
from algorithms.formats.datasets import read_dataset
from algorithms.formats.truth import Truth
from algorithms.learning.training import training_split
from cli.app import run
from tests.algorithms.evaluation.test_scoring import assert_equals_pycocotools
from tests.algorithms.formats.test_datasets import BOX, VOC, YOLO, coco, make

CAT = "0" + YOLO[1:]
PAIR = {"set/images/val/a.jpg": None, "set/labels/val/a.txt": CAT}


def results(*rows, bbox=(10, 20, 30, 40)):
    return json.dumps(
        [{"image_id": i, "category_id": c, "bbox": bbox, "score": 0.9} for i, c in rows]
    )


@pytest.fixture
def evaluate(tmp_path, monkeypatch, capsys):
    """Write files, and give each label's AP or the refusal."""
    monkeypatch.chdir(tmp_path)

    def evaluate(files, arguments="set", detections="r.json"):
        make(tmp_path, files)
        status = run(["evaluate", *arguments.split(), "--detections", detections, "--json"])
        out, evaluate.said = capsys.readouterr()
        if status:
            assert (status, out, evaluate.said.count("\n")) == (2, "", 1)
            return evaluate.said
        return json.loads(out)["ap"]

    return evaluate


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("path: ../set\nval: images/val\nnames:\n  0: cat", "cat"),
        ("path: set\nval: images/val\nnames: [cat]", "cat"),
        ("val: {root}/set/images/val\nnames: [cat]", "cat"),
        ("path: ../set\nval: images/val\ntest:\nnc: 1", "0"),
    ],
)
def test_a_yaml_is_followed_and_its_neighbour_is_not(evaluate, tmp_path, text, label):
    files = PAIR | {"cfg/pets.yaml": text.format(root=tmp_path), "r.json": results(("a", 0))}
    files |= {"cfg/data.yaml": "val: images/val\nnames: [dog]", "cfg/images/val/z.jpg": None}
    assert evaluate(files, "cfg/pets.yaml --split val") == {label: 1}
    assert "YOLO, 1 picture in" in evaluate.said
    assert "class names from pets.yaml, split val" in evaluate.said


def test_a_split_that_is_gone_is_not_replaced_by_another(evaluate):
    files = PAIR | {"set/data.yaml": "test: /x/test/images\nnames: [cat]", "r.json": "[]"}
    assert "found no /x/test/images" in evaluate(files, "set/data.yaml --split test")


@pytest.mark.parametrize("named", ["data", "data/obj"])
def test_darknets_folder_has_the_names_of_its_own_name(evaluate, named):
    files = {"data/obj/a.jpg": None, "data/obj/a.txt": CAT, "r.json": results(("a", 0))}
    names = {"data/obj.names": "cat", "data/coco.names": "person\nbicycle"}
    assert evaluate(files | names, named) == {"cat": 1}


def test_names_above_a_set_are_not_read_and_two_inside_need_an_option(evaluate):
    files = PAIR | {"classes.txt": "dog", "data.yaml": "names: [dog]", "r.json": results(("a", 0))}
    assert evaluate(files) == {"0": 1}
    assert "--names" in evaluate({"set/a.names": "cat", "set/classes.txt": "cow"})
    assert evaluate({}, "set --names set/a.names") == {"cat": 1}


def test_ids_that_fit_both_counts_need_first_id(evaluate):
    files = PAIR | {"set/images/val/b.jpg": None, "set/labels/val/b.txt": YOLO}
    files |= {"set/data.yaml": "val: images/val\nnames: [cat, dog, bird]"}
    files |= {"r.json": results(("a", 1), ("b", 2))}
    assert "--first-id" in evaluate(files, "set/data.yaml --split val")
    assert evaluate({}, "set/data.yaml --first-id 1") == {"cat": 1, "dog": 1}
    assert evaluate({}, "set/data.yaml --first-id 0") == {"cat": 0, "dog": 0}


def test_without_names_numbers_match_numbers(evaluate):
    files = {"set/a.jpg": None, "set/a.txt": YOLO, "set/b.jpg": None, "set/b.txt": "2" + YOLO[1:]}
    assert evaluate(files | {"r.json": results(("a", 1), ("a", 0))}) == {"1": 1, "2": 0}
    assert evaluate({"r.json": results(("a", 1), ("b", 2), ("a", 0))}) == {"1": 1, "2": 1}
    assert "--names" in evaluate({"r.json": results(("a", "cat"))})


def test_a_class_that_a_voc_split_lacks_keeps_its_number(evaluate):
    files = {f"set/Annotations/{name}.xml": VOC.replace("cat", name) for name in ("a", "b", "c")}
    files |= {"set/ImageSets/Main/val.txt": "b\nc", "r.json": results(("b", 1), ("c", 2))}
    assert evaluate(files, "set --split val --first-id 0") == {"b": 1, "c": 1}


@pytest.mark.parametrize(
    ("line", "box"),
    [
        ("0 0.25 0.5 0.3 0.5 0.91", BOX[0]),
        ("0 0.25 0.5 0.3 0.5 0.91 12", BOX[0]),
        ("0 0.25 0.5 0.3 0.5 0.91 1\n0 0.25 0.5 0.3 0.5 0.91 2", BOX[0]),
        ("0 0.25 0.5 0.3 0.5 0.91 1.0", [25, 40, 91, 80]),
        ("0 0.1 0.25 0.4 0.25 0.4 0.75 0.1 0.75 0.88", BOX[0]),
    ],
)
def test_what_follows_a_box_or_an_outline(tmp_path, line, box):
    dataset = read_dataset(make(tmp_path, {"a.jpg": None, "a.txt": line}))
    assert dataset.examples[0].truth.boxes[0].tolist() == box


def test_a_box_with_track_one_could_be_a_triangle(evaluate):
    files = {"set/a.jpg": None, "set/a.txt": "0 0.4 0.4 0.4 0.4 0.91 1", "r.json": "[]"}
    assert "a.txt: line 1: this could be a box with a confidence and a track, or a triangle" in (
        evaluate(files)
    )


def sized(kind, width, height):
    if kind == "voc":
        size = f"<size><width>{width}</width><height>{height}</height></size>"
        return {"set/a.xml": VOC.replace("<object>", f"{size}<object>")}
    content = json.loads(coco())
    content["images"][0] |= {"width": width, "height": height}
    return {"set/x.json": json.dumps(content)}


@pytest.mark.parametrize("kind", ["voc", "coco"])
@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_are_turned_with_the_picture(tmp_path, kind, orientation):
    make(tmp_path, sized(kind, 100, 80))
    image, exif = Image.new("L", (100, 80)), Image.Exif()
    image.paste(255, BOX[0])
    exif[0x112] = orientation
    image.save(picture := tmp_path / "set/a.jpg", exif=exif, quality=100)
    with Image.open(picture) as stored:
        seen = ImageOps.exif_transpose(stored).point(lambda value: 255 * (value > 128)).getbbox()
    (example,) = read_dataset(tmp_path / "set").examples
    assert example.truth.boxes.tolist() == [list(seen)]
    drawn = Truth.of([1, 2, 30, 50], "cat")
    save_changes(example.place, picture, (80, 100), example.truth, drawn)
    assert read_dataset(tmp_path / "set").examples[0].truth.equals(drawn)


@pytest.mark.parametrize("kind", ["voc", "coco"])
def test_a_stated_size_that_is_not_the_pictures(evaluate, kind):
    halved = {"set/a.jpg": None, "r.json": results(("a", "cat"), bbox=(5, 10, 15, 20))}
    assert evaluate(sized(kind, 200, 160) | halved) == {"cat": 1}
    assert evaluate(sized(kind, 0, 0) | {"r.json": results(("a", "cat"))}) == {"cat": 1}
    assert "a picture of 80x100, but a.jpg is 100x80" in evaluate(sized(kind, 80, 100))


@pytest.mark.parametrize("sides", [(-1.5, 6), (-2, -6)])
def test_a_detection_of_negative_size(tmp_path, capsys, sides):
    found = [*json.loads(results((0, 1))), *json.loads(results((0, 1), bbox=(40, 60, *sides)))]
    found[1]["score"] = 0.95
    truth = json.dumps(json.loads(coco(id=1, area=1200, iscrowd=0)) | {"info": {}})
    make(tmp_path, {"a.json": truth, "r.json": json.dumps(found)})
    card = assert_equals_pycocotools(tmp_path / "a.json", tmp_path / "r.json")
    assert card.map == pytest.approx(1 if sides[1] > 0 else 0.5)
    capsys.readouterr()
    assert run(["suppress", str(tmp_path / "r.json"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == found[::-1]


@pytest.mark.parametrize(
    "line",
    [
        "0.25 0.5 0.3 0.5 0.91",
        "0.25 0.5 0.3 0.5 1",
        "0.25 0.5 0.3 0.5 0.91 1",
        "0.1 0.25 0.4 0.25 0.4 0.75 0.1 0.75 0.91 4",
        "0.25 0.5 0.3 0.5 0.2 0.3 0.99 0.91",
    ],
)
def test_save_txt_predictions(evaluate, line):
    files = PAIR | {"set/classes.txt": "cat\ndog", "predict/labels/a.txt": f"0 {line}\n"}
    assert evaluate(files, detections="predict/labels") == {"cat": 1}
    assert evaluate({}, detections="predict") == {"cat": 1}
    assert "save_conf=True" in evaluate({"predict/labels/a.txt": CAT}, detections="predict")


def test_labelmes_shapes(tmp_path):
    shapes = [
        {"label": "a", "points": [[20, 20], [23, 24]], "shape_type": "circle"},
        {"label": "b", "points": [[1, 2], [9, 2], [5, 7]], "group_id": 1},
        {"label": "b", "points": [[30, 30], [40, 50]], "shape_type": "rectangle", "group_id": 1},
        {"label": "c", "points": [[2, 2], [5, 5]], "shape_type": "mask"},
        {"label": "eye", "points": [[2, 2]], "shape_type": "point"},
    ]
    (example,) = read_dataset(make(tmp_path, {"a.json": json.dumps({"shapes": shapes})})).examples
    assert example.truth.boxes.tolist() == [[15, 15, 25, 25], [1, 2, 40, 50], [2, 2, 6, 6]]


def test_cvats_shapes_and_subsets(tmp_path):
    text = """<annotations><image name="a.jpg" subset="Test">
        <box label="a" xtl="10" ytl="20" xbr="50" ybr="30" rotation="90"/>
        <ellipse label="a" cx="20" cy="20" rx="5" ry="10"/>
        <polygon label="a" points="1,2;9,2;5,7"/><tag label="day"/>
        <mask label="a" rle="0, 6" left="3" top="4" width="2" height="3"/>
        </image><image name="a.jpg" subset="Train"/></annotations>"""
    make(tmp_path, {"annotations.xml": text, "images/Test/a.jpg": None, "images/Train/a.jpg": None})
    (example,) = read_dataset(tmp_path / "annotations.xml", "Test").examples
    boxes = [[25, 5, 35, 45], [15, 10, 25, 30], [1, 2, 9, 7], [3, 4, 5, 7]]
    np.testing.assert_allclose(example.truth.boxes, boxes)
    assert example.picture == tmp_path / "images/Test/a.jpg"


@pytest.mark.parametrize("seed", range(8))
def test_a_mask_without_a_box_has_pycocotools_box(tmp_path, seed):
    random, mask = np.random.default_rng(seed), np.zeros((80, 100), np.uint8, order="F")
    for row, column, side in random.integers(0, 79, (3, 3)):
        mask[row : row + side + 1, column : column + side + 1] = 1
    runs = coco_masks.encode(mask)
    outline = {"size": runs["size"], "counts": runs["counts"].decode()}
    make(tmp_path, {"a.json": coco(bbox=[], segmentation=outline)})
    x, y, width, height = coco_masks.toBbox(runs)
    boxes = read_dataset(tmp_path / "a.json").examples[0].truth.boxes
    assert boxes.tolist() == [[x, y, x + width, y + height]]


def test_a_zero_that_would_mean_nothing_is_explained(evaluate):
    assert "iscrowd" in evaluate({"set/a.json": coco(iscrowd=1), "r.json": results((0, 1))})
    files = {"set/a.json": coco(), "r.json": results((0, "kitten"))}
    assert "none of its labels (kitten) is that of an object in set (cat)" in evaluate(files)


def test_two_formats_in_a_folder_must_agree(evaluate):
    files = {"set/a.jpg": None, "set/a.txt": CAT, "set/classes.txt": "cat", "set/a.xml": VOC}
    assert evaluate(files | {"r.json": results(("a", "cat"))}) == {"cat": 1}
    assert "--format" in evaluate({"set/b.jpg": None, "set/b.txt": CAT})
    assert evaluate({}, "set --format yolo") == {"cat": 0.5}


def test_a_copy_of_the_labels_is_not_taken_for_them(evaluate):
    files = PAIR | {"set/old/a.txt": YOLO, "set/classes.txt": "cat", "r.json": results(("a", 0))}
    assert evaluate(files) == {"cat": 1}
    assert "left out: 1" in evaluate.said


def test_training_takes_the_train_file_of_a_coco_folder(tmp_path):
    make(tmp_path, {f"{split}/_annotations.coco.json": coco() for split in ("train", "valid")})
    assert training_split(tmp_path) == "train"


def test_the_samples_are_a_data_set_unless_a_folder_has_their_name(evaluate):
    astronaut = results(("astronaut", "person"), bbox=(20, 15, 344, 497))
    assert evaluate({"r.json": astronaut}, "samples --limit 1")["person"] == 1
    assert "built-in" in evaluate.said
    assert evaluate({"samples/a.xml": VOC, "r.json": results(("a", "cat"))}, "samples") == {
        "cat": 1
    }


@pytest.mark.parametrize("metric", ["voc12", "coco"])
def test_a_very_full_picture_takes_little_memory(metric):
    corners = np.stack(np.meshgrid(range(100), range(50)), axis=-1).reshape(-1, 2) * 20.0
    truth, scorer = Truth.of(np.c_[corners, corners + 16], "a"), Scorer(["a"], metric)
    found = Detections.of(np.tile(truth.boxes, (20, 1)), -np.arange(100_000), "a")
    tracemalloc.start()
    scorer.add(0, found, truth)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert scorer.scorecard().recall == (1 if metric == "voc12" else 100 / 5000)


def test_a_relative_path_that_is_lost_is_not_replaced_by_the_yamls_folder(evaluate):
    files = PAIR | {"r.json": results(("a", 0))}
    files |= {"set/a.yaml": "path: ../pets\nval: images/val\nnames: [cat]"}
    assert "path: found no ../pets" in evaluate(files, "set/a.yaml")
    moved = {"set/a.yaml": "path: ../datasets/set\nval: images/val\nnames: [cat]"}
    assert evaluate(moved, "set/a.yaml") == {"cat": 1}


def test_ultralytics_ids_against_a_coco_file_that_counts_from_zero(evaluate):
    files = {"set/a.json": coco(category_id=0), "r.json": results(("a", 1))}
    assert "--first-id" in evaluate(files)
    assert evaluate({}, "set --first-id 1") == {"pets": 1}
    assert evaluate({"r.json": results((0, 1))}) == {"pets": 0}  # Made with this file's own ids.


def test_accents_match_however_they_are_spelled(evaluate):
    files = {"set/\u00e9.xml": VOC.replace("cat", "caf\u00e9")}
    assert evaluate(files | {"r.json": results(("e\u0301", "cafe\u0301"))}) == {"caf\u00e9": 1}


def test_detections_that_are_not_scored_are_no_false_alarms(tmp_path):
    found = results(("a", "cat"), ("a", "tie"))
    make(tmp_path, PAIR | {"set/classes.txt": "cat", "r.json": found})
    evaluation = evaluate_results(
        read_dataset(tmp_path / "set"), read_detections(tmp_path / "r.json")
    )
    point = evaluation.card.curve().at(0)
    assert (point.hits, point.false_alarms) == (1, 0) and "not scored: tie" in evaluation.notes[-1]
