"""Kernels are compiled during validation: never on import, and never in a timed example.

numba calls ``Dispatcher.compile`` on the first use of a kernel in a process, whether or not the
kernel is in the disk cache. Recording these calls therefore shows what would be compiled on an
empty cache, without the cost of compiling it.
"""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nx_hyperbolic.strategies._hypothesis import define_strategy
from tests.subprocesses import run_python

SCRIPT = """
import json, sys
import numpy as np
from hypothesis import HealthCheck, given, settings
from numba.core.dispatcher import Dispatcher

compiled, compile_kernel = [], Dispatcher.compile

def record_compilation(self, signature):
    compiled.append(self.py_func.__module__)
    return compile_kernel(self, signature)

Dispatcher.compile = record_compilation
import nx_hyperbolic as nxh
from nx_hyperbolic.strategies import *

report = {"import": compiled[:], "validation": {}, "examples": {}}
options = settings(
    max_examples=6, database=None, derandomize=True, deadline=None,
    suppress_health_check=list(HealthCheck),
)
for source in SOURCES:
    strategy = eval(source)
    compiled.clear()
    strategy.validate()
    report["validation"][source], modules = compiled[:], set(sys.modules)
    compiled.clear()
    if source.startswith("parameters"):
        options(given(strategy)(lambda params: nxh.dpso_graph(**params) and None))()
    else:
        options(given(strategy)(lambda G: None))()
    imported = [name for name in set(sys.modules) - modules if name.startswith(("scipy", "nx_"))]
    report["examples"][source] = compiled + imported
print(json.dumps(report))
"""
# All strategies run in one process, so those that need the fewest kernels come first.
SOURCES = [
    "parameters('dpso', T=0)",
    "sample_graphs()",
    "graphs('holonomy_two_star', J=0)",
    "graphs('random_hyperbolic', expected_degrees=[1] * 6, bipartite=[0, 1] * 3)",
    "graphs('random_hyperbolic', coordinates=(np.arange(9), np.arange(9)))",
    *(f"graphs({model!r})" for model in ("random_hyperbolic", "pso", "dpso", "fpso", "epso")),
    "graphs('npso', d=2)",
    "graphs('npso3d', labels='nearest')",
    "graphs('npso')",
    "graphs('dpso', directions=np.arange(9))",
    "graphs('holonomy_two_star', n=15)",
]


@pytest.fixture(scope="module")
def compilation_report():
    return json.loads(run_python(f"SOURCES = {SOURCES}\n{SCRIPT}"))


def test_import_compiles_nothing(compilation_report):
    assert compilation_report["import"] == []


def test_examples_compile_and_import_nothing(compilation_report):
    assert compilation_report["examples"] == {source: [] for source in SOURCES}


@pytest.mark.parametrize(
    ("module", "first_user"),
    [
        ("_sampler", "parameters('dpso', T=0)"),
        ("mixture_cutoff", "graphs('npso', d=2)"),
        ("empirical_cutoff", "graphs('dpso', directions=np.arange(9))"),
        ("two_star", "graphs('holonomy_two_star', n=15)"),
    ],
)
def test_strategy_compiles_only_required_kernels(compilation_report, module, first_user):
    users = [
        source for source in SOURCES if module in " ".join(compilation_report["validation"][source])
    ]
    assert users[0] == first_user


@settings(max_examples=1)
@given(st.data())
def test_running_test_compiles_in_draw_which_deadline_excludes(data):
    events = []

    def prepare_strategy():
        events.append("prepared")
        return lambda draw: draw(st.booleans())

    strategy = define_strategy("example", prepare_strategy)
    strategy.validate()
    assert events == []
    data.draw(st.tuples(strategy, strategy))
    assert events == ["prepared"]
