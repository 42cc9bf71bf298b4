"""The strategies that are compared. Each function takes an `InputKind`."""

import random
from functools import partial

import networkx as nx
from hypothesis import strategies as st
lazy from hypothesis_networkx import graph_builder

lazy from nx_hyperbolic.strategies import sample_graphs

MAX_WEIGHT = 5
WEIGHTS = st.integers(1, MAX_WEIGHT)


def make_sample_graphs_strategy(kind):
    return sample_graphs(
        create_using=kind.graph_class,
        acyclic=kind.acyclic,
        self_loops=kind.graph_class().is_multigraph(),
        edge_data={"weight": WEIGHTS} if kind.weighted else None,
    )


def make_gnp_strategy(kind):
    """G(n, p) with up to 40 nodes. A multigraph is the union of two samples, with self-loops."""

    def build_graph(n, p, seed):
        rng, G = random.Random(seed), nx.empty_graph(n, kind.graph_class)
        for _ in range(2 if G.is_multigraph() else 1):
            G.add_edges_from(nx.gnp_random_graph(n, p, rng, directed=G.is_directed()).edges)
        if G.is_multigraph():
            G.add_edges_from((u, u) for u in range(n) if rng.random() < p)
        if kind.weighted:
            for _, _, data in G.edges(data=True):
                data["weight"] = rng.randint(1, MAX_WEIGHT)
        return _make_acyclic(G) if kind.acyclic else G

    # st.floats would concentrate p near 0 and 1, and Hypothesis would copy an integer seed over
    # n. With those, only about half of the graphs are distinct.
    probabilities = st.sampled_from([percent / 100 for percent in range(101)])
    seeds = st.binary(min_size=4, max_size=4)
    return st.builds(build_graph, st.integers(0, 40), probabilities, seeds)


def make_edge_list_strategy(kind):
    """A list of edges among 16 nodes."""

    def build_graph(edges):
        G = kind.graph_class()
        G.add_edges_from(edge for edge in edges if edge[0] != edge[1] or G.is_multigraph())
        return _make_acyclic(G) if kind.acyclic else G

    nodes = st.integers(0, 15)
    return st.lists(st.tuples(nodes, nodes, _make_edge_data_strategy(kind))).map(build_graph)


def make_hypothesis_networkx_strategy(kind, connected):
    """hypothesis-networkx with its default sizes, of up to 25 nodes."""
    strategy = graph_builder(
        graph_type=kind.graph_class,
        edge_data=_make_edge_data_strategy(kind),
        self_loops=kind.graph_class().is_multigraph(),
        connected=connected,
    )
    return strategy.map(_make_acyclic) if kind.acyclic else strategy


def _make_edge_data_strategy(kind):
    return st.fixed_dictionaries({"weight": WEIGHTS} if kind.weighted else {})


def _make_acyclic(G):
    """Orient every edge by a random order of the nodes, so that the labels are not sorted."""
    rng = random.Random(str(G.edges))
    ranks = {node: rng.random() for node in G}
    dag = nx.create_empty_copy(G)
    dag.add_edges_from((*sorted((u, v), key=ranks.get), data) for u, v, data in G.edges(data=True))
    return dag


BASELINES = {
    "G(n, p)": make_gnp_strategy,
    "edge list": make_edge_list_strategy,
    "hypothesis-networkx, connected": partial(make_hypothesis_networkx_strategy, connected=True),
    "hypothesis-networkx, any": partial(make_hypothesis_networkx_strategy, connected=False),
}
CANDIDATES = BASELINES | {"sample_graphs": make_sample_graphs_strategy}
