"""The growing models, as arrays."""

from collections.abc import Iterable

from numpy.typing import ArrayLike

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.docstrings import substitute_docstring
from nx_hyperbolic._core.types import Cutoff, Labels, NodeValues, Seed
from nx_hyperbolic._models.pipeline import generate_arrays
from nx_hyperbolic._models.pso.arguments import check_dpso, check_epso, check_fpso, check_npso
from nx_hyperbolic.network import HyperbolicNetwork


@substitute_docstring
def dpso(
    n: int,
    m: int,
    beta: float,
    T: float,
    d: int = 2,
    seed: Seed = None,
    *,
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    workers: int | None = None,
    progress: bool = False,
    part: tuple[int, int] | None = None,
) -> HyperbolicNetwork:
    """`~nx_hyperbolic.dpso_graph` as arrays.

    Parameters
    ----------
    $growing_parameters
    $d
    $seed
    $zeta
    $cutoff
    $execution
    $part

    Returns
    -------
    HyperbolicNetwork

    Examples
    --------
    >>> nxh.arrays.dpso(200, 3, 0.5, 0.1, d=3, seed=1).edges.shape
    (594, 2)
    """
    context = ExecutionContext(seed, workers, progress, part)
    model = check_dpso(n, m, beta, T, d=d, zeta=zeta, cutoff=cutoff, directions=directions)
    return generate_arrays(model, context)


@substitute_docstring
def pso(
    n: int,
    m: int,
    beta: float,
    T: float,
    seed: Seed = None,
    *,
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    workers: int | None = None,
    progress: bool = False,
    part: tuple[int, int] | None = None,
) -> HyperbolicNetwork:
    """`~nx_hyperbolic.pso_graph` as arrays.

    Parameters
    ----------
    $growing_parameters
    $seed
    $zeta
    $cutoff
    $execution
    $part

    Returns
    -------
    HyperbolicNetwork

    Examples
    --------
    >>> nxh.arrays.pso(200, 3, 0.5, 0.1, seed=1).edges.shape
    (594, 2)
    """
    context = ExecutionContext(seed, workers, progress, part)
    model = check_dpso(n, m, beta, T, d=2, zeta=zeta, cutoff=cutoff, directions=directions)
    return generate_arrays(model, context)


@substitute_docstring
def fpso(
    n: int,
    m: int,
    beta: float,
    T: float,
    f: float,
    seed: Seed = None,
    *,
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    workers: int | None = None,
    progress: bool = False,
    part: tuple[int, int] | None = None,
) -> HyperbolicNetwork:
    """`~nx_hyperbolic.fpso_graph` as arrays.

    Parameters
    ----------
    $growing_parameters
    f : float
        Node j is born at radius ``f * ln(j)``.
    $seed
    $zeta
    $cutoff
    $execution
    $part

    Returns
    -------
    HyperbolicNetwork

    Examples
    --------
    >>> nxh.arrays.fpso(200, 3, 0.5, 0.1, f=4, seed=1).edges.shape
    (594, 2)
    """
    context = ExecutionContext(seed, workers, progress, part)
    model = check_fpso(n, m, beta, T, f=f, zeta=zeta, cutoff=cutoff, directions=directions)
    return generate_arrays(model, context)


@substitute_docstring
def npso(
    n: int,
    m: int,
    beta: float,
    T: float,
    communities: int | Iterable[int],
    d: int = 2,
    seed: Seed = None,
    *,
    means: ArrayLike | None = None,
    concentration: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    labels: Labels = "component",
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    workers: int | None = None,
    progress: bool = False,
    part: tuple[int, int] | None = None,
) -> HyperbolicNetwork:
    """`~nx_hyperbolic.npso_graph` as arrays.

    Parameters
    ----------
    $growing_parameters
    $communities
    $d
    $seed
    $mixture
    $zeta
    $cutoff
    $execution
    $part

    Returns
    -------
    HyperbolicNetwork

    Examples
    --------
    >>> nxh.arrays.npso(200, 3, 0.5, 0.1, communities=4, seed=1).edges.shape
    (594, 2)
    """
    context = ExecutionContext(seed, workers, progress, part)
    model = check_npso(
        n,
        m,
        beta,
        T,
        communities,
        d=d,
        means=means,
        concentration=concentration,
        weights=weights,
        labels=labels,
        zeta=zeta,
        cutoff=cutoff,
        directions=directions,
    )
    return generate_arrays(model, context)


@substitute_docstring
def npso3d(
    n: int,
    m: int,
    beta: float,
    T: float,
    communities: int | Iterable[int],
    seed: Seed = None,
    *,
    means: ArrayLike | None = None,
    concentration: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    labels: Labels = "component",
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    workers: int | None = None,
    progress: bool = False,
    part: tuple[int, int] | None = None,
) -> HyperbolicNetwork:
    """`~nx_hyperbolic.npso3d_graph` as arrays.

    Parameters
    ----------
    $growing_parameters
    $communities
    $seed
    $mixture
    $zeta
    $cutoff
    $execution
    $part

    Returns
    -------
    HyperbolicNetwork

    Examples
    --------
    >>> nxh.arrays.npso3d(200, 3, 0.5, 0.1, communities=6, seed=1).edges.shape
    (594, 2)
    """
    context = ExecutionContext(seed, workers, progress, part)
    model = check_npso(
        n,
        m,
        beta,
        T,
        communities,
        d=3,
        means=means,
        concentration=concentration,
        weights=weights,
        labels=labels,
        zeta=zeta,
        cutoff=cutoff,
        directions=directions,
    )
    return generate_arrays(model, context)


@substitute_docstring
def epso(
    n: int,
    m: float,
    L: float,
    beta: float,
    T: float,
    d: int = 2,
    seed: Seed = None,
    *,
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    workers: int | None = None,
    progress: bool = False,
    part: tuple[int, int] | None = None,
) -> HyperbolicNetwork:
    """`~nx_hyperbolic.epso_graph` as arrays.

    Parameters
    ----------
    $epso_parameters
    $d
    $seed
    $zeta
    $cutoff
    $execution
    $part

    Returns
    -------
    HyperbolicNetwork

    Examples
    --------
    >>> nxh.arrays.epso(200, 3, 0, 0.5, 0.1, seed=1).edges.shape
    (594, 2)
    """
    context = ExecutionContext(seed, workers, progress, part)
    model = check_epso(n, m, L, beta, T, d=d, zeta=zeta, cutoff=cutoff, directions=directions)
    return generate_arrays(model, context)
