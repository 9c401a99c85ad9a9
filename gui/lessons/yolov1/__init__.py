"""The YOLOv1 lesson."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.result import RESULT
from algorithms.boxes.scored import THRESHOLD
from algorithms.one_stage.yolov1.loss import LOSS, RESPONSIBLE
from algorithms.one_stage.yolov1.stages import CLASSES, DECODE, GRID, TENSOR
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.input import INPUT_PAGE
from gui.lessons.shared.nms import NMS_PAGE
from gui.lessons.shared.one_stage.anchors import box_threshold_page
from gui.lessons.shared.one_stage.choosing import ANCHOR_FIELDS
from gui.lessons.shared.result import RESULT_PAGE
from gui.lessons.yolov1.cells import CLASSES_PAGE, DECODE_PAGE, GRID_PAGE
from gui.lessons.yolov1.tensor import TENSOR_PAGE
from gui.lessons.yolov1.training import LOSS_PAGE, RESPONSIBLE_PAGE
from gui.shell.lesson import Lesson

LESSON = Lesson(
    {
        INPUT: INPUT_PAGE,
        GRID: GRID_PAGE,
        TENSOR: TENSOR_PAGE,
        DECODE: DECODE_PAGE,
        CLASSES: CLASSES_PAGE,
        THRESHOLD: box_threshold_page(CLASSES),
        NMS: NMS_PAGE,
        RESPONSIBLE: RESPONSIBLE_PAGE,
        LOSS: LOSS_PAGE,
        RESULT: RESULT_PAGE,
    },
    sample="street",  # Two of its people share a cell.
    selection=ANCHOR_FIELDS,
)
