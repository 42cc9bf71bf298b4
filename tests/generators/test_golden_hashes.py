"""One seed gives one graph on every processor. ``tox -e arm`` checks Arm too."""

import pytest
from llvmlite import binding

from nx_hyperbolic import arrays
from tests import golden_hashes

RENEWAL_HINT = (
    "If intended, run `python -m tests.golden_hashes --renew` and note it in the changelog."
)


@pytest.mark.parametrize("call", golden_hashes.CALLS)
def test_seed_gives_graph_with_golden_hash(call):
    assert golden_hashes.compute_hashes(call) == golden_hashes.load_golden_hashes().get(call), (
        f"The graph changed. {RENEWAL_HINT}"
    )


def test_every_model_has_a_golden_hash():
    assert {call.split("(")[0] for call in golden_hashes.CALLS} == set(arrays.__all__) - {"embed"}


def test_golden_hashes_match_with_reduced_cpu_features():
    has_avx512 = binding.get_host_cpu_features().get("avx512f")
    assert golden_hashes.check_with_cpu_features("avx2" if has_avx512 else "baseline") == 0
