"""The reproducible replacements of NumPy's and SciPy's functions are accurate."""

import numpy as np
import pytest
from scipy.special import betainc, betaln, expit

from nx_hyperbolic._models.static.incomplete_beta import compute_cap_fraction
from nx_hyperbolic._numerics import reproducible_math

MAGNITUDES = np.geomspace(1e-100, 600, 10_001)
SIGNED_VALUES = np.concatenate((-MAGNITUDES, [0.0], MAGNITUDES, np.linspace(-5, 5, 1001)))


@pytest.mark.parametrize(
    ("function", "reference", "x"),
    [
        (
            reproducible_math.log,
            np.log,
            np.concatenate((MAGNITUDES, 1 + MAGNITUDES, 1 / MAGNITUDES)),
        ),
        (reproducible_math.log1p, np.log1p, SIGNED_VALUES[SIGNED_VALUES > -1]),
        (reproducible_math.exp, np.exp, SIGNED_VALUES),
        (reproducible_math.expm1, np.expm1, SIGNED_VALUES),
        (reproducible_math.sinh, np.sinh, SIGNED_VALUES),
        (reproducible_math.arcsinh, np.arcsinh, np.concatenate((MAGNITUDES, 1 / MAGNITUDES))),
        (reproducible_math.logistic, expit, SIGNED_VALUES),
    ],
)
def test_function_matches_reference_on_arrays_and_scalars(function, reference, x):
    np.testing.assert_allclose(function(x), reference(x), rtol=1.5e-15)
    assert function(float(x[77])) == function(x)[77]
    assert np.array_equal(function(x[:60].reshape(6, 10).T), function(x)[:60].reshape(6, 10).T)
    assert function(x[:0]).shape == (0,)


@pytest.mark.parametrize("a", [1e-12, 0.5, 1, 11.9, 12, 300])
@pytest.mark.parametrize("b", [0.5, 1.5, 40])
def test_log_beta_matches_scipy(a, b):
    assert reproducible_math.log_beta(a, b) == pytest.approx(betaln(a, b), abs=1e-12)


@pytest.mark.parametrize(("d", "tolerance"), [(2, 1e-6), (3, 1e-6), (10, 1e-5), (10_000, 2e-3)])
def test_cap_fraction_matches_incomplete_beta(d, tolerance):
    x = np.concatenate((np.geomspace(1e-200, 1, 500), np.linspace(0, 1, 3001)))
    expected = betainc((d - 1) / 2, (d - 1) / 2, x)
    np.testing.assert_allclose(compute_cap_fraction(x, d), expected, rtol=tolerance, atol=1e-280)
