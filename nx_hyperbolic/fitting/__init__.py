"""Find a model's parameters, from target statistics or from a network."""

from ._fit import fit_dpso
from ._radii import radii_from_degrees
from ._result import DPSOFit, NetworkSummary
from ._solve import solve_parameters

__all__ = ["DPSOFit", "NetworkSummary", "fit_dpso", "radii_from_degrees", "solve_parameters"]
