"""A Darknet model: a cfg, its weights and its class names, found from either of the first two."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from algorithms.formats.files import naming, read_bytes
from algorithms.formats.text import numbered_lines, tidy
from algorithms.formats.voc import VOC_CLASSES
from algorithms.networks.coco_classes import COCO_CLASSES
from algorithms.networks.runtime import open_session
from algorithms.one_stage.darknet.cfg import Section, read_cfg
from algorithms.one_stage.darknet.dense import run_dense
from algorithms.one_stage.darknet.plan import (
    OUTPUTS,
    Plan,
    Planned,
    first_dense,
    own_size,
    plan_network,
)
from algorithms.pipeline import Array, InputError
from algorithms.pipeline.clock import pause_clock, resume_clock
from algorithms.pipeline.picture import to_grey

SUFFIXES = (".cfg", ".weights")
MAX_WEIGHTS = 1200 * 10**6  # bytes. YOLOv1 in full has from 790 to 1,090 MB.
_SAVED_AS = ("", "_best", "_final", "_last")  # What Darknet's training adds to the cfg's name.
_USUAL_NAMES = {len(names): tuple(names) for names in (COCO_CLASSES, VOC_CLASSES)}


@dataclass(frozen=True, eq=False)
class Darknet:
    sections: tuple[Section, ...]
    weights: Array  # float32, layer after layer
    labels: tuple[str, ...]

    @property
    def last_layer(self) -> str:
        """The kind of its outputs, which tells its version."""
        return [section.kind for section in self.sections if section.kind in OUTPUTS][-1]


def read_darknet(path: Path) -> Darknet:
    cfg, weights = _pair(path)
    sections = read_cfg(cfg)
    plan = plan_network(sections, own_size(sections))
    classes = next(read.classes for layer in plan if (read := layer.output or layer.cells))
    values = _read_weights(weights, cfg, sum(layer.weight_count for layer in plan))
    return Darknet(sections, values, _read_names(cfg, classes))


def contents(path: Path) -> dict[str, bytes]:
    """Give, by name, the files that make this model again when put in a folder of their own."""
    cfg, weights = _pair(path)
    names = "\n".join(read_darknet(path).labels).encode()
    with naming(path):
        files = {each.name: each.read_bytes() for each in (cfg, weights)}
    return files | {cfg.with_suffix(".names").name: names}


@lru_cache(maxsize=2)
def planned(model: Darknet, size: tuple[int, int]) -> list[Planned]:
    return plan_network(model.sections, size)


def run_darknet(
    model: Darknet, image: Array, with_routes: bool = False
) -> tuple[list[Array], list[tuple[Array, Array]]]:
    """Give what reaches each output layer, as (rows, cols, channels), for an RGB picture.

    `with_routes` also gives each upsampled map, with the earlier one that a route joins to it.
    """
    size = image.shape[1], image.shape[0]
    plan = planned(model, size)
    planes = to_grey(image)[None] if plan[0].shape[0] == 1 else image.transpose(2, 0, 1)
    picture = np.ascontiguousarray(planes)[None] * np.float32(1 / 255)
    dense = first_dense(plan)
    ends = [index for index, layer in enumerate(plan) if layer.output] or [dense - 1]
    joined = _upsampled_routes(plan) if with_routes else []
    pause_clock()  # Building the graph, once, is no part of a step's time.
    session = _session(model, size, (*ends, *joined))
    resume_clock()
    maps = [batch[0] for batch in session.run(None, {"picture": picture})]
    outputs, routes = maps[: len(ends)], maps[len(ends) :]
    if dense < len(plan):
        used = sum(layer.weight_count for layer in plan[:dense])
        outputs = [run_dense(plan[dense:], model.weights[used:], outputs[0])]
    return outputs, list(zip(routes[::2], routes[1::2], strict=True))


def _upsampled_routes(plan: Plan) -> list[int]:
    """Give the sources of each route that joins two maps of which one is upsampled, that first."""
    sources = []
    for layer in plan:
        upsampled = [index for index in layer.sources if plan[index].kind == "upsample"]
        others = [index for index in layer.sources if index not in upsampled]
        if layer.kind == "route" and len(upsampled) == len(others) == 1:
            sources += upsampled + others
    return sources


@lru_cache(maxsize=2)
def _session(model: Darknet, size: tuple[int, int], wanted: tuple[int, ...]) -> Any:
    from algorithms.one_stage.darknet.graph import darknet_graph

    return open_session(darknet_graph(planned(model, size), model.weights, wanted), fixed_size=True)


def _pair(path: Path) -> tuple[Path, Path]:
    """Look for the other file beside this one, and where Darknet's own folders have it."""
    is_cfg, here = path.suffix.lower() == ".cfg", path.absolute().parent
    if is_cfg:
        names = [f"{path.stem}{ending}.weights" for ending in _SAVED_AS]
        folders = [path.parent, here.parent, here.parent / "backup"]
    else:
        names = [f"{stem}.cfg" for stem in (path.stem, path.stem.rpartition("_")[0])]
        folders = [path.parent, here / "cfg", here.parent / "cfg"]
    for other in (folder / name for folder in folders for name in names):
        if other.is_file():
            return (path, other) if is_cfg else (other, path)
    raise InputError(f"{path}: a Darknet model is two files; put {names[0]} beside this one")


def _read_weights(path: Path, cfg: Path, count: int) -> Array:
    """The header is three version numbers, then the pictures seen: in 8 bytes from version 0.2."""
    content = read_bytes(path, MAX_WEIGHTS)
    major, minor = map(int, np.frombuffer(content[:8].ljust(8, b"\0"), "<i4"))
    if not (0 <= major < 1000 and 0 <= minor < 1000):
        raise InputError(f"{path}: not Darknet weights: it does not start with their version")
    header = 20 if 10 * major + minor >= 2 else 16
    if len(content) != (needed := header + 4 * count):
        fault = "are truncated, or do not fit" if len(content) < needed else "do not fit"
        raise InputError(
            f"{path}: the weights {fault} {cfg.name}: it needs {needed} bytes, and the file has "
            f"{len(content)}"
        )
    values = np.frombuffer(content, "<f4", offset=header)
    if values.size and not np.isfinite([values.min(), values.max()]).all():
        raise InputError(f"{path}: some weights are not finite numbers")
    return values


def _read_names(cfg: Path, classes: int) -> tuple[str, ...]:
    """Take the cfg's own .names file, or else the one nearby that has as many names."""

    def names_in(path: Path) -> tuple[str, ...]:
        return tuple(tidy(line) for _, line in numbered_lines(path))

    if (own := cfg.with_suffix(".names")).is_file():
        if len(names := names_in(own)) != classes:
            raise InputError(f"{own}: has {len(names)} names, but {cfg.name} has {classes} classes")
        return names
    for folder in (cfg.parent, cfg.absolute().parent.parent / "data"):
        nearby = {path.name: names_in(path) for path in sorted(folder.glob("[!.]*.names"))}
        fitting = {name: names for name, names in nearby.items() if len(names) == classes}
        if len(set(fitting.values())) > 1:
            raise InputError(
                f"{cfg}: {' and '.join(fitting)} both fit it; call the right one {own.name}"
            )
        if fitting:
            return next(iter(fitting.values()))
    return _USUAL_NAMES.get(classes) or tuple(map(str, range(classes)))
