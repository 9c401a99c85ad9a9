"""Short vectors for compiled kernels, for the loops that Numba cannot vectorise by itself.

`load` gives several neighbouring entries of an array as one value, which the processor keeps in
a register. Operators work lane by lane, and a plain number stands for the same in every lane.
Arrays must be C-contiguous, are indexed as if flat, and are not checked for bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from algorithms.pipeline.kernel_cache import source_digest

source_digest(__file__)  # Kernels that use lanes are compiled again when this file changes.

Lanes = Any  # In annotations. Numba's type for it is `_Vector`.

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8  # Of 32 bits: one register on x86, and two on ARM.
CAN_PICK = "+avx2" in _FEATURES


class _Vector(types.Type):
    def __init__(self, dtype: types.Type, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"{count} lanes of {dtype}")


@register_model(_Vector)
class _InRegister(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: _Vector) -> Any:
    if isinstance(given, _Vector):
        return value
    empty = context.get_value_type(wanted)(ir.Undefined)
    number = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), wanted.count)(None))


def _address(context: Any, builder: Any, given: Any, values: Any, vector: _Vector) -> Any:
    data = context.make_array(given[0])(context, builder, values[0]).data
    entry = builder.gep(data, [context.cast(builder, values[1], given[1], types.intp)])
    return builder.bitcast(entry, context.get_value_type(vector).as_pointer())


def _call(
    builder: Any, name: str, floats: _Vector, result: Any, given: Any, flags: Any = ()
) -> Any:
    """Call one of LLVM's own functions, in its form for that kind of vector."""
    shape = ir.FunctionType(result, [each.type for each in given])
    name = f"llvm.{name}.v{floats.count}f{floats.dtype.bitwidth}"
    function = cgutils.get_or_insert_function(builder.module, shape, name)
    return builder.call(function, given, fastmath=flags)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, at: Any, count: Any) -> Any:
    """Give `array.flat[at : at + count]`. `count` must be a constant."""
    if array.layout != "C" or not isinstance(count, types.IntegerLiteral):
        return None
    vector = _Vector(array.dtype, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values, vector), align=1)

    return vector(array, at, count), emit


@intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """Set the entries from `array.flat[at]` on. Whole numbers are cut to its type."""
    stored = _Vector(array.dtype, vector.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cut = builder.trunc(values[2], context.get_value_type(stored))
        builder.store(cut, _address(context, builder, signature.args, values, stored), 1)
        return context.get_dummy_value()

    whole = isinstance(array.dtype, types.Integer) and isinstance(vector.dtype, types.Integer)
    fits = array.layout == "C" and (array.dtype == vector.dtype or whole)
    return (types.none(array, at, vector), emit) if fits else None


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Ask for the cache line of `array.flat[at]`, without waiting. It may lie outside the array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature.args, values, _Vector(array.dtype, 1))
        whole = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        reading, keep, data = whole(0), whole(2), whole(1)
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), reading, keep, data])
        return context.get_dummy_value()

    return types.none(array, at), emit


@intrinsic(prefer_literal=True)
def spread(_: Any, number: Any, count: Any) -> Any:
    """Give a number in each of `count` lanes."""
    vector = _Vector(types.unliteral(number), count.literal_value)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], number, vector)

    return vector(number, count), emit


@intrinsic
def to_float32(_: Any, integers: Any) -> Any:
    """Convert signed integers."""
    vector = _Vector(types.float32, integers.count)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.sitofp(values[0], context.get_value_type(vector))

    return vector(integers), emit


@intrinsic
def to_int32(_: Any, integers: Any) -> Any:
    """Widen unsigned integers. Those of 32 bits stay as they are."""
    vector = _Vector(types.int32, integers.count)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.zext(values[0], context.get_value_type(vector))

    return vector(integers), emit


@intrinsic
def multiply_add(_: Any, vector: Any, factor: Any, total: Any) -> Any:
    """Give `vector * factor + total`, in one instruction where the processor has it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        vectors = [_as_vector(context, builder, *pair, vector) for pair in pairs]
        return _call(builder, "fmuladd", vector, values[0].type, vectors)

    return vector(vector, factor, total), emit


@intrinsic
def highest(_: Any, vector: Any) -> Any:
    """Give the highest of the lanes, which are floats."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _call(builder, "vector.reduce.fmax", vector, values[0].type.element, values)

    return vector.dtype(vector), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """Give the sum of the lanes, which are floats."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind = values[0].type.element
        return _call(builder, "vector.reduce.fadd", vector, kind, [kind(0), *values], ["reassoc"])

    return vector.dtype(vector), emit


@intrinsic
def pick(_: Any, vector: Any, places: Any) -> Any:
    """Give `vector[places % LANES]`, as NumPy would, for `LANES` of int32. It needs `CAN_PICK`."""
    name = "llvm.x86.avx512.permvar.si.512" if LANES == 16 else "llvm.x86.avx2.permd"

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        shape = ir.FunctionType(values[0].type, [each.type for each in values])
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)

    return vector(vector, places), emit


@intrinsic
def as_bits(_: Any, condition: Any) -> Any:
    """Give a whole number whose bit i says whether the condition holds in lane i."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(condition.count)), ir.IntType(64))

    return types.int64(condition), emit


@intrinsic
def where(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """As `np.where`. The result has the type of `chosen`."""
    vector = chosen if isinstance(chosen, _Vector) else _Vector(chosen, condition.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values[1:], signature.args[1:], strict=True)
        return builder.select(values[0], *(_as_vector(context, builder, *p, vector) for p in pairs))

    return vector(condition, chosen, otherwise), emit


def _define(function: Callable[..., Any], for_integers: str, for_floats: str = "") -> None:
    """Make an operator work with lanes on its left. It is an LLVM instruction, or a comparison."""
    compares = not for_integers.rstrip("_").isalpha()

    def result(left: Any, right: Any) -> _Vector | None:
        if isinstance(left, _Vector) and (right == left or isinstance(right, types.Number)):
            return _Vector(types.boolean, left.count) if compares else left
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, other = signature.args
        both = values[0], _as_vector(context, builder, values[1], other, vector)
        floats = isinstance(vector.dtype, types.Float)
        if compares:
            return (builder.fcmp_ordered if floats else builder.icmp_signed)(for_integers, *both)
        return getattr(builder, for_floats if floats else for_integers)(*both)

    type_callable(function)(lambda _: result)
    lower_builtin(function, _Vector, types.Any)(emit)


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.rshift, "lshr")
_define(operator.lt, "<")
_define(operator.le, "<=")
_define(operator.gt, ">")
_define(operator.ge, ">=")
_define(operator.eq, "==")
