"""Compound scaling (Tan, Pang and Le 2020, section 4.2): one number, φ, sizes the whole detector.

The sizes are those of the paper's table 1. Costs and AP are from the README of the authors' code,
google/automl at 06888d1. Nothing here is run: detscope has one small EfficientDet.
"""

from dataclasses import dataclass

from algorithms.pipeline import Key


@dataclass(frozen=True)
class Size:
    side: int  # of the square input, in pixels
    channels: int  # of the BiFPN and the head
    bifpn_layers: int
    head_layers: int


@dataclass(frozen=True)
class Published:
    name: str
    backbone: str
    size: Size
    weights: float  # millions
    multiply_adds: float  # billions, which the paper calls FLOPs
    ap: float  # on COCO test-dev


FAMILY = (
    Published("D0", "B0", Size(512, 64, 3, 3), 3.9, 2.54, 34.6),
    Published("D1", "B1", Size(640, 88, 4, 3), 6.6, 6.10, 40.5),
    Published("D2", "B2", Size(768, 112, 5, 3), 8.1, 11.0, 43.0),
    Published("D3", "B3", Size(896, 160, 6, 4), 12.0, 24.9, 47.5),
    Published("D4", "B4", Size(1024, 224, 7, 4), 20.7, 55.2, 49.7),
    Published("D5", "B5", Size(1280, 288, 7, 4), 33.7, 130, 51.5),
    Published("D6", "B6", Size(1280, 384, 8, 5), 51.9, 226, 52.6),
    Published("D7", "B6", Size(1536, 384, 8, 5), 51.9, 325, 53.7),
)


@dataclass(frozen=True)
class Scaling:
    phi: int
    by_rule: Size
    published: Published  # Its channels are rounded, and from D5 on it departs from the rule.


SCALING = Key[Scaling]("scaling")


def scale_up(*, phi: int = 4) -> Scaling:
    """Grow resolution, width and depth together, by the paper's equations 1 to 3."""
    by_rule = Size(
        side=512 + 128 * phi,
        channels=round(64 * 1.35**phi),
        bifpn_layers=3 + phi,
        head_layers=3 + phi // 3,
    )
    return Scaling(phi, by_rule, FAMILY[phi])
