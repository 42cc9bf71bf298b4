"""The convergence test and the stopping rules, on chains with scripted edge counts."""

import networkx as nx
import numpy as np
import pytest

from nx_hyperbolic._models.two_star import adaptive_sampler
from nx_hyperbolic._models.two_star.ensemble import Ensemble


def test_diagnostic_detects_drift_and_wrong_mean_degree():
    steady = 50_000 + 100 * np.random.default_rng(1).standard_normal((20, 4))
    assert adaptive_sampler.diagnose_trace(steady, 50_000, 10_000) == ""
    assert "not 10.2" in adaptive_sampler.diagnose_trace(steady, 51_000, 10_000)
    for column, name in enumerate(("edge count", "energy", "largest degree", "ten largest")):
        drifting = steady.copy()
        drifting[:, column] += np.linspace(0, 1000, 20)
        assert name in adaptive_sampler.diagnose_trace(drifting, None, 10_000)


class ScriptedChain:
    """A fake `TwoStarChain` whose edge count after each sweep is ``script(chain)``.

    It recognizes a frozen phase by the reuse of a proposal with ``measure_energy``, so that no
    script depends on the lengths of the phases.
    """

    n, slow_pair_count, term_count, response, energy, sweeps = 30, 0, 0.0, 0.0, 0.0, 0
    degree, ensemble = np.ones(n), Ensemble(3.0, 0.1, 0.1, False, 0)
    max_fields = degree

    def __init__(self, script):
        self.script, self.edge_count = script, 100
        self.last_proposal, self.is_frozen, self.frozen_phase_starts = None, False, []

    def make_proposal(self, field_bounds):
        return object()

    def run_sweep(self, proposal, max_candidates, measure_energy):
        was_frozen = self.is_frozen
        self.is_frozen = measure_energy and proposal is self.last_proposal
        if self.is_frozen and not was_frozen:
            self.frozen_phase_starts.append(self.sweeps)
        self.last_proposal = proposal
        self.sweeps += 1
        self.edge_count = self.script(self)


def run_until_converged(chain, target=100):
    adaptive_sampler.AdaptiveSampler(chain, target, lambda _: None).run_until_converged()
    return chain


def make_overshooting_chain(overshoot, round_count=np.inf):
    """Return a chain that crosses 100 edges as it adapts, but overshoots when it is frozen."""

    def get_edge_count(chain):
        if chain.is_frozen and len(chain.frozen_phase_starts) <= round_count:
            return 100 + overshoot
        return 95 + 10 * (chain.sweeps % 2)

    return ScriptedChain(get_edge_count)


def test_chain_that_overshoots_in_three_rounds_can_still_converge():
    chain = run_until_converged(make_overshooting_chain(40, round_count=3))
    assert len(chain.frozen_phase_starts) == 4
    assert chain.edge_count in (95, 105)


@pytest.mark.parametrize(("overshoot", "stops_early"), [(200, True), (40, False)])
def test_persistent_overshoot_raises_and_a_large_one_stops_early(overshoot, stops_early):
    chain = make_overshooting_chain(overshoot)
    with pytest.raises(adaptive_sampler.PhaseTransitionError) as caught:
        run_until_converged(chain)
    assert caught.value.args == (95, 100 + overshoot)
    assert len(chain.frozen_phase_starts) > 1  # One overshoot does not prove a transition.
    if stops_early:
        assert chain.sweeps < adaptive_sampler.MAX_SWEEPS / 10
    else:
        assert adaptive_sampler.MAX_SWEEPS / 2 < chain.sweeps <= adaptive_sampler.MAX_SWEEPS


def test_large_graph_adapts_only_until_it_is_stationary():
    def count_adaptive_sweeps(drifting_sweeps):
        def get_edge_count(chain):
            return 300_000 + (1500 if chain.sweeps <= drifting_sweeps else 500 - chain.sweeps % 2)

        (start,) = run_until_converged(ScriptedChain(get_edge_count), 300_000).frozen_phase_starts
        assert start - 1 > drifting_sweeps
        return start - 1

    assert count_adaptive_sweeps(0) < count_adaptive_sweeps(4) < count_adaptive_sweeps(9)


def test_adaptive_sweeps_reuse_a_proposal_until_a_field_exceeds_its_bound():
    proposals = []

    def enlarge_hub_in_third_sweep(chain):
        proposals.append(chain.last_proposal)
        if chain.sweeps == 3:
            chain.max_fields = np.append(20.0, chain.max_fields[1:])
        return 100

    run_until_converged(ScriptedChain(enlarge_hub_in_third_sweep))
    assert proposals[0] is proposals[1] is proposals[2]
    assert proposals[2] is not proposals[3]
    assert proposals[3] is proposals[4]


def test_graph_whose_edge_count_jumps_in_the_last_sweep_is_not_returned():
    last_sweep = run_until_converged(ScriptedChain(lambda _: 100)).sweeps
    chain = ScriptedChain(lambda chain: 151 if chain.sweeps == last_sweep else 100)
    run_until_converged(chain)
    assert chain.sweeps > last_sweep
    assert chain.edge_count == 100


def test_chain_whose_energy_keeps_drifting_raises():
    def increase_energy(chain):
        chain.energy += 1
        return 100

    chain = ScriptedChain(increase_energy)
    with pytest.raises(nx.ExceededMaxIterations) as caught:
        run_until_converged(chain)
    assert f"after {chain.sweeps} sweeps: the energy is still drifting" in str(caught.value)
    assert chain.sweeps <= adaptive_sampler.MAX_SWEEPS
