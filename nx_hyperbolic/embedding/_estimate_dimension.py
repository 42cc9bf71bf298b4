"""`estimate_dimension`: the dimension that best predicts held-out edges."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.docstrings import substitute_docstring
from nx_hyperbolic._core.types import Seed
from nx_hyperbolic._inputs.bipartite import resolve_sides
from nx_hyperbolic._inputs.read import Network, read_nodes, read_simple_edges

from ._stages import MAX_DIMENSION, check_embedding_size
lazy from ._dimension_scores import score_dimensions

_MIN_EDGE_COUNT = 50
# An extra dimension raises the score by a few percent even on a graph of known dimension.
_RELATIVE_SCORE_TOLERANCE = 0.05


@dataclass(frozen=True)
class DimensionEstimate:
    """The result of `estimate_dimension`.

    Attributes
    ----------
    d : int
        The lowest dimension that scores about as well as the best.
    scores : dict
        For each dimension, the average precision with which its embedding found held-out edges.
    errors : dict
        The standard error of each score.
    """

    d: int
    scores: dict[int, float]
    errors: dict[int, float]


@substitute_docstring
def estimate_dimension(
    G: Network,
    dimensions: Iterable[int] = range(2, 7),
    seed: Seed = None,
    *,
    workers: int | None = None,
    progress: bool = False,
) -> DimensionEstimate:
    """Estimate the dimension whose embedding best predicts held-out edges.

    A tenth of the edges is held out and the rest is embedded in each dimension. All remaining
    pairs are ranked by distance, and the score is the average precision of the held-out edges
    in that ranking. For a network of fewer than 12,000 edges this is repeated with a different
    tenth each time. In a bipartite graph, which is recognized as in `embed`, only pairs across
    the two sides are ranked.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected simple graph with at least 50 edges. It needs no coordinates.
    dimensions : iterable of int
        The candidates, each from 2 to 100.
    $seed
    $execution

    Returns
    -------
    DimensionEstimate
        With each candidate's ``scores`` and ``errors``, and ``d``: the lowest whose score is
        within 5% of the best. If that is the highest candidate, a still higher one may do
        better; if the errors are as large as the differences, the result is inconclusive.
        Ranking at random scores about a tenth of the network's density.

    Examples
    --------
    >>> G = nxh.random_hyperbolic_graph(800, 30, 2.8, 0.1, d=3, seed=1)
    >>> nxh.estimate_dimension(G, [2, 3, 4], seed=1).d
    3
    """
    context = ExecutionContext(seed, workers, progress)
    n, edges = len(read_nodes(G)), read_simple_edges(G)
    requested = list(dimensions) if np.iterable(dimensions) else []
    if not requested:
        raise checks.make_parameter_error(
            "dimensions", dimensions, "one or more dimensions, such as [2, 3, 4]"
        )
    candidates = sorted(
        {checks.check_integer("each of dimensions", d, 2, MAX_DIMENSION) for d in requested}
    )
    check_embedding_size(n, len(edges), candidates[-1])
    if len(edges) < _MIN_EDGE_COUNT:
        raise checks.ParameterError(
            f"G must have at least {_MIN_EDGE_COUNT} edges to hold out a tenth; got {len(edges)}"
        )
    sides, _ = resolve_sides(G, edges)

    with context.start_execution(n * candidates[-1] + len(edges)):
        scores, errors = score_dimensions(edges, n, candidates, context, sides)
    return DimensionEstimate(
        candidates[int(np.argmax(scores >= (1 - _RELATIVE_SCORE_TOLERANCE) * scores.max()))],
        dict(zip(candidates, scores.tolist(), strict=True)),
        dict(zip(candidates, errors.tolist(), strict=True)),
    )
