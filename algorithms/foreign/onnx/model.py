"""An ONNX file as a method's model."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self
from weakref import WeakKeyDictionary, WeakValueDictionary

from algorithms.evaluation.labels import pair_labels
from algorithms.foreign.onnx.files import read_graph
from algorithms.foreign.onnx.layouts import LAYOUTS
from algorithms.foreign.onnx.memory import cached_reading, recall, remember_names
from algorithms.foreign.onnx.names import KNOWN, Names, label_table, names_in, numbered
from algorithms.foreign.onnx.network import Network
from algorithms.foreign.onnx.reading import AUTO, Reading
from algorithms.foreign.onnx.working_out import Unreadable
from algorithms.formats.class_lists import MOST_CLASSES, read_class_list
from algorithms.formats.truth import Dataset
from algorithms.pipeline import InputError, Key, Models, Value

# A file that is loaded twice is one network, so that its runs share their work.
_networks: WeakValueDictionary[tuple[Path, str], Network] = WeakValueDictionary()
_readings: WeakKeyDictionary[Network, dict[str, Reading | str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class OnnxModel:
    network: Network
    names: Names = field(default_factory=dict)  # As listed, which `names.numbered` pairs with ids.
    names_from: str = ""  # Such as "its metadata", or a file's name.
    remembered: Mapping[str, str] = field(default_factory=dict)  # The user's choices for this file.

    def reading(self, layout: str = AUTO) -> Reading:
        """Give what was worked out, for a named layout or for the one that was found."""
        known = _readings.setdefault(self.network, {})
        if layout not in known:
            try:
                known[layout] = cached_reading(self.network, layout)
            except Unreadable as error:
                if not error.possible:
                    raise
                known[layout] = str(error)
        if isinstance(reading := known[layout], str):
            raise InputError(reading)
        return reading

    @cached_property
    def usual_reading(self) -> Reading | None:
        """None if the layout has yet to be named."""
        try:
            return self.reading(self.remembered.get("layout", AUTO))
        except Unreadable:
            raise
        except InputError:
            if not _readings[self.network]:
                raise
            return None

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Empty if neither their names nor their number is known."""
        if self.usual_reading is None or (self.usual_reading.open_ended and not self.names):
            return tuple(self.names.values())
        return self.labels_for(self.usual_reading)[0]

    @cached_property
    def own_settings(self) -> dict[str, Value]:
        if (reading := self.usual_reading) is None:
            return {}
        return {**_thresholds(reading), **self.remembered}

    def implied_by(self, settings: Mapping[str, object]) -> dict[str, Value]:
        """Give the thresholds that go with the layout in `settings`, if there is one that fits."""
        if (layout := str(settings.get("layout")).strip().lower()) in (AUTO, *LAYOUTS):
            with suppress(InputError):  # The step that reads the outputs says why not.
                return _thresholds(self.reading(layout))
        return {}

    def labels_for(self, reading: Reading) -> tuple[tuple[str, ...], str]:
        """Give a name for each class id, and a sentence on where they come from."""
        if self.names and (names := numbered(self.names, reading)):
            return label_table(names, reading.class_count), f"From {self.names_from}."
        if reading.recognised:
            why = f"In the trial pictures it numbers the objects as {reading.recognised}."
            if len(KNOWN[reading.recognised]) == 1:
                why = f"In the trial pictures it finds {reading.recognised}."
            return label_table(KNOWN[reading.recognised], reading.class_count), why
        return label_table({}, reading.class_count), "It has none; give them with --model-names."

    def named_from(self, file: Path) -> Self:
        """Take the class names from a list with one on each line, or from a data.yaml."""
        names = {int(number): name for number, name in read_class_list(file).names.items()}
        reading = self.usual_reading
        if max(names) >= MOST_CLASSES or (reading and numbered(names, reading) is None):
            count = reading.class_count if reading else "fewer"
            raise InputError(
                f"{file}: it lists {len(names)} classes, but {self.network.path} has {count}"
            )
        return replace(self, names=names, names_from=file.name)

    def named_by(self, dataset: Dataset) -> Self:
        """A model without names of its own takes those of the data set, if it lists its classes."""
        reading = self.usual_reading
        recognised = bool(reading and reading.recognised)
        if (
            self.names
            or not dataset.labels
            or (recognised and pair_labels(self.labels, dataset.labels))
        ):
            return self
        lists = {tuple(each.names.values()) for each in dataset.class_lists if each.names}
        if not lists and len(dataset.labels) == 1:
            lists = {dataset.labels}
        if reading:
            count = reading.class_count - reading.first_id
            lists = {
                each
                for each in lists
                if len(each) == count or (reading.open_ended and len(each) > count)
            }
        if len(lists) == 1:
            return replace(self, names=dict(enumerate(lists.pop())), names_from="the data set")
        if recognised or len(self.labels) == 1 or pair_labels(self.labels, dataset.labels):
            return self
        raise InputError(
            f"{self.network.path}: its classes have no names, and {dataset.path} does not list "
            "them in order; give them with --model-names"
        )

    def remember_names(self) -> None:
        """Have this file open with these class names from now on."""
        remember_names(self.network, self.names)


MODEL = Key[OnnxModel]("model")


def _thresholds(reading: Reading) -> dict[str, Value]:
    return {
        "score_threshold": reading.family.score_threshold,
        "iou_threshold": reading.family.iou_threshold if reading.needs_nms else 1.0,
    }


def open_network(path: Path) -> Network:
    model, digest = read_graph(path)
    network = _networks.get((path, digest)) or Network(path, model, digest)
    _networks[path, digest] = network
    return network


def read_model(path: Path) -> OnnxModel:
    """Load a file, and work out how to read it unless that has been done before."""
    network = open_network(path)
    kept = recall(network)
    names, origin = kept.names, "the list that you gave for this file"
    if not names:
        names, origin = names_in(network.metadata), "its metadata"
    model = OnnxModel(network, names, origin, kept.choices)
    _ = model.usual_reading  # What is no detector is refused now, and not at the first picture.
    return model


def _contents(path: Path) -> dict[str, bytes]:
    """One file that holds the external weights, and the names that the user gave."""
    network = open_network(path)
    content = network.model.SerializeToString()
    if names := recall(network).names:
        addition = type(network.model)()  # Messages that are joined are merged.
        addition.metadata_props.add(key="names", value=json.dumps(names))
        content += addition.SerializeToString()
    return {path.name: content}


MODELS = Models("", lambda: (), read_model, (".onnx",), _contents, OnnxModel.named_from)
