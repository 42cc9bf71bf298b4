"""Every public function converts a modified `HyperbolicNetwork` correctly, or rejects it."""

import copy
import dataclasses
import inspect

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import sparse

import nx_hyperbolic as nxh

NODE_COUNT = 40
COORDINATE_FIELDS = {"radius", "directions"}


def draw_positions(network):
    ax = nxh.draw_hyperbolic(network, ax=Figure().subplots())
    return [np.asarray(ax.collections[-1].get_offsets()), len(ax.collections[-2].get_segments())]


def convert_to_lists(network):
    G = network.to_networkx()
    return [sorted(G.edges), *nxh.coordinates(G), list(dict(G.nodes(data="community")).values())]


# Each public function that takes a network, with the fields that it reads.
FUNCTIONS = {
    "community_mixing": (nxh.community_mixing, {"edges", "community"}),
    "community_partition": (
        lambda G: [sorted(members) for members in nxh.community_partition(G)],
        {"community"},
    ),
    "connectance": (lambda G: nxh.connectance(G, 7).links, COORDINATE_FIELDS | {"edges"}),
    "coordinates": (nxh.coordinates, COORDINATE_FIELDS),
    "distance_correlation": (
        lambda G: nxh.distance_correlation(G, make_network()),
        COORDINATE_FIELDS,
    ),
    "distance_matrix": (nxh.distance_matrix, COORDINATE_FIELDS),
    "draw_hyperbolic": (draw_positions, COORDINATE_FIELDS | {"edges", "community"}),
    "energy": (lambda G: nxh.holonomy.energy(G, J=0.5, R=7), COORDINATE_FIELDS | {"edges"}),
    "estimate_coupling": (
        lambda G: nxh.holonomy.estimate_coupling(G, 1).J,
        COORDINATE_FIELDS | {"edges"},
    ),
    "estimate_dimension": (lambda G: nxh.estimate_dimension(G, [2], 1).scores[2], {"edges"}),
    "extend_embedding": (
        lambda H: nxh.coordinates(nxh.extend_embedding(H, nx.empty_graph(NODE_COUNT))),
        COORDINATE_FIELDS,
    ),
    "fit_dpso": (lambda G: nxh.fit_dpso(G, seed=1, gamma=3).target, {"edges"}),
    "greedy_routing": (nxh.greedy_routing, COORDINATE_FIELDS | {"edges"}),
    "hyperbolic_distance": (
        lambda G: [nxh.hyperbolic_distance(G, 0, node) for node in range(NODE_COUNT)],
        COORDINATE_FIELDS,
    ),
    "hyperbolic_layout": (lambda G: list(nxh.hyperbolic_layout(G).values()), COORDINATE_FIELDS),
    "log_loss": (nxh.log_loss, COORDINATE_FIELDS | {"edges"}),
    "mean_average_precision": (nxh.mean_average_precision, COORDINATE_FIELDS | {"edges"}),
    "mean_field": (
        lambda G: nxh.holonomy.mean_field(G, T=0.5, J=0.1, R=7),
        COORDINATE_FIELDS | {"edges"},
    ),
    "pair_distances": (lambda G: nxh.pair_distances(G, [(0, 1), (5, 9)]), COORDINATE_FIELDS),
    "predict_links": (lambda G: nxh.predict_links(G, 5), COORDINATE_FIELDS | {"edges"}),
    "radii_from_degrees": (lambda G: list(nxh.radii_from_degrees(G, 2.5).values()), {"edges"}),
    "to_networkx": (convert_to_lists, COORDINATE_FIELDS | {"edges", "community"}),
    "to_scipy_sparse_array": (lambda G: G.to_scipy_sparse_array().toarray(), {"edges"}),
    "twin_graph": (lambda G: len(nxh.twin_graph(G, seed=1).radius), COORDINATE_FIELDS | {"edges"}),
}
# These run simulations, so they get one valid network instead of one for each example.
SLOW_FUNCTIONS = {"estimate_dimension", "fit_dpso", "twin_graph"}


def make_network():
    return nxh.arrays.npso(NODE_COUNT, 3, 0.6, 0.3, 3, seed=1)


def assert_results_match(actual, expected):
    if isinstance(expected, list | tuple):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_results_match(actual_item, expected_item)
    else:
        np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


@pytest.fixture(scope="module")
def expected_results():
    return {name: function(make_network()) for name, (function, _) in FUNCTIONS.items()}


def test_every_function_on_a_network_is_listed():
    public = [getattr(module, name) for module in (nxh, nxh.holonomy) for name in module.__all__]
    parameters = {
        function.__name__: inspect.signature(function).parameters
        for function in filter(inspect.isfunction, public)
    }
    names = {
        name
        for name, function_parameters in parameters.items()
        for key in function_parameters.keys() & {"G", "H"}
        if "Network" in str(function_parameters[key].annotation)
    }
    assert names == FUNCTIONS.keys() - {"to_networkx", "to_scipy_sparse_array"}


