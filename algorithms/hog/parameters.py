"""What can be set at each step."""

from algorithms.hog.gradients import OPERATORS
from algorithms.hog.kernels import NORMS
from algorithms.hog.model import BIN_COUNTS, BLOCK_SIZES, CELL_SIZES, CLIPS, GAMMAS
from algorithms.pipeline import Choice, Flag, Idle, Integer, Real, Settings

_NO_CLIP = Idle("only L2-Hys clips", lambda now: now["norm"] != "L2-Hys")

# fmt: off
GRADIENTS = (
    Choice("operator", "centered", "The mask that takes differences between neighbours.",
           options=tuple(OPERATORS), title="Gradient mask"),
    Real("gamma", 0.5, "Raise brightness to this power first; 1 leaves it as it is.", low=GAMMAS[0],
         high=GAMMAS[1], step=0.05, title="Gamma correction"),
    Real("smoothing", 0.0, "σ of a Gaussian blur before differencing.", low=0, high=5, step=0.1,
         unit="px", title="Smoothing σ", usual=(0, 3)),
    Choice("arctangent", "fast", "OpenCV's polynomial, within 0.01°, or the true angle.",
           options=("fast", "exact"), title="Arctangent"),
    Choice("colour_ties", "blue", "Of equal channels, OpenCV takes blue, and scikit-image red.",
           options=("blue", "red"), title="Channel on a tie"),
)
CELLS = (
    Integer("cell_size", 8, "The side of a cell.", low=CELL_SIZES[0], high=CELL_SIZES[1], unit="px",
            title="Cell size"),
    Integer("bins", 9, "How many directions a histogram tells apart.", low=BIN_COUNTS[0],
            high=BIN_COUNTS[1], title="Orientation bins"),
    Flag("signed", False, "Tell dark-to-light from light-to-dark: bins span 360°, not 180°.",
         title="Signed gradients"),
    Flag("interpolate_bins", True, "Split a vote between the two nearest bins.",
         title="Interpolate between bins"),
    Flag("interpolate_cells", True, "Split a vote between the four nearest cells.",
         title="Interpolate between cells"),
)
BLOCKS = (
    Integer("block_size", 2, "The side of a block.", low=BLOCK_SIZES[0], high=BLOCK_SIZES[1],
            unit="cells", title="Block size"),
    Choice("norm", "L2-Hys", "What a block is divided by.", options=NORMS,
           title="Block normalisation"),
    Real("clip", 0.2, "L2-Hys caps every value at this, then normalises again.", low=CLIPS[0],
         high=CLIPS[1], title="L2-Hys clip", idle=_NO_CLIP),
    Flag("gaussian_weight", True, "Count pixels less towards the edge of a block.",
         title="Gaussian block weight"),
    Choice("epsilon", "opencv", "Add to the norm enough to keep flat blocks faint, or a trace.",
           options=("opencv", "textbook"), title="Normalisation ε"),
)
SCALE_FACTOR = Real("scale_factor", 1.05, "Each level is this many times smaller than the last.",
                    low=1.01, high=2, unit="×", title="Pyramid scale step", usual=(1.02, 1.5),
                    main=True)
STRIDE = Integer("stride", 8, "The step between windows. Whole cells are much the fastest.", low=1,
                 high=64, unit="px", title="Window stride", usual=(2, 32), main=True)
PADDING = Integer("padding", 24, "Mirror the picture outwards, to find objects at its edge.", low=0,
                  high=64, step=4, unit="px", title="Border padding")
SCORE_THRESHOLD = Real("score_threshold", 0.7, "The least SVM margin that counts as a detection.",
                       low=-2, high=6, title="Score threshold", usual=(-1, 3))
MAX_PROPOSALS = Integer("max_proposals", 10_000, "Pass on at most this many windows, the best.",
                        low=1, high=100_000, title="Most candidates", usual=(10, 20000),
                        logarithmic=True)
# fmt: on

PRESETS: dict[str, Settings] = {
    "textbook": {
        "gamma": 1.0,
        "arctangent": "exact",
        "colour_ties": "red",
        "interpolate_bins": False,
        "interpolate_cells": False,
        "gaussian_weight": False,
        "epsilon": "textbook",
    },
    "fast": {"scale_factor": 1.2},
    "thorough": {"scale_factor": 1.03, "stride": 4, "padding": 32},
    "small people": {"scale": 2.0},
}
