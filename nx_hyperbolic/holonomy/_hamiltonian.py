"""The two-star Hamiltonian on a graph's coordinates."""

from typing import Any, NamedTuple

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._inputs.read import Network, read_params, read_points


class Hamiltonian(NamedTuple):
    """The validated parameters of the Hamiltonian, and the fixed points."""

    points: Points
    R: float
    coupling: float  # 4 J / (n - 1)
    geodesic: bool

    def compute_edge_energy(self, first: Any, second: Any) -> Floats:
        """The energy of the edges between the indices ``first`` and ``second``, which broadcast."""
        return 0.5 * self.points.zeta * (self.points.compute_distances(first, second) - self.R)

    def get_polar_coordinates(self) -> tuple[Floats, Floats]:
        """Radii at curvature -1, and angles."""
        return self.points.zeta * self.points.radius, self.points.angles


def resolve_parameter(G: Network, name: str, argument: Any, default: Any = None) -> Any:
    """The argument if it is given, else the graph's attribute of that name."""
    value = read_params(G).get(name, default) if argument is None else argument
    if value is None:
        raise checks.make_parameter_error(name, None, f"given, as G.graph has no {name!r}")
    return value


def read_hamiltonian(G: Network, J: Any, R: Any, holonomy: Any, zeta: Any) -> Hamiltonian:
    """The Hamiltonian that the arguments and the graph describe."""
    points = read_points(G, zeta)
    R = checks.check_real("R", resolve_parameter(G, "R", R))
    J = checks.check_real("J", resolve_parameter(G, "J", J, 0.0 if "R" in read_params(G) else None))
    geodesic = (
        checks.check_holonomy(resolve_parameter(G, "holonomy", holonomy, "radial")) == "geodesic"
    )
    if J and points.d != 2:
        raise checks.make_parameter_error(
            "J", J, f"0 at d={points.d}, as the holonomy is defined in the plane"
        )
    return Hamiltonian(points, R, 4 * J / max(len(points.radius) - 1, 1), geodesic)
