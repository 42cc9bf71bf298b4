"""Hypothesis strategies for graphs, and for the arguments of each generator.

This module needs the ``strategies`` extra. Importing it compiles nothing. A strategy compiles
or loads the kernels that it needs when Hypothesis validates it, which is before the first
example, so that time counts against neither the deadline nor a health check.
"""

from . import _generators
from ._model_graphs import graphs, parameters
from ._sample_graphs import sample_graphs

__all__ = ["MODELS", "graphs", "parameters", "sample_graphs"]

#: The names of the models: each generator's name without ``_graph``.
MODELS = tuple(_generators.GENERATORS)
