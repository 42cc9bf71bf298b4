"""The SIMD operations agree with NumPy, and the random vectors are SplitMix64's."""

import numba
import numpy as np
import pytest
from numba.core.registry import cpu_target
from scipy import stats

from nx_hyperbolic._simd import float32, math, memory, ops
from nx_hyperbolic._simd.memory import compress_store, load, store
from nx_hyperbolic._simd.ops import iota, reduce_sum
from nx_hyperbolic._simd.random import UINT16_WIDTH, draw_uniform, store_random_uint16
from nx_hyperbolic._simd.types import FLOAT32_WIDTH, SIMD_WIDTH

POSITIVE = np.geomspace(1e-300, 1e300, 4000)
BELOW_ONE = np.geomspace(1e-30, 0.999, 2000)
SIGNED = np.concatenate((BELOW_ONE, -BELOW_ONE, np.linspace(-700, 700, 4000)))
FIRST_SPLITMIX64_OUTPUT = 0xE220A8397B1DCDAF


def apply_elementwise(function, values):
    @numba.njit
    def apply_in_place(table):
        for k in range(0, table.shape[1], SIMD_WIDTH):
            store(table, 0, k, function(load(table, 0, k)))

    table = np.array([values])
    apply_in_place(table)
    return table[0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("log", np.concatenate((POSITIVE, 1 + BELOW_ONE))),
        ("log1p", np.concatenate((POSITIVE, -BELOW_ONE))),
        ("exp", SIGNED),
        ("expm1", SIGNED),
    ],
)
def test_elementary_function_matches_numpy(name, values):
    actual = apply_elementwise(getattr(math, name), values)
    np.testing.assert_allclose(actual, getattr(np, name)(values), rtol=1e-15)


def test_piecewise_linear_functions_are_bounds():
    error = np.log2(POSITIVE) - apply_elementwise(ops.log2_lower_bound, POSITIVE)
    assert -1e-12 < error.min() < error.max() < 0.09
    ratio = apply_elementwise(ops.exp2_upper_bound, SIGNED) / np.exp2(SIGNED)
    assert 1 - 1e-12 < ratio.min() < ratio.max() < 1.07


def test_reduce_sum_adds_in_a_fixed_order():
    compute_sum = numba.njit(lambda table: reduce_sum(load(table, 0, 0)))
    for values in np.random.default_rng(0).normal(size=(50, SIMD_WIDTH)):
        halves = values[:4] + values[4:]
        assert compute_sum(values) == (halves[0] + halves[2]) + (halves[1] + halves[3])


def test_unpadded_accesses_stay_inside_the_array():
    @numba.njit
    def add_indices(values):
        for k in range(0, len(values), SIMD_WIDTH):
            memory.store_unpadded(values, 0, k, memory.load_unpadded(values, 0, k) + iota(k))

    for size in range(2 * SIMD_WIDTH + 2):
        values = np.arange(30.0)
        add_indices(values[:size])
        assert values.tolist() == [k * (1 + (k < size)) for k in range(30)]


def test_lane_indices_of_every_mask_gather_those_lanes():
    @numba.njit
    def gather_lanes(values, indices, table):
        for mask in range(len(table)):
            memory.store_lane_indices(indices, 0, 0, 2, mask)
            store(table, mask, 0, memory.gather_from_row(values, 0, indices, 0, 0))

    table, values = np.zeros((2**SIMD_WIDTH, SIMD_WIDTH)), 65535 - np.arange(10, dtype=np.uint16)
    gather_lanes(values, np.zeros(SIMD_WIDTH, np.int32), table)
    for mask, row in enumerate(table):
        lanes = [k for k in range(SIMD_WIDTH) if mask >> k & 1] + [0] * SIMD_WIDTH
        assert row.tolist() == values[2:][lanes[:SIMD_WIDTH]].tolist()


def test_float32_ordinals_keep_the_order_of_all_node_numbers():
    @numba.njit
    def compare_neighbors(table, first):
        for k in range(0, table.shape[1], SIMD_WIDTH):
            float32.store_ordinals(table, 0, k, iota(first + k))
        return float32.load_float32(table, 0, 0) < float32.load_float32(table, 0, 1)

    for first in 0, 2**24, 2_000_000_000:
        assert compare_neighbors(np.zeros((1, 24), np.float32), first) == 2**FLOAT32_WIDTH - 1


def test_uniform_draws_are_splitmix64():
    @numba.njit
    def fill_table(table):
        for k in range(0, table.shape[1], SIMD_WIDTH):
            store(table, 0, k, draw_uniform(k + 1))

    draws = np.empty((1, 80_000))
    fill_table(draws)
    assert draws[0, 0] == pytest.approx(FIRST_SPLITMIX64_OUTPUT / 2**64, abs=1e-15)
    assert stats.kstest(draws[0], "uniform").pvalue > 1e-3


def test_16_bit_draws_are_uniform_and_independent():
    @numba.njit
    def fill_array(values):
        for k in range(0, len(values), UINT16_WIDTH):
            store_random_uint16(values, k, k // 4 + 1)

    integers = np.empty((50_000, SIMD_WIDTH), np.uint16)
    fill_array(integers.ravel())
    assert integers.view(np.uint64)[0, 0] == FIRST_SPLITMIX64_OUTPUT
    assert stats.chisquare(np.bincount(integers.ravel())).pvalue > 1e-3
    assert np.abs(np.corrcoef(integers.T) - np.eye(SIMD_WIDTH)).max() < 0.02


def test_count_trailing_zeros_finds_the_first_lane():
    count_zeros = numba.njit(lambda mask: ops.count_trailing_zeros(mask))
    assert [count_zeros(mask) for mask in (1, 12, -(2**63), 0)] == [0, 2, 63, 64]


def test_store_integer_pairs_interleaves_two_vectors():
    table, first = np.full((SIMD_WIDTH + 2, 2), -1), 2**52 - SIMD_WIDTH
    numba.njit(lambda table: memory.store_integer_pairs(table, 1, iota(0), iota(first)))(table)
    expected = [[lane, first + lane] for lane in range(SIMD_WIDTH)]
    assert table.tolist() == [[-1, -1], *expected, [-1, -1]]


REQUIRED_FEATURES = {
    "_emit_compress_scalar": None,
    "_emit_compress_avx2": "+avx2",
    "_emit_compress_avx512": "+avx512f",
}


@pytest.mark.parametrize(("emitter_name", "feature"), REQUIRED_FEATURES.items())
def test_compress_store_packs_every_mask(emitter_name, feature, monkeypatch):
    if feature and feature not in cpu_target.target_context.codegen().magic_tuple()[2].split(","):
        pytest.skip(f"this processor lacks {feature}")
    emit = getattr(memory, emitter_name)
    for name in REQUIRED_FEATURES:
        monkeypatch.setattr(memory, name, emit)

    @numba.njit
    def compress_rows(table):
        for mask in range(len(table)):
            compress_store(table, mask, 0, iota(0), mask)

    table = np.zeros((2**SIMD_WIDTH, SIMD_WIDTH))
    compress_rows(table)
    for mask, row in enumerate(table):
        assert row[: mask.bit_count()].tolist() == [k for k in range(SIMD_WIDTH) if mask >> k & 1]
