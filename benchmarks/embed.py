"""The measurements in docs/embedding-evidence.md: medians of three seeds, on one thread.

    python benchmarks/embed.py [SECTION ...] [--networks EDGE_LIST ...] [--d-mercator PROGRAM]
                               [--held-out EDGE_LIST ...]

If CLOVE (the package hypCLOVE) can be imported, it runs beside `embed` on the same graphs.
Every graph is restricted to its largest component, and its nodes are shuffled. On a bipartite
graph, log loss, MAP and link prediction count only the pairs across the sides.
"""

import argparse
import importlib.util
import itertools
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

# CLOVE is optional, and Windows has no resource module.
lazy import resource

import networkx as nx
import numpy as np
from scipy import sparse
from timing import (
    MAXRSS_UNIT,
    evaluate_in_subprocess,
    make_arguments,
    measure_seconds,
    print_machine_description,
    print_row,
)
lazy from hypCLOVE import hypCLOVE

import nx_hyperbolic as nxh

SEEDS = 1, 2, 3
STATIC, DPSO, NPSO = nxh.random_hyperbolic_graph, nxh.dpso_graph, nxh.npso_graph
# The defaults were tuned on these five, at seeds 1 to 3, and on the three real networks.
TUNED = [
    partial(STATIC, 2000, 10, 2.5, 0.5),
    partial(STATIC, 10_000, 10, 2.5, 0.5),
    partial(STATIC, 5000, 8, 2.8, 0.2),
    partial(DPSO, 2000, 4, 2 / 3, 0.3),
    partial(STATIC, 2000, 10, 2.5, 0.25, d=3),
]
UNTUNED = [
    partial(STATIC, 3000, 12, 2.3, 0.05),
    partial(STATIC, 4000, 6, 2.2, 0.7),
    partial(STATIC, 3000, 15, 2.6, 0.95),
    partial(STATIC, 3000, 20, 3.5, 0.4),
    partial(STATIC, 1500, 120, 2.7, 0.3),
    partial(NPSO, 3000, 5, 0.7, 0.4, 12),
    partial(NPSO, 3000, 5, 0.3, 0.2, 8, d=3),
    partial(STATIC, 3000, 12, 2.5, 0.15, d=5),
]
RANKS = 8, 16, 32, 64  # of the truncated eigendecomposition
BUNDLED = [
    nx.karate_club_graph,
    nx.les_miserables_graph,
    nx.davis_southern_women_graph,
    nx.florentine_families_graph,
]


def iterate_cases(generators=(), graphs=(), paths=()):
    """Yield each input's name, and a function from a seed to its graph."""
    for make_graph in generators:
        argument_strings = [f"{x:.3g}" if isinstance(x, float) else str(x) for x in make_graph.args]
        argument_strings += [f"{key}={value}" for key, value in make_graph.keywords.items()]
        yield f"`{make_graph.func.__name__}({', '.join(argument_strings)})`", make_graph
    for make_graph in graphs:
        yield f"`nx.{make_graph.__name__}()`", lambda seed, make_graph=make_graph: make_graph()
    for path in paths:
        yield path.stem, lambda seed, path=path: nx.read_edgelist(path, data=False)


def prepare_graph(G, seed):
    """The graph without attributes, and a copy with its true coordinates, if it has any."""
    largest = max(nx.connected_components(G), key=len)
    component_nodes = [node for node in G if node in largest]
    label = dict(
        zip(
            component_nodes,
            np.random.default_rng(seed).permutation(len(component_nodes)).tolist(),
            strict=True,
        )
    )
    plain_graph = nx.empty_graph(len(component_nodes))
    plain_graph.add_edges_from(
        sorted(sorted((label[u], label[v])) for u, v in G.edges(component_nodes) if u != v)
    )
    if nx.is_bipartite(plain_graph):
        nx.set_node_attributes(plain_graph, nx.bipartite.color(plain_graph), "bipartite")
    return plain_graph, nx.relabel_nodes(
        G.subgraph(component_nodes), label
    ) if "d" in G.graph else None


def run_embed(G, d, seed):
    return nxh.embed(G, d, seed, workers=1)


def run_clove(G, d, seed):
    coordinates, H = hypCLOVE.embed(G, seed=seed, return_cartesian=False)["coords"], G.copy()
    nxh.set_coordinates(H, *np.transpose([coordinates[node] for node in H]))
    return H


def run_d_mercator(program, G, d, seed):
    with tempfile.TemporaryDirectory() as directory:
        nx.write_edgelist(G, edges := Path(directory, "graph.edge"), data=False)
        command = [program, "-d", str(d - 1), "-s", str(seed), edges]
        subprocess.run(command, check=True, capture_output=True)
        return nxh.read_mercator(edges.with_suffix(".inf_coord"), edges, nodetype=int)


