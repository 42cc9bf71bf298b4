"""Spread points over a sphere by letting them repel each other."""

import math

from nx_hyperbolic._compiler.jit import jit_kernel
from nx_hyperbolic._compiler.scalars import int_range, max
from nx_hyperbolic._core.types import Floats


@jit_kernel
def apply_repulsion(points: Floats, force: Floats, max_step: float) -> None:
    """Move unit vectors along an inverse-power force, scaled to a largest step of ``max_step``."""
    count, d = points.shape
    for i in int_range(count):
        for axis in int_range(d):
            force[i, axis] = 0.0
        for j in int_range(i):
            squared_chord = 1e-30
            for axis in int_range(d):
                squared_chord += (points[i, axis] - points[j, axis]) ** 2
            strength = 1.0 / (squared_chord * squared_chord * squared_chord)
            for axis in int_range(d):
                component = strength * (points[i, axis] - points[j, axis])
                force[i, axis] += component
                force[j, axis] -= component
    max_squared_force = 1e-12
    for i in int_range(count):
        radial_force = squared_norm = 0.0
        for axis in int_range(d):
            radial_force += force[i, axis] * points[i, axis]
        for axis in int_range(d):
            force[i, axis] -= radial_force * points[i, axis]
            squared_norm += force[i, axis] ** 2
        max_squared_force = max(max_squared_force, squared_norm)
    for i in int_range(count):
        squared_norm = 0.0
        for axis in int_range(d):
            points[i, axis] += force[i, axis] * max_step / math.sqrt(max_squared_force)
            squared_norm += points[i, axis] ** 2
        for axis in int_range(d):
            points[i, axis] /= math.sqrt(squared_norm)
