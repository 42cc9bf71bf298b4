"""Non-uniform directions, of the kinds that users pass to the growing models."""

import numpy as np

from tests.oracles import sample_unit_vectors

KINDS = "uniform", "half", "arc", "clusters", "mixed", "skewed", "drifting", "sorted", "subspace"
REPEATED_KINDS = "repeated", "identical"


def make_directions(kind, n, d, seed=0):
    """Return n unit vectors in d dimensions, with the distribution named by ``kind``."""
    vectors, rng = sample_unit_vectors(n, d, seed), np.random.default_rng(seed + 1)
    centers = sample_unit_vectors(5, d, seed + 2)[rng.integers(5, size=n)]
    match kind:
        case "half":
            vectors[:, 0] = np.abs(vectors[:, 0])
        case "arc":  # a cap of diameter 0.1
            vectors[:, 1:] = rng.random((n, 1)) ** (1 / (d - 1)) * sample_unit_vectors(
                n, d - 1, seed
            )
            vectors[:, 0] = 20
        case "clusters":
            vectors = centers + 0.01 * rng.standard_normal((n, d))
        case "mixed":  # tight clusters on a uniform background
            clusters = centers + 0.001 * rng.standard_normal((n, d))
            vectors = np.where(rng.random((n, 1)) < 0.5, vectors, clusters)
        case "skewed":
            vectors[:, 0] += 0.9
        case "drifting":  # a cluster whose center turns by one radian as the network grows
            angle = np.linspace(0, 1, n)
            vectors = 0.2 * rng.standard_normal((n, d))
            vectors[:, :2] += np.column_stack((np.cos(angle), np.sin(angle)))
        case "sorted":
            vectors = vectors[np.argsort(np.arctan2(vectors[:, 1], vectors[:, 0]))]
        case "subspace":  # the equator, for d > 2
            vectors[:, max(d - 1, 2) :] = 0
        case "repeated":
            vectors = sample_unit_vectors(50, d, seed)[rng.integers(50, size=n)]
        case "identical":
            vectors[:] = vectors[0]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
