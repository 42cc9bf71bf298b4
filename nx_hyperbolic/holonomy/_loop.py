"""The loop QH(2) on the Poincaré disk, and its elementary holonomy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Holonomy

lazy from ._sum_kernels import fill_phases

type Complexes = NDArray[np.complex128]


def product(a: ArrayLike, b: ArrayLike) -> Complexes:
    """The loop's product ``a * b = (a + b) / (1 + conj(a) b)``.

    It moves ``b`` by the translation that takes 0 to ``a``, and is neither commutative
    nor associative.

    Parameters
    ----------
    a, b : array_like of complex
        Points of the open unit disk, ``exp(1j * angle) * tanh(radius / 2)``. They broadcast.

    Returns
    -------
    ndarray of complex

    Examples
    --------
    >>> complex(nxh.holonomy.product(0.5, 0.5))
    (0.8+0j)
    """
    return _apply_translation(*_check_disk_points(a, b))


def inverse(a: ArrayLike, b: ArrayLike = 0) -> Complexes:
    """The inverse operation ``(b - a) / (1 - conj(a) b)``: the x with ``a * x = b``.

    Parameters
    ----------
    a, b : array_like of complex
        Points of the open unit disk. They broadcast. Without ``b``, the result is
        the inverse element, ``-a``.

    Returns
    -------
    ndarray of complex

    Examples
    --------
    >>> complex(nxh.holonomy.inverse(0.5, 0.8).round(12))
    (0.5+0j)
    """
    a, b = _check_disk_points(a, b)
    return _apply_translation(-a, b)


def associator(a: ArrayLike, b: ArrayLike) -> Complexes:
    """The rotation l with ``a * (b * c) = (a * b) * (l c)`` for every c.

    It is ``(1 + a conj(b)) / (1 + conj(a) b)``.

    Parameters
    ----------
    a, b : array_like of complex
        Points of the open unit disk. They broadcast.

    Returns
    -------
    ndarray of complex
        Of modulus 1.

    Examples
    --------
    >>> complex(nxh.holonomy.associator(0.5, 0.5j).round(4))
    (0.8824-0.4706j)
    """
    a, b = _check_disk_points(a, b)
    denominator = 1 + a.conj() * b
    return denominator.conj() / denominator


def elementary_holonomy(
    radii: ArrayLike, angles: ArrayLike, holonomy: Holonomy = "radial", *, zeta: float = 1.0
) -> Complexes:
    """The holonomy h^i_jk of triples of points, accurate up to ``zeta * radius = 320``.

    ``h = (1 - conj(z_ij) z_ik) / (1 - z_ij conj(z_ik))``, where ``z_ij`` is the point j
    as seen from i. Swapping j and k conjugates it.

    Parameters
    ----------
    radii, angles : (..., 3) array_like
        The native coordinates of i, j and k along the last axis. They broadcast.
    holonomy : {"radial", "geodesic"}
        "radial" is the paper's ``z_ij = exp(1j (phi_j - phi_i)) tanh(zeta (r_j - r_i) / 2)``,
        which depends on where the origin is. "geodesic" is ``z_ij = inverse(z_i, z_j)``;
        then ``h = exp(-1j zeta**2 A)``, with A the triangle's area, positive counterclockwise.
    zeta : float
        The curvature is ``-zeta**2``.

    Returns
    -------
    (...) ndarray of complex
        Of modulus 1.

    Examples
    --------
    >>> h = nxh.holonomy.elementary_holonomy([1, 2, 3], [0, 1, 2], "geodesic")
    >>> round(-float(np.angle(h)), 6)  # the area
    1.56682
    """
    geodesic = checks.check_holonomy(holonomy) == "geodesic"
    zeta = checks.check_zeta(zeta)
    radii, angles = checks.check_radii("radii", radii, zeta), checks.check_array("angles", angles)
    radii, angles = _broadcast_arguments(radii=zeta * radii, angles=angles)
    if radii.shape[-1:] != (3,):
        raise checks.ParameterError(
            f"radii and angles must have a last axis of length 3; got shape {radii.shape}"
        )
    return compute_holonomy(geodesic, radii, angles)


def compute_holonomy(geodesic: bool, radii: Floats, angles: Floats) -> Complexes:
    """The holonomy of validated triples at curvature -1. Both arrays have the same shape."""
    r, phi = radii.reshape(-1, 3), angles.reshape(-1, 3)
    out = np.empty(len(r))
    ExecutionContext(0, 1, False).map_chunks(
        lambda rows: fill_phases(geodesic, r[rows].copy(), phi[rows].copy(), out[rows]), len(out)
    )
    h: Complexes = np.exp(1j * out.reshape(radii.shape[:-1]))
    return h


def _apply_translation(a: Complexes, b: Complexes) -> Complexes:
    return (a + b) / (1 + a.conj() * b)


def _check_disk_points(a: Any, b: Any) -> tuple[Complexes, Complexes]:
    return _broadcast_arguments(a=_check_disk_point("a", a), b=_check_disk_point("b", b))


def _check_disk_point(name: str, value: Any) -> Complexes:
    try:
        points: Any = np.asarray(value).astype(np.complex128, casting="same_kind")
    except TypeError, ValueError:
        raise checks.make_parameter_error(name, value, "an array of complex numbers") from None
    checks.check_elementwise(name, points, np.abs(points) < 1, "inside the unit disk")
    return np.asarray(points)


def _broadcast_arguments(**arguments: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    first, second = arguments.values()
    try:
        shape = np.broadcast_shapes(first.shape, second.shape)
    except ValueError:
        raise checks.ParameterError(
            f"{' and '.join(arguments)} must broadcast; got shapes {first.shape} and {second.shape}"
        ) from None
    return np.broadcast_to(first, shape), np.broadcast_to(second, shape)
