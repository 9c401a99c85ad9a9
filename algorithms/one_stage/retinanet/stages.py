"""RetinaNet's stages, from the backbone's features to its boxes."""

from dataclasses import dataclass

from algorithms.networks.features import Features
from algorithms.networks.heads import Head
from algorithms.networks.precision import FLOAT32
from algorithms.one_stage.anchors import Anchors, lay_anchors
from algorithms.one_stage.predictions import Predictions, read_anchors
from algorithms.one_stage.retinanet import head
from algorithms.pipeline import Array, Key
from algorithms.pipeline.picture import Input


@dataclass(frozen=True)
class Pyramid:
    levels: tuple[Array, ...]  # P3 to P7, each (rows, cols, channels)
    merges: tuple[head.Merge[Array], ...]  # How P3 and P4 were made.
    precision: str = FLOAT32


PYRAMID = Key[Pyramid]("pyramid")


def feature_pyramid(features: Features, model: Head, *, top_down: bool = True) -> Pyramid:
    """Carry the last stage's meaning down to the finer stages, adding each one's detail."""
    levels, merges = head.pyramid(model.weights_in(features.precision), features.maps)
    if not top_down:
        merges = [head.Merge(each.lateral, 0 * each.top_down, each.lateral) for each in merges]
        levels[: len(merges)] = [each.merged for each in merges]
    return Pyramid(tuple(levels), tuple(merges), features.precision)


def place_anchors(features: Features) -> Anchors:
    """Put nine anchors on every cell: three sizes, each in three shapes."""
    height, width = features.image.shape[:2]
    return lay_anchors(head.levels(width, height), features.to_network)


def predict_boxes(prepared: Input, pyramid: Pyramid, anchors: Anchors, model: Head) -> Predictions:
    """For each anchor: four offsets, and a softmax over the classes and the background."""
    return read_anchors(head.predict, prepared, pyramid.levels, anchors, model, pyramid.precision)
