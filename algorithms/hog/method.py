"""HOG and a linear SVM, as a graph of steps."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.steps import nms_step, result_step
from algorithms.hog import parameters
from algorithms.hog.blocks import (
    BLOCKS,
    block_histograms,
    normalise,
    normalised_blocks,
    recipe_alone,
)
from algorithms.hog.cells import (
    CELLS,
    GLYPHS,
    cell_glyphs,
    cell_histograms,
    cell_shares,
    split_between_bins,
    votes_by_bin,
)
from algorithms.hog.exercises import EXERCISES
from algorithms.hog.gradients import GRADIENTS, image_gradients, plain_gradients
from algorithms.hog.model import MODEL, MODELS
from algorithms.hog.opencv_call import opencv_call
from algorithms.hog.pyramid import PYRAMID, plan_pyramid
from algorithms.hog.reports import pyramid_report, scores_report, threshold_report
from algorithms.hog.scores import SCORES, explain_window, score_windows, window_events
from algorithms.hog.template import TEMPLATE, svm_template
from algorithms.hog.threshold import THRESHOLD, accept_windows
from algorithms.pipeline import Cutoff, Method, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP

METHOD = Method(
    "hog",
    "HOG + linear SVM",
    (
        INPUT_STEP,
        Step(
            GRADIENTS.made_by(image_gradients, INPUT),
            parameters.GRADIENTS,
            plain=(plain_gradients,),
        ),
        Step(
            CELLS.made_by(cell_histograms, GRADIENTS),
            parameters.CELLS,
            role="features",
            plain=(votes_by_bin, split_between_bins, cell_shares),
        ),
        Step(GLYPHS.made_by(cell_glyphs, CELLS)),
        Step(
            BLOCKS.made_by(normalised_blocks, GRADIENTS, CELLS),
            parameters.BLOCKS,
            plain=(normalise, block_histograms),
        ),
        Step(TEMPLATE.made_by(svm_template, BLOCKS, MODEL)),
        Step(
            PYRAMID.made_by(plan_pyramid, INPUT, MODEL),
            (parameters.SCALE_FACTOR, parameters.STRIDE, parameters.PADDING),
            report=pyramid_report,
            role="candidates",
        ),
        Step(
            SCORES.made_by(score_windows, INPUT, PYRAMID, BLOCKS, TEMPLATE),
            report=scores_report,
            events=lambda run: window_events(run[PYRAMID], run[SCORES]),
            role="classifier",
            plain=(explain_window,),
        ),
        Step(
            THRESHOLD.made_by(accept_windows, PYRAMID, SCORES, MODEL),
            (parameters.SCORE_THRESHOLD, parameters.MAX_PROPOSALS),
            report=threshold_report,
        ),
        nms_step(THRESHOLD, iou_threshold=0.3, overlap="own_area"),
        result_step(NMS),
    ),
    models=MODELS,
    exercises=EXERCISES,
    cutoff=Cutoff("score_threshold", lowest=-1.0),
    presets=parameters.PRESETS,
    opencv_call=opencv_call,
    shortcuts=(
        Step(
            BLOCKS.made_by(recipe_alone, INPUT),
            (*parameters.GRADIENTS, *parameters.CELLS, *parameters.BLOCKS),
        ),
    ),
)
