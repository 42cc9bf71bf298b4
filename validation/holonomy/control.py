"""The control test: is a graph's estimated J, once embedded, that of controls with J > 0?"""

import dataclasses
import warnings
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

import igraph as ig
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.stats import beta

import nx_hyperbolic as nxh
from validation.measurements import compute_degrees

type Edges = NDArray[np.int64]

#: The number of controls at each J. Under the null hypothesis, a graph's estimate exceeds those of
#: all controls at J = 0 with probability 1/20.
CONTROL_COUNTS = {-0.5: 5, 0.0: 19, 1.0: 5, 3.0: 5}
#: The J that the test distinguishes from 0.
ALTERNATIVE_J = 1.0
#: The number of graphs that are drawn to fit the hubs' radii at J other than 0.
_RADIUS_ROUND_COUNT = 3
#: A radius is fitted to the degree plus this fraction of n, so that only those of hubs change much.
_HUB_DEGREE_FRACTION = 0.02
#: The width of a bin of distance.
BIN_WIDTH = 0.5


def extract_largest_component(edges: Edges) -> Edges:
    """Its edges, renumbered. A real edge list has no isolated nodes, so a control has none."""
    return np.array(ig.Graph(edges=edges).connected_components().giant().get_edgelist())


def measure_connectance(network: nxh.HyperbolicNetwork) -> nxh.Connectance:
    """Every pair, in bins of one width for all graphs."""
    bins = np.arange(0, 2 * network.radius.max() + BIN_WIDTH, BIN_WIDTH)
    return nxh.connectance(network, bins, workers=1)


def embed_and_estimate(edges: Edges, seed: int) -> dict[str, Any]:
    """Embed a real or control graph, and estimate the radial J on that embedding."""
    edges = extract_largest_component(edges)
    n = int(edges.max()) + 1
    directed_adjacency = coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), shape=(n, n))
    embedding = nxh.arrays.embed(directed_adjacency + directed_adjacency.T, seed=seed, workers=1)
    estimate = nxh.holonomy.estimate_coupling(embedding, seed, workers=1)
    return {"embedding": embedding, "estimate": estimate.J}


def fit_null_model(embedding: nxh.HyperbolicNetwork, seed: int) -> nxh.HyperbolicNetwork:
    """A twin of the embedding, which holds the model of its controls at J = 0."""
    if embedding.bipartite is not None:
        raise ValueError("embedding must not be bipartite, as the two-star generator has no sides")
    with warnings.catch_warnings():
        # The closest attainable clustering is accepted; the page reports it for the real networks.
        warnings.filterwarnings("ignore", ".*clustering", UserWarning)
        return nxh.twin_graph(embedding, seed, workers=1)


def fit_control_model(twin: nxh.HyperbolicNetwork, J: float, seed: int) -> nxh.HyperbolicNetwork:
    """The twin, with its hubs' radii changed so that they keep their degrees at the coupling J."""
    model, degree_offset = twin, _HUB_DEGREE_FRACTION * len(twin.radius)
    for index in range(_RADIUS_ROUND_COUNT if J else 0):
        degree = compute_degrees(sample_network(model, J, get_control_seed(seed, J, -1 - index)))
        log_ratio = np.log((degree + degree_offset) / (compute_degrees(twin) + degree_offset))
        # At J = 0, a degree falls by the factor e in twice this length. J > 0 makes it fall faster.
        step = max(twin.params["T"], 1) * log_ratio * (2 if index == 0 else 1)
        model = dataclasses.replace(model, radius=np.maximum(model.radius + step, 0))
    return model


def sample_network(model: nxh.HyperbolicNetwork, J: float, seed: int) -> nxh.HyperbolicNetwork:
    """A graph on the model's coordinates, at its T and the coupling J, with its mean degree."""
    n, T = len(model.radius), model.params["T"]
    mean_degree, R = (2 * len(model.edges) / n, None) if J else (None, model.params["R"])
    coordinates = model.radius, model.directions
    return nxh.arrays.holonomy_two_star(
        n, mean_degree, None, T, J, seed, coordinates=coordinates, R=R, workers=1
    )


def sample_control(model: nxh.HyperbolicNetwork, J: float, seed: int) -> dict[str, Any]:
    """Apply `embed_and_estimate` to a new graph from the model, without its coordinates."""
    return embed_and_estimate(sample_network(model, J, seed).edges, seed)


def get_control_seed(seed: int, J: float, index: int) -> int:
    """A seed that neither the graph of ``seed`` nor another control uses, for |index| < 50."""
    return 1000 * (seed + 1) + 100 * (list(CONTROL_COUNTS).index(J) + 1) + index


def evaluate_alarm(
    estimate: float, null_estimates: Iterable[float], alternative_estimates: Iterable[float]
) -> dict[str, bool]:
    """Whether the estimate exceeds every control at J = 0, and is nearer those at J = 1 too.

    The iterables are consumed only as far as the result requires.
    """
    null_values = []
    for value in null_estimates:
        if value >= estimate:
            return {"exceeds_controls": False, "alarm": False}
        null_values.append(value)
    midpoint = (fmean(null_values) + fmean(alternative_estimates)) / 2
    return {"exceeds_controls": True, "alarm": estimate > midpoint}


def run_control_test(edges: Edges, seed: int, counts: dict[float, int]) -> dict[str, Any]:
    """A graph's estimate, and `evaluate_alarm` against ``counts[J]`` controls at each J."""
    observed = embed_and_estimate(edges, seed)
    twin = fit_null_model(observed["embedding"], seed)

    def iterate_estimates(J: float) -> Iterator[float]:
        model = fit_control_model(twin, J, seed)
        for index in range(counts[J]):
            yield sample_control(model, J, get_control_seed(seed, J, index))["estimate"]

    controls = iterate_estimates(0.0), iterate_estimates(ALTERNATIVE_J)
    return {"estimate": observed["estimate"], **evaluate_alarm(observed["estimate"], *controls)}


def compute_binomial_interval(successes: Any, trials: Any, level: float) -> tuple[Any, Any]:
    """Clopper and Pearson's bounds on a probability; 0 and 1 without trials."""
    tail, failures = (1 - level) / 2, trials - successes
    low, high = beta.ppf(tail, successes, failures + 1), beta.isf(tail, successes + 1, failures)
    return np.where(successes > 0, low, 0.0), np.where(failures > 0, high, 1.0)


def find_minima(measured: nxh.Connectance) -> list[float]:
    """The lowest bin of each run that is significantly below both a nearer and a farther bin."""
    low, high = compute_binomial_interval(measured.links, measured.pairs, 0.99)
    nearer, farther = np.maximum.accumulate(low), np.maximum.accumulate(low[::-1])[::-1]
    bins = np.flatnonzero(high < np.minimum(nearer, farther))
    runs = np.split(bins, np.flatnonzero(np.diff(bins) > 1) + 1)
    return [float(measured.distance[run[high[run].argmin()]]) for run in runs if len(run)]
