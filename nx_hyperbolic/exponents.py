"""Convert between popularity fading and the degree exponent."""

from ._core import checks

__all__ = ["beta_from_gamma", "degree_exponent"]


def degree_exponent(beta: float, d: int = 2) -> float:
    """The exponent gamma = 1 + 1 / ((d - 1) beta) of a dPSO graph's degree tail.

    Parameters
    ----------
    beta : float
        Popularity fading, in (0, 1].
    d : int
        The dimension.

    Returns
    -------
    float

    Examples
    --------
    >>> nxh.degree_exponent(1, d=3)
    1.5
    """
    return 1 + 1 / ((checks.check_dimension(d) - 1) * checks.check_beta(beta))


def beta_from_gamma(gamma: float, d: int = 2) -> float:
    """The popularity fading that gives a dPSO graph the degree exponent gamma.

    Parameters
    ----------
    gamma : float
        The exponent, at least 1 + 1 / (d - 1).
    d : int
        The dimension.

    Returns
    -------
    float

    Examples
    --------
    >>> nxh.beta_from_gamma(3, d=3)
    0.25
    """
    d = checks.check_dimension(d)
    beta = 1 / ((d - 1) * (checks.check_real("gamma", gamma, exclusive_min=1) - 1))
    if beta > 1 + 1e-12:
        requirement = (
            f"at least 1 + 1/(d-1) = {1 + 1 / (d - 1):g} at d={d}; "
            "a higher d reaches lower exponents"
        )
        raise checks.make_parameter_error("gamma", gamma, requirement)
    return min(beta, 1.0)
