"""The short cuts of painting give the picture that the long way does."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSize

from gui.views import Axis, Boxes, HeatMap, Label, Picture, Points
from gui.views.canvas import CanvasView, thumbnail_of
from gui.views.layer import rgb_of
from gui.views.palettes import quantile
from gui.views.plot import PlotView
from gui.views.theme import theme


def on_show(qtbot, kind):
    theme.apply()
    qtbot.addWidget(panel := kind())
    panel.resize(320, 240)
    panel.show()
    return panel


def pixels(panel):
    return rgb_of(panel.surface.grab().toImage())


@pytest.mark.parametrize("kind", [CanvasView, PlotView])
def test_kept_layers_look_as_if_painted_afresh_whatever_changes(qtbot, monkeypatch, kind):
    rng, kept, fresh = np.random.default_rng(0), on_show(qtbot, kind), on_show(qtbot, kind)
    photo, heat = rng.integers(0, 256, (90, 120, 3), np.uint8), rng.random((90, 120))
    dragged, text, underlaid = np.array([10.0, 10, 50, 60]), "a", 0
    for frame in range(60):
        match rng.integers(12):
            case 0:
                dragged += 3  # in place
            case 1:
                heat = rng.random((90, 120))
            case 2:
                text += "b"
            case 3:
                monkeypatch.setattr(theme, "dark", not theme.dark)
        layers = (
            Picture(photo),
            Label(60, 70, text),
            HeatMap(heat.copy(), opacity=0.5, legend=False),
            Boxes(dragged, labels=["one"]),
            Points((frame, 40)),
        )
        fresh.hide()
        fresh.show()
        for panel in (kept, fresh):
            panel.draw("", *layers)
        assert np.array_equal(pixels(kept), pixels(fresh)), frame
        underlaid += kept.surface._underlay is not None
    assert underlaid > 30


def test_a_crowd_of_dots_is_stamped_where_a_few_are_drawn(qapp):
    places = np.random.default_rng(0).random((400, 2)) * 200
    ground = Points([(0, 0), (200, 200)], opacity=0)
    images = [
        thumbnail_of([ground, *map(Points, np.split(places, parts))], QSize(200, 200), 2)
        for parts in (1, 4)
    ]
    crowd, few = (np.frombuffer(each.constBits(), np.uint8) for each in images)
    assert np.corrcoef(crowd, few)[0, 1] > 0.99
    assert crowd.mean() == pytest.approx(few.mean(), rel=0.05)


def test_a_tick_stands_where_its_value_is_drawn(qtbot):
    plot = on_show(qtbot, PlotView)
    x, y = Axis("x", (2, 6), {3: "three"}), Axis("y", (-1, 1), {0.5: "half"})
    plot.draw("", Points((3, 0.5), "kept", size=9), x=x, y=y)
    places = {text: place.center() for place, text in plot.axes.texts}
    at = QPoint(round(places["three"].x()), round(places["half"].y()))
    assert plot.surface.grab().toImage().pixelColor(at).name() == theme.fill("kept")
    assert plot.to_own(at.toPointF()) == pytest.approx((3, 0.5), abs=0.02)


def test_levels_are_numpy_s_quantiles():
    rng = np.random.default_rng(0)
    for size, share in zip((1, 2, 7, 500, 500), (0.5, 0.97, 1, 0, 0.85), strict=True):
        values = rng.normal(size=(size, 3))
        assert quantile(values, share) == pytest.approx(np.quantile(values, share))
