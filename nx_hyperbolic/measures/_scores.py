"""Scores of how well an embedding's distances separate edges from non-edges."""

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._inputs.read import Network, read_points
lazy from nx_hyperbolic._numerics.point_table import POINT_EXPM1_RADIUS, compute_pair_separations

from ._all_pairs import PairTable, read_pair_table, reduce_row_blocks
from ._logistic import fit_logistic_curve
lazy from ._pair_kernels import FINE_CELL_SHIFT, make_cell_bins
lazy from ._score_kernels import sum_precisions


def log_loss(G: Network, *, zeta: float | None = None, workers: int | None = None) -> float:
    """The negative log likelihood of an embedding, in nats per edge. Lower is better.

    Each pair at distance x is taken to be adjacent with probability
    ``1 / (1 + exp(zeta * (x - R) / 2T))``, at the R and T that suit the embedding best.
    Embeddings from different programs can therefore be compared, whatever R and T they store.

    Every pair is counted, in time proportional to n**2 and memory proportional to the size
    of the graph. Non-edges whose distances agree within 0.002 / zeta are pooled, which
    moves the result by less than a part in 10,000 at T >= 0.01. If the nodes have a
    ``bipartite`` attribute, only pairs across the two sides are counted.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected simple graph with coordinates and at least one edge. Self-loops and
        edge weights are ignored.
    zeta : float, optional
        Overrides the graph's value.
    workers : int, optional
        The number of threads. The result does not depend on it.

    Returns
    -------
    float

    Examples
    --------
    >>> G, H = (nxh.random_hyperbolic_graph(1000, 10, 2.5, T, seed=1) for T in (0.1, 0.5))
    >>> round(nxh.log_loss(G), 1), round(nxh.log_loss(H), 1)
    (0.3, 1.9)
    """
    context = ExecutionContext(0, workers, False)
    graph = _read_nonempty_graph(G, zeta)
    table, edges = graph.table, graph.edges

    def compute_cell(separation: Floats) -> Ints:
        return separation.view(np.int64) >> FINE_CELL_SHIFT

    separation_bound = 8 * table[POINT_EXPM1_RADIUS].max() ** 2  # above every separation
    first_cell, last_cell = compute_cell(
        np.array([2.0**-60 * min(separation_bound, 1.0), separation_bound])
    ).tolist()
    cells = graph.compute_histogram(make_cell_bins(first_cell, last_cell), context)
    # Sorting makes the rounding of the sums independent of the order of the edges.
    edge_separations = np.sort(compute_pair_separations(table, edges))
    edge_cells = np.maximum(compute_cell(edge_separations) - first_cell, 0)
    np.subtract.at(cells[:, 0], edge_cells, 1)
    np.subtract.at(cells[:, 1], edge_cells, edge_separations)
    count, total = cells[cells[:, 0] > 0].T
    edge_distances, non_edge_distances = (
        2 * np.arcsinh(0.5 * np.sqrt(np.abs(x))) for x in (edge_separations, total / count)
    )
    return fit_logistic_curve(edge_distances, non_edge_distances, count).loss / len(edges)


def mean_average_precision(
    G: Network, *, zeta: float | None = None, workers: int | None = None
) -> float:
    """How far each node's neighbors are also its nearest nodes, from 0 to 1. Higher is better.

    For each node, the others are ranked by distance. The precision at a neighbor is the
    fraction of neighbors among the nodes that are no further away. It is averaged over the
    node's neighbors, and then over the nodes that have any. If the nodes have a
    ``bipartite`` attribute, each ranks only the nodes of the other side.

    This takes time proportional to n**2, and memory proportional to the size of the graph.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected simple graph with coordinates and at least one edge. Self-loops and
        edge weights are ignored.
    zeta : float, optional
        Overrides the graph's value.
    workers : int, optional
        The number of threads. The result does not depend on it.

    Returns
    -------
    float

    Examples
    --------
    >>> nxh.mean_average_precision(nxh.random_hyperbolic_graph(1000, 10, 2.5, T=0, seed=1))
    1.0
    """
    context = ExecutionContext(0, workers, False)
    table, edges, n, side_boundary = _read_nonempty_graph(G, zeta)

    arcs = np.concatenate((edges, edges[:, ::-1]))
    edge_separations = compute_pair_separations(table, arcs)
    edge_separations = edge_separations[np.lexsort((edge_separations, arcs[:, 0]))]
    degree = np.bincount(arcs[:, 0], minlength=n)
    offsets, rank_increments = np.append(0, degree.cumsum()), np.zeros(len(arcs), np.int64)

    def compute_block(start: int, stop: int) -> Floats:
        scratch = np.empty((1, table.shape[1]))
        return np.array(
            sum_precisions(
                table,
                offsets,
                edge_separations,
                side_boundary,
                start,
                stop,
                scratch,
                rank_increments,
            )
        )

    return float(reduce_row_blocks(compute_block, table, context) / np.count_nonzero(degree))


def _read_nonempty_graph(G: Network, zeta: float | None) -> PairTable:
    graph = read_pair_table(G, read_points(G, zeta))
    if not len(graph.edges):
        raise checks.ParameterError("G must have an edge between two nodes to be scored; got none")
    return graph
