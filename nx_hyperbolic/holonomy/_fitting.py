"""Fit two curves to a measured connectance: Fermi-Dirac's, and the paper's extension of it."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.optimize import least_squares
lazy from scipy.special import xlog1py

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic.measures import Connectance

from ._curve import compute_log_odds, connectance_curve

_T_RANGE = 1e-3, 1e3
#: The number of quadrature nodes in a bin, and of initial positions for each new term.
_QUADRATURE_ORDER = 5
_START_COUNT = 6


@dataclass(frozen=True)
class CurveFit:
    """A fitted ``connectance_curve``. Call it with distances to get probabilities.

    Attributes
    ----------
    R, T, J, weights, positions, kappa
        The arguments of `connectance_curve`, with the positions in ascending order.
    deviance : float
        Twice the log-likelihood lost against matching every bin exactly. A curve that
        describes the data has a deviance of about ``dof``, or less.
    dof : int
        The number of nonempty bins minus the number of fitted parameters.
    bic : float
        The deviance, plus ln(number of pairs) for each fitted parameter.
    """

    R: float
    T: float
    J: float
    weights: tuple[float, ...]
    positions: tuple[float, ...]
    kappa: float
    deviance: float
    dof: int
    bic: float

    def __call__(self, distance: ArrayLike) -> Floats:
        return connectance_curve(
            distance, self.R, self.T, self.J, self.weights, self.positions, kappa=self.kappa
        )


@dataclass(frozen=True)
class ConnectanceFit:
    """Two curves fitted to one connectance. Neither says whether the graph has holonomy.

    Attributes
    ----------
    extended : CurveFit
        The paper's curve, with its dips or bumps.
    plain : CurveFit
        The Fermi-Dirac curve, which is the paper's at J = 0.
    """

    extended: CurveFit
    plain: CurveFit

    def __setstate__(self, state: dict[str, CurveFit]) -> None:
        # Pickles from version 0.1.0 store ``extended`` under the name ``holonomy``.
        vars(self).update(extended=state.get("extended") or state["holonomy"], plain=state["plain"])

    @property
    def delta_bic(self) -> float:
        """The gain from the extra terms, ``plain.bic - extended.bic``."""
        return self.plain.bic - self.extended.bic


class _BinCounts(NamedTuple):
    """The nonempty bins, with each one's quadrature distances and weights, at kappa = 1."""

    pair_counts: Floats
    edge_counts: Floats
    distances: Floats
    quadrature_weights: Floats


def fit_connectance(measured: Connectance, terms: int = 3) -> ConnectanceFit:
    """Fit ``connectance_curve`` by maximum likelihood, with a free J and with J = 0.

    The edges in a bin are taken as binomial, with the curve's mean over the bin as their
    probability. The curvature is the one that the distances were measured at. J = 0 has
    two parameters, R and T, and each term adds two. T stays within [0.001, 1000] and the
    positions within the measured distances. The search is deterministic and has many
    starts, but it is local: a better fit may exist.

    A gain shows only that the data do not follow a Fermi-Dirac curve. Growth, errors in the
    coordinates and embedding all give large gains without holonomy; `estimate_coupling` gives
    the model's J. A curve's ``deviance`` measures whether it fits at all.

    Parameters
    ----------
    measured : Connectance
        From `nx_hyperbolic.connectance`. Use bins no wider than about ``1 / zeta``.
    terms : int
        The number of dips or bumps, from 1 to 10. The paper has three.

    Returns
    -------
    ConnectanceFit
        With the fits ``extended`` and ``plain``, and the gain ``delta_bic``.

    Examples
    --------
    >>> G = nxh.pso_graph(1000, 4, 1, 0.5, seed=1)
    >>> fit = nxh.holonomy.fit_connectance(nxh.connectance(G), terms=1)
    >>> fit.extended.deviance <= fit.plain.deviance, fit.plain.J
    (True, 0.0)
    """
    terms = checks.check_integer("terms", terms, 1, 10)
    counts = _read_counts(measured, 2 + 2 * terms)
    # Start at T = 1, with R at the distance below which there are as many pairs as edges.
    crossing = np.searchsorted(np.cumsum(counts.pair_counts), counts.edge_counts.sum())
    plain = _fit_locally(counts, np.array([counts.distances[crossing].mean(), 0.0]), 0)
    extended = min(
        (_add_terms(counts, plain, terms, sign) for sign in (1, -1)),
        key=lambda x: _compute_deviance(x, counts),
    )
    return ConnectanceFit(*(_make_curve_fit(x, counts, measured.zeta) for x in (extended, plain)))


