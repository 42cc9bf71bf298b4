"""`estimate_coupling`: the parameters of the two-star model, from one graph."""

import math
from dataclasses import dataclass

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.docstrings import substitute_docstring
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._core.logistic import LogisticFit, RegressionData
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Holonomy, Seed
from nx_hyperbolic._inputs.bipartite import read_sides
from nx_hyperbolic._inputs.read import Network, read_points, read_simple_edges
lazy from nx_hyperbolic._core.edges import count_pairs

from ._hamiltonian import resolve_parameter
lazy from ._pseudo_likelihood import PseudoLikelihood

# A combination of the two features, each divided by its root mean square, counts as constant if
# its variance is below this.
_MIN_RELATIVE_VARIANCE = 1e-13


@dataclass(frozen=True)
class CouplingEstimate:
    """The result of `estimate_coupling`.

    Attributes
    ----------
    J, T, R : float
        The parameters of `~nx_hyperbolic.holonomy_two_star_graph`. R is in the graph's unit of
        length.
    J_standard_error : float
        If the model drew the graph on these coordinates, ``J`` is within 1.96 standard errors of
        the true J about 95% of the time. It does not include the error of an embedding.
    """

    J: float
    T: float
    R: float
    J_standard_error: float


@substitute_docstring
def estimate_coupling(
    G: Network,
    seed: Seed = None,
    *,
    holonomy: Holonomy | None = None,
    zeta: float | None = None,
    workers: int | None = None,
) -> CouplingEstimate:
    """Estimate J, T and R of the two-star model by maximum pseudo-likelihood.

    Given all other pairs, a pair is an edge with the log-odds ``-dH / T``, where dH is what the
    edge adds to the `energy`. These log-odds are fitted by logistic regression, on all edges and
    on a weighted random sample of the non-edges. Graphs of up to 316 nodes use every pair. The
    time grows as the sum of the squared degrees, and the memory as the size of the graph.

    **On coordinates from** `~nx_hyperbolic.embed`, **the estimate is biased**, because they were
    fitted to the same edges at J = 0. Compare it with the estimates of graphs of known J that
    were embedded in the same way.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected simple graph with coordinates in the plane. Self-loops, edge weights and
        the graph's own ``J``, ``T`` and ``R`` are ignored. If the nodes have a
        ``bipartite`` attribute, only pairs across the two sides are counted.
    $seed
    holonomy : {"radial", "geodesic"}, optional
        The form whose coupling is estimated; see `elementary_holonomy`. By default it is the
        graph's own ``holonomy`` attribute, else "radial".
    zeta : float, optional
        Overrides the graph's value.
    workers : int, optional
        The number of threads. The result does not depend on it.

    Returns
    -------
    CouplingEstimate
        With ``J``, ``T``, ``R`` and ``J_standard_error``. The standard error includes the
        dependence between pairs that share a node, and the noise of the sample.

    Raises
    ------
    ParameterError
        If G is not in the plane, or has no estimate: it lacks a two-star or a non-edge, a
        threshold separates its edges from its non-edges as at T = 0, or its edge probability
        does not decrease with distance.

    Examples
    --------
    >>> G = nxh.holonomy_two_star_graph(1000, 10, 2.5, T=0.5, J=2, seed=1)
    >>> estimate = nxh.holonomy.estimate_coupling(G, seed=1)
    >>> round(estimate.J), round(estimate.T, 1), estimate.J_standard_error < 0.2
    (2, 0.5, True)
    """
    context = ExecutionContext(seed, workers, False)
    points, edges = read_points(G, zeta), read_simple_edges(G)
    n, sides = len(points.radius), read_sides(G, edges)
    form = resolve_parameter(G, "holonomy", holonomy, "radial")
    geodesic = checks.check_holonomy(form) == "geodesic"
    if points.d != 2:
        raise checks.ParameterError(
            f"G must have coordinates in the plane, where the holonomy is defined; got d={points.d}"
        )
    if (max_degree := count_degrees(edges, n).max(initial=0)) < 2:
        raise checks.ParameterError(
            "G must have a two-star, which is two edges that share a node; "
            f"got {len(edges)} edges and a largest degree of {max_degree}"
        )
    if len(edges) == count_pairs(n, sides):
        raise checks.ParameterError(f"G must have a non-edge; got all {len(edges)} possible edges")

    with context.start_execution(n + len(edges)):
        unit_points = Points(points.zeta * points.radius, points.directions, 1.0)
        likelihood = PseudoLikelihood(unit_points, edges, sides, geodesic, context)
        data, fit = likelihood.fit_model()
        _check_fit(data, fit)
        T, J = 1 / float(fit.slopes[0]), float(fit.slopes[1] / fit.slopes[0])
        variance = likelihood.estimate_variance(data, fit, np.array([-J * T, T]))
    return CouplingEstimate(J, T, float(2 * T * fit.intercept / points.zeta), math.sqrt(variance))


def _check_fit(data: RegressionData, fit: LogisticFit) -> None:
    """Raise ParameterError unless the pseudo-likelihood has a unique maximum at a positive T."""
    if fit.loss < math.log(2):  # One misclassified pair has a larger loss.
        raise checks.ParameterError(
            "G must have edges and non-edges whose energies overlap; got a graph in which a "
            "threshold separates them, as at T=0, so the pseudo-likelihood has no maximum"
        )
    total_variance, _, hessian = data.compute_curvature(fit)
    scale = np.sqrt(np.square(data.features).mean(axis=1)) + 1e-100
    if np.linalg.eigvalsh(hessian / np.outer(scale, scale))[0] < (
        _MIN_RELATIVE_VARIANCE * total_variance
    ):
        raise checks.ParameterError(
            "G must have pairs whose distances and two-star sums vary independently; got a graph "
            "in which they do not, so J and T cannot be identified"
        )
    if fit.slopes[0] <= 0:
        raise checks.ParameterError(
            "G must have an edge probability that decreases with distance; "
            f"got 1 / T={fit.slopes[0]:.3g} (check its coordinates)"
        )
