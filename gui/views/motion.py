"""What changes between two builds or beats moves there: boxes, points, pictures and the crop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QAbstractAnimation, QEasingCurve, QObject, QVariantAnimation

from algorithms.pipeline import Array
from gui.views.layer import Box, Key, Layer, View

_MOST = 256  # numbers in one field. More would be a swarm, and slow.


@dataclass(frozen=True, eq=False)
class Later(Layer):
    """A layer that a build brings in, by this `cue`. It glides there from `before`, if given."""

    cue: str
    layer: Layer
    before: Layer | None = None

    def paint(self, view: View) -> None:
        self.layer.paint(view)

    def extent(self) -> Box | None:
        return self.layer.extent()

    def key(self) -> Key | None:
        return self.layer.key()


class Blank(Layer):
    """Keeps the place of a layer that is yet to come, in the order of layers and in the axes."""

    def __init__(self, coming: Layer) -> None:
        self._coming = coming

    def paint(self, view: View) -> None:
        pass

    def extent(self) -> Box | None:
        return self._coming.extent()


def staged(layers: Sequence[Layer], hidden: frozenset[str]) -> tuple[Layer, ...]:
    """Give the layers as they are while these cues have not come."""

    def now(layer: Layer) -> Layer:
        if not isinstance(layer, Later):
            return layer
        return now(layer.before or Blank(layer.layer) if layer.cue in hidden else layer.layer)

    return tuple(map(now, layers))


def mix(start: Array, end: Array, share: float) -> Array:
    return start + (end - start) * share


def between(old: Layer, new: Layer, share: float) -> Layer:
    """A layer glides if it is of the old one's kind, and has as many shapes."""
    if type(old) is not type(new):
        return new
    changes = {}
    for name in new.moving:
        start, end = _numbers(getattr(old, name)), _numbers(getattr(new, name))
        if start is not None and end is not None and start.size == end.size:
            changes[name] = mix(start.reshape(end.shape), end, share)
    return replace(new, **changes) if changes else new  # type: ignore[type-var]


def _numbers(value: ArrayLike | None) -> Array | None:
    if value is None:
        return None
    try:
        numbers = np.asarray(value)
    except ValueError:  # Polygons with different numbers of corners.
        return None
    return numbers.astype(float) if 0 < numbers.size <= _MOST else None


class Glide(QVariantAnimation):
    """A panel's way from the layers that it showed to its new ones."""

    def __init__(self, parent: QObject, repaint: Callable[[], None]) -> None:
        super().__init__(parent)
        self._old: Sequence[Layer] = ()
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self.valueChanged.connect(repaint)
        self.finished.connect(self.land)

    @property
    def share(self) -> float:
        return self.currentValue() if self.state() == QAbstractAnimation.State.Running else 1.0

    def leave(self, old: Sequence[Layer], seconds: float) -> None:
        self.stop()
        self._old = old
        self.setDuration(round(seconds * 1000))
        self.start()

    def land(self) -> None:
        if self.state() == QAbstractAnimation.State.Running:
            self.setCurrentTime(self.duration())
        self._old = ()

    def on_the_way(self, layers: Sequence[Layer]) -> Sequence[Layer]:
        if self.share == 1 or len(self._old) != len(layers):
            return layers
        return [between(*pair, self.share) for pair in zip(self._old, layers, strict=True)]