def _read_counts(measured: Any, parameter_count: int) -> _BinCounts:
    if not isinstance(measured, Connectance):
        raise checks.make_parameter_error("measured", measured, "the result of nxh.connectance")
    zeta = checks.check_zeta(measured.zeta)
    bin_edges = zeta * checks.check_bin_edges("bin_edges", measured.bin_edges)
    pair_counts = checks.check_array("pairs", measured.pairs)
    edge_counts = checks.check_array("links", measured.links)
    for name, values in ("pairs", pair_counts), ("links", edge_counts):
        if values.shape != (len(bin_edges) - 1,):
            raise checks.make_parameter_error(
                name, values, f"{len(bin_edges) - 1} counts, one for each bin"
            )
    checks.check_elementwise(
        "links", edge_counts, (edge_counts >= 0) & (edge_counts <= pair_counts), "from 0 to pairs"
    )
    is_nonempty = pair_counts > 0
    if is_nonempty.sum() <= parameter_count:
        raise checks.ParameterError(
            f"measured must have pairs in more than {parameter_count} bins, the number of fitted "
            f"parameters; got {is_nonempty.sum()} (use more bins or fewer terms)"
        )
    midpoint, width = 0.5 * (bin_edges[1:] + bin_edges[:-1]), np.diff(bin_edges)
    excess = edge_counts - pair_counts * (edge_counts.sum() / pair_counts.sum())
    if not 0 < edge_counts.sum() < pair_counts.sum() or excess @ midpoint >= 0:
        raise checks.ParameterError(
            "measured must have edges that are shorter on average than its non-edges; "
            f"got {edge_counts.sum():.0f} edges in {pair_counts.sum():.0f} pairs"
        )
    # The density of pairs is exponential within a bin, at a rate estimated from the adjacent
    # bins. Evaluating the curve at the midpoint would give an error that resembles a dip.
    log_density_slope = np.gradient(
        np.log(pair_counts[is_nonempty] / width[is_nonempty]), midpoint[is_nonempty]
    )
    unit_nodes, weights = np.polynomial.legendre.leggauss(_QUADRATURE_ORDER)
    offsets = 0.5 * width[is_nonempty, None] * unit_nodes
    quadrature_weights = weights * np.exp(np.clip(log_density_slope[:, None] * offsets, -30, 30))
    quadrature_weights /= quadrature_weights.sum(axis=1, keepdims=True)
    return _BinCounts(
        pair_counts[is_nonempty],
        edge_counts[is_nonempty],
        midpoint[is_nonempty, None] + offsets,
        quadrature_weights,
    )


def _unpack_parameters(x: Floats) -> tuple[float, float, Floats, Floats]:
    """R, T, depths and positions from (R, ln T, depth, position, depth, position, ...)."""
    return float(x[0]), math.exp(x[1]), x[2::2], x[3::2]


def _compute_residuals(x: Floats, counts: _BinCounts) -> Floats:
    """The signed square root of each bin's binomial deviance."""
    pair_counts, edge_counts, distances, quadrature_weights = counts
    odds = np.exp(np.clip(compute_log_odds(distances, *_unpack_parameters(x)), -600, 600))
    non_edge_terms = quadrature_weights / (1 + odds)
    p, q = (non_edge_terms * odds).sum(axis=1), non_edge_terms.sum(axis=1)
    # The deviance is written in the excess edge count, so that bins of 1e9 pairs keep precision.
    excess = edge_counts * q - (pair_counts - edge_counts) * p
    half_deviance = xlog1py(edge_counts, excess / (pair_counts * p))
    half_deviance += xlog1py(pair_counts - edge_counts, -excess / (pair_counts * q))
    residuals: Floats = np.copysign(np.sqrt(2 * np.maximum(half_deviance, 0)), excess)
    return residuals


def _compute_deviance(x: Floats, counts: _BinCounts) -> float:
    return float(np.square(_compute_residuals(x, counts)).sum())


def _fit_locally(counts: _BinCounts, start: Floats, sign: int) -> Floats:
    """The local optimum whose depths all have ``sign``, because the weights are positive."""
    term_bounds = [
        (0, np.inf) if sign > 0 else (-np.inf, 0),
        (counts.distances.min(), counts.distances.max()),
    ]
    bounds = np.array([(-np.inf, np.inf), np.log(_T_RANGE), *term_bounds * (len(start) // 2 - 1)])
    return least_squares(
        _compute_residuals, start, bounds=tuple(bounds.T), args=(counts,), max_nfev=100
    ).x


def _add_terms(counts: _BinCounts, x: Floats, terms: int, sign: int) -> Floats:
    """Add terms one by one, trying several initial positions and refitting all parameters."""
    start_positions = np.linspace(
        counts.distances.min(), counts.distances.max(), 2 * _START_COUNT + 1
    )[1::2]
    for _ in range(terms):
        candidates = [
            _fit_locally(counts, np.append(x, (0.05 * sign, position)), sign)
            for position in start_positions
        ]
        unchanged = np.append(x, (0.0, start_positions[0]))
        x = min(unchanged, *candidates, key=lambda x: _compute_deviance(x, counts))
    return x


def _make_curve_fit(x: Floats, counts: _BinCounts, kappa: float) -> CurveFit:
    R, T, depths, positions = _unpack_parameters(x)
    J, order = float(depths.sum()), np.argsort(positions)
    weights = depths[order] / J if J else np.ones(len(order)) / len(order)
    deviance = _compute_deviance(x, counts)
    return CurveFit(
        R=R / kappa,
        T=T,
        J=J,
        weights=tuple(weights.tolist()),
        positions=tuple((positions[order] / kappa).tolist()),
        kappa=kappa,
        deviance=deviance,
        dof=len(counts.pair_counts) - len(x),
        bic=deviance + len(x) * math.log(counts.pair_counts.sum()),
    )
