"""The experiments' settings. ``rescaled_T`` is the paper's rescaled temperature, T (d - 1)."""

from typing import NamedTuple

import pandas as pd

import nx_hyperbolic as nxh

from . import exponent, measurements
from .runner import ExperimentRunner, make_grid

DIMENSIONS = 2, 3, 4, 5, 6
#: The paper leaves the critical temperature itself out of its model.
NEAR_CRITICAL = 0.99
#: The (d, beta) of the paper's Fig. 1, with the clustering and modularity in its caption.
EXAMPLES = {
    (2, 2 / 3): (0.729, 0.882),
    (3, 1 / 3): (0.644, 0.845),
    (2, 1.0): (0.788, 0.829),
    (3, 1.0): (0.964, 0.354),
}
FIG_2_TEMPERATURES = 0.0, 0.5, 1.5
FPSO_FACTORS = 2, 3, 4, 8


class Results(NamedTuple):
    """A row for each graph or, where there is a ``fitted`` exponent, for each setting."""

    examples: pd.DataFrame
    tails: pd.DataFrame
    by_temperature: pd.DataFrame
    by_gamma: pd.DataFrame
    high_dimensions: pd.DataFrame
    critical_tails: pd.DataFrame
    high_temperature: pd.DataFrame
    central_hubs: pd.DataFrame
    weak_communities: pd.DataFrame
    fpso_tails: pd.DataFrame
    planted: pd.DataFrame


def list_gammas(d: int, *others: float) -> list[float]:
    """The minimum exponent in d dimensions, and those of ``others`` that lie above it."""
    min_gamma = nxh.degree_exponent(1, d)
    return [min_gamma, *(float(gamma) for gamma in others if gamma > min_gamma + 1e-9)]


def run_experiments(runner: ExperimentRunner) -> Results:
    """Run every experiment."""
    return Results(
        _run_examples(runner),
        _run_tails(runner),
        _run_by_temperature(runner),
        _run_by_gamma(runner),
        _run_high_dimensions(runner),
        _run_critical_tails(runner),
        _run_high_temperature(runner),
        _run_central_hubs(runner),
        _run_weak_communities(runner),
        _run_fpso_tails(runner),
        _run_planted(runner),
    )


def _run_examples(runner: ExperimentRunner) -> pd.DataFrame:
    settings = [
        {"d": d, "beta": beta, "seed": seed}
        for d, beta in EXAMPLES
        for seed in runner.get_seeds(2000)
    ]
    return runner.run_measurements("Fig. 1", measurements.measure_example, settings)


def _run_tails(runner: ExperimentRunner) -> pd.DataFrame:
    settings = [
        {"n": runner.n, "m": 2, "d": d, **setting}
        for d in DIMENSIONS
        for setting in make_grid(
            gamma=list_gammas(d, 2.5), rescaled_T=FIG_2_TEMPERATURES, seed=runner.get_seeds(50)
        )
    ]
    return exponent.fit_pooled_exponents(
        runner.run_measurements("Fig. 2", measurements.measure_hub_degree_gain, settings)
    )


def _run_by_temperature(runner: ExperimentRunner) -> pd.DataFrame:
    temperatures = [0.0, 0.5, NEAR_CRITICAL, 2.0, 3.0]
    if not runner.quick:
        temperatures = sorted([*temperatures, 0.1, 0.25, 0.75, 1.25, 1.5])
    m_values = [2, 5] if runner.quick else [2, 5, 10]
    settings = [
        {"n": runner.n, "d": d, **setting}
        for d in DIMENSIONS
        for setting in make_grid(
            m=m_values,
            gamma=list_gammas(d, 2, 2.5, 4),
            rescaled_T=temperatures,
            seed=runner.get_seeds(5),
        )
    ]
    return runner.run_measurements("Figs. 3 and 5", measurements.measure_structure, settings)


def _run_by_gamma(runner: ExperimentRunner) -> pd.DataFrame:
    others = (
        (1.5, 2, 2.5, 4) if runner.quick else (1.25, 4 / 3, 1.5, 1.75, 2, 2.25, 2.5, 3, 4, 5, 6)
    )
    temperatures = 0.0, 0.5, NEAR_CRITICAL, 1.5
    settings = [
        {"n": runner.n, "d": d, "m": 5, **setting}
        for d in DIMENSIONS
        for setting in make_grid(
            gamma=list_gammas(d, *others), rescaled_T=temperatures, seed=runner.get_seeds(5)
        )
    ]
    return runner.run_measurements("Figs. 4 and 6", measurements.measure_structure, settings)


