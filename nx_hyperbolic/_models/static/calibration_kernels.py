"""The kernels of the calibration on uniform directions."""

import math

from nx_hyperbolic._compiler.jit import jit_kernel
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._numerics.angular_average import (
    MIN_POSITIVE_SUM,
    Quadrature,
    integrate_connection_probability,
)
from nx_hyperbolic._numerics.metric import compute_double_sinh, compute_radial_term
from nx_hyperbolic._numerics.reproducible_math import scalar_exp, scalar_log
from nx_hyperbolic._simd.math import expm1, log
from nx_hyperbolic._simd.memory import load_unpadded, store_unpadded
from nx_hyperbolic._simd.ops import broadcast, get_first_lane, maximum
from nx_hyperbolic._simd.types import SIMD_WIDTH

# This many values of the lowest ranks, which belong to the hubs, are not grouped.
_UNGROUPED_COUNT = 4
# The moments of a larger bin are estimated from this many evenly spaced order statistics.
_MAX_SAMPLE_SIZE = 128
_NEWTON_STEP_COUNT = 4


@jit_kernel
def convert_quantiles_to_radii(values: Floats, radial_exponent: float, disk_radius: float) -> None:
    """Replace ``values`` by those quantiles of the density exp(radial_exponent * r) in the disk."""
    density_at_origin = scalar_exp(-radial_exponent * disk_radius)
    for k in int_range(0, len(values), SIMD_WIDTH):
        density = load_unpadded(values, 0, k) * (1.0 - density_at_origin) + density_at_origin
        store_unpadded(values, 0, k, maximum(log(density) / radial_exponent + disk_radius, 0.0))


@jit_kernel
def fill_gauss_rule(values: Floats, use_logarithm: bool, bin_ratio: float, rule: Floats) -> int:
    """Write a quadrature rule for sums over the ascending ``values``, and return its size.

    The rows of ``rule`` are the abscissas and the weights. The ranks in a bin differ by a factor
    of at most ``bin_ratio``. Each bin gets its two-point Gauss rule, which is exact for cubic
    polynomials of the values, or of their logarithms if ``use_logarithm``.
    """
    size, stop = 0, len(values)
    while stop > _UNGROUPED_COUNT:
        start = int(stop / bin_ratio)
        count = stop - start
        sample_size = min(count, _MAX_SAMPLE_SIZE)
        origin = mean = square = cube = 0.0
        for k in int_range(sample_size):
            x = values[start + int((k + 0.5) * count / sample_size)]
            x = scalar_log(x) if use_logarithm else x
            origin = x if k == 0 else origin
            x -= origin
            mean, square, cube = mean + x, square + x * x, cube + x * x * x
        mean, square, cube = mean / sample_size, square / sample_size, cube / sample_size
        variance = max(square - mean * mean, 0.0) + MIN_POSITIVE_SUM
        midpoint = 0.5 * (cube - mean * (3.0 * variance + mean * mean)) / variance
        half_spacing = math.sqrt(midpoint * midpoint + variance)
        for k in int_range(2):
            sign = 2.0 * k - 1.0
            x = origin + mean + midpoint + sign * half_spacing
            rule[0, size] = scalar_exp(x) if use_logarithm else max(x, 0.0)
            rule[1, size] = 0.5 * count * (1.0 - sign * midpoint / half_spacing)
            size += 1
        stop = start
    for k in int_range(stop):
        rule[0, size + k], rule[1, size + k] = values[k], 1.0
    return size + stop


@jit_kernel
def fill_mean_probabilities(
    rule: Quadrature,
    T: float,
    R: float,
    radius: Floats,
    pairs: Ints,
    expm1_radius: Floats,
    output: Floats,
) -> None:
    """Write the edge probability of each column of ``pairs``, averaged over the directions.

    At T = 0 the output is instead the largest sin^2(angle / 2) at which the pair is an edge.
    ``expm1_radius`` is a scratch array of the size of ``radius``.
    """
    for k in int_range(len(radius)):
        expm1_radius[k] = get_first_lane(expm1(broadcast(radius[k])))
    expm1_R = get_first_lane(expm1(broadcast(max(R, 0.0))))
    cutoff_separation = expm1_R * (expm1_R / (1.0 + expm1_R))
    for k in int_range(len(output)):
        u, v = expm1_radius[pairs[0, k]], expm1_radius[pairs[1, k]]
        exp_neg_u, exp_neg_v = 1.0 / (1.0 + u), 1.0 / (1.0 + v)
        radial = compute_radial_term(u - v, exp_neg_u, exp_neg_v)
        angular = max(
            compute_double_sinh(u, exp_neg_u) * compute_double_sinh(v, exp_neg_v), MIN_POSITIVE_SUM
        )
        slack = cutoff_separation - radial
        if T == 0:
            output[k] = min(max(slack, 0.0), angular) / angular
            continue
        # The probability starts to fall at this separation beyond the pair's minimum. If no angle
        # brings the pair within R, it falls from the minimum on.
        transition = (slack if slack > 0 else radial + 2.0 * T * T) + MIN_POSITIVE_SUM
        depth = scalar_log(min(max(angular / transition, 1.0), 1e300))
        edge_sum, non_edge_sum = integrate_connection_probability(rule, R, depth, radial, angular)
        output[k] = edge_sum / (edge_sum + non_edge_sum)


@jit_kernel
def approximate_log_scale(
    quantiles: Floats,
    gamma: float,
    rescaled_T: float,
    pairs: Ints,
    pair_counts: Floats,
    target: float,
    weights: Floats,
) -> tuple[float, float]:
    """Return about the -R / decay length that gives ``target`` edges, and d ln(edges) / d(that).

    In a large disk, the mean probability of a pair with quantiles q and q' is a function of
    y = prefactor * exp(-R / decay length) * (q q')**(1 / (1 - gamma)). The function and the
    prefactor here are rough fits for the plane, since the result only starts a root search.
    ``weights`` is a scratch array of the size of ``quantiles``.
    """
    for k in int_range(len(quantiles)):
        weights[k] = scalar_exp(scalar_log(max(quantiles[k], 1e-16)) / (1.0 - gamma))
    # The prefactor peaks at the critical temperature.
    proximity, softness = min(rescaled_T, 1.0 / max(rescaled_T, 1.0)), min(rescaled_T, 1.0)
    prefactor = (0.64 + 0.55 * softness) / (1.0 - 0.6 * proximity * proximity)
    log_scale, elasticity = -50.0, 1.0
    for _ in int_range(_NEWTON_STEP_COUNT):
        scale, edge_count, slope = scalar_exp(log_scale), 0.0, 0.0
        for k in int_range(len(pair_counts)):
            y = scale * weights[pairs[0, k]] * weights[pairs[1, k]]
            inverse = 1.0 / (1.0 + y * (2.0 * softness + y))
            count = pair_counts[k] * y * math.sqrt(inverse)
            edge_count, slope = edge_count + count, slope + count * (1.0 + softness * y) * inverse
        elasticity = max(slope / (edge_count + MIN_POSITIVE_SUM), 0.1)
        log_scale += (scalar_log(target) - scalar_log(edge_count)) / elasticity
    return log_scale - scalar_log(prefactor), elasticity
