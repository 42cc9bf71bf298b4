"""The two-star model's mean-field edge probabilities."""

from collections.abc import Callable

import networkx as nx
import numpy as np
lazy from scipy.special import expit

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Holonomy
from nx_hyperbolic._inputs.bipartite import read_sides
from nx_hyperbolic._inputs.read import Network, read_edges, read_nodes

from ._hamiltonian import Hamiltonian, read_hamiltonian, resolve_parameter
from ._loop import compute_holonomy
lazy from ._sum_kernels import fill_radial_sums

#: The limit on n, because an iteration takes O(n**3) time.
MAX_NODES = 2_000
#: The two-star centers in one kernel call: a multiple of SIMD_WIDTH whose sums fit in the cache.
_CENTERS_PER_BLOCK = 32
#: The change in a probability up to which the free energy is taken to be quadratic.
_MAX_QUADRATIC_STEP = 0.05


def mean_field(
    G: Network,
    *,
    T: float | None = None,
    J: float | None = None,
    R: float | None = None,
    holonomy: Holonomy | None = None,
    zeta: float | None = None,
    tol: float = 1e-9,
    max_iter: int = 1000,
    workers: int | None = None,
) -> Floats:
    """The self-consistent mean-field edge probabilities on a graph's coordinates.

    They solve, with k running over the nodes other than i and j::

        p_ij = 1 / (1 + exp(E_ij / T))
        E_ij = zeta (d_ij - R) / 2 + 4 J / (n - 1) * sum_k Re(h^i_jk p_ik + h^j_ik p_jk)

    A strong coupling can have several solutions. This is the one reached by descent on the
    mean-field free energy from the J = 0 probabilities.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        A graph with coordinates, of at most 2,000 nodes. Its edges are not used. If the
        nodes have a ``bipartite`` attribute, pairs within a side have the probability 0.
    T : float, optional
        The temperature, above 0. By default the graph's value.
    J, R, holonomy, zeta : optional
        As in `energy`.
    tol : float
        The iteration stops when it would move no probability by more than this.
    max_iter : int
        The maximum number of iterations. Each takes time proportional to n**3.
    workers : int, optional
        The threads for the radial form. The geodesic form is a NumPy matrix product.

    Returns
    -------
    (n, n) ndarray
        In node order; symmetric, with a zero diagonal.

    Raises
    ------
    networkx.ExceededMaxIterations
        If ``max_iter`` iterations do not reach ``tol``.

    Examples
    --------
    >>> G = nx.empty_graph(5)
    >>> nx.set_node_attributes(G, dict(enumerate([0.5, 1.5, 2, 2.5, 3])), "radius")
    >>> nx.set_node_attributes(G, dict(enumerate([0, 1, 2.5, 4, 5.5])), "theta")
    >>> p = nxh.holonomy.mean_field(G, T=0.5, J=0.5, R=3)
    >>> round(float(p.sum() / 2), 4)  # the expected number of edges
    2.1925
    """
    context = ExecutionContext(0, workers, False)
    if (n := len(read_nodes(G))) > MAX_NODES:
        raise checks.ParameterError(
            f"G must have at most {MAX_NODES:,} nodes, as one iteration takes "
            f"O(n**3) time; got {n:,} nodes"
        )
    model = read_hamiltonian(G, J, R, holonomy, zeta)
    T = checks.check_real("T", resolve_parameter(G, "T", T), exclusive_min=0)
    tol = checks.check_real("tol", tol, exclusive_min=0)
    max_iter = checks.check_integer("max_iter", max_iter, 1)
    edge_energy = model.compute_edge_energy((slice(None), None), slice(None))
    np.fill_diagonal(edge_energy, np.inf)
    if (sides := read_sides(G, read_edges(G))) is not None:
        edge_energy[sides[:, None] == sides] = np.inf
    if not model.coupling or n < 3:
        return _compute_probability(edge_energy, T)
    with context.start_execution(n**3 / 100):
        apply_operator = (
            _make_geodesic_operator(model)
            if model.geodesic
            else _make_radial_operator(model, context)
        )

        def compute_field(weights: Floats) -> Floats:
            endpoint_sums = apply_operator(weights)
            return model.coupling * (endpoint_sums + endpoint_sums.T)

        return _solve_fixed_point(edge_energy, compute_field, T, tol, max_iter)