def measure_routing_success(G):
    """Exact up to 5,000 nodes; else for 20 sources to each of 5,000 targets."""
    n, rng = len(nxh.coordinates(G)[0]), np.random.default_rng(0)
    if n <= 5000:
        return nxh.greedy_routing(G).success
    targets = rng.choice(n, 5000, replace=False).repeat(20)
    pairs = np.column_stack(((targets + rng.integers(1, n, len(targets))) % n, targets))
    return nxh.greedy_routing(G, pairs).success


def score_coordinates(embedding, truth):
    correlation = nxh.distance_correlation(embedding, truth) if truth else np.nan
    return (
        nxh.log_loss(embedding),
        nxh.mean_average_precision(embedding),
        measure_routing_success(embedding),
        correlation,
    )


def compare_embedders(inputs, options, seeds=SEEDS):
    print_row("input", "embedding", "seconds", "log loss", "MAP", "success", "correlation")
    for name, make_graph in inputs:
        results = {}
        for seed in seeds:
            G, truth = prepare_graph(make_graph(seed=seed), seed)
            d, programs = truth.graph["d"] if truth else 2, {"`embed`": run_embed}
            if d == 2 and importlib.util.find_spec("hypCLOVE"):
                programs["CLOVE"] = run_clove
            if d == 3 and options.d_mercator and seed == SEEDS[0]:  # One run takes minutes.
                programs["D-Mercator"] = partial(run_d_mercator, options.d_mercator)
            for label, program in programs.items():
                start = time.perf_counter()
                embedding = program(G, d, seed)
                elapsed = time.perf_counter() - start
                results.setdefault(label, []).append(
                    (elapsed, *score_coordinates(embedding, truth))
                )
            if truth:
                results.setdefault("truth", []).append((np.nan, *score_coordinates(truth, None)))
        for label, runs in results.items():
            print_row(
                name, label, *("" if np.isnan(x) else float(x) for x in np.median(runs, axis=0))
            )
            name = ""


def compare_on_tuned_inputs(options):
    """The inputs that the defaults were tuned on."""
    compare_embedders(iterate_cases(TUNED, paths=options.networks), options)


def compare_on_untuned_inputs(options):
    """Inputs that were not used for tuning."""
    options = argparse.Namespace(d_mercator=None)
    compare_embedders(iterate_cases(UNTUNED, BUNDLED), options)


def print_scaling(options):
    """`arrays.embed` on random_hyperbolic(n, 10, 2.5, 0.5), one seed, each in a new process."""
    print_row("n", "seconds", "success", "correlation", "peak GB")
    for n in 10**4, 10**5, 10**6:
        script = f"import sys; sys.path[0] = {str(Path(__file__).parent)!r}; import embed"
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "row.npy")
            peak = evaluate_in_subprocess(
                f"{script}; embed.embed_large_network({n}, {str(path)!r})"
            )
            print_row(n, *np.load(path).tolist(), peak / 1e9)


def embed_large_network(n, path):
    run_embed(nx.karate_club_graph(), 2, 1)
    planted = nxh.arrays.random_hyperbolic(n, 10, 2.5, 0.5, seed=1)
    matrix = planted.to_scipy_sparse_array()
    label = sparse.csgraph.connected_components(matrix)[1]
    component_nodes = np.flatnonzero(label == np.bincount(label).argmax())
    matrix, start = matrix[component_nodes][:, component_nodes], time.perf_counter()
    embedding = nxh.arrays.embed(matrix, seed=1, workers=1)
    elapsed, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    points = planted.radius[component_nodes], planted.directions[component_nodes]
    truth = nxh.HyperbolicNetwork("truth", planted.params, embedding.edges, *points)
    np.save(
        path,
        [
            elapsed,
            measure_routing_success(embedding),
            nxh.distance_correlation(embedding, truth, 10**6, seed=1),
        ],
    )
    print(peak * MAXRSS_UNIT)


def compute_ranking_metrics(hidden_scores, count_at_least, count_above, candidate_count):
    """AUC and average precision, from how many candidates score at least each hidden edge."""
    hidden_scores = np.sort(hidden_scores)[::-1]
    hidden_at_least, hidden_above = (
        np.searchsorted(-hidden_scores, -hidden_scores, side) for side in ("right", "left")
    )
    false_positives = (
        count_at_least(hidden_scores) - hidden_at_least + count_above(hidden_scores) - hidden_above
    ) / 2
    return 1 - false_positives.mean() / (candidate_count - len(hidden_scores)), (
        hidden_at_least / count_at_least(hidden_scores)
    ).mean()


