"""The measurements in docs/performance.md, each ratio from one run.

    python benchmarks/speed.py [--hypergirgs PATH] [SECTION ...]

Needs the ``benchmark`` extra. Graphs have gamma = 2.5 and mean degree 10 unless stated.
PATH is ``genhrg``, the program of github.com/chistopher/girgs, in a release build.
"""

import argparse
import itertools
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest import mock

import networkx as nx
import numpy as np
from llvmlite.binding import get_host_cpu_features
from timing import (
    MAXRSS_UNIT,
    evaluate_in_subprocess,
    load_kernels,
    make_arguments,
    measure_seconds,
    print_machine_description,
    print_row,
)

# The import is lazy because OpenMP reads OMP_NUM_THREADS when the library is loaded.
lazy import networkit

import nx_hyperbolic as nxh

CASES = [(2, 0), (2, 0.5), (3, 0), (3, 0.5)]  # d and T (d - 1)
FAMILIES = "dpso", "random_hyperbolic"
# Makes numba and NumPy (by the names of its release 2.4) leave AVX-512 unused.
AVX2_ENVIRONMENT = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+popcnt,+sse4.2,+lzcnt",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def make_array_call(model, n, rescaled_T, d=2, workers=1):
    return partial(
        getattr(nxh.arrays, model), **make_arguments(model, n, rescaled_T, d), workers=workers
    )


def time_networkit(max_repeats=5):
    """The seconds that NetworKit takes at n = 1e6 and T = 0, on one thread."""
    os.environ["OMP_NUM_THREADS"] = "1"
    networkit.setNumberOfThreads(1)
    return measure_seconds(
        lambda: networkit.generators.HyperbolicGenerator(10**6, 10, 2.5, 0).generate(), max_repeats
    )


def time_hypergirgs(program, T):
    """One run in a new process, as the program reports it: radii, angles and edges."""
    command = [program, "-n", "1000000", "-alpha", "0.75", "-deg", "10", "-t", str(T)]
    log = subprocess.check_output(command, text=True)
    return sum(map(int, re.findall(r"done in (\d+)ms", log))) / 1000


def time_large_calls(model, d, rescaled_T, environment):
    """The seconds of the first and second call at n = 1e6, in a process with its kernels loaded."""
    script = f"""
import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})
from speed import make_array_call, measure_seconds
make_array_call({model!r}, 1000, {rescaled_T}, {d})()
call = make_array_call({model!r}, 10**6, {rescaled_T}, {d})
print(measure_seconds(call, 1), measure_seconds(call, 1))
"""
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | environment)
    return [float(word) for word in output.split()]


def compare_peers(hypergirgs_program=None):
    """n = 1e6 on one thread: seconds, units of NetworKit's time, and speed-up over HyperGIRGs.

    Each figure is the median of seven rounds. A round runs every generator once, so that
    temporary load affects all alike, and a ratio is taken within its round.
    """
    processors = {"": {}} | (
        {", AVX2": AVX2_ENVIRONMENT} if get_host_cpu_features().get("avx512f") else {}
    )
    seconds = defaultdict(list)
    for _ in range(7):
        seconds["NetworKit", 2, 0].append(time_networkit(1))
        for d, rescaled_T in CASES:
            T = rescaled_T / (d - 1)
            if hypergirgs_program and d == 2:
                seconds["HyperGIRGs", d, T].append(time_hypergirgs(hypergirgs_program, T))
            for model, name in itertools.product(FAMILIES, processors):
                first, second = time_large_calls(model, d, rescaled_T, processors[name])
                seconds[f"arrays.{model}{name}", d, T].append(second)
                seconds[f"arrays.{model}{name}, first call", d, T].append(first)
    for (name, d, T), times in sorted(seconds.items()):
        units = np.divide(times, seconds["NetworKit", 2, 0])
        peer_times = seconds.get(("HyperGIRGs", d, T))
        speedup = np.median(np.divide(peer_times, times)) if peer_times else ""
        print_row(name, d, T, np.median(times), np.median(units), speedup)


def measure_serial_fraction(call):
    """The fraction of a call's work that is done while no second thread has a task."""
    events, submit = [], ThreadPoolExecutor.submit

    def run_and_record(function, *positional):
        events.append((time.perf_counter(), 1))
        try:
            return function(*positional)
        finally:
            events.append((time.perf_counter(), -1))

    with mock.patch.object(
        ThreadPoolExecutor, "submit", lambda pool, *task: submit(pool, run_and_record, *task)
    ):
        events.append((time.perf_counter(), 0))
        result = call()
        events.append((time.perf_counter(), 0))
    del result
    times, task_count_changes = np.array(sorted(events)).T
    durations, active_task_count = np.diff(times), task_count_changes.cumsum()[:-1]
    return (
        durations[active_task_count < 2].sum()
        / (durations * np.maximum(active_task_count, 1)).sum()
    )


