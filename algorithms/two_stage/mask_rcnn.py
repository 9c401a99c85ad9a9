"""Mask R-CNN (He et al. 2017): Faster R-CNN that pools without rounding, and outlines objects."""

from algorithms.boxes.scored import PROBABILITY_THRESHOLD
from algorithms.boxes.steps import result_step
from algorithms.pipeline import Flag, Integer, Method, Real, Step
from algorithms.pipeline.picture import INPUT_STEP
from algorithms.two_stage import steps
from algorithms.two_stage.layouts import mask_rcnn_layers, models_of
from algorithms.two_stage.masks import paste_masks, predict_masks
from algorithms.two_stage.roi_align import SAMPLES, sample_grids

# fmt: off
_ALIGN = (
    Integer("samples", SAMPLES, "Sample points along each side of a bin.", low=1, high=4),
    Flag("round_rois", False, "Round each RoI to whole cells first, as RoI pooling does."),
)
_MASK_THRESHOLD = Real("mask_threshold", 0.5, "The least probability of a pixel in a mask.",
                       low=0.01, high=1)
# fmt: on

METHOD = Method(
    "mask-rcnn",
    "Mask R-CNN",
    (
        INPUT_STEP,
        *steps.MAP_STEPS,
        *steps.RPN_STEPS,
        steps.ROIS_STEP,
        Step("align", sample_grids, ("rois",), _ALIGN),
        steps.softmax_step("align"),
        *steps.decision_steps(PROBABILITY_THRESHOLD, iou_threshold=0.4),
        Step("masks", predict_masks, ("features", "shared_map", "nms", "model")),
        Step("pasted", paste_masks, ("input", "masks"), (_MASK_THRESHOLD,)),
        result_step("nms"),
    ),
    models=models_of("mask-rcnn", mask_rcnn_layers),
    cutoff=steps.PROBABILITY_CUTOFF,
)
