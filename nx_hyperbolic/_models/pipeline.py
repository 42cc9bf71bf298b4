"""The pipeline of every generator: validated model, arrays, graph."""

from dataclasses import replace
from typing import Protocol

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Graph
from nx_hyperbolic._graphs.options import GraphOptions
from nx_hyperbolic.network import HyperbolicNetwork, fill_graph


class Model(Protocol):
    """A model whose parameters have been checked."""

    @property
    def n(self) -> int: ...
    @property
    def d(self) -> int: ...
    @property
    def edge_count(self) -> float:
        """The expected number of edges."""

    @property
    def bytes_per_edge(self) -> int:
        """The peak memory of sampling, in bytes per edge."""

    @property
    def name(self) -> str:
        """The model's key in `MODEL_KINDS`."""

    def sample_network(self, context: ExecutionContext) -> HyperbolicNetwork:
        """Draw a network."""


def generate_arrays(model: Model, context: ExecutionContext) -> HyperbolicNetwork:
    """Check that the result and the spatial index fit in memory, then sample the model."""
    edge_count = model.edge_count / (context.part[1] if context.part else 1)
    checks.check_memory(
        model.n * (56 + 18 * model.d) + model.bytes_per_edge * edge_count,
        f"a network of n={model.n:,} nodes and {edge_count:,.0f} edges",
        "reduce n or the mean degree, or use part=(k, K), except in the two-star model",
    )
    network = model.sample_network(context)
    if context.part is None:
        return network
    part_index, part_count = context.part
    return replace(
        network, params=network.params | {"part_index": part_index, "part_count": part_count}
    )


def generate_graph(model: Model, context: ExecutionContext, options: GraphOptions) -> Graph:
    """Check that the networkx graph fits in memory, then sample the model into one."""
    options.check_directedness(model.name)
    options.check_memory(model.n, model.d, model.edge_count)
    network = generate_arrays(model, context)
    angular_coordinates = network.directions if network._theta is None else network._theta
    points = Points(network.radius, angular_coordinates, network.params["zeta"])
    if points.d == 2:  # Edge lengths must equal those computed from the stored angles.
        points = points._replace(angular_coordinates=points.angles)
    return fill_graph(network, points, options)
