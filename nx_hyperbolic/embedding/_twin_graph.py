"""`twin_graph`: new edges on the coordinates of an embedding."""

import warnings
from typing import Any, overload

import networkx as nx
import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.docstrings import substitute_docstring
from nx_hyperbolic._core.edges import make_adjacency_matrix
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Graph, Seed
from nx_hyperbolic._inputs.bipartite import resolve_sides
from nx_hyperbolic._inputs.read import Network, read_points, read_simple_edges
from nx_hyperbolic.network import HyperbolicNetwork

from ._attributes import write_embedding
from ._partition import has_community_attribute, read_partition
from ._stages import check_embedding_size
lazy from . import _clusters
lazy from ._twin import Residuals, sample_twin

_CLUSTERING_TOLERANCE, _EDGE_COUNT_TOLERANCE, _MODULARITY_TOLERANCE = 0.03, 0.05, 0.1


@overload
def twin_graph(
    G: HyperbolicNetwork,
    seed: Seed = ...,
    *,
    communities: Any = ...,
    workers: int | None = ...,
    progress: bool = ...,
) -> HyperbolicNetwork: ...
@overload
def twin_graph(
    G: Graph,
    seed: Seed = ...,
    *,
    communities: Any = ...,
    workers: int | None = ...,
    progress: bool = ...,
) -> Graph: ...
@substitute_docstring
def twin_graph(
    G: Network,
    seed: Seed = None,
    *,
    communities: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Network:
    """A null model of an embedded network that keeps its degrees, clustering and communities.

    The radii and T are solved so that each node's expected degree is its degree in G, and the
    expected average clustering is G's. Then all edges are drawn anew, independently.

    The expected modularity of one partition, ``communities``, is at most 0.1 below G's. Where
    that requires it, the directions of each community are contracted toward their centroid.
    Otherwise nodes keep their directions, except that equal directions are jittered.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected simple graph with coordinates and edges, such as `embed` returns.
        Edge weights and self-loops are ignored.
    $seed
    communities : list of sets, or values for nodes, optional
        The partition to keep: sets of nodes, as ``nx.community`` returns them, or a label for
        each node. A dict or Series is matched by node, and a list or array is read in node
        order. By default it is the nodes' ``community`` attribute, or if no node has one, a
        partition found by the Louvain method. ``[set(G)]`` imposes no communities.
    $execution

    Returns
    -------
    networkx.Graph or HyperbolicNetwork
        Of the same kind as G, with G's node and graph attributes but none on its edges. Its
        radii, ``R`` and ``T`` are those of the model that it was drawn from, and positions
        that a generator stored under ``pos_name`` are recomputed. If G has no ``community``
        attribute, the partition that was kept is stored there, as integers. Degrees are kept
        on average only, so some nodes of low degree end up isolated.

    Raises
    ------
    ParameterError
        If G has no edges or coordinates, or the communities are not a partition of its nodes.

    Warns
    -----
    UserWarning
        If the final model misses G's clustering by more than 0.03, its number of edges by more
        than 5%, or the modularity by more than 0.1. Communities take precedence over clustering.

    Notes
    -----
    A twin is not independent of G, because the directions were fitted to G's edges. On the
    networks that we measured, 10% to 74% of a twin's edges are also G's, and over a third
    where clustering is high. A statistic that depends on individual edges is therefore partly
    inherited: a difference from the twins is evidence, but agreement with them is weak evidence.

    The twin of a bipartite graph has edges only across the sides, and T is solved for
    ``nx.bipartite.robins_alexander_clustering``, the density of 4-cycles. The sides are read
    from the ``bipartite`` attribute. Without one, they are inferred and stored if G has no odd
    cycle and at least 20 independent cycles.

    Examples
    --------
    >>> G = nxh.embed(nx.les_miserables_graph(), seed=1)
    >>> partition = nx.community.louvain_communities(G, weight=None, seed=1)
    >>> H = nxh.twin_graph(G, seed=1, communities=partition)
    >>> list(H) == list(G), abs(H.degree["Valjean"] - G.degree["Valjean"]) < 10
    (True, True)
    >>> nxh.community_partition(H) == partition
    True
    """
    context = ExecutionContext(seed, workers, progress)
    points, edges = read_points(G, None), read_simple_edges(G)
    if not len(edges):
        raise checks.ParameterError("G must have an edge between two distinct nodes; got none")
    n = len(points.radius)
    check_embedding_size(n, len(edges), points.d)
    community = read_partition(G, communities)
    sides, are_sides_inferred = resolve_sides(G, edges)

    with context.start_execution(points.angular_coordinates.size + len(edges)):
        if community is None:
            rng = context.make_rng("communities")
            community = _clusters.find_communities(make_adjacency_matrix(edges, n), rng).astype(
                np.int64
            )
        twin_edges, model, residuals = sample_twin(
            edges, points.directions, community, sides, context
        )
    _warn_of_residuals(residuals, model.T, is_bipartite=sides is not None)

    params = {"R": model.R / points.zeta, "T": model.T, "d": points.d, "zeta": points.zeta}
    twin_points = points._replace(radius=model.radius / points.zeta)
    if not np.array_equal(model.directions, points.directions):
        twin_points = twin_points._replace(angular_coordinates=model.directions)
    if isinstance(G, HyperbolicNetwork):
        return HyperbolicNetwork(
            "twin",
            params,
            twin_edges,
            twin_points.radius,
            model.directions,
            community if G.community is None else G.community,
            twin_points.angles if points.d == 2 else None,
            bipartite=sides if are_sides_inferred else G.bipartite,
        )
    H, nodes = nx.create_empty_copy(G), list(G)
    H.add_edges_from((nodes[u], nodes[v]) for u, v in twin_edges.tolist())
    if not has_community_attribute(G):
        nx.set_node_attributes(H, dict(zip(nodes, community.tolist(), strict=True)), "community")
    if sides is not None and are_sides_inferred:
        nx.set_node_attributes(H, dict(zip(nodes, sides.tolist(), strict=True)), "bipartite")
    _update_positions(H, points, twin_points)
    return write_embedding(H, twin_points, "twin", params)


def _warn_of_residuals(residuals: Residuals, T: float, is_bipartite: bool) -> None:
    clustering_name = "Robins-Alexander clustering" if is_bipartite else "clustering"
    for name, residual, tolerance in (
        (clustering_name, residuals.clustering, _CLUSTERING_TOLERANCE),
        ("relative number of edges", residuals.relative_edge_count, _EDGE_COUNT_TOLERANCE),
        ("modularity", -max(residuals.mixing, 0.0), _MODULARITY_TOLERANCE),
    ):
        if abs(residual) > tolerance:
            warnings.warn(
                f"the twins' {name} is {abs(residual):.2f} {'above' if residual > 0 else 'below'} "
                f"the network's, the nearest that its directions and communities allow (T={T:.2g})",
                stacklevel=3,
            )


def _update_positions(H: Graph, old_points: Points, new_points: Points) -> None:
    """Recompute each node attribute that holds the native Cartesian form of ``old_points``.

    A graph does not record its generator's ``pos_name``, so the values identify the attribute.
    """
    attributes = [data for _, data in H.nodes(data=True)]
    old, new = (points.radius[:, None] * points.directions for points in (old_points, new_points))
    for name, first_value in list(attributes[0].items()):
        if not isinstance(first_value, tuple | list | np.ndarray):
            continue
        try:
            stored = np.array([data[name] for data in attributes], np.float64)
        except KeyError, TypeError, ValueError, OverflowError:
            continue
        if stored.shape == old.shape and np.allclose(
            stored, old, rtol=0, atol=1e-9 * np.abs(old).max()
        ):
            for data, position in zip(attributes, new.tolist(), strict=True):
                data[name] = tuple(position)
