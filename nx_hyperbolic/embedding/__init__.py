"""Embed a network in hyperbolic space, and use the embedding for predictions and twins."""

from ._embed import embed
from ._estimate_dimension import DimensionEstimate, estimate_dimension
from ._extend_embedding import extend_embedding
from ._predict_links import predict_links
from ._twin_graph import twin_graph

__all__ = [
    "DimensionEstimate",
    "embed",
    "estimate_dimension",
    "extend_embedding",
    "predict_links",
    "twin_graph",
]
