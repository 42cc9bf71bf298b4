"""The contract that every generator must satisfy."""

import dataclasses
import gc
import inspect
import math
import multiprocessing
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._core import checks
from nx_hyperbolic.strategies import MODELS
from tests.model_cases import (
    ARGUMENTS,
    GROWING_MODELS,
    are_graphs_identical,
    make_graph,
    make_network,
    parametrize_models,
)
from tests.oracles import make_edge_set, sample_unit_vectors


@pytest.mark.parametrize("model", GROWING_MODELS)
def test_growing_model_has_exact_edge_count(model):
    fixed_arguments = {"L": 0} if model == "epso" else {}
    for n, m, T, edge_count in [
        (200, 3, 0.2, 594),
        (200, 3, 0, 594),
        (0, 3, 0.2, 0),
        (1, 3, 0.2, 0),
        (6, 6, 0.2, 15),
        (6, 10**30, 0, 15),
        (5, 3, 0.2, 9),
        (300, 297, 0.3, 44_847),
    ]:
        G = make_graph(model, n=n, m=m, T=T, **fixed_arguments)
        assert (len(G), G.number_of_edges(), nx.number_of_selfloops(G)) == (n, edge_count, 0)
    newer_nodes = make_network(model, **fixed_arguments).edges[:, 1]
    assert newer_nodes.tolist() == [node for node in range(200) for _ in range(min(node, 3))]


@parametrize_models
def test_array_generator_matches_graph_generator(model):
    network, G = make_network(model), make_graph(model)
    assert are_graphs_identical(network.to_networkx(), G)
    assert make_edge_set(network.edges) == set(G.edges)
    assert (network.to_scipy_sparse_array() != nx.to_scipy_sparse_array(G)).nnz == 0
    radii, directions = nxh.coordinates(G)
    assert np.array_equal(radii, network.radius)
    np.testing.assert_allclose(directions, network.directions, atol=1e-15)
    assert are_graphs_identical(pickle.loads(pickle.dumps(network)).to_networkx(), G)
    with pytest.raises(dataclasses.FrozenInstanceError):
        network.edges = None
    array_parameters = inspect.signature(getattr(nxh.arrays, model)).parameters
    graph_parameters = inspect.signature(getattr(nxh, f"{model}_graph")).parameters
    interface_parameters = {"distance_name", "pos_name", "create_using", "part"}
    assert [p for p in array_parameters.values() if p.name not in interface_parameters] == [
        p for p in graph_parameters.values() if p.name not in interface_parameters
    ]


@parametrize_models
def test_every_seed_type_is_reproducible(model):
    def generate_edges(seed):
        return make_network(model, seed=seed).edges.tolist()

    assert (
        generate_edges(7)
        == generate_edges(np.int32(7))
        == generate_edges(random.Random(7))
        != generate_edges(8)
    )
    for factory in (random.Random, np.random.RandomState, np.random.default_rng):
        random_state = factory(7)
        assert (
            generate_edges(factory(7))
            == generate_edges(random_state)
            != generate_edges(random_state)
        )
    random.seed(3)
    first, second = generate_edges(None), generate_edges(None)
    random.seed(3)
    assert generate_edges(None) == first != second


@parametrize_models
def test_global_state_is_unchanged(model):
    def serialize_global_state():
        return pickle.dumps((random.getstate(), np.random.get_state(), gc.isenabled()))  # noqa: NPY002

    before = serialize_global_state()
    make_graph(model)
    assert serialize_global_state() == before
    gc.disable()
    try:
        make_graph(model)
        assert not gc.isenabled()
    finally:
        gc.enable()


@parametrize_models
def test_result_is_independent_of_worker_count(model):
    n = 10_000 if model == "holonomy_two_star" else 70_000
    serial, parallel = (make_network(model, n=n, workers=workers) for workers in (1, 3))
    assert np.array_equal(serial.edges, parallel.edges)
    assert np.array_equal(serial.directions, parallel.directions)


@pytest.mark.parametrize("model", [model for model in MODELS if model != "holonomy_two_star"])
@pytest.mark.parametrize(("n", "part_count"), [(3, 5), (20_000, 7)])
def test_parts_partition_the_edges(model, n, part_count):
    overrides = {"n": n} | ({} if model in GROWING_MODELS else {"mean_degree": min(6, n / 4)})
    full_network = make_network(model, **overrides)
    parts = [make_network(model, **overrides, part=(k, part_count)) for k in range(part_count)]
    assert make_edge_set(np.concatenate([part.edges for part in parts])) == make_edge_set(
        full_network.edges
    )
    assert all(np.array_equal(part.radius, full_network.radius) for part in parts)
    assert max(len(part.edges) for part in parts) <= math.ceil(
        1.1 * len(full_network.edges) / part_count
    )
    assert parts[2].params == full_network.params | {"part_index": 2, "part_count": part_count}
    for invalid_arguments in (
        {"part": (2, 2)},
        {"part": 1},
        {"part": (0, 0)},
        {"part": (0, 2), "seed": None},
    ):
        with pytest.raises(nxh.ParameterError, match="part"):
            make_network(model, **invalid_arguments)


