"""nPSO's local cutoff: Eq. 5 with the mixture in place of uniform directions.

A node in a dense community has more nearby older nodes than Eq. 5 assumes, so it needs a smaller
R_j to expect m edges. The correction is a shift, computed for each node in three steps:

1. `mixture_tree` lists the components that the node interacts with. If there are many, distant
   ones are merged, as in the Barnes-Hut algorithm.
2. `mixture_profile` bins the mass of those components by their angle from the node.
3. `mixture_cutoff_kernels` solves Eq. 5 on those bins.
"""

from collections.abc import Callable

import numpy as np
lazy from scipy.spatial import KDTree

from nx_hyperbolic._core.types import Floats, Ints

from .cutoff import CutoffEquation
from .mixture import Mixture
from .mixture_cutoff_kernels import compute_cutoff_shifts
from .mixture_tree import (
    CELL_CONCENTRATION,
    CELL_MEAN,
    CELL_WEIGHT,
    MAX_INTERACTIONS,
    build_interaction_lists,
)

# On a grid this fine, squared distances between unit vectors are exact in a float. So
# the nearest mean is the same whether or not SciPy was built with fused multiply-adds.
_GRID_SCALE = 2.0**24


def make_shift_function(
    mixture: Mixture, equation: CutoffEquation, m: int
) -> Callable[[int, Floats], Floats]:
    """Return a function that computes what the mixture adds to R_j.

    Its arguments are the first of consecutive birth times, and the directions of those nodes.
    """
    has_weight = mixture.weights > 0
    weights = mixture.weights[has_weight]
    kappa = mixture.concentration[has_weight]
    means = mixture.means[has_weight]
    cells = np.zeros((len(means), CELL_MEAN + means.shape[1]))
    cells[:, CELL_WEIGHT], cells[:, CELL_CONCENTRATION], cells[:, CELL_MEAN:] = (
        weights,
        kappa,
        means,
    )
    centers = None
    if len(means) > MAX_INTERACTIONS:
        cells, order = _build_cell_tree(weights, kappa, means)
        means = means[order]
        centers = KDTree(np.rint(_GRID_SCALE * means), balanced_tree=False)

    def compute_shifts(first_time: int, directions: Floats) -> Floats:
        if centers is None:
            interaction_lists = np.arange(len(cells))[None]
            list_indices = np.zeros(len(directions), np.int64)
        else:  # A node uses the interaction list of its nearest mean.
            ranks = centers.query(np.rint(_GRID_SCALE * directions))[1]
            nearest, list_indices = np.unique(ranks, return_inverse=True)
            interaction_lists = build_interaction_lists(cells, means, nearest)
        radial_slope = equation.beta * equation.f
        return compute_cutoff_shifts(
            cells,
            interaction_lists,
            list_indices,
            kappa.max(),
            directions,
            first_time,
            m,
            radial_slope,
            equation.T,
        )

    return compute_shifts


def _build_cell_tree(weights: Floats, kappa: Floats, means: Floats) -> tuple[Floats, Ints]:
    """Return a k-d tree of cells, and the communities in the order of their ranks in it.

    A cell approximates its communities by one distribution of the same centroid and variance.
    """
    count, d = means.shape
    shape = (d - 1) / 2
    # These approximate the true moments, and can be inverted in closed form.
    scale = shape + np.sqrt(kappa * kappa + shape * shape)
    centroids, variances = means * (kappa / scale)[:, None], (d - 1) / scale
    order, levels = np.arange(count), []
    for level in range((count - 1).bit_length() + 1):
        bounds = np.arange(2**level + 1) * count >> level
        first, sizes = bounds[:-1], np.diff(bounds)
        cell = np.repeat(np.arange(2**level), sizes)
        weight = np.add.reduceat(weights[order], first)
        fractions = weights[order] / weight[cell]
        centroid = np.add.reduceat(fractions[:, None] * centroids[order], first)
        variance = variances[order] + np.square(centroids[order] - centroid[cell]).sum(axis=1)
        length = np.sqrt(np.square(centroid).sum(axis=1))
        merged_kappa = (d - 1) * length / (np.add.reduceat(fractions * variance, first) + 1e-200)
        # Rounding the concentration to 4 bits lets cells reuse cached profiles.
        mantissa, exponent = np.frexp(merged_kappa)
        merged_kappa = np.ldexp(np.rint(16 * mantissa), exponent - 4)
        min_variance = np.minimum.reduceat(variances[order], first)
        is_merged, first_community = sizes > 1, order[first]
        columns = (
            weight,
            np.where(is_merged, merged_kappa, kappa[first_community]),
            min_variance,
            (np.maximum.reduceat(variance, first) - min_variance) * is_merged,
            first,
            bounds[1:] - 1,
            np.where(
                is_merged[:, None], centroid / (length[:, None] + 1e-200), means[first_community]
            ),
        )
        levels.append(np.column_stack(columns))
        points = means[order]
        widths = np.maximum.reduceat(points, first) - np.minimum.reduceat(points, first)
        order = order[np.lexsort((points[np.arange(count), widths.argmax(axis=1)[cell]], cell))]
    return np.concatenate(levels), order
