"""How well two embeddings agree on the nodes that they share."""

import math
from typing import Any

import networkx as nx
import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Ints, Seed
from nx_hyperbolic._inputs.read import Network, check_network, read_nodes
from nx_hyperbolic._inputs.shared_nodes import find_shared_nodes, read_named_points
lazy from nx_hyperbolic._numerics.point_table import make_distance_tables
lazy from nx_hyperbolic._simd.types import SIMD_WIDTH

from ._all_pairs import TILE_WIDTH, reduce_row_blocks
from ._pairs import Pairs, select_pairs
lazy from ._pair_kernels import fill_distance_moments

_BATCH_SIZE = 1 << 14
# The moments of a batch of distances x and y are its size, the two means, and the centered sums
# of x x, x y and y y.
_MOMENT_COUNT = 6
# Distances whose standard deviation is a smaller fraction of their mean differ only by rounding.
_MIN_RELATIVE_SPREAD = 1e-13


def distance_correlation(
    G: Network,
    H: Network,
    pairs: Pairs = None,
    seed: Seed = None,
    *,
    zeta: float | None = None,
    workers: int | None = None,
) -> float:
    """Pearson's correlation between the hyperbolic distances in two embeddings.

    It is 1 for embeddings that differ by a rotation, a reflection or any other
    isometry. Nodes are matched by label, and those that only one graph has are ignored.
    The dimensions may differ, and edges play no part. This is not Székely's statistic
    of the same name.

    Parameters
    ----------
    G, H : networkx.Graph or HyperbolicNetwork
        Graphs that share three or more nodes, and have coordinates on those.
    pairs : int or iterable of (node, node), optional
        The size of a uniform sample of pairs of shared nodes, or the pairs themselves. The
        default is all pairs, which takes quadratic time but linear memory.
    seed : int, random.Random, RandomState or Generator, optional
        Seeds the sample.
    zeta : float, optional
        Overrides both graphs' values.
    workers : int, optional
        The number of threads for all pairs. The result does not depend on it.

    Returns
    -------
    float
        From -1 to 1.

    Raises
    ------
    ParameterError
        If fewer than three nodes are shared, or if all the distances in one graph are equal.

    Examples
    --------
    >>> G = nxh.dpso_graph(200, 3, 0.5, 0.1, d=3, seed=1)
    >>> radii, directions = nxh.coordinates(G)
    >>> H = G.copy()
    >>> nxh.set_coordinates(H, radii, -directions)
    >>> round(nxh.distance_correlation(G, H), 9)
    1.0
    """
    context = ExecutionContext(0, workers, False)
    check_network("G", G)
    check_network("H", H)
    nodes = find_shared_nodes(G, H, min_count=3)
    first, second = read_named_points("G", G, zeta, nodes), read_named_points("H", H, zeta, nodes)
    has_all_nodes = pairs is None or len(nodes) == len(read_nodes(G))
    selected = select_pairs(G if has_all_nodes else nx.empty_graph(nodes), pairs, seed)
    count, mean_x, mean_y, xx, xy, yy = (
        _compute_all_moments(first, second, context)
        if selected is None
        else _compute_selected_moments(first, second, selected)
    ).tolist()
    for name, points, mean, scatter in ("G", first, mean_x, xx), ("H", second, mean_y, yy):
        if math.sqrt(scatter / count) <= _MIN_RELATIVE_SPREAD * mean:
            raise checks.ParameterError(
                f"the distances in {name} must vary to have a correlation; "
                f"all {count:,.0f} of them are {mean / points.zeta:.6g}"
            )
    return float(np.clip(xy / math.sqrt(xx) / math.sqrt(yy), -1, 1))


def _compute_all_moments(first: Points, second: Points, context: ExecutionContext) -> Floats:
    """The moments of the distances of all pairs, at curvature -1."""
    tables = make_distance_tables(first), make_distance_tables(second)

    def compute_block(start: int, stop: int) -> Floats:
        moments = np.empty((_MOMENT_COUNT, (stop - start) * math.ceil(stop / TILE_WIDTH)))
        scratch = np.empty((2, TILE_WIDTH + SIMD_WIDTH))
        batch_count = fill_distance_moments(*tables, start, stop, scratch, moments)
        return _merge_moments(*moments[:, :batch_count])

    blocks = reduce_row_blocks(
        compute_block, max((table.points for table in tables), key=len), context, 1, list
    )
    return _merge_moments(*np.transpose(blocks))


def _compute_selected_moments(first: Points, second: Points, selected: tuple[Ints, Ints]) -> Floats:
    """The moments of the distances of the ``selected`` pairs, at curvature -1."""
    batches = []
    for start in range(0, len(selected[0]), _BATCH_SIZE):
        u, v = (nodes[start : start + _BATCH_SIZE] for nodes in selected)
        x, y = (points.zeta * points.compute_distances(u, v) for points in (first, second))
        batches.append(_merge_moments(np.ones(len(x)), x, y))
    return _merge_moments(*np.transpose(batches))


def _merge_moments(
    size: Floats, x: Floats, y: Floats, xx: Any = 0.0, xy: Any = 0.0, yy: Any = 0.0
) -> Floats:
    """The moments of a union of batches, from theirs. Centered sums avoid cancellation."""
    mean_x, mean_y = np.average(x, weights=size), np.average(y, weights=size)
    x, y = x - mean_x, y - mean_y
    scatter = xx + size * x * x, xy + size * x * y, yy + size * y * y
    return np.array([size.sum(), mean_x, mean_y, *(terms.sum() for terms in scatter)])
