"""Count the mutants of networkx's algorithms that each Hypothesis strategy fails to detect.

    python -m benchmarks.mutants [tuning] [held-out] [--runs 8] [--cache FILE]

A run is 100 examples. It detects a mutant if the mutant's output differs from the original's on
one of them; another exception, or 20 times as many loop iterations, is a difference. A mutant is
detectable if any run of any strategy detects it. Needs the ``benchmark`` extra.
"""

import argparse
import collections
import functools
import gc
import resource
import shelve
import statistics

import networkx as nx
import psutil
from hypothesis import HealthCheck, given, seed, settings

from .algorithms import HALVES, UNDIRECTED, WEIGHTED
from .candidates import BASELINES, CANDIDATES
from .mutation import Program, list_mutations, parse_definitions

MAX_ADDITIONAL_BYTES = 3 * 2**30


class Benchmark:
    """Keeps the examples and results of the baselines in ``cache``, which can be persistent."""

    def __init__(self, run_count, cache):
        self.runs, self._cache = range(run_count), cache
        self.get_examples = functools.cache(self.get_examples)

    def _get_cached(self, compute, candidate, *key):
        if candidate not in BASELINES:
            return compute()
        if (text := repr((candidate, *key))) not in self._cache:
            self._cache[text] = compute()
        return self._cache[text]

    def get_examples(self, candidate, kind, run):
        """Return the distinct graphs of a run, smallest first, because those are cheapest."""
        generate = functools.partial(generate_examples, CANDIDATES[candidate], kind, run)
        examples = self._get_cached(generate, candidate, kind, run)
        return sorted(map(nx.freeze, examples), key=nx.number_of_edges)

    def find_detected_mutants(self, algorithm):
        """Return the mutant count, and the set of detected mutants by candidate and run."""
        definitions = parse_definitions(algorithm.function)
        mutations = list_mutations(definitions)
        keywords = algorithm.keywords or {}

        @functools.cache
        def get_program(index=None):
            mutation = None if index is None else mutations[index]
            return Program(algorithm.function, definitions, mutation)

        def evaluate_run(candidate, run):
            detected = set()
            for G in self.get_examples(candidate, algorithm.input_kind, run):
                nodes = list(G)
                if algorithm.node_argument_count and not nodes:
                    continue
                arguments = [G, *(nodes[:1] + nodes[-1:])[: algorithm.node_argument_count]]
                expected, step_count, lines = get_program().trace_output(arguments, keywords)
                step_limit = 20 * step_count + 1000
                for index, mutation in enumerate(mutations):
                    if index in detected or lines.isdisjoint(mutation.lines):
                        continue
                    output = get_program(index).compute_output(arguments, keywords, step_limit)
                    if output != expected:
                        detected.add(index)
            return detected

        name = algorithm.function.__name__
        return len(mutations), {
            (candidate, run): self._get_cached(
                functools.partial(evaluate_run, candidate, run), candidate, name, run
            )
            for candidate in CANDIDATES
            for run in self.runs
        }

    def report_missed_mutants(self, half):
        print(f"\n{half}: mutants, detectable, and mean missed by {' | '.join(CANDIDATES)}")
        totals = collections.Counter()
        for algorithm in HALVES[half]:
            mutant_count, detected = self.find_detected_mutants(algorithm)
            detectable = set().union(*detected.values())
            row = {"mutants": mutant_count, "detectable": len(detectable)}
            for candidate in CANDIDATES:
                missed = [len(detectable - detected[candidate, run]) for run in self.runs]
                row[candidate] = statistics.mean(missed)
            print_row(algorithm.function.__name__, row.values())
            totals.update(row)
        print_row("total", totals.values())

    def report_distinct_graphs(self):
        print("\ndistinct graphs per 100 examples: unweighted, weighted, weighted ignoring weights")
        for candidate in CANDIDATES:
            unweighted, weighted = (
                [self.get_examples(candidate, kind, run) for run in self.runs]
                for kind in (UNDIRECTED, WEIGHTED)
            )
            structures = [{(tuple(G), tuple(G.edges)) for G in graphs} for graphs in weighted]
            columns = unweighted, weighted, structures
            print_row(candidate, [statistics.mean(map(len, runs)) for runs in columns])


def generate_examples(make_strategy, kind, run):
    """Return the distinct graphs among the 100 examples of a seeded run."""
    examples = {}

    @seed(run)
    @settings(database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(make_strategy(kind))
    def store_example(G):
        examples[str((list(G), list(G.edges(data=True))))] = G

    store_example()
    gc.freeze()  # Otherwise every full collection traverses all examples.
    return list(examples.values())


def print_row(name, values):
    print(f"{name:35}" + "".join(f"{value:8g}" for value in values), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("halves", nargs="*", choices=HALVES)
    parser.add_argument("--runs", type=int, default=8)
    parser.add_argument("--cache", help="a file that keeps the baselines between invocations")
    arguments = parser.parse_args()
    # A mutant can allocate without bound in a single step.
    memory_limit = psutil.Process().memory_info().vms + MAX_ADDITIONAL_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit))
    with shelve.open(arguments.cache) if arguments.cache else shelve.Shelf({}) as cache:
        benchmark = Benchmark(arguments.runs, cache)
        for half in arguments.halves or HALVES:
            benchmark.report_missed_mutants(half)
        benchmark.report_distinct_graphs()


if __name__ == "__main__":
    main()
