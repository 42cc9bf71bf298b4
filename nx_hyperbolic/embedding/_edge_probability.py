"""The R and T of an embedding: the stored ones, or those that fit its edges best."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.special import expit

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic.measures._logistic import LogisticCurve, fit_logistic_curve
lazy from nx_hyperbolic._core.edges import count_pairs

lazy from ._nearest_pairs import encode_pairs
lazy from ._pair_sampling import compute_edge_probability, sample_pairs

# A graph with at most this many pairs is fitted on all of them. In a larger one, the sample is a
# few times this size.
_SAMPLE_SIZE = 50_000
_MAX_EDGE_QUANTILES = 50_000  # More edges are represented by quantiles of their distances.
_BIN_WIDTH = 0.002  # Non-edges whose distances agree this closely are pooled, as in `log_loss`.


class StoredParameters(NamedTuple):
    """The R and T of the static model, with R in units of 1 / zeta."""

    R: float
    T: float

    def compute_probabilities(self, distances: Floats) -> Floats:
        """The edge probabilities at ``distances``, which are in units of 1 / zeta."""
        if self.T == 0:
            return (distances < self.R).astype(float)
        with np.errstate(over="ignore"):
            probabilities: Floats = expit((self.R - distances) / (2 * self.T))
        return probabilities


def read_stored_parameters(params: Mapping[str, Any], zeta: float) -> StoredParameters | None:
    """The validated R and T of a graph's attributes, or None unless they give its probabilities.

    A growing model stores no R, and in the two-star model the probabilities also depend on J.
    """
    has_coupling = "holonomy" in params and params.get("J", 0) != 0
    if params.get("R") is None or params.get("T") is None or has_coupling:
        return None
    try:
        return StoredParameters(
            zeta * checks.check_real("R", params["R"]), checks.check_temperature(params["T"])
        )
    except checks.ParameterError as error:
        raise checks.ParameterError(
            f"the graph attribute {error}; correct it, or remove it to have R and T fitted"
        ) from None


def fit_edge_probability(
    points: Points, edges: Ints, sides: Ints | None, context: ExecutionContext
) -> LogisticCurve:
    """The maximum likelihood curve at zeta = 1, in near-linear time, from sampled non-edges."""
    n, points = len(points.radius), Points(points.zeta * points.radius, points[1], 1.0)
    edge_distances = np.sort(points.compute_pair_distances(*edges.T))
    if not len(edges):
        return fit_logistic_curve(edge_distances, np.empty(0), np.empty(0))
    # At this T, equal intervals of distance beyond R contribute about equally many pairs. So
    # the sample covers the relevant distances whatever the fitted T is.
    proposal_T = 1 / (points.d - 1)
    if count_pairs(n, sides) <= _SAMPLE_SIZE:
        proposal_R = 2 * float(points.radius.max()) + 80 * proposal_T  # every probability is 1
    else:
        log_density = math.log(0.5 * _SAMPLE_SIZE / len(edges))
        proposal_R = float(np.median(edge_distances)) + 2 * proposal_T * log_density
    pairs, proposal_R = sample_pairs(
        points.radius, points.directions, proposal_R, proposal_T, _SAMPLE_SIZE, context, sides
    )
    non_edges = pairs[find_non_edges(np.sort(pairs), edges)]
    distances = points.compute_pair_distances(*non_edges.T)
    weights = 1 / compute_edge_probability(distances, proposal_R, proposal_T)
    bins = (distances / _BIN_WIDTH).astype(np.int64)
    bin_weights, bin_sums = np.bincount(bins, weights), np.bincount(bins, weights * distances)
    is_used, stride = bin_weights > 0, math.ceil(len(edges) / _MAX_EDGE_QUANTILES)
    quantiles = edge_distances[stride // 2 :: stride]
    return fit_logistic_curve(
        quantiles,
        bin_sums[is_used] / bin_weights[is_used],
        bin_weights[is_used] * (len(quantiles) / len(edges)),
    )


def find_non_edges(pairs: Ints, edges: Ints) -> Ints:
    """The ascending indices of the ``pairs``, smaller node first, that are not among ``edges``."""
    edge_keys = np.append(np.sort(encode_pairs(np.sort(edges))), -1)
    keys = encode_pairs(pairs)
    return np.flatnonzero(edge_keys[edge_keys[:-1].searchsorted(keys)] != keys)
