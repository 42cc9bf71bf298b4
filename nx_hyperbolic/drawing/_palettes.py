"""Map directions, numbers and categories to RGBA colors and legend entries."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from nx_hyperbolic._core import sphere
from nx_hyperbolic._core.extras import import_extra
from nx_hyperbolic._core.types import Floats

#: The number of distinguishable colors in the default palette, and of categories in a legend.
PALETTE_SIZE = 20
MISSING_COLOR = np.array([0.78, 0.78, 0.78, 1.0])
#: matplotlib's single-letter colors, except white, which is invisible on the default background.
VISIBLE_COLOR_CODES = frozenset("bgrcmyk")
# A direction's RGB color is _BASE_RGB + direction @ _AXIS_RGB. The first two rows change the
# hue, and the third changes the lightness.
_BASE_RGB = np.array([0.50, 0.47, 0.50])
_AXIS_RGB = np.array([[0.42, -0.17, -0.14], [0.03, 0.17, -0.36], [0.17, 0.19, 0.16]])
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Coloring(NamedTuple):
    """One RGBA row per node or edge, and the (text, RGBA) entries of its legend."""

    rgba: Floats
    legend_title: str = ""
    legend_entries: Sequence[tuple[str, Floats]] = ()


def map_directions(directions: Floats) -> Floats:
    """Return one RGBA row per unit vector."""
    rgb = np.clip(_BASE_RGB + directions @ _AXIS_RGB[: directions.shape[1]], 0, 1)
    return np.column_stack((rgb, np.ones(len(rgb))))


def map_numbers(numbers: Floats, cmap: Any, title: str) -> Coloring:
    """Apply ``cmap`` to the range of ``numbers``. With a ``title``, the legend shows the scale."""
    cmap = import_extra("matplotlib", "plot").colormaps.get_cmap(cmap)
    minimum, maximum = numbers.min(), numbers.max()
    normalize = import_extra("matplotlib.colors", "plot").Normalize(minimum, maximum)
    ticks = np.unique(np.linspace(minimum, maximum, 5))[::-1] if title else np.empty(0)
    # Use the fewest significant digits, at least three, that keep the tick labels distinct.
    for digits in range(3, 18):
        texts = [f"{float(f'{tick:.{digits}g}'):.{max(digits, 6)}g}" for tick in ticks]
        if len(set(texts)) == len(texts):
            break
    entries = [(text, np.array(cmap(normalize(x)))) for text, x in zip(texts, ticks, strict=True)]
    return Coloring(cmap(normalize(numbers)), title, entries)


def map_categories(
    values: Sequence[Any], order: Collection[Any], cmap: Any, title: str, has_missing: bool
) -> Coloring:
    """Assign a color to each distinct value, in ``order`` if that is nonempty, else sorted."""
    counts = Counter(values)
    categories = [category for category in order if category in counts] or _sort_categories(counts)
    legend_indices = np.arange(len(categories))
    if len(categories) > PALETTE_SIZE:
        sizes = np.array([counts[category] for category in categories])
        legend_indices = np.argsort(-sizes, kind="stable")[:PALETTE_SIZE]
        title = f"{title}\nlargest of {len(categories):,}".lstrip()
    if cmap is not None:
        is_qualitative = len(categories) <= cmap.N <= PALETTE_SIZE
        count = len(categories)
        palette = cmap(np.arange(count) if is_qualitative else np.linspace(0, 1, count))
    elif VISIBLE_COLOR_CODES.issuperset(categories):
        palette = import_extra("matplotlib.colors", "plot").to_rgba_array(categories)
    else:
        # Golden-angle increments separate the hues of consecutive categories.
        hues = np.arange(len(categories), dtype=np.float64) * _GOLDEN_ANGLE
        palette = map_directions(sphere.angles_to_vectors(hues))
        palette[legend_indices] = _make_default_palette(has_missing)[: len(legend_indices)]
    legend_categories = [categories[index] for index in legend_indices]
    texts = list(map(str, legend_categories))
    if len(set(texts)) < len(texts):  # for example, 1 and "1"
        texts = list(map(repr, legend_categories))
    category_index = {category: index for index, category in enumerate(categories)}
    entries = list(zip(texts, palette[legend_indices], strict=True))
    return Coloring(palette[[category_index[value] for value in values]], title, entries)


def _make_default_palette(has_missing: bool) -> Floats:
    """Return tab20, saturated colors first, with black for `MISSING_COLOR` if that is in use."""
    tab20 = import_extra("matplotlib", "plot").colormaps["tab20"]
    palette: Floats = tab20(np.r_[0:PALETTE_SIZE:2, 1:PALETTE_SIZE:2])
    if has_missing:
        palette[np.isclose(palette, MISSING_COLOR, atol=0.01).all(axis=1)] = 0, 0, 0, 1
    return palette


def _sort_categories(categories: Collection[Any]) -> list[Any]:
    """Sort numerically if possible ("2" before "10"), else by value, else keep the input order."""
    try:
        return sorted(categories, key=float)
    except TypeError, ValueError, OverflowError:
        try:
            return sorted(categories)
        except TypeError:
            return list(categories)
