"""Pickle one instance of each public result class: ``python create.py``, with a release installed.

The file is named after the release. It also holds the instances' fields as plain data.
"""

import dataclasses
import pickle
from pathlib import Path

import numpy as np

import nx_hyperbolic as nxh


def get_fields(value):
    """A result as nested built-in containers."""
    if dataclasses.is_dataclass(value):
        return {name: get_fields(field) for name, field in vars(value).items()}
    if hasattr(value, "_asdict"):
        return value._asdict()
    return value.tolist() if isinstance(value, np.ndarray) else value


def make_results():
    network = nxh.arrays.npso(40, 3, 0.6, 0.3, 3, seed=1, directions=np.linspace(0, 6, 40))
    G = network.to_networkx()
    connectance = nxh.connectance(G, 12)
    curves, fit = nxh.holonomy.fit_connectance(connectance, 1), nxh.fit_dpso(G, seed=1)
    results = [network, connectance, curves, curves.plain, fit, fit.target, nxh.greedy_routing(G)]
    results += [nxh.holonomy.paper_parameters(1000, 5, 2.5)]
    if hasattr(nxh, "estimate_dimension"):
        results.append(nxh.estimate_dimension(G, [2], seed=1))
    if hasattr(nxh.holonomy, "estimate_coupling"):
        results.append(nxh.holonomy.estimate_coupling(G, seed=1))
    return results


if __name__ == "__main__":
    path = Path(__file__).with_name(f"{nxh.__version__}.pickle")
    path.write_bytes(pickle.dumps([(result, get_fields(result)) for result in make_results()]))
