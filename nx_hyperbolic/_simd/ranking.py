"""Select the smallest values of a short list by comparing all pairs, sixteen at a time."""

from typing import Any

from numba import types
from numba.core import cgutils

from nx_hyperbolic._compiler.intrinsics import LLVM_INT64

from .types import (
    FLOAT32_WIDTH,
    FLOAT_TABLE,
    INTEGER,
    LLVM_FLOAT32X16,
    LLVM_INT32,
    LLVM_INT32X16,
    emit_broadcast,
    emit_mask,
    simd_intrinsic,
)


def _load_high_words(builder: Any, table: Any, row: Any, column: Any, stop: Any) -> Any:
    """The upper 32 bits of sixteen float64 values, reinterpreted as float32.

    This preserves their order, but close values become equal. Magnitudes above 1e306 become NaN,
    and so do the columns from ``stop`` on.
    """
    address = builder.bitcast(
        table.get_address(row, column, FLOAT32_WIDTH), LLVM_INT32X16.as_pointer()
    )
    left, right = (builder.load(builder.gep(address, [LLVM_INT64(k)]), align=8) for k in range(2))
    high_words = builder.shuffle_vector(
        left, right, LLVM_INT32X16(list(range(1, 2 * FLOAT32_WIDTH, 2)))
    )
    count = builder.trunc(builder.sub(stop, column), LLVM_INT32)
    lanes = LLVM_INT32X16(list(range(FLOAT32_WIDTH)))
    is_unused = builder.icmp_signed(">=", lanes, emit_broadcast(builder, count, FLOAT32_WIDTH))
    high_words = builder.or_(high_words, builder.sext(is_unused, LLVM_INT32X16))
    return builder.bitcast(high_words, LLVM_FLOAT32X16)


@simd_intrinsic(INTEGER, FLOAT_TABLE, INTEGER, INTEGER, INTEGER, INTEGER, types.float64)
def mask_smallest(
    builder: Any, table: Any, row: Any, start: Any, stop: Any, count: Any, tolerance: Any
) -> Any:
    """A mask of the ``count`` smallest values of ``table[row, start:stop]``, and of near-ties.

    Only the upper 32 bits are compared, so the mask may have extra values but never lacks one.
    That also holds if non-negative values have relative errors within a range of ``tolerance``.
    Values above 1e306 are ignored. The range has at most 64 columns, and 16 must follow it.
    """
    step = LLVM_INT64(FLOAT32_WIDTH)
    # A unit of the upper 32 bits is at least 2**-21 of the value.
    units = builder.fptosi(builder.fmul(tolerance, tolerance.type(2.0**21)), LLVM_INT32)
    mask = cgutils.alloca_once_value(builder, LLVM_INT64(0))
    ranks = cgutils.alloca_once(builder, LLVM_INT32X16)
    with cgutils.for_range_slice(builder, start, stop, step) as (column, _):
        values = _load_high_words(builder, table, row, column, stop)
        lowered = builder.sub(
            builder.bitcast(values, LLVM_INT32X16), emit_broadcast(builder, units, FLOAT32_WIDTH)
        )
        lowered = builder.bitcast(lowered, LLVM_FLOAT32X16)
        builder.store(LLVM_INT32X16(None), ranks)
        with cgutils.for_range_slice(builder, start, stop, step) as (other_column, _):
            others = _load_high_words(builder, table, row, other_column, stop)
            smaller_count = builder.load(ranks)
            for pattern in range(FLOAT32_WIDTH):
                order = LLVM_INT32X16([k ^ pattern for k in range(FLOAT32_WIDTH)])
                permuted = builder.shuffle_vector(others, others, order)
                is_smaller = builder.fcmp_ordered("<", permuted, lowered)
                smaller_count = builder.sub(smaller_count, builder.sext(is_smaller, LLVM_INT32X16))
            builder.store(smaller_count, ranks)
        limit = emit_broadcast(builder, builder.trunc(count, LLVM_INT32), FLOAT32_WIDTH)
        is_selected = builder.icmp_unsigned("<", builder.load(ranks), limit)
        is_selected = builder.and_(is_selected, builder.fcmp_ordered("==", values, values))
        bits = builder.shl(emit_mask(builder, is_selected), builder.sub(column, start))
        builder.store(builder.or_(builder.load(mask), bits), mask)
    return builder.load(mask)
