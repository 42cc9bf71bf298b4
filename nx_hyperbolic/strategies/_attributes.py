"""Node labels and attribute values from the user's strategies."""

import copy
import random
from collections.abc import Hashable, Mapping
from typing import Any

from nx_hyperbolic._core import checks

from ._hypothesis import st

type AttributeStrategies = Mapping[Any, st.SearchStrategy[Any]]

_POOL_SIZE = 16
# How many values of its pool a graph uses. With few values, sums of weights often tie.
_USED_VALUE_COUNTS = (2, 3, 5, _POOL_SIZE, _POOL_SIZE, _POOL_SIZE)


def check_attribute_strategies(name: str, value: Any) -> AttributeStrategies:
    """Return ``node_data`` or ``edge_data`` as a dict of validated strategies."""
    if value is None:
        return {}
    allowed = "None or a mapping from attribute names to nonempty strategies"
    if not isinstance(value, Mapping) or not all(map(_is_nonempty_strategy, value.values())):
        raise checks.make_parameter_error(name, value, allowed)
    return dict(value)


def _is_nonempty_strategy(value: Any) -> bool:
    if not isinstance(value, st.SearchStrategy):
        return False
    value.validate()
    return not value.is_empty


class AttributePools:
    """A fixed number of drawn values for each attribute, assigned to elements by the seed.

    One draw for each element would be slow, and deleting an element would shift the values of
    all later ones, so that a failure that depends on the values could not be shrunk.
    """

    def __init__(
        self, draw: st.DrawFn, strategies: AttributeStrategies, seed: str, element_count: int
    ) -> None:
        self._values: dict[Any, list[Any]] = {}
        rng = random.Random(seed)
        for name, strategy in strategies.items():
            pool = [draw(strategy) for _ in range(_POOL_SIZE)]
            used_count = rng.choice(_USED_VALUE_COUNTS)
            indices = rng.sample(range(element_count), element_count)
            self._values[name] = [pool[index % used_count] for index in indices]

    def get_attributes(self, identifier: int) -> dict[Any, Any]:
        """Return a new attribute dict for a node or an edge. It shares no mutable value."""
        return {name: _copy_if_mutable(values[identifier]) for name, values in self._values.items()}


def _copy_if_mutable(value: Any) -> Any:
    # A hashable value is immutable, or else compares by identity, which a copy would break.
    return value if _is_hashable(value) else copy.deepcopy(value)


def _is_hashable(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


class LabelStrategies:
    """Draws node labels, of which the first ``min_nodes`` are distinct."""

    def __init__(self, node_labels: Any, min_nodes: int) -> None:
        if not _is_nonempty_strategy(node_labels):
            allowed = "None or a nonempty strategy"
            raise checks.make_parameter_error("node_labels", node_labels, allowed)
        self._label = node_labels.filter(_is_valid_label)
        # Hypothesis can tell that the unfiltered strategy has fewer than min_nodes values.
        st.lists(node_labels, min_size=min_nodes, unique=True).validate()
        self._distinct = st.lists(self._label, min_size=min_nodes, max_size=min_nodes, unique=True)

    def draw_labels(self, draw: st.DrawFn, count: int) -> list[Hashable]:
        """Draw ``count >= min_nodes`` labels. Requiring all to differ would fail on small sets."""
        labels: list[Hashable] = draw(self._distinct)
        return labels + [draw(self._label) for _ in range(count - len(labels))]


def _is_valid_label(label: Any) -> bool:
    if not _is_hashable(label):
        raise checks.ParameterError(f"node_labels must generate hashable values; got {label!r}")
    # networkx does not allow None as a node, and a NaN cannot be looked up by value.
    return label is not None and bool(label == label)
