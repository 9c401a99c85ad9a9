"""For students to write: the anchors of a feature map, and boxes from their offsets."""

from functools import partial

import numpy as np

from algorithms.boxes import clip
from algorithms.boxes.anchors import anchor_grid, anchor_shapes
from algorithms.boxes.decoding import centre_and_size, centred_boxes, decode_offsets
from algorithms.pipeline import Array
from algorithms.pipeline.exercises import Arguments, Calls, Exercise, Solution, StandIn
from algorithms.pipeline.picture import Input
from algorithms.two_stage import rpn
from algorithms.two_stage.decisions import ClassScores, Regressed, regress_boxes
from algorithms.two_stage.shared_map import STRIDE, SharedMap


def _anchors(
    rows: int, cols: int, stride: int, sizes: Array, ratios: Array, offset: float = 0.5
) -> Array:
    return anchor_grid(anchor_shapes(sizes.tolist(), ratios.tolist()), rows, cols, stride, offset)


def _with_power(
    rows: int, cols: int, stride: int, sizes: Array, ratios: Array, power: int = -1
) -> Array:
    return _anchors(rows, cols, stride, sizes, ratios**power)


def _ratios_first(rows: int, cols: int, stride: int, sizes: Array, ratios: Array) -> Array:
    by_size = _anchors(rows, cols, stride, sizes, ratios).reshape(rows, cols, len(sizes), -1, 4)
    return by_size.swapaxes(2, 3).reshape(rows, cols, -1, 4)


def _one_side_stretched(rows: int, cols: int, stride: int, sizes: Array, ratios: Array) -> Array:
    shapes = np.array([(size, size * ratio) for size in sizes for ratio in ratios])
    return anchor_grid(shapes, rows, cols, stride)


def _anchor_case(rows: int, cols: int, stride: int, sizes: object, ratios: object) -> Arguments:
    lists = {"sizes": np.array(sizes, float), "ratios": np.array(ratios, float)}
    return {"rows": rows, "cols": cols, "stride": stride, **lists}


