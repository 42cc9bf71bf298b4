"""The memory limit and the default thread count."""

import math
import os
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext


@pytest.fixture
def virtual_memory(monkeypatch):
    """Mock psutil with a system that has 1 GiB of memory."""
    mock = Mock(return_value=SimpleNamespace(total=2**30))
    monkeypatch.setattr(psutil, "virtual_memory", mock)
    checks.get_physical_memory.cache_clear()
    yield mock
    checks.get_physical_memory.cache_clear()


def test_memory_limit_applies_without_sysconf(virtual_memory, monkeypatch):
    monkeypatch.delattr(os, "sysconf", raising=False)
    with pytest.raises(nxh.ParameterError, match=r"this machine has 1\.0 GiB"):
        nxh.pso_graph(2_000_000, 2, 0.5, 0)


def test_indeterminate_sysconf_does_not_reject_small_graph(virtual_memory, monkeypatch):
    monkeypatch.setattr(os, "sysconf", lambda name: -1, raising=False)
    assert len(nxh.pso_graph(10, 2, 0.5, 0, seed=1)) == 10


@pytest.mark.parametrize("result", [OSError(), SimpleNamespace(total=0)])
def test_unknown_memory_size_disables_limit(virtual_memory, result):
    virtual_memory.side_effect = [result]
    assert checks.get_physical_memory() == math.inf


def test_memory_size_is_queried_once(virtual_memory):
    for seed in range(3):
        nxh.pso_graph(10, 2, 0.5, 0, seed=seed)
    assert virtual_memory.call_count == 1


def test_default_thread_count_follows_python_cpu_count():
    script = "from nx_hyperbolic._core.context import ExecutionContext; "
    script += "print(ExecutionContext(0, None, False).thread_count)"
    environment = os.environ | {"PYTHON_CPU_COUNT": "37"}
    assert int(subprocess.check_output([sys.executable, "-c", script], env=environment)) == 37


def test_unknown_cpu_count_defaults_to_one_thread(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: None)
    assert ExecutionContext(0, None, False).thread_count == 1
    assert ExecutionContext(0, 3, False).thread_count == 3
