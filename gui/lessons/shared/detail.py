"""A step's second view, for what would crowd its one point."""

from dataclasses import dataclass, replace

from gui.shell.sheets import Button, Column, Row, Sheet
from gui.state.actions import Reply
from gui.state.selection import Field, Selection


@dataclass(frozen=True)
class Detail:
    """A second view behind a button. The page's selection must list its `field`."""

    step: str
    what: str  # "the parabolas"

    @property
    def field(self) -> Field[bool]:
        return Field[bool](f"{self.step}.detail", False)

    def wanted(self, selection: Selection) -> bool:
        return selection[self.field]

    def button(self, selection: Selection, also: Reply = None) -> Button:
        wanted = self.wanted(selection)
        text = f"{'Hide' if wanted else 'Show'} {self.what}"
        return Button("detail", text, (self.field.to(not wanted), also), text)

    def offered(self, sheet: Sheet, selection: Selection, also: Reply = None) -> Sheet:
        """Give the sheet with the button under it."""
        below = Row(None, self.button(selection, also))
        return replace(sheet, layout=Column(sheet.layout, (below, 0)))
