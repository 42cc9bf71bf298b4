"""The correction that keeps the two-star chain exact without summing over a hub's neighbors.

The log-odds of a pair (i, j) contain, for each endpoint i, the sum of Re h^i_jk over the other
neighbors k of i, which takes O(degree) time. With z from `geometry.compute_relative_position`,

    Re h^i_jk = -z_ij . z_ik + excess.

Summed over k, the first term is a dot product with the node's dipole, which takes O(1) time. The
*excess* lies between 0 and 2, and is almost 0 unless j and k lie in the same direction from i,
or one of them is near i. The dipoles and degrees therefore bound the log-odds on both sides.

Between nodes of moderate degree, `gibbs` sums the excess whenever those bounds leave the update
undecided. At a hub that would take too long, so its updates have three stages:

1. `gibbs` decides the flip from the dipoles alone.
2. At each endpoint, a few random neighbors are tested. Each *triggers* the correction with a
   probability proportional to its excess. Without a trigger, the first decision stands.
3. After a trigger, the excess is summed exactly. That sum also gives the probability that there
   was no trigger, and the pair flips with the probability at which the two cases together
   satisfy detailed balance for the exact log-odds.
"""

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._numerics.reproducible_math import scalar_exp

from .adjacency import SweepState
from .ensemble import Ensemble
from .geometry import compute_holonomy_real, compute_relative_position, get_point
from .neighbors import compute_dipole_term, draw_next_uniform, select_neighbor, sum_holonomies


@jit_inline
def _plan_trials(
    state: SweepState, ensemble: Ensemble, node: int, is_edge: int
) -> tuple[int, float]:
    """Return the number of trials, and each trial's trigger probability per unit of excess."""
    weight = abs(ensemble.coupling) * (state.degree[node] - is_edge)
    count = int(2.0 * weight) + 1
    return count, weight / count


@jit_inline
def _draw_trigger(
    state: SweepState, ensemble: Ensemble, pair: int, i: int, j: int, draw: float
) -> bool:
    """Return whether endpoint i triggers the correction. ``draw`` is the first trial's uniform."""
    nodes, geodesic = state.nodes, ensemble.geodesic
    trial_count, trigger_rate = _plan_trials(state, ensemble, i, state.present[pair])
    center, partner = get_point(nodes, i), get_point(nodes, j)
    x, y = compute_relative_position(geodesic, center, partner)
    for trial in int_range(trial_count):
        draw = draw_next_uniform(state) if trial else draw
        if draw < 2.0 * trigger_rate:
            other = get_point(nodes, select_neighbor(state, pair, i, draw_next_uniform(state)))
            u, v = compute_relative_position(geodesic, center, other)
            excess = compute_holonomy_real(geodesic, center, partner, other) + x * u + y * v
            if draw < trigger_rate * excess:
                return True
    return False


@jit_inline
def _sum_excess(state: SweepState, geodesic: bool, i: int, j: int, is_edge: int) -> float:
    nodes = state.nodes
    x, y = compute_relative_position(geodesic, get_point(nodes, i), get_point(nodes, j))
    dipole_term = compute_dipole_term(nodes, i, x, y, float(is_edge))
    return sum_holonomies(state, geodesic, i, j, is_edge) + dipole_term


@jit_helper
def _compute_flip_probabilities(
    log_odds: float, candidate_odds_against: float
) -> tuple[float, float]:
    """Return the probabilities of adding a candidate and of removing an edge at ``log_odds``."""
    odds_against = scalar_exp(-log_odds)
    ratio = (1.0 + candidate_odds_against) / (1.0 + odds_against)  # p / q
    return min(ratio, 1.0), odds_against / (1.0 + odds_against) / max(ratio, 1.0)


@jit_inline
def _compute_integer_power(base: float, exponent: int) -> float:
    result = 1.0
    while exponent:
        result *= base if exponent & 1 else 1.0
        base, exponent = base * base, exponent >> 1
    return result


@jit_helper
def correct_acceptance(
    state: SweepState,
    ensemble: Ensemble,
    pair: int,
    draws: tuple[float, float],
    log_odds: float,
    max_log_odds: float,
    candidate_odds_against: float,
    flip: bool,
) -> tuple[bool, float]:
    """Return whether a pair flips, and its log-odds, given the dipoles' values of both.

    The candidate probability q is capped at the probability that ``max_log_odds`` gives.

    The endpoints are corrected in ascending order of degree, up to the last one that triggers,
    so a hub's sum is computed only after its own trigger. Before an endpoint, ``p_add`` and
    ``p_remove`` are the overall probabilities of the two flips, in detailed balance at
    ``log_odds``; they apply if that endpoint does not trigger. After it they are those of the
    heat bath at the new log-odds, scaled down together if the trigger is too rare to make up the
    difference. Neither falls below its untriggered part, because the odds change by a factor of
    at most 1 / ``p_no_trigger``.
    """
    i, j, is_edge = state.pairs[pair, 0], state.pairs[pair, 1], state.present[pair]
    if state.degree[i] < state.degree[j]:
        i, j, draws = j, i, (draws[1], draws[0])
    endpoint_count = 2
    while endpoint_count and not _draw_trigger(
        state, ensemble, pair, i, j, draws[2 - endpoint_count]
    ):
        endpoint_count, i, j = endpoint_count - 1, j, i
    if not endpoint_count:
        return flip, log_odds
    if endpoint_count == 2:
        i, j = j, i
    candidate_odds_against = max(candidate_odds_against, scalar_exp(-max_log_odds))
    p_add, p_remove = _compute_flip_probabilities(log_odds, candidate_odds_against)
    flip_probability = 0.0
    for _ in int_range(endpoint_count):
        change = ensemble.coupling * _sum_excess(state, ensemble.geodesic, i, j, is_edge)
        trial_count = _plan_trials(state, ensemble, i, is_edge)[0]
        p_no_trigger = _compute_integer_power(1.0 - abs(change) / trial_count, trial_count)
        untriggered_add = p_no_trigger * p_add
        untriggered_remove = p_no_trigger * p_remove
        p_trigger = 1.0 - p_no_trigger + 1e-300
        log_odds -= change
        p_add, p_remove = _compute_flip_probabilities(log_odds, candidate_odds_against)
        scale = max(
            1.0,
            max(p_add / (untriggered_add + p_trigger), p_remove / (untriggered_remove + p_trigger)),
        )
        p_add, p_remove = p_add / scale, p_remove / scale
        flip_probability = (
            p_remove - untriggered_remove if is_edge else p_add - untriggered_add
        ) / p_trigger
        i, j = j, i
    return draw_next_uniform(state) < flip_probability, log_odds
