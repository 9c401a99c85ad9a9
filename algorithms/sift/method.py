"""SIFT as a graph of steps: those up to `result` describe one picture, the rest match it."""

from algorithms.boxes.result import RESULT
from algorithms.boxes.steps import result_step
from algorithms.pipeline import Method, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP
from algorithms.sift import keypoints, parameters, patches, ransac
from algorithms.sift.descriptors import (
    DESCRIPTORS,
    ORIENTATION,
    assign_orientations,
    describe_keypoints,
    result_without_descriptors,
)
from algorithms.sift.extremum_kernels import settle
from algorithms.sift.keypoints import (
    EXTREMA,
    FILTERING,
    REFINEMENT,
    filter_keypoints,
    find_extrema,
    refine_extrema,
)
from algorithms.sift.matching import MATCHING, NEIGHBOURS, nearest_neighbours, ratio_test
from algorithms.sift.ransac import RANSAC, draw_events, find_homography
from algorithms.sift.reports import report_extrema, report_filtering, report_refinement
from algorithms.sift.scale_space import (
    DIFFERENCES,
    OCTAVES,
    differences_of_gaussians,
    gaussian_octaves,
)
from algorithms.sift.second import SECOND, SECOND_PICTURE, second_view

METHOD = Method(
    "sift",
    "SIFT",
    (
        INPUT_STEP,
        Step(OCTAVES.made_by(gaussian_octaves, INPUT), parameters.OCTAVES),
        Step(DIFFERENCES.made_by(differences_of_gaussians, OCTAVES)),
        Step(EXTREMA.made_by(find_extrema, OCTAVES, DIFFERENCES),
             report=report_extrema, role="candidates", plain=(patches.is_extremum,),
             examined=lambda run: (run[EXTREMA].samples_tested, "sample")),
        Step(REFINEMENT.made_by(refine_extrema, OCTAVES, DIFFERENCES, EXTREMA),
             report=report_refinement,
             plain=(settle, keypoints.derivatives, keypoints.peak_offsets)),
        Step(FILTERING.made_by(filter_keypoints, OCTAVES, REFINEMENT), parameters.FILTERING,
             report=report_filtering),
        Step(ORIENTATION.made_by(assign_orientations, OCTAVES, FILTERING), parameters.ORIENTATION,
             plain=(assign_orientations, patches.orientation_patch, patches.orientation_histogram)),
        Step(DESCRIPTORS.made_by(describe_keypoints, OCTAVES, FILTERING, ORIENTATION),
             parameters.DESCRIPTORS, role="features",
             plain=(patches.descriptor_histogram, describe_keypoints)),
        result_step(DESCRIPTORS),
        Step(SECOND.made_by(second_view, INPUT, SECOND_PICTURE, OCTAVES, FILTERING,
                            ORIENTATION, DESCRIPTORS),
             parameters.SECOND),
        Step(NEIGHBOURS.made_by(nearest_neighbours, DESCRIPTORS, SECOND)),
        Step(MATCHING.made_by(ratio_test, DESCRIPTORS, SECOND, NEIGHBOURS), parameters.MATCHING,
             role="classifier"),
        Step(RANSAC.made_by(find_homography, INPUT, SECOND, MATCHING), parameters.RANSAC,
             events=lambda run: draw_events(run[MATCHING], run[RANSAC]), role="suppression",
             plain=(ransac.draw_hypotheses, find_homography)),
    ),
    shortcuts=(Step(RESULT.made_by(result_without_descriptors, INPUT, FILTERING, ORIENTATION)),),
    presets={
        "Lowe's paper": {"contrast_threshold": 0.09},
        "Fast": {"upscale": False},
        "No ratio test": {"max_ratio": 1.0},
        "Hard viewpoint": {"second_tilt": 60, "second_scale": 0.9},
    },
)  # fmt: skip
