"""Sorted uniform variates and their labels."""

import math

import numpy as np
from scipy import stats

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._models.static.quantiles import sample_sorted_quantiles


def sample_by_label(n, seed):
    with ExecutionContext(seed, 1, False).start_execution(0) as context:
        quantiles, labels = sample_sorted_quantiles(n, context)
    assert (np.diff(quantiles) >= 0).all()
    assert sorted(labels) == list(range(n))
    return quantiles[labels.argsort()]


def test_a_few_labeled_quantiles_are_independent_and_uniform():
    samples = np.array([sample_by_label(4, seed) for seed in range(4000)])
    cell_counts = np.histogramdd(samples, 3, [(0, 1)] * 4)[0]
    assert stats.chisquare(cell_counts.ravel()).pvalue > 1e-3
    order_counts = np.unique(samples.argsort(), axis=0, return_counts=True)[1]
    assert len(order_counts) == math.factorial(4)
    assert stats.chisquare(order_counts).pvalue > 1e-3


def test_many_quantiles_are_independent_of_their_labels_and_of_each_other():
    values = sample_by_label(50_003, 1)
    assert stats.kstest(values, "uniform").pvalue > 1e-3
    for other in np.linspace(0, 1, len(values)), np.roll(values, 1), np.roll(values, 64):
        assert stats.chisquare(np.histogram2d(values, other, 16)[0].ravel()).pvalue > 1e-3
