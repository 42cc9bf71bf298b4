"""Measurements of one graph. Each is a pure function of its arguments, so it can be cached."""

from typing import Any

import numpy as np

import nx_hyperbolic as nxh
from validation.measurements import compute_degrees, convert_to_igraph

from . import control

MEAN_DEGREE, GAMMA, T = 10, 2.5, 0.5
_SOURCE_COUNT, _PAIR_COUNT = 100, 100_000


def generate_two_star(n: int, form: Any, J: float, seed: int) -> nxh.HyperbolicNetwork:
    """A graph from the exact sampler. One seed gives the same points at every J."""
    return nxh.arrays.holonomy_two_star(n, MEAN_DEGREE, GAMMA, T, J, seed, holonomy=form, workers=1)


def sample_trial_edges(n: int, kind: str, J: float, seed: int) -> control.Edges:
    """A graph whose origin is known, to try the control test on."""
    match kind:
        case "sparse":
            return nxh.arrays.random_hyperbolic(n, 5, 2.1, 0.7, seed=seed, workers=1).edges
        case "3D":
            return nxh.arrays.random_hyperbolic(
                n, MEAN_DEGREE, GAMMA, T / 2, 3, seed, workers=1
            ).edges
        case "PSO":
            beta = nxh.beta_from_gamma(GAMMA, 2)
            return nxh.arrays.pso(n, MEAN_DEGREE // 2, beta, T, seed=seed, workers=1).edges
    return generate_two_star(n, kind, J, seed).edges


def run_trial(n: int, kind: str, J: float, seed: int, counts: dict[float, int]) -> dict[str, Any]:
    """The control test on a graph of known origin."""
    return control.run_control_test(sample_trial_edges(n, kind, J, seed), seed, counts)


def fit_null_model(embedding: nxh.HyperbolicNetwork, seed: int) -> dict[str, Any]:
    """`control.fit_null_model`, as a row."""
    return {"twin": control.fit_null_model(embedding, seed)}


def fit_control_model(twin: nxh.HyperbolicNetwork, J: float, seed: int) -> dict[str, Any]:
    """`control.fit_control_model`, as a row."""
    return {"model": control.fit_control_model(twin, J, seed)}


def fit_curves(embedding: nxh.HyperbolicNetwork) -> dict[str, Any]:
    """An embedding's connectance, and the fits of the J = 0 curve and the paper's curve to it."""
    measured = control.measure_connectance(embedding)
    return {"measured": measured, "fit": nxh.holonomy.fit_connectance(measured)}


def measure_path_lengths(n: int, form: str, J: float, seed: int) -> dict[str, float]:
    """A two-star graph's lengths, modularity and minima, on its true coordinates."""
    network, rng = generate_two_star(n, form, J, seed), np.random.default_rng(seed)
    graph = convert_to_igraph(network, seed)
    giant = graph.connected_components().giant()
    sources = rng.choice(giant.vcount(), min(_SOURCE_COUNT, giant.vcount()), replace=False)
    hops = np.array(giant.distances(sources.tolist()))
    pairs = rng.integers(n, size=(min(_PAIR_COUNT, n * n), 2))
    return {
        "pair distance": nxh.pair_distances(network, pairs[pairs[:, 0] != pairs[:, 1]]).mean(),
        "edge length": nxh.pair_distances(network, network.edges).mean(),
        "hops": hops[hops > 0].mean(),
        "modularity": graph.community_multilevel().modularity,
        "largest degree": compute_degrees(network).max(),
        "minima": len(control.find_minima(control.measure_connectance(network))),
    }


def compare_mean_field(n: int, form: Any, J: float, graph_count: int) -> dict[str, Any]:
    """The edges and the first hub's degree, by the mean field and in exact graphs."""
    points = generate_two_star(n, form, 0, 0)
    p = nxh.holonomy.mean_field(points, J=J, workers=1)
    model = {"coordinates": (points.radius, points.directions), "R": points.params["R"]}
    networks = [
        nxh.arrays.holonomy_two_star(n, None, None, T, J, seed, holonomy=form, workers=1, **model)
        for seed in range(1, graph_count + 1)
    ]
    hub = points.radius.argmin()
    exact = np.array([(len(graph.edges), compute_degrees(graph)[hub]) for graph in networks])
    return {
        "field": np.array([p.sum() / 2, p[hub].sum()]),
        "exact": exact.mean(axis=0),
        "error": exact.std(axis=0, ddof=1) / np.sqrt(graph_count),
    }


def measure_holonomy_only_density(n: int, coupling: float) -> dict[str, float]:
    """The mean field's density at J / T = ``coupling``, in the limit of high T."""
    high_temperature = 1e8
    p = nxh.holonomy.mean_field(
        generate_two_star(n, "radial", 0, 0),
        T=high_temperature,
        J=coupling * high_temperature,
        workers=1,
    )
    return {"density": p.sum() / (n * (n - 1))}


def measure_prescribed_disk(n: int, subcritical: bool, seed: int) -> dict[str, float]:
    """The mean degree on the paper's own disk, at its T or below the critical one."""
    R, kappa, paper_T = nxh.holonomy.paper_parameters(n, MEAN_DEGREE, GAMMA)
    rng, alpha = np.random.default_rng(seed), kappa * (GAMMA - 1) / 2
    points = np.log1p(rng.random(n) * np.expm1(alpha * R)) / alpha, rng.uniform(0, 2 * np.pi, n)
    temperature = T if subcritical else paper_T
    network = nxh.arrays.random_hyperbolic(
        n, None, None, temperature, seed=seed, zeta=kappa, coordinates=points, R=R, workers=1
    )
    return {"T": temperature, "mean degree": compute_degrees(network).mean()}
