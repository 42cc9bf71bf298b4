"""The clustering coefficients match those of networkx."""

import networkx as nx
import numpy as np
import pytest

from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._graphs.triangles import (
    compute_average_clustering,
    estimate_average_clustering,
    estimate_bipartite_clustering,
)
from nx_hyperbolic._inputs.read import read_simple_edges


@pytest.mark.parametrize(
    "G",
    [
        nx.karate_club_graph(),
        nx.complete_graph(9),
        nx.empty_graph(4),
        nx.gnm_random_graph(80, 90, seed=1),
        nx.powerlaw_cluster_graph(300, 4, 0.6, seed=1),
    ],
)
def test_average_clustering_matches_networkx(G):
    edges = read_simple_edges(G)
    actual = compute_average_clustering(edges, count_degrees(edges, len(G)))
    assert actual == pytest.approx(nx.average_clustering(G), abs=1e-12)
    rng = np.random.default_rng(1)
    estimate = estimate_average_clustering(edges, count_degrees(edges, len(G)), 100_000, rng)
    assert estimate == pytest.approx(actual, abs=0.005)


def test_average_clustering_of_large_wheel_matches_closed_form():
    """The hub has too many pairs of neighbors to enumerate."""
    hub_degree = 300_000
    rim = np.arange(1, hub_degree + 1)
    edges = np.column_stack([np.r_[0 * rim, rim], np.r_[rim, np.roll(rim, 1)]])
    expected = (hub_degree * 2 / 3 + 2 / (hub_degree - 1)) / (hub_degree + 1)
    actual = compute_average_clustering(edges, count_degrees(edges, hub_degree + 1))
    assert actual == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    "G", [nx.davis_southern_women_graph(), nx.grid_2d_graph(6, 6), nx.star_graph(5)], ids=str
)
def test_bipartite_clustering_estimate_matches_networkx(G):
    edges = np.array(nx.convert_node_labels_to_integers(G).edges)
    estimate = estimate_bipartite_clustering(edges, len(G), 100_000, np.random.default_rng(1))
    assert estimate == pytest.approx(nx.bipartite.robins_alexander_clustering(G), abs=0.006)
