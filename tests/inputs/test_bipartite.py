"""Reading and inferring the sides of a bipartite graph."""

import networkx as nx
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._inputs.bipartite import infer_sides, read_sides, resolve_sides
from nx_hyperbolic._inputs.read import read_simple_edges
from tests.bipartite_builders import make_path


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 0, 1], [1, 0, 1]),
        ([True, 0.0, 1], [1, 0, 1]),
        (["user", "item", "user"], [1, 0, 1]),
        ([None] * 3, None),
        ([0, 0, 0], None),  # as nx.bipartite.projected_graph leaves it
    ],
)
def test_sides_are_read_from_the_attribute(values, expected):
    G = make_path(values)
    sides, inferred = resolve_sides(G, read_simple_edges(G))
    assert (None if sides is None else sides.tolist(), inferred) == (expected, False)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0, 1, None], "node 2 has no value"),
        ([0, float("nan"), 0], "node 1 has no value"),
        ([0, 1, 2], "3 values"),
        ([0, 1, 1], r"edge \(2, 1\) have bipartite=1"),
        ([[0], [1]], "not labels"),
    ],
)
def test_invalid_sides_are_rejected(values, message):
    G = make_path(values)
    with pytest.raises(nxh.ParameterError, match=message):
        read_sides(G, read_simple_edges(G))


def test_sides_are_inferred_only_from_twenty_even_cycles():
    with_triangle = nx.disjoint_union(nx.ladder_graph(30), nx.cycle_graph(3))
    for G in nx.empty_graph(3), nx.balanced_tree(3, 4), nx.ladder_graph(20), with_triangle:
        assert infer_sides(read_simple_edges(G), len(G)) is None
    G = nx.ladder_graph(21)
    assert infer_sides(read_simple_edges(G), 42).tolist() == [k % 2 for k in range(42)]


def test_small_components_are_oriented_by_degree():
    stars = [nx.complete_bipartite_graph(*sizes) for sizes in ((1, 5), (5, 1))]
    G = nx.disjoint_union_all([nx.complete_bipartite_graph(3, 30), *stars])
    G.add_edges_from((0, leaf) for leaf in range(45, 60))
    expected = [int(degree < 5) for _, degree in G.degree]
    assert infer_sides(read_simple_edges(G), len(G)).tolist() == expected
