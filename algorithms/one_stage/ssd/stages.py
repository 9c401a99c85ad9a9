"""SSD's stages, from the backbone's features to its choice of negatives."""

from dataclasses import dataclass

from algorithms.networks.features import Features
from algorithms.networks.heads import Head
from algorithms.networks.losses import cross_entropy
from algorithms.networks.precision import FLOAT32
from algorithms.one_stage.anchors import Anchors, lay_anchors
from algorithms.one_stage.losses import hardest
from algorithms.one_stage.matching import Matching
from algorithms.one_stage.predictions import Predictions, read_anchors
from algorithms.one_stage.ssd import head
from algorithms.pipeline import Array, Key
from algorithms.pipeline.picture import Input


@dataclass(frozen=True)
class Maps:
    levels: tuple[Array, ...]  # Each (rows, cols, channels), from the finest.
    precision: str = FLOAT32


@dataclass(frozen=True)
class Mining:
    losses: Array  # (n,) −log of the probability that each default box gives its right answer
    ranked: Array  # All negatives, the hardest first.
    count: int  # Training takes this many of them.


MAPS = Key[Maps]("maps")
MINING = Key[Mining]("mining")


def shrinking_maps(features: Features, model: Head) -> Maps:
    """Go on halving the backbone's last map. Each map will look for objects of one size."""
    levels = head.feature_maps(model.weights_in(features.precision), features.maps)
    return Maps(tuple(levels), features.precision)


def default_boxes(features: Features) -> Anchors:
    """Put six boxes on every cell of every map: the coarser the map, the larger the boxes."""
    height, width = features.image.shape[:2]
    return lay_anchors(head.levels(width, height), features.to_network)


def predict_boxes(prepared: Input, maps: Maps, anchors: Anchors, model: Head) -> Predictions:
    """For each default box: four offsets, and a softmax over the classes and the background."""
    return read_anchors(head.predict, prepared, maps.levels, anchors, model, maps.precision)


def mine_negatives(
    predictions: Predictions, matching: Matching, *, negatives_per_positive: int = 3
) -> Mining:
    """Of the thousands of negatives, keep only those that the network gets most wrong."""
    losses = cross_entropy(predictions.logits, matching.right_answers)
    ranked = hardest(losses, matching.negatives, len(matching.negatives))
    return Mining(
        losses, ranked, min(negatives_per_positive * len(matching.positives), len(ranked))
    )
