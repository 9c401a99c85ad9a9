"""The sliding-window CNN lesson."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.result import RESULT
from algorithms.pipeline.picture import INPUT
from algorithms.two_stage.sliding_windows import COST, HEAT_MAP, SCORES, THRESHOLD, WINDOWS
from gui.lessons.shared.input import INPUT_PAGE
from gui.lessons.shared.nms import NMS_PAGE
from gui.lessons.shared.result import RESULT_PAGE
from gui.lessons.shared.threshold import threshold_page
from gui.lessons.shared.two_stage.streaming import streaming
from gui.lessons.sliding_cnn.maps import COST_PAGE, HEAT_CLASS, HEAT_MAP_PAGE
from gui.lessons.sliding_cnn.windows import CLASSES_PAGE, WINDOW, WINDOWS_PAGE
from gui.shell.lesson import Lesson
from gui.shell.sheets import Page

_PAGES: dict[str, Page] = {
    INPUT: INPUT_PAGE,
    WINDOWS: WINDOWS_PAGE,
    SCORES: CLASSES_PAGE,
    HEAT_MAP: HEAT_MAP_PAGE,
    COST: COST_PAGE,
    THRESHOLD: threshold_page(lambda run: run[SCORES].best),
    NMS: NMS_PAGE,
    RESULT: RESULT_PAGE,
}
LESSON = Lesson(streaming(_PAGES), sample="dog", selection=(WINDOW, HEAT_CLASS))
