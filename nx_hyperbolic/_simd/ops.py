"""Arithmetic, comparisons and reductions on SIMD vectors.

The sampler's loops have a few dozen iterations and end in a filter, which LLVM does not
vectorize by itself. Vectors support ``+ - * /`` with vectors of their type and with numbers. ``<``,
``<=`` and ``==`` give a *mask*, an integer with one bit for each lane. LLVM maps vectors to the
processor's registers. Every operation is plain IEEE arithmetic in a fixed order, so the results
are the same on every processor.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from nx_hyperbolic._compiler.intrinsics import register_intrinsic

from .types import (
    FLOAT32_VECTOR,
    INTEGER,
    LLVM_FLOAT64X8,
    LLVM_INT32,
    LLVM_INT64X8,
    MANTISSA_SHIFT,
    SIMD_WIDTH,
    VECTOR,
    Float64x8,
    emit_broadcast,
    emit_flags,
    emit_from_mantissa,
    emit_llvm_call,
    emit_mask,
    simd_intrinsic,
    wrap_emitter,
)

_VECTOR_TYPES = VECTOR, FLOAT32_VECTOR


def _register_operator(function: Any, emit: Callable[..., Any], result_type: Any = None) -> None:
    """Register ``function`` for both vector types. By default it returns a vector of that type."""

    def infer_type(a: Any, b: Any) -> Any:
        vector_type = next((operand for operand in (a, b) if operand in _VECTOR_TYPES), None)
        return vector_type and (result_type or vector_type)

    type_callable(function)(lambda _: infer_type)
    for vector in _VECTOR_TYPES:
        for operand_types in ((vector, vector), (vector, types.Number), (types.Number, vector)):
            lower_builtin(function, *operand_types)(wrap_emitter(emit, (vector, vector)))


def _make_comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: emit_mask(builder, builder.fcmp_ordered(symbol, a, b))


_register_operator(operator.add, ir.IRBuilder.fadd)
_register_operator(operator.sub, ir.IRBuilder.fsub)
_register_operator(operator.mul, ir.IRBuilder.fmul)
_register_operator(operator.truediv, ir.IRBuilder.fdiv)
_register_operator(operator.lt, _make_comparison("<"), INTEGER)
_register_operator(operator.le, _make_comparison("<="), INTEGER)
_register_operator(operator.eq, _make_comparison("=="), INTEGER)


@simd_intrinsic(VECTOR, VECTOR)
def broadcast(builder: Any, number: Any) -> Any:
    """``number`` in every lane."""
    return number


@simd_intrinsic(VECTOR, VECTOR)
def iota(builder: Any, first: Any) -> Any:
    """``first + k`` in lane k."""
    return builder.fadd(first, LLVM_FLOAT64X8([float(k) for k in range(SIMD_WIDTH)]))


@simd_intrinsic(INTEGER, INTEGER)
def make_prefix_mask(builder: Any, count: Any) -> Any:
    """The mask of the first ``count`` lanes."""
    # The result of a comparison can stay in a vector register, whereas a shifted integer cannot.
    lanes = LLVM_INT64X8(list(range(SIMD_WIDTH)))
    return emit_mask(builder, builder.icmp_signed("<", lanes, emit_broadcast(builder, count)))


@simd_intrinsic(INTEGER, INTEGER)
def popcount(builder: Any, mask: Any) -> Any:
    """The number of lanes in ``mask``."""
    return builder.ctpop(mask)


@simd_intrinsic(INTEGER, INTEGER)
def count_trailing_zeros(builder: Any, mask: Any) -> Any:
    """The index of the first lane in ``mask``, or 64 if it is empty."""
    return builder.cttz(mask, cgutils.false_bit)


@simd_intrinsic(VECTOR, INTEGER, VECTOR, VECTOR)
def where(builder: Any, mask: Any, a: Any, b: Any) -> Any:
    """``a`` in the lanes of ``mask``, and ``b`` in the others."""
    return builder.select(emit_flags(builder, mask), a, b)


def _emit_extremum(builder: Any, symbol: str, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


@simd_intrinsic(VECTOR, VECTOR, VECTOR)
def minimum(builder: Any, a: Any, b: Any) -> Any:
    """The smaller value in each lane."""
    return _emit_extremum(builder, "<", a, b)


@simd_intrinsic(VECTOR, VECTOR, VECTOR)
def maximum(builder: Any, a: Any, b: Any) -> Any:
    """The larger value in each lane."""
    return _emit_extremum(builder, ">", a, b)


def _emit_reduction(builder: Any, combine: Callable[[Any, Any], Any], values: Any) -> Any:
    for stride in (4, 2, 1):
        order = ir.VectorType(LLVM_INT32, SIMD_WIDTH)([k ^ stride for k in range(SIMD_WIDTH)])
        values = combine(values, builder.shuffle_vector(values, values, order))
    return builder.extract_element(values, LLVM_INT32(0))


@simd_intrinsic(types.float64, VECTOR)
def get_first_lane(builder: Any, values: Any) -> Any:
    """Lane 0. LLVM omits the computation of the other lanes."""
    return builder.extract_element(values, LLVM_INT32(0))


@simd_intrinsic(types.float64, VECTOR)
def reduce_min(builder: Any, values: Any) -> Any:
    """The smallest lane."""
    return _emit_reduction(builder, partial(_emit_extremum, builder, "<"), values)


@simd_intrinsic(types.float64, VECTOR)
def reduce_max(builder: Any, values: Any) -> Any:
    """The largest lane."""
    return _emit_reduction(builder, partial(_emit_extremum, builder, ">"), values)


@simd_intrinsic(types.float64, VECTOR)
def reduce_sum(builder: Any, values: Any) -> Any:
    """The sum of the lanes, added pairwise."""
    return _emit_reduction(builder, builder.fadd, values)


@simd_intrinsic(VECTOR, VECTOR)
def floor(builder: Any, values: Any) -> Any:
    """Round each lane down."""
    return emit_llvm_call(builder, f"llvm.floor.v{SIMD_WIDTH}f64", LLVM_FLOAT64X8, values)


@simd_intrinsic(VECTOR, VECTOR)
def sqrt(builder: Any, values: Any) -> Any:
    """The square root of each lane."""
    return emit_llvm_call(builder, f"llvm.sqrt.v{SIMD_WIDTH}f64", LLVM_FLOAT64X8, values)


def evaluate_polynomial(x: Float64x8, coefficients: tuple[float, ...]) -> Float64x8:
    """The sum of ``coefficients[k] * x**k``, by Horner's rule on the even and the odd terms.

    The two chains are independent, so the processor overlaps them.
    """
    raise NotImplementedError("evaluate_polynomial is available only in compiled code")


def _emit_polynomial(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    x, coefficients = arguments[0], cgutils.unpack_tuple(builder, arguments[1])
    square, chains = builder.fmul(x, x), []
    for parity in range(2):
        total, *others = (emit_broadcast(builder, c) for c in reversed(coefficients[parity::2]))
        for coefficient in others:
            total = builder.fadd(builder.fmul(square, total), coefficient)
        chains.append(total)
    return builder.fadd(chains[0], builder.fmul(x, chains[1]))


register_intrinsic(evaluate_polynomial, lambda *argument_types: VECTOR, _emit_polynomial)

# Read as a fixed-point number, the bits of a float are 1023 plus a piecewise linear log2 that is
# exact at powers of two. The mantissa of a float in [4096, 8192) holds that number, shifted right
# by 12 bits.
_LOG2_BIAS = LLVM_FLOAT64X8([4096.0 + 1023.0] * SIMD_WIDTH)


@simd_intrinsic(VECTOR, VECTOR)
def log2_lower_bound(builder: Any, values: Any) -> Any:
    """A piecewise linear log2. It is at most 0.09 too low, and is -1023 at zero."""
    words = builder.bitcast(values, LLVM_INT64X8)
    return builder.fsub(emit_from_mantissa(builder, words, 4096.0), _LOG2_BIAS)


@simd_intrinsic(VECTOR, VECTOR)
def exp2_upper_bound(builder: Any, values: Any) -> Any:
    """A piecewise linear 2**x on [-1022, 1023]. It is at most 7% too high, or 1e-12 too low."""
    words = builder.bitcast(builder.fadd(values, _LOG2_BIAS), LLVM_INT64X8)
    return builder.bitcast(builder.shl(words, MANTISSA_SHIFT), LLVM_FLOAT64X8)
