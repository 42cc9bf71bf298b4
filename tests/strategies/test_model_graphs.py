"""The strategies for one model: `graphs` and `parameters`."""

import random
import re
import threading

import networkx as nx
import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

import nx_hyperbolic as nxh
from nx_hyperbolic.strategies import MODELS, graphs, parameters

from .examples import collect_examples

pytestmark = pytest.mark.filterwarnings("ignore:the two-star chain may not have converged")

# pso and npso3d are dpso and npso at a fixed d, and their other arguments have the same ranges.
DISTINCT_MODELS = [model for model in MODELS if model not in ("pso", "npso3d")]


def limit_sweeps(model):
    """Return arguments that shorten the two-star chain, for tests that need no convergence."""
    return {"sweeps": 2} if model == "holonomy_two_star" else {}


@pytest.mark.parametrize("model", MODELS)
def test_drawn_parameters_are_valid(model):
    @settings(max_examples=4 if model == "holonomy_two_star" else 10)
    @given(parameters(model))
    def check_node_count(params):
        assert len(getattr(nxh, f"{model}_graph")(**params)) == params["n"]

    check_node_count()


@pytest.mark.parametrize("model", DISTINCT_MODELS)
def test_most_graphs_have_15_nodes_and_triangles(model):
    fixed = {"J": 0} if model == "holonomy_two_star" else {}  # The chain would take seconds.
    examples = collect_examples(graphs(model, **fixed))
    node_counts = [len(G) for G in examples]
    assert len(examples) == 100
    assert min(node_counts) < 15 <= np.median(node_counts)
    assert np.mean([any(nx.triangles(G).values()) for G in examples]) >= 0.7


@pytest.mark.parametrize(
    ("model", "fixed"),
    [("dpso", {}), ("npso", {"means": np.eye(3)}), ("holonomy_two_star", {"J": 0})],
)
def test_failure_prints_call_that_rebuilds_graph(model, fixed):
    counterexample = []

    @settings(phases=[Phase.generate])
    @given(graphs(model, **fixed))
    def check_graph(G):
        counterexample[:] = [G]
        assert G.number_of_edges() < 8

    with pytest.raises(AssertionError) as caught:
        check_graph()
    call = re.search(rf"G=({model}_graph\(\s*n=.*?\))", caught.value.__notes__[0], re.DOTALL)[1]
    rebuilt = eval(call, dict(vars(nxh)))
    assert nx.utils.graphs_equal(rebuilt, counterexample[0])


def test_each_example_is_sampled_once(capsys):
    """Each run of the chain creates one progress bar, which ends with a newline."""
    arguments = {"J": 1, "sweeps": 2, "progress": True}
    nxh.holonomy_two_star_graph(20, 2, 2.5, 1, seed=0, **arguments)
    lines_per_graph = capsys.readouterr().err.count("\n")
    collect_examples(graphs("holonomy_two_star", **arguments), max_examples=4)
    assert capsys.readouterr().err.count("\n") == 4 * lines_per_graph > 0


@pytest.mark.parametrize("model", DISTINCT_MODELS)
def test_graphs_shrink_to_smallest_failing_node_count(model):
    assert len(find(graphs(model, **limit_sweeps(model)), lambda G: len(G) >= 14)) == 14


