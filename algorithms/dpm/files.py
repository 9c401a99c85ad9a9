"""Reading any model file, checking it, and our own `.npz` format.

Our format is a model's fields under dotted names, such as `components.0.root`, with `format` and
`version`. It holds arrays only, and is read without pickle.
"""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path

import numpy as np

from algorithms.dpm.model import CHANNELS, OCTAVE_CLASSES, Component, Model, Snapshot
from algorithms.dpm.published import OtherKind, read_matlab, read_opencv
from algorithms.formats.archives import read_arrays, write_arrays
from algorithms.formats.files import MAX_TEXT, naming, require_small
from algorithms.pipeline import Array, InputError, named_arrays

FORMAT, VERSION = "detscope-dpm", 1
LARGEST_ROOT = 64  # cells a side
LARGEST_WEIGHT = 1e6
WEAKEST_SPRING = 1e-9


def read_model(path: Path) -> Model:
    """Read our `.npz`, a voc-release5 `.mat` or OpenCV's XML, whatever the file is called."""
    require_small(path, MAX_TEXT)
    with naming(path), path.open("rb") as file:
        start = file.read(128)
    if not start:
        raise InputError(f"{path}: the file is empty")
    if start.startswith(b"PK"):
        reader = _read_archive
    elif start.startswith(b"MATLAB"):
        reader = read_matlab
    elif b"<" in start[:16]:
        reader = read_opencv
    else:
        raise InputError(f"{path}: not a DPM model (.npz, voc-release5 .mat or OpenCV .xml)")
    try:
        with np.errstate(all="ignore"):
            model = reader(path)
            _check(model)
    except InputError:
        raise
    except OtherKind as error:
        raise InputError(f"{path}: not a DPM model that we run: {error}") from error
    except Exception as error:  # Three parsers and zlib each fail in their own ways.
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{path}: the model is damaged ({' '.join(cause.split())[:120]})"
        ) from error
    return model


def write_model(model: Model, path: Path) -> None:
    write_arrays(path, {**named_arrays(model), "format": FORMAT, "version": VERSION})


def _read_archive(path: Path) -> Model:
    arrays = read_arrays(path)
    if str(arrays.get("format")) != FORMAT:
        raise OtherKind("it was not written by `detscope train dpm`")
    if arrays["version"] != VERSION:
        raise OtherKind(f"it has format version {arrays['version']}, and we read {VERSION}")
    snapshots = tuple(
        Snapshot(
            str(arrays[f"{name}.title"]),
            _components(arrays, f"{name}.components"),
            int(arrays[f"{name}.positives"]),
            int(arrays[f"{name}.negatives"]),
        )
        for name in _numbered(arrays, "snapshots")
    )
    return Model(
        str(arrays["label"]),
        _components(arrays, "components"),
        int(arrays["cell_size"]),
        bool(arrays["extra_octave"]),
        snapshots,
    )


def _numbered(arrays: Mapping[str, Array], prefix: str) -> list[str]:
    inside = (name.removeprefix(f"{prefix}.") for name in arrays if name.startswith(f"{prefix}."))
    return [f"{prefix}.{index}" for index in range(len({name.split(".")[0] for name in inside}))]


def _components(arrays: Mapping[str, Array], prefix: str) -> tuple[Component, ...]:
    return tuple(
        Component(
            arrays[f"{name}.root"].astype(np.float32),
            arrays[f"{name}.parts"].astype(np.float32),
            arrays[f"{name}.anchors"].astype(np.int64),
            arrays[f"{name}.springs"].astype(np.float64),
            float(arrays[f"{name}.bias"]),
            arrays[f"{name}.scale_prior"].astype(np.float64),
            arrays[f"{name}.box_weights"].astype(np.float64),
        )
        for name in _numbered(arrays, prefix)
    )


def _check(model: Model) -> None:
    """Refuse whatever the kernels could not index with."""
    if model.cell_size not in range(4, 65, 4 if model.extra_octave else 2):
        raise OtherKind(f"its cells of {model.cell_size} pixels cannot be halved for the parts")
    for components in (model.components, *(past.components for past in model.snapshots)):
        if not components:
            raise ValueError("it has no components")
        if len({component.parts.shape for component in components}) > 1:
            raise OtherKind("its components differ in the number or size of their parts")
        for component in components:
            _check_component(component)
    sizes = {tuple(component.size) for component in model.components}
    if any(tuple(each.size) not in sizes for past in model.snapshots for each in past.components):
        raise ValueError("its snapshots are of other root filters")


def _check_component(component: Component) -> None:
    count = len(component.parts)
    shapes = {
        "root": (*component.root.shape[:2], CHANNELS),
        "parts": (*component.parts.shape[:3], CHANNELS),
        "anchors": (count, 2),
        "springs": (count, 4),
        "bias": (),
        "scale_prior": (OCTAVE_CLASSES,),
        "box_weights": (4, 2 * count + 3),
    }
    for field in fields(component):
        values = np.asarray(getattr(component, field.name))
        if values.shape != shapes[field.name]:
            raise ValueError(f"{field.name} has shape {values.shape}, not {shapes[field.name]}")
        if not (np.abs(values.astype(np.float64)) < LARGEST_WEIGHT).all():
            raise ValueError(f"{field.name} holds numbers that are huge or not finite")
    if component.size.min() < 2 or component.size.max() > LARGEST_ROOT:
        raise OtherKind(f"a root filter is not from 2 to {LARGEST_ROOT} cells a side")
    if component.part_size.min() < 1 or (component.part_size > 2 * component.size).any():
        raise ValueError("a part is empty, or larger than its root")
    if np.abs(component.anchors).max(initial=0) > 4 * LARGEST_ROOT:
        raise ValueError("an anchor lies far from its root")
    if (component.springs[:, ::2] < WEAKEST_SPRING).any():
        raise ValueError("a spring does not pull its part back")