@st.composite
def draw_invalid_network(draw):
    network = make_network()
    field = draw(st.sampled_from(["radius", "directions", "edges", "community"]))
    values = getattr(network, field)
    replacements = [values[..., None], values.ravel()[0], [[1, 2]] * (NODE_COUNT - 1) + [[3]]]
    replacements.append(np.ma.masked_equal(values, values.ravel()[0]))
    if field != "community":
        replacements += [None, values.astype(str), values.astype(complex)]
    if values.ndim == 2:
        replacements += [values.T, values[:, :1], values.ravel()]
    if field == "edges":
        replacements += [values + 1, values - 1, values + 0.5, values.astype("u8") + 2**63]
    elif field != "radius":
        replacements.append(values[:-1])
    if field == "community" or draw(st.booleans()):
        replacement = draw(st.sampled_from(replacements))
        return field, dataclasses.replace(network, **{field: replacement})
    invalid_values = {
        "radius": [np.nan, np.inf, -1.0],
        "directions": [np.nan, -np.inf, 0.0],
        "edges": [-1, NODE_COUNT, 10**8, 2**32, -(2**63)],
    }
    values[draw(st.integers(0, len(values) - 1))] = draw(st.sampled_from(invalid_values[field]))
    return field, network


@settings(max_examples=80)
@given(draw_invalid_network())
def test_invalid_field_raises_or_is_not_read(expected_results, case):
    field, network = case
    for name, (function, fields_read) in FUNCTIONS.items():
        if field in fields_read:
            with pytest.raises(nxh.ParameterError, match=field):
                function(network)
        elif name not in SLOW_FUNCTIONS and field != "radius":
            assert_results_match(function(network), expected_results[name])


EQUIVALENT_FORMS = [
    ("radius", lambda values: values.astype("f4")),
    ("radius", lambda values: values.astype(">f8")),
    ("radius", lambda values: values.repeat(2)[::2]),
    ("radius", lambda values: values.tolist()),
    ("directions", lambda values: values.astype("f4")),
    ("directions", lambda values: values * np.arange(1, NODE_COUNT + 1)[:, None]),
    ("directions", np.asfortranarray),
    ("edges", lambda values: values.astype("u1")),
    ("edges", lambda values: values.astype(float)),
    ("edges", lambda values: values[:, ::-1]),
    ("edges", lambda values: np.concatenate((values, values[:, ::-1]))),
    ("community", lambda values: values.tolist()),
    ("params", lambda params: {}),
]


@pytest.mark.parametrize(("field", "convert"), EQUIVALENT_FORMS)
def test_equivalent_field_gives_the_same_results(expected_results, field, convert):
    network = make_network()
    network = dataclasses.replace(network, **{field: convert(getattr(network, field))})
    original = copy.deepcopy(getattr(network, field))
    for name in FUNCTIONS.keys() - SLOW_FUNCTIONS:
        assert_results_match(FUNCTIONS[name][0](network), expected_results[name])
    np.testing.assert_equal(getattr(network, field), original)


def test_simulations_accept_converted_fields(expected_results):
    network = make_network()
    network = dataclasses.replace(
        network,
        radius=network.radius.astype("f4"),
        directions=network.directions.astype("f4"),
        edges=np.concatenate((network.edges, network.edges[:, ::-1])).astype("u1"),
    )
    for name in SLOW_FUNCTIONS:
        assert_results_match(FUNCTIONS[name][0](network), expected_results[name])


def test_float32_coordinates_keep_the_scores():
    network = nxh.arrays.random_hyperbolic(300, 10, 2.5, 0.3, seed=1)
    rounded = dataclasses.replace(
        network, radius=network.radius.astype("f4"), directions=network.directions.astype("f4")
    )
    expected = nxh.mean_average_precision(network)
    assert nxh.mean_average_precision(rounded) == pytest.approx(expected, abs=1e-3)
    assert expected > 0.8
    assert nxh.log_loss(rounded) == pytest.approx(nxh.log_loss(network), rel=1e-4)


def test_edited_directions_override_the_given_angles():
    angles = np.linspace(0.1, 6, 20)
    network = nxh.arrays.pso(20, 2, 0.5, 0, directions=angles)
    network.directions[3] = 0, 1
    angles[3] = np.pi / 2
    assert [theta for _, theta in network.to_networkx().nodes(data="theta")] == angles.tolist()
    distance = nxh.distance_matrix(network.to_networkx())[3, 4]
    assert nxh.hyperbolic_distance(network, 3, 4) == pytest.approx(distance)


def test_self_loop_matches_networkx():
    network = make_network()
    network.edges[0] = 5, 5
    expected = nx.to_scipy_sparse_array(network.to_networkx())
    assert (network.to_scipy_sparse_array() != expected).nnz == 0


@pytest.mark.parametrize("side", [2, np.nan, "left"])
def test_invalid_side_raises(side):
    network = dataclasses.replace(make_network(), bipartite=[side] * NODE_COUNT)
    with pytest.raises(nxh.ParameterError, match="bipartite must be 0 or 1"):
        network.to_networkx()


@pytest.mark.parametrize("size", [10**9, 10**10])
def test_embed_checks_the_size_before_allocating(size, monkeypatch):
    matrix = sparse.coo_array((size, size))
    monkeypatch.delattr(sparse, "csr_array")
    with pytest.raises(nxh.ParameterError, match="nodes"):
        nxh.arrays.embed(matrix)


@pytest.mark.parametrize(("layout", "indices"), [("csr", "indices"), ("coo", "col")])
def test_embed_rejects_indices_out_of_range(layout, indices):
    matrix = make_network().to_scipy_sparse_array().asformat(layout)
    getattr(matrix, indices)[0] = 10**8
    with pytest.raises(nxh.ParameterError, match="valid sparse matrix"):
        nxh.arrays.embed(matrix)