def _anchor_cases(picture: Array) -> dict[str, Arguments]:
    rows, cols = (-(-side // 64) for side in picture.shape)
    return {
        "one square": _anchor_case(1, 1, 16, [8], [1]),
        "a tall one": _anchor_case(1, 1, 16, [8], [4]),
        "two rows and three columns": _anchor_case(2, 3, 16, [32], [1]),
        "two sizes and two ratios": _anchor_case(1, 1, 16, [8, 16], [0.25, 1]),
        "over the picture": _anchor_case(rows, cols, 64, [64, 128], [0.5, 1, 2]),
    }


def place_their_anchors(calls: Calls, shared: SharedMap) -> rpn.Anchors:
    """Put the boxes that your function gives on the cells."""
    rows, cols = shared.values.shape[:2]
    case = _anchor_case(rows, cols, STRIDE, rpn.SIZES, rpn.RATIOS)
    (boxes,) = calls([case], [(rows, cols, len(rpn.SHAPES), 4)])
    return rpn.Anchors(boxes / STRIDE / shared.to_cells)


_ANCHOR_MISTAKES: dict[str, Solution] = {
    "You centre them on each cell's corner. Add half a cell.": partial(_anchors, offset=0),
    "Your ratio is width over height. Here it is height over width.": (_with_power),
    "Your areas change with the ratio. Stretch by its square root, and narrow by the same.": (
        _one_side_stretched
    ),
    "You stretch by the ratio and narrow by it too. Use its square root.": (
        partial(_with_power, power=2)
    ),
    "You list all sizes of one ratio first. Ratios go in the inner loop.": _ratios_first,
    "Your x and y are swapped: x comes from the column.": (
        lambda *given: _with_power(*given)[..., [1, 0, 3, 2]]
    ),
    "You clip them to the picture. Anchors may reach beyond it.": (
        lambda rows, cols, stride, *rest: clip(
            _anchors(rows, cols, stride, *rest), cols * stride, rows * stride
        )
    ),
}
ANCHORS = Exercise(
    "anchors",
    "Anchors",
    ("rows", "cols", "stride", "sizes", "ratios"),
    """Return (rows, cols, len(sizes) * len(ratios), 4): each cell's boxes, as x0, y0, x1, y1.

    A cell is stride pixels wide and high, the first starts at 0, 0, and its boxes are centred on
    its middle. A box has the area size ** 2, and ratio is its height over its width. List all the
    ratios of the first size, then those of the next. Do not clip them to the picture.
    """,
    _anchors,
    _anchor_cases,
    step="anchors",
    axes=("row", "col", "anchor", "edge"),
    mistakes=_ANCHOR_MISTAKES,
    stand_in=StandIn("faster-rcnn", rpn.place_anchors, place_their_anchors),
)


def _moved_in_pixels(references: Array, offsets: Array) -> Array:
    size = centre_and_size(references)[1]
    return decode_offsets(references, np.c_[offsets[:, :2] / size, offsets[:, 2:]])


def _moved_by_the_new_size(references: Array, offsets: Array) -> Array:
    return decode_offsets(
        references, np.c_[offsets[:, :2] * np.exp(offsets[:, 2:]), offsets[:, 2:]]
    )


def _grown_linearly(references: Array, offsets: Array) -> Array:
    centre, size = centre_and_size(references)
    return centred_boxes(centre + size * offsets[:, :2], size * (1 + offsets[:, 2:]))


def _from_the_corner(references: Array, offsets: Array) -> Array:
    size = centre_and_size(references)[1]
    corner = references[:, :2] + size * offsets[:, :2]
    return np.c_[corner, corner + size * np.exp(offsets[:, 2:])]


def _decoding_cases(picture: Array) -> dict[str, Arguments]:
    def case(offsets: list[float]) -> Arguments:
        return {"references": np.array([[10.0, 20, 50, 40]]), "offsets": np.array([offsets], float)}

    anchors = _anchors(2, 3, max(picture.shape) // 3 + 1, np.array([48.0]), np.array([0.5, 2]))
    noise = np.resize(picture[::7, ::7] / 255 - 0.5, (anchors.size // 4, 4))
    return {
        "no offsets": case([0, 0, 0, 0]),
        "half a width to the right": case([0.5, 0, 0, 0]),
        "a height upwards": case([0, -1, 0, 0]),
        "twice as wide": case([0, 0, np.log(2), 0]),
        "moved and shrunk": case([0.25, 0.5, -np.log(2), -np.log(4)]),
        "offsets from the picture": {"references": anchors.reshape(-1, 4), "offsets": noise},
    }


def regress_with_their_decoding(
    calls: Calls, prepared: Input, scores: ClassScores, *, regression: bool
) -> Regressed:
    """Move and stretch each proposal with your function."""
    offsets = scores.offsets if regression else np.zeros_like(scores.offsets)
    references = np.broadcast_to(scores.boxes[:, None], offsets.shape).reshape(-1, 4)
    after = references
    if len(references):
        case = {"references": references, "offsets": offsets.reshape(-1, 4).astype(np.float64)}
        (after,) = calls([case], [references.shape])
    return Regressed(scores.boxes, offsets, clip(after.reshape(offsets.shape), *prepared.size))


_DECODING_MISTAKES: dict[str, Solution] = {
    "You move by pixels. dx and dy count the reference's width and height.": _moved_in_pixels,
    "You move by the new size. dx and dy count the reference's.": _moved_by_the_new_size,
    "dw and dh are logarithms. Multiply the size by their exp.": _grown_linearly,
    "You move and stretch from the top left corner. Use the centre.": _from_the_corner,
    "You return centres and sizes. Turn them back into corners.": (
        lambda *given: np.hstack(centre_and_size(decode_offsets(*given)))
    ),
    "You add 1 to widths and heights. Here a box ends just before x1 and y1.": (
        lambda boxes, *rest: decode_offsets(boxes + np.array([0, 0, 1, 1]), *rest)
    ),
}
BOX_DECODING = Exercise(
    "box-decoding",
    "Box decoding",
    ("references", "offsets"),
    """Return (n, 4): each reference box, moved and stretched by its offsets, as x0, y0, x1, y1.

    references is (n, 4), each x0, y0, x1, y1, and offsets is (n, 4), each dx, dy, dw, dh. The
    centre moves by dx times the reference's width and dy times its height. The width is multiplied
    by exp(dw) and the height by exp(dh), about the new centre.
    """,
    decode_offsets,
    _decoding_cases,
    step="regression",
    axes=("box", "edge"),
    mistakes=_DECODING_MISTAKES,
    stand_in=StandIn("faster-rcnn", regress_boxes, regress_with_their_decoding),
)
