"""`nx_hyperbolic.embed` for sparse matrices."""

from typing import Any

import numpy as np
lazy from scipy import sparse

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.docstrings import substitute_docstring
from nx_hyperbolic._core.types import Ints, Seed
from nx_hyperbolic._inputs.bipartite import infer_sides
from nx_hyperbolic.embedding._stages import check_embedding_size, embed_edges
from nx_hyperbolic.network import HyperbolicNetwork


@substitute_docstring
def embed(
    adjacency: Any,
    d: int = 2,
    seed: Seed = None,
    *,
    workers: int | None = None,
    progress: bool = False,
) -> HyperbolicNetwork:
    """`~nx_hyperbolic.embed` on a sparse matrix.

    Parameters
    ----------
    adjacency : (n, n) SciPy sparse array or matrix
        Symmetric. Every nonzero entry off the diagonal is an edge, whatever its value.
    $d
    $seed
    $execution

    Returns
    -------
    HyperbolicNetwork
        With the graph's ``edges``, and ``R``, ``T``, ``d`` and ``zeta`` in ``params``.
        If the graph has no odd cycle and at least 20 independent cycles, ``bipartite`` holds
        its sides, and only pairs across them are modeled.

    Examples
    --------
    >>> planted = nxh.arrays.dpso(500, 4, 0.6, 0.3, seed=1)
    >>> embedded = nxh.arrays.embed(planted.to_scipy_sparse_array(), seed=1)
    >>> nxh.distance_correlation(embedded, planted) > 0.9
    True
    """
    context, edges = ExecutionContext(seed, workers, progress), _read_sparse_edges(adjacency, d)
    n = adjacency.shape[0]
    d = check_embedding_size(n, len(edges), d)
    with context.start_execution(n * d + len(edges)):
        return embed_edges(edges, n, d, context, infer_sides(edges, n))


def _read_sparse_edges(adjacency: Any, d: Any) -> Ints:
    """Validate a sparse adjacency matrix, and return each edge once, smaller node first."""
    # `issparse` does not narrow the type for mypy.
    untyped_matrix: Any = adjacency
    if not sparse.issparse(adjacency):
        requirement = "a SciPy sparse matrix, as scipy.sparse.csr_array(...) makes of a dense one"
        raise checks.make_parameter_error("adjacency", adjacency, requirement)
    if len(shape := untyped_matrix.shape) != 2 or shape[0] != shape[1]:
        raise checks.ParameterError(f"adjacency must be square; got shape {shape}")
    # The size is checked first, because converting to CSR allocates a row pointer per node.
    check_embedding_size(shape[0], untyped_matrix.nnz // 2, d)
    try:  # SciPy's conversions trust the indices, which the user may have edited in place.
        copied = untyped_matrix.copy()
        if hasattr(copied, "check_format"):
            copied.check_format(full_check=True)
    except ValueError as error:
        raise checks.ParameterError(f"adjacency must be a valid sparse matrix; {error}") from None
    matrix: Any = sparse.csr_array(copied)
    if not np.isfinite(matrix.data).all():
        raise checks.ParameterError("adjacency must be finite; got NaN or infinity")
    is_edge = matrix != 0
    if len(asymmetric_entries := np.column_stack((is_edge > is_edge.T).nonzero())):
        i, j = asymmetric_entries[0]
        raise checks.ParameterError(
            f"adjacency must be symmetric; [{i}, {j}] is an edge and [{j}, {i}] is not. "
            "To ignore directions, pass abs(adjacency) + abs(adjacency.T)"
        )
    return np.column_stack(sparse.triu(is_edge, 1).nonzero())
