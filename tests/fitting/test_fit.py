"""Fitting dPSO and E-PSO to a network."""

import math
import random
import re

import networkx as nx
import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic.fitting import _fit
from nx_hyperbolic.fitting._space import SearchPoint, SearchSpace


def make_dpso_graph(n, m, gamma, rescaled_T, d=2):
    return nxh.dpso_graph(n, m, nxh.beta_from_gamma(gamma, d), rescaled_T / (d - 1), d, seed=7)


@pytest.mark.parametrize(
    ("d", "m", "gamma", "rescaled_T"),
    [(2, 2, 2.1, 0.7), (2, 5, 3, 0.1), (3, 2, 3, 0.4), (3, 3, 1.7, 0.3)],
)
def test_recovers_the_parameters(d, m, gamma, rescaled_T):
    fit = nxh.fit_dpso(make_dpso_graph(10_000, m, gamma, rescaled_T, d), d, seed=1)
    assert (fit.params["n"], fit.params["m"], fit.params["d"]) == (10_000, m, d)
    assert nxh.degree_exponent(fit.params["beta"], d) == pytest.approx(gamma, abs=0.2)
    assert fit.params["T"] * (d - 1) == pytest.approx(rescaled_T, abs=0.1)
    assert fit.achieved == pytest.approx(fit.target, abs=0.03)
    assert fit.shortfalls == {}


def test_fit_is_independent_of_labels_order_loops_and_workers():
    G = make_dpso_graph(6000, 2, 2.5, 0.3)
    H = nx.Graph()
    H.add_nodes_from(f"n{k}" for k in np.random.default_rng(1).permutation(len(G)))
    H.add_edges_from((f"n{u}", f"n{v}") for u, v in [*G.edges, (0, 0), (99, 99)])
    state = random.getstate()
    fit = nxh.fit_dpso(G, seed=3, workers=1)
    assert nxh.fit_dpso(H, seed=np.int64(3), workers=2) == fit
    assert nxh.fit_dpso(G, seed=4) != fit
    assert random.getstate() == state


@pytest.mark.parametrize("isolated", [0, 2500])
def test_epso_matches_a_mean_degree_that_no_integer_m_gives(isolated):
    G = nxh.epso_graph(6000, 1.3, 1.4, 0.7, 0.3, seed=2)
    G.add_nodes_from(range(-isolated, 0))
    fit = nxh.fit_dpso(G, seed=1, model="epso")
    H = nxh.epso_graph(**fit.params, seed=5)
    # The model has no isolated nodes, so it has too many leaves instead.
    assert set(fit.shortfalls) == ({"degrees"} if isolated else set())
    assert len(H) == len(G)
    assert H.number_of_edges() == pytest.approx(G.number_of_edges(), rel=0.03)
    assert nx.average_clustering(H) == pytest.approx(nx.average_clustering(G), abs=0.03)
    assert "model='epso'" in nxh.fit_dpso(G, seed=1, gamma=2.5).shortfalls["mean_degree"]


def test_epso_increases_m_when_leaves_limit_the_clustering():
    G = make_dpso_graph(4500, 3, 2.5, 0)
    G.add_edges_from((-k, k) for k in range(1, 1501))
    fit = nxh.fit_dpso(G, seed=1, model="epso", gamma=4)
    assert fit.params["m"] > 1
    assert fit.params["T"] == 0
    assert fit.achieved.clustering == pytest.approx(fit.target.clustering, abs=0.03)


def test_clustering_in_the_zero_temperature_discontinuity_is_reported():
    G = nx.disjoint_union(make_dpso_graph(6000, 2, 3, 0), make_dpso_graph(6000, 2, 3, 1e-3))
    fit = nxh.fit_dpso(G, seed=1, gamma=3)
    assert "T=0 gives more than that, and any T > 0 gives less" in fit.shortfalls["clustering"]


def test_epso_matches_clustering_in_the_zero_temperature_discontinuity():
    with ExecutionContext(seed=1, workers=1, progress=False).start_execution(0) as context:
        space = SearchSpace("epso", 6000, 2, mean_degree=10, fixed={}, context=context, min_m=1.0)
        at_zero_T, at_positive_T = (
            space.estimate_mean(SearchPoint(0.5, rescaled_T, L_fraction=1), "clustering")
            for rescaled_T in (0, 1e-3)
        )
        assert at_zero_T - at_positive_T > 0.04
        target = (at_zero_T + at_positive_T) / 2
        point = _fit._find_best_solution(space, target, log_spread=0, gamma=3).point
        assert space.estimate_mean(point, "clustering") == pytest.approx(target, abs=0.01)
        assert 0 < space.make_params(point)["T"] < 0.01


