"""Collect the examples of one seeded run of a strategy."""

from hypothesis import HealthCheck, Phase, given, seed, settings


def collect_examples(strategy, run_seed=0, max_examples=100):
    examples = []

    @seed(run_seed)
    @settings(
        max_examples=max_examples,
        phases=[Phase.generate],
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(strategy)
    def append_example(example):
        examples.append(example)

    append_example()
    return examples
