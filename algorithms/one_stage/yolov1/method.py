"""YOLOv1 as a graph of steps."""

from algorithms.boxes.detections import TRUTH
from algorithms.boxes.nms import NMS
from algorithms.boxes.scored import THRESHOLD, threshold_step
from algorithms.boxes.steps import nms_step, result_step
from algorithms.one_stage.yolo.files import MODEL, PRECISION
from algorithms.one_stage.yolov1 import loss, stages
from algorithms.one_stage.yolov1.loss import LOSS, RESPONSIBLE
from algorithms.one_stage.yolov1.model import MODELS, run_network
from algorithms.one_stage.yolov1.reports import cell_report
from algorithms.one_stage.yolov1.stages import CLASSES, DECODE, GRID, TENSOR
from algorithms.pipeline import Cutoff, Method, Real, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP

_LAMBDAS = (
    Real("lambda_coord", loss.LAMBDA_COORD, "λ: how much errors of place and size count.",
         low=0, high=10, step=0.5, title="Weight of the box"),
    Real("lambda_noobj", loss.LAMBDA_NOOBJ, "λ: how much the boxes without an object count.",
         low=0, high=2, step=0.05, title="Weight of no object"),
)  # fmt: skip

METHOD = Method(
    "yolov1",
    "YOLOv1",
    (
        INPUT_STEP,
        Step(GRID.made_by(stages.lay_grid, INPUT, MODEL), role="candidates"),
        Step(
            TENSOR.made_by(stages.look_once, GRID, MODEL),
            (PRECISION,),
            role="features",
            plain=(run_network,),
        ),
        Step(DECODE.made_by(stages.decode_cells, GRID, TENSOR)),
        Step(
            CLASSES.made_by(stages.classify_boxes, INPUT, GRID, TENSOR, DECODE, MODEL),
            report=cell_report,
            role="classifier",
        ),
        threshold_step(CLASSES, 0.23, "box"),
        nms_step(THRESHOLD, iou_threshold=0.45, classes=True),
        Step(RESPONSIBLE.made_by(loss.assign_objects, INPUT, TRUTH, GRID, DECODE, CLASSES)),
        Step(LOSS.made_by(loss.five_terms, GRID, TENSOR, RESPONSIBLE), _LAMBDAS),
        result_step(NMS),
    ),
    models=MODELS,
    cutoff=Cutoff("score_threshold", lowest=0.005, unit="probability"),
)
