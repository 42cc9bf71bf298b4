"""Add the artists of a drawing to matplotlib axes."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from nx_hyperbolic._core import checks, sphere
from nx_hyperbolic._core.extras import import_extra
from nx_hyperbolic._core.points import Points, project_radius
from nx_hyperbolic._core.types import BallModel, Floats, Ints

from ._geodesics import sample_geodesics
from ._palettes import Coloring
lazy from ._label_artist import LabelArtist

_BATCH_SIZE = 2048
# matplotlib has a fixed cost per path. Above _MERGE_THRESHOLD edges, up to _EDGES_PER_PATH edges
# of the same style are merged into one path.
_MERGE_THRESHOLD, _EDGES_PER_PATH = 20_000, 8
# Text properties that stop matplotlib from parsing user strings as mathtext or TeX.
_LITERAL_TEXT = {"parse_math": False, "usetex": False}


class Canvas:
    """2D or 3D axes that show one model of hyperbolic space."""

    def __init__(self, ax: Any, points: Points, model: BallModel) -> None:
        self.owns_figure = ax is None
        if ax is None:
            figure = import_extra("matplotlib.pyplot", "plot").figure(figsize=(6, 6))
            ax = figure.add_axes(
                (0.01, 0.01, 0.98, 0.98), projection="3d" if points.d == 3 else None
            )
        self.ax, self.points, self.model = ax, points, model
        self.dimension = 3 if ax.name == "3d" else 2
        max_radius = float(points.radius.max(initial=0.0) or 1.0)
        self.boundary_radius = max_radius if model == "native" else 1.0
        self.diameter = 72 * min(ax.bbox.size) / ax.figure.dpi  # in points
        self.positions = self._project_points(points.radius, points.directions)

    def draw_boundary(self) -> None:
        """Set the limits, and draw the boundary circle or the ball's parallels and meridians."""
        ax, radius = self.ax, self.boundary_radius
        limits = (-1.04 * radius, 1.04 * radius)
        circle = radius * sphere.angles_to_vectors(np.linspace(0, math.tau, 361))
        if self.dimension == 2:
            self._add_lines([circle], colors="0.75", linewidths=0.6, zorder=0)
            ax.set(xlim=limits, ylim=limits, aspect="equal")
        else:
            x, y = circle.T
            cos_sin = sphere.angles_to_vectors(np.radians(np.arange(-90, 90, 30)))
            meridians = [np.column_stack((cos * x, sin * x, y)) for cos, sin in cos_sin]
            parallels = [
                np.column_stack((cos * x, cos * y, np.full_like(x, sin * radius)))
                for cos, sin in cos_sin[1:]
            ]
            self._add_lines(meridians + parallels, colors="0.85", linewidths=0.4, zorder=0)
            ax.set(xlim=limits, ylim=limits, zlim=limits, proj_type="ortho")
            ax.set_box_aspect((1, 1, 1), zoom=1.62)
            ax.computed_zorder = False
        ax.set_axis_off()

    def draw_edges(self, edges: Ints, colors: Floats, widths: Floats, use_geodesics: bool) -> None:
        """Draw all edges except self-loops."""
        is_visible = edges[:, 0] != edges[:, 1]
        edges, colors, widths = edges[is_visible], colors[is_visible], widths[is_visible]
        edge_count = len(edges)
        if not edge_count:
            return
        segment_count = (64 if edge_count <= 5000 else 24) if use_geodesics else 1
        byte_count = 100.0 * (segment_count + 2) * edge_count
        checks.check_memory(byte_count, f"drawing {edge_count:,} edges", "draw a subgraph")
        if use_geodesics:
            lines = np.empty((edge_count, segment_count + 1, self.dimension))
            for start in range(0, edge_count, _BATCH_SIZE):
                batch = slice(start, start + _BATCH_SIZE)
                vertices = sample_geodesics(self.points, edges[batch], segment_count)
                lines[batch] = self._project_points(*vertices)
        else:
            lines = self.positions[edges]
        if edge_count > _MERGE_THRESHOLD:
            lines, colors, widths = _merge_lines(lines, colors, widths)
        # matplotlib scales a dash pattern for each width in the array.
        widths = widths if np.ptp(widths) else widths[:1]
        self._add_lines(lines, colors=colors, linewidths=widths, zorder=1)

    def draw_nodes(self, colors: Floats, sizes: Floats) -> None:
        """Draw the markers, the largest on top."""
        order = np.argsort(sizes, kind="stable")
        outline_widths = np.clip(0.1 * (np.sqrt(sizes[order]) - 1.5), 0, 0.6)
        # Depth shading would make the marker colors differ from the legend.
        options = {"depthshade": False} if self.dimension == 3 else {}
        if len(order):
            self.ax.scatter(
                *self.positions[order].T,
                s=sizes[order],
                c=colors[order],
                edgecolors="white",
                linewidths=outline_widths,
                zorder=2,
                **options,
            )

    def draw_labels(self, texts: Mapping[int, str], sizes: Floats, font_size: float) -> None:
        """Draw ``texts``, keyed by node index, next to the markers of area ``sizes``."""

        indices = list(texts)
        positions, marker_radii = self.positions[indices], 0.5 * np.sqrt(sizes[indices])
        style = {"fontsize": font_size, **_LITERAL_TEXT}
        LabelArtist(self.ax, positions, marker_radii, list(texts.values()), **style)

    def draw_legend(self, nodes: Coloring, edges: Coloring, font_size: float) -> None:
        """Draw the legend to the right of the axes, and widen the figure if this canvas owns it."""
        line_class, figure = import_extra("matplotlib.lines", "plot").Line2D, self.ax.figure
        rows = [
            (text, line_class([], [], color=color, marker="o", linestyle=""))
            for text, color in nodes.legend_entries
        ]
        title = nodes.legend_title if rows else edges.legend_title
        if rows and edges.legend_entries:
            rows.append((edges.legend_title, line_class([], [], linestyle="")))
        rows += [(text, line_class([], [], color=color)) for text, color in edges.legend_entries]
        if not rows:
            return
        texts, handles = zip(*rows, strict=True)
        row_capacity = max(int(self.diameter / (1.6 * font_size)) - 2, 1)
        legend = self.ax.legend(
            handles,
            [""] * len(rows),
            title=title,
            fontsize=font_size,
            title_fontsize=font_size,
            ncols=math.ceil(len(rows) / row_capacity) if self.owns_figure else 1,
            frameon=False,
            handletextpad=0.5 if edges.legend_entries else 0.1,
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            borderaxespad=0,
        )
        legend.get_title().set(**_LITERAL_TEXT)
        # The texts are set afterward, because matplotlib omits labels that start with "_".
        for artist, text in zip(legend.get_texts(), texts, strict=True):
            artist.set(text=text, **_LITERAL_TEXT)
        if self.owns_figure:
            fraction = 1 / (1 + legend.get_window_extent().width / figure.bbox.width)
            figure.set_figwidth(figure.get_figwidth() / fraction)
            self.ax.set_position((0.01 * fraction, 0.01, 0.98 * fraction, 0.98))

    def _project_points(self, radius: Floats, directions: Floats) -> Floats:
        norm = project_radius(self.model, radius, self.points.zeta)
        return norm[..., None] * directions[..., : self.dimension]

    def _add_lines(self, lines: Any, **style: Any) -> None:
        if self.dimension == 2:
            collection_class = import_extra("matplotlib.collections", "plot").LineCollection
        else:
            collection_class = import_extra("mpl_toolkits.mplot3d.art3d", "plot").Line3DCollection
        # Pixel snapping would distort curves that are almost parallel to an axis.
        self.ax.add_collection(collection_class(lines, snap=False, **style), autolim=False)


