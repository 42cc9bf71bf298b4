"""Random SIMD vectors from SplitMix64, which is counter-based: any position can be read."""

from typing import Any

from numba import types

from nx_hyperbolic._compiler.intrinsics import LLVM_INT64

from .types import (
    INTEGER,
    LLVM_FLOAT64X8,
    LLVM_INT64X8,
    SIMD_WIDTH,
    UINT16_TABLE,
    VECTOR,
    emit_broadcast,
    emit_from_mantissa,
    emit_store,
    simd_intrinsic,
)

#: The number of values that `store_random_uint16` writes.
UINT16_WIDTH = 4 * SIMD_WIDTH


def offset_stream(counter: int, index: int) -> int:
    """The start of stream ``index`` of a family whose first stream starts at ``counter``.

    Multiples of the golden ratio spread evenly, so k streams are about 2**62 / k positions apart.
    """
    return (counter + index * 0x4F1BBCDCBFA53E0B) % 2**63


def _emit_splitmix64(builder: Any, counter: Any) -> Any:
    """The outputs of SplitMix64 at the SIMD_WIDTH positions from ``counter`` on."""
    increment = 0x9E3779B97F4A7C15
    words = emit_broadcast(builder, builder.mul(counter, LLVM_INT64(increment)))
    words = builder.add(
        words, LLVM_INT64X8([lane * increment % 2**64 for lane in range(SIMD_WIDTH)])
    )
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        words = builder.xor(words, builder.lshr(words, LLVM_INT64X8(shift)))
        words = builder.mul(words, LLVM_INT64X8(multiplier))
    return words


@simd_intrinsic(VECTOR, INTEGER)
def draw_uniform(builder: Any, counter: Any) -> Any:
    """Uniform floats in (0, 1), from the SIMD_WIDTH positions that start at ``counter``."""
    words = _emit_splitmix64(builder, counter)
    almost_one = LLVM_FLOAT64X8([1 - 2.0**-53] * SIMD_WIDTH)
    return builder.fsub(emit_from_mantissa(builder, words, 1.0), almost_one)


@simd_intrinsic(types.void, UINT16_TABLE, INTEGER, INTEGER)
def store_random_uint16(builder: Any, values: Any, first: Any, counter: Any) -> None:
    """Fill ``values[first : first + UINT16_WIDTH]`` from SIMD_WIDTH positions at ``counter``."""
    address = values.get_address(LLVM_INT64(0), first, UINT16_WIDTH)
    emit_store(builder, address, _emit_splitmix64(builder, counter))
