"""A sheet together with its step's text: its builds, and both its formulas."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from algorithms.pipeline import Parameter, Real
from gui.shell.lesson import StepText
from gui.shell.opening import Opened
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


def leading_parameters(opened: Opened) -> Sequence[Parameter]:
    """Those that the scene or the text names, or else the first two numbers of the step itself."""
    method, step = opened.run.method, opened.step
    named = opened.text.sliders if opened.sliders is None else opened.sliders
    if named is None:
        own = method.step(step).parameters if step in method.step_names else ()
        return [each for each in own if isinstance(each, Real)][:2]
    return [method.parameters[name] for name in named if name in method.parameters]
