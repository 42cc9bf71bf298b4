"""The parameters of the two-star chain."""

from typing import NamedTuple


class Ensemble(NamedTuple):
    """The parameters of H / T, at zeta = 1."""

    R: float
    T: float
    coupling: float  # 4J / (n - 1) / T
    geodesic: bool
    # A pair uses triggers if an endpoint has more other neighbors than this. The stationary
    # distribution is the same for any value.
    max_sum_degree: int
