"""SSD, RetinaNet and DETR, each beside its bare network."""

from functools import partial

from algorithms.networks.backbone import run_backbone
from algorithms.networks.features import STAGES
from algorithms.one_stage.retinanet import head as retinanet
from algorithms.one_stage.ssd import head as ssd
from algorithms.pipeline import Cache, Run, Source
from algorithms.registry import get_method
from tests.benchmarks.harness import Ratio, side_by_side, vga_picture


def detect(method, sources):
    run = Run(method, sources, cache=Cache(0))
    run["result"]
    return run


def bare(run):
    """From the resized picture to the raw outputs; for DETR, the backbone alone."""
    name, model = run.method.name, run["model"]
    batches = run_backbone(model.backbone, run["features"].image[None], STAGES)
    if name == "detr":
        return batches
    head = ssd if name == "ssd" else retinanet
    maps = head.feature_maps(
        model.weights, {s: batch[0] for s, batch in zip(STAGES, batches, strict=True)}
    )
    return [head.predict(model.weights, level, values) for level, values in enumerate(maps)]


def lower_threshold(run):
    return run.changed({"score_threshold": 0.2})["result"]


def measure():
    picture = Source.of(vga_picture())
    for name in ("ssd", "retinanet", "detr"):
        method = get_method(name)
        whole = partial(detect, method, {"picture": picture, "model": method.models.load()})
        run = whole()
        beside, target = ("its backbone", 1.6) if name == "detr" else ("its bare network", 1.3)
        times = side_by_side(whole, partial(bare, run), repeats=7)
        yield Ratio(f"{method.title}, 640x480", beside, *times, target)
        times = side_by_side(partial(lower_threshold, run), whole, repeats=3)
        yield Ratio(f"{method.title}, a change of threshold", "the whole detection", *times, 0.05)
