"""Feedback control of the key thresholds. It affects the running time, not the distribution.

The *level* sets the thresholds so that about exp(level) times each query's out-degree arrives. If
it is too low, queries need more rounds. If it is too high, they examine too many nodes. Neighboring
groups need similar levels, so each group starts from the level that the previous one suggests.
Every choice depends only on completed rounds, so it is independent of the variates of the next
round.
"""

import math

from nx_hyperbolic._compiler.jit import jit_inline
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._simd.math import log
from nx_hyperbolic._simd.ops import broadcast, get_first_lane

from .state import QUERY_REMAINING_COUNT, QUERY_SELECTED_COUNT, Scratch
from .tree import POINT_NODE

# Indices of `Scratch.control`. Two apply to the block: the level at which a group starts, and the
# number of cells that a traversal may open. Three apply to the group: the current level, the last
# level that left a query incomplete, and the step to the next level.
CONTROL_INITIAL_LEVEL, CONTROL_CELL_BUDGET, CONTROL_LEVEL, CONTROL_FAILED_LEVEL, CONTROL_STEP = (
    range(5)
)

# A block starts with slightly more arrivals than the out-degree.
_BLOCK_START_LEVEL = 0.5
# This level is beyond any distance whose separation fits in a float.
_MAX_LEVEL = 1000.0
# At this level, every older node arrives.
_UNBOUNDED_LEVEL = 1e9
# The first upward step is small, because most incomplete queries lack only one edge. Later steps
# grow, to cross the empty space between clusters. Downward steps grow faster, because each one
# wastes a whole traversal.
_FIRST_STEP, _UP_STEP_FACTOR, _DOWN_STEP_FACTOR, _MAX_DOWN_STEP = 0.5, 1.5, 4.0, 32.0
# The initial level moves by this fraction of a group's error in ln(arrivals). The error is clipped,
# because one group is a noisy measurement.
_GAIN, _MAX_LOG_ERROR = 0.3, 2.0
# A block's first traversal may open 2**d cells at each of _BUDGET_DEPTH depths. The tree never
# splits along more than _MAX_SPLIT_AXES axes.
_BUDGET_DEPTH, _MAX_SPLIT_AXES = 8, 16
# Each later traversal may open a multiple of the previous one's cells, plus a constant. After a
# long traversal the budget decays slowly, because consecutive groups often lie in clusters.
_BUDGET_FACTOR, _EXTRA_CELL_COUNT, _BUDGET_DECAY = 4, 16, 0.75
# Above this rescaled temperature T (d - 1), another round on the same lists finds new nodes, and
# costs less than a threshold that is rarely too low. Below it, the round would find the same nodes.
_HIGH_T, _HIGH_T_ROUND_COUNT = 0.25, 12
# The number of standard deviations by which a round's target exceeds the out-degree. It is large if
# there is only one round, and decreases with the rescaled temperature. These values were the
# fastest measured.
_LOW_T_MARGIN, _HIGH_T_MARGIN, _MARGIN_SLOPE, _MIN_MARGIN = 2.7, 1.2, -1.1, -0.5
# From this dimension on, a near list with this fraction of all older nodes shows that the tree
# prunes nothing. In lower dimensions it only indicates a cluster.
_NO_PRUNING_DIMENSION, _NO_PRUNING_FRACTION = 16, 0.75


@jit_inline
def start_block(control: Floats, d: int) -> None:
    """Reset the state, so that a block does not depend on the thread's previous block."""
    control[CONTROL_INITIAL_LEVEL] = _BLOCK_START_LEVEL
    control[CONTROL_CELL_BUDGET] = _BUDGET_DEPTH << min(d, _MAX_SPLIT_AXES)


@jit_inline
def start_group(control: Floats) -> None:
    """Start a group at the initial level."""
    control[CONTROL_LEVEL] = control[CONTROL_INITIAL_LEVEL]
    control[CONTROL_FAILED_LEVEL] = -math.inf
    control[CONTROL_STEP] = _FIRST_STEP


