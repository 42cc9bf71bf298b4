"""The manual documents every public name, and every Python example runs as a doctest."""

import inspect
import re
from pathlib import Path

import pytest

import nx_hyperbolic as nxh

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_api_reference_lists_every_public_name():
    modules = "arrays", "holonomy", "strategies"
    public = {f"{module}.{name}" for module in modules for name in getattr(nxh, module).__all__}
    public |= set(nxh.__all__) - set(modules)
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert set(re.findall(r"^   ([\w.]+)$", reference, re.MULTILINE)) == public


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_blocks_are_doctests(page):
    for language, body in re.findall(r"^```(.*?)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        assert language == "sh" or language.startswith("{") or body.startswith(">>> "), body


@pytest.mark.parametrize("name", nxh.generators.__all__)
def test_help_is_short_and_covers_every_parameter(name):
    signature = inspect.signature(generator := getattr(nxh, name))
    assert len(str(signature)) < 700
    described = re.findall(r"^(\w+) : ", inspect.getdoc(generator), re.MULTILINE)
    assert sorted(described) == sorted(signature.parameters)


@pytest.mark.parametrize("model", ["dpso", "fpso", "npso3d", "holonomy_two_star"])
def test_main_docstrings_have_no_placeholders(model):
    assert "$" not in inspect.getsource(getattr(nxh, f"{model}_graph"))


@pytest.mark.parametrize("model", ["dpso", "fpso", "npso3d", "holonomy_two_star"])
def test_main_docstrings_match_shared_fragments(model):
    def parse_parameter_entries(function):
        return dict(re.findall(r"^(\w+) : (.*(?:\n    .*)+)", inspect.getdoc(function), re.M))

    literal_entries, shared_entries = (
        parse_parameter_entries(getattr(nxh, f"{model}_graph")),
        parse_parameter_entries(getattr(nxh.arrays, model)),
    )
    shared_entries = parse_parameter_entries(nxh.pso_graph) | shared_entries
    for name in literal_entries.keys() & shared_entries.keys():
        assert literal_entries[name] == shared_entries[name]
