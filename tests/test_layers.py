"""The import rules of docs/architecture.md."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).parents[1] / "nx_hyperbolic"
# From the lowest layer to the highest. A component may import only from lower layers.
LAYERS = [
    ["_core", "_compiler"],
    ["_simd"],
    ["_numerics"],
    ["_sampler", "_graphs"],
    ["network"],
    ["_models", "_inputs"],
    ["generators", "measures", "geometry", "exponents", "readwrite"],
    ["embedding", "holonomy", "drawing"],
    ["arrays"],
    ["fitting", "strategies"],
    ["__init__"],
]
LAYER_INDEX = {component: index for index, layer in enumerate(LAYERS) for component in layer}


def list_imports():
    """Each imported name in the package, lazy or not, as (component, parts of the dotted name)."""
    imports = []
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        parts = path.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imports += [(parts[1], alias.name.split(".")) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                imports += [(parts[1], [*module.split("."), alias.name]) for alias in node.names]
    return imports


def test_components_import_only_from_lower_layers():
    dependencies = {
        # A name that is not a component comes from the top-level __init__.py.
        (component, name[1] if name[1:] and name[1] in LAYER_INDEX else "__init__")
        for component, name in list_imports()
        if name[0] == "nx_hyperbolic"
    }
    assert ("_sampler", "_simd") in dependencies
    violations = {
        (importer, imported)
        for importer, imported in dependencies
        if importer != imported and LAYER_INDEX[importer] <= LAYER_INDEX[imported]
    }
    assert violations == set()


def test_only_the_compiler_layers_import_numba_and_llvmlite():
    importers = {part for part, name in list_imports() if name[0] in ("numba", "llvmlite")}
    assert importers == {"_compiler", "_simd"}


def test_importing_the_package_loads_no_slow_dependency():
    slow = {"numba", "scipy.special", "scipy.sparse", "matplotlib"}
    script = f"import sys, nx_hyperbolic; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
