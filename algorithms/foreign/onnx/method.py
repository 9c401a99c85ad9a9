"""An ONNX detector as a graph of steps."""

from dataclasses import replace

from algorithms.boxes.nms import NMS
from algorithms.boxes.scored import PROBABILITY_THRESHOLD, THRESHOLD
from algorithms.boxes.steps import nms_step, result_step
from algorithms.foreign.onnx import feeding, forms, reports, stages
from algorithms.foreign.onnx.layouts import LAYOUTS
from algorithms.foreign.onnx.model import MODEL, MODELS
from algorithms.foreign.onnx.reading import AUTO
from algorithms.foreign.onnx.stages import (
    CANDIDATES,
    FITTING,
    MAPPING,
    NETWORK,
    NORMALISATION,
    OUTPUT,
    READING,
    SELECTION,
)
from algorithms.pipeline import Choice, Cutoff, Idle, Integer, Method, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP

_FIXED = Idle(
    "the file fixes the network's size",
    lambda now: (reading := now[MODEL].usual_reading) and any(reading.fixed),
)

# fmt: off
_CHOICES = (
    Choice("layout", AUTO, "What the numbers of the outputs mean.", options=(AUTO, *LAYOUTS),
           title="Output layout", main=True),
    Choice("fit", AUTO, "Stretch the picture, or pad it: all round, or right and below.",
           options=(AUTO, *feeding.FITS), title="Fit to the input", main=True),
    Choice("channel_order", AUTO, "The order of the colours that the network was trained on.",
           options=(AUTO, *feeding.CHANNEL_ORDERS), title="Colour order", main=True),
    Choice("normalisation", AUTO, "The range of values that the network was trained on.",
           options=(AUTO, *feeding.NORMALISATIONS), title="Value range", main=True),
)
_SIDE = Integer("side", 0, "The longer side, if the network's size is free; 0 is its usual one.",
                low=0, high=4096, step=32, unit="px", title="Network input size",
                idle=_FIXED, usual=(0, 1280),
                main=True)
_LIMITS = (
    replace(PROBABILITY_THRESHOLD, default=0.25),
    Integer("max_candidates", 3000, "Pass on at most this many boxes, the best.", low=1,
            high=reports.MOST_CANDIDATES, title="Most candidates", usual=(10, 5000),
            logarithmic=True),
)

METHOD = Method(
    "onnx",
    "Your ONNX model",
    (
        INPUT_STEP,
        Step(READING.made_by(stages.choose_reading, MODEL), _CHOICES),
        Step(
            FITTING.made_by(stages.fit_input, INPUT, READING),
            (_SIDE,),
            plain=(feeding.fitted_sizes, feeding.fit_picture),
        ),
        Step(
            NORMALISATION.made_by(stages.normalise, FITTING, READING, MODEL),
            plain=(feeding.to_tensor,),
        ),
        Step(NETWORK.made_by(stages.run_network, NORMALISATION, READING, MODEL), role="features"),
        Step(
            OUTPUT.made_by(stages.read_output, NETWORK, FITTING, READING), plain=(forms.read_table,)
        ),
        Step(
            CANDIDATES.made_by(stages.decode_candidates, OUTPUT, INPUT, FITTING, READING),
            report=reports.candidates_report,
            role="classifier",
            examined=lambda run: (len(run[CANDIDATES].scores), "box"),
            plain=(forms.decode_boxes, forms.best_scores),
        ),
        Step(
            SELECTION.made_by(stages.graph_selection, CANDIDATES, OUTPUT, FITTING),
            report=reports.selection_report,
        ),
        Step(
            THRESHOLD.made_by(stages.accept_rows, SELECTION),
            _LIMITS,
            report=reports.threshold_report,
        ),
        nms_step(THRESHOLD, iou_threshold=0.45, classes=True),
        Step(MAPPING.made_by(stages.map_back, NMS, INPUT, FITTING), reads_pixels=False),
        result_step(MAPPING),
    ),
    models=MODELS,
    cutoff=Cutoff("score_threshold", lowest=0.001, unit="probability"),
)
# fmt: on
