"""Write one graph as Parquet parts, and sweep a parameter, on a Dask cluster.

    pip install distributed pyarrow
    python examples/dask_cluster.py OUTPUT_DIRECTORY

To use several machines, give `Client` your scheduler's address and a shared directory.
"""

import sys
from pathlib import Path

import networkx as nx
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client, LocalCluster

import nx_hyperbolic as nxh

GRAPH_PARAMETERS = {"n": 100_000, "m": 5, "beta": 1 / 3, "T": 0.25, "d": 3, "seed": 1}
PART_COUNT = 4


def write_part(part_index, output_directory):
    network = nxh.arrays.dpso(**GRAPH_PARAMETERS, part=(part_index, PART_COUNT), workers=1)
    edges = pa.table({"source": network.edges[:, 0], "target": network.edges[:, 1]})
    pq.write_table(edges, output_directory / "edges" / f"part-{part_index}.parquet")
    if part_index == 0:  # Every part has the coordinates of all nodes.
        axes = {f"u{axis}": column for axis, column in enumerate(network.directions.T)}
        pq.write_table(
            pa.table({"radius": network.radius, **axes}), output_directory / "nodes.parquet"
        )
    return len(edges)


def measure_clustering(T):
    return nx.average_clustering(nxh.dpso_graph(**GRAPH_PARAMETERS | {"n": 1000, "T": T}))


def main(output_directory):
    # This raises if the directory exists, so the parts of two graphs are never mixed.
    (output_directory / "edges").mkdir(parents=True)
    cluster_options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "threads_per_worker": 1,
    }
    with LocalCluster(n_workers=2, **cluster_options) as cluster, Client(cluster) as client:
        edge_counts = client.gather(
            client.map(write_part, range(PART_COUNT), output_directory=output_directory)
        )
        print(f"{sum(edge_counts)} edges in {PART_COUNT} parts")
        temperatures = [0, 0.2, 0.4]
        for T, value in zip(
            temperatures, client.gather(client.map(measure_clustering, temperatures)), strict=True
        ):
            print(f"T={T}: clustering {value:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
