"""How a flat object moves between two views: (x', y', 1) ∝ H · (x, y, 1).

Points are (..., n, 2), with pixel centres at whole numbers; leading axes hold many fits at once.
"""

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.picture import Input


def project(homography: Array, points: Array) -> Array:
    """Map points. Those that land on or behind the horizon become infinite."""
    mapped = homography[..., :2] @ points.swapaxes(-1, -2) + homography[..., 2:]  # (..., 3, n)
    flat, depth = mapped[..., :2, :], mapped[..., 2:, :]
    return np.divide(flat, depth, out=np.full_like(flat, np.inf), where=depth > 0).swapaxes(-1, -2)


def transfer_errors(homography: Array, sources: Array, targets: Array) -> Array:
    """How far from its target each source lands, in pixels of the second picture."""
    x, y = np.moveaxis(project(homography, sources), -1, 0)
    with np.errstate(over="ignore"):
        return np.sqrt((x - targets[..., 0]) ** 2 + (y - targets[..., 1]) ** 2)


def fit_homography(sources: Array, targets: Array) -> Array:
    """The normalised direct linear transform: exact for 4 pairs, least squares for more."""
    from_sources, from_targets = _conditioning(sources), _conditioning(targets)
    source, target = project(from_sources, sources), project(from_targets, targets)
    source = np.concatenate([source, np.ones_like(source[..., :1])], axis=-1)
    nothing = np.zeros_like(source)
    for_x = np.concatenate([source, nothing, -target[..., :1] * source], axis=-1)
    for_y = np.concatenate([nothing, source, -target[..., 1:] * source], axis=-1)
    equations = np.concatenate([for_x, for_y], axis=-2)  # (..., 2n, 9)
    _, directions = np.linalg.eigh(equations.swapaxes(-1, -2) @ equations)
    fitted = directions[..., 0].reshape(from_sources.shape)  # The one that they constrain least.
    fitted = fitted * np.where(fitted[..., 2:, 2:] < 0, -1, 1)  # The points are in front.
    return np.linalg.inv(from_targets) @ fitted @ from_sources


def outline(homography: Array, size: tuple[int, int]) -> Array:
    """Give (4, 2): where the corners of a picture of this size land."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * np.array(size) - 0.5
    return project(homography, corners)


def between_files(homography: Array, first: Input, second: Input) -> Array:
    """Restate a homography between two input steps' pictures in the pixels of their files."""
    to_boxes = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    into_first = np.linalg.inv(to_boxes) @ first.transform @ to_boxes
    into_second = np.linalg.inv(to_boxes) @ second.transform @ to_boxes
    restated = np.linalg.inv(into_second) @ homography @ into_first
    return restated / restated[2, 2]


def _conditioning(points: Array) -> Array:
    """The shift and scale that bring points around the origin, about 1 away."""
    centre = points.mean(axis=-2)
    spread = np.maximum((points - centre[..., None, :]).std(axis=(-2, -1)), 1e-9)
    transform = np.zeros((*points.shape[:-2], 3, 3))
    transform[..., 0, 0] = transform[..., 1, 1] = 1 / spread
    transform[..., :2, 2] = -centre / spread[..., None]
    transform[..., 2, 2] = 1
    return transform
