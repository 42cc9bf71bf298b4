"""The embedder uses only the pairs across the sides of a bipartite graph."""

import networkx as nx
import numpy as np
import pytest
from scipy.special import expit

import nx_hyperbolic as nxh
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic.embedding._dimension_scores import count_false_positives
from nx_hyperbolic.embedding._hidden_degrees import compute_initial_radii, estimate_hidden_degrees
from nx_hyperbolic.embedding._pair_sampling import sample_pairs
from tests.bipartite_builders import (
    compute_cross_distances,
    make_biadjacency,
    make_network,
    make_nodes,
    make_path,
    sample_edges,
)


def test_sample_pairs_is_empty_if_a_side_is_empty():
    radius, directions, sides = make_nodes(50, 2, 0)
    with ExecutionContext(1, 1, False).start_execution(0) as context:
        assert sample_pairs(radius, directions, 9.0, 0.5, 10, context, sides)[0].shape == (0, 2)


def test_initial_radii_reproduce_the_degrees():
    radius, directions, sides = make_nodes(2000, 2, 200)
    edges = sample_edges(radius, directions, sides, 17.0, 0.5)
    degree = np.bincount(edges.ravel(), minlength=2000)
    with ExecutionContext(1, 1, False).start_execution(0) as context:
        radius, R = compute_initial_radii(
            estimate_hidden_degrees(degree, sides), 0.5, 2, context, sides
        )
    p = expit(R - compute_cross_distances(radius, directions, sides))
    assert p.sum() == pytest.approx(len(edges), rel=0.05)
    assert np.corrcoef(p.sum(axis=0), degree[sides == 1])[0, 1] > 0.98


def test_held_out_edges_are_ranked_among_cross_pairs():
    network = make_network(400, 2, 150, 12.0, 0.1)
    held_out, sides = network.edges[::10], network.bipartite
    with ExecutionContext(1, 1, False).start_execution(0) as context:
        counts = count_false_positives(network, held_out, context)
    x = compute_cross_distances(network.radius, network.directions, sides)
    non_edge_distances = x[make_biadjacency(network.edges, sides) == 0]
    expected = [
        (non_edge_distances <= v).sum() for v in np.sort(x[make_biadjacency(held_out, sides) > 0])
    ]
    assert counts.tolist() == expected


@pytest.mark.parametrize(("d", "side_size", "R"), [(2, 500, 15.0), (3, 150, 8.0)])
def test_planted_coordinates_are_recovered(d, side_size, R):
    planted = make_network(1000, d, side_size, R, 0.4 / (d - 1))
    embedding = nxh.arrays.embed(planted.to_scipy_sparse_array(), d, seed=1)
    assert np.not_equal(*embedding.bipartite[embedding.edges.T]).all()
    x = compute_cross_distances(embedding.radius, embedding.directions, embedding.bipartite)
    p = expit((embedding.params["R"] - x) / (2 * embedding.params["T"]))
    assert p.sum() == pytest.approx(len(embedding.edges), rel=0.05)
    # Distances within a side depend on a radial offset between the sides, which no edge reveals.
    connected = np.bincount(planted.edges.ravel(), minlength=1000) > 0
    pairs = np.argwhere(np.outer(*(connected & (planted.bipartite == side) for side in (0, 1))))
    assert nxh.distance_correlation(embedding, planted, pairs) > 0.88
    assert nxh.log_loss(embedding) < nxh.log_loss(planted)


def test_embed_stores_inferred_sides_and_keeps_declared_ones():
    G = nx.davis_southern_women_graph()
    unlabeled = nx.create_empty_copy(G, with_data=False)
    unlabeled.add_edges_from(G.edges)
    assert nxh.embed(unlabeled, seed=1).nodes == nxh.embed(G, seed=1).nodes
    assert not any(data for _, data in unlabeled.nodes(data=True))
    assert nxh.estimate_dimension(unlabeled, [2], seed=1) == nxh.estimate_dimension(G, [2], seed=1)
    assert nxh.embed(make_path("aba"), seed=1).nodes[1]["bipartite"] == "b"
    assert "bipartite" not in nxh.embed(nx.balanced_tree(2, 5), seed=1).nodes[0]
