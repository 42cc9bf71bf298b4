"""The two-star chain against exact enumeration and a dense Gibbs sampler."""

import numpy as np
import pytest
from scipy import special, stats

import nx_hyperbolic as nxh
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._models.two_star import batch
from nx_hyperbolic._models.two_star.chain import TwoStarChain
from nx_hyperbolic._models.two_star.ensemble import Ensemble
from tests import oracles

from .helpers import RADIUS, THETA, generate_network


def run_chain(radius, theta, R, T, J, geodesic, max_sum_degree, field_bounds, sweeps):
    """The chain after each sweep, with no calibration and no check for collapse."""
    n, context = len(radius), ExecutionContext(1, 1, False)
    with context.start_execution(0):
        directions = np.column_stack((np.cos(theta), np.sin(theta)))
        ensemble = Ensemble(float(R), T, 4 * J / (n - 1) / T, geodesic, max_sum_degree)
        chain = TwoStarChain(radius, directions, np.empty((0, 2), int), ensemble, context)
        proposal = chain.make_proposal(np.broadcast_to(field_bounds, n))
        for _ in range(sweeps):
            chain.run_sweep(proposal)
            yield chain


@pytest.mark.parametrize(
    ("geodesic", "J", "mean_edges", "p01"),
    [
        (False, 0.5, 2.28966332, 0.58384959),
        (False, -0.5, 9.89094746, 0.99912618),
        (True, 0.5, 3.85327425, 0.50320524),
        (True, -0.5, 5.66549661, 0.98865708),
    ],
)
@pytest.mark.parametrize(
    ("max_sum_degree", "field_bounds"),
    [(5, 0.0), (-1, [3, 0.45, 0.4, 0.2, 0.45])],
    ids=["sums", "triggers"],
)
def test_chain_matches_exact_enumeration(
    geodesic, J, mean_edges, p01, max_sum_degree, field_bounds
):
    pairs, probability = oracles.enumerate_two_star(RADIUS, THETA, 3, 0.5, J, geodesic)
    has_edge = np.arange(1024)[:, None] >> np.arange(10) & 1
    assert (probability @ has_edge).sum() == pytest.approx(mean_edges)
    assert (probability @ has_edge)[0] == pytest.approx(p01)

    bit = np.zeros((5, 5), int)
    bit[*np.transpose(pairs)] = 1 << np.arange(10)
    chains = run_chain(RADIUS, THETA, 3, 0.5, J, geodesic, max_sum_degree, field_bounds, 8100)
    graphs = np.array([bit[*chain.edges.T].sum() for chain in chains])[100:]
    # Each pair, the number of edges and its square, and the energy.
    features = np.column_stack(
        (has_edge, has_edge.sum(axis=1), has_edge.sum(axis=1) ** 2, np.log(probability))
    )
    batches = features[graphs].reshape(40, -1, features.shape[1]).mean(axis=1)
    assert (
        np.abs(batches.mean(axis=0) - probability @ features) < 4.5 * stats.sem(batches) + 5e-4
    ).all()


