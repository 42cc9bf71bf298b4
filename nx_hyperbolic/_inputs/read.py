"""Read a networkx graph or a `HyperbolicNetwork`, with nodes as indices in node order."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Graph, Ints
from nx_hyperbolic._graphs.attributes import read_node_points
from nx_hyperbolic._graphs.validation import count_nodes
from nx_hyperbolic.network import HyperbolicNetwork, get_field, get_params, get_points

type Network = Graph | HyperbolicNetwork


def check_network(name: str, value: Any) -> None:
    """Raise ParameterError unless ``value`` is a networkx graph or a `HyperbolicNetwork`."""
    if not isinstance(value, nx.Graph | HyperbolicNetwork):
        raise checks.make_parameter_error(name, value, "a networkx graph or a HyperbolicNetwork")


def read_nodes(G: Network) -> Collection[Any]:
    """Return the node labels, in order."""
    check_network("G", G)
    return range(count_nodes(G.radius)) if isinstance(G, HyperbolicNetwork) else G


def read_params(G: Network) -> Mapping[str, Any]:
    """Return the graph attributes, or the ``params`` of a `HyperbolicNetwork`."""
    return get_params(G) if isinstance(G, HyperbolicNetwork) else G.graph


def read_communities(G: Network) -> dict[Any, Any]:
    """Return a dict with each node's community, which is None where there is none."""
    nodes = read_nodes(G)
    if not isinstance(G, HyperbolicNetwork):
        return dict(G.nodes(data="community"))
    labels = get_field(G, "community")
    return dict.fromkeys(nodes) if labels is None else dict(enumerate(labels.tolist()))


def has_node(G: Network, node: Any) -> bool:
    """Return whether ``node`` is a node label of G."""
    if isinstance(G, HyperbolicNetwork):
        return isinstance(node, int | np.integer) and 0 <= int(node) < count_nodes(G.radius)
    return node in G


def read_points(G: Network, zeta: float | None, among: Iterable[Hashable] | None = None) -> Points:
    """Return the coordinates of all nodes in order, or of the distinct nodes ``among``."""
    check_network("G", G)
    selected_nodes = None if among is None else list(among)
    for node in selected_nodes or ():
        if not has_node(G, node):
            raise checks.ParameterError(f"node {node!r} is not in the graph")
    if isinstance(G, HyperbolicNetwork):
        points = get_points(
            G, None if selected_nodes is None else np.array(selected_nodes, np.int64)
        )
        if zeta is not None:
            points = points._replace(zeta=checks.check_zeta(zeta))
    else:
        nodes = (
            G.nodes(data=True)
            if selected_nodes is None
            else ((v, G.nodes[v]) for v in selected_nodes)
        )
        points = read_node_points(G, dict(nodes), zeta)
    checks.check_max_radius(
        points.zeta * points.radius.max(initial=0.0), "check zeta and the radius attributes"
    )
    return points


def read_edges(G: Network) -> Ints:
    """Return ``G.edges`` as an (E, 2) array of node indices."""
    if isinstance(G, HyperbolicNetwork):
        edges: Ints = get_field(G, "edges")
        return edges
    return _get_node_indices(G, chain.from_iterable(G.edges())).reshape(-1, 2)


def read_simple_edges(G: Network) -> Ints:
    """Return the edges without self-loops, as an (E, 2) array with the larger index first."""
    check_network("G", G)
    if isinstance(G, nx.Graph) and (G.is_directed() or G.is_multigraph()):
        raise checks.ParameterError(
            f"G must be an undirected simple graph; got a {type(G).__name__} (pass nx.Graph(G))"
        )
    first, second = read_edges(G).T
    edges = np.column_stack((np.maximum(first, second), np.minimum(first, second)))
    return edges[first != second] if (first == second).any() else edges


def read_adjacency(G: Network) -> tuple[Ints, Ints]:
    """Return the CSR ``indptr`` and ``indices``, several times as fast as networkx does."""
    if isinstance(G, HyperbolicNetwork):
        matrix = G.to_scipy_sparse_array()
        return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    rows = list(map(dict(G.adjacency()).__getitem__, G))
    row_start = np.cumsum([0, *map(len, rows)], dtype=np.int64)
    return row_start, _get_node_indices(G, chain.from_iterable(rows), np.int32)


def read_pair_indices(G: Network, pairs: Any) -> tuple[Ints, Ints]:
    """Return the indices of the first and of the second nodes of a user's ``pairs``."""
    if not np.iterable(pairs) or isinstance(pairs, str):
        raise checks.make_parameter_error("pairs", pairs, "an iterable of pairs of nodes")
    if hasattr(pairs, "to_numpy"):  # a DataFrame would iterate over its column names
        pairs = pairs.to_numpy()
    if isinstance(pairs, np.ndarray):
        if pairs.ndim == 2 and pairs.shape[1] != 2:
            raise checks.ParameterError(
                f"pairs must have a row for each pair; got shape {pairs.shape} (pass pairs.T?)"
            )
        n, is_integer_array = (
            len(read_nodes(G)),
            pairs.dtype.kind in "iu" and pairs.shape[1:] == (2,),
        )
        if is_integer_array and _has_index_labels(G) and ((0 <= pairs) & (pairs < n)).all():
            return pairs[:, 0].astype(np.int64), pairs[:, 1].astype(np.int64)
        pairs = pairs.tolist()
    endpoints: list[Any] = []
    for index, pair in enumerate(pairs):
        nodes = tuple(pair) if np.iterable(pair) and not isinstance(pair, str) else ()
        if len(nodes) != 2 or not (has_node(G, nodes[0]) and has_node(G, nodes[1])):
            raise checks.make_parameter_error(f"pairs[{index}]", pair, "two nodes of the graph")
        endpoints += nodes
    indices = _get_node_indices(G, iter(endpoints))
    return indices[::2], indices[1::2]


def _has_index_labels(G: Network) -> bool:
    """Return whether each node's label equals its index."""
    if isinstance(G, HyperbolicNetwork):
        return True
    return set(map(type, G)) == {int} and list(G) == list(range(len(G)))


def _get_node_indices(G: Network, nodes: Iterator[Any], dtype: type = np.int64) -> Ints:
    """Return the index in node order of each of ``nodes``, which must be nodes of G."""
    if not _has_index_labels(G):
        nodes = map({node: index for index, node in enumerate(read_nodes(G))}.__getitem__, nodes)
    return np.fromiter(nodes, dtype)
