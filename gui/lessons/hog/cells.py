"""Cell histograms, down to one pixel's vote; and the same histograms as glyphs."""

import numpy as np
from numpy.typing import ArrayLike

from algorithms.hog.cells import CELLS, GLYPHS, CellRule, Cells, Vote, pixel_vote
from algorithms.hog.gradients import GRADIENTS
from algorithms.pipeline import Array, Run
from gui.lessons.hog.example import across_example, cell_at, cell_timeline, chosen_pixel, close_look
from gui.shell.sheets import (
    Canvas,
    Column,
    Options,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Timeline,
    follow,
    nothing,
    picture_of,
)
from gui.state.selection import POINT, Field, Followed, Selection
from gui.views import (
    ArrowField,
    Axis,
    Bars,
    Boxes,
    Glyphs,
    Grid,
    Later,
    Layer,
    Picture,
    Rule,
    number,
    terms,
    tint,
)
from gui.views.contact_sheet import cut_out

PIXEL = Followed("pixel")  # within the cell
MODE = Field[str]("glyph_mode", "over")
_MODES = {"over": "Over the picture", "alone": "Glyphs alone"}


def angle_axis(rule: CellRule) -> Axis:
    ticks = {float(angle): f"{angle:.0f}°" for angle in np.linspace(0, rule.span, 5)}
    return Axis(range=(-rule.span * 0.04, rule.span * 1.06), ticks=ticks)


def bin_width(rule: CellRule) -> float:
    return 0.88 * rule.span / rule.bins


def _grid_box(cells: Cells) -> Array:
    return np.array([0, 0, *cells.histograms.shape[1::-1]]) * cells.rule.cell_size


def _glyphs(run: Run, backdrop: bool) -> Glyphs:
    """Squared, so that the main direction stands out."""
    cells, strengths = run[CELLS], run[GLYPHS].strengths ** 2
    return Glyphs(
        strengths, _grid_box(cells), full=0.4, signed=cells.rule.signed, backdrop=backdrop
    )


def _chosen_cell(run: Run, selection: Selection) -> tuple[Array, Array, Timeline]:
    """Give its box and its histogram."""
    histograms, size = run[CELLS].histograms, run[CELLS].rule.cell_size
    cell, box = cell_at(chosen_pixel(run, selection), size, histograms)
    beats = across_example(run, size, histograms.shape[1])
    return box, histograms[cell], cell_timeline(POINT, cell, size, histograms, 4, beats)


def _histogram(caption: str, rule: CellRule, histogram: Array, *marks: Layer) -> Plot:
    """The bars grow when the build says so."""
    whole, none = (_bars(rule, rule.centres, histogram * share, "neutral") for share in (1, 0))
    y = Axis(range=(0, float(histogram.max() or 1) * 1.25))
    layers = Later("all_votes", whole, before=none), *marks
    return Plot("histogram", caption, *layers, x=angle_axis(rule), y=y)


def _bars(rule: CellRule, centres: ArrayLike, heights: ArrayLike, role: str, *labels: str) -> Bars:
    return Bars(centres, heights, role, width=bin_width(rule), labels=labels)


