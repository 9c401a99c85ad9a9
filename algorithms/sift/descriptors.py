"""A direction for each keypoint (section 5), and 128 numbers measured from it (section 6).

Angles are radians, clockwise from +x, as y points down. A descriptor's cells run left to right
and top to bottom in the turned patch, whose +x is the keypoint's direction. Its bins run
anticlockwise from there, as OpenCV's do, so 512 times ours can be matched against OpenCV's.
"""

from dataclasses import dataclass

import numpy as np

from algorithms.boxes import Candidates, Detections
from algorithms.boxes.result import Result, final_detections
from algorithms.pipeline import Array, Key, parallel_map
from algorithms.pipeline.picture import Input
from algorithms.sift import kernels
from algorithms.sift.kernels import BINS, CELLS, ORIENTATION_BINS
from algorithms.sift.keypoints import Filtering
from algorithms.sift.points import Points, by_octave
from algorithms.sift.scale_space import Octaves

SMOOTHING = np.array([1, 4, 6, 4, 1], np.float32) / 16
BATCH = 128  # Keypoints that a thread takes at a time.


@dataclass(frozen=True)
class Orientation:
    points: Points  # (m) a keypoint appears once for each of its directions
    angles: Array  # (m,)
    owners: Array  # (m,) its index among the filtering step's k keypoints
    histograms: Array  # (k, 36) smoothed; bin b is centred on b · 10°
    peak_ratio: float


@dataclass(frozen=True)
class Descriptors(Candidates):
    """`detections` has a box for each oriented keypoint, scoring its contrast."""

    points: Points  # (m)
    angles: Array  # (m,)
    unclipped: Array  # (m, 128) float32, of length 1
    vectors: Array  # (m, 128) float32: clipped, and of length 1 again
    descriptor_clip: float


ORIENTATION = Key[Orientation]("orientation")
DESCRIPTORS = Key[Descriptors]("descriptors")


def assign_orientations(
    octaves: Octaves, filtering: Filtering, *, peak_ratio: float = 0.8
) -> Orientation:
    """Let the gradients around each keypoint vote. Every peak near the highest is a direction."""
    points = filtering.points
    votes = np.zeros((len(points), ORIENTATION_BINS), np.float32)
    sigmas = points.sigmas / octaves.spacings[points.samples[:, 0]]

    def vote(batch: tuple[int, slice]) -> None:
        stack, rows = octaves.images[batch[0]].kept, batch[1]
        kernels.orientation_histograms(stack, points.samples[rows], sigmas[rows], votes[rows])

    parallel_map(vote, by_octave(points.samples, BATCH))
    histograms = smooth_circularly(votes)
    before, after = np.roll(histograms, 1, axis=1), np.roll(histograms, -1, axis=1)
    high_enough = histograms >= peak_ratio * histograms.max(axis=1, keepdims=True)
    peaks = (histograms > before) & (histograms >= after) & high_enough
    owners, bins = np.nonzero(peaks)
    # A parabola through the peak and its two neighbours places it between the bins.
    left, top, right = before[peaks], histograms[peaks], after[peaks]
    shift = 0.5 * (left - right) / ((left - top) + (right - top))
    angles = (bins + shift) % ORIENTATION_BINS * (2 * np.pi / ORIENTATION_BINS)
    return Orientation(points[owners], angles, owners, histograms, peak_ratio)


def describe_keypoints(
    octaves: Octaves, filtering: Filtering, oriented: Orientation, *, descriptor_clip: float = 0.2
) -> Descriptors:
    """Histogram the gradients in a 4x4 grid that is turned and scaled with the keypoint."""
    points, angles = oriented.points, oriented.angles
    votes = np.zeros((len(points), CELLS, CELLS, BINS), np.float32)
    sigmas = points.sigmas / octaves.spacings[points.samples[:, 0]]

    def vote(batch: tuple[int, slice]) -> None:
        stack, rows = octaves.images[batch[0]].kept, batch[1]
        samples = points.samples[rows]
        kernels.descriptor_histograms(stack, samples, sigmas[rows], angles[rows], votes[rows])

    parallel_map(vote, by_octave(points.samples, BATCH))
    # Unit length removes contrast; the clip keeps a few harsh edges from deciding a match.
    unclipped = _unit_length(votes.reshape(-1, CELLS * CELLS * BINS))
    vectors = _unit_length(np.minimum(unclipped, descriptor_clip))
    boxes = keypoint_boxes(filtering, oriented)
    return Descriptors(boxes, points, angles, unclipped, vectors, descriptor_clip)


def keypoint_boxes(filtering: Filtering, oriented: Orientation) -> Detections:
    contrasts = filtering.contrasts[filtering.kept[oriented.owners]]
    return Detections.of(oriented.points.boxes, contrasts, "keypoint")


def result_without_descriptors(
    prepared: Input, filtering: Filtering, oriented: Orientation
) -> Result:
    return final_detections(prepared, Candidates(keypoint_boxes(filtering, oriented)))


def smooth_circularly(votes: Array) -> Array:
    shifted = [np.roll(votes, shift, axis=-1) for shift in range(-2, 3)]
    return np.einsum("s,s...->...", SMOOTHING, np.stack(shifted))


def _unit_length(vectors: Array) -> Array:
    lengths = np.sqrt(np.einsum("nd,nd->n", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[:, None]
