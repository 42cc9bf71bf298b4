"""Default marker sizes and edge styles."""

import math

import numpy as np

from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._core.types import Floats, Ints


def compute_node_sizes(edges: Ints, node_count: int, diameter: float) -> Floats:
    """Return marker areas that increase with degree, for a disk of ``diameter`` points."""
    weight = count_degrees(edges, node_count) + 1.0
    weight **= 0.7
    # The total marker area is a fixed fraction of the disk, with a limit on the largest marker.
    scale = min(0.07 / weight.sum(), 0.045**2 / weight.max()) if node_count else 0.0
    return np.maximum(scale * diameter**2 * weight, 0.5)


def compute_edge_style(edge_count: int, use_geodesics: bool) -> tuple[float, float]:
    """Return a line width and an opacity that decrease with ``edge_count``."""
    density = max(edge_count / 100, 1.0)
    alpha_exponent = 0.24 if use_geodesics else 0.14  # geodesics overlap more than segments
    return max(0.9 * density**-0.22, 0.2), max(0.85 * density**-alpha_exponent, 0.04)


def lighten_colors(rgba: Floats) -> Floats:
    """Blend edge colors with light gray, so that nodes contrast with overlapping edges."""
    fraction = np.interp(math.log10(len(rgba) + 1), (2, 4.5), (0.35, 0.75))
    blended: Floats = rgba + fraction * ((0.9, 0.9, 0.9, 1) - rgba)
    return blended
