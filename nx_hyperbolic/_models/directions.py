"""The directions of every model without communities."""

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats

lazy from .direction_kernels import fill_uniform_directions


def sample_uniform_directions(n: int, d: int, context: ExecutionContext) -> Floats:
    """Return ``n`` independent uniform unit vectors in ``d`` dimensions."""
    directions = np.empty((n, d))
    context.map_chunks(
        lambda rows: fill_uniform_directions(
            directions[rows], context.derive_seed("directions", rows.start)
        ),
        n,
    )
    return directions
