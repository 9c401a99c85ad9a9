"""A data set as a frozen backbone sees it: every view of every picture, held in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from algorithms.boxes import area, clip
from algorithms.formats.pictures import picture_size
from algorithms.formats.truth import Example
from algorithms.networks.feature_cache import FeatureCache, window_of
from algorithms.networks.projection import Projection, fit_projection
from algorithms.networks.views import View
from algorithms.pipeline import Array, parallel_map, report_progress

PROJECTION_PICTURES = 200
PROJECTION_CELLS = 40_000
LEAST_IN_VIEW = 0.4  # An object that a view shows less of is not learnt from it.


@dataclass(frozen=True)
class TrainingExample:
    """One view of a picture. Boxes are in the pixels that the network saw."""

    source: Example
    labels: Sequence[str]  # All that the model learns.
    mirrored: bool
    size: tuple[int, int]  # Width and height of the file.
    network_size: tuple[int, int]
    maps: dict[str, Array]  # stage -> (rows, cols, components) float16
    window: Array | None = None  # The box of the file that the network saw, if not all of it.

    @cached_property
    def objects(self) -> Array:
        """(n, 4) to learn from."""
        return self.to_network(self.source.truth.boxes[self._usable])

    @cached_property
    def classes(self) -> Array:
        """(n,) each object's index in `labels`."""
        names = self.source.truth.labels[self._usable]
        return np.array([self.labels.index(name) for name in names], np.int64)

    @cached_property
    def ignored(self) -> Array:
        """(m, 4) difficult objects, crowds, and those that the window cuts off."""
        return self.to_network(self.source.truth.boxes[~self._usable])

    def to_network(self, boxes: Array) -> Array:
        """Carry (n, 4) boxes from the file's pixels into those that the network saw."""
        return clip(self._moved(boxes), *self.network_size)

    @cached_property
    def _usable(self) -> Array:
        boxes = self.source.truth.boxes
        in_view = area(self.to_network(boxes)) >= LEAST_IN_VIEW * area(self._moved(boxes))
        return usable_objects(self.source, self.size) & in_view

    def _moved(self, boxes: Array) -> Array:
        x0, y0, x1, y1 = (0, 0, *self.size) if self.window is None else self.window
        boxes = clip(boxes, *self.size) - (x0, y0, x0, y0)
        if self.mirrored:
            boxes = boxes[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (x1 - x0, 0, x1 - x0, 0)
        return boxes * np.tile(np.divide(self.network_size, (x1 - x0, y1 - y0)), 2)


def usable_objects(example: Example, size: tuple[int, int]) -> Array:
    """Say which objects to learn from: those that are not difficult, crowds, or off the picture."""
    return ~example.truth.ignored & (area(clip(example.truth.boxes, *size)) > 0)


def load_examples(
    sources: Sequence[Example],
    labels: Sequence[str],
    backbone: str,
    components: Mapping[str, int],
    views: Sequence[View],
) -> tuple[list[TrainingExample], dict[str, Projection]]:
    """Give each picture in every view, and the projections that made their maps."""
    projections = _fit_projections(sources, FeatureCache(backbone, views[0]), components)

    def load(numbered: tuple[int, Example]) -> list[TrainingExample]:
        (done, source), examples = numbered, []
        report_progress(done / len(sources), f"Features of {source.picture.name}")
        size = picture_size(source.picture)
        for view in views:
            maps = _projected_maps(source, FeatureCache(backbone, view), projections)
            window = window_of(source.picture, view)
            seen = view.network_size(window)
            examples.append(
                TrainingExample(source, labels, view.mirrored, size, seen, maps, window)
            )
        return examples

    with threadpool_limits(1):
        loaded = parallel_map(load, enumerate(sources))
    return [example for examples in loaded for example in examples], projections


def _projected_maps(
    source: Example, cache: FeatureCache, projections: Mapping[str, Projection]
) -> dict[str, Array]:
    raw = zip(projections, cache.maps(source.picture, [*projections]), strict=True)
    return {stage: projections[stage](values).astype(np.float16) for stage, values in raw}


def _fit_projections(
    examples: Sequence[Example], cache: FeatureCache, components: Mapping[str, int]
) -> dict[str, Projection]:
    """Fit each stage's projection on cells from pictures all through the data set."""
    chosen = examples[:: -(-len(examples) // PROJECTION_PICTURES)]
    random, each = np.random.default_rng(0), PROJECTION_CELLS // len(chosen)
    samples: dict[str, list[Array]] = {stage: [] for stage in components}
    for done, example in enumerate(chosen):
        report_progress(done / len(chosen), "Finding the main directions of the features")
        for stage, values in zip(samples, cache.maps(example.picture, [*samples]), strict=True):
            cells = values.reshape(-1, values.shape[2])
            samples[stage].append(cells[random.permutation(len(cells))[:each]])
    return {
        stage: fit_projection(np.vstack(samples[stage]), components[stage]) for stage in samples
    }