@pytest.mark.parametrize("model", ["dpso", "epso"])
def test_too_heavy_tail_reports_the_required_dimension(model):
    fit = nxh.fit_dpso(make_dpso_graph(3000, 3, 1.65, 0.5, d=3), seed=1, model=model)
    assert fit.params["beta"] == 1
    assert fit.target.gamma == pytest.approx(1.65, abs=0.14)
    assert "d >= 3 reaches it" in fit.shortfalls["gamma"]
    assert fit.shortfalls["gamma"] in str(fit)


def test_too_light_tail_gives_infinite_gamma():
    fit = nxh.fit_dpso(nx.watts_strogatz_graph(3000, 6, 0.1, seed=1), seed=1)
    assert fit.target.gamma == math.inf
    assert "no power law" in fit.shortfalls["gamma"]


def test_clustering_too_high_is_reached_in_a_lower_dimension():
    G = make_dpso_graph(3000, 3, 2.6, 0.1)
    fit = nxh.fit_dpso(G, d=5, seed=1, gamma=2.6)
    assert fit.params["T"] == 0
    assert "a lower d or gamma" in fit.shortfalls["clustering"]
    assert nxh.fit_dpso(G, 2, seed=1, gamma=2.6).shortfalls == {}


def test_clustering_too_low_is_reached_by_a_higher_gamma():
    G = nx.barabasi_albert_graph(3000, 3, seed=1)
    assert "a higher gamma" in nxh.fit_dpso(G, seed=1, gamma=2).shortfalls["clustering"]
    assert nxh.fit_dpso(G, seed=1, gamma=3).shortfalls == {}


def test_missed_hubs_and_leaves_are_reported():
    G = make_dpso_graph(3000, 3, 2.3, 0.3)
    for hub in range(30):  # a tail with a cutoff
        G.remove_edges_from(list(G.edges(hub))[60:])
    G.add_edges_from((-k, 1000 + k) for k in range(1, 1001))
    message = nxh.fit_dpso(G, seed=1, gamma=2.3).shortfalls["degrees"]
    largest = max(degree for _, degree in G.degree)
    assert re.search(
        rf"about \d{{3}} for the network's {largest}, and 0% .* 2\d%; .*twin_graph", message
    )


@pytest.mark.parametrize("model", ["dpso", "epso"])
def test_temperature_of_a_tree_is_reported_as_arbitrary(model):
    fit = nxh.fit_dpso(make_dpso_graph(3000, 1, 2.5, 0.2), seed=1, model=model)
    assert fit.params["m"] == 1
    assert fit.achieved.clustering == 0
    assert "T is arbitrary" in fit.shortfalls["clustering"]


def test_a_complete_graph_fits_once_gamma_is_given():
    fit = nxh.fit_dpso(nx.complete_graph(30), seed=1, gamma=3)
    assert nxh.dpso_graph(**fit.params, seed=1).number_of_edges() == 30 * 29 // 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"G": [(0, 1)]}, "G must be a networkx graph"),
        ({"G": nx.path_graph(50, nx.DiGraph)}, "got a DiGraph"),
        ({"G": nx.path_graph(50, nx.MultiGraph)}, "got a MultiGraph"),
        ({"G": nx.Graph()}, "at least 30 nodes with an edge"),
        ({"G": nx.empty_graph(50)}, "at least 30 nodes with an edge.*got 0"),
        ({"G": nx.star_graph(28)}, "got 29"),
        ({"G": nx.cycle_graph(50)}, "all equal 2"),
        ({"G": nx.gnp_random_graph(50, 0.8, seed=1)}, "exceed half of n=50"),
        ({"d": 1}, "d=1"),
        ({"d": math.nan}, "d=nan"),
        ({"gamma": 1}, "gamma=1"),
        ({"gamma": math.nan}, "gamma=nan"),
        ({"model": "npso"}, "model='npso'"),
        ({"seed": "one"}, "seed='one'"),
        ({"workers": 0}, "workers=0"),
    ],
)
def test_invalid_arguments_raise(arguments, message):
    with pytest.raises(nxh.ParameterError, match=message):
        nxh.fit_dpso(**{"G": nx.karate_club_graph(), **arguments})
