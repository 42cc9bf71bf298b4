"""The mathematics of the holonomy two-star model.

The model is that of Nesterov and Mata, "Complex Networks in the
Framework of Nonassociative Geometry", arXiv:1812.10865, called "the paper" below.
"""

from ._coupling import CouplingEstimate, estimate_coupling
from ._curve import connectance_curve
from ._energy import energy
from ._fitting import ConnectanceFit, CurveFit, fit_connectance
from ._loop import associator, elementary_holonomy, inverse, product
from ._mean_field import mean_field
from ._temperature import PaperParameters, link_density, paper_parameters

__all__ = [
    "ConnectanceFit",
    "CouplingEstimate",
    "CurveFit",
    "PaperParameters",
    "associator",
    "connectance_curve",
    "elementary_holonomy",
    "energy",
    "estimate_coupling",
    "fit_connectance",
    "inverse",
    "link_density",
    "mean_field",
    "paper_parameters",
    "product",
]
