"""Measures of how well a graph's coordinates and communities explain its edges."""

from ._communities import community_mixing, community_partition
from ._connectance import Connectance, connectance
from ._correlation import distance_correlation
from ._routing import RoutingScores, greedy_routing
from ._scores import log_loss, mean_average_precision

__all__ = [
    "Connectance",
    "RoutingScores",
    "community_mixing",
    "community_partition",
    "connectance",
    "distance_correlation",
    "greedy_routing",
    "log_loss",
    "mean_average_precision",
]