def score_distance(H, hidden, candidate_count):
    lengths = nxh.pair_distances(H, hidden)
    bin_edges = np.append(0, np.unique(lengths) * (1 + 1e-9))
    counts = nxh.connectance(H, bin_edges)

    def count_within(scores):
        return np.cumsum(counts.pairs - counts.links)[bin_edges[1:].searchsorted(-scores)]

    return compute_ranking_metrics(
        -lengths, count_within, lambda scores: count_within(scores) - 1, candidate_count
    )


def score_resource_allocation(G, hidden, candidate_count):
    A = nx.to_scipy_sparse_array(G, dtype=float)
    index = ((A / np.maximum(A.sum(axis=0), 1)) @ A).tocsr()
    non_edge_scores = sparse.triu(index - index * A, 1).data
    non_edge_scores = np.sort(non_edge_scores[non_edge_scores > 0].round(12))

    def count_at_least(scores):
        return np.where(
            scores > 0, len(non_edge_scores) - non_edge_scores.searchsorted(scores), candidate_count
        )

    def count_above(scores):
        return len(non_edge_scores) - non_edge_scores.searchsorted(scores, "right")

    return compute_ranking_metrics(
        index[*hidden.T].round(12), count_at_least, count_above, candidate_count
    )


def hide_edges(G, seed):
    """A copy of G without a tenth of its edges, and those edges."""
    hidden = np.random.default_rng(seed).permutation(G.edges)[: G.number_of_edges() // 10]
    G = G.copy()
    G.remove_edges_from(hidden.tolist())
    return G, hidden


def get_sides(G):
    """Each node's side as a boolean array, or None."""
    sides = nx.get_node_attributes(G, "bipartite")
    return np.array(list(sides.values()), bool) if sides else None


def count_candidates(G):
    """The number of non-edges; in a bipartite graph, only those across the sides."""
    sides = get_sides(G)
    pair_count = len(G) * (len(G) - 1) // 2 if sides is None else sides.sum() * (~sides).sum()
    return pair_count - G.number_of_edges()


def score_eigendecomposition(G, hidden, rank):
    """Ranking metrics of the adjacency matrix, truncated to its largest absolute eigenvalues."""
    A, sides = nx.to_scipy_sparse_array(G, dtype=float), get_sides(G)
    values, vectors = sparse.linalg.eigsh(A, rank, rng=0)
    scaled, candidates = vectors * values, []
    for rows in np.array_split(np.arange(len(G)), len(G) // 500 + 1):
        if sides is None:
            columns = np.arange(rows[-1] + 1)
            allowed = columns < rows[:, None]
        else:
            rows, columns, allowed = rows[sides[rows]], np.flatnonzero(~sides), True
        is_non_edge = A[rows][:, columns].toarray() == 0
        candidates.append((scaled[rows] @ vectors[columns].T)[allowed & is_non_edge].round(10))
    candidates = np.sort(np.concatenate(candidates))

    def count_from(side, scores):
        return len(candidates) - candidates.searchsorted(scores, side)

    scores = (scaled[hidden[:, 0]] * vectors[hidden[:, 1]]).sum(axis=1).round(10)
    return compute_ranking_metrics(
        scores, partial(count_from, "left"), partial(count_from, "right"), len(candidates)
    )


def score_embedding(G, hidden, seed):
    """The estimated d, and the ranking metrics of distance in that dimension."""
    d = nxh.estimate_dimension(G, seed=seed, workers=1).d
    return d, score_distance(run_embed(G, d, seed), hidden, count_candidates(G))


def print_link_prediction(options):
    """A tenth of the edges hidden, d estimated on the rest, and all non-edges ranked."""
    print_row(
        "network", "d", "AUC", "resource allocation", "average precision", "resource allocation"
    )
    for name, make_graph in iterate_cases(paths=options.networks):
        runs = []
        for seed in SEEDS:
            G, hidden = hide_edges(prepare_graph(make_graph(seed=seed), seed)[0], seed)
            d, result = score_embedding(G, hidden, seed)
            metrics = result, score_resource_allocation(G, hidden, count_candidates(G))
            runs.append((d, *np.transpose(metrics).ravel()))
        print_row(
            name, ", ".join(str(run[0]) for run in runs), *np.median(runs, axis=0)[1:].tolist()
        )


def print_held_out_results(options):
    """Real networks that were not used for tuning, on the first seed."""
    seed = SEEDS[0]
    compare_embedders(iterate_cases(paths=options.held_out), options, [seed])
    print()
    print_row("network", "predictor", "AUC", "average precision")
    for name, make_graph in iterate_cases(paths=options.held_out):
        G, hidden = hide_edges(prepare_graph(make_graph(seed=seed), seed)[0], seed)
        d, result = score_embedding(G, hidden, seed)
        print_row(name, f"`embed`, d = {d}", *map(float, result))
        validation = hide_edges(G, seed)  # the rank, like d, is chosen without the hidden edges
        rank = max(RANKS, key=lambda rank: score_eigendecomposition(*validation, rank)[1])
        result = score_eigendecomposition(G, hidden, rank)
        print_row("", f"eigendecomposition, rank {rank}", *map(float, result))
        if get_sides(G) is None:  # nodes of different sides have no common neighbor
            result = score_resource_allocation(G, hidden, count_candidates(G))
            print_row("", "resource allocation", *map(float, result))


def print_extension(options):
    """`extend_embedding` against a new embedding, with a random or the youngest fraction new."""
    print_row("input", "new nodes", "MAP", "MAP of `embed`", "time over `embed`'s")
    cases = [(*case, 0.05, "random") for case in iterate_cases(TUNED, paths=options.networks)]
    growing_case = next(iterate_cases([partial(DPSO, 2000, 4, 2 / 3, 0.3)]))
    cases += [(*growing_case, fraction, "youngest") for fraction in (0.05, 0.2, 0.5)]
    for name, make_graph, fraction, selection in cases:
        runs = []
        for seed in SEEDS:
            G, truth = prepare_graph(make_graph(seed=seed), seed)
            d, nodes = truth.graph["d"] if truth else 2, list(G)
            if selection == "youngest":
                nodes.sort(key=lambda node, truth=truth: truth.nodes[node]["radius"])
            H = run_embed(G.subgraph(nodes[: round((1 - fraction) * len(G))]).copy(), d, seed)
            start = time.perf_counter()
            extended = nxh.extend_embedding(H, G, seed, workers=1)
            middle = time.perf_counter()
            embedded = run_embed(G, d, seed)
            time_ratio = (middle - start) / (time.perf_counter() - middle)
            runs.append((*map(nxh.mean_average_precision, (extended, embedded)), time_ratio))
        print_row(name, f"{fraction:.0%}, {selection}", *np.median(runs, axis=0).tolist())


def measure_medians(calls, run_count):
    """The median seconds of each of ``calls``, which take turns."""
    runs = [[measure_seconds(call, 1) for call in calls] for _ in range(run_count)]
    return np.median(runs, axis=0).tolist()


def print_prediction_speed(options):
    """Seconds for `predict_links` at n = 100,000 and k = 10,000. dPSO stores no R."""
    print_row("model", "d", "graph", "arrays")
    for model, d in itertools.product(("random_hyperbolic", "dpso"), (2, 5)):
        network = getattr(nxh.arrays, model)(**make_arguments(model, 10**5, 0.5, d))
        inputs = nx.relabel_nodes(network.to_networkx(), str), network
        calls = [partial(nxh.predict_links, G, 10**4, workers=1) for G in inputs]
        print_row(model, d, *measure_medians(calls, len(SEEDS)))


def print_thread_speedup(options):
    """Seconds for `embed` on random_hyperbolic_graph(40000, 10, 2.5, 0.5), by thread count."""
    G = STATIC(40_000, 10, 2.5, 0.5, seed=1)
    calls = [partial(nxh.embed, G, seed=1, workers=workers) for workers in (1, 2)]
    serial_seconds, parallel_seconds = measure_medians(calls, len(SEEDS))
    print_row("one thread", "two threads", "speedup")
    print_row(serial_seconds, parallel_seconds, serial_seconds / parallel_seconds)


def print_dimension_estimates(options):
    """The estimates on random_hyperbolic(3000, 10, 2.5), for two seeds at each T (d - 1)."""
    print_row("planted d", *(rescaled_temperatures := (0.1, 0.3, 0.5)))
    for d in range(2, 6):
        cells = []
        for rescaled_T in rescaled_temperatures:
            graphs = (STATIC(3000, 10, 2.5, rescaled_T / (d - 1), d, seed) for seed in (11, 12))
            estimates = (nxh.estimate_dimension(G, seed=1, workers=1).d for G in graphs)
            cells.append(", ".join(map(str, estimates)))
        print_row(d, *cells)


SECTIONS = {
    "peers": compare_on_tuned_inputs,
    "untuned": compare_on_untuned_inputs,
    "scaling": print_scaling,
    "prediction": print_link_prediction,
    "prediction_speed": print_prediction_speed,
    "extension": print_extension,
    "threads": print_thread_speedup,
    "held_out": print_held_out_results,
    "dimension": print_dimension_estimates,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--networks", nargs="+", type=Path, default=[], help="edge lists")
    parser.add_argument("--held-out", nargs="+", type=Path, default=[], help="more edge lists")
    parser.add_argument("--d-mercator", help="the path of D-Mercator's program")
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"sections must be among {list(SECTIONS)}; got {unknown}")
    print_machine_description()
    run_embed(nx.karate_club_graph(), 2, 1)
    for name in options.sections or SECTIONS:
        section = SECTIONS[name]
        print(f"\n{name}: {section.__doc__}")
        section(options)
