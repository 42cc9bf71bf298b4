"""Read the nodes that two networks, the arguments G and H, have in common."""

from collections.abc import Sequence
from typing import Any

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.points import Points
from nx_hyperbolic.network import HyperbolicNetwork

from .read import Network, has_node, read_nodes, read_points


def find_shared_nodes(G: Network, H: Network, min_count: int) -> Sequence[Any]:
    """Return the nodes of G that H has too, in G's order. There must be at least ``min_count``."""
    nodes: Sequence[Any]
    if isinstance(G, HyperbolicNetwork) and isinstance(H, HyperbolicNetwork):
        nodes = range(min(len(read_nodes(G)), len(read_nodes(H))))
    else:
        nodes = [node for node in read_nodes(G) if has_node(H, node)]
    if len(nodes) < min_count:
        raise checks.ParameterError(
            f"G and H must share at least {min_count} of their nodes; got {len(nodes)} (if only "
            "the types of the labels differ, read the file with nodetype=int)"
        )
    return nodes


def read_named_points(name: str, G: Network, zeta: float | None, nodes: Sequence[Any]) -> Points:
    """Return the coordinates of ``nodes``. An error message names the argument as ``name``."""
    is_whole_network = isinstance(nodes, range) and nodes == read_nodes(G)
    try:
        return read_points(G, zeta, None if is_whole_network else nodes)
    except checks.ParameterError as error:
        raise checks.ParameterError(f"in {name}, {error}") from None
