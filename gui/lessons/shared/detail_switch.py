"""A button that brings in the panels which a step's one point can do without."""

from gui.shell.sheets import Button
from gui.state.selection import Field, Selection

DETAILED = Field[bool]("detailed", False)  # A page with the button lists it in its selection.


def detail_switch(selection: Selection, what: str) -> Button:
    verb = "Hide" if selection[DETAILED] else "Show"
    return Button("detailed", f"{verb} {what}", DETAILED.to(not selection[DETAILED]))
