"""The scripts in examples/."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

import nx_hyperbolic as nxh
from tests.oracles import make_edge_set


def test_dask_example_writes_full_graph_and_sweeps_temperature(tmp_path):
    expected = nxh.arrays.dpso(100_000, 5, 1 / 3, 0.25, 3, seed=1)
    script = Path(__file__).parents[1] / "examples" / "dask_cluster.py"
    output = subprocess.check_output([sys.executable, script, tmp_path], text=True, timeout=200)
    edges = pq.read_table(tmp_path / "edges")
    assert make_edge_set(np.column_stack((edges["source"], edges["target"]))) == make_edge_set(
        expected.edges
    )
    assert np.array_equal(pq.read_table(tmp_path / "nodes.parquet")["radius"], expected.radius)
    # The script prints one result for each temperature, in order of increasing T.
    at_low_T, at_medium_T, at_high_T = (float(line.split()[-1]) for line in output.splitlines()[1:])
    assert at_low_T > at_medium_T > at_high_T
