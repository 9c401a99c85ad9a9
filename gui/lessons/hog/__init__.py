"""The HOG lesson."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.result import RESULT
from algorithms.hog.blocks import BLOCKS
from algorithms.hog.cells import CELLS, GLYPHS
from algorithms.hog.gradients import GRADIENTS
from algorithms.hog.pyramid import PYRAMID
from algorithms.hog.scores import SCORES
from algorithms.hog.template import TEMPLATE
from algorithms.hog.threshold import THRESHOLD
from algorithms.pipeline.picture import INPUT
from gui.lessons.hog import blocks, cells, gradients, scan, template
from gui.lessons.shared.input import TILTED_INPUT_PAGE
from gui.lessons.shared.nms import NMS_PAGE
from gui.lessons.shared.result import RESULT_PAGE
from gui.shell.lesson import Lesson

LESSON = Lesson(
    {
        INPUT: TILTED_INPUT_PAGE,
        GRADIENTS: gradients.PAGE,
        CELLS: cells.CELLS_PAGE,
        GLYPHS: cells.GLYPHS_PAGE,
        BLOCKS: blocks.PAGE,
        TEMPLATE: template.PAGE,
        PYRAMID: scan.PYRAMID_PAGE,
        SCORES: scan.SCORES_PAGE,
        THRESHOLD: scan.THRESHOLD_PAGE,
        NMS: NMS_PAGE,
        RESULT: RESULT_PAGE,
    },
    sample="campus",
)
