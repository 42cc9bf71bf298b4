"""Solve Eq. 5 of Kovács, Balogh and Palla for the cutoff of the PSO models.

The cutoff R_j is the distance at which the edge probability is 1/2. Eq. 5 chooses it so that
node j expects m edges to older nodes of uniform directions. With ``radial_slope = beta f``, the
*reduced cutoff* Y = R_j - (2 - beta) f ln j, and v the logarithm of an older node's birth time,
it reads

    m = integral of e**v G(Y - radial_slope v) dv, from 0 to ln j.

G(y) is the edge probability averaged over directions: the mean of 1 / (1 + exp((w - y) / 2T))
over w = ln sin^2(angle / 2). It has a kink at y = 0, which T smooths. The solver has three
levels:

1. The log-odds of G are tabulated on demand, and interpolated by cubics.
2. The integral over v uses Gauss-Legendre panels, of one point per SIMD lane, that shrink toward
   the kink.
3. A safeguarded secant method finds Y at a few dozen times j, the *knots*. It compares log-odds
   of edges to non-edges, which stay accurate when m is close to 0 or to j - 1.

`interpolate_cutoffs` interpolates Y between the knots.
"""

import math
from dataclasses import dataclass

import numpy as np

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline, jit_kernel
from nx_hyperbolic._compiler.records import UnsignedIndexRecord
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._numerics.angular_average import (
    MIN_POSITIVE_SUM,
    RULE_NODE,
    RULE_WEIGHT,
    Quadrature,
    integrate_connection_probability,
    make_quadrature,
)
from nx_hyperbolic._numerics.reproducible_math import scalar_exp, scalar_log
from nx_hyperbolic._simd.math import LN2, exp, log
from nx_hyperbolic._simd.memory import load, load_unpadded, store_unpadded
from nx_hyperbolic._simd.ops import broadcast, minimum, reduce_sum
from nx_hyperbolic._simd.types import SIMD_WIDTH

# j - m - 1 grows by at most this fraction from one knot to the next.
_KNOT_STEP = 0.25
# At low T the solution has kinks, so the step is smaller at T = 0 and grows linearly with T.
_ZERO_T_KNOT_STEP, _KNOT_STEP_PER_T = 0.057, 0.7
# The smallest step reaches the largest n in fewer knots than this.
_MAX_KNOT_COUNT = 512

# The columns of a table of cubics: an argument, and the coefficients of Newton's form of the cubic
# through this row and the next three. The first coefficient is the value.
_ARGUMENT, _VALUE, _LINEAR, _QUADRATIC, _CUBIC, _COLUMN_COUNT = range(6)

# The arguments of G's table are the sinh of equally spaced values: dense at the kink and geometric
# beyond it. For small d this step leaves errors in Y below 1e-3; it is reduced for large d.
_TABLE_STEP = 0.2
# The table ends at this |y|, beyond any Y that the limits on T and on radii allow.
_TABLE_MAX_ARGUMENT = 1e5

# The length of the panel at the kink of G, in units of the kink's width.
_KINK_PANEL_WIDTHS = 2.0
# A kink narrower than this in v changes the integral too little to need resolving.
_MIN_KINK_WIDTH = 1e-3
# G varies on a scale of about 1 in y, or less for large d. A panel spans this many such units.
_SMOOTH_PANEL_UNITS = 3.0
# Away from the kink, both panel lengths grow by these multiples of the distance from it.
_KINK_PANEL_SLOPE, _SMOOTH_PANEL_SLOPE = 1.5, 0.5
# Eight points integrate e**v itself to 1e-12 over this length.
_MAX_PANEL_LENGTH = 4.0
# Higher log-odds change no sum, and would underflow a panel's weight.
_MAX_LOG_ODDS = 600.0

# The iteration stops at this residual in the log-odds, which is well below the table's error.
_RESIDUAL_TOLERANCE = 1e-5
# It also stops at this product of two successive steps, which exceeds the secant method's error.
_STEP_PRODUCT_TOLERANCE = 3e-5
# At the lowest T the log-odds can be discontinuous; then it stops at this bracket width.
_BRACKET_TOLERANCE = 1e-9
# Bisection alone would converge in a third of this many iterations.
_MAX_ITERATIONS = 200
# An iteration changes Y by at most |Y| plus this value, because the slope can be nearly 0.
_BASE_MAX_STEP = 4.0


@dataclass(frozen=True)
class _Problem(UnsignedIndexRecord):
    radial_slope: float
    kink_panel_length: float  # both lengths are in v, at distance 0 from the kink
    smooth_panel_length: float
    kink_width: float  # in y
    table_step: float
    table: Floats  # the cubics of the log-odds of G(y); coefficients are NaN until needed
    log_odds: Floats  # a buffer for one panel
    knots: Floats  # the cubics of Y in ln(j - m - 1)


