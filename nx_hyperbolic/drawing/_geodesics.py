"""Geodesics as polylines."""

import numpy as np

from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Ints

# A geodesic is almost radial except within a few curvature radii of its apex, the point
# nearest the origin. Vertices are uniform in tanh(arc length from the apex / _SAMPLING_SCALE),
# which concentrates them there.
_SAMPLING_SCALE = 2.5


def sample_geodesics(points: Points, edges: Ints, segment_count: int) -> tuple[Floats, Floats]:
    """Return radii (E, segment_count + 1) and unit directions (E, segment_count + 1, d).

    On the hyperboloid, the point at arc length s on a geodesic of length x from A to
    B is (sinh(x - s) A + sinh(s) B) / sinh(x). The weights are positive and the
    radius is computed from the spatial part, so there is no cancellation at large radii,
    where Poincaré coordinates all round to the boundary.
    """
    sources, targets = edges.T
    radii = points.zeta * points.radius[edges.T, None]
    # The lower bound gives coincident endpoints the weights of linear interpolation.
    length = np.maximum(points.zeta * points.compute_distances(sources, targets)[:, None], 1e-150)
    apex = _locate_apex(radii[0], radii[1], length)
    start, stop = np.tanh(-apex / _SAMPLING_SCALE), np.tanh((length - apex) / _SAMPLING_SCALE)
    samples = start + (stop - start) * np.arange(1, segment_count) / segment_count
    interior = apex + _SAMPLING_SCALE * np.arctanh(samples)
    arc_length = np.hstack((np.zeros_like(length), interior, length))
    weights = np.sinh([length - arc_length, arc_length]) / np.sinh(length) * np.sinh(radii)
    endpoints = points.select_points(edges.ravel()).directions.reshape(len(edges), 2, points.d)
    spatial = np.matmul(weights.transpose(1, 2, 0), endpoints)
    norm = np.sqrt(np.einsum("ekd,ekd->ek", spatial, spatial))
    spatial /= np.where(norm > 0, norm, 1)[..., None]
    return np.arcsinh(norm) / points.zeta, spatial


def _locate_apex(source_radius: Floats, target_radius: Floats, length: Floats) -> Floats:
    """Return the arc length s from each source to the point nearest the origin.

    This solves cosh(source_radius) / cosh(target_radius) = cosh(s) / cosh(length - s).
    Cancellation occurs only if s is outside [0, length], and then s is clipped.
    """
    ratio, exp_neg_length = np.cosh(source_radius) / np.cosh(target_radius), np.exp(-length)
    terms = [ratio - exp_neg_length, 1 - ratio * exp_neg_length]
    log_numerator, log_denominator = np.log(np.maximum(terms, 1e-300))
    apex: Floats = np.clip(0.5 * (length + log_numerator - log_denominator), 0, length)
    return apex
