"""Compiled code behaves like Python, or fails to compile."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest
from numba import TypingError

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline, jit_kernel
from nx_hyperbolic._compiler.records import Record, UnsignedIndexRecord
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._simd.memory import load
from nx_hyperbolic._simd.ops import reduce_max
from tests.subprocesses import run_python


@dataclass(frozen=True)
class Arrays(Record):
    vector: Floats
    matrix: Floats


def make_arrays():
    return Arrays(np.arange(5.0), np.arange(32.0).reshape(2, 16))


@pytest.mark.parametrize("decorator", [jit_helper, jit_inline])
def test_exception_propagates_through_nested_helpers(decorator):
    @decorator
    def check_positive(x):
        if x <= 0:
            raise ValueError("x must be positive")
        return x

    @decorator
    def double_positive(x):
        return 2 * check_positive(x)

    @jit_kernel
    def call_helpers(x):
        return double_positive(x) + 1

    assert call_helpers(1.0) == 3
    with pytest.raises(ValueError, match="x must be positive"):
        call_helpers(-1.0)


def test_negative_indices_count_from_the_end():
    @jit_kernel
    def copy_element(arrays, row, column):
        arrays.vector[column] = arrays.matrix[row, column]
        return arrays.matrix[-1, -2]

    for row, column in itertools.product((-2, -1, 0, 1), (-5, -1, 0, 4)):
        actual, expected = make_arrays(), make_arrays()
        assert copy_element(actual, row, column) == copy_element.py_func(expected, row, column)
        assert actual.vector.tolist() == expected.vector.tolist()


@pytest.mark.parametrize(
    "function",
    [
        lambda arrays: arrays.matrix[1],
        lambda arrays: arrays.vector[0, 1],
        lambda arrays: arrays.vector[1.5],
        lambda arrays: arrays.vector[1:],
    ],
)
def test_unsupported_index_fails_to_compile(function):
    with pytest.raises((TypeError, TypingError), match="one integer for each axis"):
        jit_kernel(function)(make_arrays())


@dataclass(frozen=True)
class UnsignedArrays(UnsignedIndexRecord):
    vector: Floats
    matrix: Floats


@pytest.mark.parametrize(
    "function",
    [lambda arrays: arrays.vector[-1], lambda arrays: arrays.matrix[len(arrays.vector), -1]],
)
def test_negative_constant_fails_to_compile_in_an_unsigned_index_record(function):
    with pytest.raises((TypeError, TypingError), match="non-negative indices"):
        jit_kernel(function)(UnsignedArrays(np.zeros(1), np.zeros((2, 2))))


def test_kernel_rejects_an_array_that_it_would_misinterpret():
    @jit_kernel
    def get_maximum(table):
        return reduce_max(load(table, 0, 0))

    @jit_kernel
    def get_record_maximum(arrays):
        return reduce_max(load(arrays.matrix, 0, 0))

    table = make_arrays().matrix
    assert get_maximum(table) == get_record_maximum(make_arrays()) == 7
    for invalid in table.astype("f4"), table.astype("i8"), table[:, ::2], np.asfortranarray(table):
        with pytest.raises(TypeError, match="C-contiguous"):
            get_maximum(invalid)
        with pytest.raises(TypeError, match="C-contiguous"):
            get_record_maximum(Arrays(table[0], invalid))


def test_scalar_builtins_match_python():
    @jit_kernel
    def hash_ranges(start, stop, step):
        total = min(start, stop, step) + 5 * max(start, stop + 0.5)
        for k in int_range(stop):
            total += k
        for k in int_range(start, stop):
            total = 3 * total + k
        for k in int_range(start, stop, step):
            total = 3 * total + k
        return total

    for bounds in itertools.product(range(-3, 5), range(-3, 5), (-3, -1, 1, 2)):
        assert hash_ranges(*bounds) == hash_ranges.py_func(*bounds)


# Each access is valid at the first index, and overruns its row by one element at the second.
OVERRUN_SOURCE = """
from dataclasses import dataclass
import numpy as np
from nx_hyperbolic._compiler.jit import jit_helper, jit_kernel
from nx_hyperbolic._compiler.records import Record, UnsignedIndexRecord
from nx_hyperbolic._simd.memory import compress_store, load, load_unpadded, store
from nx_hyperbolic._simd.ops import reduce_max
from nx_hyperbolic._simd.ranking import mask_smallest

@dataclass(frozen=True)
class Arrays(Record):
    table: np.ndarray

@dataclass(frozen=True)
class UnsignedArrays(UnsignedIndexRecord):
    table: np.ndarray

@jit_helper
def access_table(table, operation, index):
    if operation == 0: table[1, 0] = table[1, index]
    if operation == 1: table[1, index] = 1.0
    if operation == 2: table[1, 0] = reduce_max(load(table, 1, index))
    if operation == 3: table[1, 0] = reduce_max(load(table, 1, -index))
    if operation == 4: store(table, 1, index, 1.0)
    if operation == 5: store(table, index, 0, 1.0)
    if operation == 6: compress_store(table, 1, index, 1.0, 1)
    if operation == 7: table[1, 0] = reduce_max(load_unpadded(table, index, 15))
    if operation == 8: table[1, 0] = mask_smallest(table, 1, index, index + 1, 1, 0.0)

@jit_kernel
def access_array(table, operation, index): access_table(table, operation, index)
@jit_kernel
def access_record(arrays, operation, index): access_table(arrays.table, operation, index)

table = np.zeros((4, 20))[:3]  # The overruns stay inside the allocation.
error_count = 0
for kernel, argument in (access_array, table), (access_record, Arrays(table)):
    for operation, last_valid_index in enumerate([19, 19, 12, 0, 12, 2, 12, 2, 4]):
        kernel(argument, operation, last_valid_index)
        try:
            kernel(argument, operation, last_valid_index + 1)
        except IndexError:
            error_count += 1

@jit_kernel
def get_element(arrays, index): return arrays.table[1, index]
try:
    get_element(UnsignedArrays(table), -1)
except IndexError:
    error_count += 1
print(error_count)
"""


def test_boundscheck_detects_every_overrun_despite_the_cache(tmp_path):
    (tmp_path / "overrun.py").write_text(OVERRUN_SOURCE)
    assert run_python("import overrun", tmp_path, NUMBA_BOUNDSCHECK="0") == "0"
    assert run_python("import overrun", tmp_path, NUMBA_BOUNDSCHECK="1") == "19"
