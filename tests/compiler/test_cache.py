"""Kernels give the same results whatever the state of the cache and numba's settings."""

import errno
import runpy
import shutil
from pathlib import Path

import pytest
from numba.core import caching, config

import nx_hyperbolic
from tests.subprocesses import run_python

KERNEL_SOURCE = """
from nx_hyperbolic._compiler.jit import jit_helper, jit_inline, jit_kernel
from nx_hyperbolic._simd.ops import iota, reduce_max

@jit_inline
def add_seven(x): return reduce_max(iota(x))
@jit_helper
def clip_sum(x): return min(add_seven(x), 100.0)
@jit_kernel
def f(x): return clip_sum(x)
"""


@pytest.fixture
def load_kernel(tmp_path, monkeypatch):
    """Load a kernel as a new process would, with its cache in ``tmp_path``."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    (tmp_path / "tiny.py").write_text(KERNEL_SOURCE)
    return lambda: runpy.run_path(tmp_path / "tiny.py", run_name="__main__")["f"]


def is_cached(kernel):
    assert kernel(1.5) == 8.5
    return bool(kernel.stats.cache_hits)


def simulate_enospc(monkeypatch, method):
    def raise_enospc(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, method, raise_enospc)


def test_disable_jit_still_compiles_kernels_but_not_user_code(tmp_path):
    (tmp_path / "tiny.py").write_text(KERNEL_SOURCE)
    script = """
import numba, tiny
result = tiny.f(1.5)
def user_function(): pass
print(result, numba.njit(user_function) is user_function)
"""
    assert run_python(script, tmp_path, NUMBA_DISABLE_JIT="1") == "8.5 True"


def test_disable_jit_gives_the_same_graph(capsys):
    script = """
import nx_hyperbolic as nxh
G = nxh.dpso_graph(200, 3, 0.5, 0.2, 3, seed=1)
print(G.edges, nxh.greedy_routing(G))
"""
    exec(script)
    assert run_python(script, NUMBA_DISABLE_JIT="1") == capsys.readouterr().out.strip()


DAMAGE = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "partly zeroed": lambda data: data[:200] + bytes(64) + data[264:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"], ids=["index", "code"])
def test_damaged_cache_file_is_replaced(load_kernel, tmp_path, suffix, damage):
    assert not is_cached(load_kernel())
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert not is_cached(load_kernel())
    assert is_cached(load_kernel())


@pytest.mark.parametrize("method", ["_save_index", "_save_data"])
def test_call_succeeds_on_a_full_disk(load_kernel, monkeypatch, method):
    with monkeypatch.context() as patch:
        simulate_enospc(patch, method)
        assert not is_cached(load_kernel())
    assert not is_cached(load_kernel())
    assert is_cached(load_kernel())


def test_call_succeeds_with_a_damaged_index_on_a_full_disk(load_kernel, tmp_path, monkeypatch):
    assert not is_cached(load_kernel())
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    simulate_enospc(monkeypatch, "_save_index")
    assert not is_cached(load_kernel())


def test_failed_write_does_not_load_an_older_entry(load_kernel, tmp_path, monkeypatch):
    assert load_kernel()(1) == 8
    next(tmp_path.rglob("*.nbi")).unlink()
    simulate_enospc(monkeypatch, "_save_data")
    assert not is_cached(load_kernel())  # the index for floats now names the code for integers
    assert not is_cached(load_kernel())


def copy_package(directory):
    source = Path(nx_hyperbolic.__file__).parent
    shutil.copytree(source, directory / source.name, ignore=shutil.ignore_patterns("__pycache__"))
    return directory / source.name


def test_edit_to_an_indirect_import_invalidates_the_cache(tmp_path):
    package = copy_package(tmp_path)
    (package / "measures" / "caller.py").write_text(
        "from nx_hyperbolic._compiler.jit import jit_kernel\n"
        "from nx_hyperbolic._numerics import callee\n"
        "@jit_kernel\ndef f(): return callee.get_value()"
    )
    (package / "_numerics" / "callee.py").write_text(
        "from .._compiler.jit import jit_helper\nfrom .._core.constant import VALUE\n"
        "@jit_helper\ndef get_value(): return VALUE"
    )
    script = "from nx_hyperbolic.measures.caller import f; print(f(), bool(f.stats.cache_hits))"
    for value in ("1", "22"):
        (package / "_core" / "constant.py").write_text(f"VALUE = {value}")
        assert run_python(script, tmp_path) == f"{value} False"
    (package / "_core" / "unrelated.py").write_text("VALUE = 3")
    assert run_python(script, tmp_path) == "22 True"


def test_kernel_runs_without_a_writable_cache_directory(tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # No directory can be created at or below this path.
    (tmp_path / "tiny.py").write_text(KERNEL_SOURCE)
    variables = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    assert run_python("import tiny; print(tiny.f(1.5))", tmp_path, **variables) == "8.5"
