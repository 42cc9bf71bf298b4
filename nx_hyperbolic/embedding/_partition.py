"""The partition that a twin keeps: the ``communities`` argument, or the node attribute."""

from collections.abc import Collection, Hashable, Set
from typing import Any

import numpy as np

from nx_hyperbolic._core import checks, labels
from nx_hyperbolic._core.types import Ints
from nx_hyperbolic._inputs.read import Network, read_communities, read_nodes
from nx_hyperbolic.measures import community_partition

_ACCEPTED_FORMS = "a list of sets of nodes, or a label for each node"


def has_community_attribute(G: Network) -> bool:
    """Whether any node has a ``community``."""
    return any(label is not None for label in read_communities(G).values())


def read_partition(G: Network, communities: Any) -> Ints | None:
    """Each node's community as an integer, or None if neither ``communities`` nor G has any."""
    nodes = read_nodes(G)
    if communities is None:
        if not has_community_attribute(G):
            return None
        try:
            return _index_sets(community_partition(G), nodes)
        except checks.ParameterError as error:
            raise checks.ParameterError(f"{error}; correct it, or pass communities=") from None
    if isinstance(communities, str | bytes) or not np.iterable(communities):
        raise checks.make_parameter_error("communities", communities, _ACCEPTED_FORMS)
    values = list(labels.order_by_label("communities", communities, nodes))
    has_node_labels = labels.get_label_mapping("communities", communities) is not None
    if not has_node_labels and all(isinstance(value, Set | list) for value in values):
        return _index_sets(values, nodes)
    if len(values) != len(nodes):
        raise checks.ParameterError(
            f"communities must be {_ACCEPTED_FORMS}; "
            f"got {len(values)} labels for {len(nodes)} nodes"
        )
    return _index_labels(values, nodes)


def _index_sets(partition: list[Any], nodes: Collection[Hashable]) -> Ints:
    """The index of each node's set. Members that are not in ``nodes`` are ignored."""
    index_by_node: dict[Hashable, int] = {}
    for index, members in enumerate(partition):
        for node in members:
            if not isinstance(node, Hashable):
                raise checks.make_parameter_error(
                    f"each member of communities[{index}]", node, "a node"
                )
            if index_by_node.setdefault(node, index) != index:
                raise checks.ParameterError(
                    f"communities must be disjoint; node {node!r} is in the sets at indices "
                    f"{index_by_node[node]} and {index}"
                )
    for node in nodes:
        if node not in index_by_node:
            raise checks.ParameterError(f"communities must cover G; node {node!r} is in no set")
    return np.array([index_by_node[node] for node in nodes], np.int64)


def _index_labels(values: list[Any], nodes: Collection[Hashable]) -> Ints:
    """Integer labels as they are, and other labels numbered in order of first appearance."""
    if all(isinstance(value, int | np.integer) and abs(int(value)) < 2**63 for value in values):
        return np.array(values, np.int64)
    # The nodes of an LFR graph share one set object per community: convert each once.
    member_sets = {id(value): value for value in values if isinstance(value, Set)}
    frozen_sets = {key: frozenset(members) for key, members in member_sets.items()}
    index_by_label: dict[Hashable, int] = {}
    indices = []
    for node, value in zip(nodes, values, strict=True):
        label = frozen_sets.get(id(value), value)
        try:
            is_valid = label is not None and bool(label is not value or label == label)
            indices.append(index_by_label.setdefault(label, len(index_by_label)))
        except TypeError, ValueError:  # unhashable, or a missing value such as pandas.NA
            is_valid = False
        if not is_valid:
            name = f"the label of node {node!r} in communities"
            raise checks.make_parameter_error(name, value, "hashable, and neither None nor NaN")
    return np.array(indices, np.int64)
