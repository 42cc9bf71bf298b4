"""Validate the arrays of a `HyperbolicNetwork`.

Users construct networks, replace their fields and edit their arrays in place, and kernels do
not check indices. So every reader gets an array through `check_field`, on every call.
"""

from typing import Any, Literal

import numpy as np

from nx_hyperbolic._core import checks, sphere
from nx_hyperbolic._core.types import Floats, Ints

type Field = Literal["radius", "directions", "edges", "community", "bipartite"]


def count_nodes(radius: Any) -> int:
    """Return the number of nodes, which is defined by the length of the ``radius`` field."""
    try:
        return len(radius)
    except TypeError:
        raise checks.make_parameter_error("radius", radius, "an array of shape (n,)") from None


def check_field(name: Field, value: Any, node_count: int, nodes: Ints | None = None) -> Any:
    """Return a field in its documented form, or raise ParameterError.

    ``value`` is never modified. Any real dtype and memory layout is converted, directions are
    normalized, and repeated edges are merged. If ``nodes`` is given, only those rows of a
    per-node field are checked and returned, so that a query on two nodes takes constant time.
    """
    if value is None and name in ("community", "bipartite"):
        return None
    if np.ma.is_masked(value):
        raise checks.ParameterError(f"{name} must have no masked values")
    try:
        values = np.asarray(value)
    except ValueError:
        raise checks.make_parameter_error(name, value, "a rectangular array") from None
    if name == "edges":
        return _check_edges(values, node_count)

    if name == "directions":
        expected = f"({node_count}, d) with d >= 2"
        has_shape = values.ndim == 2 and len(values) == node_count and values.shape[1] >= 2
    else:
        expected, has_shape = f"({node_count},)", values.shape == (node_count,)
    if not has_shape:
        raise checks.ParameterError(
            f"{name} must have shape {expected}, as radius has length {node_count}; "
            f"got shape {values.shape}"
        )
    label: str = name
    if nodes is not None:
        values, label = values[nodes], f"{name}[nodes]"
    match name:
        case "radius":
            # zeta=0 disables the limit on zeta * radius, which the caller checks.
            return checks.check_radii(label, values, zeta=0.0)
        case "directions":
            return sphere.check_and_normalize_rows(label, checks.check_array(label, values))
        case "bipartite":
            is_side = np.isin(values, (0, 1)) & (values.dtype.kind in "biufO")
            return checks.check_elementwise(label, values, is_side, "0 or 1").astype(np.int64)
        case "community":
            return values


def match_angles(theta: Any, directions: Floats, nodes: Ints | None) -> Floats:
    """Return the angles of planar ``directions``, taken from ``theta`` where the two agree.

    ``theta`` holds a user's exact angles. It is outdated where the directions have been edited.
    """
    angles = sphere.vectors_to_angles(directions)
    if theta is not None and (nodes is None or nodes.max(initial=-1) < len(theta)):
        theta = theta if nodes is None else theta[nodes]
        if theta.shape == angles.shape:
            error = np.abs(sphere.angles_to_vectors(theta) - directions).max(axis=1, initial=0.0)
            return np.where(error < 1e-14, theta, angles)
    return angles


def _check_edges(values: Any, node_count: int) -> Ints:
    """Return each edge once, with the smaller node first, in order of first appearance."""
    if values.shape == (0,):
        values = values.reshape(0, 2)
    if values.ndim != 2 or values.shape[1] != 2:
        hint = " (pass its transpose)" if values.ndim == 2 and len(values) == 2 else ""
        raise checks.ParameterError(f"edges must have shape (E, 2); got shape {values.shape}{hint}")
    if values.dtype.kind not in "iu":
        values = checks.check_array("edges", values)
        checks.check_elementwise("edges", values, values == np.floor(values), "integers")
    if values.size and not 0 <= values.min() <= values.max() < node_count:
        in_range = (values >= 0) & (values < node_count)
        checks.check_elementwise(
            "edges", values, in_range, f"node indices from 0 to {node_count - 1}"
        )
    edges = np.array(values, np.int64, order="C")
    is_reversed = edges[:, 0] > edges[:, 1]
    edges[is_reversed] = edges[is_reversed, ::-1]
    keys = edges[:, 1] * node_count + edges[:, 0]
    if not np.diff(np.sort(keys)).all():
        edges = edges[np.sort(np.unique(keys, return_index=True)[1])]
    return edges
