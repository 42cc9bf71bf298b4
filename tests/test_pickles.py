"""Pickles of the public result classes from every release still load."""

import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import nx_hyperbolic as nxh
from tests.pickles.create import get_fields

DIRECTORY = Path(__file__).with_name("pickles")
RENAMED_FIELDS = {"holonomy": "extended"}


def load_results(version):
    return pickle.loads((DIRECTORY / f"{version}.pickle").read_bytes())


@pytest.mark.parametrize("version", sorted(path.stem for path in DIRECTORY.glob("*.pickle")))
def test_released_pickles_keep_their_fields_and_methods(version):
    results = {}
    for result, fields in load_results(version):
        name = type(result).__name__
        assert type(result) is (getattr(nxh, name, None) or getattr(nxh.holonomy, name))
        assert get_fields(result) == {RENAMED_FIELDS.get(key, key): fields[key] for key in fields}
        results[name] = result

    network = results["HyperbolicNetwork"]
    G = network.to_networkx()
    assert [theta for _, theta in G.nodes(data="theta")] == np.linspace(0, 6, 40).tolist()
    assert network.to_networkx(create_using=nx.DiGraph).out_degree[39] == 3
    assert nxh.greedy_routing(network) == pytest.approx(results["RoutingScores"])
    assert nxh.connectance(network, 12).links.tolist() == results["Connectance"].links.tolist()
    assert results["ConnectanceFit"].extended.deviance <= results["CurveFit"].deviance
    assert str(results["DPSOFit"]).startswith("dpso_graph(n=40")


def test_every_public_result_class_has_a_pickle():
    public = [getattr(module, name) for module in (nxh, nxh.holonomy) for name in module.__all__]
    classes = {value for value in public if isinstance(value, type)} - {nxh.ParameterError}
    paths = DIRECTORY.glob("*.pickle")
    assert classes == {type(result) for path in paths for result, _ in load_results(path.stem)}