def solve_reduced_cutoffs(
    m: int, first_time: int, last_time: int, radial_slope: float, T: float, d: int
) -> Floats:
    """Return the knots for the birth times from ``first_time`` > m + 1 to ``last_time``."""
    rule = make_quadrature(T, d)
    kink_width, table_step = min(rule.width, 1.0), _TABLE_STEP / math.sqrt(1 + rule.shape / 8)
    half_size = int(LN2 * math.frexp(2 * _TABLE_MAX_ARGUMENT / kink_width)[1] / table_step) + 1
    problem = _Problem(
        radial_slope,
        _KINK_PANEL_WIDTHS * max(kink_width / radial_slope, _MIN_KINK_WIDTH),
        _SMOOTH_PANEL_UNITS / math.sqrt(1 + rule.shape / 4) / radial_slope,
        kink_width,
        table_step,
        np.empty((2 * half_size + 1, _COLUMN_COUNT)),
        np.empty(SIMD_WIDTH),
        np.empty((_MAX_KNOT_COUNT, _COLUMN_COUNT)),
    )
    ratio = 1 + min(_KNOT_STEP, _ZERO_T_KNOT_STEP + _KNOT_STEP_PER_T * T)
    return problem.knots[: _solve_knots(rule, problem, m, first_time, last_time, ratio)]


@jit_kernel
def _solve_knots(
    rule: Quadrature, problem: _Problem, m: int, first_time: int, last_time: int, ratio: float
) -> int:
    """Fill the knots, whose j - m - 1 grows by ``ratio``, and return their number.

    The initial guess of Y extrapolates the roots of the two previous knots.
    """
    _initialize_table(problem)
    knots, log_m, count = problem.knots, scalar_log(float(m)), 0
    y, slope, trend, previous_target = 0.0, 1.0, 0.0, 0.0
    excess_count, trailing_knot_count = max(1, int((first_time - m - 1) / ratio)), 0
    while count < 4 or trailing_knot_count < 2:
        knots[count, _ARGUMENT] = scalar_log(float(excess_count))
        target = log_m - knots[count, _ARGUMENT]
        log_time = scalar_log(excess_count + m + 1.0)
        y, slope = _find_root(
            rule, problem, log_time, target, y + trend * (target - previous_target), slope
        )
        knots[count, _VALUE] = y
        trend = (y - knots[count - 1, _VALUE]) / (target - previous_target) if count else 0.0
        trailing_knot_count += excess_count >= last_time - m - 1
        excess_count = max(excess_count + 1, int(excess_count * ratio))
        count, previous_target = count + 1, target
    for first in int_range(count - 3):
        _fit_cubic(knots, first)
    return count


@jit_inline
def _initialize_table(problem: _Problem) -> None:
    table, middle = problem.table, len(problem.table) // 2
    ratio, power = scalar_exp(problem.table_step), 1.0
    for k in int_range(middle + 1):
        argument = 0.5 * problem.kink_width * (power - 1.0 / power)
        table[middle - k, _ARGUMENT], table[middle + k, _ARGUMENT] = -argument, argument
        power *= ratio
    for row in int_range(len(table)):
        table[row, _VALUE] = table[row, _CUBIC] = math.nan


@jit_inline
def _find_root(
    rule: Quadrature, problem: _Problem, log_time: float, target: float, y: float, slope: float
) -> tuple[float, float]:
    """Return the Y at which the log-odds equal ``target``, and their slope, from guesses of both.

    This is the secant method, with bisection if a step leaves the bracket.
    """
    low, high = -math.inf, math.inf
    last_y = last_residual = math.nan
    for _ in int_range(_MAX_ITERATIONS):
        residual = _compute_edge_log_odds(rule, problem, y, log_time) - target
        low, high = (y, high) if residual < 0 else (low, y)
        if (residual - last_residual) * (y - last_y) > 0:
            slope = (residual - last_residual) / (y - last_y)
        is_converged = abs(residual / slope * (y - last_y)) < _STEP_PRODUCT_TOLERANCE and abs(
            residual
        ) < 0.5 * abs(last_residual)
        last_y, last_residual = y, residual
        max_step = _BASE_MAX_STEP + abs(y)
        y -= min(max(residual / slope, -max_step), max_step)
        if not low <= y <= high:
            y = 0.5 * (low + high)
        if is_converged or abs(residual) < _RESIDUAL_TOLERANCE or high - low < _BRACKET_TOLERANCE:
            break
    return y, slope


