"""The result of every array generator."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np
lazy from scipy.sparse import csr_array

from ._core import checks
from ._core.edges import make_adjacency_matrix
from ._core.points import Points
from ._core.types import Floats, Graph, Ints
from ._graphs.export import build_graph
from ._graphs.options import GraphOptions
from ._graphs.validation import Field, check_field, count_nodes, match_angles

__all__ = ["HyperbolicNetwork"]


@dataclass(frozen=True, eq=False, repr=False)
class HyperbolicNetwork:
    """A generated or embedded network as NumPy arrays, on nodes ``0..n-1``.

    Attributes
    ----------
    model : str
        The model's name, such as ``"dpso"``.
    params : dict
        Its scalar parameters, under their argument names.
    edges : (E, 2) ndarray of int64
        Each edge once, smaller node first. In a whole graph of a growing model
        they come in order of birth.
    radius : (n,) ndarray
        Final radii, in the native representation.
    directions : (n, d) ndarray
        Unit vectors.
    community : (n,) ndarray of int64, or None
        Planted communities, where the model has them.
    bipartite : (n,) ndarray of int64, or None
        Each node's side, 0 or 1, if only pairs across the sides can be connected.

    Notes
    -----
    You may construct a network yourself, or change one with `dataclasses.replace` or in place.
    Each function validates the arrays that it reads. Other real dtypes are converted,
    directions are normalized, and an edge that is listed twice, in either direction, counts
    once. A wrong shape, a value that is not finite, a negative radius, a zero direction or a
    node index outside ``0..n-1`` raises `ParameterError`.

    Examples
    --------
    >>> network = nxh.arrays.dpso(200, 3, 0.5, 0.1, d=3, seed=1)
    >>> network
    <HyperbolicNetwork dpso: 200 nodes in 3 dimensions, 594 edges>
    >>> network.to_scipy_sparse_array().nnz
    1188
    """

    model: str
    params: dict[str, Any]
    edges: Ints
    radius: Floats
    directions: Floats
    # The annotation has `Any` instead of None, so that users of nPSO need not exclude None for a
    # type checker.
    community: Ints | Any = None
    # The angles that a user passed, which a round trip through cos and sin would change in the
    # last bits.
    _theta: Floats | None = field(default=None, compare=False)
    bipartite: Ints | Any = field(default=None, kw_only=True)

    def __repr__(self) -> str:
        n, d = len(self.radius), np.shape(self.directions)[-1]
        size = f"{n} nodes in {d} dimensions, {len(self.edges)} edges"
        return f"<HyperbolicNetwork {self.model}: {size}>"

    def to_networkx(
        self,
        *,
        distance_name: str | None = None,
        pos_name: str | None = None,
        create_using: Graph | type[Graph] | None = None,
    ) -> Graph:
        """Build the graph that the model's ``*_graph`` function returns.

        Parameters
        ----------
        distance_name : str, optional
            Store each edge's final hyperbolic length under this name.
        pos_name : str, optional
            Store each node's native Cartesian coordinates, a tuple, under this name.
        create_using : graph class or instance, optional
            The graph to fill; an instance is cleared first. A directed one gets a growing
            model's edges from the newer node to the older.

        Returns
        -------
        networkx.Graph
        """
        options = GraphOptions(distance_name, pos_name, create_using)
        params = get_params(self)
        options.check_directedness(self.model)
        arrays = {name: get_field(self, name) for name in get_args(Field.__value__)}
        n, d = arrays["directions"].shape
        options.check_memory(n, d, len(arrays["edges"]))
        network = replace(self, params=params | {"d": d}, **arrays)
        return fill_graph(network, get_points(network), options)

    def to_scipy_sparse_array(self) -> csr_array[np.int64, tuple[int, int]]:
        """The symmetric adjacency matrix, as a ``scipy.sparse.csr_array`` of ones."""
        matrix = make_adjacency_matrix(
            get_field(self, "edges"), count_nodes(self.radius), np.int64(1)
        )
        matrix.data[:] = 1  # A self-loop was added twice.
        return matrix


def get_field(network: HyperbolicNetwork, name: Field, nodes: Ints | None = None) -> Any:
    """Return a validated array of the network, for all nodes or for the indices ``nodes``."""
    return check_field(name, getattr(network, name), count_nodes(network.radius), nodes)


def get_params(network: HyperbolicNetwork) -> dict[str, Any]:
    """Return the network's parameters, with a validated ``zeta``."""
    if not isinstance(network.params, Mapping):
        raise checks.make_parameter_error("params", network.params, "a dict")
    return {**network.params, "zeta": checks.check_zeta(network.params.get("zeta", 1.0))}


def get_points(network: HyperbolicNetwork, nodes: Ints | None = None) -> Points:
    """Return the validated coordinates of all nodes or of ``nodes``, as the graph stores them."""
    radius = get_field(network, "radius", nodes)
    angular_coordinates = get_field(network, "directions", nodes)
    if angular_coordinates.shape[1] == 2:
        angular_coordinates = match_angles(network._theta, angular_coordinates, nodes)
    return Points(radius, angular_coordinates, get_params(network)["zeta"])


def fill_graph(network: HyperbolicNetwork, points: Points, options: GraphOptions) -> Graph:
    """`HyperbolicNetwork.to_networkx`, for a network and options that are known to be valid."""
    graph_attributes = {"name": f"{network.model}_graph", "model": network.model, **network.params}
    labels = {"community": network.community, "bipartite": network.bipartite}
    return build_graph(options, graph_attributes, points, network.directions, labels, network.edges)
