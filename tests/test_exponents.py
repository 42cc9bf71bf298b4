"""Conversion between popularity fading and the degree exponent."""

import math

import pytest

import nx_hyperbolic as nxh


@pytest.mark.parametrize("d", range(2, 12))
def test_minimum_exponent_converts_back_to_beta_one(d):
    assert 1 - 1e-12 < nxh.beta_from_gamma(nxh.degree_exponent(1, d), d) <= 1


@pytest.mark.parametrize(
    ("function", "argument", "message"),
    [
        (nxh.degree_exponent, 2.5, "popularity fading"),
        (nxh.beta_from_gamma, 1.9, "at least.*higher d"),
        (nxh.beta_from_gamma, math.nan, "gamma"),
    ],
)
def test_invalid_arguments_raise(function, argument, message):
    with pytest.raises(nxh.ParameterError, match=message):
        function(argument)
