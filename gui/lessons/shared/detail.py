"""A step's second view, for what would crowd its one point."""

from dataclasses import dataclass, replace

from gui.shell.sheets import Button, Column, Options, Row, Sheet
from gui.state.actions import Reply
from gui.state.selection import Field, Selection

DETAIL = Field[bool]("detail", False)


def detail_switch(selection: Selection, what: str, field: Field[bool] = DETAIL) -> Button:
    """Give the button that shows or hides the detail. The page's selection must list `field`."""
    text = f"{'Hide' if selection[field] else 'Show'} {what}"
    return Button("detail", text, field.to(not selection[field]), text)


def views(in_detail: bool, plain: str, detailed: str, also: Reply = None) -> Options:
    """Give the switch between the two views. The page's selection must list DETAIL."""
    names, shown = {"plain": plain, "detail": detailed}, "detail" if in_detail else "plain"
    return Options("views", "View", names, shown, lambda name: (DETAIL.to(name == "detail"), also))


@dataclass(frozen=True)
class Detail:
    """A second view that one step keeps to itself, behind a button."""

    step: str
    what: str  # "the parabolas"

    @property
    def field(self) -> Field[bool]:
        return Field[bool](f"{self.step}.detail", False)

    def wanted(self, selection: Selection) -> bool:
        return selection[self.field]

    def offered(self, sheet: Sheet, selection: Selection) -> Sheet:
        """Give the sheet with the button under it."""
        button = detail_switch(selection, self.what, self.field)
        return replace(sheet, layout=Column(sheet.layout, (Row(None, button), 0)))
