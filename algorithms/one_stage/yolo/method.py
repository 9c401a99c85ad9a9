"""YOLOv2 as a graph of steps."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.steps import result_step
from algorithms.one_stage.yolo import head_v2
from algorithms.one_stage.yolo.files import MODEL, PRECISION
from algorithms.one_stage.yolo.model import V2_MODELS, run_network
from algorithms.one_stage.yolo.stages import GRID, TENSOR, look_once
from algorithms.one_stage.yolo.steps import GRID_STEP, anchors_step, reading_steps
from algorithms.pipeline import Cutoff, Method, Step
from algorithms.pipeline.picture import INPUT_STEP

METHOD = Method(
    "yolo",
    "YOLOv2",
    (
        INPUT_STEP,
        GRID_STEP,
        anchors_step(head_v2.ANCHORS),
        Step(
            TENSOR.made_by(look_once, GRID, MODEL),
            (PRECISION,),
            role="features",
            plain=(run_network,),
        ),
        *reading_steps(score_threshold=0.43, iou_threshold=0.4),
        result_step(NMS),
    ),
    models=V2_MODELS,
    cutoff=Cutoff("score_threshold", lowest=0.005, unit="probability"),
)