@pytest.mark.parametrize(
    ("model", "fixed"),
    [
        ("dpso", {"T": 20}),
        ("dpso", {"d": 9, "cutoff": "approximate", "zeta": 3}),
        ("dpso", {"directions": np.eye(4)}),
        ("fpso", {"zeta": 50, "n": 300}),
        ("npso", {"cutoff": "local", "T": 1}),
        ("npso", {"means": np.eye(3)}),
        ("npso3d", {"weights": [1, 2, 3], "pos_name": "pos"}),
        ("epso", {"beta": 0.9}),
        ("epso", {"beta": 0.9, "d": 3}),
        ("random_hyperbolic", {"mean_degree": 40}),
        ("random_hyperbolic", {"R": 6}),
        ("random_hyperbolic", {"coordinates": (np.arange(9), np.arange(9))}),
        ("holonomy_two_star", {"T": 0}),
        ("holonomy_two_star", {"J": 1}),
        ("holonomy_two_star", {"J": -1}),
        ("holonomy_two_star", {"R": 1}),
        ("holonomy_two_star", {"n": 5}),
        ("random_hyperbolic", {"T": 30}),
        ("random_hyperbolic", {"coordinates": (np.ones(20), np.arange(20) * np.pi / 10)}),
        ("dpso", {"T": 10, "d": 10}),
        ("fpso", {"f": 100}),
        ("dpso", {"directions": dict(enumerate(np.eye(4)))}),
        ("dpso", {"T": 30, "directions": None}),
        ("holonomy_two_star", {"J": 1, "holonomy": "geodesic"}),
    ],
)
def test_drawn_arguments_are_compatible_with_fixed_arguments(model, fixed):
    @settings(max_examples=3 if model == "holonomy_two_star" else 8)
    @given(graphs(model, **fixed))
    def check_graph(G):
        assert all(G.graph[name] == fixed[name] for name in fixed.keys() & G.graph.keys())
        assert len(G) > 0

    check_graph()


@settings(max_examples=12)
@given(graphs("dpso", create_using=nx.DiGraph))
def test_directed_graphs_are_acyclic(G):
    assert nx.is_directed_acyclic_graph(G)


@settings(max_examples=12)
@given(st.lists(graphs("dpso", create_using=nx.DiGraph()), min_size=2, max_size=2))
def test_create_using_instance_is_not_shared(pair):
    assert pair[0] is not pair[1]
    assert pair[0].is_directed()


class TaggedGraph(nx.Graph):
    def __init__(self, tag):
        super().__init__()
        self.tag = tag


def test_create_using_instance_with_constructor_arguments_is_copied():
    template = TaggedGraph("tag")
    template.add_edge("a", "b")

    @settings(max_examples=5)
    @given(graphs("pso", create_using=template), parameters("pso", create_using=st.just(template)))
    def check_copies(G, params):
        H = nxh.pso_graph(**params)
        assert G is not H
        assert (type(G), G.tag, type(H), H.tag) == (TaggedGraph, "tag") * 2
        assert list(H) == list(range(params["n"]))

    check_copies()
    assert list(template.edges) == [("a", "b")]
    with pytest.raises(nxh.ParameterError, match=r"create_using.*deepcopy"):
        collect_examples(graphs("pso", create_using=TaggedGraph(threading.Lock())), max_examples=1)


@pytest.mark.parametrize("seed_argument", [None, st.none(), random, np.random])
def test_global_random_state_is_replaced_by_drawn_seed(seed_argument):
    seeds = set()

    @settings(max_examples=10)
    @given(parameters("pso", seed=seed_argument), graphs("pso", n=5, seed=seed_argument))
    def collect_seeds(params, G):
        seeds.add(params["seed"])

    collect_seeds()
    assert len(seeds) > 1
    assert {type(value) for value in seeds} == {int}


@pytest.mark.parametrize("make_rng", [random.Random, np.random.default_rng])
def test_fixed_rng_gives_reproducible_examples(make_rng):
    rng = make_rng(1)

    @settings(max_examples=5)
    @given(parameters("pso", seed=rng))
    def check_reproducible(params):
        expected = nxh.pso_graph(**params | {"seed": make_rng(1)})
        assert nx.utils.graphs_equal(nxh.pso_graph(**params), expected)

    check_reproducible()
    assert rng.random() == make_rng(1).random()


@settings(max_examples=12)
@given(graphs("npso", communities=[5, 20]))
def test_community_sizes_can_be_fixed(G):
    assert [*map(len, nxh.community_partition(G))] == [5, 20]


