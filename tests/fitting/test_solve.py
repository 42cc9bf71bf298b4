"""Solved parameters give their targets on new seeds, and unreachable targets raise."""

import math
import random
import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nx_hyperbolic as nxh
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._graphs.triangles import compute_average_clustering
from nx_hyperbolic.strategies import MODELS

TARGETS = {"mean_degree": 8, "gamma": 2.5, "clustering": 0.3}
SIZES = [500, 400, 300, 300, 200, 150, 100, 50]


def solve_targets(model, n=2000, **arguments):
    return nxh.solve_parameters(model, n, **{"seed": 0} | TARGETS | arguments)


def sample_networks(model, params, count=10):
    return [getattr(nxh.arrays, model)(**params, seed=seed) for seed in range(1, count + 1)]


def assert_meets_targets(networks, mean_degree=8, clustering=0.3, mixing=None, **_):
    degrees = [count_degrees(network.edges, len(network.radius)) for network in networks]
    assert np.mean(degrees) == pytest.approx(mean_degree, rel=0.03)
    if clustering is not None:
        edges = [network.edges for network in networks]
        values = map(compute_average_clustering, edges, degrees, strict=True)
        assert np.mean([*values]) == pytest.approx(clustering, abs=0.02)
    if mixing is not None:
        assert np.mean([*map(nxh.community_mixing, networks)]) == pytest.approx(mixing, abs=0.02)


@st.composite
def draw_arguments(draw, model):
    def draw_real(low, high):
        return low + (high - low) * draw(st.sampled_from(range(101))) / 100

    has_integer_m = model not in ("epso", "random_hyperbolic")
    arguments = {
        "mean_degree": 2 * draw(st.integers(3, 6)) if has_integer_m else draw_real(6, 12),
        "gamma": draw_real(2.5, 3.2),
        "clustering": draw_real(0.15, 0.45),
    }
    if model in ("dpso", "npso", "epso", "random_hyperbolic"):
        arguments["d"] = draw(st.integers(2, 3))
    if model in ("npso", "npso3d"):
        arguments |= {"communities": draw(st.integers(6, 12)), "mixing": draw_real(0.1, 0.7)}
    return arguments


@pytest.mark.parametrize("model", sorted(set(MODELS) - {"holonomy_two_star"}))
@settings(max_examples=2)
@given(data=st.data())
def test_solved_parameters_give_their_targets(model, data):
    arguments = data.draw(draw_arguments(model))
    assert_meets_targets(sample_networks(model, solve_targets(model, **arguments)), **arguments)


def test_two_star_parameters_give_their_targets():
    params = solve_targets("holonomy_two_star", mean_degree=5, gamma=4, J=0.5)
    assert_meets_targets(sample_networks("holonomy_two_star", params, 3), mean_degree=5)


def test_mixing_is_met_where_clustering_barely_depends_on_temperature():
    arguments = {"communities": 4, "clustering": 0.045, "mixing": 0.2}
    assert_meets_targets(
        sample_networks("npso3d", solve_targets("npso3d", **arguments), 4), **arguments
    )


def test_expected_degrees_replace_mean_degree_and_gamma():
    degrees = [4, 4, 8, 16] * 500
    params = solve_targets(
        "random_hyperbolic", mean_degree=None, gamma=None, expected_degrees=degrees
    )
    assert_meets_targets(sample_networks("random_hyperbolic", params, 2))


def test_each_of_unequal_communities_has_the_target_mixing():
    params = solve_targets("npso3d", communities=iter(SIZES), mixing=0.2)
    networks = sample_networks("npso3d", params)
    assert_meets_targets(networks, mixing=0.2)
    for label, size in enumerate(SIZES):
        members = [np.flatnonzero(network.community == label).tolist() for network in networks]
        assert len(members[0]) == size
        assert np.mean(
            [*map(nxh.community_mixing, networks, members, strict=True)]
        ) == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize(
    ("model", "arguments"),
    [
        ("epso", {"mean_degree": 10, "gamma": 2, "m": 1.5}),
        ("epso", {"mean_degree": 5, "L": -1}),
        ("fpso", {"gamma": 1.7, "clustering": 0.7, "zeta": 2}),
        ("fpso", {"f": 5}),
        ("pso", {"directions": np.random.default_rng(1).uniform(0, 5, 2000), "cutoff": "integral"}),
        ("npso", {"communities": 8, "concentration": 60, "clustering": None, "mixing": 0.2}),
    ],
)
def test_fixed_arguments_are_returned_and_the_targets_are_met(model, arguments):
    params = solve_targets(model, **arguments)
    for name in arguments.keys() - {*TARGETS, "mixing"}:
        assert params[name] is arguments[name]
    assert_meets_targets(sample_networks(model, params, 6), **arguments)
    if model == "fpso":
        product = params.get("zeta", 1) * params["f"] * params["beta"]
        assert 1 + 2 * max(1, params["T"]) / product == pytest.approx(
            (TARGETS | arguments)["gamma"]
        )