def print_serial_fractions():
    """n = 1e6 on two threads: the percentage of the work that one does alone; median of nine.

    Any other load on the machine inflates it.
    """
    for model, (d, rescaled_T) in itertools.product(FAMILIES, CASES):
        call = make_array_call(model, 10**6, rescaled_T, d, 2)
        fraction = statistics.median(measure_serial_fraction(call) for _ in range(9))
        print_row(f"arrays.{model}", d, rescaled_T / (d - 1), 100 * float(fraction))


def print_part_balance():
    """The edges of the largest of 64 parts over the mean, and the mean seconds for a part."""
    for model, positional in (
        ("random_hyperbolic", (10**6, 10, 2.1, 0.5)),
        ("random_hyperbolic", (10**6, 10, 2.1, 0)),
        ("epso", (10**6, 1, 4, 0.9, 0.5)),
    ):
        start, call = time.perf_counter(), partial(getattr(nxh.arrays, model), *positional, seed=1)
        sizes = [len(call(part=(k, 64), workers=1).edges) for k in range(64)]
        elapsed = (time.perf_counter() - start) / 64
        print_row(f"arrays.{model}{positional}", max(sizes) / statistics.fmean(sizes), elapsed)


def time_two_star_model():
    """J = 1 on one thread: seconds and units; then n = 1e6 over n = 1e5."""

    def time_two_star(*positional, seed=1):
        call = partial(nxh.arrays.holonomy_two_star, *positional, seed=seed, workers=1)
        return measure_seconds(call, 2, time_budget=60)

    worst = max(time_two_star(300_000, 10, 2.5, 0.5, 1, seed=seed) for seed in range(1, 6))
    print_row("n = 3e5, the worst of seeds 1 to 5", worst, worst / time_networkit())
    heavy_tail_seconds = time_two_star(10**4, 10, 2.1, 0.1, 1)
    print_row(
        "n = 1e4, gamma = 2.1, T = 0.1", heavy_tail_seconds, heavy_tail_seconds / time_networkit()
    )
    print_row(
        "n = 1e6 over 1e5",
        time_two_star(10**6, 10, 2.5, 0.5, 1) / time_two_star(10**5, 10, 2.5, 0.5, 1),
        "",
    )


def print_thread_speedups():
    """n = 1e6: how many times as fast two threads are as one."""
    for model in FAMILIES:
        for d, rescaled_T in CASES:
            rounds = [
                [
                    measure_seconds(make_array_call(model, 10**6, rescaled_T, d, k), 3)
                    for k in (1, 2)
                ]
                for _ in range(3)
            ]
            one_thread, two_threads = np.min(rounds, axis=0).tolist()
            print_row(f"arrays.{model}", d, rescaled_T / (d - 1), one_thread / two_threads)


def time_graph_generators():
    """networkx graphs with default workers: seconds, and the ratio to Barabási-Albert's time."""
    for n in (10**5, 10**6):
        baseline = measure_seconds(partial(nx.barabasi_albert_graph, n, 5, seed=1), time_budget=30)
        print_row("nx.barabasi_albert_graph", n, "", baseline, 1.0)
        runs = [("dpso", 0), ("dpso", 0.5), ("random_hyperbolic", 0.5)]
        for model, T in runs + [("holonomy_two_star", 0.5)] * (n == 10**5):
            elapsed = measure_seconds(
                partial(getattr(nxh, f"{model}_graph"), **make_arguments(model, n, T)),
                time_budget=15,
            )
            print_row(f"{model}_graph", n, T, elapsed, elapsed / baseline)
    n = 5000
    networkx_call = partial(
        nx.geometric_soft_configuration_graph, beta=2, n=n, gamma=2.5, mean_degree=10, seed=1
    )
    print_row("nx.geometric_soft_configuration_graph", n, 0.5, measure_seconds(networkx_call), "")
    static_call = partial(
        nxh.random_hyperbolic_graph, **make_arguments("random_hyperbolic", n, 0.5)
    )
    print_row("random_hyperbolic_graph", n, 0.5, measure_seconds(static_call), "")


def print_scaling():
    """Arrays on one thread: the time at n = 1e6 over that at 1e5, at T (d - 1) = 0, 0.5 and 1.5."""
    models = "pso", "dpso", "fpso", "npso", "npso3d", "epso", "random_hyperbolic"
    for model in models:
        d = 3 if model == "dpso" else 2
        times = [
            [measure_seconds(make_array_call(model, n, rescaled_T, d)) for n in (10**5, 10**6)]
            for rescaled_T in (0, 0.5, 1.5)
        ]
        print_row(model, *(large / small for small, large in times))


