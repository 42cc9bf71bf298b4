"""The fraction of the sphere within a given angle, which is the mean edge probability at T = 0."""

import functools
import math

import numpy as np

from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._numerics.reproducible_math import exp, log

# Linear interpolation between this many points gives the series to 1e-7 for small d, and to 1e-3
# for d = 10,000.
_TABLE_SIZE = 1024


def compute_cap_fraction(squared_sine: Floats, d: int) -> Floats:
    """Return the probability that a uniform direction has sin^2(angle / 2) < ``squared_sine``.

    This is the regularized incomplete beta function, whose last bits in SciPy depend on the
    processor. For x <= 1/2 it is (4 x (1 - x))**((d - 1) / 2) times a smooth series.
    """
    x, series = np.minimum(squared_sine, 1 - squared_sine), _tabulate_series(d)
    position = x * (2 * _TABLE_SIZE)
    index = position.astype(np.int64)
    series_value = series[index] + (position - index) * (series[index + 1] - series[index])
    fraction = exp((d - 1) / 2 * log(4 * x * (1 - x))) * series_value * (x > 0)
    return np.where(squared_sine > 0.5, 1 - fraction, fraction)


@functools.lru_cache(maxsize=32)
def _tabulate_series(d: int) -> Floats:
    shape, x = (d - 1) / 2, np.arange(_TABLE_SIZE + 2) / (2 * _TABLE_SIZE)
    series = np.ones_like(x)
    # Term k is of the order of 2**-k for small d, and of exp(-k**2 / 4 shape) for large d.
    for k in reversed(range(int(40 + 12 * math.sqrt(shape)))):
        series = 1 + (2 * shape + k) / (shape + 1 + k) * x * series
    return series / (2 * float(series[_TABLE_SIZE]))
