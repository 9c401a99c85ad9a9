"""Mask R-CNN (He et al. 2017): Faster R-CNN that pools without rounding, and outlines objects."""

from dataclasses import replace

from algorithms.boxes.nms import NMS
from algorithms.boxes.scored import PROBABILITY_THRESHOLD
from algorithms.boxes.steps import result_step
from algorithms.networks.features import FEATURES
from algorithms.networks.heads import MODEL
from algorithms.pipeline import Flag, Integer, Method, Real, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP
from algorithms.two_stage import steps
from algorithms.two_stage.layouts import mask_rcnn_layers, models_of
from algorithms.two_stage.masks import MASKS, PASTED, paste_masks, predict_masks
from algorithms.two_stage.roi_align import ALIGN, SAMPLES, align_one, sample_at, sample_grids
from algorithms.two_stage.roi_pooling import ROIS
from algorithms.two_stage.shared_map import SHARED_MAP

# fmt: off
_ALIGN = (
    Integer("samples", SAMPLES, "Sample points along each side of a bin.", low=1, high=4,
            title="RoIAlign samples"),
    Flag("round_rois", False, "Round each RoI to whole cells first, as RoI pooling does.",
         title="Round the RoIs"),
)
_MASK_THRESHOLD = Real("mask_threshold", 0.5, "The least probability of a pixel in a mask.",
                       low=0.01, high=1, title="Mask threshold", main=True)
# fmt: on

METHOD = Method(
    "mask-rcnn",
    "Mask R-CNN",
    (
        INPUT_STEP,
        *steps.MAP_STEPS,
        *steps.RPN_STEPS,
        steps.ROIS_STEP,
        Step(ALIGN.made_by(sample_grids, ROIS), _ALIGN, plain=(align_one, sample_at)),
        steps.softmax_step(ALIGN),
        *steps.decision_steps(replace(PROBABILITY_THRESHOLD, default=0.65), iou_threshold=0.35),
        Step(MASKS.made_by(predict_masks, FEATURES, SHARED_MAP, NMS, MODEL)),
        Step(PASTED.made_by(paste_masks, INPUT, MASKS), (_MASK_THRESHOLD,)),
        result_step(NMS),
    ),
    models=models_of("mask-rcnn", mask_rcnn_layers),
    cutoff=steps.PROBABILITY_CUTOFF,
)
