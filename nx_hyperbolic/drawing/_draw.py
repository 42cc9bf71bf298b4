"""Validate the arguments of `draw_hyperbolic`, then draw."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.extras import import_extra
from nx_hyperbolic._core.labels import get_label_mapping, order_by_label
from nx_hyperbolic._core.types import BallModel
from nx_hyperbolic._inputs.read import Network, has_node, read_edges, read_nodes, read_points

from . import _colors, _style, _values
from ._canvas import Canvas
from ._palettes import Coloring

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    class FigureAxes(Axes):
        """Axes whose ``figure`` can be saved; matplotlib's hints allow a subfigure too."""

        @property
        def figure(self) -> Figure: ...

else:  # The signature must be readable without matplotlib.
    type Axes = Any
    type FigureAxes = Any


def draw_hyperbolic(
    G: Network,
    model: BallModel = "native",
    *,
    ax: Axes | None = None,
    node_color: Any = None,
    node_size: Any = None,
    cmap: Any = None,
    edge_color: Any = None,
    edge_width: Any = None,
    edge_alpha: float | None = None,
    geodesics: bool | None = None,
    legend: bool = True,
    labels: bool | Mapping[Any, Any] = False,
    font_size: float = 8,
    zeta: float | None = None,
) -> FigureAxes:
    """Draw a graph in the hyperbolic disk (d = 2) or ball (d = 3).

    This needs matplotlib, from the ``plot`` extra.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        A graph with coordinates in two or three dimensions. Self-loops and the
        directions of edges are not shown.
    model : {"native", "poincare"}
        In the native disk, a node's distance from the center is its radius. The Poincaré
        disk preserves angles, but most nodes of a large network are near its boundary.
    ax : matplotlib.axes.Axes, optional
        The target axes; by default, those of a new figure, which are 3D for d = 3. On 2D
        axes, a ball is projected along its third coordinate.
    node_color : color, str, list of sets, sequence or values by node, optional
        One color, ``"angle"``, the name of a node attribute, a partition as returned by
        ``nx.community``, or a color, number or category for each node (see Notes). A dict,
        node view or pandas Series is matched by label, and a plain sequence is read in node
        order. The default is ``"community"`` if all nodes have that attribute, else
        ``"angle"``.
    node_size : float, sequence or values by node, optional
        Marker areas in square points. By default they increase with degree.
    cmap : str or Colormap, optional
        The colormap for numbers and categories in ``node_color`` and ``edge_color``.
    edge_color : color, str, sequence or values by edge, optional
        One color, the name of an edge attribute, or a color, number or category for each
        edge, in the order of ``G.edges`` or keyed by ``(u, v)``; in a multigraph, also by
        ``(u, v, key)``. The default is a tint of the color of the outer endpoint.
    edge_width : float, sequence or values by edge, optional
        Line width in points: one, or one for each edge, matched as for ``edge_color``. The
        default decreases with the number of edges.
    edge_alpha : float, optional
        Edge opacity. The default decreases with the number of edges.
    geodesics : bool, optional
        Whether edges are geodesics or straight lines. By default they are geodesics in
        the Poincaré disk, and straight in the native disk, where geodesics overlap
        near the center.
    legend : bool
        Whether to draw a legend for categories, numeric attributes and missing values.
        Of more than 20 categories, it lists the 20 largest.
    labels : bool or dict
        True labels every node with its name; a dict gives the text for some nodes. A label
        that would overlap another is moved, and joined to its node by a leader line. Labels
        for which there is no free space stay at their nodes.
    font_size : float
        Font size of the labels and the legend, in points.
    zeta : float, optional
        Overrides the graph's own.

    Returns
    -------
    matplotlib.axes.Axes
        Its data coordinates are those of `hyperbolic_layout`.

    Notes
    -----
    Values for each node or edge are colors if all of them are colors. Otherwise, numbers use
    the colormap, and any other values are categories: strings such as ``"0"`` and ``"1"``,
    booleans, tuples, and pandas categoricals. An attribute with at most 20 distinct integers
    is categorical, unless ``cmap`` is given. None, NaN and absent attributes are gray.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> G = nxh.npso_graph(200, 3, 0.5, 0.1, 5, seed=1)
    >>> left, right = Figure(figsize=(10, 5)).subplots(1, 2)
    >>> nxh.draw_hyperbolic(G, ax=left) is left
    True
    >>> _ = nxh.draw_hyperbolic(G, "poincare", ax=right, node_color="angle")
    """
    checks.check_option("model", model, get_args(BallModel.__value__))
    points = read_points(G, zeta)
    _check_axes(points.d, ax)
    nodes, edges = read_nodes(G), read_edges(G)
    use_geodesics = checks.check_bool(
        "geodesics", model == "poincare" if geodesics is None else geodesics
    )
    legend = checks.check_bool("legend", legend)
    font_size = checks.check_real("font_size", font_size, min_value=1, max_value=1000)
    cmap = _colors.check_colormap(cmap)
    node_coloring = _colors.resolve_node_colors(G, points.directions, node_color, cmap)
    if node_size is not None:
        node_size = order_by_label("node_size", node_size, nodes)
        node_size = _values.check_sizes("node_size", node_size, len(nodes), "node")
    if edge_color is None:
        outer_endpoints = np.where(np.greater(*points.radius[edges.T]), *edges.T)
        edge_coloring = Coloring(_style.lighten_colors(node_coloring.rgba[outer_endpoints]))
    else:
        edge_coloring = _colors.resolve_edge_colors(G, edges, edge_color, cmap)
    default_width, alpha = _style.compute_edge_style(len(edges), use_geodesics)
    edge_width = default_width if edge_width is None else edge_width
    edge_width = _values.order_edge_values("edge_width", edge_width, G, edges)
    widths = _values.check_sizes("edge_width", edge_width, len(edges), "edge")
    if edge_alpha is not None:
        alpha = checks.check_real("edge_alpha", edge_alpha, min_value=0, max_value=1)
    texts = _get_label_texts(G, labels)

    canvas = Canvas(ax, points, model)
    canvas.draw_boundary()
    canvas.draw_edges(edges, edge_coloring.rgba * (1, 1, 1, alpha), widths, use_geodesics)
    if node_size is None:
        node_size = _style.compute_node_sizes(edges, len(nodes), canvas.diameter)
    canvas.draw_nodes(node_coloring.rgba, node_size)
    if texts:
        canvas.draw_labels(texts, node_size, font_size)
    if legend:
        canvas.draw_legend(node_coloring, edge_coloring, font_size)
    return canvas.ax  # type: ignore[no-any-return]


