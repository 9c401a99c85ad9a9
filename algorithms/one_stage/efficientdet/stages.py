"""EfficientDet's stages, from the backbone's features to its boxes."""

from dataclasses import dataclass

from algorithms.networks.features import Features
from algorithms.networks.heads import Head
from algorithms.networks.layers import normalised_shares
from algorithms.networks.precision import FLOAT32
from algorithms.one_stage.anchors import Anchors
from algorithms.one_stage.efficientdet import head
from algorithms.one_stage.efficientdet.bifpn import NODES, Fusion, node_name
from algorithms.one_stage.predictions import Predictions, read_anchors
from algorithms.pipeline import Array, Key
from algorithms.pipeline.picture import Input


@dataclass(frozen=True)
class Bifpn:
    levels: tuple[Array, ...]  # P3 to P7, each (rows, cols, channels)
    layers: tuple[dict[str, Fusion[Array]], ...]  # What each node of each layer did.
    precision: str = FLOAT32


@dataclass(frozen=True)
class EdgeWeights:
    # For each layer and node, the share that each of its inputs gets. They sum to nearly 1.
    shares: tuple[dict[str, Array], ...]

    @property
    def count(self) -> int:
        return sum(len(edges) for layer in self.shares for edges in layer.values())


BIFPN = Key[Bifpn]("bifpn")
FUSION = Key[EdgeWeights]("fusion")


def fuse_levels(features: Features, model: Head) -> Bifpn:
    """Mix the five levels top-down and then bottom-up, with a learnt weight on every edge."""
    levels, layers = head.pyramid(model.weights_in(features.precision), features.maps)
    return Bifpn(tuple(levels), tuple(layers), features.precision)


def edge_weights(model: Head) -> EdgeWeights:
    """Read what training made of the BiFPN's edges. It is the same for every picture."""
    learnt = [
        {node: model.weights[f"{node_name(layer, node)}.edges"] for node in NODES}
        for layer in range(head.depth_of(model.weights))
    ]
    shares = [{node: normalised_shares(own) for node, own in each.items()} for each in learnt]
    return EdgeWeights(tuple(shares))


def predict_boxes(prepared: Input, bifpn: Bifpn, anchors: Anchors, model: Head) -> Predictions:
    """For each anchor: four offsets, and a softmax over the classes and the background."""
    return read_anchors(head.predict, prepared, bifpn.levels, anchors, model, bifpn.precision)
