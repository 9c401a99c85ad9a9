"""Selective search as steps, for its own method and for the detectors that start from it."""

from algorithms.pipeline import Array, Choice, Integer, Real, Step
from algorithms.pipeline.picture import INPUT, Input
from algorithms.proposals.histograms import (
    HISTOGRAMS,
    describe_regions,
    pixel_bins,
    region_histograms,
)
from algorithms.proposals.kernels import join_pixels
from algorithms.proposals.merging import MERGES, merge_events, merge_regions, similarities
from algorithms.proposals.ranking import PROPOSALS, RANKING, best_proposals, rank_regions
from algorithms.proposals.reports import merges_report, proposals_report, ranking_report
from algorithms.proposals.segments import SEGMENTS, segment_picture, sorted_edges

# fmt: off
_SEGMENTS = (
    Choice("colour_spaces", "hsv+lab+rgi", "Search once in each of these colour spaces.",
           options=("hsv", "lab", "rgi", "hue", "grey", "rgb",
                    "hsv+lab", "hsv+lab+rgi", "hsv+lab+rgi+hue+grey"),
           title="Colour spaces"),
    Integer("segment_scale", 50, "The paper's k: larger gives fewer, larger first regions.", low=20,
            high=1000, step=10, title="Segment size k", usual=(20, 400), main=True),
    Integer("scales", 3, "Search at this many scales, each twice the last.", low=1, high=4,
            title="Segmentation scales"),
    Real("smoothing", 0.8, "σ of the blur before segmenting.", low=0, high=5, step=0.1, unit="px",
         title="Smoothing σ", usual=(0, 3)),
    Integer("segment_side", 400, "Segment a copy whose longer side is at most this.", low=100,
            high=800, step=20, unit="px", title="Segmented picture size"),
)
_MERGES = (
    Real("colour_weight", 1.0, "Prefer to merge regions of like colour.", low=0, high=3,
         title="Colour similarity"),
    Real("texture_weight", 1.0, "Prefer to merge regions of like texture.", low=0, high=3,
         title="Texture similarity"),
    Real("size_weight", 1.0, "Prefer to merge small regions.", low=0, high=3,
         title="Size similarity"),
    Real("fill_weight", 1.0, "Prefer to merge regions that fill their common box.", low=0, high=3,
         title="Fill similarity"),
    Integer("mixes", 4, "How many of: all four similarities, all but colour, fill, size.", low=1,
            high=4, title="Similarity mixes"),
)
_RANKING = (
    Integer("min_side", 16, "Drop boxes narrower than this in the segmented copy.", low=1, high=100,
            unit="px", title="Smallest box side", usual=(1, 60)),
    Real("duplicate_iou", 0.75, "Drop a box that overlaps an earlier one by more.", low=0.3, high=1,
         title="Duplicate overlap (IoU)"),
)
# fmt: on


def search_steps(default: int, most: int) -> tuple[Step, ...]:
    """The steps from `input` to `proposals`. The numbers are those of `max_proposals`."""
    count = Integer(
        "max_proposals",
        default,
        "Keep this many boxes, the first.",
        low=1,
        high=most,
        title="Most proposals",
        main=True,
    )
    return (
        Step(
            SEGMENTS.made_by(segment_picture, INPUT), _SEGMENTS, plain=(join_pixels, sorted_edges)
        ),
        Step(HISTOGRAMS.made_by(region_histograms, SEGMENTS), plain=(pixel_bins, describe_regions)),
        Step(
            MERGES.made_by(merge_regions, SEGMENTS, HISTOGRAMS),
            _MERGES,
            report=merges_report,
            events=lambda run: merge_events(run[MERGES]),
            plain=(similarities,),
        ),
        Step(
            RANKING.made_by(rank_regions, SEGMENTS, MERGES),
            _RANKING,
            report=ranking_report,
            examined=lambda run: (run[RANKING].regions, "region"),
        ),
        Step(
            PROPOSALS.made_by(best_proposals, RANKING),
            (count,),
            report=proposals_report,
            role="candidates",
        ),
    )


def selective_search(prepared: Input) -> Array:
    """Give the whole ranking, with the default settings, as (n, 4) boxes."""
    segments = segment_picture(prepared)
    return rank_regions(segments, merge_regions(segments, region_histograms(segments))).boxes
