"""The same generators and embedder, returning NumPy arrays: faster, and a tenth of the memory."""

from .embedding import embed
from .growing import dpso, epso, fpso, npso, npso3d, pso
from .static import holonomy_two_star, random_hyperbolic

__all__ = [
    "dpso",
    "embed",
    "epso",
    "fpso",
    "holonomy_two_star",
    "npso",
    "npso3d",
    "pso",
    "random_hyperbolic",
]
