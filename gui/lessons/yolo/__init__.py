"""The YOLOv2 lesson."""

from algorithms.one_stage.yolo.stages import CLASSES, GRID
from gui.lessons.shared.one_stage.choosing import ANCHOR_FIELDS
from gui.lessons.shared.yolo.pages import YOLO_PAGES
from gui.lessons.shared.yolo.scores import CLASSES_PAGE
from gui.lessons.yolo.grid import GRID_PAGE
from gui.shell.lesson import Lesson

LESSON = Lesson(
    YOLO_PAGES | {GRID: GRID_PAGE, CLASSES: CLASSES_PAGE},
    sample="motorcycle",
    selection=ANCHOR_FIELDS,
)
