"""What a user brings, made from the samples, at any multiple of a small size."""

import json
from dataclasses import replace
from functools import cached_property
from itertools import count, cycle, islice
from pathlib import Path

import cv2
import numpy as np

from algorithms.formats.datasets import read_dataset
from algorithms.formats.lectures import shipped_lecture, write_lecture
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.formats.voc import write_voc
from algorithms.pipeline.picture import as_rgb
from tests.gui.test_live import write_video

TILE = 350, 220
PICTURES, FRAMES, SCENES, DETECTIONS = 8, 8, 3, 10_000  # at size 1
PERSON = [20, 15, 330, 430]  # The place that `explain` is asked about.


class Workload:
    def __init__(self, folder, size):
        self.folder, self.size = folder / str(size), size
        self.folder.mkdir()
        self._names = count()

    def new_file(self, suffix):
        return str(self.folder / f"{next(self._names)}{suffix}")

    def picture(self):
        """A JPEG of 700x440 times the size. Each is new, so that no cache knows it."""
        name = self.new_file(".jpg")
        cv2.imwrite(name, np.roll(self._mosaic, 2 * next(self._names), axis=1)[..., ::-1])
        return name

    @cached_property
    def _mosaic(self):
        photos = cycle(read_picture(sample.path) for sample in SAMPLES.values())
        width, height = (round(2 * side * self.size**0.5) for side in TILE)

        def tile():
            return cv2.resize(as_rgb(next(photos)), TILE, interpolation=cv2.INTER_AREA)

        rows = [
            np.hstack([tile() for _ in range(0, width, TILE[0])]) for _ in range(0, height, TILE[1])
        ]
        return np.vstack(rows)[:height, :width]

    def dataset(self):
        """Pictures with VOC's XML beside them. They are new too."""
        folder = self.folder / str(shift := next(self._names))
        folder.mkdir()
        for number, (pixels, truth) in enumerate(
            islice(cycle(self._labelled), PICTURES * self.size)
        ):
            path, pixels = folder / f"{number + 1}.jpg", pixels.copy()
            pixels[:8, :16, 0] = np.repeat([shift * 8 % 256, number * 3 % 256], 8)
            cv2.imwrite(str(path), pixels[..., ::-1])
            write_voc(path.with_suffix(".xml"), truth, path, pixels.shape[1::-1])
        return str(folder)

    @cached_property
    def _labelled(self):
        examples = read_dataset(Path("samples")).examples
        people = [each for each in examples if "person" in each.truth.labels][:4]
        return [(as_rgb(read_picture(each.picture)), each.truth) for each in people]

    @cached_property
    def results(self):
        """COCO results for the data set: clusters of boxes, as before NMS."""
        rng, total, name = np.random.default_rng(0), DETECTIONS * self.size, self.new_file(".json")
        boxes = rng.uniform(30, 200, (total // 10, 4)).repeat(10, 0) + rng.normal(0, 4, (total, 4))
        rows = [
            {"image_id": at * PICTURES * self.size // total + 1, "category_id": "person"}
            | {"bbox": box, "score": rng.random()}
            for at, box in enumerate(boxes.round(1).tolist())
        ]
        Path(name).write_text(json.dumps(rows))
        return name

    def video(self):
        still = cv2.resize(self._labelled[0][0], (640, 480))
        frames = [np.roll(still, next(self._names), axis=1) for _ in range(FRAMES * self.size)]
        return str(write_video(self.folder / f"{next(self._names)}.mp4", frames, 25))

    @cached_property
    def lecture(self):
        lecture, path = shipped_lecture("faces"), self.folder / "lecture.detscope"
        write_lecture(path, replace(lecture, scenes=lecture.scenes[3 : 3 + SCENES] * self.size))
        return str(path)