@pytest.mark.parametrize(
    "keywords", ["expected_degrees", "bipartite", "expected_degrees bipartite"]
)
def test_node_values_give_one_graph_for_any_interface_worker_count_and_part(keywords):
    def make_overrides(n):
        degrees = (np.arange(n // 2) % 9).repeat(2)
        values = {"expected_degrees": degrees, "bipartite": np.arange(n) % 2}
        replaced = {"mean_degree": None, "gamma": None} if "expected_degrees" in keywords else {}
        return {"n": n, **replaced, **{name: values[name] for name in keywords.split()}}

    model, small, large = "random_hyperbolic", make_overrides(200), make_overrides(20_000)
    G = make_graph(model, **small)
    assert are_graphs_identical(make_network(model, **small).to_networkx(), G)
    assert nx.utils.graphs_equal(nx.parse_gml(nx.generate_gml(G), destringizer=int), G)
    serial, parallel = (make_network(model, **large, workers=workers) for workers in (1, 3))
    assert np.array_equal(serial.edges, parallel.edges)
    parts = [make_network(model, **large, part=(k, 3)) for k in range(3)]
    assert make_edge_set(np.concatenate([part.edges for part in parts])) == make_edge_set(
        serial.edges
    )
    assert all(np.array_equal(part.radius, serial.radius) for part in parts)


NUMERIC_PARAMETERS = [
    "n",
    "m",
    "L",
    "beta",
    "T",
    "d",
    "f",
    "communities",
    "mean_degree",
    "gamma",
    "J",
    "zeta",
]
INVALID_VALUES = {name: [math.nan, math.inf, "3", None, True, [1]] for name in NUMERIC_PARAMETERS}
for name, values in {
    "n": [10.5, -1, 10**12],
    "m": [0],
    "beta": [0, 2.5],
    "T": [-0.1, 1001],
    "d": [1, 2.5],
    "f": [0, 1e4],
    "zeta": [0],
    "communities": [0],
    "mean_degree": [0, 100],
    "gamma": [2],
    "cutoff": ["exact"],
    "labels": ["x"],
    "holonomy": ["x"],
    "sweeps": [0],
    "R": [5],
    "workers": [0, 1.5],
    "progress": ["yes"],
    "seed": [1.5, "a"],
    "distance_name": [3],
    "pos_name": ["radius"],
    "create_using": [nx.MultiDiGraph, nx.MultiGraph(), dict, nx.freeze(nx.Graph())],
    "directions": [[1.0, 2.0], [math.nan] * 200, [[1, 2], [3]], ["1"] * 200],
    "means": [[[1, 0]]],
    "weights": [[1, 2], 0, -1],
    "concentration": [-1, math.nan],
    "expected_degrees": [[3] * 200],
    "bipartite": [[0] * 200, [0, 1], [0, 2] * 100, ["a", "b"] * 100, [[0], [0, 1]], True],
    "coordinates": [([1] * 200, [1] * 200)],
}.items():
    INVALID_VALUES.setdefault(name, []).extend(values)


@pytest.mark.parametrize(
    "model", ["dpso", "pso", "npso", "npso3d", "epso", "random_hyperbolic", "holonomy_two_star"]
)
def test_temperature_that_overflows_the_radii_raises_and_preserves_rng_state(model):
    random_state = random.Random(1)
    with pytest.raises(nxh.ParameterError, match=r"\bT\b"):
        make_graph(model, seed=random_state, T=900)
    assert random_state.random() == random.Random(1).random()


@parametrize_models
def test_zeta_only_rescales_lengths(model):
    scaled_arguments = {"f": ARGUMENTS[model]["f"] / 2} if "f" in ARGUMENTS[model] else {}
    network, scaled = make_network(model), make_network(model, zeta=2, **scaled_arguments)
    assert np.array_equal(scaled.edges, network.edges)
    assert np.array_equal(2 * scaled.radius, network.radius)


@parametrize_models
def test_invalid_argument_error_names_parameter_and_preserves_rng_state(model):
    accepted = inspect.signature(getattr(nxh, f"{model}_graph")).parameters
    for name in sorted(INVALID_VALUES.keys() & accepted):
        for value in INVALID_VALUES[name]:
            random_state = random.Random(1)
            with pytest.raises(nx.NetworkXError, match=rf"\b{name}\b") as caught:
                make_graph(model, **{"seed": random_state, name: value})
            assert isinstance(caught.value, ValueError)
            assert random_state.random() == random.Random(1).random(), name


@pytest.mark.parametrize(
    ("model", "overrides", "message"),
    [
        (
            "dpso",
            {"beta": 2.5},
            "<= 1.*popularity fading, not an inverse temperature or gamma.*beta=2.5",
        ),
        ("dpso", {"T": 1 / 3, "cutoff": "approximate"}, "critical"),
        ("dpso", {"directions": np.zeros((200, 4))}, r"nonzero.*\[0\]"),
        ("npso", {"means": [1, 1, 1, 1]}, "coincide"),
        ("random_hyperbolic", {"mean_degree": None, "R": 1e-200}, "underflow float64"),
        ("pso", {"beta": 1e-200}, "underflow float64"),
        ("epso", {"d": 4}, "unless L = 0"),
        ("dpso", {"m": 2.5}, "epso_graph takes a fractional m"),
        ("holonomy_two_star", {"T": 0}, "unless J = 0"),
        (
            "random_hyperbolic",
            {"gamma": None, "coordinates": (-np.ones(200), np.ones((200, 3)))},
            "distances >= 0",
        ),
        (
            "random_hyperbolic",
            {"gamma": None, "coordinates": (np.full(200, 400), np.ones((200, 3)))},
            "float64",
        ),
        ("random_hyperbolic", {"gamma": None, "coordinates": 3}, "a pair"),
    ],
)
def test_invalid_argument_error_names_the_cause(model, overrides, message):
    with pytest.raises(nxh.ParameterError, match=message):
        make_graph(model, **overrides)


@parametrize_models
def test_result_that_exceeds_memory_raises(model, monkeypatch):
    monkeypatch.setattr(checks, "get_physical_memory", lambda: 2**29)
    with pytest.raises(nxh.ParameterError, match=r"GiB.*nxh\.arrays"):
        make_graph(model, n=10**6)
    with pytest.raises(nxh.ParameterError, match="GiB"):
        make_network(model, n=10**9)


@pytest.mark.parametrize("coordinates", [None, (np.full(10**6, 30.0), np.zeros(10**6))])
def test_cutoff_whose_edges_exceed_memory_raises(coordinates):
    with pytest.raises(nxh.ParameterError, match="GiB"):
        nxh.arrays.random_hyperbolic(
            10**6, None, None if coordinates else 2.5, 0, R=1, coordinates=coordinates
        )


@parametrize_models
def test_numpy_scalars_and_integral_floats_are_accepted(model):
    as_numpy = {name: np.float64(value) for name, value in ARGUMENTS[model].items()}
    G = make_graph(model, **as_numpy, workers=np.int8(1))
    assert are_graphs_identical(G, make_graph(model))
    assert {type(value) for value in G.graph.values()} <= {int, float, str}


@parametrize_models
@pytest.mark.parametrize("form", ["angles", "vectors"])
def test_given_coordinates_are_preserved_in_node_order(model, form):
    d = make_graph(model).graph["d"]
    unit_directions = sample_unit_vectors(200, d, 1)
    theta = np.arctan2(unit_directions[:, 1], unit_directions[:, 0]) % math.tau
    directions = (
        theta
        if (d, form) == (2, "angles")
        else unit_directions * np.geomspace(1e-200, 1e200, 200)[:, None]
    )
    radii, original_directions = np.random.default_rng(1).uniform(5, 10, 200), directions.copy()
    if model in GROWING_MODELS:
        G = make_graph(model, directions=directions)
    else:
        G = make_graph(model, gamma=None, coordinates=(radii, directions), zeta=0.7)
        assert np.array_equal(nxh.coordinates(G)[0], radii)
    np.testing.assert_allclose(nxh.coordinates(G)[1], unit_directions, atol=1e-14)
    assert np.array_equal(directions, original_directions)
    assert (
        directions is not theta or [angle for _, angle in G.nodes(data="theta")] == theta.tolist()
    )


@parametrize_models
def test_progress_bar_is_shown_and_requires_the_extra(model, capsys, monkeypatch):
    assert are_graphs_identical(make_graph(model, progress=True), make_graph(model))
    assert ("sweep" if model == "holonomy_two_star" else "200/200") in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "tqdm.auto", None)
    with pytest.raises(ImportError, match=r"pip install.*\[progress\]"):
        make_graph(model, progress=True)


def compute_checksum(model):
    n = 200 if model == "holonomy_two_star" else 20_000
    return hash(tuple(make_network(model, n=n, workers=2).edges.ravel().tolist()))


def test_concurrent_threads_give_identical_results():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(compute_checksum, 2 * MODELS)) == 2 * [*map(compute_checksum, MODELS)]


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_child_processes_give_identical_results(method):
    expected = [*map(compute_checksum, MODELS)]
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map_async(compute_checksum, MODELS).get(timeout=200) == expected
