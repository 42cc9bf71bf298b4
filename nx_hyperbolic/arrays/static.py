"""The static models, as arrays."""

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.docstrings import substitute_docstring
from nx_hyperbolic._core.types import Holonomy, NodeValues, Seed
from nx_hyperbolic._models.pipeline import generate_arrays
from nx_hyperbolic._models.static.model import check_static_model
from nx_hyperbolic._models.two_star.model import check_two_star
from nx_hyperbolic.network import HyperbolicNetwork


@substitute_docstring
def random_hyperbolic(
    n: int,
    mean_degree: float | None,
    gamma: float | None,
    T: float,
    d: int = 2,
    seed: Seed = None,
    *,
    zeta: float = 1.0,
    coordinates: tuple[NodeValues, NodeValues] | None = None,
    R: float | None = None,
    expected_degrees: NodeValues | None = None,
    bipartite: NodeValues | None = None,
    workers: int | None = None,
    progress: bool = False,
    part: tuple[int, int] | None = None,
) -> HyperbolicNetwork:
    """`~nx_hyperbolic.random_hyperbolic_graph` as arrays.

    Parameters
    ----------
    $static_parameters
    $d
    $seed
    $zeta
    $coordinates
    $degrees_and_sides
    $execution
    $part

    Returns
    -------
    HyperbolicNetwork

    Examples
    --------
    >>> network = nxh.arrays.random_hyperbolic(10_000, 8, 2.5, 0.2, d=3, seed=1)
    >>> round(2 * len(network.edges) / 10_000)
    8
    """
    context = ExecutionContext(seed, workers, progress, part)
    return generate_arrays(
        check_static_model(
            n, mean_degree, gamma, T, d, zeta, coordinates, R, expected_degrees, bipartite
        ),
        context,
    )


@substitute_docstring
def holonomy_two_star(
    n: int,
    mean_degree: float | None,
    gamma: float | None,
    T: float,
    J: float,
    seed: Seed = None,
    *,
    holonomy: Holonomy = "radial",
    sweeps: int | None = None,
    zeta: float = 1.0,
    coordinates: tuple[NodeValues, NodeValues] | None = None,
    R: float | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> HyperbolicNetwork:
    """`~nx_hyperbolic.holonomy_two_star_graph` as arrays.

    Parameters
    ----------
    $static_parameters
    $J
    $seed
    $chain
    $zeta
    $coordinates
    $execution

    Returns
    -------
    HyperbolicNetwork

    Examples
    --------
    >>> nxh.arrays.holonomy_two_star(500, 8, 2.5, 0.5, 0.5, seed=1).params["sweeps"] >= 20
    True
    """
    context = ExecutionContext(seed, workers, progress)
    static = check_static_model(n, mean_degree, gamma, T, 2, zeta, coordinates, R)
    return generate_arrays(check_two_star(static, J, holonomy, sweeps), context)
