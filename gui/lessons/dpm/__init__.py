"""The DPM lesson."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.result import RESULT
from algorithms.dpm.features import FEATURES
from algorithms.dpm.history import TRAINING
from algorithms.dpm.hypotheses import BOXES, PARTS
from algorithms.dpm.model import FILTERS
from algorithms.dpm.pyramid import PYRAMID
from algorithms.dpm.responses import RESPONSES
from algorithms.dpm.scoring import SCORES, TRANSFORM
from algorithms.pipeline.picture import INPUT
from gui.lessons.dpm import features, filters, matching, pyramid, springs, transform
from gui.lessons.dpm.chosen import CHOSEN_PART, CHOSEN_WINDOW
from gui.lessons.shared.input import TILTED_INPUT_PAGE
from gui.lessons.shared.nms import NMS_PAGE
from gui.lessons.shared.result import RESULT_PAGE
from gui.shell.lesson import Lesson

LESSON = Lesson(
    {
        INPUT: TILTED_INPUT_PAGE,
        PYRAMID: pyramid.PAGE,
        FEATURES: features.PAGE,
        FILTERS: filters.FILTERS_PAGE,
        RESPONSES: matching.RESPONSES_PAGE,
        TRANSFORM: transform.PAGE,
        SCORES: matching.SCORES_PAGE,
        PARTS: springs.SPRINGS_PAGE,
        BOXES: springs.BOXES_PAGE,
        NMS: NMS_PAGE,
        RESULT: RESULT_PAGE,
        TRAINING: filters.TRAINING_PAGE,
    },
    sample="campus",
    selection=(CHOSEN_WINDOW, CHOSEN_PART),
)