def _merge_lines(lines: Floats, colors: Floats, widths: Floats) -> tuple[Floats, Floats, Floats]:
    """Merge lines of equal width and 8-bit color into paths with NaN separators.

    The paths are shuffled, so that no color is systematically drawn over the others.
    """
    color_keys = np.rint(255 * colors).astype(np.uint8, order="C").view(np.uint32).ravel()
    style_keys = np.unique(widths, return_inverse=True)[1].astype(np.int64) << 32 | color_keys
    order = np.argsort(style_keys, kind="stable")
    rank = np.arange(len(order)) - np.searchsorted(style_keys[order], style_keys[order])
    index_in_path = rank % _EDGES_PER_PATH
    path_index = np.cumsum(index_in_path == 0) - 1
    path_count = path_index[-1] + 1
    if 2 * path_count > len(lines):  # too few styles repeat to save time
        return lines, colors, widths
    path_index = np.random.default_rng(0).permutation(path_count)[path_index]
    paths = np.full((path_count, _EDGES_PER_PATH, lines.shape[1] + 1, lines.shape[2]), np.nan)
    paths[path_index, index_in_path, :-1] = lines[order]
    line_index = np.empty(path_count, np.int64)
    line_index[path_index] = order
    return paths.reshape(path_count, -1, lines.shape[2]), colors[line_index], widths[line_index]
