"""The pages that the lessons of YOLOv2 and v3 have in common."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.result import RESULT
from algorithms.boxes.scored import THRESHOLD
from algorithms.one_stage.yolo.stages import CLASSES, CONFIDENCE, DECODE, PRIORS, TENSOR
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.input import INPUT_PAGE
from gui.lessons.shared.nms import NMS_PAGE
from gui.lessons.shared.one_stage.anchors import box_threshold_page
from gui.lessons.shared.result import RESULT_PAGE
from gui.lessons.shared.yolo.clusters import CLUSTERS_PAGE
from gui.lessons.shared.yolo.decode import DECODE_PAGE
from gui.lessons.shared.yolo.scores import CONFIDENCE_PAGE
from gui.lessons.shared.yolo.tensor import TENSOR_PAGE
from gui.shell.sheets import Page

YOLO_PAGES: dict[str, Page] = {
    INPUT: INPUT_PAGE,
    PRIORS: CLUSTERS_PAGE,
    TENSOR: TENSOR_PAGE,
    DECODE: DECODE_PAGE,
    CONFIDENCE: CONFIDENCE_PAGE,
    THRESHOLD: box_threshold_page(CLASSES),
    NMS: NMS_PAGE,
    RESULT: RESULT_PAGE,
}
