"""Interpret ``node_color`` and ``edge_color`` as colors, numbers or categories."""

from collections.abc import Callable, Collection, Sequence, Set
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from nx_hyperbolic._core import checks, labels
from nx_hyperbolic._core.extras import import_extra
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._inputs.read import Network, read_nodes
from nx_hyperbolic.measures import community_partition

from . import _palettes, _values
from ._palettes import Coloring

_ALLOWED_VALUES = {
    "node_color": "'angle', a list of sets of nodes, a color, the name of a node attribute, or "
    "a color, number or hashable category for each node",
    "edge_color": "a color, the name of an edge attribute, or a color, number or hashable "
    "category for each edge",
}


def check_colormap(cmap: Any) -> Any:
    """Return the Colormap for ``cmap``, or None if ``cmap`` is None."""
    try:
        return None if cmap is None else import_extra("matplotlib", "plot").colormaps.get_cmap(cmap)
    except TypeError, ValueError:
        raise checks.make_parameter_error(
            "cmap", cmap, "a matplotlib colormap or its name"
        ) from None


def resolve_node_colors(G: Network, directions: Floats, node_color: Any, cmap: Any) -> Coloring:
    """Return the colors and legend for the argument ``node_color``."""
    nodes = read_nodes(G)
    if node_color is None:
        communities = _values.read_node_attribute(G, "community")
        node_color = "angle" if any(label is None for label in communities) else "community"
    if isinstance(node_color, str) and node_color == "angle":
        return Coloring(_palettes.map_directions(directions))
    if isinstance(node_color, str) and node_color == "community":
        communities = _values.read_node_attribute(G, "community")
        if _is_list_of_sets(communities):  # the format of nx.LFR_benchmark_graph
            node_color = community_partition(G)
        elif not communities or not all(map(_values.is_missing, communities)):
            return _map_values("node_color", communities, cmap, "community", (), is_label=True)
    if _is_list_of_sets(node_color):
        set_index = {node: index for index, members in enumerate(node_color) for node in members}
        if len(set_index) < sum(map(len, node_color)):
            raise checks.ParameterError("the sets in node_color must not overlap")
        indices = labels.order_by_label("node_color", set_index, nodes)
        return _map_values("node_color", indices, cmap, "community", (), is_label=True)
    values = labels.order_by_label("node_color", node_color, nodes)
    read_attribute = partial(_values.read_node_attribute, G)
    return _resolve_colors("node_color", node_color, values, len(nodes), cmap, read_attribute)


def resolve_edge_colors(G: Network, edges: Ints, edge_color: Any, cmap: Any) -> Coloring:
    """Return the colors and legend for the argument ``edge_color``."""
    values = _values.order_edge_values("edge_color", edge_color, G, edges)
    read_attribute = partial(_values.read_edge_attribute, G)
    return _resolve_colors("edge_color", edge_color, values, len(edges), cmap, read_attribute)


def _resolve_colors(
    name: str,
    argument: Any,
    values: Any,
    count: int,
    cmap: Any,
    read_attribute: Callable[[str], list[Any]],
) -> Coloring:
    """Resolve ``values``, which is ``argument`` in node or edge order, to ``count`` colors."""
    colors = import_extra("matplotlib.colors", "plot")
    is_sequence = np.iterable(values) and not isinstance(values, str | bytes | Set)
    if is_sequence and not isinstance(values, tuple | np.ndarray):
        values = list(values)
    has_count_values = is_sequence and len(values) == count
    # Only a tuple is one RGB or RGBA color even if there are three or four nodes or edges.
    if isinstance(values, tuple) or not has_count_values:
        color = values[0] if is_sequence and len(values) == 1 else values
        if _is_color(_to_hashable(color)):
            return Coloring(np.broadcast_to(colors.to_rgba(color), (count, 4)))
    if isinstance(values, str):
        attribute_values = read_attribute(values)
        if not count or any(value is not None for value in attribute_values):
            return _map_values(name, attribute_values, cmap, values, None)
    if not has_count_values:
        raise checks.make_parameter_error(name, argument, _ALLOWED_VALUES[name])
    is_matrix = isinstance(values, np.ndarray) and values.dtype.kind == "f" and values.ndim == 2
    if is_matrix and values.shape[1] in (3, 4) and ((0 <= values) & (values <= 1)).all():
        return Coloring(colors.to_rgba_array(values))
    return _map_values(name, values, cmap, "", _values.get_declared_categories(argument))


