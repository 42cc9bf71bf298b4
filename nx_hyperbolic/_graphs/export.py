"""Build a networkx graph from arrays."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import networkx as nx
import numpy as np

from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Graph, Ints

from .attributes import make_point_columns
from .options import GraphOptions

# Nodes and edges are converted in batches, so that the new objects are still in the CPU cache
# when they are used.
_BATCH_SIZE = 2048
# Up to this many nodes plus edges, pausing the garbage collector and gathering objects with NumPy
# cost more time than they save.
_MAX_SMALL_SIZE = 8192


def build_graph(
    options: GraphOptions,
    graph_attributes: dict[str, Any],
    points: Points,
    directions: Floats,
    labels: dict[str, Ints | None],
    edges: Ints,
) -> Graph:
    """Fill and return ``options.graph``.

    The graph is cleared only here, after all validation, so an invalid argument leaves a user's
    graph unchanged.
    """
    G, columns = options.graph, make_point_columns(points)
    columns |= {name: values for name, values in labels.items() if values is not None}
    if G.is_directed():
        edges = edges[:, ::-1]  # from the newer node to the older
    is_large = len(directions) + len(edges) > _MAX_SMALL_SIZE
    with _pause_garbage_collection() if is_large else nullcontext():
        attributes = _make_node_attributes(columns, directions, options.pos_name)
        G.clear()
        G.graph.update(graph_attributes)
        batches = (
            edges[start : start + _BATCH_SIZE] for start in range(0, len(edges), _BATCH_SIZE)
        )
        if type(G) is nx.Graph:
            _fill_adjacency_dicts(G, attributes, batches, points, options.distance_name, is_large)
        else:
            G.add_nodes_from(enumerate(attributes))
            for batch in batches:
                if options.distance_name is None:
                    G.add_edges_from(zip(*batch.T.tolist(), strict=True))
                else:
                    data = _make_edge_attributes(points, batch, options.distance_name)
                    G.add_edges_from(zip(*batch.T.tolist(), data, strict=True))
    return G


def _make_node_attributes(
    columns: dict[str, Any], directions: Floats, pos_name: str | None
) -> list[dict[str, Any]]:
    attributes: list[dict[str, Any]] = []
    for start in range(0, len(directions), _BATCH_SIZE):
        rows = slice(start, start + _BATCH_SIZE)
        values = {name: column[rows].tolist() for name, column in columns.items()}
        if pos_name is not None:
            positions = columns["radius"][rows, None] * directions[rows]
            values[pos_name] = map(tuple, positions.tolist())
        # Every node has at least two attributes, and a dict display is faster than assignments.
        (first_name, first), (second_name, second), *other_columns = values.items()
        batch = [{first_name: a, second_name: b} for a, b in zip(first, second, strict=True)]
        attributes += batch
        for name, column in other_columns:
            for data, value in zip(batch, column, strict=True):
                data[name] = value
    return attributes


def _make_edge_attributes(points: Points, edges: Ints, name: str) -> list[dict[str, float]]:
    return [{name: distance} for distance in points.compute_distances(*edges.T).tolist()]


def _fill_adjacency_dicts(
    G: Any,
    attributes: list[dict[str, Any]],
    batches: Iterator[Ints],
    points: Points,
    distance_name: str | None,
    is_large: bool,
) -> None:
    """Do what ``add_nodes_from`` and ``add_edges_from`` do, several times as fast.

    This is the only function that uses networkx's private dictionaries.
    """
    nodes = list(range(len(attributes)))
    adjacency: list[dict[int, Any]] = [{} for _ in nodes]
    G._node.update(zip(nodes, attributes, strict=True))
    G._adj.update(zip(nodes, adjacency, strict=True))
    if distance_name is None and not is_large:
        for edges in batches:
            for u, v in zip(*edges.T.tolist(), strict=True):
                adjacency[u][v] = adjacency[v][u] = {}
        return
    # `take` shares one int object among a node's entries, and overlaps the cache misses of a batch.
    node_objects, neighbors = (
        np.fromiter(items, object, len(nodes)) for items in (nodes, adjacency)
    )
    for edges in batches:
        endpoints = np.ascontiguousarray(edges.T)
        columns = *node_objects.take(endpoints).tolist(), *neighbors.take(endpoints).tolist()
        if distance_name is None:
            for u, v, u_neighbors, v_neighbors in zip(*columns, strict=True):
                u_neighbors[v] = v_neighbors[u] = {}
        else:
            batch = _make_edge_attributes(points, edges, distance_name)
            for u, v, u_neighbors, v_neighbors, data in zip(*columns, batch, strict=True):
                u_neighbors[v] = v_neighbors[u] = data


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Disable the collector, which would traverse all new dictionaries and free none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
