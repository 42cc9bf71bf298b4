"""Validate the keyword arguments that only the networkx generators have."""

from typing import Any

import networkx as nx

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.model_kinds import MODEL_KINDS, ModelKind
from nx_hyperbolic._core.types import Graph

from .attributes import COORDINATE_NAME_PATTERN


class GraphOptions:
    """The validated keyword arguments, and the graph to fill."""

    def __init__(self, distance_name: Any, pos_name: Any, create_using: Any) -> None:
        for name, value in (("distance_name", distance_name), ("pos_name", pos_name)):
            if value is not None and not isinstance(value, str):
                raise checks.make_parameter_error(name, value, "a string or None")
        if pos_name and (pos_name == "community" or COORDINATE_NAME_PATTERN.fullmatch(pos_name)):
            raise checks.make_parameter_error(
                "pos_name", pos_name, "a name that the coordinates do not use"
            )
        self.distance_name, self.pos_name = distance_name, pos_name
        self.graph: Graph = (
            nx.Graph() if create_using is None else _check_create_using(create_using)
        )

    def check_directedness(self, model_name: str) -> None:
        """Raise ParameterError if the graph is directed and the model has no birth order."""
        if self.graph.is_directed() and MODEL_KINDS.get(model_name) is not ModelKind.GROWING:
            requirement = "undirected, as only a growing model's edges have a direction"
            raise checks.make_parameter_error("create_using", type(self.graph), requirement)

    def check_memory(self, n: int, d: int, edge_count: float) -> None:
        """Raise ParameterError if the graph would exceed memory, given CPython's object sizes."""
        bytes_per_node = (
            550 + (0 if d == 2 else 60 * d) + (0 if self.pos_name is None else 50 + 32 * d)
        )
        bytes_per_edge = 170 if self.distance_name is None else 330
        checks.check_memory(
            n * bytes_per_node + edge_count * bytes_per_edge,
            f"a networkx graph of n={n:,} nodes and {edge_count:,.0f} edges",
            "nxh.arrays gives the same edges in a tenth of the memory",
        )


def _check_create_using(create_using: Any) -> Graph:
    """Return the instance to fill."""
    graph = create_using
    if isinstance(graph, type) and issubclass(graph, nx.Graph):
        try:
            graph = graph()
        except TypeError as error:
            requirement = "an instance if its class needs constructor arguments"
            raise checks.make_parameter_error("create_using", create_using, requirement) from error
    if not isinstance(graph, nx.Graph) or graph.is_multigraph() or nx.is_frozen(graph):
        requirement = "a graph class or instance that is neither a multigraph nor frozen"
        raise checks.make_parameter_error("create_using", create_using, requirement)
    return graph