@settings(max_examples=12)
@given(graphs("pso", n=st.integers(100, 110)))
def test_fixed_argument_can_be_strategy(G):
    assert 100 <= len(G) <= 110


@pytest.mark.parametrize(("T", "dimensions"), [(1, {3, 4, 5}), (0.5, {2, 4, 5}), (2, {2, 3, 4, 5})])
def test_approximate_cutoff_excludes_only_critical_dimension(T, dimensions):
    drawn_dimensions = set()

    @given(graphs("dpso", T=T, cutoff="approximate"))
    def check_graph(G):
        drawn_dimensions.add(G.graph["d"])

    check_graph()
    assert drawn_dimensions == dimensions


@pytest.mark.parametrize("strategy", [graphs, parameters])
@pytest.mark.parametrize(
    ("model", "fixed", "message"),
    [
        ("other", {}, "'dpso'"),
        ("pso", {"gamma": 3}, "no 'gamma'"),
        ("dpso", {"n": -5}, "n must"),
        ("dpso", {"T": "text"}, "T must"),
        ("dpso", {"d": 1}, "d must"),
        ("dpso", {"m": 0, "n": st.integers(5, 9)}, "m must"),
        ("dpso", {"T": 1, "d": 2, "cutoff": "approximate"}, "critical"),
        ("dpso", {"directions": 3}, "directions must"),
        ("random_hyperbolic", {"create_using": nx.DiGraph}, "create_using must"),
        ("fpso", {"zeta": 0}, "zeta must"),
        ("epso", {"beta": 0.9, "d": 3, "L": 1}, "beta must"),
        ("npso3d", {"weights": [1, 2], "communities": 3}, "weights must"),
        ("random_hyperbolic", {"n": 10, "mean_degree": 8}, "mean_degree must"),
        ("random_hyperbolic", {"coordinates": 3}, "coordinates must"),
        ("holonomy_two_star", {"holonomy": "other"}, "holonomy must"),
        ("holonomy_two_star", {"T": 0, "J": 1}, "T must"),
    ],
)
def test_invalid_fixed_argument_raises_at_validation(strategy, model, fixed, message):
    unvalidated = strategy(model, **fixed)
    with pytest.raises(nxh.ParameterError, match=message) as caught:
        unvalidated.validate()
    assert isinstance(caught.value, InvalidArgument)


def test_argument_strategy_is_validated_and_its_values_are_checked():
    with pytest.raises(InvalidArgument, match="max_value"):
        graphs("pso", n=st.integers(5, 1)).validate()
    with pytest.raises(InvalidArgument, match="m must"):
        collect_examples(parameters("pso", m=st.just(0)), max_examples=1)
    strategy = parameters("random_hyperbolic", mean_degree=None, R=st.just(3))
    assert collect_examples(strategy, max_examples=1)[0]["R"] == 3


@pytest.mark.parametrize("make_strategy", [graphs, parameters])
def test_repr_shows_call(make_strategy):
    strategy = make_strategy("dpso", d=3)
    call = f"{make_strategy.__name__}('dpso', d=3)"
    assert call in repr(strategy)
    strategy.validate()
    assert repr(strategy) == call


@settings(max_examples=15)
@given(graphs("random_hyperbolic", bipartite=st.permutations([0] * 3 + [1] * 20)))
def test_fixed_sides_give_bipartite_graphs(G):
    sides = dict(G.nodes(data="bipartite"))
    assert sum(sides.values()) == 20
    assert all(sides[u] != sides[v] for u, v in G.edges)


@settings(max_examples=15)
@given(parameters("random_hyperbolic", expected_degrees=[0, 1, 1.5, 2, 2, 3]))
def test_fixed_expected_degrees_replace_mean_degree_and_gamma(params):
    assert (params["n"], params["mean_degree"], params["gamma"]) == (6, None, None)
    assert nxh.random_hyperbolic_graph(**params).degree[0] == 0
