"""Score dimensions by how well their embeddings predict held-out edges."""

import math

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import make_adjacency_matrix
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._graphs.adjacency_kernels import select_non_edges
from nx_hyperbolic.network import HyperbolicNetwork

from ._gradient_kernels import make_node_table
from ._pair_sampling import compute_pair_distances, sample_pairs
from ._stages import embed_edges

_FOLD_COUNT = 10  # the edges are split into equal folds, and one is held out at a time
_MIN_HELD_OUT_EDGES = 1_200  # folds are scored until they contain this many edges in total
_BOOTSTRAP_COUNT = 100


def score_dimensions(
    edges: Ints, n: int, dimensions: list[int], context: ExecutionContext, sides: Ints | None
) -> tuple[Floats, Floats]:
    """Each dimension's average precision on held-out edges, and its standard error."""
    rng = context.make_rng("folds")
    edges = edges[np.lexsort(edges.T)]
    fold = rng.permutation(len(edges)) % _FOLD_COUNT
    scored_fold_count = min(_FOLD_COUNT, math.ceil(_MIN_HELD_OUT_EDGES * _FOLD_COUNT / len(edges)))
    # Row 0 is the score, and the others are its bootstrap resamples.
    scores = np.zeros((1 + _BOOTSTRAP_COUNT, len(dimensions)))
    with context.track_progress(scored_fold_count * len(dimensions), "embedding") as advance:
        for k in range(scored_fold_count):
            held_out, training_edges = edges[fold == k], edges[fold != k]
            for column, d in enumerate(dimensions):
                fold_context = context.spawn_context("fold", k, d)
                false_positives = count_false_positives(
                    embed_edges(training_edges, n, d, fold_context, sides), held_out, fold_context
                )
                resampled = (rng.poisson(size=len(held_out)) for _ in range(_BOOTSTRAP_COUNT))
                for row, bootstrap_weights in enumerate((np.ones(len(held_out)), *resampled)):
                    scores[row, column] += (
                        compute_average_precision(false_positives, bootstrap_weights)
                        / scored_fold_count
                    )
                advance(1)
    return scores[0], scores[1:].std(axis=0)


def count_false_positives(
    network: HyperbolicNetwork, held_out: Ints, context: ExecutionContext
) -> Floats:
    """For each held-out edge, shortest first, the number of non-edges that are no longer.

    The sampler at T = 0 lists the nearest pairs. An edge longer than all of them gets an
    infinite count, which changes its precision by less than 0.02.
    """
    n, edges = len(network.radius), np.concatenate((network.edges, held_out))
    nodes = make_node_table(network.radius, network.directions)
    held_out_distances = np.sort(compute_pair_distances(nodes, held_out.astype(np.int32)))
    max_distance = float(held_out_distances[-1]) + 1e-6
    pairs, max_distance = sample_pairs(
        network.radius,
        network.directions,
        max_distance,
        0.0,
        3 * len(edges),
        context,
        network.bipartite,
    )
    non_edges = select_non_edges(make_adjacency_matrix(edges, n), pairs)
    return np.where(
        held_out_distances < max_distance,
        np.sort(compute_pair_distances(nodes, non_edges)).searchsorted(held_out_distances, "right"),
        np.inf,
    )


def compute_average_precision(false_positives: Floats, bootstrap_weights: Floats | Ints) -> float:
    """The mean precision at the held-out edges, each counted ``bootstrap_weights`` times."""
    true_positives = np.cumsum(bootstrap_weights)
    return float(
        (bootstrap_weights * true_positives / np.maximum(true_positives + false_positives, 1)).sum()
        / max(true_positives[-1], 1)
    )
