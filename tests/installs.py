"""Each way of installing the last commit gives a working package: ``tox -e installs``.

This takes minutes and downloads the dependencies, so the file is not collected by default.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

GENERATE_SCRIPT = """
import sys
import nx_hyperbolic as nxh

assert nxh.__file__.startswith(sys.prefix), nxh.__file__
for G in (
    nxh.dpso_graph(1000, 3, 1 / 3, 0.1, d=3, seed=1),
    nxh.fpso_graph(1000, 3, 0.8, 0.1, f=3, seed=1),
    nxh.npso3d_graph(1000, 3, 1 / 3, 0.1, communities=6, seed=1),
    nxh.holonomy_two_star_graph(1000, 6, 2.5, 0.3, J=1, seed=1),
):
    print(round(2 * G.number_of_edges() / len(G)))
"""
CALLS_REQUIRING_EXTRAS = {
    "matplotlib": "nxh.draw_hyperbolic(nxh.pso_graph(5, 1, 1, 0))",
    "tqdm": "nxh.pso_graph(5, 1, 1, 0, progress=True)",
    "hypothesis": "import nx_hyperbolic.strategies",
}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    subprocess.check_call(["git", "clone", "-q", Path(__file__).parents[1], clone])
    subprocess.check_call([sys.executable, "-m", "build"], cwd=clone)
    (wheel,), (sdist,) = clone.glob("dist/*.whl"), clone.glob("dist/*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{clone.as_uri()}"}


def install_package(source, directory):
    """Install ``source`` in a new virtual environment, and return a script runner for it.

    Scripts run without privileges, and with their own home directory.
    """
    python, home = directory / "venv" / "bin" / "python", directory / "home"
    home.mkdir()
    subprocess.check_call([sys.executable, "-m", "venv", directory / "venv"])
    subprocess.check_call([python, "-m", "pip", "install", "-q", source], cwd=home)
    # With its capabilities, root can write to a read-only directory.
    drop_privileges = (
        ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    )
    run_options = {"cwd": home, "env": {"HOME": home, "PATH": os.environ["PATH"]}}
    return lambda script: subprocess.run(
        [*drop_privileges, python, "-W", "error", "-c", script],
        capture_output=True,
        text=True,
        **run_options,
    )


def assert_generators_work(run_script):
    result = run_script(GENERATE_SCRIPT)
    assert (result.stdout.split(), result.stderr) == (["6"] * 4, "")


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_installed_package_generates_and_names_missing_extras(kind, sources, tmp_path):
    run_script = install_package(sources[kind], tmp_path)
    assert_generators_work(run_script)
    for package, call in CALLS_REQUIRING_EXTRAS.items():
        assert f"pip install {package}" in run_script(f"import nx_hyperbolic as nxh; {call}").stderr


def test_read_only_installation_caches_kernels_in_home_directory(sources, tmp_path):
    run_script = install_package(sources["wheel"], tmp_path)
    subprocess.check_call(["chmod", "-R", "a-w", tmp_path])
    assert_generators_work(run_script)
    assert not any(tmp_path.rglob("*.nbi")), "a read-only directory received cache files"

    subprocess.check_call(["chmod", "u+w", tmp_path / "home"])
    assert_generators_work(run_script)
    assert {path.relative_to(tmp_path).parts[0] for path in tmp_path.rglob("*.nbi")} == {"home"}
