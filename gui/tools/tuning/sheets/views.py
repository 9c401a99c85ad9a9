"""The view that a state asks for."""

from algorithms.evaluation.errors import KINDS
from algorithms.evaluation.mistakes import Mistakes
from algorithms.evaluation.thresholds import ThresholdScale
from gui.state.bench import AccuracyState, Report
from gui.tools.tuning.sheets import errors
from gui.tools.tuning.sheets.charts import Listing
from gui.tools.tuning.sheets.curves import curve_sheet
from gui.tools.tuning.sheets.funnel import funnel_view

_WITH_THEIR_OWN_LIST = {
    "funnel": funnel_view,
    "gains": errors.gains_view,
    "confusion": errors.confusion_view,
    "faults": errors.faults_view,
}


def view_of(
    report: Report, state: AccuracyState, scale: ThresholdScale
) -> tuple[Listing, dict[str, Mistakes] | None]:
    """Also gives the errors at the threshold, for a view that lists one kind of them."""
    if state.view in _WITH_THEIR_OWN_LIST:
        return _WITH_THEIR_OWN_LIST[state.view](report, state), None
    if state.view == "classes":
        sheet = errors.classes_sheet(report, state)
    else:
        sheet = curve_sheet(report, state, scale)
    by_kind = errors.errors_at_threshold(report, state)
    return Listing(sheet, f"{KINDS[state.kind]}, the worst first", by_kind[state.kind]), by_kind
