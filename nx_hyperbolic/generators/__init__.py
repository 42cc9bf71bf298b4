"""Generators that return networkx graphs, one module for each family."""

from .growing import dpso_graph, epso_graph, fpso_graph, npso3d_graph, npso_graph, pso_graph
from .static import holonomy_two_star_graph, random_hyperbolic_graph

__all__ = [
    "dpso_graph",
    "epso_graph",
    "fpso_graph",
    "holonomy_two_star_graph",
    "npso3d_graph",
    "npso_graph",
    "pso_graph",
    "random_hyperbolic_graph",
]
