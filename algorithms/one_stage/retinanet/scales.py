"""Three ways to handle scale, on one picture: an image pyramid, SSD's maps, a feature pyramid."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from algorithms.networks.backbone import COARSEST_STRIDE
from algorithms.networks.features import Features, backbone_features
from algorithms.networks.heads import Head
from algorithms.one_stage.anchors import Anchors
from algorithms.one_stage.predictions import Predictions, score_maps
from algorithms.one_stage.ssd import stages as ssd
from algorithms.one_stage.ssd.method import METHOD as SSD
from algorithms.pipeline import Array, Key
from algorithms.pipeline.picture import Input


@dataclass(frozen=True)
class Scales:
    # For the backbone's last stage to have each level's cells, the picture would be resized by
    # these factors. The backbone's work grows with the pixels.
    factors: Array  # (levels,)
    passes: float  # What all those pictures would cost, in passes over the picture as it is.
    ssd_anchors: Anchors
    ssd_maps: tuple[Array, ...]  # The best probability at each cell, by the SSD that we ship.
    pyramid_maps: tuple[Array, ...]  # The same, by this RetinaNet.


SCALES = Key[Scales]("scales")


def compare_scales(
    prepared: Input, features: Features, anchors: Anchors, predictions: Predictions
) -> Scales:
    """Run SSD's head on the same features, and count what an image pyramid would cost."""
    factors = COARSEST_STRIDE / np.array([level.stride for level in anchors.levels])
    model = _shipped_ssd()
    if model.backbone != features.backbone:
        features = backbone_features(prepared, model, precision=features.precision)
    boxes = ssd.default_boxes(features)
    theirs = ssd.predict_boxes(prepared, ssd.shrinking_maps(features, model), boxes, model)
    maps = tuple(score_maps(boxes, theirs)), tuple(score_maps(anchors, predictions))
    return Scales(factors, float((factors**2).sum()), boxes, *maps)


@cache
def _shipped_ssd() -> Head:
    assert SSD.models
    head = SSD.models.load().value
    assert isinstance(head, Head)
    return head
