"""Two exports of one network, side by side: at which tensor do they part?"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from onnx import TensorProto

from algorithms.foreign.onnx.network import Network, Tensors
from algorithms.pipeline import Array, report_progress

# The error that rounding explains. A sound 8-bit network loses a fifth, and no box suffers.
TOLERANCES = {"float32": 0.002, "float16": 0.03, "int8": 0.35}
AT_ONCE = 48  # tensors of each network in memory
_QUANTISING = {"QuantizeLinear", "DynamicQuantizeLinear", "DequantizeLinear"}


@dataclass(frozen=True)
class Summary:
    low: float  # These four leave out what is not finite.
    high: float
    mean: float
    deviation: float
    not_finite: int


@dataclass(frozen=True)
class Pair:
    """One tensor, as both networks compute it."""

    name: str  # in the network that is diagnosed
    # What `Network.inner` gives its values by, in that network and in the other. For a quantised
    # tensor, that is what the next layer gets of it.
    own_tensor: str
    other_tensor: str
    operator: str
    shape: tuple[int, ...]
    own: Summary
    other: Summary
    # The size of the difference over that of the larger tensor: 0 is equal, and 1 unrelated.
    error: float
    # The share of its channels that vary in one network, and are constant in the other.
    flattened: float


@dataclass(frozen=True)
class Comparison:
    pairs: tuple[Pair, ...]  # From the input to the outputs.
    given: Array  # The input of the network that is diagnosed,
    other_given: Array  # and that of the other.
    tolerance: float  # The error that the coarser one's rounding explains.

    def is_parted(self, pair: Pair) -> bool:
        return pair.error > self.tolerance or pair.flattened > 0.5

    @property
    def first_parted(self) -> Pair | None:
        return next(filter(self.is_parted, self.pairs), None)

    @property
    def without_harm(self) -> str:
        """The verdict, where both find the same boxes. So may two networks that are unrelated."""
        count, parted = len(self.pairs), sum(map(self.is_parted, self.pairs))
        if not parted:
            return f"The two do not part; {count:,} tensors were compared."
        return (
            f"The two find much the same boxes, although {parted:,} of the {count:,} tensors that "
            "were compared differ by more than rounding explains."
        )

    @property
    def steepest(self) -> Pair:
        """The tensor at which the error rises furthest above all before it."""
        worst = np.maximum.accumulate([0, *(pair.error for pair in self.pairs)])
        return self.pairs[int(np.diff(worst).argmax())]

    @property
    def exact(self) -> bool:
        """Do both round alike, so that any difference is a real one?"""
        return self.tolerance == TOLERANCES["float32"]


def compare(network: Network, other: Network, given: Array, other_given: Array) -> Comparison:
    """Run both on one picture, a few tensors at a time."""
    named, pairs = list(counterparts(network, other)), []
    for start in range(0, len(named), AT_ONCE):
        report_progress(start / len(named), "comparing tensors")
        some = named[start : start + AT_ONCE]
        ours = network.inner(given, list(dict.fromkeys(name for _, name, _, _ in some)))
        theirs = other.inner(other_given, list(dict.fromkeys(name for _, _, name, _ in some)))
        pairs += [pair for each in some if (pair := _measured(*each, ours, theirs))]
    precisions = {precision_of(network), precision_of(other)}
    alike = _count_quantising(network) == _count_quantising(other) and len(precisions) == 1
    start_equal = alike and any(not pair.error for pair in pairs[:1])
    tolerance = (
        TOLERANCES["float32"] if start_equal else max(map(TOLERANCES.__getitem__, precisions))
    )
    return Comparison(tuple(pairs), given, other_given, tolerance)


def precision_of(network: Network) -> str:
    if _count_quantising(network):
        return "int8"
    types = {each.data_type for each in network.model.graph.initializer}
    return "float16" if TensorProto.FLOAT16 in types else "float32"


def counterparts(network: Network, other: Network) -> Iterator[tuple[str, str, str, str]]:
    """Yield the first four fields of each `Pair`.

    Exports of one model mostly share their names. Where they do not, the n-th convolution of one
    is that of the other.
    """
    ours, theirs = _as_used(network), _as_used(other)
    twins = {name: name for name in ours if name in theirs}
    if len(twins) < 0.3 * min(len(ours), len(theirs)):
        twins = {}
        our_places, their_places = _by_operator(network, ours), _by_operator(other, theirs)
        for operator, names in our_places.items():
            if len(names) == len(their_places[operator]):
                twins.update(zip(names, their_places[operator], strict=True))
    if {*network.outputs} == {*other.outputs}:
        twins.update(zip(network.outputs, network.outputs, strict=True))
    else:
        twins.update(zip(network.outputs, other.outputs, strict=False))
    for layer in network.layers:
        if layer.name in twins:
            twin = twins[layer.name]
            yield (
                layer.name,
                ours.get(layer.name, layer.name),
                theirs.get(twin, twin),
                layer.operator,
            )


def summarise(values: Array) -> Summary:
    finite = values.ravel().astype(np.float32, copy=False)
    if not np.isfinite(finite).all():
        finite = finite[np.isfinite(finite)]
    if not finite.size:
        return Summary(0, 0, 0, 0, values.size)
    mean = float(finite.mean())
    deviation = _size(finite - mean) / finite.size**0.5
    return Summary(
        float(finite.min()), float(finite.max()), mean, deviation, values.size - finite.size
    )


def _count_quantising(network: Network) -> int:
    return sum(node.op_type in _QUANTISING for node in network.model.graph.node)


def _as_used(network: Network) -> dict[str, str]:
    """Give, for each tensor, itself or what is left of it after a quantisation and its undoing."""
    after = {(node.op_type, node.input[0]): node.output[0] for node in network.model.graph.node
             if node.op_type in _QUANTISING}  # fmt: skip
    return {
        layer.name: after.get(
            ("DequantizeLinear", after.get(("QuantizeLinear", layer.name), "")), layer.name
        )
        for layer in network.layers
        if layer.operator not in _QUANTISING
    }


def _by_operator(network: Network, names: dict[str, str]) -> dict[str, list[str]]:
    places = defaultdict(list)
    for layer in network.layers:
        if layer.name in names:
            places[layer.operator].append(layer.name)
    return places


def _measured(
    name: str, tensor: str, twin: str, operator: str, ours: Tensors, theirs: Tensors
) -> Pair | None:
    own, other = ours.get(tensor), theirs.get(twin)
    if own is None or other is None or own.shape != other.shape or not own.size:
        return None
    if own.dtype.kind != "f" or other.dtype.kind != "f":
        return None
    own, other = own.astype(np.float32, copy=False), other.astype(np.float32, copy=False)
    summaries = summarise(own), summarise(other)
    if summaries[0].not_finite != summaries[1].not_finite:
        return Pair(name, tensor, twin, operator, own.shape, *summaries, 1.0, 0.0)
    if summaries[0].not_finite:
        own, other = (np.nan_to_num(each, posinf=0, neginf=0) for each in (own, other))
    error = _size(own - other) / own.size**0.5
    error /= max(1e-12, *(math.hypot(each.mean, each.deviation) for each in summaries))
    return Pair(
        name, tensor, twin, operator, own.shape, *summaries, error, _flattened([own, other])
    )


def _size(values: Array) -> float:
    return float(np.sqrt(np.einsum("i,i", values.ravel(), values.ravel())))


def _flattened(both: Sequence[Array]) -> float:
    """Scores that share a tensor with pixels are too small to show in its error."""
    shape = both[0].shape
    if len(shape) < 3:
        return 0.0
    axis = 1 if len(shape) == 4 else int(np.argmin([n if n > 1 else np.inf for n in shape]))
    ranges = [np.ptp(np.moveaxis(v, axis, 0).reshape(shape[axis], -1), axis=1) for v in both]
    return float(((ranges[0] == 0) != (ranges[1] == 0)).mean())
