"""The Viola-Jones lesson."""

from algorithms.boxes.grouping import GROUPING
from algorithms.boxes.nms import NMS
from algorithms.boxes.result import RESULT
from algorithms.pipeline.picture import INPUT
from algorithms.viola_jones.features import FEATURES
from algorithms.viola_jones.integral import INTEGRAL
from algorithms.viola_jones.pyramid import PYRAMID
from algorithms.viola_jones.rejections import REJECTIONS
from algorithms.viola_jones.scan import SCAN
from algorithms.viola_jones.window import WINDOW
from gui.lessons.shared.input import INPUT_PAGE
from gui.lessons.shared.result import RESULT_PAGE
from gui.lessons.viola_jones import features, grouping, integral, microscope, nms, rejections, scan
from gui.lessons.viola_jones.chosen import CHOSEN
from gui.lessons.viola_jones.pyramid import PYRAMID_PAGE
from gui.shell.lesson import Lesson

LESSON = Lesson(
    {
        INPUT: INPUT_PAGE,
        PYRAMID: PYRAMID_PAGE,
        INTEGRAL: integral.PAGE,
        FEATURES: features.PAGE,
        SCAN: scan.PAGE,
        REJECTIONS: rejections.PAGE,
        WINDOW: microscope.PAGE,
        GROUPING: grouping.PAGE,
        NMS: nms.PAGE,
        RESULT: RESULT_PAGE,
    },
    sample="astronaut",
    selection=(CHOSEN,),
)
