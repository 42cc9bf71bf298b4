"""The scores of a bipartite graph count only the pairs across its sides."""

import numpy as np
import pytest
from scipy.optimize import minimize

import nx_hyperbolic as nxh
from tests.bipartite_builders import compute_cross_distances, make_biadjacency, make_network


@pytest.mark.parametrize(("d", "side_size", "R"), [(2, 101, 13.0), (3, 610, 7.0)])
def test_scores_equal_brute_force(d, side_size, R):
    network = make_network(700, d, side_size, R, 0.3)
    x = compute_cross_distances(network.radius, network.directions, network.bipartite)
    is_edge = make_biadjacency(network.edges, network.bipartite) > 0
    precisions = [
        np.mean([(row[mask] <= v).sum() / (row <= v).sum() for v in row[mask]])
        for row, mask in (*zip(x, is_edge, strict=True), *zip(x.T, is_edge.T, strict=True))
        if mask.any()
    ]
    sign = np.where(is_edge, 1, -1)
    loss = minimize(lambda v: np.logaddexp(0, sign * v[1] * (x - v[0])).sum(), [R, 1.5]).fun
    for G in network, network.to_networkx():
        assert nxh.mean_average_precision(G) == pytest.approx(np.mean(precisions), rel=1e-12)
        assert nxh.log_loss(G) == pytest.approx(loss / is_edge.sum(), rel=1e-4)
        measured = nxh.connectance(G, 20)
        assert np.array_equal(measured.pairs, np.histogram(x, measured.bin_edges)[0])
        assert np.array_equal(measured.links, np.histogram(x[is_edge], measured.bin_edges)[0])