def _make_geodesic_operator(model: Hamiltonian) -> Callable[[Floats], Floats]:
    """The linear operator from weights w_ik to the sums over k != j of w_ik Re h^i_jk.

    Areas add, so h^i_jk = U_ij U_jk U_ki, where U is the holonomy of two nodes with the
    origin. The sum over k is then a matrix product, less its term k = j, which is w_ij.
    """
    radii, angles = (
        np.stack(np.broadcast_arrays(0.0, x[:, None], x), axis=-1)
        for x in model.get_polar_coordinates()
    )
    U = compute_holonomy(True, radii, angles)
    return lambda weights: (U.conj() * ((weights * U) @ U)).real - weights


def _make_radial_operator(
    model: Hamiltonian, context: ExecutionContext
) -> Callable[[Floats], Floats]:
    """The same operator, with a transposed result, for the radial form, which does not factor."""
    radius, angle = model.get_polar_coordinates()
    exp_radius, phi = np.exp(radius), angle[:, None] - angle
    pair_terms = np.stack(
        (np.cos(phi), np.sin(phi), np.tan(phi / 2) / (exp_radius[:, None] + exp_radius)), axis=-1
    )

    def compute_block(weights: Floats, start: int) -> Floats:
        centers = np.arange(start, start + _CENTERS_PER_BLOCK) % len(exp_radius)
        block_weights = weights.take(centers, axis=1)
        out = np.empty((len(exp_radius), _CENTERS_PER_BLOCK))
        center_terms = np.array([exp_radius[centers], 1 / exp_radius[centers]])
        fill_radial_sums(exp_radius, pair_terms, center_terms, block_weights, out)
        return out[:, : len(exp_radius) - start]

    starts = range(0, len(radius), _CENTERS_PER_BLOCK)
    return lambda weights: np.hstack(
        context.map(lambda start: compute_block(weights, start), starts)
    )


def _compute_probability(energies: Floats, T: float) -> Floats:
    return expit(-energies / T)


def _solve_fixed_point(
    edge_energy: Floats,
    compute_field: Callable[[Floats], Floats],
    T: float,
    tol: float,
    max_iter: int,
) -> Floats:
    """Solve p = expit(-(edge_energy + compute_field(p)) / T), for a linear, symmetric field.

    Fixed-point iteration oscillates when edges repel. Its step is always a descent direction of
    the free energy, so each step is shortened to the minimum of a quadratic model along it.
    Near the solution, the model is minimized in the plane of the step and the previous step.
    That is the conjugate gradient method, which needs far fewer evaluations of the field.
    """
    p = _compute_probability(edge_energy, T)
    energies = edge_energy + compute_field(p)
    # These are the previous changes of p and of the energies.
    last_step, last_response = np.zeros_like(p), np.zeros_like(p)
    for _ in range(max_iter):
        target = _compute_probability(energies, T)
        step = target - p
        if (error := np.abs(step).max()) <= tol:
            return target
        response = compute_field(step)
        midpoint = p + 0.5 * step
        entropy_curvature = T / (np.abs(midpoint * (1 - midpoint)) + 1e-15)
        descent = entropy_curvature * step
        slopes = np.vdot(step, descent), np.vdot(last_step, descent)
        step_curvature = slopes[0] + np.vdot(step, response)
        mixed_curvature = slopes[1] + np.vdot(last_step, response)
        last_curvature = np.vdot(last_step, entropy_curvature * last_step)
        last_curvature += np.vdot(last_step, last_response)
        coefficients = slopes[0] / max(step_curvature, slopes[0]), 0.0
        if (
            error < _MAX_QUADRATIC_STEP
            and step_curvature > 0
            and step_curvature * last_curvature > 1.001 * mixed_curvature**2
        ):
            minimizer = np.linalg.solve(
                [[step_curvature, mixed_curvature], [mixed_curvature, last_curvature]], slopes
            )
            if np.abs(minimizer[0] * step + minimizer[1] * last_step).max() < _MAX_QUADRATIC_STEP:
                coefficients = minimizer[0], minimizer[1]
        last_step = coefficients[0] * step + coefficients[1] * last_step
        last_response = coefficients[0] * response + coefficients[1] * last_response
        p += last_step
        energies += last_response
    raise nx.ExceededMaxIterations(
        f"the mean field did not converge in max_iter={max_iter} iterations: a probability "
        f"still changes by {error:.3g} > tol={tol:g}; increase max_iter or tol"
    )
