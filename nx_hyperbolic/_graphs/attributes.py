"""Read and write coordinates as the node attributes of a networkx graph."""

import itertools
import math
import numbers
import re
from collections.abc import Container, Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np

from nx_hyperbolic._core import checks, sphere
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Graph

type NodeAttributes = Mapping[Hashable, Mapping[str, Any]]

COORDINATE_NAME_PATTERN = re.compile(r"radius|theta|zeta|u\d+")


def make_point_columns(points: Points) -> dict[str, Floats]:
    """Return the node attributes that store ``points``, as one array for each name."""
    radius, angular_coordinates, zeta = points
    columns = {"radius": radius}
    if points.d > 2:
        columns |= {f"u{axis}": column for axis, column in enumerate(angular_coordinates.T)}
    else:
        columns["theta"] = points.angles
    # zeta is also stored on the nodes, because GEXF files omit graph attributes.
    if zeta != 1:
        columns["zeta"] = np.full(len(radius), zeta)
    return columns


def find_coordinate_attributes(G: Graph) -> set[str]:
    """Return the names of the node attributes that `read_node_points` would read from G."""
    names: set[str] = set()
    nodes_with_coordinates = []
    for _, data in G.nodes(data=True):
        if "radius" in data and ("theta" in data or ("u0" in data and "u1" in data)):
            names.update(_find_axis_names(data) or ["theta"])
            nodes_with_coordinates.append(data)
    if _find_common_zeta(nodes_with_coordinates) is not None:
        names.add("zeta")
    return names | {"radius"} if nodes_with_coordinates else names


def check_attribute_conflicts(G: Graph, d: int, zeta: float) -> set[str]:
    """Raise ParameterError if a user's node attribute would be read as a new coordinate.

    Returns the names of the attributes that store the existing coordinates.
    """
    nodes, existing_names = [data for _, data in G.nodes(data=True)], find_coordinate_attributes(G)
    other_names = set().union(*nodes) - existing_names
    if d > 2 and f"u{d}" in other_names:
        conflict = f"'u{d}', which would be read as one more axis after the {d} new ones"
    elif d == 2 and {"u0", "u1"} <= other_names:
        conflict = "'u0', which with 'u1' would be read as the direction instead of 'theta'"
    elif (
        "zeta" in other_names
        and (common_zeta := _find_common_zeta(nodes)) != zeta
        and (common_zeta or zeta != 1)
    ):
        conflict = f"'zeta', the name under which nodes store the curvature, here zeta={zeta:g}"
    else:
        return existing_names
    raise checks.ParameterError(f"G has a node attribute {conflict}; rename it")


def _find_common_zeta(nodes: list[Any]) -> Any:
    """Return the zeta attribute if it is the same positive number on all ``nodes``, else None."""
    first = nodes[0].get("zeta") if nodes else None
    values = (data.get("zeta") for data in nodes)
    is_common = all(
        isinstance(value, numbers.Real) and 0 < float(value) == first for value in values
    )
    return first if is_common else None


def write_points(G: Graph, points: Points) -> None:
    """Replace any existing coordinates of G's nodes by ``points``, in node order."""
    nodes, columns = [data for _, data in G.nodes(data=True)], make_point_columns(points)
    for name in check_attribute_conflicts(G, points.d, points.zeta) - columns.keys():
        for data in nodes:
            data.pop(name, None)
    for name, column in columns.items():
        for data, value in zip(nodes, column.tolist(), strict=True):
            data[name] = value
    G.graph.update(d=points.d, zeta=points.zeta)
    # This is the public way to clear the converted graphs that networkx caches for backends.
    nx.set_node_attributes(G, {})


def read_node_points(G: Graph, nodes: NodeAttributes, zeta: float | None) -> Points:
    """Return the coordinates stored in the attributes of ``nodes``, a subset of G's nodes."""
    radius = _read_column(nodes, "radius")
    if axes := _find_axis_names(next(iter(nodes.values()), {})):
        angular_coordinates = np.column_stack([_read_column(nodes, axis) for axis in axes])
        angular_coordinates = sphere.check_and_normalize_rows(
            "the directions u0, u1, ...", angular_coordinates
        )
    elif nodes or G.graph.get("d", 2) == 2:
        angular_coordinates = sphere.check_angles("the nodes' theta", _read_column(nodes, "theta"))
    else:
        angular_coordinates = np.empty((0, G.graph["d"]))
    # networkx's S1 model can give a hub a negative radius. By the law of cosines, that is
    # equivalent to a positive radius in the opposite direction.
    if (is_negative := radius < 0).any():
        angular_coordinates[is_negative] = (
            angular_coordinates[is_negative] + math.pi
            if angular_coordinates.ndim == 1
            else -angular_coordinates[is_negative]
        )
    return Points(np.abs(radius), angular_coordinates, resolve_zeta(G, nodes, zeta))


def resolve_zeta(G: Graph, nodes: NodeAttributes, zeta: float | None) -> float:
    """Return ``zeta`` if it is given, else the graph's, else that of ``nodes``, else 1."""
    if zeta is None:
        zeta = G.graph.get("zeta")
    if zeta is None:
        values = {data.get("zeta", 1.0) for data in nodes.values()} or {1.0}
        if len(values) > 1:
            raise checks.ParameterError("the nodes disagree on their zeta attribute; pass zeta")
        zeta = values.pop()
    return checks.check_zeta(zeta)


def _find_axis_names(names: Container[Any]) -> list[str]:
    """Return the consecutive names u0, u1, ... in ``names``, if there are at least two."""
    axes = list(itertools.takewhile(names.__contains__, map("u{}".format, itertools.count())))
    return axes if len(axes) > 1 else []


def _read_column(nodes: NodeAttributes, name: str) -> Floats:
    """Return one attribute of all ``nodes``. The slow path runs only to name an invalid node."""
    try:
        values = np.fromiter([data[name] for data in nodes.values()], np.float64, len(nodes))
        if np.isfinite(values).all():
            return values
    except KeyError, TypeError, ValueError:
        pass
    return np.array([_read_value(node, data, name) for node, data in nodes.items()])


def _read_value(node: Hashable, data: Mapping[str, Any], name: str) -> float:
    if name not in data:
        raise checks.ParameterError(
            f"node {node!r} has no {name!r} attribute; every node needs 'radius', "
            "and 'theta' (d = 2) or 'u0', 'u1', ... (d >= 3), which nxh.embed(G) finds"
        )
    try:
        return checks.check_real(name, data[name])
    except checks.ParameterError as error:
        raise checks.ParameterError(f"node {node!r}: {error}") from None
