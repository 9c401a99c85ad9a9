"""The SSD lesson."""

from algorithms.one_stage.matching import MATCHING
from algorithms.one_stage.ssd.stages import MAPS, MINING
from gui.lessons.shared.one_stage.matching import MATCHING_PAGE
from gui.lessons.shared.one_stage.pages import ANCHOR_PAGES
from gui.lessons.ssd.pages import MAPS_PAGE, MINING_PAGE
from gui.shell.lesson import Lesson

LESSON = Lesson(
    ANCHOR_PAGES | {MAPS: MAPS_PAGE, MATCHING: MATCHING_PAGE, MINING: MINING_PAGE}, sample="pasture"
)
