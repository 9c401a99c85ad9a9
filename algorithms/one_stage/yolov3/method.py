"""YOLOv3 as a graph of steps."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.scored import THRESHOLD
from algorithms.boxes.steps import result_step
from algorithms.one_stage.yolo import head_v3
from algorithms.one_stage.yolo.files import MODEL, PRECISION
from algorithms.one_stage.yolo.model import V3_MODELS
from algorithms.one_stage.yolo.stages import GRID, TENSOR
from algorithms.one_stage.yolo.steps import GRID_STEP, anchors_step, reading_steps
from algorithms.one_stage.yolov3 import stages
from algorithms.one_stage.yolov3.stages import ROUTE, SIZES
from algorithms.pipeline import Cutoff, Method, Step
from algorithms.pipeline.picture import INPUT_STEP

METHOD = Method(
    "yolov3",
    "YOLOv3",
    (
        INPUT_STEP,
        GRID_STEP,
        anchors_step(head_v3.ANCHORS),
        Step(
            ROUTE.made_by(stages.look_at_every_scale, GRID, MODEL),
            (PRECISION,),
            role="features",
            plain=(head_v3.route, head_v3.three_maps),
        ),
        Step(TENSOR.made_by(stages.list_numbers, ROUTE, MODEL)),
        *reading_steps(score_threshold=0.57, iou_threshold=0.4),
        Step(SIZES.made_by(stages.sizes_by_grid, GRID, THRESHOLD, NMS)),
        result_step(NMS),
    ),
    models=V3_MODELS,
    cutoff=Cutoff("score_threshold", lowest=0.005, unit="probability"),
)