def _map_values(
    name: str,
    values: Any,
    cmap: Any,
    attribute: str,
    categories: Collection[Any] | None,
    is_label: bool = False,
) -> Coloring:
    """Map one value per node or edge to a color.

    ``attribute`` names the source of ``values``, or is empty. If ``categories`` is not None,
    numbers are categories too, in that order. With ``is_label``, so are color names.
    """
    is_present = np.array([not _values.is_missing(value) for value in values], bool)
    present = [_to_hashable(value) for value, keep in zip(values, is_present, strict=True) if keep]
    has_missing = not is_present.all()
    try:
        distinct = set(present)
    except TypeError:
        raise checks.make_parameter_error(
            name, attribute or values, _ALLOWED_VALUES[name]
        ) from None
    is_data = bool(attribute) or categories is not None
    if not present:
        coloring = Coloring(np.empty((0, 4)))
    elif not is_label and _are_colors(distinct, is_data):
        to_rgba = import_extra("matplotlib.colors", "plot").to_rgba
        coloring = Coloring(np.array([to_rgba(color) for color in present]))
    elif categories is None and _are_quantities(distinct, bool(attribute) and cmap is None):
        coloring = _palettes.map_numbers(checks.check_array(name, present), cmap, attribute)
    elif not is_label and any(map(_is_invalid_rgb, distinct)):
        raise checks.make_parameter_error(
            name, attribute or values, "RGB or RGBA components from 0 to 1"
        )
    else:
        coloring = _palettes.map_categories(present, categories or (), cmap, attribute, has_missing)
    if not has_missing:
        return coloring
    rgba = np.tile(_palettes.MISSING_COLOR, (len(values), 1))
    rgba[is_present] = coloring.rgba
    entries = [*coloring.legend_entries, ("(missing)", _palettes.MISSING_COLOR)]
    return Coloring(rgba, coloring.legend_title, entries)


def _are_colors(distinct: Set[Any], is_data: bool) -> bool:
    """Return whether the ``distinct`` values are all colors, as opposed to category labels.

    matplotlib also parses "1" and "w" as white, so those forms depend on the other values.
    """
    if not all(map(_is_color, distinct)):
        return False
    if gray_levels := set(filter(_is_numeric_string, distinct)):
        return gray_levels != distinct and all("." in level for level in gray_levels)
    if all(isinstance(value, str) and len(value) == 1 for value in distinct):
        return not is_data and (len(distinct) == 1 or distinct <= _palettes.VISIBLE_COLOR_CODES)
    # Labels such as ("b", 0) and ("c", 1) also parse as (color, alpha) pairs.
    return not all(
        isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], int)
        for value in distinct
    )


def _are_quantities(distinct: Set[Any], allow_integer_labels: bool) -> bool:
    """Return whether the ``distinct`` values are numbers to which a colormap applies."""
    if not all(map(_is_number, distinct)):
        return False
    is_small = len(distinct) <= _palettes.PALETTE_SIZE
    return not (
        allow_integer_labels and is_small and all(isinstance(x, Integral) for x in distinct)
    )


def _is_color(value: Any) -> bool:
    """Return whether ``value`` is a color string, an RGB(A) tuple or a (color, alpha) pair."""
    if isinstance(value, tuple) and len(value) == 2:
        return _is_number(value[1]) and 0 <= value[1] <= 1 and _is_color(value[0])
    if isinstance(value, tuple):
        return len(value) in (3, 4) and all(_is_number(x) and 0 <= x <= 1 for x in value)
    return isinstance(value, str) and import_extra("matplotlib.colors", "plot").is_color_like(value)


def _is_invalid_rgb(value: Any) -> bool:
    """Return whether ``value`` is three or four floats that are not all in [0, 1]."""
    is_rgb = isinstance(value, tuple) and len(value) in (3, 4)
    return is_rgb and all(isinstance(x, float) for x in value) and not _is_color(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_numeric_string(value: Any) -> bool:
    try:
        float(value)
    except TypeError, ValueError:
        return False
    return isinstance(value, str)


def _is_list_of_sets(value: Any) -> bool:
    return isinstance(value, Sequence) and bool(value) and all(isinstance(x, Set) for x in value)


def _to_hashable(value: Any) -> Any:
    """Convert NumPy numbers and strings to Python scalars, and lists and arrays to tuples."""
    if isinstance(value, np.ndarray | np.bool_ | np.integer | np.floating | np.str_):
        value = value.tolist()
    return tuple(map(_to_hashable, value)) if isinstance(value, list | tuple) else value
