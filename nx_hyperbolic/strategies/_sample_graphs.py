"""`sample_graphs`: varied graphs for finding bugs in graph code.

An example is drawn in this order: a seed, which determines a base graph; a pool of values for
each attribute; a mask, which reduces the base graph while shrinking; and the node labels.
"""

import functools
import random
from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.types import Graph

from ._attributes import AttributePools, LabelStrategies, check_attribute_strategies
from ._base_graphs import generate_base_graph
from ._hypothesis import DrawFunction, define_strategy, st
from ._mask import Mask, apply_mask, draw_mask
from ._model_mix import precompile_models
from ._reproduction import build_printable_graph, list_endpoints
from ._topology import Constraints, Topology, enforce_constraints, merge_nodes

MAX_NODE_COUNT = 100_000
_RETAINED_NODE_COUNTS = (0, 1, 1, 1, 2)
_SEED_PART_COUNT = 3
_SEED_NESTING_DEPTH = 5


def sample_graphs(
    *,
    min_nodes: int = 0,
    max_nodes: int = 60,
    create_using: type[Graph] | Graph = nx.Graph,
    connected: bool = False,
    acyclic: bool = False,
    self_loops: bool = False,
    node_labels: st.SearchStrategy[Hashable] | None = None,
    node_data: Mapping[Any, st.SearchStrategy[Any]] | None = None,
    edge_data: Mapping[Any, st.SearchStrategy[Any]] | None = None,
) -> st.SearchStrategy[Any]:
    """Return a strategy for varied graphs, designed to find bugs in graph code.

    It mixes the models and their regimes, and randomizes labels, insertion order and edge
    directions. A failing graph shrinks by deleting nodes and edges and by contracting edges,
    always within the constraints, and is printed as an expression in plain networkx. The
    graphs have no coordinates: for those, use `graphs`.

    Parameters
    ----------
    min_nodes, max_nodes : int
        Inclusive bounds on the number of nodes, at most 100,000.
    create_using : networkx graph class
        ``nx.Graph``, ``nx.DiGraph``, ``nx.MultiGraph``, ``nx.MultiDiGraph``, or a subclass whose
        constructor needs no arguments. An instance stands for its class, and is not modified.
    connected : bool
        If true, every graph has at least one node and is connected, or weakly connected if it
        is directed. If false, both connected and disconnected graphs are generated.
    acyclic : bool
        If true, every graph is a forest, or a directed acyclic graph.
    self_loops : bool
        Whether graphs can have self-loops.
    node_labels : SearchStrategy, optional
        Generates hashable labels; None and NaN are skipped. Nodes that draw equal labels are
        merged. By default the labels are 0..n-1, in random order.
    node_data, edge_data : mapping, optional
        Maps each attribute name to a strategy for its values. Every node or edge gets every
        attribute. One graph has at most 16 distinct values of an attribute.

    Returns
    -------
    SearchStrategy of networkx graphs

    Raises
    ------
    ParameterError
        When Hypothesis validates the strategy, if arguments are invalid or contradictory.
        The exception is also a ``hypothesis.errors.InvalidArgument``.

    Examples
    --------
    >>> from hypothesis import given
    >>> from nx_hyperbolic.strategies import sample_graphs
    >>> @given(sample_graphs(create_using=nx.DiGraph, acyclic=True))
    ... def test_topological_sort(G):
    ...     index = {node: i for i, node in enumerate(nx.topological_sort(G))}
    ...     assert all(index[u] < index[v] for u, v in G.edges)
    >>> test_topological_sort()
    """
    arguments = dict(locals())
    defaults = sample_graphs.__kwdefaults__ or {}

    def prepare_strategy() -> DrawFunction[Graph]:
        return _GraphSampler(**arguments).draw_graph

    shown = {name: arguments[name] for name in defaults if arguments[name] is not defaults[name]}
    return define_strategy("sample_graphs", prepare_strategy, **shown)