def print_peak_memory():
    """Peak memory of the whole process: GB, and over the arrays returned."""
    for model, n, T in (
        ("dpso", 10**7, 0),
        ("dpso", 10**7, 0.5),
        ("random_hyperbolic", 10**7, 0.5),
        ("holonomy_two_star", 10**6, 0.5),
    ):
        script = f"""
import resource, nx_hyperbolic as nxh
nxh.arrays.{model}(**{make_arguments(model, n, T)})
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * {MAXRSS_UNIT})
"""
        start, peak = time.perf_counter(), evaluate_in_subprocess(script)
        print_row(
            f"arrays.{model}",
            n,
            T,
            peak / 1e9,
            peak / (n * (5 * 16 + 24)),
            f"{time.perf_counter() - start:.1f} s",
        )


def print_latencies():
    """Small calls in ms, each with parameters not seen before; then start-up, best of three."""
    rng = np.random.default_rng(1)
    for model in ("dpso", "fpso", "npso3d", "epso", "random_hyperbolic"):
        times = []
        for _ in range(300):
            params = make_arguments(model, 50, rng.uniform(0.05, 1.5), int(rng.integers(2, 5)))
            params["beta" if "beta" in params else "gamma"] *= rng.uniform(0.9, 1)
            start = time.perf_counter()
            getattr(nxh, f"{model}_graph")(**params)
            times.append(time.perf_counter() - start)
        print_row(
            f"{model}_graph, n = 50: median and 95th percentile",
            *(1e3 * np.percentile(times, [50, 95])).tolist(),
        )

    script_template = (
        "import time, networkx, numpy, scipy\n{}\nt = time.time()\n{}\nprint(time.time() - t)"
    )
    script = script_template.format("", "import nx_hyperbolic")
    print_row("import", statistics.median(evaluate_in_subprocess(script) for _ in range(5)))
    for model in ("dpso", "npso3d", "random_hyperbolic", "holonomy_two_star"):
        script = script_template.format(
            "import nx_hyperbolic as nxh", f"nxh.{model}_graph(**{make_arguments(model, 100, 0.5)})"
        )
        rounds = []
        for _ in range(3):
            with tempfile.TemporaryDirectory() as cache:
                rounds.append(
                    [evaluate_in_subprocess(script, NUMBA_CACHE_DIR=cache) for _ in range(2)]
                )
        uncached, cached = np.min(rounds, axis=0).tolist()
        print_row(
            f"first {model}_graph: empty cache, the same in units, and filled cache",
            uncached,
            uncached / time_networkit(),
            cached,
        )


def print_interrupt_delays():
    """Seconds from Ctrl-C to KeyboardInterrupt: the maximum over five points in a long call."""
    for name, n in (
        ("arrays.dpso", 10**7),
        ("dpso_graph", 10**6),
        ("arrays.holonomy_two_star", 10**6),
    ):
        model = name.removeprefix("arrays.").removesuffix("_graph")
        script = f"""
import signal, time, nx_hyperbolic as nxh
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
nxh.{name}(**{make_arguments(model, 100, 0.5)})
try:
    print(flush=True)
    while True:
        result = nxh.{name}(**{make_arguments(model, n, 0.5)})
except KeyboardInterrupt:
    print(time.time(), flush=True)
"""
        delays = []
        for signal_delay in (0.1, 0.4, 1.0, 2.0, 3.0):
            with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
                child.stdout.readline()
                time.sleep(signal_delay)
                signal_time = time.time()
                child.send_signal(signal.SIGINT)
                delays.append(float(child.stdout.readline()) - signal_time)
        print_row(name, n, max(delays))


SECTIONS = {
    # This runs first, because a child process inherits its parent's peak.
    "memory": print_peak_memory,
    "peers": compare_peers,
    "threads": print_thread_speedups,
    "serial": print_serial_fractions,
    "parts": print_part_balance,
    "two_star": time_two_star_model,
    "graphs": time_graph_generators,
    "scaling": print_scaling,
    "latency": print_latencies,
    "interrupts": print_interrupt_delays,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument(
        "--hypergirgs", metavar="PATH", help="a native genhrg to time among the peers"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"sections must be among {list(SECTIONS)}; got {unknown}")
    print_machine_description()
    load_kernels()
    for name in options.sections or SECTIONS:
        section = SECTIONS[name]
        print(f"\n{name}: {section.__doc__}")
        section(*[options.hypergirgs] * (section is compare_peers))
