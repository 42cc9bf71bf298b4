"""The division of the nodes into epochs."""

import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._sampler import epochs


@pytest.mark.parametrize(("model", "shape"), [("dpso", 0.5), ("random_hyperbolic", 2.5)])
def test_large_epochs_give_the_same_edges_at_zero_temperature(model, shape, monkeypatch):
    def sample_edge_keys(*parts):
        generator = getattr(nxh.arrays, model)
        edges = [generator(20_000, 4, shape, 0, seed=1, part=part).edges for part in parts]
        return np.sort(np.concatenate(edges) @ [20_000, 1])

    expected = sample_edge_keys(None)
    monkeypatch.setattr(epochs, "_LARGE_TREE_SIZE", 2000)
    assert np.array_equal(sample_edge_keys(None), expected)
    assert np.array_equal(sample_edge_keys((0, 2), (1, 2)), expected)
