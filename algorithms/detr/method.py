"""DETR as a graph of steps."""

from algorithms.boxes.detections import TRUTH
from algorithms.boxes.scored import THRESHOLD, threshold_step
from algorithms.boxes.steps import result_step
from algorithms.detr.attention import attend
from algorithms.detr.decoder import DECODER, decode
from algorithms.detr.duplicates import DUPLICATES, find_duplicates
from algorithms.detr.encoder import ENCODER, encode
from algorithms.detr.exercises import ATTENTION
from algorithms.detr.matching import MATCHING, match_queries
from algorithms.detr.model import MODEL, MODELS
from algorithms.detr.position import POSITION, encode_positions
from algorithms.detr.predictions import PREDICTIONS, predict
from algorithms.detr.reports import predictions_report
from algorithms.networks.features import FEATURES, FEATURES_STEP
from algorithms.pipeline import Choice, Cutoff, Flag, Method, Real, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP

# fmt: off
_POSITION_CODE = Choice("position_code", "normal", "Break the code: swap x and y, or leave it out.",
                        options=("normal", "swapped", "none"), title="Positional encoding",
                        main=True)
_SELF_ATTENTION = Flag("self_attention", True, "Let the queries hear each other.",
                       title="Query self-attention", main=True)
_COST_WEIGHTS = (
    Real("class_weight", 1.0, "Weight of the class's probability.", low=0, high=10, step=0.1,
         title="Class cost weight"),
    Real("l1_weight", 5.0, "Weight of the distance between boxes.", low=0, high=10, step=0.1,
         title="L1 cost weight"),
    Real("giou_weight", 2.0, "Weight of their generalised IoU.", low=0, high=10, step=0.1,
         title="GIoU cost weight"),
)
_DUPLICATES = (
    Real("duplicate_score", 0.5, "Count the boxes from this probability up.", low=0.01, high=1,
         title="Least score of a duplicate"),
    Real("duplicate_iou", 0.5, "Overlap above which NMS would drop a box.", low=0, high=1,
         title="Duplicate overlap (IoU)"),
)
# fmt: on

METHOD = Method(
    "detr",
    "DETR",
    (
        INPUT_STEP,
        FEATURES_STEP,
        Step(POSITION.made_by(encode_positions, FEATURES), (_POSITION_CODE,)),
        Step(ENCODER.made_by(encode, FEATURES, POSITION, MODEL), plain=(encode, attend)),
        Step(
            DECODER.made_by(decode, ENCODER, POSITION, MODEL),
            (_SELF_ATTENTION,),
            role="candidates",
            plain=(decode, attend),
        ),
        Step(
            PREDICTIONS.made_by(predict, INPUT, DECODER, MODEL),
            report=predictions_report,
            role="classifier",
        ),
        threshold_step(PREDICTIONS, 0.9, "query", capped=False),
        Step(MATCHING.made_by(match_queries, INPUT, TRUTH, PREDICTIONS), _COST_WEIGHTS),
        Step(DUPLICATES.made_by(find_duplicates, PREDICTIONS), _DUPLICATES),
        result_step(THRESHOLD),
    ),
    models=MODELS,
    exercises=(ATTENTION,),
    cutoff=Cutoff("score_threshold", lowest=0.001, unit="probability"),
)
