"""The YOLOv3 lesson."""

from algorithms.one_stage.yolo.stages import CLASSES, GRID
from algorithms.one_stage.yolov3.stages import ROUTE, SIZES
from gui.lessons.shared.one_stage.choosing import ANCHOR_FIELDS
from gui.lessons.shared.yolo.pages import YOLO_PAGES
from gui.lessons.yolov3.grids import GRIDS_PAGE, SIZES_PAGE
from gui.lessons.yolov3.route import ROUTE_PAGE
from gui.lessons.yolov3.sigmoids import SIGMOIDS_PAGE
from gui.shell.lesson import Lesson

LESSON = Lesson(
    YOLO_PAGES | {GRID: GRIDS_PAGE, ROUTE: ROUTE_PAGE, CLASSES: SIGMOIDS_PAGE, SIZES: SIZES_PAGE},
    sample="pasture",
    selection=ANCHOR_FIELDS,
)
