"""For students to write: gradients, cell histograms and block normalisation, as in a textbook."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from algorithms.hog import stand_ins
from algorithms.hog.blocks import BlockRule, Recipe, block_histograms, normalise
from algorithms.hog.cells import CellRule
from algorithms.hog.gradients import GradientRule, image_gradients
from algorithms.hog.scores import score_windows
from algorithms.networks.exercises import CONVOLUTION_EXERCISE
from algorithms.pipeline import Array
from algorithms.pipeline.exercises import Arguments, Exercise, Solution, StandIn

_PLANES = ("dx", "dy", "magnitude", "orientation")


def _gradients(image: Array) -> Array:
    gradients = image_gradients(np.ascontiguousarray(image), gamma=1, arctangent="exact")
    return np.array([getattr(gradients, name) for name in _PLANES], np.float64)


def _gradient_cases(picture: Array) -> dict[str, Arguments]:
    rows, cols = np.indices((4, 5))
    ramps = {
        "brighter to the right": 10 * cols,
        "darker to the right": 200 - 30 * cols,
        "brighter downwards": 20 * rows,
        "brighter up and to the right": 120 + 30 * cols - 40 * rows,
        "flat": 0 * cols + 90,
        "the picture": picture,
    }
    return {name: {"image": image.astype(np.uint8)} for name, image in ramps.items()}


def _gradient_distance(theirs: Array, ours: Array) -> Array:
    """Angles go round, and a pixel with no gradient may point anywhere."""
    gap = np.abs(theirs - ours)
    in_range = (theirs[3] >= 0) & (theirs[3] <= 360)
    gap[3] = np.where(in_range, np.minimum(gap[3], 360 - gap[3]), gap[3]) * (ours[2] > 0)
    return gap


def _from_differences(dx: Array, dy: Array) -> Array:
    angle = np.degrees(np.arctan2(dy, dx, dtype=np.float64)) % 360
    return np.array([dx, dy, np.sqrt(dx**2 + dy**2), angle], np.float64)


def _with_plane(image: Array, name: str, change: Callable[..., Array]) -> Array:
    """`change` takes all four planes, and gives the one that is to be wrong."""
    planes = _gradients(image)
    planes[_PLANES.index(name)] = change(*planes)
    return planes


_GRADIENT_MISTAKES: dict[str, Solution] = {
    "Your angles are in radians.": lambda image: _with_plane(
        image, "orientation", lambda *planes: np.radians(planes[3])
    ),
    "Your angles run from −180 to 180. Add 360 to the negative ones.": lambda image: _with_plane(
        image, "orientation", lambda *planes: planes[3] - 360 * (planes[3] > 180)
    ),
    "Your angles stop at 180. Opposite directions are merged later, in the cells.": (
        lambda image: _with_plane(image, "orientation", lambda *planes: planes[3] % 180)
    ),
    "Your angles are half a turn off. Add 360 to the negative ones only.": lambda image: (
        _with_plane(image, "orientation", lambda *planes: (planes[3] + 180) % 360)
    ),
    "arctan2 takes dy first, then dx.": lambda image: _with_plane(
        image, "orientation", lambda dx, dy, *_: _from_differences(dy, dx)[3]
    ),
    "You halve the differences, as np.gradient does.": (
        lambda image: _from_differences(*_gradients(image)[:2] / 2)
    ),
    "Your dx and dy are swapped. x runs along a row, so dx is a difference along axis 1.": (
        lambda image: _from_differences(*_gradients(image)[1::-1])
    ),
    "Your dx and dy are swapped where you return them.": (
        lambda image: _gradients(image)[[1, 0, 2, 3]]
    ),
    "Your differences have the wrong sign: right less left, and below less above.": (
        lambda image: _from_differences(*0 - _gradients(image)[:2])
    ),
    "Your dx and dy are uint8, which wraps round. np.zeros_like(image) has the image's type.": (
        lambda image: _from_differences(*_gradients(image)[:2].astype(int).astype(np.uint8))
    ),
    "Your squares overflow in int16. Work in floats.": (
        lambda image: _from_differences(*_gradients(image)[:2].astype(np.int16))
    ),
}


def _histograms(
    magnitude: Array, orientation: Array, cell_size: int, bins: int, *, split: bool = False
) -> Array:
    hard = CellRule(cell_size, bins, interpolate_bins=split, interpolate_cells=False)
    if min(magnitude.shape) < cell_size:
        return np.zeros((*(side // cell_size for side in magnitude.shape), bins))
    recipe = Recipe(GradientRule(), hard, BlockRule(block_size=1, gaussian_weight=False))
    return block_histograms(magnitude, orientation, recipe)[:, :, 0, 0]


def _narrow_bins(magnitude: Array, orientation: Array, cell_size: int, bins: int) -> Array:
    covered = 180 // bins * bins
    return _histograms(magnitude * (orientation % 180 < covered), orientation, cell_size, bins)


def _histogram_cases(picture: Array) -> dict[str, Arguments]:
    def uniform(angle: float, bins: int = 9, shape: tuple[int, int] = (4, 4)) -> Arguments:
        fields = {"magnitude": np.full(shape, 2.0), "orientation": np.full(shape, float(angle))}
        return {**fields, "cell_size": 4, "bins": bins}

    _, _, magnitude, orientation = _gradients(_at_least(picture, 8))
    # On odd sixteenths of a degree, no rounding can move an angle into the next bin.
    orientation = np.where(orientation % 90, np.floor(orientation * 8) / 8 + 1 / 16, orientation)
    return {
        "all at 35°": uniform(35),
        "all at exactly 180°": uniform(180),
        "all at 178°, with 8 bins": uniform(178, bins=8),
        "all at 250°": uniform(250),
        "pixels left over at the edge": uniform(70, shape=(5, 10)),
        "the picture": {
            "magnitude": magnitude,
            "orientation": orientation,
            "cell_size": 8,
            "bins": 9,
        },
    }


def _normalised(histograms: Array, norm: str = "L2-Hys", stage: str = "after") -> Array:
    blocks = np.lib.stride_tricks.sliding_window_view(histograms, (2, 2), axis=(0, 1))
    rule = BlockRule(norm=norm, epsilon="textbook")
    recipe = Recipe(GradientRule(), CellRule(cell_size=1), rule)  # So that epsilon is 1e-5.
    return getattr(normalise(np.moveaxis(blocks, 2, -1), recipe), stage)


def _block_cases(picture: Array) -> dict[str, Arguments]:
    _, _, magnitude, orientation = _gradients(_at_least(picture, 16))
    peaked = np.ones((2, 2, 9))
    peaked[0, 1, 4] = 10
    return {
        "even votes": {"histograms": np.full((2, 2, 9), 5.0)},
        "one strong edge": {"histograms": peaked},
        "no votes at all": {"histograms": np.zeros((2, 2, 9))},
        "overlapping blocks": {"histograms": np.arange(3 * 4 * 9.0).reshape(3, 4, 9) % 11},
        "the picture": {"histograms": _histograms(magnitude, orientation, 8, 9)},
    }


def _at_least(picture: Array, side: int) -> Array:
    return np.pad(picture, [(0, max(side - size, 0)) for size in picture.shape], mode="edge")


def _in_the_scan(stage: Callable[..., object]) -> StandIn:
    """Fewer pixels for plain Python, and a lower threshold for the textbook's weaker features."""
    settings = {"max_side": 480, "scale_factor": 1.1, "score_threshold": 0.3}
    return StandIn("hog", score_windows, stage, settings)


