"""Models in other programs' formats: voc-release5's MATLAB files, and OpenCV's DPM XML.

These raise ValueError with the cause; `files.py` adds the file's name and checks the numbers.
"""

from pathlib import Path
from types import SimpleNamespace
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from defusedxml import ElementTree

from algorithms.dpm.model import CHANNELS, OCTAVE_CLASSES, Component, Model, mirror
from algorithms.formats.matlab import is_hdf5, read_variables
from algorithms.pipeline import Array

_EDGES = ("x1", "y1", "x2", "y2")


class OtherKind(ValueError):
    """A sound file that holds something which we do not run."""


def read_matlab(path: Path) -> Model:
    """The file holds a grammar. A star model's start symbol has one rule for each component."""
    if is_hdf5(content := path.read_bytes()):
        raise OtherKind("it is in MATLAB's v7.3 format; save it with -v7")
    model = read_variables(content).get("model")
    if not isinstance(model, SimpleNamespace):
        raise OtherKind("it has no structure named `model`")
    if not hasattr(model, "blocks") or not hasattr(model, "rules"):
        raise OtherKind("it is not from voc-release5 (earlier releases have no `blocks`)")
    if getattr(model, "type", "M") != "M":
        raise OtherKind("it is a grammar model, not a mixture of star models")
    rules = _rules(model, model.start)
    predictors = np.atleast_1d(getattr(model, "bboxpred", []))
    components = tuple(
        _matlab_component(model, rule, predictors[index] if index < len(predictors) else None)
        for index, rule in enumerate(rules)
    )
    label = str(getattr(model, "class")).removeprefix("inria")
    return Model(label, components, int(model.sbin), bool(model.features.extra_octave))


def _rules(model: Any, symbol: int) -> Array:
    return np.atleast_1d(model.rules[int(symbol) - 1])


def _block(model: Any, owner: Any) -> Array:
    block = model.blocks[int(owner.blocklabel) - 1]
    return np.reshape(np.asarray(block.w, np.float64), block.shape.astype(int), order="F")


def _matlab_filter(model: Any, symbol: int) -> tuple[Array, Array]:
    """Follow a symbol through its deformation rule to a filter. Give the weights and spring."""
    rules = _rules(model, symbol)
    if len(rules) != 1 or rules[0].type != "D":
        raise OtherKind("its parts are not plain filters on springs")
    terminal = model.symbols[int(rules[0].rhs) - 1]
    if terminal.type != "T":
        raise OtherKind("its parts have parts of their own")
    entry = np.atleast_1d(model.filters)[int(terminal.filter) - 1]
    weights, deformation = _block(model, entry), getattr(rules[0], "def")
    if weights.shape[-1] != CHANNELS:
        raise OtherKind(f"its cells have {weights.shape[-1]} values, not {CHANNELS}")
    spring = _block(model, deformation).ravel() * [1, -1 if deformation.flip else 1, 1, 1]
    return (mirror(weights) if entry.flip else weights), spring


def _matlab_component(model: Any, rule: Any, predictor: Any) -> Component:
    (root, _), *parts = (_matlab_filter(model, symbol) for symbol in np.atleast_1d(rule.rhs))
    anchors = np.array(np.asarray(rule.anchor).tolist(), np.int64).reshape(-1, 3)
    if anchors[0].any() or (anchors[1:, 2] != 1).any():
        raise OtherKind("its parts are not at twice the root's resolution")
    if np.any(rule.shiftwindow) or tuple(rule.detwindow) != root.shape[:2]:
        raise OtherKind("its detection window is not its root filter")
    return _component(
        root,
        [weights for weights, _ in parts],
        anchors[1:, :2],
        np.array([spring for _, spring in parts]),
        float(model.features.bias) * _block(model, rule.offset).item(),
        _block(model, rule.loc).ravel(),
        np.array([getattr(predictor, edge) for edge in _EDGES])
        if hasattr(predictor, "x1")
        else None,
    )


def read_opencv(path: Path) -> Model:
    """OpenCV lists all components' parts in a row, and names no class. Its cascade is not used."""
    storage = ElementTree.parse(path).getroot()
    if storage is None or storage.find("RootFilters") is None:
        raise OtherKind("it has no <RootFilters>, so it is not one of OpenCV's DPM models")
    if (channels := _numbers(_child(storage, "NumFeatures")).item()) != CHANNELS:
        raise OtherKind(f"its cells have {channels:g} values, not {CHANNELS}")
    roots, parts = (
        [_opencv_filter(entry) for entry in _child(storage, tag)]
        for tag in ("RootFilters", "PartFilters")
    )
    anchors, springs, priors = (
        np.array([_numbers(entry) for entry in _child(storage, tag)])
        for tag in ("Anchor", "Deformation", "LocationWeight")
    )
    biases, counts = _numbers(_child(storage, "Bias")), _numbers(_child(storage, "NumParts"))
    if counts.sum() != len(parts):
        raise ValueError(f"<NumParts> adds up to {counts.sum():g}, but it has {len(parts)} parts")
    ends = np.cumsum(counts).astype(int)
    own_parts = [slice(end - int(count), end) for end, count in zip(ends, counts, strict=True)]
    components = tuple(
        _component(root, parts[own], anchors[own], springs[own], bias, prior, None)
        for root, own, bias, prior in zip(roots, own_parts, biases, priors, strict=True)
    )
    label = "person" if "person" in path.stem.lower() else path.stem
    return Model(label, components, int(_numbers(_child(storage, "SBin")).item()))


def _child(parent: Element, tag: str) -> Element:
    if (child := parent.find(tag)) is None:
        raise ValueError(f"<{tag}> is missing")
    return child


def _numbers(element: Element) -> Array:
    return np.array((element.text or "").split(), np.float64)


def _opencv_filter(matrix: Element) -> Array:
    rows, values = (int(_numbers(_child(matrix, tag)).item()) for tag in ("rows", "cols"))
    return _numbers(_child(matrix, "data")).reshape(rows, values // CHANNELS, CHANNELS)


def _component(
    root: Array,
    parts: list[Array],
    anchors: Array,
    springs: Array,
    bias: float,
    scale_prior: Array,
    box_weights: Array | None,
) -> Component:
    if len({part.shape for part in parts}) > 1:
        raise OtherKind("its parts differ in size")
    return Component(
        np.ascontiguousarray(root, np.float32),
        np.ascontiguousarray(parts, np.float32) if parts else Component.rigid(root).parts,
        anchors.reshape(-1, 2).astype(np.int64),
        springs.reshape(-1, 4),
        float(bias),
        scale_prior.reshape(OCTAVE_CLASSES),
        np.zeros((4, 2 * len(parts) + 3)) if box_weights is None else box_weights,
    )
