"""A part model's filters, and the colours of its pieces."""

import numpy as np

from algorithms.dpm.model import Component, edge_strengths
from algorithms.pipeline import Array
from gui.views import Boxes, Glyphs, Layer
from gui.views.layer import Box
from gui.views.palettes import quantile

ROOT, PART, SPRING, CHOSEN = "current", "tint2", "tint1", "tint3"


def filter_glyphs(weights: Array, box: Box, role: str = "truth", backdrop: bool = True) -> Glyphs:
    """Squared, so that the strongest weights stand out from the many small ones."""
    strengths = edge_strengths(weights) ** 2
    full = quantile(strengths, 0.97)
    return Glyphs(strengths, box, role, full=full, first_bin=0, backdrop=backdrop)


def rest_boxes(component: Component, corner: Array | float = 0) -> Array:
    """The parts at their anchors, in root cells."""
    boxes = np.c_[component.anchors, component.anchors + component.part_size] / 2
    return boxes + np.resize(corner, 4)


def assembled(component: Component, corner: Array, chosen: int | None = None) -> list[Layer]:
    """The parts at their anchors, the chosen one on top; or the root, if there are no parts."""
    whole = np.r_[corner, corner + component.size]
    if not len(component.parts):
        return [filter_glyphs(component.root, whole)]
    boxes = rest_boxes(component, corner)
    layers: list[Layer] = [filter_glyphs(component.root * 0, whole)]
    for part in sorted(range(len(boxes)), key=lambda part: (part == chosen, -part)):
        role = CHOSEN if part == chosen else PART
        layers += [
            filter_glyphs(component.parts[part], boxes[part]),
            Boxes(boxes[part], role, width=3 if part == chosen else 1.5),
        ]
    return layers