class _GraphSampler:
    """The checked arguments of `sample_graphs`."""

    def __init__(
        self, create_using: Any, node_labels: Any, node_data: Any, edge_data: Any, **structure: Any
    ) -> None:
        prototype = _construct_prototype(create_using)
        self._graph_class = type(prototype)
        self._constraints = _check_constraints(prototype, **structure)
        self._node_data = check_attribute_strategies("node_data", node_data)
        self._edge_data = check_attribute_strategies("edge_data", edge_data)
        self._labels = None
        if node_labels is not None:
            self._labels = LabelStrategies(node_labels, self._constraints.min_nodes)
        precompile_models()

    def draw_graph(self, draw: st.DrawFn) -> Graph:
        """Draw one example."""
        constraints = self._constraints
        # Hypothesis starts a run with several examples whose later draws are minimal, so their
        # masks delete everything. This bound turns them into the boundary cases of 1 and 2 nodes.
        min_nodes = max(constraints.min_nodes, draw(st.sampled_from(_RETAINED_NODE_COUNTS)))
        seed = str([draw(_make_seed_part_strategy()) for _ in range(_SEED_PART_COUNT)])
        base = generate_base_graph(seed, constraints)
        # An edge that is added to connect two components has the identifier of a node.
        identifier_count = max(len(base.nodes), len(base.edges))
        node_pools = AttributePools(draw, self._node_data, f"nodes {seed}", len(base.nodes))
        edge_pools = AttributePools(draw, self._edge_data, f"edges {seed}", identifier_count)
        mask = draw_mask(draw, constraints.max_nodes)

        topology = apply_mask(mask, base, min_nodes)
        if self._labels:
            drawn_labels = self._labels.draw_labels(draw, len(topology.nodes))
            labels = dict(zip(topology.nodes, drawn_labels, strict=True))
            topology = _merge_equal_labels(topology, labels)
        nodes, edges = enforce_constraints(topology, constraints)
        if not mask.shuffles_nodes:
            nodes = list(dict.fromkeys(list_endpoints(edges) + nodes))
        if not self._labels:
            labels = _assign_default_labels(nodes, len(base.nodes), mask, seed)

        node_items: list[Any] = [
            (labels[node], node_pools.get_attributes(node)) if self._node_data else labels[node]
            for node in nodes
        ]
        edge_items: list[tuple[Any, ...]] = [
            (labels[u], labels[v], edge_pools.get_attributes(key))
            if self._edge_data
            else (labels[u], labels[v])
            for u, v, key in edges
        ]
        return build_printable_graph(draw, self._graph_class, node_items, edge_items)


@functools.cache
def _make_seed_part_strategy() -> st.SearchStrategy[Any]:
    """Return a strategy for one part of the seed, inside several levels of tuples.

    Hypothesis derives up to six examples from each new one, by selecting a strategy that was
    drawn from repeatedly and copying one of its results over another. If it selected only the
    strategies of attributes, a run would have about 25 distinct base graphs. Each level of
    nesting is another strategy that it can select, so most of its copies change the seed.
    """
    strategy: st.SearchStrategy[Any] = st.sampled_from(range(2**12))
    for _ in range(_SEED_NESTING_DEPTH):
        # Hypothesis would not distinguish nested tuples of length 1 by their depth.
        strategy = st.tuples(strategy, st.none())
    return strategy


def _merge_equal_labels(topology: Topology, labels: dict[int, Hashable]) -> Topology:
    first_nodes: dict[Hashable, int] = {}
    return merge_nodes(
        topology, {node: first_nodes.setdefault(label, node) for node, label in labels.items()}
    )


def _assign_default_labels(
    nodes: list[int], base_node_count: int, mask: Mask, seed: str
) -> dict[int, Hashable]:
    """Label ``nodes`` 0..n-1. Deleting a node does not change the order of the other labels."""
    if mask.shuffles_labels:
        ranks = random.Random(f"labels {seed}").sample(range(base_node_count), base_node_count)
        nodes = sorted(nodes, key=ranks.__getitem__)
    return {node: label for label, node in enumerate(nodes)}


def _construct_prototype(create_using: Any) -> Graph:
    graph_class = type(create_using) if isinstance(create_using, nx.Graph) else create_using
    allowed = "a networkx graph class whose constructor needs no arguments"
    if not (isinstance(graph_class, type) and issubclass(graph_class, nx.Graph)):
        raise checks.make_parameter_error("create_using", create_using, allowed)
    try:
        return graph_class()
    except TypeError:
        raise checks.make_parameter_error("create_using", create_using, allowed) from None


def _check_constraints(
    prototype: Graph, min_nodes: Any, max_nodes: Any, connected: Any, acyclic: Any, self_loops: Any
) -> Constraints:
    min_nodes = checks.check_integer("min_nodes", min_nodes, 0, MAX_NODE_COUNT)
    max_nodes = checks.check_integer("max_nodes", max_nodes, 0, MAX_NODE_COUNT)
    connected = checks.check_bool("connected", connected)
    acyclic = checks.check_bool("acyclic", acyclic)
    self_loops = checks.check_bool("self_loops", self_loops)
    if max_nodes < min_nodes:
        raise checks.make_parameter_error("max_nodes", max_nodes, f">= min_nodes={min_nodes}")
    if connected and max_nodes == 0:
        allowed = ">= 1 when connected=True, because networkx's null graph is not connected"
        raise checks.make_parameter_error("max_nodes", max_nodes, allowed)
    if acyclic and self_loops:
        allowed = "False when acyclic=True, because a self-loop is a cycle"
        raise checks.make_parameter_error("self_loops", self_loops, allowed)
    return Constraints(
        min_nodes=max(min_nodes, int(connected)),
        max_nodes=max_nodes,
        directed=prototype.is_directed(),
        multigraph=prototype.is_multigraph(),
        connected=connected,
        acyclic=acyclic,
        self_loops=self_loops,
    )
