"""SIFT's parameters, by step. The defaults are OpenCV's."""

from algorithms.pipeline import Flag, Idle, Integer, Real
from algorithms.pipeline.picture import INPUT_STEP

CONTRAST = Real("contrast_threshold", 0.04, "Drop peaks whose |D| × layers is lower; white is 1.",
                low=0, high=0.3, step=0.001, title="Contrast threshold", usual=(0, 0.15),
                main=True)  # fmt: skip
EDGE = Real("edge_threshold", 10.0, "Drop peaks whose two curvatures differ by this ratio.", low=1,
            high=100, step=0.5, title="Edge threshold", usual=(1, 30), main=True)  # fmt: skip

OCTAVES = (
    Integer("layers", 3, "Steps in which an octave doubles the blur.", low=1, high=6,
            title="Layers an octave"),
    Real("base_sigma", 1.6, "The blur of an octave's first layer.", low=1, high=3, step=0.05,
         unit="px", title="Base blur σ"),
    Flag("upscale", True, "Double the picture first, to find the smallest keypoints too.",
         title="Double the picture first"),
)  # fmt: skip
FILTERING = (CONTRAST, EDGE)
ORIENTATION = (
    Real("peak_ratio", 0.8, "Peaks this near the highest are directions too.", low=0.1, high=1,
         title="Orientation peak ratio", usual=(0.5, 1)),
)  # fmt: skip
DESCRIPTORS = (
    Real("descriptor_clip", 0.2, "Cap each of the 128 numbers here; 1 never caps.", low=0.02,
         high=1, title="Descriptor clip"),
)  # fmt: skip
_A_FILE = Idle("the second picture is a file", lambda now: now.get("second_picture") is not None)
SECOND = (
    Real("second_rotation", 30.0, "Without a second file: turn the copy clockwise.", low=-180,
         high=180, step=1, unit="°", title="Copy's rotation", idle=_A_FILE),
    Real("second_scale", 0.75, "Without a second file: resize the copy.", low=0.2, high=3,
         step=0.05, unit="×", title="Copy's size", idle=_A_FILE, usual=(0.2, 2)),
    Real("second_tilt", 0.0, "Without a second file: see the copy from one side.", low=-80, high=80,
         step=1, unit="°", title="Copy's tilt", idle=_A_FILE),
    Real("second_gain", 0.8, "Without a second file: dim or brighten the copy.", low=0.1, high=3,
         step=0.05, unit="×", title="Copy's brightness", idle=_A_FILE, usual=(0.1, 2)),
    Real("second_gamma", 1.0, "Without a second file: above 1 deepens the copy's shadows.", low=0.2,
         high=4, step=0.05, title="Copy's gamma", idle=_A_FILE, usual=(0.3, 3)),
    *(parameter for parameter in INPUT_STEP.parameters if parameter.name == "max_side"),
)  # fmt: skip
MATCHING = (
    Real("max_ratio", 0.8, "The nearest distance must be under this share of the second nearest.",
         low=0.1, high=1, title="Ratio test", usual=(0.4, 1), main=True),
)  # fmt: skip
RANSAC = (
    Real("inlier_distance", 3.0, "A match agrees if it lands this near its partner.", low=0.5,
         high=20, step=0.5, unit="px", title="Inlier distance", usual=(0.5, 10), main=True),
    Integer("max_draws", 5000, "Give up after so many draws.", low=1, high=20000,
            title="Most RANSAC draws", usual=(1, 20000), logarithmic=True),
    Integer("min_inliers", 10, "Believe a homography only if matches at so many places agree.",
            low=4, high=100, title="Fewest inliers", usual=(4, 50)),
    Integer("seed", 0, "Picks the random draws.", low=0, high=999, title="Random seed"),
)  # fmt: skip
