"""The connection probability of a pair of nodes, averaged over uniform directions.

The integration variable is w = ln sin^2(angle / 2), and -w is called the depth. sin^2(angle /
2) follows Beta(shape, shape) with shape = (d - 1) / 2. The Gauss-Legendre panels are shortest
at the transition, the depth at which the probability changes from near 0 to near 1.
"""

import math
from dataclasses import dataclass

import numpy as np

from nx_hyperbolic._compiler.jit import jit_helper
from nx_hyperbolic._compiler.records import Record
from nx_hyperbolic._compiler.scalars import max, min
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._simd.math import exp, expm1, log
from nx_hyperbolic._simd.memory import load
from nx_hyperbolic._simd.ops import broadcast, reduce_sum, sqrt

from .metric import separation_to_distance

# The positive half of the eight-point Gauss-Legendre rule on [-1, 1]. The values are literals
# because NumPy computes them with LAPACK, whose last bits depend on the processor.
_GAUSS_NODES = np.array(
    [0.1834346424956498, 0.525532409916329, 0.7966664774136267, 0.9602898564975362]
)
_GAUSS_WEIGHTS = np.array(
    [0.362683783378362, 0.3137066458778873, 0.2223810344533745, 0.1012285362903763]
)
#: Rows of `Quadrature.table`: the nodes and weights on [0, 1], ascending.
RULE_NODE, RULE_WEIGHT = range(2)
_RULE_TABLE = 0.5 * np.array(
    [[*(1 - _GAUSS_NODES[::-1]), *(1 + _GAUSS_NODES)], [*_GAUSS_WEIGHTS[::-1], *_GAUSS_WEIGHTS]]
)

#: The initial value of a sum, so that its logarithm is finite.
MIN_POSITIVE_SUM = 1e-300
# Lower temperatures are raised to this value. The average converges as T tends to 0, and differs
# from its limit by a shift of about 2T in distance.
_MIN_TEMPERATURE = 1e-5
# The panel at the transition spans this many transition widths, or decay lengths of the density
# if those are shorter. Every other panel is longer by its distance from there.
_TRANSITION_PANEL_WIDTHS = 3.0
# The peak of the density has a width of about 1 / sqrt(shape). A panel at the peak spans this
# many widths.
_PEAK_PANEL_WIDTHS = 1.5
# The density is singular at w = 0, so the length of a panel exceeds its depth by at most this.
_MAX_FIRST_PANEL_LENGTH = 2.0
# The integral is truncated this many decay lengths plus peak widths beyond the transition, which
# omits less than 1e-7 of it.
_TAIL_DECAY_LENGTHS, _TAIL_PEAK_WIDTHS = 17.0, 6.0


@dataclass(frozen=True)
class Quadrature(Record):
    """The parameters of the angular average that are the same for all pairs."""

    shape: float
    width: float  # 2T
    table: Floats


def make_quadrature(T: float, d: int) -> Quadrature:
    """Return the quadrature rule for temperature ``T`` and dimension ``d``."""
    return Quadrature((d - 1) / 2, 2 * max(T, _MIN_TEMPERATURE), _RULE_TABLE)


@jit_helper
def integrate_connection_probability(
    rule: Quadrature, cutoff: float, transition_depth: float, radial: float, angular: float
) -> tuple[float, float]:
    """Return the means of p = 1 / (1 + exp((x - cutoff) / 2T)) and 1 - p, up to a common factor.

    x is the distance at the separation ``radial + angular * e**w``. If ``angular`` is negative,
    x is w itself, as in the large-radius limit. The transition is at w = ``-transition_depth``.
    """
    shape, table = rule.shape, rule.table
    transition_length, peak_width = (
        _TRANSITION_PANEL_WIDTHS * min(rule.width, 1.0 / shape),
        1.0 / math.sqrt(shape),
    )
    max_depth = (
        max(transition_depth, 1.0) + _TAIL_DECAY_LENGTHS / shape + _TAIL_PEAK_WIDTHS * peak_width
    )
    edge_sum = non_edge_sum = broadcast(MIN_POSITIVE_SUM)
    depth = 0.0  # -w
    while depth < max_depth:
        offset = (
            depth - transition_depth
            if depth > transition_depth
            else 0.5 * (transition_depth - depth)
        )
        # The curvature of the log density decays as e**-depth, so the panel length may grow as
        # e**(depth / 2). `scale * scale` is a lower bound on that factor.
        scale = (1.0 + depth / 8.0) * (1.0 + depth / 8.0)
        length = min(
            transition_length + offset,
            _MAX_FIRST_PANEL_LENGTH + depth,
            _PEAK_PANEL_WIDTHS * peak_width * scale * scale,
        )
        # In z = sqrt(-w), the density has no singularity.
        z_start, z_stop = math.sqrt(depth), math.sqrt(depth + length)
        z = z_start + (z_stop - z_start) * load(table, RULE_NODE, 0)
        w = 0.0 - z * z
        x = w if angular < 0 else separation_to_distance(radial + angular * exp(w))
        odds = exp((cutoff - x) * (1.0 / rule.width))
        # The density of w has the factor (4 e**w (1 - e**w))**(shape - 1), which needs no
        # logarithm at d = 2 and d = 3.
        if shape == 0.5:
            density = z * sqrt(exp(w) / (-4.0 * expm1(w)))
        else:
            density = z * exp(w if shape == 1 else w + (shape - 1.0) * (w + log(-4.0 * expm1(w))))
        weight = (z_stop - z_start) * load(table, RULE_WEIGHT, 0) * density / (1.0 + odds)
        edge_sum, non_edge_sum = edge_sum + weight * odds, non_edge_sum + weight
        depth += length
    return reduce_sum(edge_sum), reduce_sum(non_edge_sum)
