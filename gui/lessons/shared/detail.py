"""A step's second view, for what would crowd its one point."""

from gui.shell.sheets import Options
from gui.state.actions import Reply
from gui.state.selection import Field

DETAIL = Field[bool]("detail", False)


def views(in_detail: bool, plain: str, detailed: str, also: Reply = None) -> Options:
    """Give the switch between the two views. The page's selection must list DETAIL."""
    names, shown = {"plain": plain, "detail": detailed}, "detail" if in_detail else "plain"
    return Options("views", "View", names, shown, lambda name: (DETAIL.to(name == "detail"), also))
