"""The artist that positions node labels. Importing this module imports matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.transforms import offset_copy

from nx_hyperbolic._core.extras import import_extra
from nx_hyperbolic._core.types import Floats

from ._label_placement import place_labels


class LabelArtist(Line2D):
    """The leader lines of the node labels, as one line with NaN separators.

    Overlap depends on the figure size, the limits and the 3D view, so the labels are
    repositioned on every draw. A lower zorder makes this artist draw before they do.
    """

    def __init__(
        self, ax: Any, positions: Floats, marker_radii: Floats, texts: Sequence[str], **style: Any
    ) -> None:
        super().__init__([], [], color="0.15", linewidth=0.5, marker="", zorder=2.5, snap=False)
        self.set_in_layout(False)
        ax.add_artist(self)
        self._positions, self._marker_radii = positions, marker_radii
        add_text = ax.text2D if ax.name == "3d" else ax.text
        outline = withStroke(linewidth=1.5, foreground="white")
        style |= {"ha": "center", "va": "center", "zorder": 3, "path_effects": [outline]}
        self._labels = [
            add_text(x, y, text, **style)
            for (x, y), text in zip(self._project_positions(), texts, strict=True)
        ]

    def draw(self, renderer: Any) -> None:
        """Reposition the labels, then draw the leader lines."""
        ax: Any = self.axes
        pixels_per_point = ax.figure.dpi / 72
        positions = self._project_positions()
        anchors = ax.transData.transform(positions) / pixels_per_point
        sizes = np.zeros_like(anchors)
        for index, label in enumerate(self._labels):
            if label.axes is not None and label.get_visible():
                sizes[index] = label.get_window_extent(renderer).size / pixels_per_point
        axes_box = ax.bbox.get_points() / pixels_per_point
        figure_size = ax.get_figure(root=True).bbox.size / pixels_per_point
        centers, leaders = place_labels(anchors, self._marker_radii, sizes, axes_box, figure_size)
        for label, position, (x, y) in zip(self._labels, positions, centers - anchors, strict=True):
            label.set_position(position)
            label.set_transform(offset_copy(ax.transData, ax.figure, x, y, units="points"))
        vertices = np.pad(leaders, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
        self.set_data(ax.transData.inverted().transform(vertices * pixels_per_point).T)
        super().draw(renderer)

    def _project_positions(self) -> Floats:
        """Return the node positions in the 2D coordinates of ``transData``."""
        ax: Any = self.axes
        if ax.name != "3d":
            return self._positions
        proj3d = import_extra("mpl_toolkits.mplot3d.proj3d", "plot")
        return np.column_stack(proj3d.proj_transform(*self._positions.T, ax.get_proj())[:2])
