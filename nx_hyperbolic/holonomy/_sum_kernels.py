"""Sums of the holonomy over given triples, a graph's two-stars, or all weighted two-stars."""

import math

from nx_hyperbolic._compiler.jit import jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.memory import load, store
from nx_hyperbolic._simd.ops import broadcast
from nx_hyperbolic._simd.types import SIMD_WIDTH

from ._phase_kernels import compute_phase


@jit_kernel
def fill_phases(geodesic: bool, radii: Floats, angles: Floats, out: Floats) -> None:
    """Write the phase of the three points in each row to ``out``."""
    for row in int_range(len(out)):
        r, phi = radii[row], angles[row]
        out[row] = compute_phase(geodesic, r[0], r[1], r[2], phi[0], phi[1], phi[2])


@jit_kernel
def sum_two_stars(
    geodesic: bool, radius: Floats, angle: Floats, arcs: Ints, start: int, stop: int
) -> float:
    """The sum of Re h^i_jk over arcs (i, j) in a range, and the arcs (i, k) before each.

    ``arcs`` holds every edge in both directions, sorted by its first node.
    """
    total = 0.0
    for arc in int_range(start, stop):
        i, j = arcs[arc, 0], arcs[arc, 1]
        earlier_arc = arc - 1
        while earlier_arc >= 0 and arcs[earlier_arc, 0] == i:
            k = arcs[earlier_arc, 1]
            total += math.cos(
                compute_phase(
                    geodesic, radius[i], radius[j], radius[k], angle[i], angle[j], angle[k]
                )
            )
            earlier_arc -= 1
    return total


@jit_kernel
def fill_radial_sums(
    exp_radius: Floats, pair_terms: Floats, centers: Floats, weight: Floats, out: Floats
) -> None:
    """``out[j, c]`` = the sum over k != j of ``weight[k, c]`` Re h^c_jk.

    With s = ``exp_radius`` and phi the angle between j and k, the phase is phi - 2 arctan t,
    where t = tan(phi / 2) (s_c + s_j s_k / s_c) / (s_j + s_k). ``pair_terms[j, k]`` holds
    cos phi, sin phi and tan(phi / 2) / (s_j + s_k). ``centers`` has the rows s_c and 1 / s_c,
    whose length is a multiple of SIMD_WIDTH.
    """
    for j in int_range(len(out)):
        for c in int_range(0, out.shape[1], SIMD_WIDTH):
            center, ratio = load(centers, 0, c), exp_radius[j] * load(centers, 1, c)
            row_weight, total = load(weight, j, c), broadcast(0.0)
            for k in int_range(j):
                cosine, sine = pair_terms[j, k, 0], pair_terms[j, k, 1]
                t = pair_terms[j, k, 2] * (center + exp_radius[k] * ratio)
                real = (cosine + sine * t) / (0.5 + 0.5 * t * t) - cosine
                total = total + real * load(weight, k, c)
                store(out, k, c, load(out, k, c) + real * row_weight)
            store(out, j, c, total)
