"""The paper's size, curvature and temperature of a scale-free network."""

import math
from typing import NamedTuple

lazy from scipy.integrate import quad
lazy from scipy.optimize import brentq
lazy from scipy.special import expit

from nx_hyperbolic._core import checks

MAX_GAMMA = 100.0


class PaperParameters(NamedTuple):
    """The radius ``R`` of the disk, its curvature ``-kappa**2``, and the temperature ``T``."""

    R: float
    kappa: float
    T: float


def paper_parameters(n: int, mean_degree: float, gamma: float) -> PaperParameters:
    """The R, kappa and T that the paper assigns to a scale-free network.

    With ``nu = (gamma - 1) / (gamma - 2)`` and ``mu = ln(n nu / mean_degree)``::

        kappa = 1 - ln(2 nu / pi) / ln(2 n nu**2 / (pi mean_degree))
        R = 2 mu / kappa
        link_density(mu, T, gamma) = mean_degree / n

    These describe a network in the paper's terms, and are not arguments for a generator:
    with true hyperbolic distances they give a much higher mean degree.

    Parameters
    ----------
    n : int
        The number of nodes, at least 2.
    mean_degree : float
        At least 1e-9, and below ``(n - 1) / 2``.
    gamma : float
        The degree exponent, above 2 and at most 100.

    Returns
    -------
    PaperParameters
        The named tuple ``(R, kappa, T)``.

    Examples
    --------
    >>> [round(x, 3) for x in nxh.holonomy.paper_parameters(23752, 4.92, 2.1)]
    [25.653, 0.848, 1.067]
    """
    n = checks.check_integer("n", n, 2, 10**15)
    mean_degree = checks.check_real(
        "mean_degree", mean_degree, min_value=1e-9, exclusive_max=(n - 1) / 2
    )
    gamma = checks.check_real("gamma", gamma, exclusive_min=2, max_value=MAX_GAMMA)
    nu = (gamma - 1) / (gamma - 2)
    mu = math.log(n * nu / mean_degree)
    R = 2 * (mu + math.log(2 * nu / math.pi))
    # The density rises with T, from below exp(-mu) = mean_degree / (n nu) to 1/2.
    log_T = brentq(
        lambda x: link_density(mu, math.exp(x), gamma) * n / mean_degree - 1, -10, 45, xtol=1e-13
    )
    return PaperParameters(R, 2 * mu / R, math.exp(log_T))


def link_density(mu: float, T: float, gamma: float, *, additive: bool = False) -> float:
    """The mean edge probability, ``mean_degree / n``, in the paper's thermodynamics.

    It is the mean of ``1 / (1 + exp((eps - mu) / T))`` over pair energies in [0, 2 mu].
    The paper writes it with Lerch transcendents; this is the integral that they equal.

    Parameters
    ----------
    mu : float
        The chemical potential ``kappa R / 2``, from 1e-6 to 320.
    T : float
        The temperature, above 0.
    gamma : float
        The degree exponent, above 1 and at most 100.
    additive : bool
        By default a pair's energy has density proportional to ``exp((gamma - 1) eps)``,
        which reproduces the paper's results. If True, it is the sum of two node
        energies with that density on [0, mu], as the paper's text describes.

    Returns
    -------
    float

    Examples
    --------
    >>> round(nxh.holonomy.link_density(5, 1.5, 2.5), 6)
    0.058154
    """
    mu = checks.check_real("mu", mu, min_value=1e-6, max_value=checks.MAX_RADIUS)
    T = checks.check_real("T", T, exclusive_min=0)
    a = checks.check_real("gamma", gamma, exclusive_min=1, max_value=MAX_GAMMA) - 1
    additive = checks.check_bool("additive", additive)

    def evaluate_integrand(x: float) -> float:
        """The unnormalized integrand at x = eps - mu."""
        weight = mu - abs(x) if additive else 1.0
        return weight * math.exp(a * (x - mu)) * float(expit(-x / T))

    # The integrand changes on the scale T around 0, and on the scale 1 / a below 0 and below mu.
    breakpoints = {0.0, -40 * T, 40 * T, -40 / a, mu - 40 / a}
    points = [x for x in breakpoints if abs(x) < mu]
    integral = quad(
        evaluate_integrand, -mu, mu, points=points, epsabs=1e-300, epsrel=1e-11, limit=200
    )[0]
    scale = (a / math.expm1(-a * mu)) ** 2 if additive else a / -math.expm1(-2 * a * mu)
    return scale * integral
