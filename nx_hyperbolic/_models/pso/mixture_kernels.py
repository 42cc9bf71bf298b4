"""Draw the components of a von Mises-Fisher mixture, and a direction from each.

SciPy's sampler takes one component at a time, and its results differ between processors.
"""

import math
from dataclasses import dataclass

import numpy as np

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.records import UnsignedIndexRecord
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._models.direction_kernels import allocate_pairs, draw_unit_vectors
from nx_hyperbolic._simd.math import exp, log
from nx_hyperbolic._simd.memory import load, store
from nx_hyperbolic._simd.random import draw_uniform
from nx_hyperbolic._simd.types import SIMD_WIDTH

# Rows of `_Sample.terms`. A proposal is accepted with the probability
# exp(_EXPONENT) * _BASE**(d - 1). _ACCEPTANCE_MARGIN is that probability minus a uniform variate.
_EXPONENT, _BASE, _ACCEPTANCE_MARGIN = range(3)


@dataclass(frozen=True)
class _Sample(UnsignedIndexRecord):
    means: Floats
    concentration: Floats
    components: Ints
    directions: Floats
    # The buffers have an entry for each node whose proposals have all been rejected so far.
    pending: Ints
    uniform_directions: Floats
    coordinate_pairs: Floats
    terms: Floats


def fill_mixture_sample(
    means: Floats,
    concentration: Floats,
    cumulative_weights: Floats,
    components: Ints,
    directions: Floats,
    stream: int,
) -> None:
    """Fill ``components``, unless ``cumulative_weights`` is empty, and then ``directions``."""
    n = len(components)
    buffers = (
        np.arange(n),
        np.empty_like(directions),
        allocate_pairs(directions),
        np.ones((3, n + SIMD_WIDTH)),
    )
    _draw_sample(
        _Sample(means, concentration, components, directions, *buffers), cumulative_weights, stream
    )


@jit_kernel
def _draw_sample(sample: _Sample, cumulative_weights: Floats, stream: int) -> None:
    """Wood's rejection sampler (1994), in passes over the nodes that are still pending."""
    terms, (pending_count, d) = sample.terms, sample.directions.shape
    if len(cumulative_weights):
        _draw_components(sample, cumulative_weights, stream)
        stream += pending_count + SIMD_WIDTH
    while pending_count:
        stream = draw_unit_vectors(
            sample.uniform_directions, pending_count, sample.coordinate_pairs, stream
        )
        for k in int_range(pending_count):
            _propose_direction(sample, k)
        for k in int_range(0, pending_count, SIMD_WIDTH):
            acceptance = exp(load(terms, _EXPONENT, k) + (d - 1.0) * log(load(terms, _BASE, k)))
            store(terms, _ACCEPTANCE_MARGIN, k, acceptance - draw_uniform(stream))
            stream += SIMD_WIDTH
        rejected_count = 0
        for k in int_range(pending_count):
            sample.pending[rejected_count] = sample.pending[k]
            rejected_count += not terms[_ACCEPTANCE_MARGIN, k] >= 0
        pending_count = rejected_count


@jit_inline
def _draw_components(sample: _Sample, cumulative_weights: Floats, stream: int) -> None:
    """Invert the cumulative weights by bisection. A component of weight 0 is never drawn."""
    for node in int_range(0, len(sample.components), SIMD_WIDTH):
        store(sample.terms, _ACCEPTANCE_MARGIN, node, draw_uniform(stream + node))
    for node in int_range(len(sample.components)):
        position = sample.terms[_ACCEPTANCE_MARGIN, node] * cumulative_weights[-1]
        first, count = 0, len(cumulative_weights)
        while count > 1:
            first += (count >> 1) * (cumulative_weights[first + (count >> 1) - 1] <= position)
            count -= count >> 1
        sample.components[node] = first


@jit_inline
def _propose_direction(sample: _Sample, k: int) -> None:
    """Contract uniform direction ``k`` toward its node's mean, by a Möbius transformation.

    This form needs no rotation, so no mean is a special case.
    """
    node, uniform, means = sample.pending[k], sample.uniform_directions, sample.means
    component, d = sample.components[node], means.shape[1]
    kappa, shape, cosine, squared_length = sample.concentration[component], (d - 1) / 2, 0.0, 0.0
    b = shape / (kappa + math.sqrt(kappa * kappa + shape * shape))  # the contraction
    for axis in int_range(d):
        cosine += uniform[k, axis] * means[component, axis]
    toward_mean = 1.0 + cosine
    away_from_mean = b * (1.0 - cosine)
    uniform_weight = 2.0 * math.sqrt(b)
    mean_weight = toward_mean - away_from_mean - uniform_weight * cosine
    for axis in int_range(d):
        coordinate = mean_weight * means[component, axis] + uniform_weight * uniform[k, axis]
        sample.directions[node, axis] = coordinate
        squared_length = squared_length + coordinate * coordinate
    length, total = math.sqrt(squared_length), toward_mean + away_from_mean
    for axis in int_range(d):
        sample.directions[node, axis] /= length
    sample.terms[_EXPONENT, k] = 2.0 * kappa * (b / (1.0 + b) - away_from_mean / total)
    sample.terms[_BASE, k] = (1.0 + b) / total
