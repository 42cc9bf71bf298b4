"""Timing, model arguments and table output for the benchmarks."""

import gc
import os
import platform
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import nx_hyperbolic as nxh

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def measure_seconds(call, max_repeats=5, time_budget=10.0):
    """The minimum time of ``max_repeats`` calls, or of as many as start within ``time_budget``.

    Deallocation of the result is not timed.
    """
    times = []
    while len(times) < max_repeats and sum(times) < time_budget:
        gc.collect()
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        del result
    return min(times)


def evaluate_in_subprocess(script, **environment):
    """Run ``script`` in a new process, and return the last number that it prints."""
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | environment)
    return float(output.split()[-1])


def make_arguments(model, n, rescaled_T, d=2):
    """A model's arguments at gamma = 2.5 and mean degree 10; ``rescaled_T`` is T (d - 1)."""
    d = 3 if model == "npso3d" else d
    common_arguments = {"n": n, "T": rescaled_T / (d - 1), "seed": 1}
    if model in ("dpso", "npso", "epso", "random_hyperbolic"):
        common_arguments["d"] = d
    if model == "random_hyperbolic":
        return common_arguments | {"mean_degree": 10, "gamma": 2.5}
    if model == "holonomy_two_star":
        return common_arguments | {"mean_degree": 10, "gamma": 2.5, "J": 1.0}
    model_arguments = {
        "fpso": {"f": 3 * max(1, rescaled_T), "beta": 4 / 9},
        "npso": {"communities": 6},
        "npso3d": {"communities": 6},
        "epso": {"m": 3, "L": 2},
    }
    return (
        common_arguments
        | {"m": 5, "beta": nxh.beta_from_gamma(2.5, d)}
        | model_arguments.get(model, {})
    )


def load_kernels():
    """Compile or load the generators' kernels, so that no timing includes that."""
    nxh.npso3d_graph(**make_arguments("npso3d", 100, 0.5) | {"communities": 7})
    nxh.random_hyperbolic_graph(**make_arguments("random_hyperbolic", 100, 0))
    nxh.holonomy_two_star_graph(**make_arguments("holonomy_two_star", 100, 0.5))


def print_machine_description():
    processor = platform.processor()
    if (cpuinfo_path := Path("/proc/cpuinfo")).exists():
        names = [
            line for line in cpuinfo_path.read_text().splitlines() if line.startswith("model name")
        ]
        processor = names[0].partition(": ")[2] if names else processor
    packages = ", ".join(f"{name} {version(name)}" for name in ("networkx", "numpy", "numba"))
    print(f"{processor}, {os.cpu_count()} cores; Python {platform.python_version()}, {packages}")


def print_row(*cells):
    """Print one line of a Markdown table."""
    cells = (f"{cell:.3g}" if isinstance(cell, float) else cell for cell in cells)
    print("|", " | ".join(map(str, cells)), "|", flush=True)
