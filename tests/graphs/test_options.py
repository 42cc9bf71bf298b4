"""The ``create_using`` argument of the networkx generators."""

from functools import partial

import networkx as nx
import pytest

import nx_hyperbolic as nxh
from tests.model_cases import are_graphs_identical, make_graph, make_network, parametrize_models


class GraphSubclass(nx.Graph):
    """A subclass, which is filled through networkx's public methods."""


@parametrize_models
def test_create_using_accepts_subclass_and_instance(model):
    options = {"distance_name": "length"}
    G = make_graph(model, **options)
    subclass_graph = make_graph(model, **options, create_using=GraphSubclass)
    assert type(subclass_graph) is GraphSubclass
    assert are_graphs_identical(subclass_graph, G)
    assert all(G[u][v] is G[v][u] for u, v in G.edges)
    plain_graph = make_graph(model)
    assert (
        len({id(data) for *_, data in plain_graph.edges(data=True)})
        == plain_graph.number_of_edges()
    )

    existing_graph = nx.path_graph("abc")
    existing_graph.graph["old"], degree_view = True, existing_graph.degree
    with pytest.raises(nxh.ParameterError):
        make_graph(model, T=-1, create_using=existing_graph)
    assert list(existing_graph) == ["a", "b", "c"]
    assert make_graph(model, **options, create_using=existing_graph) is existing_graph
    assert are_graphs_identical(existing_graph, G)
    assert dict(degree_view) == dict(G.degree)


@parametrize_models
def test_directed_edges_point_from_newer_to_older_node(model):
    G, network = make_graph(model, distance_name="length"), make_network(model)
    for factory in partial(make_graph, model), network.to_networkx:
        if "pso" in model:
            D = factory(distance_name="length", create_using=nx.DiGraph)
            assert all(newer > older for newer, older in D.edges)
            assert (nx.Graph(D).adj, D.nodes, D.size()) == (G.adj, G.nodes, G.size())
        else:
            with pytest.raises(nxh.ParameterError, match="create_using must be undirected"):
                factory(create_using=nx.DiGraph)


def test_create_using_class_with_required_arguments_raises():
    class NamedGraph(nx.Graph):
        def __init__(self, name):
            super().__init__(name=name)

    with pytest.raises(nxh.ParameterError, match="an instance if its class needs"):
        make_graph("pso", create_using=NamedGraph)
