"""Match a user's node or edge values by label, if the values have labels."""

from collections import Counter
from collections.abc import Collection, Hashable, ItemsView, Mapping
from typing import Any

import numpy as np
from networkx.classes import reportviews

from . import checks

_LABELED_VIEW_TYPES = ItemsView, reportviews.NodeDataView, reportviews.DiDegreeView


def get_label_mapping(name: str, values: Any) -> Mapping[Any, Any] | None:
    """Return ``values`` as a mapping from label to value, or None if they have no labels."""
    if isinstance(values, Mapping):
        return values
    if isinstance(values, _LABELED_VIEW_TYPES):
        return dict(iter(values))
    if isinstance(values, reportviews.OutEdgeDataView):
        return {edge[:-1]: edge[-1] for edge in values}
    if hasattr(values, "index") and hasattr(values, "to_numpy"):  # a Series or a DataFrame
        columns = list(getattr(values, "columns", ()))
        if len(columns) > 1 and {"radius", "theta"} & set(columns):
            raise checks.ParameterError(
                f"{name} must be one column, or the axes of vectors; got the columns {columns}"
            )
        labels, rows = list(values.index), values.to_numpy()
        mapping = dict(zip(labels, rows[:, 0] if rows.shape[1:] == (1,) else rows, strict=True))
        if len(mapping) < len(labels):
            repeated_label = Counter(labels).most_common(1)[0][0]
            raise checks.ParameterError(
                f"{name} must have each label once; {repeated_label!r} is repeated"
            )
        return mapping
    return None


def order_by_label(name: str, values: Any, labels: Collection[Hashable], kind: str = "node") -> Any:
    """Return labeled ``values`` as a list in the order of ``labels``, and others unchanged.

    Extra labels are ignored, so that the values of a whole network can be used for a subgraph.
    """
    mapping = get_label_mapping(name, values)
    if mapping is None:
        return values
    for label in labels:
        if label not in mapping:
            example = f" and has labels such as {next(iter(mapping))!r}" if mapping else ""
            raise checks.ParameterError(
                f"{name} is matched to the {kind}s by label, but it lacks {kind} {label!r}"
                f"{example}; only a plain list or array is read in {kind} order"
            )
    return [mapping[label] for label in labels]


def order_by_node_index(name: str, values: Any, n: int) -> Any:
    """Apply `order_by_label` for a generator's nodes 0..n-1. Extra labels are invalid."""
    mapping = get_label_mapping(name, values)
    if mapping is None:
        return values
    if len(mapping) != n:
        raise checks.ParameterError(f"{name} must have the labels 0..{n - 1}; got {len(mapping)}")
    return order_by_label(name, mapping, range(n))


def check_not_node_angle_pairs(name: str, values: Any) -> None:
    """Raise ParameterError for ``list(G.nodes(data="theta"))``, which resembles 2-vectors."""
    if not isinstance(values, list | tuple) or len(values) < 3:
        return
    if all(
        isinstance(pair, tuple)
        and len(pair) == 2
        and isinstance(pair[0], int | np.integer)
        and isinstance(pair[1], float)
        for pair in values
    ) and len(dict(values)) == len(values):
        raise checks.ParameterError(
            f"{name} looks like a list of (node, angle) pairs; pass dict({name}), or an array "
            "if they are vectors"
        )
