"""Generate a graph of 1e8 nodes, one part at a time. Needs about 10 GB.

python benchmarks/huge.py [--nodes 100000000] [--parts 8]
"""

import argparse
import resource
import time

from timing import MAXRSS_UNIT, load_kernels, make_arguments, print_machine_description

import nx_hyperbolic as nxh

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nodes", type=int, default=10**8)
    parser.add_argument("--parts", type=int, default=8)
    options = parser.parse_args()
    print_machine_description()
    load_kernels()
    params, edge_count, start = make_arguments("dpso", options.nodes, 0.5), 0, time.perf_counter()
    for part_index in range(options.parts):
        edge_count += len(nxh.arrays.dpso(**params, part=(part_index, options.parts)).edges)
        print(
            f"part {part_index}: {edge_count:,} edges after {time.perf_counter() - start:.0f} s",
            flush=True,
        )
    peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_UNIT
    print(f"peak memory {peak_bytes / 1e9:.1f} GB")
