"""The RetinaNet lesson."""

from algorithms.one_stage.matching import MATCHING
from algorithms.one_stage.retinanet.focal import FOCAL
from algorithms.one_stage.retinanet.scales import SCALES
from algorithms.one_stage.retinanet.stages import PYRAMID
from gui.lessons.retinanet.focal import FOCAL_PAGE, PROBABILITY
from gui.lessons.retinanet.pyramid import PYRAMID_PAGE, SCALES_PAGE
from gui.lessons.shared.one_stage.matching import MATCHING_PAGE
from gui.lessons.shared.one_stage.pages import ANCHOR_PAGES
from gui.shell.lesson import Lesson

LESSON = Lesson(
    ANCHOR_PAGES
    | {PYRAMID: PYRAMID_PAGE, SCALES: SCALES_PAGE, MATCHING: MATCHING_PAGE, FOCAL: FOCAL_PAGE},
    sample="crossing",
    selection=(PROBABILITY,),
)
