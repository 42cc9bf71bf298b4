"""Greedy label placement without overlap. All lengths are in typographic points.

Each label tests a constant number of candidate positions against occupancy grids with one cell
per square point, so the time is linear in the number of labels.
"""

import math
from typing import Any

import numpy as np

from nx_hyperbolic._core import sphere
from nx_hyperbolic._core.types import Floats

# Horizontal and vertical. The horizontal gap between two labels must exceed a space character.
_PADDING = np.array([2.0, 0.5])
# The search is skipped if there are more than _ALWAYS_SEARCH_COUNT labels and their total area
# exceeds _MAX_AREA_FRACTION of the axes, since greedy packing cannot reach that density.
_ALWAYS_SEARCH_COUNT = 50
_MAX_AREA_FRACTION = 0.5
_DIRECTIONS = sphere.angles_to_vectors(np.linspace(0, math.tau, 24, endpoint=False))
# Candidate leader line lengths, in units of the label height.
_LEADER_LENGTHS = 0.7 * np.arange(1, 25) ** 1.2


def place_labels(
    anchors: Floats, marker_radii: Floats, sizes: Floats, axes_box: Floats, figure_size: Floats
) -> tuple[Floats, Floats]:
    """Return the (n, 2) label centers and the (n, 2, 2) leader lines.

    ``anchors`` are the marker centers, ``sizes`` the label widths and heights, and ``axes_box``
    the lower left and upper right corners. Labels of larger markers have priority. A label at
    the default position, directly above its marker, has a leader line of NaN.
    """
    half_sizes = sizes / 2 + _PADDING
    centers = anchors.copy()
    centers[:, 1] += marker_radii + half_sizes[:, 1]
    leaders = np.full((len(anchors), 2, 2), np.nan)
    indices = np.flatnonzero(_is_inside(anchors, 0, axes_box) & sizes.all(axis=1))
    max_area = _MAX_AREA_FRACTION * np.prod(axes_box[1] - axes_box[0])
    if len(indices) > _ALWAYS_SEARCH_COUNT and 4 * half_sizes[indices].prod(1).sum() > max_area:
        return centers, leaders

    grid = _OccupancyGrid(axes_box, figure_size)
    for index in indices:
        # The margin keeps a marker's cells clear of its own label at the default position.
        radius = max(marker_radii[index] - 2, 0)
        grid.obstacles[_get_cells(anchors[index], radius)] = True
    for index in indices[np.argsort(-marker_radii[indices], kind="stable")]:
        anchor, half_size = anchors[index], half_sizes[index]
        if not grid.is_free(centers[index], half_size):
            result = grid.find_position(anchor, marker_radii[index], half_size)
            if result is not None:
                centers[index], leaders[index] = result
                grid.obstacles[grid.get_line_cells(leaders[index])] = True
        cells = _get_cells(centers[index], half_size)
        grid.labels[cells] = grid.obstacles[cells] = True
    return centers, leaders


class _OccupancyGrid:
    """The cells covered by ``labels``, and by ``obstacles``: labels, markers and leader lines."""

    def __init__(self, axes_box: Floats, figure_size: Floats) -> None:
        self.figure_box = np.array([(0, 0), figure_size])
        self.axes_box = np.clip(axes_box, 0, figure_size)
        self.labels, self.obstacles = np.zeros((2, *(figure_size.astype(int) + 1)), bool)

    def is_free(self, center: Floats, half_size: Floats) -> bool:
        """Return whether a box is inside the axes and covers no obstacle."""
        is_inside = bool(_is_inside(center, half_size, self.axes_box))
        return is_inside and not self.obstacles[_get_cells(center, half_size)].any()

    def get_line_cells(self, line: Floats) -> tuple[Any, ...]:
        """Return the index of the cells on the segment from ``line[0]`` to ``line[1]``."""
        samples = np.linspace(line[0], line[1], int(math.dist(*line)) + 2)
        return tuple(np.clip(samples, 0, self.figure_box[1]).astype(int).T)

    def find_position(
        self, anchor: Floats, marker_radius: float, half_size: Floats
    ) -> tuple[Floats, Floats] | None:
        """Return the center and leader line of the nearest free candidate, or None."""
        # Among equally distant candidates, prefer those that point away from the axes center.
        order = np.argsort(_DIRECTIONS @ (self.axes_box.mean(axis=0) - anchor), kind="stable")
        directions = np.tile(_DIRECTIONS[order], (len(_LEADER_LENGTHS), 1))
        lengths = np.repeat(2 * half_size[1] * _LEADER_LENGTHS, len(_DIRECTIONS))
        starts = anchor + marker_radius * directions
        ends = starts + lengths[:, None] * directions
        centers = ends + half_size * directions / np.abs(directions).max(axis=1, keepdims=True)
        leaders = np.stack((starts, ends), axis=1)
        # Each pass relaxes the constraints; none allows two labels to overlap.
        for occupied, bounds, allow_crossing in (
            (self.obstacles, self.axes_box, False),
            (self.obstacles, self.axes_box, True),
            (self.labels, self.axes_box, True),
            (self.labels, self.figure_box, True),
        ):
            candidates = np.flatnonzero(_is_inside(centers, half_size, bounds))
            # Testing the center cell first rejects most candidates in one array operation.
            for index in candidates[~occupied[tuple(centers[candidates].astype(int).T)]]:
                if not occupied[_get_cells(centers[index], half_size)].any() and (
                    allow_crossing or not self.labels[self.get_line_cells(leaders[index])].any()
                ):
                    return centers[index], leaders[index]
        return None


def _is_inside(centers: Floats, half_size: Floats | float, bounds: Floats) -> Any:
    return ((bounds[0] <= centers - half_size) & (centers + half_size <= bounds[1])).all(axis=-1)


def _get_cells(center: Floats, half_size: Floats | float) -> tuple[slice, slice]:
    """Return the index of the cells that a box intersects."""
    (x0, y0), (x1, y1) = (center - half_size).tolist(), (center + half_size).tolist()
    return slice(max(int(x0), 0), max(int(x1) + 1, 0)), slice(max(int(y0), 0), max(int(y1) + 1, 0))
