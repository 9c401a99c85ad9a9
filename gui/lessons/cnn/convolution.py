"""Pixels, one kernel sliding over them, HOG's two, and the stride and the padding."""

from dataclasses import replace

import numpy as np

from algorithms.cnn.filtering import CENTRED_DIFFERENCE, PIECE_SIDE
from algorithms.cnn.lab import CONVOLUTION, GRADIENT, PIXELS, STRIDE
from algorithms.pipeline import Run
from gui.lessons.cnn.kernel import editable_kernel, kernel_buttons, kernel_canvas, sum_of_products
from gui.lessons.cnn.place import PLACE, Place, output_map, reach_of, size_of
from gui.lessons.shared.networks.kernels import cell_at
from gui.shell.sheets import Canvas, Column, Options, Page, Row, Sheet, Text, playhead
from gui.state.actions import Reply, SetParameters
from gui.state.selection import Point, Selection, frame_of
from gui.views import ArrowField, Boxes, Grid, HeatMap, Later, Lines, Picture, number, terms, tint


def _pixels(run: Run, selection: Selection) -> Sheet:
    place, grey = Place.of(run, selection), run[PIXELS].grey
    first = np.clip(place.centre - 3.5, 0, np.subtract(grey.shape[::-1], 7))
    block, pixel = np.r_[first, first + 7], np.r_[place.centre - 0.5, place.centre + 0.5]
    picture = place.canvas(
        "picture", f"{size_of(grey)} pixels", Picture(grey), Boxes(block, "current", width=3)
    )
    close_up = Canvas(
        "close_up",
        "Their numbers",
        Picture(grey),
        Boxes(pixel, "current", width=4),
        extent=block,
        zoomable=False,
    )
    level = tint(place.under(grey)[1, 1], "current")
    formula = (
        f"Row {place.row + 2}, column {place.col + 2}: {level}, where 0 is black and 255 white"
    )
    facts = {"size": size_of(grey), "count": grey.size}
    return Sheet(Row(picture, close_up), formula, lead="close_up", facts=facts)


def _convolution(run: Run, selection: Selection) -> Sheet:
    place, kernel, sums = Place.of(run, selection), run[CONVOLUTION].kernel, run[CONVOLUTION].sums
    frame, cols = frame_of(CONVOLUTION), sums.shape[1]
    here = place.row * cols + place.col
    timeline = playhead(
        selection, CONVOLUTION, sums.size, "place", default=here, rate=cols, row=cols
    )
    shown = sums
    if selection[frame] is not None and not selection[PLACE.hover]:
        place = Place(place.pixels, *divmod(timeline.index, cols))
        shown = np.where(np.arange(sums.size).reshape(sums.shape) <= timeline.index, sums, np.nan)
    picture = place.picture()
    output = place.canvas(
        "output", "Output: the feature map", output_map(shown, "sum", reach_of(sums)), place.cell
    )
    for panel in (picture, output):
        panel.mouse["click"] = lambda point: (PLACE.pin(point), frame.to(None))
    patch = place.under(place.pixels.grey)
    under = Canvas(
        "patch",
        "The patch",
        Picture(patch),
        Boxes((0, 0, 3, 3), "current", width=3),
        extent=(-0.05, -0.05, 3.05, 3.05),
        zoomable=False,
    )
    operation = Column(under, editable_kernel(run, kernel))
    layout = Column(kernel_buttons(), Row((picture, 8), (operation, 5), (output, 8)))
    total = number(sums[place.row, place.col])
    formula = terms(sum_of_products(patch, kernel), f" = <b>{total}</b>")
    return Sheet(layout, formula, timeline, facts={"sum": total})


