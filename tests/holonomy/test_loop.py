"""The loop and its elementary holonomy."""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nx_hyperbolic as nxh
from nx_hyperbolic.holonomy import associator, elementary_holonomy, inverse, product

HOLONOMY_FORMS = "radial", "geodesic"
points = st.complex_numbers(max_magnitude=0.95)


def make_triple_strategy(min_value, max_value):
    return st.tuples(*[st.floats(min_value, max_value)] * 3).map(np.array)


def approx_absolute(expected, tolerance=1e-11):
    return pytest.approx(expected, rel=0, abs=tolerance)


@given(points, points, points)
def test_loop_identities(a, b, c):
    assert product(a, 0) == approx_absolute(a)
    assert product(0, a) == approx_absolute(a)
    assert product(a, inverse(a)) == approx_absolute(0)
    assert product(a, inverse(a, b)) == approx_absolute(b)
    assert inverse(a, product(a, b)) == approx_absolute(b)
    assert abs(associator(a, b)) == approx_absolute(1)
    assert product(a, b) == approx_absolute(associator(a, b) * product(b, a))
    assert product(a, product(b, c)) == approx_absolute(
        product(product(a, b), associator(a, b) * c)
    )


@given(make_triple_strategy(0, 4), make_triple_strategy(-7, 7))
def test_geodesic_holonomy_is_an_associator(r, phi):
    z = np.exp(1j * phi) * np.tanh(r / 2)
    u, v = inverse(z[0], z[1:])
    assert elementary_holonomy(r, phi, "geodesic") == approx_absolute(associator(u, inverse(u, v)))


@given(make_triple_strategy(0, 6), make_triple_strategy(-7, 7), st.sampled_from([0.5, 1, 2]))
def test_geodesic_holonomy_measures_area(r, phi, zeta):
    # On the hyperboloid, tan(A / 2) = det(x, y, z) / (1 + the cosh of each side).
    x = np.column_stack((np.cosh(r), np.sinh(r) * np.cos(phi), np.sinh(r) * np.sin(phi)))
    cosh = x @ np.diag([1, -1, -1]) @ x.T
    area = 2 * math.atan2(np.linalg.det(x), 1 + cosh[0, 1] + cosh[1, 2] + cosh[2, 0])
    h = elementary_holonomy(r / zeta, phi, "geodesic", zeta=zeta)
    assert h == approx_absolute(np.exp(-1j * area), 1e-9)


@pytest.mark.parametrize("form", HOLONOMY_FORMS)
@given(make_triple_strategy(0, 320), make_triple_strategy(-7, 7), st.booleans())
def test_holonomy_equals_its_definition_at_any_radius(form, r, phi, nearby):
    if nearby:
        r = np.maximum(r[0] - r / 100, 0)
        phi = phi * math.exp(-r[0])
    with mpmath.workdps(400):
        radius, angle = ([mpmath.mpf(x) for x in row] for row in (r, phi))
        if form == "radial":
            z = [
                mpmath.expj(b - angle[0]) * mpmath.tanh((a - radius[0]) / 2)
                for a, b in zip(radius, angle, strict=True)
            ]
        else:
            z = [mpmath.expj(b) * mpmath.tanh(a / 2) for a, b in zip(radius, angle, strict=True)]
            z = [(w - z[0]) / (1 - z[0].conjugate() * w) for w in z]
        expected = complex((1 - z[1].conjugate() * z[2]) / (1 - z[1] * z[2].conjugate()))
    assert elementary_holonomy(r, phi, form) == approx_absolute(expected)
    swap = [0, 2, 1]
    assert elementary_holonomy(r[swap], phi[swap], form) == approx_absolute(expected.conjugate())


def test_holonomy_matches_reference_values():
    r = [(1, 2, 3), (2, 1, 3), (5, 20, 22), (38, 40, 39), (10, 40, 39)]
    phi = [(0, 1, 2), (0, 1, 2), (0, 0.1, 0.3), (0, 1e-16, 3e-16), (0, 1e-12, 3e-12)]
    radial = [0.764088802747, 0.949401222405, -0.980065202457, 1.0, -0.784019167736]
    geodesic = [0.003976335752, 0.797161306475, -0.984097285282, -0.545132686038, -0.9999999995]
    assert elementary_holonomy(r, phi).real == approx_absolute(radial, 1e-12)
    h = elementary_holonomy(r, phi, "geodesic")
    assert h.real == approx_absolute(geodesic, 1e-12)
    assert -np.angle(h[0]) == approx_absolute(1.56681998056)


def test_angular_average_of_the_radial_form():
    phi = np.column_stack((np.zeros(200), np.ones(200), np.arange(200) * math.tau / 200))
    mean = elementary_holonomy([1, 2, 3], phi).real.mean()
    assert mean == approx_absolute(0.876134205714, 1e-12)
    assert mean == approx_absolute(1 - (math.tanh(0.5) * math.tanh(1)) ** 2)


def test_shapes_broadcast():
    assert product(np.zeros((4, 1)), np.zeros(5)).shape == (4, 5)
    assert elementary_holonomy(np.ones((4, 1, 3)), np.ones((5, 3))).shape == (4, 5)
    assert elementary_holonomy(np.ones((0, 3)), [0, 1, 2]).shape == (0,)
    many = elementary_holonomy(np.tile([1, 2, 3], (40_000, 1)), [0, 1, 2])
    assert (many == elementary_holonomy([1, 2, 3], [0, 1, 2])).all()


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (product, (1, 0), "a must be inside the unit disk"),
        (inverse, (0, [0, math.nan]), r"b\[1\]=\(nan"),
        (associator, ("0.1", 0), "a must be an array of complex"),
        (product, ([0, 0], [0, 0, 0]), "must broadcast"),
        (elementary_holonomy, ([1, 2], [0, 1]), "length 3"),
        (elementary_holonomy, ([1, -2, 3], [0, 1, 2]), r"radii\[1\]=-2"),
        (elementary_holonomy, ([1, 2, 321], [0, 1, 2]), "320"),
        (elementary_holonomy, ([1, 2, 3], [0, 1, math.inf]), "angles must be finite"),
        (elementary_holonomy, ([1, 2, 3], [0, 1, 2], "true"), "'radial', 'geodesic'"),
    ],
)
def test_invalid_arguments_raise(function, arguments, message):
    with pytest.raises(nxh.ParameterError, match=message):
        function(*arguments)
