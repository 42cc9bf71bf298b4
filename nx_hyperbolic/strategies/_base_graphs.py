"""The base graph of an example of `sample_graphs`: a function of one seed, before shrinking.

A model network is too regular to find bugs. A dPSO graph, for example, is connected, its nodes
are in topological order, and all have the same core number. It also lacks structures that
algorithms treat specially, such as long cycles. So the seed selects a subgraph of a model network,
may subdivide its edges, and randomizes the rest. A tuple of options lists a value several times
to make it more probable.
"""

import functools
import random
from itertools import pairwise

from ._model_mix import Pairs, sample_model_edges
from ._topology import Constraints, Topology, enforce_constraints, select_spanning_forest

# Ranges of the node count above `min_nodes`. None stands for `max_nodes`.
_SIZE_RANGES = ((2, 5), (3, 10), (3, 10), (8, 20), (8, 20), (15, None), (15, None))
_KEPT_EDGE_FRACTIONS = (1.0, 1.0, 0.8, 0.6)
_RECIPROCATED_FRACTIONS = (0.0, 0.0, 0.2, 0.6, 1.0)
_PARALLEL_EDGE_PROBABILITIES = (0.0, 0.1, 0.3, 0.6)
_SELF_LOOP_PROBABILITIES = (0.0, 0.1, 0.4)
_EXTRA_EDGE_COUNTS = (0, 0, 0, 1, 1, 2)
_TRAIL_PROBABILITY = 0.2
_CLOSED_TRAIL_PROBABILITY = 0.75
_FOREST_PROBABILITY = 0.1
_BIPARTITE_PROBABILITY = 0.1
_SUBDIVISION_PROBABILITY = 0.15
_TRAIL_SUBDIVISION_PROBABILITY = 0.5
_DAG_PROBABILITY = 0.15


# The shrinker requests the same base graph hundreds of times.
@functools.lru_cache(maxsize=16)
def generate_base_graph(seed: str, constraints: Constraints) -> Topology:
    """Return a graph on the nodes 0..n-1 that satisfies ``constraints``. Do not modify it."""
    rng = random.Random(seed)
    n = _select_node_count(rng, constraints)
    pairs = sample_model_edges(n, rng)
    rng.shuffle(pairs)
    is_trail = bool(pairs) and not constraints.acyclic and rng.random() < _TRAIL_PROBABILITY
    if is_trail:
        n, pairs = _select_trail(pairs, rng, constraints)
    else:
        pairs = _randomize_directions(_select_subgraph(n, pairs, rng), rng, constraints)
    if rng.random() < (_TRAIL_SUBDIVISION_PROBABILITY if is_trail else _SUBDIVISION_PROBABILITY):
        n, pairs = _subdivide_edges(n, pairs, rng, constraints.max_nodes)
    n = max(n, constraints.min_nodes)
    # Permuting the identifiers randomizes the topological order of a DAG, and the mask slots.
    identifiers = rng.sample(range(n), n)
    pairs = [(identifiers[u], identifiers[v]) for u, v in pairs]
    if not is_trail:
        if constraints.directed and (constraints.acyclic or rng.random() < _DAG_PROBABILITY):
            pairs = [(min(pair), max(pair)) for pair in pairs]
        if constraints.multigraph:
            _add_parallel_edges(pairs, rng)
    if constraints.self_loops:
        probability = rng.choice(_SELF_LOOP_PROBABILITIES)
        pairs += [(u, u) for u in range(n) for _ in range(2) if rng.random() < probability / 2]
    rng.shuffle(pairs)
    topology = Topology(rng.sample(range(n), n), [(u, v, 0) for u, v in pairs])
    nodes, edges = enforce_constraints(topology, constraints)
    return Topology(nodes, [(u, v, key) for key, (u, v, _) in enumerate(edges)])