def _cells_sheet(run: Run, selection: Selection) -> Sheet:
    cells, field, picture = run[CELLS], run[GRADIENTS], picture_of(run)
    if not cells.histograms.size:
        return nothing(picture)
    box, histogram, timeline = _chosen_cell(run, selection)
    rule, inside = cells.rule, np.s_[box[1] : box[3], box[0] : box[2]]
    strongest = np.unravel_index(field.magnitude[inside].argmax(), (rule.cell_size,) * 2)[::-1]
    x, y = np.clip(PIXEL.at(selection) or strongest, 0, rule.cell_size - 1).astype(int)
    vote = pixel_vote(field, cells, box[1] + y, box[0] + x)
    whole = PictureCanvas(
        "picture",
        "{1} × {0} cells".format(*cells.histograms.shape),
        picture,
        Grid(_grid_box(cells), *cells.histograms.shape[:2]),
        Boxes(box, "current", width=3),
        **follow(POINT),
    )
    full = float(field.magnitude[inside].max())
    cell = Canvas(
        "cell",
        f"This cell's {rule.cell_size**2} pixels",
        Picture(cut_out(picture.values, box), dim=0.3, numbers=False),
        ArrowField(field.dx[inside], field.dy[inside], full, "truth", spacing=1, name="gradient"),
        Boxes((x, y, x + 1, y + 1), "current", width=3, name="this pixel"),
        zoomable=False,
        **follow(PIXEL),
    )
    shares = [
        _bars(rule, rule.centres[which], share * vote.magnitude, role, f"{share:.0%}")
        for which, share, role in _parts(vote)
    ]
    angle = Rule(x=vote.angle, label=f"this pixel: {vote.angle:.0f}°")
    plot = _histogram("The cell's histogram of directions", rule, histogram, angle, *shares)
    layout = Row((cell, 1), (Column((plot, 3), (whole, 2), fixed=True), 1))
    facts = {"side": rule.cell_size, "pixels": rule.cell_size**2, "bins": rule.bins}
    return Sheet(layout, _vote_formula(vote, rule), timeline, first=("picture",), facts=facts)


def _parts(vote: Vote) -> list[tuple[int, float, str]]:
    """The bins that get a share, each with its tint."""
    parts = zip(vote.bins, vote.shares, ("tint1", "tint2"), strict=True)
    return [part for part in parts if part[1]]


def _vote_formula(vote: Vote, rule: CellRule) -> str:
    folded = f"{vote.direction:.0f}° − 180° = " if vote.direction >= rule.span else ""
    shares = " and ".join(
        f"{tint(f'{share:.0%}', role)} = {tint(number(share * vote.magnitude, 2), role)} to "
        f"the {rule.centres[which]:.0f}° bin"
        for which, share, role in _parts(vote)
    )
    wrap = f", across the wrap at {rule.span}°" if vote.wraps else ""
    return terms(
        f"This pixel points at {folded}{tint(f'{vote.angle:.0f}°', 'current')} with magnitude "
        f"{tint(number(vote.magnitude, 2), 'current')}.",
        f"<br>It gives {shares}{wrap}.",
    )


def _glyphs_sheet(run: Run, selection: Selection) -> Sheet:
    if not run[CELLS].histograms.size:
        return nothing(picture_of(run))
    box, histogram, timeline = _chosen_cell(run, selection)
    rule, peak, alone = run[CELLS].rule, int(histogram.argmax()), selection[MODE] == "alone"
    outline, focus = Boxes(box, "current"), close_look(run, selection)
    stars = Later("stars", picture_of(run, 0.6), before=picture_of(run))
    layers = stars, Later("stars", _glyphs(run, alone)), outline
    close_up = Canvas("close_up", "One star a cell", *layers, focus=focus, **follow(POINT))
    modes = Options("modes", "Backdrop", _MODES, "alone" if alone else "over", MODE.to)
    marks = picture_of(run, 0.5), _glyphs(run, alone), Boxes(focus, "current")
    whole = PictureCanvas("picture", "Click to look elsewhere", *marks, pick=POINT.pin)
    angle = rule.centres[peak]
    fullest = _bars(rule, angle, histogram[peak], "current")
    left = Column(Row(modes, None), close_up)
    right = Column(_histogram("The marked cell", rule, histogram, fullest), whole, fixed=True)
    formula = (
        f"The fullest bin is at {tint(f'{angle:.0f}°', 'current')}, with "
        f"{histogram[peak] / (histogram.sum() or 1):.0%} of the votes, so the brightest stroke "
        f"lies at right angles to it, along the edge: <b>{(angle + 90) % rule.span:.0f}°</b>."
    )
    return Sheet(Row((left, 3), (right, 2)), formula, timeline)


CELLS_PAGE = Page(
    _cells_sheet,
    lambda run: [_glyphs(run, backdrop=True)] if run[CELLS].histograms.size else [],
    selection=(PIXEL,),
)
GLYPHS_PAGE = Page(
    _glyphs_sheet,
    lambda run: [picture_of(run, 0.5), _glyphs(run, backdrop=False)],
    related=(CELLS,),
    selection=(MODE,),
)