@pytest.mark.parametrize("geodesic", [False, True])
@pytest.mark.parametrize("J", [-0.15, 0.15, 0.4])
@pytest.mark.parametrize("max_sum_degree", [-1, 1, 5], ids=["triggers", "both", "sums"])
def test_sweeps_preserve_the_stationary_distribution(geodesic, J, max_sum_degree):
    """Many copies of five nodes, at couplings where zero, one and two triggers are all common.

    Candidates are too rare for some pairs and certain for others.
    """
    copies, R, T = 40_000, 3.0, 0.5
    rng, context = np.random.default_rng(1), ExecutionContext(1, 1, False)
    pairs, probability = oracles.enumerate_two_star(RADIUS, THETA, R, T, J, geodesic)
    shifted_radius, bits = np.array([1.0, 1.2, 2.8, 2.0, 0.0]), np.arange(10)
    q = special.expit((R - oracles.compute_plane_distances(shifted_radius, THETA)) / (2 * T))
    q[4] = q[:, 4] = 1
    pairs, expm1_radius = np.array(pairs), np.where(shifted_radius, np.expm1(shifted_radius), -0.5)
    all_pairs = pairs + 5 * np.arange(copies)[:, None, None]
    start = rng.choice(1024, copies, p=probability)
    directions = np.tile(np.column_stack((np.cos(THETA), np.sin(THETA))), (copies, 1))
    with context.start_execution(0):
        edges, ensemble = (
            all_pairs[start[:, None] >> bits & 1 > 0],
            Ensemble(R, T, J / T, geodesic, max_sum_degree),
        )
        chain = TwoStarChain(np.tile(RADIUS, copies), directions, edges, ensemble, context)
        for _ in range(4):
            candidates = all_pairs[rng.random((copies, 10)) < q[*pairs.T]]
            chain.add_candidates(candidates, np.arange(chain.n, dtype=np.int32))
            chain.update_pairs(np.tile(expm1_radius, copies))
    bit = np.zeros((5, 5))
    bit[*pairs.T] = 1 << bits
    graphs = np.bincount(chain.edges[:, 0] // 5, bit[*chain.edges.T % 5], copies).astype(int)
    assert (graphs != start).mean() > 0.5
    has_edge = np.arange(1024)[:, None] >> bits & 1
    mean = probability @ has_edge
    assert (
        np.abs((has_edge[graphs].mean(axis=0) - mean) / np.sqrt(mean * (1 - mean) / copies)).max()
        < 4
    )
    cell = np.where(probability * copies > 10, np.arange(1024), probability.argmin())
    observed, expected = (
        np.bincount(cell[graphs], minlength=1024),
        np.bincount(cell, probability, 1024),
    )
    assert stats.chisquare(observed[expected > 0], copies * expected[expected > 0]).pvalue > 1e-4


@pytest.mark.parametrize(("geodesic", "J"), [(False, 1.2), (True, -1.2)])
def test_many_trials_and_batches_match_dense_chain(geodesic, J, monkeypatch):
    """A hub at the origin, with neighbors in a few directions, needs many trials."""
    n, rng = 40, np.random.default_rng(1)
    radius, theta = np.append(0, rng.uniform(5, 6, n - 1)), rng.normal(0, 0.3, n) + np.arange(n) % 3
    monkeypatch.setattr(batch, "BATCH_SHAPE", (batch.BATCH_SHAPE[0], 8))
    dense = oracles.sample_dense_two_star(radius, theta, 5.5, 0.1, J, geodesic, 300, 15, rng)
    chains = run_chain(radius, theta, 5.5, 0.1, J, geodesic, -1, n, 640)
    degrees = np.array([chain.degree.copy() for chain in chains])[40::2]
    assert 2 * 4 * abs(J) / (n - 1) / 0.1 * degrees[:, 0].mean() > 16  # trials
    actual, reference = (
        np.column_stack((k[:, 0], k.sum(axis=1), (k[:, 1:] ** 2).sum(axis=1)))
        for k in (degrees, dense.sum(axis=2))
    )
    assert np.abs(stats.ttest_ind(actual, reference, equal_var=False).statistic).max() < 4


@pytest.mark.parametrize(
    ("holonomy", "J"), [("radial", 1.5), ("radial", -0.4), ("geodesic", -3), ("geodesic", 0.3)]
)
def test_chain_matches_dense_chain(holonomy, J):
    n, T, geodesic = 100, 0.5, holonomy == "geodesic"
    base = nxh.arrays.random_hyperbolic(n, 6, 2.5, T, seed=3)
    radius, R = np.sort(base.radius), base.params["R"]
    theta = np.random.default_rng(1).uniform(0, 2 * np.pi, n)
    dense = oracles.sample_dense_two_star(
        radius, theta, R, T, J, geodesic, 300, 12, np.random.default_rng(2)
    )
    uncoupled = oracles.sample_dense_two_star(
        radius, theta, R, T, 0, geodesic, 300, 1, np.random.default_rng(2)
    )

    def compute_z_scores(degrees):
        actual, reference = (
            np.column_stack((k, k.sum(axis=1), (k**2).sum(axis=1)))
            for k in (degrees, dense.sum(axis=2))
        )
        return stats.ttest_ind(actual, reference, equal_var=False).statistic

    assert (
        np.abs(compute_z_scores(uncoupled.sum(axis=2))).max() > 10
    )  # the comparison can tell J from 0
    field_bounds = 1.2 * dense.sum(axis=2).mean(axis=0)
    for max_sum_degree in (n, -1):
        chains = run_chain(radius, theta, R, T, J, geodesic, max_sum_degree, field_bounds, 1240)
        degrees = np.array([chain.degree.copy() for chain in chains])[40::4]
        assert np.abs(compute_z_scores(degrees)).max() < 4.5
    fixed = {"coordinates": (radius, theta), "R": R, "holonomy": holonomy}
    networks = [generate_network(n, None, None, T, J, seed, **fixed) for seed in range(25)]
    assert {network.params["R"] for network in networks} == {R}
    edges = [len(network.edges) for network in networks]
    assert stats.ttest_ind(edges, dense.sum(axis=(1, 2)) / 2).pvalue > 1e-4


def test_the_sampled_energy_is_unbiased():
    base = nxh.arrays.random_hyperbolic(60, 6, 2.5, 0.5, seed=3)
    radius, theta, R = np.sort(base.radius), np.linspace(0, 40, 60), base.params["R"]
    x, holonomy_real = (
        oracles.compute_plane_distances(radius, theta),
        oracles.compute_holonomy_table(radius, theta, True),
    )
    errors = []
    for chain in run_chain(radius, theta, R, 0.5, -2, True, -1, 10, 200):
        a = np.zeros((60, 60))
        a[*chain.edges.T] = a[*chain.edges.T[::-1]] = 1
        energy = (a * (x - R)).sum() / 4 - 8 / 59 * np.einsum("ijk,ij,ik", holonomy_real, a, a) / 2
        errors.append(chain.energy - energy / 0.5)
    assert abs(np.mean(errors)) < 4 * stats.sem(errors) < 3
