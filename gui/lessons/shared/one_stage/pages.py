"""The pages of the steps that SSD, RetinaNet and EfficientDet have in common."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.result import RESULT
from algorithms.boxes.scored import THRESHOLD
from algorithms.networks.features import FEATURES
from algorithms.one_stage.anchors import ANCHORS
from algorithms.one_stage.predictions import PREDICTIONS
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.input import INPUT_PAGE
from gui.lessons.shared.networks.backbone import BACKBONE_PAGE
from gui.lessons.shared.nms import NMS_PAGE
from gui.lessons.shared.one_stage.anchors import ANCHORS_PAGE, PREDICTIONS_PAGE, box_threshold_page
from gui.lessons.shared.result import RESULT_PAGE
from gui.shell.sheets import Page

ANCHOR_PAGES: dict[str, Page] = {
    INPUT: INPUT_PAGE,
    FEATURES: BACKBONE_PAGE,
    ANCHORS: ANCHORS_PAGE,
    PREDICTIONS: PREDICTIONS_PAGE,
    THRESHOLD: box_threshold_page(PREDICTIONS),
    NMS: NMS_PAGE,
    RESULT: RESULT_PAGE,
}
