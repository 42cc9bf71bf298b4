"""Settings shared by the tests and by the examples in the docs."""

import signal

import matplotlib
import networkx as nx
import numpy as np
import pytest
from hypothesis import settings

import nx_hyperbolic as nxh

matplotlib.use("agg")
# Statistical tests must give the same result on every run.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _configure_doctests(request, doctest_namespace, monkeypatch):
    """Give each doctest the conventional imports and an empty working directory."""
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(np=np, nx=nx, nxh=nxh)
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))


@pytest.fixture
def interruptible():
    """Install Python's SIGINT handler, since a shell's background job ignores the signal."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous_handler)
