"""Type-check every example of the README, the manual and the docstrings, as a user's code."""

import re
import sys
from pathlib import Path

from mypy import api

ROOT = Path(__file__).parents[1]
OUTPUT_DIRECTORY = ROOT / "build" / "examples"
IMPORTS = "import networkx as nx, numpy as np, nx_hyperbolic as nxh"
# These are non-strict settings that allow names to be redefined, as in a notebook.
MYPY_CONFIG = """[mypy]
allow_redefinition_new = True
local_partial_types = True
check_untyped_defs = True
follow_imports = silent
[mypy-igraph.*,llvmlite.*,numba.*,pandas.*,tqdm.*]
follow_imports = skip
ignore_missing_imports = True
"""


def extract_script(text):
    """The doctest statements in ``text``, with their line numbers preserved."""
    lines = [re.match(r"\s*(?:>>>|\.\.\.) ?(.*)|", line)[1] or "" for line in text.splitlines()]
    return "\n".join([IMPORTS, *lines[1:]])


def main():
    OUTPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
    (OUTPUT_DIRECTORY / "mypy.ini").write_text(MYPY_CONFIG)
    sources = ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("nx_hyperbolic/**/*.py")
    scripts = []
    for source in sources:
        if ">>> " in (text := source.read_text("utf-8")):
            name = re.sub(r"\W", "_", str(source.relative_to(ROOT)))
            scripts.append(OUTPUT_DIRECTORY / f"{name}.py")
            scripts[-1].write_text(extract_script(text), "utf-8")
    options = (
        "--config-file",
        OUTPUT_DIRECTORY / "mypy.ini",
        "--cache-dir",
        OUTPUT_DIRECTORY / "cache",
    )
    report, errors, status = api.run([*map(str, (*options, *scripts))])
    print(report + errors, end="")
    return status


if __name__ == "__main__":
    sys.exit(main())
