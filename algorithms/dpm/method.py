"""DPM as a graph of steps."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.steps import nms_step, result_step
from algorithms.dpm import reports
from algorithms.dpm.anatomy import dissect
from algorithms.dpm.catalogue import MODELS
from algorithms.dpm.cell import Normalised, normalised_cells
from algorithms.dpm.distance import build_envelope
from algorithms.dpm.exercises import EXERCISES
from algorithms.dpm.features import FEATURES, describe_pyramid
from algorithms.dpm.history import TRAINING, training_history
from algorithms.dpm.hypotheses import BOXES, PARTS, place_parts, predict_boxes, shifted_boxes
from algorithms.dpm.model import FILTERS, MODEL, choose_filters
from algorithms.dpm.parameters import (
    BOX_PREDICTION,
    MAX_PROPOSALS,
    SCALE_FACTOR,
    SCORE_THRESHOLD,
    STIFFNESS,
    USE_PARTS,
)
from algorithms.dpm.pyramid import PYRAMID, plan_pyramid, pyramid_for
from algorithms.dpm.responses import RESPONSES, filter_responses
from algorithms.dpm.scoring import SCORES, TRANSFORM, add_up, spread_parts
from algorithms.pipeline import Cutoff, Method, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP

METHOD = Method(
    "dpm",
    "Deformable part model",
    (
        INPUT_STEP,
        Step(PYRAMID.made_by(plan_pyramid, INPUT, MODEL), (SCALE_FACTOR,),
             report=reports.pyramid_report, role="candidates", plain=(pyramid_for,)),
        Step(FEATURES.made_by(describe_pyramid, INPUT, PYRAMID), role="features",
             plain=(normalised_cells, Normalised.values)),
        Step(FILTERS.made_by(choose_filters, MODEL), (USE_PARTS,)),
        Step(RESPONSES.made_by(filter_responses, PYRAMID, FEATURES, FILTERS), plain=(dissect,)),
        Step(TRANSFORM.made_by(spread_parts, PYRAMID, FILTERS, RESPONSES), (STIFFNESS,),
             plain=(build_envelope,)),
        Step(SCORES.made_by(add_up, PYRAMID, FILTERS, RESPONSES, TRANSFORM),
             events=reports.score_events, role="classifier"),
        Step(PARTS.made_by(place_parts, INPUT, MODEL, PYRAMID, FILTERS, TRANSFORM, SCORES),
             (SCORE_THRESHOLD, MAX_PROPOSALS),
             report=reports.parts_report, events=reports.candidate_events),
        Step(BOXES.made_by(predict_boxes, INPUT, FILTERS, PARTS), (BOX_PREDICTION,),
             report=reports.boxes_report, plain=(shifted_boxes,)),
        nms_step(BOXES, iou_threshold=0.5, overlap="own_area"),
        result_step(NMS),
        Step(TRAINING.made_by(training_history, MODEL)),
    ),
    models=MODELS,
    exercises=EXERCISES,
    cutoff=Cutoff("score_threshold", lowest=-1.5),
    presets={
        "Rigid template": {"stiffness": 1000.0},
        "Loose parts": {"stiffness": 0.1},
        "Root filters alone": {"use_parts": False},
        "Fast": {"scale_factor": 1.19, "max_side": 640},
    },
)  # fmt: skip
