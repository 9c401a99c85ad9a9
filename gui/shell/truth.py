"""The open picture's ground truth: found beside it, loaded from a file, or drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from algorithms.boxes import Detections
from algorithms.formats.editing import shared_objects
from algorithms.formats.samples import is_sample, is_sample_set, sample_truth
from algorithms.formats.truth import Place, Truth
from algorithms.pipeline import Array, InputError
from gui.shell.dialogs import choose_destination, choose_file, confirm, file_filter
from gui.shell.workers import Workers
from gui.state.picture import BoxesBefore, Drawn, OpenPicture, PictureKey

Basis = dict[Path, Truth]  # What a picture's annotation held when the drawing began.


@dataclass(frozen=True)
class Found:
    """What a worker has read."""

    place: Place | None = None
    truth: Truth | None = None
    problems: Sequence[str] = ()  # One for each object that could not be read.


class GroundTruth(QObject):
    """Steps get it as the source `truth`. Drawn boxes wait here, by picture, until saved."""

    changed = Signal(object)  # The boxes that count, as `Detections`, or None.
    editing = Signal(object)  # `BoxesBefore`, for undo
    saved = Signal()
    message, status = Signal(str), Signal(str)
    picture: OpenPicture  # Set by the workspace.

    def __init__(self, workers: Workers) -> None:
        super().__init__(workers)
        self.value: Truth | None = None
        self.unsaved: dict[PictureKey, tuple[Drawn, Truth]] = {}
        self._on_disk = [Truth.of()]  # States of this picture's boxes that need no saving.
        # For the open picture and the unsaved ones: where each one's boxes are from, and what each
        # such file held then. Saving writes only the difference.
        self._places: dict[PictureKey, Place | None] = {}
        self._as_read: dict[tuple[PictureKey, Path], Truth] = {}
        self._channel = workers.background()

    def look_up(self) -> None:
        """Call when the picture has changed."""
        self.value = None
        self._places = {key: own for key, own in self._places.items() if key in self.unsaved}
        self._as_read = {at: own for at, own in self._as_read.items() if at[0] in self.unsaved}
        self.show(None)
        picture = self.picture
        if picture.path and is_sample(picture.path):
            self.show(sample_truth(picture.path))
        elif picture.chosen and (path := picture.path):
            self._channel.submit(lambda: _read(path), self._show_found)

    def show(self, truth: Truth | None, place: Place | None = None) -> None:
        """Boxes that were drawn on this picture, and are not saved yet, come first."""
        if self.key not in self.unsaved:
            self._places[self.key] = place
            if place:
                self._as_read[self.key, place.file] = truth or Truth.of()
        self._on_disk = [truth or Truth.of()]
        self._hand_over(self.unsaved[self.key][1] if self.key in self.unsaved else truth)

    def show_exactly(self, truth: Truth | None) -> None:
        """For a scene. Boxes that were drawn since stay unsaved, and undo brings them back."""
        self.show(truth)
        if self.edited and not (self.value or Truth.of()).equals(truth or Truth.of()):
            self.editing.emit(self.state)
        self._hand_over(truth)

    def ask_to_load(self, parent: QWidget) -> None:
        title = "Load ground truth"
        question = "Loading replaces the boxes that you drew, which are not saved."
        if self.edited and not confirm(parent, title, question, "Replace"):
            return
        kinds = file_filter("Annotations", (".xml", ".json", ".txt"))
        if path := choose_file(parent, title, kinds):
            self.load(path)

    def load(self, annotation: Path) -> None:
        picture = self.picture
        size = picture.source.pixels.shape[1::-1]

        def replace_drawn(found: Found) -> None:
            assert found.place and found.truth is not None
            self._on_disk.append(found.truth)
            self._as_read[self.key, found.place.file] = found.truth
            self.editing.emit(self.state)
            self.restore(found.truth, found.place)
            self._tell(found.problems)

        path = picture.path or Path(picture.source.name)
        self._channel.submit(lambda: _read(path, annotation, size), replace_drawn)

    def add(self, box: Array, label: str) -> None:
        old = self.value or Truth.of()
        new = vars(Truth.of(box, label))
        columns = {name: np.concatenate([column, new[name]]) for name, column in vars(old).items()}
        self._edit(Truth(**columns))

    def remove(self, index: int) -> None:
        assert self.value
        self._edit(self.value[np.arange(len(self.value)) != index])

    def save(self, parent: QWidget) -> None:
        self._save(self.key, self.picture.drawn, self.value or Truth.of(), parent)
        self.saved.emit()

    def save_all(self, parent: QWidget) -> bool:
        for key, (drawn, truth) in list(self.unsaved.items()):
            self._save(key, drawn, truth, parent)
        return not self.unsaved

    def basis(self, key: PictureKey) -> Basis:
        place = self._places.get(key)
        if place:
            return {at[1]: own for at, own in self._as_read.items() if at == (key, place.file)}
        return {at[1]: own for at, own in self._as_read.items() if at[0] == key}

    def take_back(self, key: PictureKey, drawn: Drawn, truth: Truth, basis: Basis) -> None:
        """For boxes that another window left unsaved."""
        self.unsaved[key] = drawn, truth
        self._as_read |= {(key, file): own for file, own in basis.items()}

    def restore(self, truth: Truth | None, place: Place | None) -> None:
        """Undo or redo."""
        self._places[self.key] = place
        self.unsaved.pop(self.key, None)
        boxes = truth or Truth.of()
        if not any(map(boxes.equals, self._on_disk)):
            self.unsaved[self.key] = self.picture.drawn, boxes
        self._hand_over(truth)

    @property
    def edited(self) -> bool:
        return self.key in self.unsaved and self.unsaved[self.key][1].equals(
            self.value or Truth.of()
        )

    @property
    def key(self) -> PictureKey:
        return self.picture.key

    @property
    def state(self) -> BoxesBefore:
        return BoxesBefore(self.key, self.value, self._places.get(self.key))

    def _edit(self, truth: Truth) -> None:
        self.editing.emit(self.state)
        self.restore(truth, self._places.get(self.key))

    def _show_found(self, found: Found) -> None:
        if found.place and found.truth and self.key in self.unsaved:
            # These were drawn before the file was read, so nothing of it has been removed.
            seen = shared_objects(found.truth, self.unsaved[self.key][1])
            self._as_read.setdefault((self.key, found.place.file), seen)
        self.show(found.truth, found.place)
        self._tell(found.problems)

    def _tell(self, problems: Sequence[str]) -> None:
        if problems:
            which = "That object is" if len(problems) == 1 else f"{len(problems)} such objects are"
            self.message.emit(f"{problems[0]}. {which} not shown, nor lost by saving.")

    def _hand_over(self, truth: Truth | None) -> None:
        self._channel.cancel()
        if truth is not self.value:
            self.value = truth
            counted = None if truth is None else truth[~truth.ignored]
            boxes = None if counted is None else Detections.of(counted.boxes, 1.0, counted.labels)
            self.changed.emit(boxes)

    def _save(self, key: PictureKey, drawn: Drawn, truth: Truth, parent: QWidget) -> None:
        """Changes go into the picture's annotation or data set. Failing that, the user chooses."""
        from algorithms.formats.annotations import find_place, new_place
        from algorithms.formats.voc import write_voc

        place = self._places.get(key)
        try:
            if key in self.unsaved and drawn.path and not (place and is_sample_set(place.file)):
                place = place or find_place(drawn.path) or new_place(drawn.path)
                self._save_into(place, key, drawn.path, truth)
                return
        except InputError as error:
            self.message.emit(str(error))
        suggestion = drawn.beside
        if place:  # An XML file among a data set's pictures would be a second annotation.
            suggestion = place.file if place.format == "voc" else Path(suggestion.name)
        title = f"Save the ground truth of {drawn.name}"
        if (path := choose_destination(parent, title, suggestion, "VOC (*.xml)")) is None:
            return
        try:
            write_voc(path, truth, drawn.path or Path(drawn.name), drawn.size, overwrite=True)
        except InputError as error:
            self.message.emit(str(error))
            return
        self._saved(key, path, truth)

    def _save_into(self, place: Place, key: PictureKey, picture: Path, truth: Truth) -> None:
        from algorithms.formats.annotations import save_changes

        before, size = self._as_read.get((key, place.file), Truth.of()), self.unsaved[key][0].size
        held, merged = save_changes(place, picture, size, before, truth)
        self._places[key] = place
        self._saved(key, place.file, truth)
        self._as_read[key, place.file] = held
        if key == self.key:
            self._on_disk.append(held)
            self._hand_over(held)
        if merged:
            self.message.emit(
                f"{place.file} had other boxes for {picture.name} than this window had read, as "
                "after a save in another window. It now has those changes and yours."
            )

    def _saved(self, key: PictureKey, file: Path, truth: Truth) -> None:
        self.status.emit(f"Saved {file}")
        self._as_read[key, file] = truth
        if key in self.unsaved and self.unsaved[key][1].equals(truth):
            del self.unsaved[key]
        if key == self.key:
            self._on_disk = [truth]


def _read(
    picture: Path, annotation: Path | None = None, size: tuple[int, int] | None = None
) -> Found:
    """Runs on a worker. The formats are imported late, so that the window comes up sooner."""
    from algorithms.formats.annotations import find_place, place_in, read_place

    place = place_in(annotation, picture) if annotation else find_place(picture)
    problems: list[str] = []
    return Found(place, read_place(place, picture, problems, size), problems) if place else Found()
