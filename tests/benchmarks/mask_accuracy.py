"""Mask R-CNN's mean mask IoU, given the true boxes, on the pictures that training held out.

python -m tests.benchmarks.mask_accuracy VOCdevkit/VOC2007 [MODEL]
"""

import sys

import numpy as np

from algorithms.boxes import Candidates, Detections
from algorithms.formats.datasets import read_dataset
from algorithms.formats.pictures import read_picture
from algorithms.pipeline import Cache, Run
from algorithms.two_stage.mask_rcnn import METHOD
from algorithms.two_stage.masks import predict_masks, stretch_mask
from algorithms.two_stage.training.outlines import held_out, mask_iou, read_outlines

HOLD_OUT = 5


def main(folder, name=None):
    model, ious = METHOD.models.load(name), []
    examples = held_out(read_dataset(folder, "trainval:learnt").examples, HOLD_OUT)
    for example in examples:
        run = Run(METHOD, {"picture": read_picture(example.picture), "model": model}, {}, Cache(0))
        outlines = read_outlines(example)
        truth = example.truth[outlines.objects]
        given = Candidates(Detections.of(truth.boxes, 1, truth.labels))
        masks = predict_masks(run["features"], run["shared_map"], given, model.value)
        for small, box, number in zip(
            masks.probabilities, truth.boxes, outlines.numbers, strict=True
        ):
            pasted = (stretch_mask(one, box, run["input"].size) for one in (small, 1 + 0 * small))
            ious.append([mask_iou(one >= 0.5, outlines, number) for one in pasted])
    ours, filled = np.mean(ious, axis=0)
    print(
        f"{len(ious)} objects in {len(examples)} pictures: {ours:.3f}; a filled box: {filled:.3f}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