@jit_helper
def _compute_edge_log_odds(rule: Quadrature, problem: _Problem, y: float, log_time: float) -> float:
    """Return ln(expected edges / expected non-edges) of the node born at time e**log_time."""
    radial_slope, table = problem.radial_slope, problem.table
    rule_table, kink = rule.table, y / radial_slope
    v, edge_sums, non_edge_sums = 0.0, broadcast(MIN_POSITIVE_SUM), broadcast(MIN_POSITIVE_SUM)
    first, step = 0, len(table) - 3
    while step > 1:  # Bisect for the row at which the cubic around y starts.
        first += (step >> 1) * (table[first + (step >> 1) + 1, _ARGUMENT] <= y)
        step -= step >> 1
    while v < log_time:
        kink_distance = v - kink if v > kink else 0.5 * (kink - v)
        length = problem.smooth_panel_length + _SMOOTH_PANEL_SLOPE * max(
            kink_distance - 1.0 / radial_slope, 0.0
        )
        length = min(
            length,
            problem.kink_panel_length + _KINK_PANEL_SLOPE * kink_distance,
            _MAX_PANEL_LENGTH,
            log_time - v,
        )
        for k in int_range(SIMD_WIDTH):
            x = y - radial_slope * (v + length * rule_table[RULE_NODE, k])
            while first > 0 and table[first + 1, _ARGUMENT] > x:
                first -= 1
            if math.isnan(table[first, _CUBIC]):
                _tabulate_cubic(rule, table, first)
            problem.log_odds[k] = _evaluate_cubic(table, first, x)
        odds = exp(minimum(load(problem.log_odds, 0, 0), _MAX_LOG_ODDS))
        node_counts = (
            length
            * load(rule_table, RULE_WEIGHT, 0)
            * exp(v + length * load(rule_table, RULE_NODE, 0))
        )
        non_edge_terms = node_counts / (1.0 + odds)
        edge_sums, non_edge_sums = edge_sums + non_edge_terms * odds, non_edge_sums + non_edge_terms
        v += length
    return scalar_log(reduce_sum(edge_sums)) - scalar_log(reduce_sum(non_edge_sums))


@jit_helper
def _tabulate_cubic(rule: Quadrature, table: Floats, first: int) -> None:
    """Fit the cubic of G's log-odds at row ``first``, after computing any missing values."""
    for row in int_range(first, first + 4):
        if math.isnan(table[row, _VALUE]):
            y = table[row, _ARGUMENT]
            edges, non_edges = integrate_connection_probability(rule, y, max(-y, 0.0), 0.0, -1.0)
            table[row, _VALUE] = scalar_log(edges) - scalar_log(non_edges)
    _fit_cubic(table, first)


@jit_helper
def _fit_cubic(table: Floats, first: int) -> None:
    """Store the divided differences of the four rows from ``first`` on."""
    a, b = table[first, _ARGUMENT], table[first + 1, _ARGUMENT]
    c, d = table[first + 2, _ARGUMENT], table[first + 3, _ARGUMENT]
    ab = (table[first + 1, _VALUE] - table[first, _VALUE]) / (b - a)
    bc = (table[first + 2, _VALUE] - table[first + 1, _VALUE]) / (c - b)
    cd = (table[first + 3, _VALUE] - table[first + 2, _VALUE]) / (d - c)
    abc, bcd = (bc - ab) / (c - a), (cd - bc) / (d - b)
    table[first, _LINEAR], table[first, _QUADRATIC] = ab, abc
    table[first, _CUBIC] = (bcd - abc) / (d - a)


@jit_inline
def _evaluate_cubic(table: Floats, first: int, x: float) -> float:
    total = table[first, _CUBIC]
    for degree in int_range(2, -1, -1):
        total = table[first, _VALUE + degree] + (x - table[first + degree, _ARGUMENT]) * total
    return total


@jit_kernel
def interpolate_cutoffs(
    knots: Floats, m: int, time_slope: float, times: Floats, cutoffs: Floats
) -> None:
    """Write R_j = Y + ``time_slope`` ln j at the ascending birth ``times``."""
    for k in int_range(0, len(times), SIMD_WIDTH):
        store_unpadded(cutoffs, 0, k, log(load_unpadded(times, 0, k) - (m + 1)))
    k = 0
    for first in int_range(len(knots) - 3):
        end = knots[first + 2, _ARGUMENT] if first + 4 < len(knots) else math.inf
        while k < len(cutoffs) and cutoffs[k] <= end:
            cutoffs[k] = _evaluate_cubic(knots, first, cutoffs[k])
            k += 1
    for k in int_range(0, len(times), SIMD_WIDTH):
        growth = time_slope * log(load_unpadded(times, 0, k))
        store_unpadded(cutoffs, 0, k, load_unpadded(cutoffs, 0, k) + growth)
