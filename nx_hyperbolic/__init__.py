"""Hyperbolic network generators for networkx: exact, fast, in any dimension."""

from importlib import import_module
from types import ModuleType

from . import arrays, holonomy
from ._core.checks import ParameterError
from .drawing import draw_hyperbolic
from .embedding import (
    DimensionEstimate,
    embed,
    estimate_dimension,
    extend_embedding,
    predict_links,
    twin_graph,
)
from .exponents import beta_from_gamma, degree_exponent
from .fitting import DPSOFit, NetworkSummary, fit_dpso, radii_from_degrees, solve_parameters
from .generators import (
    dpso_graph,
    epso_graph,
    fpso_graph,
    holonomy_two_star_graph,
    npso3d_graph,
    npso_graph,
    pso_graph,
    random_hyperbolic_graph,
)
from .geometry import (
    coordinates,
    distance_matrix,
    hyperbolic_distance,
    hyperbolic_layout,
    pair_distances,
    set_coordinates,
)
from .measures import (
    Connectance,
    RoutingScores,
    community_mixing,
    community_partition,
    connectance,
    distance_correlation,
    greedy_routing,
    log_loss,
    mean_average_precision,
)
from .network import HyperbolicNetwork
from .readwrite import read_mercator

__version__ = "0.3.0"

__all__ = [
    "Connectance",
    "DPSOFit",
    "DimensionEstimate",
    "HyperbolicNetwork",
    "NetworkSummary",
    "ParameterError",
    "RoutingScores",
    "arrays",
    "beta_from_gamma",
    "community_mixing",
    "community_partition",
    "connectance",
    "coordinates",
    "degree_exponent",
    "distance_correlation",
    "distance_matrix",
    "dpso_graph",
    "draw_hyperbolic",
    "embed",
    "epso_graph",
    "estimate_dimension",
    "extend_embedding",
    "fit_dpso",
    "fpso_graph",
    "greedy_routing",
    "holonomy",
    "holonomy_two_star_graph",
    "hyperbolic_distance",
    "hyperbolic_layout",
    "log_loss",
    "mean_average_precision",
    "npso3d_graph",
    "npso_graph",
    "pair_distances",
    "predict_links",
    "pso_graph",
    "radii_from_degrees",
    "random_hyperbolic_graph",
    "read_mercator",
    "set_coordinates",
    "solve_parameters",
    "twin_graph",
]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> ModuleType:
    # This module is imported on first use, because it requires an extra and compiles kernels.
    if name == "strategies":
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
