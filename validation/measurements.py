"""Measurements of one graph. Each is a pure function of its arguments, so it can be cached."""

import random
from typing import Any

import igraph as ig
import numpy as np
from numpy.typing import NDArray

import nx_hyperbolic as nxh

#: The parameters of the paper's Fig. 1, except d and beta.
FIG_1_PARAMETERS: dict[str, Any] = {"n": 1000, "m": 2, "T": 0}
#: The nPSO graphs, with the published cutoff, except n and T.
NPSO_PARAMETERS: dict[str, Any] = {"m": 5, "beta": 1 / 3, "communities": 8, "cutoff": "integral"}


def generate_dpso(
    n: int, m: int, gamma: float, rescaled_T: float, d: int, seed: int, cutoff: Any = "integral"
) -> nxh.HyperbolicNetwork:
    """A dPSO network by its exponent and by its rescaled temperature T (d - 1)."""
    beta = nxh.beta_from_gamma(gamma, d)
    return nxh.arrays.dpso(n, m, beta, rescaled_T / (d - 1), d, seed, cutoff=cutoff, workers=1)


def generate_fpso(
    n: int, m: int, f: float, T: float, seed: int, beta: float = 1
) -> nxh.HyperbolicNetwork:
    """An fPSO network, whose exponent is 1 + 2 / (f beta)."""
    return nxh.arrays.fpso(n, m, beta, T, f, seed, workers=1)


def convert_to_igraph(network: nxh.HyperbolicNetwork, seed: int) -> ig.Graph:
    """The network in igraph, whose global random generator is reset to ``seed``."""
    ig.set_random_number_generator(random.Random(seed))
    return ig.Graph(len(network.radius), network.edges)


def compute_degrees(network: nxh.HyperbolicNetwork) -> NDArray[np.int64]:
    """Degrees in order of birth."""
    return np.bincount(network.edges.ravel(), minlength=len(network.radius))


def measure_example(d: int, beta: float, seed: int) -> dict[str, float]:
    """What the paper gives for each graph of its Fig. 1, and a stronger method's modularity."""
    graph = convert_to_igraph(nxh.arrays.dpso(**FIG_1_PARAMETERS, beta=beta, d=d, seed=seed), seed)
    return {
        "clustering": compute_clustering(graph),
        "modularity": graph.community_multilevel().modularity,
        "Leiden": graph.community_leiden("modularity", n_iterations=10).modularity,
    }


def measure_structure(**setting: Any) -> dict[str, float]:
    """A dPSO graph's clustering, and the modularity of one run of each of three methods."""
    graph = convert_to_igraph(generate_dpso(**setting), setting["seed"])
    modularities = {
        "Louvain": graph.community_multilevel().modularity,
        "label propagation": graph.community_label_propagation().modularity,
        "Infomap": graph.community_infomap(trials=1).modularity,
    }
    return {
        "clustering": compute_clustering(graph),
        "modularity": max(modularities.values()),
        **modularities,
    }


def measure_partitions(**setting: Any) -> dict[str, float]:
    """At d = 2 or 3: Louvain's modularity, that of equal sectors, and Louvain's after rewiring."""
    network = generate_dpso(**setting)
    graph = convert_to_igraph(network, setting["seed"])
    x, y, *z = network.directions.T
    sectors = 4 * (x > 0) + 2 * (y > 0) + (z[0] > 0 if z else abs(x) > abs(y))
    modularities = {
        "Louvain": graph.community_multilevel().modularity,
        "8 equal sectors": graph.modularity(sectors.tolist()),
    }
    graph.rewire(10 * graph.ecount())
    return modularities | {"Louvain, after rewiring": graph.community_multilevel().modularity}


def measure_clustering_and_hubs(**setting: Any) -> dict[str, float]:
    """The clustering, and the fraction of the edges that go to the m oldest nodes."""
    network = _generate_network(**setting)
    to_oldest = float(np.mean(network.edges[:, 0] < setting["m"]))
    return {"clustering": compute_clustering(convert_to_igraph(network, 0)), "to_oldest": to_oldest}


def measure_hub_degree_gain(**setting: Any) -> dict[str, NDArray[np.int64]]:
    """The edges that each of the oldest 2% of the nodes has gained."""
    network = _generate_network(**setting)
    hub_count = max(setting["n"] // 50, 30)
    return {"degree_gain": np.bincount(network.edges[:, 0], minlength=hub_count)[:hub_count].copy()}


def measure_community_recovery(n: int, rescaled_T: float, seed: int) -> dict[str, float]:
    """How strong 3D nPSO's planted communities are, and how well Louvain finds them."""
    network = nxh.arrays.npso3d(n, **NPSO_PARAMETERS, T=rescaled_T / 2, seed=seed, workers=1)
    graph, planted = convert_to_igraph(network, seed), np.asarray(network.community).tolist()
    return {
        "planted modularity": graph.modularity(planted),
        "NMI": ig.compare_communities(graph.community_multilevel(), planted, "nmi"),
    }


def _generate_network(**setting: Any) -> nxh.HyperbolicNetwork:
    return generate_fpso(**setting) if "f" in setting else generate_dpso(**setting)


def compute_clustering(graph: ig.Graph) -> float:
    """The average clustering, in which a leaf counts as 0."""
    return float(graph.transitivity_avglocal_undirected(mode="zero"))