def test_large_graph_is_solved_from_a_smaller_one():
    arguments = {"communities": [4000] * 8, "mixing": 0.3}
    assert_meets_targets(
        sample_networks("npso", solve_targets("npso", 32_000, **arguments), 1), **arguments
    )


def test_result_is_reproducible_and_valid_for_the_graph_function():
    state = random.getstate()
    params = solve_targets("dpso", d=3, workers=1)
    assert solve_targets("dpso", d=3, workers=2) == params | {"workers": 2}
    assert random.getstate() == state
    assert nxh.degree_exponent(params["beta"], 3) == pytest.approx(2.5)
    assert nx.average_clustering(nxh.dpso_graph(**params, seed=1)) == pytest.approx(0.3, abs=0.02)


def test_clustering_in_the_discontinuity_reports_reachable_values_and_epso_reaches_it():
    arguments = {"mean_degree": 4, "gamma": 3}
    with pytest.raises(nxh.ParameterError, match="lower gamma") as error:
        solve_targets("pso", clustering=0.95, **arguments)
    _, high, at_zero_T = map(float, re.findall(r"0\.\d\d", str(error.value))[:3])
    assert solve_targets("pso", clustering=at_zero_T, **arguments)["T"] == 0
    arguments["clustering"] = (high + at_zero_T) / 2
    with pytest.raises(nxh.ParameterError, match="model='epso'"):
        solve_targets("pso", **arguments)
    assert_meets_targets(sample_networks("epso", solve_targets("epso", **arguments)), **arguments)


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        ("dpso", {"clustering": 0, "gamma": 2}, r"clustering must be from 0\.[1-9].*raise gamma"),
        ("dpso", {"mean_degree": 2}, "trees, so raise mean_degree"),
        ("dpso", {"mean_degree": 7}, r"5\.98\d \(m=3\) or 7\.98 \(m=4\); model='epso'"),
        ("dpso", {"gamma": 1.8}, "at least .* 2 at d=2; a higher d"),
        ("fpso", {"gamma": 1.5, "f": 3}, "at least 1.667 at f=3; a higher f"),
        ("epso", {"gamma": 1.8, "d": 3, "m": 1}, "at least 2 at m=1; omit m"),
        ("epso", {"L": 20}, "mean_degree must be at least .* lower or omit L"),
        ("random_hyperbolic", {"gamma": 2}, "gamma=2"),
        ("npso", {"communities": 2, "mixing": 0.8}, r"to 0\.[45]\d .*raise the number of comm"),
        ("npso", {"communities": [900, 50, 50], "mixing": 0.15}, "every community.*more equal"),
        ("npso", {"communities": 5, "concentration": 0, "mixing": 0.1}, "omit concentration"),
        ("npso", {"communities": [5, 5]}, "add up to n=1000"),
        ("npso", {}, "communities must be given"),
        ("holonomy_two_star", {}, "J must be given"),
        ("lfr", {}, "model='lfr'"),
        ("pso", {"n": 2}, "n=2"),
        ("pso", {"n": 2e9, "mean_degree": 1e6}, "GiB"),
        ("pso", {"d": 3}, "must be one of .*; got d"),
        ("pso", {"create_using": nx.Graph}, "got create_using"),
        ("pso", {"m": 4}, "mean_degree determines it"),
        ("epso", {"m": 3, "L": 1}, "at most one of m and L"),
        ("pso", {"T": 0.1}, "None when T is fixed"),
        ("pso", {"clustering": None}, "clustering=None"),
        ("pso", {"clustering": math.nan}, "clustering=nan"),
        ("pso", {"mean_degree": None}, "mean_degree=None"),
        ("pso", {"mixing": 0.1}, "'npso' and 'npso3d' have communities"),
        ("pso", {"zeta": 0}, "zeta=0"),
        ("pso", {"zeta": 0, "T": 0.1, "clustering": None}, "zeta=0"),
        ("random_hyperbolic", {"bipartite": [0, 1] * 500}, "no triangles"),
    ],
)
def test_invalid_arguments_and_unreachable_targets_raise(model, arguments, message):
    with pytest.raises(nxh.ParameterError, match=message):
        solve_targets(model, **{"n": 1000} | arguments)


def test_reported_mixing_range_is_reachable_with_unequal_communities():
    arguments = {"n": 1000, "communities": [700, 200, 100]}
    with pytest.raises(nxh.ParameterError, match="every community") as caught:
        solve_targets("npso", mixing=0.7, **arguments)
    low, high = map(float, re.search(r"from (\S+) to about (\S+)", str(caught.value)).groups())
    assert high < 0.2
    params = solve_targets("npso", mixing=(low + high) / 2, **arguments)
    mixing = np.mean([nxh.community_mixing(network) for network in sample_networks("npso", params)])
    assert mixing == pytest.approx((low + high) / 2, abs=0.02)
