"""`sample_graphs`: constraints, variety, shrinking, printing and argument checks."""

import itertools
import pickle
import textwrap

import networkx as nx
import pytest
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

import nx_hyperbolic as nxh
from nx_hyperbolic.strategies import sample_graphs

from .examples import collect_examples

GRAPH_CLASSES = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]
WEIGHTS = {"weight": st.integers(1, 5)}


class CustomGraph(nx.MultiDiGraph):
    pass


def assert_constraints(G, create_using, min_nodes, max_nodes, connected, acyclic, self_loops):
    assert type(G) is create_using
    assert min_nodes <= len(G) <= max_nodes
    assert self_loops or nx.number_of_selfloops(G) == 0
    assert not connected or nx.is_connected(nx.Graph(G))
    if acyclic and len(G):
        assert nx.is_directed_acyclic_graph(G) if G.is_directed() else nx.is_forest(G)


def shrink_failure(strategy, is_counterexample):
    """Return the shrunk counterexample, and the text that Hypothesis prints for it."""
    counterexamples = []

    @seed(0)
    @settings(max_examples=100, phases=[Phase.generate, Phase.shrink])
    @given(strategy)
    def check_graph(G):
        if is_counterexample(G):
            counterexamples.append(G)
            raise LookupError

    with pytest.raises(LookupError) as caught:
        check_graph()
    return counterexamples[-1], caught.value.__notes__[0]


def serialize_graph(G):
    """Return everything about a graph that an algorithm can observe, including order."""
    predecessors = G.pred if G.is_directed() else None
    return type(G), repr((G.graph, list(G.nodes(data=True)), G.adj, predecessors))


@pytest.mark.parametrize("create_using", GRAPH_CLASSES)
@settings(max_examples=15)
@given(data=st.data())
def test_examples_satisfy_drawn_constraints(create_using, data):
    min_nodes, acyclic = data.draw(st.integers(0, 12)), data.draw(st.booleans())
    constraints = {
        "create_using": create_using,
        "min_nodes": min_nodes,
        "max_nodes": max(1, min_nodes + data.draw(st.sampled_from([0, 3, 30, 80]))),
        "connected": data.draw(st.booleans()),
        "acyclic": acyclic,
        "self_loops": not acyclic and data.draw(st.booleans()),
    }
    labels = data.draw(st.sampled_from([None, st.integers(100, 130)]))
    G = data.draw(sample_graphs(**constraints, node_labels=labels))
    assert_constraints(G, **constraints)
    assert set(G) <= set(range(len(G)) if labels is None else range(100, 131))


@pytest.mark.parametrize("create_using", [nx.MultiGraph, nx.DiGraph])
def test_constraints_hold_while_shrinking(create_using):
    constraints = {"min_nodes": 5, "max_nodes": 10, "connected": True, "acyclic": True}

    def has_degree_four(G):
        assert_constraints(G, create_using, **constraints, self_loops=False)
        return max(degree for _, degree in G.degree) >= 4

    G, _ = shrink_failure(sample_graphs(create_using=create_using, **constraints), has_degree_four)
    assert len(G) == 5


def test_examples_include_special_cases():
    examples = collect_examples(sample_graphs(create_using=nx.MultiDiGraph, self_loops=True))
    assert any(len(G) == 0 for G in examples)
    examples = [G for G in examples if len(G) >= 5 and G.number_of_edges() >= 4]
    predicates = {
        "large": lambda G: len(G) > 40,
        "self-loop": nx.number_of_selfloops,
        "parallel edges": lambda G: any(key > 0 for _, _, key in G.edges),
        "isolated node": nx.number_of_isolates,
        "connected": nx.is_weakly_connected,
        "components": lambda G: sum(len(c) > 1 for c in nx.weakly_connected_components(G)) > 1,
        "strongly connected": nx.is_strongly_connected,
        "DAG": nx.is_directed_acyclic_graph,
        "forest": lambda G: nx.is_forest(nx.Graph(G)),
        "unsorted nodes": lambda G: list(G) != sorted(G),
    }
    assert [name for name, test in predicates.items() if not any(map(test, examples))] == []


def test_most_examples_are_distinct():
    weighted = collect_examples(sample_graphs(edge_data=WEIGHTS))
    assert len({serialize_graph(G) for G in collect_examples(sample_graphs())}) >= 85
    assert len({(tuple(G), tuple(G.edges)) for G in weighted}) >= 60


def ignores_tied_paths(G):
    """The bug assumes one shortest path from the first node to each other node."""
    return any(len(nodes) > 1 for s in list(G)[:1] for nodes in nx.predecessor(G, s).values())


def separates_strong_components(G):
    return nx.number_strongly_connected_components(G) != len(G)


def takes_reversed_nodes_as_topological_order(G):
    order = list(G)[::-1]
    return any(order.index(u) > order.index(v) for u, v in G.edges)


def visits_only_first_component(G):
    return any(len(nx.node_connected_component(G, s)) != len(G) for s in list(G)[:1])


def bounds_degree_by_degeneracy(G):
    cores = nx.core_number(G)
    return any(cores[node] != min(G.degree[node], max(cores.values())) for node in G)


