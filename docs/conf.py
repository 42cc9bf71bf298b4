"""Sphinx settings. ``tox -e docs`` builds the manual into build/html."""

from sphinx.application import Sphinx

import nx_hyperbolic

project = "nx_hyperbolic"
release = nx_hyperbolic.__version__
author = "The nx_hyperbolic developers"
html_show_copyright = False
html_theme = "furo"

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
default_role = "py:obj"
autodoc_typehints = "none"
autodoc_default_options = {"members": True}
# Classes describe their fields in an Attributes section.
numpydoc_show_class_members = False
numpydoc_class_members_toctree = False


def setup(app: Sphinx) -> None:
    """Leave out the stock docstrings of named tuples' fields."""
    app.connect(
        "autodoc-skip-member",
        lambda _app, _what, _name, member, *_: "Alias for field" in str(member.__doc__) or None,
    )
