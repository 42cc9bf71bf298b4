"""The sides of a bipartite graph, as an array with 0 or 1 for each node in node order."""

from collections.abc import Hashable
from typing import Any

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._core.types import Ints
from nx_hyperbolic.network import HyperbolicNetwork

from .read import Network, read_nodes

#: A graph with fewer independent cycles, such as a tree, can lack odd cycles by chance.
MIN_CYCLE_COUNT = 20


def read_sides(G: Network, edges: Ints) -> Ints | None:
    """Return the sides that G's ``bipartite`` attribute declares, checked against ``edges``.

    Any two values name the sides, in the order of their strings. Returns None if the
    attribute is absent or has one value on all nodes, as in networkx's projected graphs.
    """
    if isinstance(G, HyperbolicNetwork):
        if G.bipartite is None:
            return None
        names, sides = np.unique(G.bipartite, return_inverse=True)
        values = names.tolist()
    else:
        values, sides = _encode_attribute(dict(G.nodes(data="bipartite")))
    if len(values) < 2:
        return None
    if len(values) > 2:
        raise _make_error(f"it has {len(values)} values, such as {values[:3]}")
    first, second = edges.T
    if (is_within_side := (sides[first] == sides[second]) & (first != second)).any():
        nodes, (u, v) = list(read_nodes(G)), edges[is_within_side.argmax()]
        raise _make_error(
            f"both ends of the edge {nodes[u], nodes[v]} have bipartite={values[sides[u]]!r}"
        )
    return sides.astype(np.int64, copy=False)


def infer_sides(edges: Ints, n: int) -> Ints | None:
    """Return the sides of a simple graph, or None unless it is evidently bipartite.

    That requires no odd cycle and at least `MIN_CYCLE_COUNT` independent cycles. The first
    node of the largest component is on side 0.
    """
    if len(edges) < MIN_CYCLE_COUNT or (coloring := color_components(edges, n)) is None:
        return None
    sides, component = coloring
    if len(edges) - n + np.count_nonzero(np.bincount(component)) < MIN_CYCLE_COUNT:
        return None
    return _orient_components(sides, component, count_degrees(edges, n))


def color_components(edges: Ints, n: int) -> tuple[Ints, Ints] | None:
    """Return a two-coloring and each node's component label, or None if there is an odd cycle."""
    # In the bipartite double cover, an odd cycle connects a node to its own copy.
    endpoints = edges.ravel(), edges[:, ::-1].ravel().astype(np.int64) + n
    cover = coo_array((np.ones(edges.size, bool), endpoints), shape=(2 * n, 2 * n))
    original, copy = connected_components(cover, directed=False)[1].reshape(2, n)
    if (original == copy).any():
        return None
    return (original > copy).astype(np.int64), np.minimum(original, copy)


def resolve_sides(G: Network, edges: Ints) -> tuple[Ints | None, bool]:
    """Return G's sides, inferred if it has no ``bipartite`` attribute, and whether they were."""
    if isinstance(G, HyperbolicNetwork):
        is_declared = G.bipartite is not None
    else:
        is_declared = any(data.get("bipartite") is not None for _, data in G.nodes(data=True))
    sides = read_sides(G, edges) if is_declared else infer_sides(edges, len(read_nodes(G)))
    return sides, sides is not None and not is_declared


def _orient_components(sides: Ints, component: Ints, degree: Ints) -> Ints:
    """Swap the sides of each component whose degrees then better match the largest one's."""
    in_largest = component == np.bincount(component).argmax()
    degree_bin = np.frexp(np.maximum(degree, 1))[1]
    counts = np.ones((2, degree_bin.max() + 1))
    np.add.at(counts, (sides[in_largest], degree_bin[in_largest]), 1)
    log_ratio = np.log(counts[1 - sides, degree_bin] / counts[sides, degree_bin])
    is_swapped = (np.bincount(component, log_ratio) > 1e-9)[component] & ~in_largest
    oriented: Ints = sides ^ is_swapped ^ sides[in_largest.argmax()]
    return oriented


def _encode_attribute(attribute: dict[Hashable, Any]) -> tuple[list[Any], Ints]:
    """Return the distinct values of a node attribute, and each node's index among them."""
    try:
        distinct = set(attribute.values())
    except TypeError as error:
        raise _make_error(f"its values are not labels ({error})") from None
    missing = {value for value in distinct if value is None or value != value}  # or NaN
    if missing == distinct:
        return [], np.empty(0, np.int64)
    if missing:
        node = next(node for node, value in attribute.items() if value in missing)
        raise _make_error(f"node {node!r} has no value")
    values = [0, 1] if distinct == {0, 1} else sorted(distinct, key=str)
    index = {value: k for k, value in enumerate(values)}
    return values, np.fromiter(map(index.__getitem__, attribute.values()), np.int64)


def _make_error(cause: str) -> checks.ParameterError:
    return checks.ParameterError(
        "the node attribute 'bipartite' must put every node on one of two sides, with all edges "
        f"across them, but {cause}; correct the attribute, or remove it if G is not bipartite"
    )