@jit_inline
def lower_threshold(control: Floats) -> None:
    """Lower the level after a traversal exceeded its budget, as happens in a dense cluster.

    The budget doubles, so a traversal that has to be long eventually completes.
    """
    level, failed_level = control[CONTROL_LEVEL], control[CONTROL_FAILED_LEVEL]
    control[CONTROL_STEP] = min(_DOWN_STEP_FACTOR * control[CONTROL_STEP], _MAX_DOWN_STEP)
    control[CONTROL_CELL_BUDGET] = 2 * control[CONTROL_CELL_BUDGET]
    if level < _UNBOUNDED_LEVEL:
        control[CONTROL_LEVEL] = (
            level - control[CONTROL_STEP]
            if failed_level == -math.inf
            else 0.5 * (level + failed_level)
        )


@jit_inline
def disable_threshold_if_unpruned(scratch: Scratch, d: int, near_count: int) -> bool:
    """At T = 0, let every older node arrive if the tree prunes nothing. Returns whether it did.

    A threshold then saves no scan of the nodes, and costs a second scan if it is too low.
    """
    control, older_count = scratch.control, scratch.box[1, POINT_NODE]
    if (
        d >= _NO_PRUNING_DIMENSION
        and control[CONTROL_LEVEL] < _UNBOUNDED_LEVEL
        and near_count > _NO_PRUNING_FRACTION * older_count
    ):
        control[CONTROL_INITIAL_LEVEL] = control[CONTROL_LEVEL] = _UNBOUNDED_LEVEL
        return True
    return False


@jit_inline
def plan_rounds(
    queries: Floats, query_count: int, rescaled_temperature: float
) -> tuple[int, float]:
    """The maximum number of rounds per traversal, and the target arrival count of the first."""
    max_rounds, margin, target_arrival_count = 1, _LOW_T_MARGIN, 0.0
    if rescaled_temperature > _HIGH_T:
        max_rounds = _HIGH_T_ROUND_COUNT
        margin = max(_HIGH_T_MARGIN + _MARGIN_SLOPE * rescaled_temperature, _MIN_MARGIN)
    out_degree = query_target = 0.0
    for q in int_range(query_count):
        if queries[QUERY_SELECTED_COUNT, q] + queries[QUERY_REMAINING_COUNT, q] != out_degree:
            out_degree = queries[QUERY_SELECTED_COUNT, q] + queries[QUERY_REMAINING_COUNT, q]
            query_target = out_degree + 0.5 + margin * math.sqrt(out_degree)
        target_arrival_count += min(query_target, queries[POINT_NODE, q])
    return max_rounds, target_arrival_count


@jit_inline
def update_threshold(
    control: Floats,
    initial_count: int,
    incomplete_count: int,
    target_arrival_count: float,
    arrival_count: int,
    cell_count: int,
) -> None:
    """Adjust the initial level, and raise the current level for the incomplete queries."""
    level, is_first_attempt = control[CONTROL_LEVEL], control[CONTROL_FAILED_LEVEL] == -math.inf
    # A later attempt predicts the next group only if it completed most of several queries.
    if level < _UNBOUNDED_LEVEL and (
        is_first_attempt or (initial_count > 2 and 2 * incomplete_count < initial_count)
    ):
        log_error = get_first_lane(
            log(broadcast((target_arrival_count + 1.0) / (arrival_count + 1.0)))
        )
        control[CONTROL_INITIAL_LEVEL] = min(
            level + _GAIN * min(log_error, _MAX_LOG_ERROR), _MAX_LEVEL
        )
        control[CONTROL_CELL_BUDGET] = max(
            _BUDGET_FACTOR * cell_count + _EXTRA_CELL_COUNT,
            _BUDGET_DECAY * control[CONTROL_CELL_BUDGET],
        )
    control[CONTROL_STEP] = (
        _FIRST_STEP if is_first_attempt else _UP_STEP_FACTOR * control[CONTROL_STEP]
    )
    control[CONTROL_FAILED_LEVEL], control[CONTROL_LEVEL] = level, level + control[CONTROL_STEP]
