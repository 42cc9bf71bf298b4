"""Compare observed edge frequencies with the expected connection probabilities."""

import numpy as np
from scipy import stats

# The approximate probability that one comparison rejects a correct sampler.
FALSE_ALARM_PROBABILITY = 1e-6


def assert_classes_agree(counts, probability, trials, classes, description):
    """Assert that each class of pairs, and all classes jointly, have the expected edge count.

    Edges are independent or negatively correlated, so the binomial variance is an upper bound.
    """
    observed = np.bincount(classes, counts)
    expected = trials * np.bincount(classes, probability)
    variance = trials * np.bincount(classes, probability * (1 - probability))
    is_large = variance > 25
    z = (observed - expected)[is_large] / np.sqrt(variance[is_large])
    if is_large.any():
        assert np.abs(z).max() < stats.norm.isf(FALSE_ALARM_PROBABILITY / len(z)) + 0.5, description
        assert z @ z < stats.chi2.isf(FALSE_ALARM_PROBABILITY, len(z)) * 1.05, description
    remainder = (observed - expected)[~is_large].sum()
    assert abs(remainder) < 5 * np.sqrt(variance[~is_large].sum()) + 3, description


def assert_frequencies(counts, probability, trials, older, newer, min_rare_edge_count=0):
    """Check single pairs, pairs of similar probability, and improbable edges by either node."""
    probability = np.clip(probability, 0, 1)
    assert not counts[probability < 1e-13].any()
    assert (counts[probability > 1 - 1e-11] == trials).all()
    assert_classes_agree(counts, probability, trials, np.arange(len(counts)), "single pairs")
    probability_class = np.floor(-np.log2(np.maximum(probability, 1e-13))).astype(int)
    assert_classes_agree(
        counts, probability, trials, probability_class, "pairs of similar probability"
    )
    is_rare = probability < 1e-3
    assert counts[is_rare].sum() >= min_rare_edge_count
    for description, classes in {
        "improbable edges": 0 * older,
        "improbable edges by older node": older,
        "improbable edges by age": (3 * np.log(older + 1)).astype(int),
        "improbable edges by newer node": newer,
    }.items():
        assert_classes_agree(
            counts[is_rare], probability[is_rare], trials, classes[is_rare], description
        )


def count_pair_occurrences(runs, older, newer):
    """Count the occurrences in ``runs`` of each pair, sorted by newer and then by older node."""
    pairs = newer.astype(np.int64) << 32 | older
    observed = np.concatenate([edges[:, 1] << 32 | edges[:, 0] for edges in runs])
    observed, multiplicity = np.unique(observed, return_counts=True)
    index = np.minimum(np.searchsorted(pairs, observed), len(pairs) - 1)
    is_listed = pairs[index] == observed
    counts = np.zeros(len(pairs))
    counts[index[is_listed]] = multiplicity[is_listed]
    return counts