@pytest.mark.parametrize("run_seed", range(3))
@pytest.mark.parametrize(
    ("exposes_bug", "create_using", "arguments"),
    [
        (ignores_tied_paths, nx.Graph, {}),
        (visits_only_first_component, nx.Graph, {}),
        (bounds_degree_by_degeneracy, nx.Graph, {}),
        (separates_strong_components, nx.DiGraph, {}),
        (takes_reversed_nodes_as_topological_order, nx.DiGraph, {"acyclic": True}),
    ],
)
def test_every_run_exposes_bug(exposes_bug, create_using, arguments, run_seed):
    @seed(run_seed)
    @settings(max_examples=100, phases=[Phase.generate])
    @given(sample_graphs(create_using=create_using, **arguments))
    def check_graph(G):
        if exposes_bug(G):
            raise LookupError

    with pytest.raises(LookupError):
        check_graph()


@pytest.mark.parametrize(
    ("create_using", "is_counterexample", "min_node_count"),
    [
        (nx.Graph, lambda G: any(len(clique) >= 4 for clique in nx.find_cliques(G)), 4),
        (nx.DiGraph, nx.dag.has_cycle, 2),
        (nx.Graph, lambda G: not nx.is_chordal(G), 4),
        (nx.Graph, ignores_tied_paths, 4),
    ],
    ids=["clique", "directed cycle", "chordless cycle", "tied paths"],
)
def test_failure_shrinks_and_prints_as_code(create_using, is_counterexample, min_node_count):
    strategy = sample_graphs(create_using=create_using, max_nodes=12)
    G, note = shrink_failure(strategy, is_counterexample)
    assert len(G) <= min_node_count + 2
    assert serialize_graph(evaluate_note(note)) == serialize_graph(G)


def evaluate_note(note):
    call = textwrap.dedent(note[note.index("check_graph(") :])
    return eval(call, {"nx": nx, "CustomGraph": CustomGraph, "check_graph": lambda G: G})


@pytest.mark.parametrize(
    "arguments",
    [
        {"create_using": nx.MultiGraph, "self_loops": True, "edge_data": WEIGHTS},
        {"create_using": CustomGraph, "edge_data": {"key": st.text(), 1: st.none()}},
        {"create_using": nx.DiGraph, "node_labels": st.text() | st.tuples(st.integers())},
        {"node_labels": st.tuples(st.integers(), st.integers()), "node_data": WEIGHTS},
    ],
)
def test_printed_code_rebuilds_labels_attributes_and_keys(arguments):
    @settings(phases=[Phase.generate])
    @given(sample_graphs(**arguments))
    def check_graph(G):
        has_keys = not G.is_multigraph() or any(key > 0 for _, _, key in G.edges)
        if has_keys and G.number_of_edges() > len(G) > 4:
            raise LookupError(G)

    with pytest.raises(LookupError) as caught:
        check_graph()
    (G,) = caught.value.args
    assert serialize_graph(evaluate_note(caught.value.__notes__[0])) == serialize_graph(G)
    assert serialize_graph(pickle.loads(pickle.dumps(G))) == serialize_graph(G)


@settings(max_examples=15)
@given(sample_graphs(connected=True, node_data={"tags": st.just([])}, edge_data=WEIGHTS))
def test_every_element_has_unshared_attribute_values(G):
    assert all(1 <= weight <= 5 for _, _, weight in G.edges(data="weight"))
    for _, tags in G.nodes(data="tags"):
        assert tags == []
        tags.append("modified")


@settings(max_examples=15)
@given(sample_graphs(min_nodes=2, node_labels=st.sampled_from([None, float("nan"), *"abc"])))
def test_small_label_set_limits_node_count(G):
    assert len(G) >= 2
    assert set(G) <= set("abc")


def test_create_using_instance_is_not_modified():
    instance = nx.DiGraph([("a", "b")])
    for G, H in itertools.pairwise(collect_examples(sample_graphs(create_using=instance), 0, 3)):
        assert type(G) is nx.DiGraph
        assert G is not H
    assert list(instance.edges) == [("a", "b")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"min_nodes": 61}, "max_nodes must be >= min_nodes=61"),
        ({"min_nodes": -1}, "min_nodes must"),
        ({"max_nodes": 10**6}, "max_nodes must"),
        ({"max_nodes": 0, "connected": True}, "max_nodes must be >= 1"),
        ({"acyclic": True, "self_loops": True}, "self_loops must"),
        ({"connected": "yes"}, "connected must"),
        ({"create_using": dict}, "create_using must"),
        ({"node_labels": ["a"]}, "node_labels must"),
        ({"node_labels": st.nothing()}, "node_labels must"),
        ({"edge_data": {"weight": 1}}, "edge_data must"),
        ({"node_data": st.integers()}, "node_data must"),
    ],
)
def test_invalid_argument_raises_at_validation(arguments, message):
    strategy = sample_graphs(**arguments)
    with pytest.raises(InvalidArgument, match=message) as caught:
        strategy.validate()
    assert isinstance(caught.value, nxh.ParameterError)


def test_invalid_argument_strategies_raise():
    with pytest.raises(InvalidArgument, match="max_value"):
        sample_graphs(edge_data={"weight": st.integers(5, 1)}).validate()
    with pytest.raises(InvalidArgument, match="min_size=4"):
        sample_graphs(min_nodes=4, node_labels=st.sampled_from("abc")).validate()
    with pytest.raises(InvalidArgument, match="hashable"):
        collect_examples(sample_graphs(min_nodes=1, node_labels=st.lists(st.none())), 0, 1)


def test_repr_shows_call():
    strategy = sample_graphs(connected=True, node_data={"flag": st.booleans()})
    call = "sample_graphs(connected=True, node_data={'flag': booleans()})"
    assert call in repr(strategy)
    strategy.validate()
    assert repr(strategy) == call
