"""Planted communities: as a networkx partition, and their mixing parameter."""

import contextlib
from collections.abc import Hashable, Iterable, Set
from typing import Any

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._inputs.read import Network, has_node, read_communities, read_edges, read_nodes


def community_partition(G: Network) -> list[set[Any]]:
    """The planted communities, as the functions of ``nx.community`` take them.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        A graph whose nodes all have a ``community`` attribute: a label, or the set of the
        community's members, as in ``nx.LFR_benchmark_graph``.

    Returns
    -------
    list of set
        The nodes of each community that has any, in order of label, or of first
        appearance if the labels cannot be sorted.

    Examples
    --------
    >>> G = nxh.npso_graph(300, 3, 0.5, 0.1, 4, seed=1)
    >>> planted = nxh.community_partition(G)
    >>> len(planted)
    4
    >>> nx.community.modularity(G, planted) > 0.5
    True
    """
    labels = read_communities(G)
    if labels and all(isinstance(label, Set) for label in labels.values()):
        return _merge_member_sets(labels)
    for node, label in labels.items():
        if label is None or not isinstance(label, Hashable) or label != label:
            description = "none" if label is None else repr(label)
            raise checks.ParameterError(
                "every node of G must have a 'community' attribute that is an integer or another "
                f"label, as npso_graph gives; node {node!r} has {description}"
            )
    members: dict[Any, set[Any]] = {}
    for node, label in labels.items():
        members.setdefault(label, set()).add(node)
    order: list[Any] = list(members)
    with contextlib.suppress(TypeError):
        order = sorted(order)
    return [members[label] for label in order]


def community_mixing(G: Network, nodes: Iterable[Any] | None = None) -> float:
    """The mean fraction of a node's edges that leave its community: LFR's *mixing*, mu.

    Self-loops, edge weights and the directions of edges are ignored, and so are nodes
    without edges.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        A graph with communities, as for `community_partition`.
    nodes : iterable, optional
        The nodes to average over, such as one community's; by default all.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> G = nx.barbell_graph(4, 0)
    >>> nx.set_node_attributes(G, {v: v // 4 for v in G}, "community")
    >>> nxh.community_mixing(G), nxh.community_mixing(G, [3])
    (0.0625, 0.25)
    """
    index = {node: k for k, members in enumerate(community_partition(G)) for node in members}
    order, edges = read_nodes(G), read_edges(G)
    community, edges = np.array([index[node] for node in order]), edges[np.not_equal(*edges.T)]
    degree = count_degrees(edges, len(order))
    external_degree = count_degrees(edges[np.not_equal(*community[edges.T])], len(order))
    is_counted = degree > 0
    if nodes is not None:
        selected = list(nodes) if np.iterable(nodes) and not has_node(G, nodes) else [nodes]
        for node in selected:
            if not has_node(G, node):
                raise checks.ParameterError(f"nodes must all be in G; {node!r} is not")
        is_counted &= list(map(set(selected).__contains__, order))
    if not is_counted.any():
        raise checks.ParameterError("nodes must include a node with an edge to another; got none")
    return float(np.mean(external_degree[is_counted] / degree[is_counted]))


def _merge_member_sets(member_sets: dict[Any, Set[Any]]) -> list[set[Any]]:
    """The distinct member sets, restricted to the graph's nodes so that subgraphs work too."""
    partition: list[set[Any]] = []
    members_by_node: dict[Any, Set[Any]] = {}
    for node, members in member_sets.items():
        if node not in members_by_node:
            partition.append({other for other in members if other in member_sets})
            is_consistent = node in members and members_by_node.keys().isdisjoint(partition[-1])
            members_by_node |= dict.fromkeys(partition[-1], members)
        else:
            is_consistent = members_by_node[node] is members or members_by_node[node] == members
        if not is_consistent:
            raise checks.ParameterError(
                f"the nodes' 'community' sets must form a partition; that of node {node!r} "
                "overlaps another or lacks the node itself (were the nodes relabeled?)"
            )
    return partition
