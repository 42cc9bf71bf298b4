"""Golden hashes of seeded graphs, which must be identical on every processor.

``python -m tests.golden_hashes`` checks them, and records them with ``--renew``.
"""

import argparse
import hashlib
import json
import os
import platform
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

from nx_hyperbolic import arrays
from nx_hyperbolic._models.pso.model import GrowingModel

FILE = Path(__file__).with_suffix(".json")

# User-supplied coordinates, computed by basic arithmetic so that they are identical on every
# processor.
N = 20_000
_UNIFORMS = np.random.Generator(np.random.SFC64(0)).random((5, N))
ANGLES, VECTORS = 12 * _UNIFORMS[0] - 6, _UNIFORMS[:3].T - 0.4
RADII = 19 - 12 * np.square(np.square(_UNIFORMS[3] * _UNIFORMS[4]))
# Many of these are equally far from two of the means below.
LATTICE = np.rint(4 * VECTORS) + 0.5
MEANS = np.indices((5, 5, 4)).reshape(3, -1).T - np.array([2, 2, 1.5])
SIDES = _UNIFORMS[2] < 0.1
DEGREES = 2 / np.sqrt(_UNIFORMS[3]) * (_UNIFORMS[4] > 0.01)
PAIRED = DEGREES[: N // 2].repeat(2)

CALLS = [
    "dpso(300_000, 5, 2 / 3, 0.5)",
    "dpso(100_000, 4, 0.5, 0)",
    "dpso(N, 4, 0.4, 0.01, d=3, zeta=1.7)",
    "dpso(N, 3, 0.3, 0.9, d=4, cutoff='approximate')",
    "dpso(3000, 3, 0.1, 0.05, d=16)",
    "dpso(N, 3, 0.4, 0.2, d=3, directions=VECTORS)",
    "dpso(N, 3, 0.4, 0.2, d=3, directions=VECTORS, cutoff='integral')",
    "epso(N, 1.5, 2.5, 0.8, 1.4, directions=np.sort(ANGLES) / 50)",
    "dpso(100_000, 3, 0.5, 0.3, part=(2, 5))",
    "pso(N, 3, 0.7, 0.3, directions=ANGLES, cutoff='approximate')",
    "fpso(N, 4, 0.6, 0.4, f=3.3)",
    "epso(50_000, 1.5, 2.5, 0.8, 0.4)",
    "epso(N, 3, -0.7, 0.3, 0, d=3)",
    "npso(50_000, 4, 0.6, 0.3, 7)",
    "npso(5000, 4, 0.2, 0.1, 16, d=5)",
    "npso(5000, 4, 0.2, 0.5, 4, d=4, cutoff='integral')",
    "npso(N, 3, 0.5, 0.2, 3, means=[0.1, 2, 4], weights=[1, 2, 7], concentration=[3, 900, 40])",
    "npso3d(N, 4, 1 / 3, 0.1, 150)",
    "npso3d(5000, 4, 1 / 3, 0.2, [3000, 1990, 10])",
    "npso3d(N, 3, 0.4, 0.2, 100, means=MEANS, directions=LATTICE)",
    "random_hyperbolic(200_000, 10, 2.5, 0.5)",
    "random_hyperbolic(100_000, 10, 2.2, 0)",
    "random_hyperbolic(N, 8, 3, 0, d=5)",
    "random_hyperbolic(N, 8, 2.7, 0.8, d=3, zeta=0.6)",
    "random_hyperbolic(N, None, 2.5, 0.3, R=18)",
    "random_hyperbolic(100_000, 6, 2.5, 0.3, part=(1, 3))",
    "random_hyperbolic(N, 10, None, 0.4, coordinates=(RADII, ANGLES))",
    "random_hyperbolic(N, 10, None, 0, d=3, coordinates=(RADII, VECTORS))",
    "random_hyperbolic(500, 10, None, 0.2, coordinates=(RADII[:500], ANGLES[:500]))",
    "random_hyperbolic(N, None, None, 0.2, coordinates=(RADII, ANGLES), R=21)",
    "random_hyperbolic(N, None, None, 0.6, expected_degrees=DEGREES)",
    "random_hyperbolic(N, None, None, 0, d=4, expected_degrees=DEGREES, R=25, zeta=0.8)",
    "random_hyperbolic(N, 6, 2.5, 0.4, bipartite=SIDES)",
    "random_hyperbolic(N, 6, None, 0.4, coordinates=(RADII, ANGLES), bipartite=SIDES)",
    "random_hyperbolic(N, None, None, 1.5, expected_degrees=PAIRED, bipartite=np.arange(N) % 2)",
    "random_hyperbolic(300, 6, 2.5, 0.3)",
    "holonomy_two_star(3000, 8, 2.5, 0.5, 1)",
    "holonomy_two_star(1000, 6, 2.7, 0.3, -0.5, holonomy='geodesic')",
    "holonomy_two_star(999, None, None, 0.4, 0.5, coordinates=(RADII[:999], ANGLES[:999]), R=24)",
]

_AVX2_FEATURES = "+avx,+avx2,+fma,+bmi,+bmi2,+popcnt,+sse4.2,+lzcnt"


@contextmanager
def record_cutoffs():
    """Yield a list that receives the R_j, at zeta = 1, of each growing model that is sampled."""
    cutoffs, solve_cutoffs = [], GrowingModel._compute_cutoffs

    def solve_and_record(*arguments):
        cutoffs.append(solve_cutoffs(*arguments))
        return cutoffs[-1]

    with mock.patch.object(GrowingModel, "_compute_cutoffs", solve_and_record):
        yield cutoffs


def compute_hashes(call):
    """Return one hash of the ordered edges, and one of the coordinates and cutoffs.

    The second detects a changed last bit even if the graph is too small for it to change an
    edge.
    """
    with record_cutoffs() as cutoffs:
        network = eval(f"arrays.{call[:-1]}, seed=1)", {**globals(), "arrays": arrays})
    scalars = [network.params.get(name, 0.0) for name in ("R", "concentration")]
    numbers = [network.radius, network.directions.ravel(), scalars, *cutoffs]
    edge_hash = _hash_array(network.edges, "<i8")
    return f"edges {edge_hash} numbers {_hash_array(np.concatenate(numbers), '<f8')}"


def _hash_array(values, dtype):
    return hashlib.sha256(np.ascontiguousarray(values, dtype)).hexdigest()[:16]


def load_golden_hashes():
    return json.loads(FILE.read_text())


def check_with_cpu_features(processor):
    """Check the hashes in a process whose numba, NumPy and C library use fewer CPU features."""
    cpu_features = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    if processor == "avx2":
        disabled_features = [name for name in cpu_features if "512" in name or "V4" in name]
        environment = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": _AVX2_FEATURES}
    else:
        disabled_features = cpu_features
        environment = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
        environment["GLIBC_TUNABLES"] = "glibc.cpu.hwcaps=-AVX,-AVX2,-FMA"
    environment["NPY_DISABLE_CPU_FEATURES"] = " ".join(disabled_features)
    with tempfile.TemporaryDirectory() as environment["NUMBA_CACHE_DIR"]:
        command = [sys.executable, "-m", "tests.golden_hashes"]
        return subprocess.call(command, env=os.environ | environment, cwd=FILE.parents[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    exclusive_group = parser.add_mutually_exclusive_group()
    exclusive_group.add_argument("--renew", action="store_true", help="record the current hashes")
    exclusive_group.add_argument(
        "--processor", choices=["avx2", "baseline"], help="on x86-64, the baseline is SSE2"
    )
    options = parser.parse_args()
    if options.processor:
        return check_with_cpu_features(options.processor)
    actual_hashes = {call: compute_hashes(call) for call in CALLS}
    if options.renew:
        FILE.write_text(json.dumps(actual_hashes, indent=1) + "\n")
    mismatches = [call for call in CALLS if actual_hashes[call] != load_golden_hashes().get(call)]
    for call in mismatches:
        print(
            f"{call}\n  actual   {actual_hashes[call]}\n  expected {load_golden_hashes().get(call)}"
        )
    processor = f"{platform.machine()} {os.environ.get('NUMBA_CPU_NAME', 'native')}"
    print(f"{len(CALLS) - len(mismatches)} of {len(CALLS)} golden hashes match on {processor}")
    return bool(mismatches)


if __name__ == "__main__":
    sys.exit(main())
