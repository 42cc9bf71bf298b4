"""Running blocks: buffer overflow and reuse, interrupts, and extreme radii."""

import _thread
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._sampler import edges as edge_sampling
from nx_hyperbolic._sampler.edges import sample_fixed_degree_edges
from nx_hyperbolic._sampler.state import ScratchCache
from nx_hyperbolic._sampler.weighted_sampling import (
    EDGE_BUFFER_OVERFLOW,
    SCRATCH_OVERFLOW,
    sample_block,
)


@pytest.mark.parametrize(("model", "shape"), [("dpso", 0.5), ("random_hyperbolic", 2.5)])
def test_buffer_overflow_does_not_change_the_graph(model, shape, monkeypatch):
    def sample_edges():
        return getattr(nxh.arrays, model)(5000, 6, shape, 0.7, seed=1, part=(0, 1)).edges

    def sample_and_record_status(*arguments):
        statuses.append(status := sample_block(*arguments))
        return status

    expected, statuses = sample_edges(), []
    monkeypatch.setattr(edge_sampling, "_LOW_D_CAPACITY", 128)
    monkeypatch.setattr(edge_sampling, "_EDGE_CAPACITY_FACTOR", 0.01)
    monkeypatch.setattr(edge_sampling, "sample_block", sample_and_record_status)
    assert np.array_equal(sample_edges(), expected)
    assert SCRATCH_OVERFLOW in statuses
    assert EDGE_BUFFER_OVERFLOW in statuses


def test_earlier_and_concurrent_calls_do_not_change_a_graph(monkeypatch):
    def sample_edges(case):
        model, shape, T = case
        return getattr(nxh.arrays, model)(100, 3, shape, T, seed=1).edges.tolist()

    models = ("dpso", 0.5), ("random_hyperbolic", 2.5)
    cases, expected = [(*model, T) for model in models for T in (0, 0.01, 0.5, 2)], []
    for case in cases:
        monkeypatch.setattr(edge_sampling, "_LOW_D_SCRATCH_CACHE", ScratchCache())
        expected.append(sample_edges(case))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(sample_edges, 5 * cases)) == 5 * expected


def test_repeated_samples_equal_samples_with_new_trees():
    network = nxh.arrays.random_hyperbolic(3000, 6, 2.5, 0.5, seed=1)
    nodes = np.sort(network.radius), network.directions
    with ExecutionContext(1, 1, False).start_execution(0) as context:
        sampler = edge_sampling.RepeatedEdgeSampler(*nodes, 0.5, 9000, context)
        for cutoff in (15.0, 13.0, 16.0):
            actual = np.concatenate(list(sampler.sample_edge_blocks(cutoff, 0, math.inf)))
            expected = edge_sampling.sample_independent_edges(*nodes, cutoff, 0.5, 9000, context)
            assert np.array_equal(actual, np.concatenate(list(expected)))
        other_sample = np.concatenate(list(sampler.sample_edge_blocks(16.0, 1, math.inf)))
        assert not np.array_equal(other_sample, actual)
        with pytest.raises(edge_sampling.EdgeLimitError):
            list(sampler.sample_edge_blocks(16.0, 0, 100))


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.usefixtures("interruptible")
def test_an_interrupt_stops_the_call_and_its_threads(workers, monkeypatch):
    calling_threads = []

    def interrupt_third_block(*arguments):
        calling_threads.append(threading.current_thread())
        if len(calling_threads) == 3:
            _thread.interrupt_main()
        return sample_block(*arguments)

    monkeypatch.setattr(edge_sampling, "sample_block", interrupt_third_block)
    existing_graph = nxh.pso_graph(5, 1, 1, 0)
    calling_threads.clear()
    with pytest.raises(KeyboardInterrupt):
        nxh.dpso_graph(200_000, 5, 0.1, 0.1, 6, workers=workers, create_using=existing_graph)
    for thread in set(calling_threads):
        thread.join(60)
        assert not thread.is_alive()
    assert len(calling_threads) < 20
    assert len(existing_graph) == 5


def test_radii_just_below_the_maximum_give_all_edges():
    f = 319.9 / math.log(500)
    assert nxh.fpso_graph(500, 3, 0.5, 2, f, seed=1).number_of_edges() == 1494


@pytest.mark.parametrize(
    ("radius", "out_degree", "message"),
    [([1.0, 3.0, 2.0], 1, "ascending"), ([1.0, 2.0, 3.0], 2, "out-degree")],
)
def test_fixed_degree_sampler_checks_its_preconditions(radius, out_degree, message):
    directions, offsets = np.eye(3), np.array([0, 0, out_degree])
    with pytest.raises(ValueError, match=message):
        sample_fixed_degree_edges(
            np.array(radius), directions, np.zeros(3), offsets, 0, 0, ExecutionContext(0, 1, False)
        )
