"""Building the tree on several threads."""

import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._sampler.tree_kernels import CHUNK_SIZE


@pytest.mark.parametrize("d", [2, 3])
def test_thread_count_does_not_change_a_graph_with_several_chunks(d):
    def sample_edges(workers):
        return nxh.arrays.dpso(70_000, 2, 0.4, 0.3, d, seed=1, workers=workers).edges

    assert 2 * CHUNK_SIZE < 70_000
    assert np.array_equal(sample_edges(1), sample_edges(4))
