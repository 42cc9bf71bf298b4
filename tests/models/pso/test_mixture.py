"""nPSO's communities."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

import nx_hyperbolic as nxh
from nx_hyperbolic._models.pso.means import spread_means
from nx_hyperbolic._models.pso.mixture import check_mixture


def generate_npso(n, communities, d, **mixture):
    return nxh.arrays.npso(n, 1, 1, 0, communities, d, seed=1, **mixture)


@pytest.mark.parametrize("d", [2, 3, 6])
@pytest.mark.parametrize("concentration", [0, 1e-9, 3, 1e8])
def test_directions_follow_von_mises_fisher_with_means_on_the_axes(d, concentration):
    means = np.concatenate((np.eye(d), -np.eye(d)))
    network = generate_npso(20_000, 2 * d, d, means=means, concentration=concentration)
    offset = network.directions - means[network.community]
    angle = 2 * np.arcsin(np.linalg.norm(offset, axis=1) / 2)
    grid = np.linspace(0, min(math.pi, 12 / math.sqrt(concentration + 1)), 5001)
    density = np.sin(grid) ** (d - 2) * np.exp(-2 * concentration * np.sin(grid / 2) ** 2)
    cdf = integrate.cumulative_trapezoid(density, grid, initial=0)
    assert stats.kstest(angle, lambda x: np.interp(x, grid, cdf / cdf[-1])).pvalue > 1e-3
    transverse = network.directions[network.community == 0, 1:]
    assert stats.binomtest(int((transverse > 0).sum()), transverse.size).pvalue > 1e-3


def test_weights_and_concentrations_belong_to_their_communities():
    network = generate_npso(
        30_000, 3, 3, means=5 * np.eye(3), weights=[2, 0, 6], concentration=[50, 1, 500]
    )
    assert np.bincount(network.community) / 30_000 == pytest.approx([0.25, 0, 0.75], abs=0.01)
    for k, kappa in ((0, 50), (2, 500)):
        assert 1 - network.directions[network.community == k, k].mean() == pytest.approx(
            1 / kappa, rel=0.04
        )


def test_nearest_labels_select_the_nearest_mean():
    by_component, nearest = (
        generate_npso(3000, 4, 3, concentration=3, labels=kind) for kind in ("component", "nearest")
    )
    assert np.array_equal(by_component.directions, nearest.directions)
    assert np.array_equal(
        nearest.community, (nearest.directions @ spread_means(4, 3).T).argmax(axis=1)
    )
    assert (by_component.community != nearest.community).mean() > 0.1


def test_components_of_given_directions_follow_the_posterior():
    network = generate_npso(
        20_000, 2, 2, means=[0, 2], concentration=[1, 4], weights=[1, 2], directions=np.ones(20_000)
    )
    first, second = stats.vonmises(1, 0).pdf(1), 2 * stats.vonmises(4, 2).pdf(1)
    assert network.community.mean() == pytest.approx(second / (first + second), abs=0.012)


@pytest.mark.parametrize("d", [2, 3, 10])
@pytest.mark.parametrize("concentration", [1e-3, 14.6, 1e8])
def test_log_density_matches_scipy(d, concentration):
    network = generate_npso(50, 1, d, concentration=concentration)
    distribution = stats.vonmises_fisher(np.eye(d)[0], concentration)
    area = math.log(2) + d / 2 * math.log(math.pi) - math.lgamma(d / 2)
    mixture = check_mixture(1, d, None, concentration, None, "nearest")
    (actual,) = mixture._iter_log_densities(network.directions)
    np.testing.assert_allclose(
        actual[:, 0], distribution.logpdf(network.directions) + area, atol=1e-6
    )


@pytest.mark.parametrize(
    ("count", "d", "spacing"), [(1, 3, math.pi), (6, 3, math.pi / 2), (8, 2, math.pi / 4)]
)
def test_default_concentration_follows_the_spacing_of_the_means(count, d, spacing):
    assert generate_npso(5, count, d).params["concentration"] == pytest.approx(36 / spacing**2)


def test_communities_have_the_exact_sizes_given():
    sizes = [400, *range(1, 50), 375]
    network = generate_npso(2000, sizes, 3, concentration=1e6)
    assert np.bincount(network.community).tolist() == sizes
    assert network.params["communities"] == 51
    assert np.abs(network.directions - spread_means(51, 3)[network.community]).max() < 0.01
    # Every community is spread evenly over the order of birth.
    assert stats.kstest(np.flatnonzero(network.community == 0) / 2000, "uniform").pvalue > 1e-3


@pytest.mark.parametrize(
    ("sizes", "options", "message"),
    [
        ([4, 5], {}, "add up to n=10; got 9"),
        ([], {}, "add up to n=10"),
        ([10, 0], {}, "a size in communities"),
        ([4.5, 5.5], {}, "a size in communities"),
        ({4: 5, 6: 5}, {}, "a list of sizes"),
        ([4, 6], {"weights": [1, 2]}, "weights must be None"),
        ([4, 6], {"directions": np.ones(10)}, "directions must be None"),
        ([4, 6], {"labels": "nearest"}, "labels must be 'component'"),
    ],
)
def test_invalid_or_conflicting_sizes_raise(sizes, options, message):
    with pytest.raises(nxh.ParameterError, match=message):
        generate_npso(10, sizes, 2, **options)
