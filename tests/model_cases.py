"""Small valid arguments for every generator, for tests that run on all models."""

import networkx as nx
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._core.model_kinds import MODEL_KINDS, ModelKind
from nx_hyperbolic.strategies import MODELS

GROWING_ARGUMENTS = {"n": 200, "m": 3, "beta": 0.5, "T": 0.2}
STATIC_ARGUMENTS = {"n": 200, "mean_degree": 6, "gamma": 2.5, "T": 0.2}
ARGUMENTS = {
    "dpso": GROWING_ARGUMENTS | {"d": 4},
    "pso": GROWING_ARGUMENTS,
    "fpso": GROWING_ARGUMENTS | {"f": 3},
    "npso": GROWING_ARGUMENTS | {"communities": 4},
    "npso3d": GROWING_ARGUMENTS | {"communities": 5},
    "epso": GROWING_ARGUMENTS | {"L": 0.5},
    "random_hyperbolic": STATIC_ARGUMENTS | {"d": 3},
    "holonomy_two_star": STATIC_ARGUMENTS | {"J": 0.2},
}
GROWING_MODELS = [model for model in MODELS if MODEL_KINDS[model] is ModelKind.GROWING]
parametrize_models = pytest.mark.parametrize("model", MODELS)


def make_graph(model, **overrides):
    return getattr(nxh, f"{model}_graph")(**{**ARGUMENTS[model], "seed": 1, **overrides})


def make_network(model, **overrides):
    return getattr(nxh.arrays, model)(**{**ARGUMENTS[model], "seed": 1, **overrides})


def are_graphs_identical(G, H):
    return nx.utils.graphs_equal(G, H) and all(list(G[node]) == list(H[node]) for node in G)