EXERCISES = (
    Exercise(
        "gradients",
        "Gradients",
        ("image",),
        """Return dx, dy, magnitude and orientation: four arrays of the image's shape.

        image is (rows, cols), grey, uint8. dx is the pixel to the right less the pixel to the left,
        and 0 in the first and last column. dy is the pixel below less the pixel above, and 0 in the
        first and last row. orientation is the angle of (dx, dy) in degrees, from 0 up to 360.
        The lesson gives the same with its preset "textbook".
        """,
        _gradients,
        _gradient_cases,
        step="gradients",
        stand_in=_in_the_scan(stand_ins.scan_with_their_gradients),
        planes=_PLANES,
        tolerance=1e-2,
        distance=_gradient_distance,
        mistakes=_GRADIENT_MISTAKES,
    ),
    Exercise(
        "cell-histograms",
        "Cell histograms",
        ("magnitude", "orientation", "cell_size", "bins"),
        """Return (rows // cell_size, cols // cell_size, bins): a histogram for each cell.

        magnitude and orientation are (rows, cols), the angles in degrees from 0 up to 360. Opposite
        directions count as the same, so the bins split 0 up to 180 evenly. Each pixel adds its
        whole magnitude to the one bin that holds its angle, as with the lesson's preset "textbook".
        """,
        _histograms,
        _histogram_cases,
        step="cells",
        stand_in=_in_the_scan(stand_ins.scan_with_their_cells),
        axes=("cell row", "cell col", "bin"),
        tolerance=1e-2,
        mistakes={
            "Votes at 180° are lost. 180° is the same direction as 0°, so they belong in bin 0.": (
                lambda magnitude, angle, *rest: _histograms(
                    magnitude * (angle != 180), angle, *rest
                )
            ),
            "Votes at 180° are in your last bin. 180° is the same direction as 0°.": (
                lambda magnitude, angle, *rest: _histograms(
                    magnitude, angle - (angle == 180), *rest
                )
            ),
            "The last votes below 180° are lost. Is your bin width rounded down?": _narrow_bins,
            "You split each vote between two bins, as the lesson does. Here one bin gets it all.": (
                lambda *given: _histograms(*given, split=True)
            ),
            "Your bins are spread over 360°. They share 180°, so take the angle modulo 180.": (
                lambda magnitude, angle, *rest: _histograms(magnitude, angle / 2, *rest)
            ),
            "You round to the nearest bin. A bin holds the angles from its lower edge on.": (
                lambda magnitude, angle, size, bins: _histograms(
                    magnitude, angle + 90 / bins, size, bins
                )
            ),
            "You treat the angles as radians. They are in degrees.": (
                lambda magnitude, angle, *rest: _histograms(
                    magnitude, np.degrees(angle) % 180, *rest
                )
            ),
            "Each bin holds one pixel's vote. Add the votes up, with += or np.add.at.": (
                lambda magnitude, angle, size, bins: (
                    _histograms(magnitude, angle, size, bins) / size**2
                )
            ),
            "You count the pixels. Each votes with its magnitude.": (
                lambda magnitude, *rest: _histograms(np.ones_like(magnitude), *rest)
            ),
        },
    ),
    Exercise(
        "block-normalisation",
        "Block normalisation",
        ("histograms",),
        """Return (rows - 1, cols - 1, 2, 2, bins): every block of 2x2 cells, normalised by L2-Hys.

        histograms is (rows, cols, bins). Divide a block's values v by sqrt(sum(v ** 2) + 1e-10),
        cap them at 0.2, and divide in the same way again, as with the lesson's preset "textbook".
        """,
        _normalised,
        _block_cases,
        step="blocks",
        stand_in=_in_the_scan(stand_ins.scan_with_their_blocks),
        axes=("block row", "block col", "cell row", "cell col", "bin"),
        tolerance=1e-4,
        mistakes={
            "That is plain L2. Cap at 0.2, then normalise again.": (
                lambda histograms: _normalised(histograms, "L2")
            ),
            "Normalise once more after capping.": (
                lambda histograms: _normalised(histograms, stage="clipped")
            ),
            "You divide by the sum. L2 is the root of the sum of squares.": (
                lambda histograms: _normalised(histograms, "L1")
            ),
        },
    ),
    replace(CONVOLUTION_EXERCISE, stand_in=_in_the_scan(stand_ins.scan_with_their_convolution)),
)
