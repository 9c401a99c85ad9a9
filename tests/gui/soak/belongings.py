"""The files that the soak's user has, and their answers to dialogs."""

import json
import re
import shutil
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from algorithms.formats.samples import SAMPLE_VIDEO, SAMPLES
from algorithms.formats.truth import Truth
from algorithms.formats.voc import write_voc
from tests.algorithms.foreign.onnx.graphs import scene, yolov8

_FUNCTION = """\
def find(image, side={side}, label="person"):
    boxes = [[10, 20, 10 + side, 90], [60, 10, 190, 140]]
    return dict(boxes=boxes, scores=[0.9, 0.5], labels=label, heat=image[..., 0] / 255)
"""
_SLIPS = "def find(image:\n", "def find(image):\n    return 1 / 0\n"
_LABELLED = {
    "astronaut": ([177, 66, 272, 161], "face"),
    "chelsea": ([60, 20, 380, 290], "cat"),
    "camera": ([20, 70, 330, 500], "person"),
}


class Belongings:
    """A labelled data set, a video, and three detectors: an ONNX file, a function, detections."""

    def __init__(self, folder):
        self.folder, self.set, self.made = folder, folder / "set", folder / "made"
        self.set.mkdir()
        self.made.mkdir()
        self.onnx, self.function = folder / "a.onnx", folder / "mine.py"
        self.detections, self.video = folder / "found.json", folder / "clip.mp4"
        painted, box = scene()
        pictures = {"painted": (Image.fromarray(painted), box.tolist(), "person")} | {
            name: (Image.open(SAMPLES[name].path), *rest) for name, rest in _LABELLED.items()
        }
        rows = []
        for name, (picture, box, label) in pictures.items():
            picture.save(path := self.set / f"{name}.png")
            write_voc(path.with_suffix(".xml"), Truth.of([box], label), path, picture.size)
            x0, y0, x1, y1 = box
            rows += [
                {"image_id": name, "category_id": label, "score": score}
                | {"bbox": [x0 + shift, y0, x1 - x0, y1 - y0]}
                for shift, score in ((0, 0.9), (4, 0.6), (90, 0.3))
            ]
        self.pictures = sorted(self.set.glob("*.png"))
        self.detections.write_text(json.dumps(rows))
        yolov8(self.onnx, {"names": "['face', 'person']"})
        self.function.write_text(_FUNCTION.format(side=40))
        shutil.copy(SAMPLE_VIDEO, self.video)

    def edit_function(self, monkey):
        sound = [_FUNCTION.format(side=side) for side in range(20, 90, 10)]
        self.function.write_text(monkey.pick([*sound, *_SLIPS]))

    def answer_dialogs(self, monkey, monkeypatch):
        """Only these files are chosen or written, and nothing is fetched. Some are cancelled."""

        def unless_cancelled(answer):
            return str(answer) if monkey.rng.random() > 0.1 else ""

        def to_open(parent, title, start, kinds="", **options):
            suffixes = re.findall(r"\*(\.\w+)", kinds)
            files = [each for each in sorted(self.folder.rglob("*")) if each.suffix in suffixes]
            return unless_cancelled(monkey.pick(files)) if files else "", ""

        def several_to_open(*arguments, **options):
            return [name for _ in "ab" if (name := to_open(*arguments)[0])], ""

        def to_save(parent, title, start, kinds):
            suffix = monkey.pick(re.findall(r"\*(\.\w+)", kinds))
            return unless_cancelled(self.made / f"{Path(start).stem}{suffix}"), ""

        def consent(box):
            if box.windowTitle() != "Fetch a model":
                monkey.pick(box.buttons()).click()

        monkeypatch.chdir(self.folder)
        monkeypatch.setattr(QFileDialog, "getOpenFileName", to_open)
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", several_to_open)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", to_save)
        monkeypatch.setattr(
            QFileDialog, "getExistingDirectory", lambda *_: unless_cancelled(self.set)
        )
        monkeypatch.setattr(QInputDialog, "getText", lambda *_: (unless_cancelled("mine"), True))
        monkeypatch.setattr(QMessageBox, "exec", consent)
        monkeypatch.setattr(QMessageBox, "about", lambda *_: None)
