"""Graphs on given or random coordinates, built by brute force."""

import networkx as nx
import numpy as np

import nx_hyperbolic as nxh


def make_graph_from_coordinates(radii, directions, edges=(), **attributes):
    """A graph on 0..n-1 with angles, or with rows of unit vectors."""
    G = nx.Graph(**attributes)
    for node, (radius, direction) in enumerate(zip(radii, directions, strict=True)):
        axes = (
            {f"u{k}": u for k, u in enumerate(direction)}
            if np.ndim(direction)
            else {"theta": direction}
        )
        G.add_node(node, radius=radius, **axes)
    G.add_edges_from(edges)
    return G


def make_random_geometric_graph(n, R, d=2, seed=0, probability=None, **attributes):
    """Random points in a ball, connected independently with a probability set by distance."""
    rng = np.random.default_rng(seed)
    radii = np.log1p(rng.random(n) * np.expm1(0.75 * R)) / 0.75
    directions = rng.uniform(0, 2 * np.pi, n) if d == 2 else rng.standard_normal((n, d))
    G = make_graph_from_coordinates(radii, directions, R=R, **attributes)
    distance = nxh.distance_matrix(G)
    p = probability(distance) if probability else 1 / (1 + np.exp(distance - R))
    G.add_edges_from(np.argwhere(np.triu(rng.random((n, n)) < p, 1)).tolist())
    return G
