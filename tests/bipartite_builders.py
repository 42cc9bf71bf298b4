"""Bipartite test graphs, and brute-force matrices of the pairs across their sides."""

import networkx as nx
import numpy as np

import nx_hyperbolic as nxh
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._sampler.sorted_nodes import RadiusSortedNodes
from tests import oracles


def make_nodes(n, d, side_size):
    """Radii, directions, and sides with ``side_size`` random nodes on side 1."""
    rng = np.random.default_rng(n)
    radius = (2 * np.log(n) + 1.5 * np.log(rng.uniform(1 / n, 1, n))) / (d - 1)
    return (
        radius,
        oracles.sample_unit_vectors(n, d, 1),
        (rng.permutation(n) < side_size).astype(int),
    )


def compute_cross_distances(radius, directions, sides):
    """A matrix with a row for each node of side 0 and a column for each node of side 1."""
    rows, columns = sides == 0, sides == 1
    return oracles.compute_distances(
        radius[rows, None], directions[rows, None], radius[columns], directions[columns]
    )


def make_biadjacency(edges, sides):
    assert (sides[edges].sum(axis=1) == 1).all()
    index = np.where(sides, sides.cumsum(), (1 - sides).cumsum()) - 1
    ordered = np.where(sides[edges[:, :1]], edges[:, ::-1], edges)
    counts = np.zeros(np.bincount(sides, minlength=2), int)
    np.add.at(counts, tuple(index[ordered].T), 1)
    return counts


def sample_edges(radius, directions, sides, R, T, seed=1, workers=1):
    with ExecutionContext(seed, workers, False).start_execution(
        1e9 if workers > 1 else 0
    ) as context:
        return RadiusSortedNodes.from_unsorted(radius, directions, context, sides).sample_edges(
            R, T, len(radius), context
        )


def make_path(values):
    G = nx.path_graph(len(values))
    nx.set_node_attributes(G, {k: x for k, x in enumerate(values) if x is not None}, "bipartite")
    return G


def make_network(n, d, side_size, R, T):
    radius, directions, sides = make_nodes(n, d, side_size)
    edges, params = sample_edges(radius, directions, sides, R, T), {"R": R, "T": T, "zeta": 1.0}
    return nxh.HyperbolicNetwork("planted", params, edges, radius, directions, bipartite=sides)
