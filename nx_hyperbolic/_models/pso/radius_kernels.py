"""The radii of a growing model, which are linear in the logarithm of the birth time."""

from nx_hyperbolic._compiler.jit import jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._numerics.reproducible_math import scalar_log
from nx_hyperbolic._simd.math import log
from nx_hyperbolic._simd.memory import store_unpadded
from nx_hyperbolic._simd.ops import iota
from nx_hyperbolic._simd.types import SIMD_WIDTH


@jit_kernel
def fill_radii(
    radius: Floats, first_node: int, time: int, beta: float, scale: float, zeta: float
) -> None:
    """Write the radii that the nodes from ``first_node`` on have at ``time``.

    ``time = 1`` gives them without any drift, as `EdgeModel` needs them.
    """
    drift = (1 - beta) * scale * scalar_log(float(time))
    for k in int_range(0, len(radius), SIMD_WIDTH):
        store_unpadded(
            radius, 0, k, (log(iota(first_node + k + 1)) * (beta * scale) + drift) / zeta
        )
