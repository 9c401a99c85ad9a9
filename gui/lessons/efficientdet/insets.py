"""Pictures within a drawing. Its arrows and labels stand beside them, so they need no halo."""

from gui.views import HeatMap, Picture


class Inset(Picture):
    is_picture = False


class InsetMap(HeatMap):
    is_picture = False