def _gradient(run: Run, selection: Selection) -> Sheet:
    place, found = Place.of(run, selection), run[GRADIENT]
    grey, at = place.pixels.grey, (place.row, place.col)
    dx, dy, magnitude = found.dx[at], found.dy[at], found.magnitude[at]
    full, inside = float(found.magnitude.max()) or 1, output_map(found.dx, "dx").extent()
    arrow = np.array([dx, dy]) / full * max(grey.shape) / 4
    pointer = Lines(np.r_[place.centre, place.centre + arrow], "current", width=5, arrows=True)
    picture = place.canvas(
        "picture",
        "Together: the gradient",
        Picture(grey, dim=0.35),
        Later("arrows", ArrowField(found.dx, found.dy, full, "neutral", box=inside)),
        place.window,
        Later("arrows", pointer),
    )
    rows = (
        Row(
            (kernel_canvas(f"{name}_kernel", caption, kernel), 2),
            (place.canvas(name, name, output_map(values, "", (-255, 255)), place.cell), 3),
        )
        for name, caption, kernel, values in (
            ("dx", "Right − left", CENTRED_DIFFERENCE, found.dx),
            ("dy", "Below − above", CENTRED_DIFFERENCE.T, found.dy),
        )
    )
    patch = [[tint(level, "current") for level in row] for row in place.under(grey)]
    formula = (
        f"dx = {patch[1][2]} − {patch[1][0]} = <b>{number(dx)}</b>&emsp;"
        f"dy = {patch[2][1]} − {patch[0][1]} = <b>{number(dy)}</b>&emsp;"
        f"magnitude = √(dx² + dy²) = <b>{number(magnitude, 0)}</b>"
    )
    return Sheet(Row(Column(*rows), picture), formula, first=("picture",))


def _stride(run: Run, selection: Selection) -> Sheet:
    found = run[STRIDE]
    stride, padding, side = found.window.stride, found.window.padding, len(found.sums)
    timeline = playhead(selection, STRIDE, side**2, "place", default=1, row=side)
    (row, col), whole = divmod(timeline.index, side), len(found.padded)
    x, y = col * stride, row * stride

    def over_output(point: Point | None) -> Reply:
        if point is None:
            return None
        down, across = cell_at(point, found.sums.shape)
        return timeline.seek(down * side + across)

    def over_input(point: Point | None) -> Reply:
        return over_output(
            point and ((point[0] - 1.5) / stride + 0.5, (point[1] - 1.5) / stride + 0.5)
        )

    before = [(x - stride, y, x - stride + 3, y + 3)] if col else []
    window = Boxes((x, y, x + 3, y + 3), "current", width=4, name="this place")
    piece = Canvas(
        "piece",
        f"Input: {PIECE_SIDE} × {PIECE_SIDE} pixels of the picture",
        Picture(found.padded),
        Grid((0, 0, whole, whole), whole, whole),
        Boxes(
            (padding, padding, whole - padding, whole - padding),
            "tint2",
            name="zeros outside" if padding else "",
        ),
        Boxes(before, "neutral", name="the place before"),
        Later("moved", window, before=replace(window, boxes=before or window.boxes)),
        extent=(-0.1, -0.1, whole + 0.1, whole + 0.1),
        zoomable=False,
        hover=over_input,
    )
    margin = max(whole - side, 0) / 4 + 0.1
    output = Canvas(
        "output",
        f"Output: {size_of(found.sums)}",
        replace(output_map(found.sums, "sum"), box=None),
        Grid((0, 0, side, side), side, side),
        Boxes((col, row, col + 1, row + 1), "current", width=4),
        extent=(-margin, -margin, side + margin, side + margin),
        zoomable=False,
        hover=over_output,
    )
    formula = (
        f"output side = floor(("
        f"{tint(PIECE_SIDE, 'tint2')} + 2 · {padding} − {tint(3, 'tint3')}) / {stride}) + 1 = "
        f"<b>{side}</b>"
    )
    controls = Row(*_chooser("stride", "123", stride), *_chooser("padding", "012", padding), None)
    facts = {"stride": stride, "padding": padding, "input": PIECE_SIDE, "side": side}
    return Sheet(Column(controls, Row((piece, 3), (output, 2))), formula, timeline, facts=facts)


def _chooser(name: str, digits: str, value: int) -> tuple[Text, Options]:
    options, title = {digit: digit for digit in digits}, name.title()
    chooser = Options(name, title, options, str(value), lambda digit: SetParameters({name: digit}))
    return Text(f"{name}_title", title), chooser


PIXELS_PAGE = Page(_pixels, lambda run: [Picture(run[PIXELS].grey)])
CONVOLUTION_PAGE = Page(_convolution, lambda run: [output_map(run[CONVOLUTION].sums, "sum")])
GRADIENT_PAGE = Page(_gradient, lambda run: [HeatMap(run[GRADIENT].magnitude, palette="grey")])
STRIDE_PAGE = Page(_stride, lambda run: [Picture(run[STRIDE].padded)])
