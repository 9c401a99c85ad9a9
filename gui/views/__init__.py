"""The theme, layers, and the panels that paint them. This package hands on the layers.

Layers are plain data, so a worker may build them; only painting needs the interface thread.
"""

from gui.views.axes import Axis
from gui.views.charts import Bars, Curve, Rule
from gui.views.contact_sheet import ContactSheet
from gui.views.fields import ArrowField, Glyphs
from gui.views.formula import number, plural, terms, tint
from gui.views.images import HeatMap, HueMap, Picture
from gui.views.layer import Layer
from gui.views.marks import Boxes, Circles, Grid, Label, Lines, Points, Polygons
from gui.views.motion import Later
from gui.views.pointer import Drag

__all__ = [
    "ArrowField",
    "Axis",
    "Bars",
    "Boxes",
    "Circles",
    "ContactSheet",
    "Curve",
    "Drag",
    "Glyphs",
    "Grid",
    "HeatMap",
    "HueMap",
    "Label",
    "Later",
    "Layer",
    "Lines",
    "Picture",
    "Points",
    "Polygons",
    "Rule",
    "number",
    "plural",
    "terms",
    "tint",
]