def _select_node_count(rng: random.Random, constraints: Constraints) -> int:
    span = constraints.max_nodes - constraints.min_nodes
    low, high = rng.choice(_SIZE_RANGES)
    high = min(high or span, span)
    # If the constraints cut a range short, it is widened so that the sizes still vary.
    return constraints.min_nodes + rng.randint(min(low, high // 2), high)


def _select_subgraph(n: int, pairs: Pairs, rng: random.Random) -> Pairs:
    """Keep a spanning forest and a few more edges, a bipartite subgraph, or a random fraction."""
    if rng.random() < _FOREST_PROBABILITY:
        forest = select_spanning_forest([(u, v, key) for key, (u, v) in enumerate(pairs)])
        forest_keys = {key for _, _, key in forest}
        others = [pair for key, pair in enumerate(pairs) if key not in forest_keys]
        return [(u, v) for u, v, _ in forest] + others[: rng.randint(0, 3)]
    if rng.random() < _BIPARTITE_PROBABILITY:
        sides = rng.choices((0, 1), k=n)
        return [(u, v) for u, v in pairs if sides[u] != sides[v]]
    return pairs[: round(rng.choice(_KEPT_EDGE_FRACTIONS) * len(pairs))]


def _select_trail(pairs: Pairs, rng: random.Random, constraints: Constraints) -> tuple[int, Pairs]:
    """Return the node count and the edges of a random walk, with at most two further edges.

    This gives paths, cycles, Eulerian and strongly connected graphs, and graphs that narrowly
    fail to be one of those. The walk repeats an edge only in a multigraph.
    """
    neighbors: dict[int, list[int]] = {}
    for u, v in pairs:
        neighbors.setdefault(u, []).append(v)
        neighbors.setdefault(v, []).append(u)
    walk, length = [pairs[0][0]], rng.randint(2, 2 * len(neighbors))
    while len(walk) <= length and neighbors[u := walk[-1]]:
        walk.append(v := rng.choice(neighbors[u]))
        if not constraints.multigraph:
            neighbors[u].remove(v)
            if not constraints.directed:
                neighbors[v].remove(u)
    if walk[-1] != walk[0] and rng.random() < _CLOSED_TRAIL_PROBABILITY:
        walk.append(walk[0])
    indices = {node: index for index, node in enumerate(dict.fromkeys(walk))}
    n, trail = len(indices), [(indices[u], indices[v]) for u, v in pairwise(walk)]
    extra_count = rng.choice(_EXTRA_EDGE_COUNTS)
    return n, trail + [(rng.randrange(n), rng.randrange(n)) for _ in range(extra_count)]


def _subdivide_edges(n: int, pairs: Pairs, rng: random.Random, max_nodes: int) -> tuple[int, Pairs]:
    """Insert nodes into edges, for long paths and chordless cycles. Return the new graph.

    Inserting k - 1 nodes into every edge makes every cycle length a multiple of k.
    """
    counts = [rng.randint(1, 2)] * len(pairs)
    if n + sum(counts) > max_nodes or rng.random() < 0.5:
        counts = rng.choices(range(rng.randint(2, 4)), k=len(pairs))
    subdivided: Pairs = []
    for (u, v), count in zip(pairs, counts, strict=True):
        inserted = range(n, min(n + count, max_nodes))
        subdivided += pairwise([u, *inserted, v])
        n += len(inserted)
    return n, subdivided


def _randomize_directions(pairs: Pairs, rng: random.Random, constraints: Constraints) -> Pairs:
    pairs = [(u, v) if rng.random() < 0.5 else (v, u) for u, v in pairs]
    if constraints.directed and not constraints.acyclic:
        fraction = rng.choice(_RECIPROCATED_FRACTIONS)
        pairs += [(v, u) for u, v in pairs if rng.random() < fraction]
    return pairs


def _add_parallel_edges(pairs: Pairs, rng: random.Random) -> None:
    probability = rng.choice(_PARALLEL_EDGE_PROBABILITIES)
    for pair in pairs:  # An appended copy is visited too, so multiplicities are geometric.
        if rng.random() < probability:
            pairs.append(pair)
