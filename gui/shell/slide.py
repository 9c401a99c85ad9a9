"""A sheet together with its step's text: its builds, and both its formulas."""

from dataclasses import dataclass, replace

from gui.shell.lesson import StepText
from gui.shell.sheets import Sheet
from gui.shell.sheets.builds import Build, builds_of
from gui.views.typeset import typeset


@dataclass(frozen=True)
class Slide:
    """It holds on to no run."""

    builds: tuple[Build, ...] = (Build(()),)
    formula: str = ""
    svg: str = ""  # The paper's formula; see `typeset`.


def with_text(sheet: Sheet, text: StepText) -> Sheet:
    """Give the sheet with the text's LaTeX, unless it has its own."""
    return replace(sheet, latex=text.latex) if text.latex and not sheet.latex else sheet


def slide_of(sheet: Sheet, text: StepText) -> Slide:  # worker thread
    sheet = with_text(sheet, text)
    return Slide(builds_of(sheet, text.builds), sheet.formula, typeset(sheet.latex))
