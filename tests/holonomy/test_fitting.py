"""The fit of the paper's connectance curve."""

import math

import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic.holonomy import connectance_curve, fit_connectance
from tests.graph_builders import make_random_geometric_graph


def make_planted_connectance(kappa, *curve):
    """Binomial counts from fine slices of distance, gathered in 60 bins."""
    distance = (np.arange(6000) + 0.5) / 200 / kappa
    pairs = np.round(100 * np.exp(0.4 * kappa * distance)).astype(np.int64)
    p = connectance_curve(distance, *curve, kappa=kappa)
    edge_counts = np.random.default_rng(1).binomial(pairs, p)
    counts = (x.reshape(60, -1).sum(axis=1) for x in (pairs, edge_counts))
    return nxh.Connectance(np.linspace(0, 30 / kappa, 61), *counts, kappa)


@pytest.mark.parametrize(
    ("kappa", "R", "T", "J", "weights", "positions"),
    [(0.85, 20, 1.1, 1.2, (0.2, 0.5, 0.3), (3, 10.5, 19)), (1, 12, 0.8, -0.4, (1,), (18,))],
)
def test_fit_recovers_planted_parameters(kappa, R, T, J, weights, positions):
    fit = fit_connectance(
        make_planted_connectance(kappa, R, T, J, weights, positions), len(weights)
    )
    best = fit.extended
    assert fit.delta_bic > 0
    assert (best.R, best.T, best.J) == pytest.approx((R, T, J), rel=0.03)
    assert best.weights == pytest.approx(weights, abs=0.02)
    assert best.positions == pytest.approx(positions, abs=0.2)
    assert best.deviance < best.dof + 4 * math.sqrt(2 * best.dof)
    truth = connectance_curve([5, 15], R, T, J, weights, positions, kappa=kappa)
    assert best([5, 15]) == pytest.approx(truth, rel=0.02)


def test_delta_bic_is_negative_on_a_steep_curve_with_millions_of_edges():
    fit = fit_connectance(make_planted_connectance(1, 18, 0.2), terms=1)
    assert fit.delta_bic < 0
    assert (fit.plain.R, fit.plain.T) == pytest.approx((18, 0.2), rel=0.002)


def test_delta_bic_is_negative_on_independent_edges():
    measured = nxh.connectance(make_random_geometric_graph(1000, 12))
    fit = fit_connectance(measured)
    plain, extended = fit.plain, fit.extended
    assert fit.delta_bic < 0
    assert (plain.R, plain.T, plain.J) == pytest.approx((12, 0.5, 0), rel=0.03)
    assert extended.deviance <= plain.deviance
    assert plain.dof == extended.dof + 6 == np.count_nonzero(measured.pairs) - 2
    penalty = 6 * math.log(math.comb(1000, 2))
    assert fit.delta_bic == pytest.approx(plain.deviance - extended.deviance - penalty)


def test_fit_finds_a_dip_planted_in_a_graph():
    G = make_random_geometric_graph(
        1000, 12, probability=lambda d: connectance_curve(d, 14, 0.7, 0.6, [1], [10])
    )
    fit = fit_connectance(nxh.connectance(G), terms=1)
    assert fit.delta_bic > 0
    assert (fit.extended.J, *fit.extended.positions) == pytest.approx((0.6, 10), rel=0.1)


def test_large_delta_bic_occurs_without_holonomy():
    fit = fit_connectance(nxh.connectance(nxh.arrays.pso(4000, 4, 2 / 3, 0.5, seed=1)), terms=1)
    assert fit.delta_bic > 1000
    assert {name for name in dir(fit) if name[0] != "_"} == {"plain", "extended", "delta_bic"}


def test_sharp_threshold_is_fitted_with_low_temperature():
    G = make_random_geometric_graph(400, 10, probability=lambda d: d < 10)
    fit = fit_connectance(nxh.connectance(G), terms=1)
    assert fit.delta_bic < 0
    assert fit.plain.R == pytest.approx(10, abs=0.2)
    assert fit.plain.T < 0.05


@pytest.mark.parametrize(
    ("edge_counts", "terms", "message"),
    [
        ([9, 7, 5, 3, 1], 0, "terms=0"),
        ([9, 7, 5, 3, 1], 3, "more than 8 bins"),
        ([0] * 5, 1, "0 edges in 50 pairs"),
        ([10] * 5, 1, "50 edges in 50 pairs"),
        ([1, 3, 5, 7, 9], 1, "shorter on average"),
        ([11, 7, 5, 3, 1], 1, r"links\[0\]=11"),
        ([9, 7], 1, "5 counts"),
    ],
)
def test_invalid_fit_arguments_raise(edge_counts, terms, message):
    with pytest.raises(nxh.ParameterError, match=message):
        fit_connectance(
            nxh.Connectance(np.arange(6.0), np.full(5, 10), np.array(edge_counts)), terms
        )


def test_fit_rejects_a_graph():
    with pytest.raises(nxh.ParameterError, match=r"nxh\.connectance"):
        fit_connectance(make_random_geometric_graph(5, 3))