def _run_high_dimensions(runner: ExperimentRunner) -> pd.DataFrame:
    settings = make_grid(
        n=[runner.n], m=[5], gamma=[2.5], rescaled_T=[0.0], d=[6, 11, 20], seed=runner.get_seeds(5)
    )
    return runner.run_measurements("high dimensions", measurements.measure_structure, settings)


def _list_variants(runner: ExperimentRunner, size_count: int) -> list[dict[str, object]]:
    """The paper's size with either cutoff, and then tenfold steps in size."""
    ratio = 2 if runner.quick else 10
    larger = [{"n": runner.n * ratio**k, "cutoff": "integral"} for k in range(1, size_count)]
    return [*make_grid(n=[runner.n], cutoff=["integral", "approximate"]), *larger]


def _run_critical_tails(runner: ExperimentRunner) -> pd.DataFrame:
    temperatures = 0.0, 0.5, 0.75, NEAR_CRITICAL, 1.25, 1.5, 3.0
    settings = [
        {"m": 2, "d": 3, "gamma": 2.5, **variant, **setting}
        for variant in _list_variants(runner, 3)
        for setting in make_grid(
            rescaled_T=temperatures, seed=runner.get_seeds(50 if variant["n"] == runner.n else 10)
        )
    ]
    return exponent.fit_pooled_exponents(
        runner.run_measurements("critical exponent", measurements.measure_hub_degree_gain, settings)
    )


def _run_high_temperature(runner: ExperimentRunner) -> pd.DataFrame:
    temperatures = NEAR_CRITICAL, 1.25, 1.5, 3.0, 10.0
    settings = [
        {"gamma": gamma, "m": m, "d": 3, **variant, **setting}
        for gamma, m in ((1.5, 2), (1.5, 5), (2.0, 5), (4.0, 5))
        for variant in _list_variants(runner, 2)
        for setting in make_grid(rescaled_T=temperatures, seed=runner.get_seeds(10))
    ]
    return runner.run_measurements(
        "high-temperature clustering", measurements.measure_clustering_and_hubs, settings
    )


def _run_central_hubs(runner: ExperimentRunner) -> pd.DataFrame:
    models = {
        "dPSO, d = 2, beta = 1": {"d": 2, "gamma": 2.0, "rescaled_T": 0.5},
        "fPSO, d = 2, beta = 1/2, f = 4": {"beta": 0.5, "f": 4, "T": 0.5},
        "dPSO, d = 3, beta = 1/2": {"d": 3, "gamma": 2.0, "rescaled_T": 0.5},
    }
    graphs = make_grid(n=[runner.n], m=[5], seed=runner.get_seeds(20))
    return pd.concat(
        runner.run_measurements(
            name, measurements.measure_clustering_and_hubs, [model | graph for graph in graphs]
        ).assign(model=name)
        for name, model in models.items()
    )


def _run_weak_communities(runner: ExperimentRunner) -> pd.DataFrame:
    settings = [
        {"n": runner.n, "m": 5, "d": d, "rescaled_T": rescaled_T, **setting}
        for d, rescaled_T in ((2, 1.5), (3, 1.5), (3, 3.0))
        for setting in make_grid(gamma=[2, 2.5, 3, 4, 6], seed=runner.get_seeds(5))
    ]
    return runner.run_measurements(
        "high-temperature modularity", measurements.measure_partitions, settings
    )


def _run_fpso_tails(runner: ExperimentRunner) -> pd.DataFrame:
    settings = make_grid(
        n=[runner.n], m=[2], f=FPSO_FACTORS, T=[0.0, 0.5], seed=runner.get_seeds(50)
    )
    return exponent.fit_pooled_exponents(
        runner.run_measurements("fPSO", measurements.measure_hub_degree_gain, settings)
    )


def _run_planted(runner: ExperimentRunner) -> pd.DataFrame:
    temperatures = 0.0, 0.25, 0.5, 0.75, NEAR_CRITICAL, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0
    settings = make_grid(n=[runner.n], rescaled_T=temperatures, seed=runner.get_seeds(5))
    return runner.run_measurements("3D nPSO", measurements.measure_community_recovery, settings)
