"""Allocate tables of which only the start of each row is usually written."""

import math
import mmap
from typing import Any

import numpy as np

PAGE_SIZE = 4096
# From this size on, NumPy requests huge pages, so writing one element of a row would take 2 MB.
_MIN_MAPPED_SIZE = 1 << 22


def allocate_zeros(shape: tuple[int, ...], dtype: Any = np.float64) -> Any:
    """Like ``np.zeros``, but only the small pages that are written take physical memory."""
    byte_count = math.prod(shape) * np.dtype(dtype).itemsize
    if byte_count < _MIN_MAPPED_SIZE:
        return np.zeros(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, byte_count, access=mmap.ACCESS_COPY), dtype).reshape(shape)


def allocate_at_offset(shape: tuple[int, ...], page_offset: int, dtype: Any = np.float64) -> Any:
    """Like `allocate_zeros`, for a table that starts ``page_offset`` eighths into a page."""
    memory = allocate_zeros((math.prod(shape) * np.dtype(dtype).itemsize + PAGE_SIZE,), np.uint8)
    start = (page_offset * PAGE_SIZE // 8 - memory.ctypes.data) % PAGE_SIZE
    return np.ndarray(shape, dtype, memory.data, start)