def _check_axes(d: int, ax: Any) -> None:
    """Raise ParameterError if a graph of dimension ``d`` cannot be drawn on ``ax``."""
    if d > 3:
        raise checks.ParameterError(
            f"G must have d = 2 or 3 to be drawn; got d={d}. For a 2D projection, use "
            "nx.draw(G, nxh.hyperbolic_layout(G))"
        )
    axes_class = import_extra("matplotlib.axes", "plot").Axes
    projections = ("rectilinear", "3d") if d == 3 else ("rectilinear",)
    if ax is not None and not (isinstance(ax, axes_class) and ax.name in projections):
        allowed = f"None or {' or '.join(projections)} matplotlib axes, as d={d}"
        raise checks.make_parameter_error("ax", ax, allowed)


def _get_label_texts(G: Network, labels: Any) -> dict[int, str]:
    """Return the text of each labeled node, keyed by node index."""
    nodes = read_nodes(G)
    if isinstance(labels, bool | np.bool_):
        return dict(enumerate(map(str, nodes))) if labels else {}
    mapping = get_label_mapping("labels", labels)
    if mapping is None or not all(has_node(G, node) for node in mapping):
        raise checks.make_parameter_error(
            "labels", labels, "True, False or a dict whose keys are nodes of G"
        )
    return {index: str(mapping[node]) for index, node in enumerate(nodes) if node in mapping}
