"""Viola-Jones as a graph of steps."""

from algorithms.boxes.grouping import GROUPING, are_neighbours, group_windows, grouping_events
from algorithms.boxes.nms import NMS
from algorithms.boxes.steps import nms_step, result_step
from algorithms.pipeline import Cutoff, Idle, Integer, Method, Real, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP
from algorithms.viola_jones.cascade import MAX_STAGES, MODEL
from algorithms.viola_jones.exercises import EXERCISES
from algorithms.viola_jones.features import FEATURES, first_feature, measure, response_map
from algorithms.viola_jones.integral import INTEGRAL, integral_image, integrate, rectangle_sum
from algorithms.viola_jones.models import MODELS
from algorithms.viola_jones.opencv import opencv_call
from algorithms.viola_jones.pyramid import PYRAMID, build_pyramid
from algorithms.viola_jones.rejections import REJECTIONS, count_rejections
from algorithms.viola_jones.reports import report_grouping, report_pyramid, report_scan
from algorithms.viola_jones.scan import SCAN, scan_events, scan_pyramid
from algorithms.viola_jones.window import WINDOW, pick_window, trace_window

PYRAMID_PARAMETERS = (
    Real("scale_factor", 1.1, "Each level is this much smaller than the last.", low=1.01, high=2,
         unit="×", title="Pyramid scale step", usual=(1.02, 1.5), main=True),
    Integer("stride", 2,
            "Step between windows, halved from scale 2 on. 2 is OpenCV's scan, with "
            "its skips; 1 tries every position.",
            low=1, high=8, unit="px", title="Window stride", main=True),
    Integer("min_size", 0, "Leave out windows with a side under this, in the input step's picture.",
            low=0, high=4096, unit="px", title="Smallest window", usual=(0, 400), main=True),
    Integer("max_size", 0, "Leave out windows with a side over this; 0 sets no limit.", low=0,
            high=4096, unit="px", title="Largest window", usual=(0, 800)),
)  # fmt: skip
_LBP = Idle("an LBP cascade does not measure contrast", lambda now: now[MODEL].kind == "lbp")
SCAN_PARAMETERS = (
    Real("min_contrast", 10.0, "A window's standard deviation must be above this (Haar only).",
         low=0, high=64, step=0.5, title="Least contrast", idle=_LBP, usual=(0, 40)),
    Integer("max_stages", 0, "Run only the first stages; 0 runs all.", low=0, high=MAX_STAGES,
            title="Stages to run", usual=(0, 30)),
)  # fmt: skip
MIN_NEIGHBORS = Integer("min_neighbors", 3,
                        "A box needs more windows than this; 0 gives the raw windows.", low=0,
                        high=100, title="Fewest neighbours", usual=(0, 30), main=True)  # fmt: skip

METHOD = Method(
    "viola-jones",
    "Viola-Jones",
    (
        INPUT_STEP,
        Step(
            PYRAMID.made_by(build_pyramid, INPUT, MODEL),
            PYRAMID_PARAMETERS,
            report=report_pyramid,
            role="candidates",
        ),
        Step(INTEGRAL.made_by(integrate, INPUT), plain=(integral_image, rectangle_sum)),
        Step(
            FEATURES.made_by(first_feature, INTEGRAL, MODEL),
            role="features",
            plain=(measure, response_map),
        ),
        Step(
            SCAN.made_by(scan_pyramid, PYRAMID, MODEL),
            SCAN_PARAMETERS,
            report=report_scan,
            events=lambda run: scan_events(run[PYRAMID], run[SCAN]),
            role="classifier",
            plain=(trace_window,),
        ),
        Step(REJECTIONS.made_by(count_rejections, PYRAMID, MODEL, SCAN)),
        Step(WINDOW.made_by(pick_window, PYRAMID, MODEL, SCAN), plain=(trace_window,)),
        Step(
            GROUPING.made_by(group_windows, SCAN),
            (MIN_NEIGHBORS,),
            report=report_grouping,
            events=lambda run: grouping_events(run[GROUPING]),
            role="suppression",
            plain=(group_windows, are_neighbours),
        ),
        nms_step(GROUPING, iou_threshold=1.0),
        result_step(NMS),
    ),
    models=MODELS,
    exercises=EXERCISES,
    cutoff=Cutoff("min_neighbors", lowest=1, offset=1, unit="votes"),
    staged=True,
    presets={
        "Fast": {"scale_factor": 1.25, "min_size": 40, "min_neighbors": 2},
        "Thorough": {"scale_factor": 1.05, "stride": 1, "min_neighbors": 10},
        "Few false alarms": {"min_neighbors": 6},
        "Raw windows": {"min_neighbors": 0},
    },
    opencv_call=opencv_call,
)
