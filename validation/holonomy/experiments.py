"""The experiments' settings."""

from typing import NamedTuple

import pandas as pd

from validation.runner import ExperimentRunner, make_grid

from . import control, measurements

NETWORKS = {"internet": "the Internet", "openflights": "OpenFlights"}
#: The graphs that the control test is tried on: their kind, J and number.
TRIALS = {
    "J = 0": ("radial", 0.0, 20),
    "sparse J = 0": ("sparse", 0.0, 20),
    "J = 0 in three dimensions": ("3D", 0.0, 8),
    "PSO": ("PSO", 0.0, 8),
    "radial J = 1": ("radial", 1.0, 10),
}
_QUICK_CONTROL_COUNTS = {0.0: 2, control.ALTERNATIVE_J: 2}
COUPLINGS = ("radial", 0.0), ("radial", -0.5), ("radial", 1.0), ("radial", 3.0), ("geodesic", -3.0)


class RealNetworkResults(NamedTuple):
    """Rows of `control.embed_and_estimate`. The first of ``embeddings`` is the one that is tested.

    The rows of ``embeddings`` and ``null_controls`` also have those of `measurements.fit_curves`.
    """

    embeddings: pd.DataFrame
    #: The controls at every J, and those at J = 0.
    controls: pd.DataFrame
    null_controls: pd.DataFrame
    #: One control each of the first few ``null_controls``, which shows any drift of the procedure.
    second_level_controls: pd.DataFrame


class Results(NamedTuple):
    """A row for each graph or, in ``mean_field`` and ``without_distances``, for each J."""

    real: dict[str, RealNetworkResults]
    trials: pd.DataFrame
    size_scaling: pd.DataFrame
    mean_field: pd.DataFrame
    without_distances: pd.DataFrame
    prescribed: pd.DataFrame


def run_experiments(runner: ExperimentRunner, networks: dict[str, control.Edges]) -> Results:
    """Run every experiment, on those of the real networks that are given."""
    node_count = 40 if runner.quick else 200
    mean_field_settings = [
        {"n": node_count, "form": form, "J": J, "graph_count": len(runner.get_seeds(40))}
        for form, J in COUPLINGS[:: 2 if runner.quick else 1]
    ]
    return Results(
        {
            name: _run_real_network(runner, NETWORKS[name], edges)
            for name, edges in networks.items()
        },
        _run_trials(runner),
        _run_size_scaling(runner),
        runner.run_measurements("mean field", measurements.compare_mean_field, mean_field_settings),
        runner.run_measurements(
            "Fig. 14",
            measurements.measure_holonomy_only_density,
            make_grid(n=[node_count], coupling=[0.0, 0.1, 1.0]),
        ),
        runner.run_measurements(
            "Table 1",
            measurements.measure_prescribed_disk,
            make_grid(n=[runner.n], subcritical=[False, True], seed=runner.get_seeds(5)),
        ),
    )


def _run_real_network(
    runner: ExperimentRunner, title: str, edges: control.Edges
) -> RealNetworkResults:
    def run_controls(embeddings: pd.DataFrame, counts: dict[float, int]) -> pd.DataFrame:
        twins = runner.run_measurements(
            f"{title}, twins",
            measurements.fit_null_model,
            embeddings[["embedding", "seed"]].to_dict("records"),
        )
        models = runner.run_measurements(
            f"{title}, models",
            measurements.fit_control_model,
            [row | {"J": J} for row in twins[["twin", "seed"]].to_dict("records") for J in counts],
        )
        settings = [
            {"model": model, "J": J, "seed": control.get_control_seed(seed, J, index)}
            for model, J, seed in zip(models["model"], models["J"], models["seed"], strict=True)
            for index in range(counts[J])
        ]
        return runner.run_measurements(f"{title}, controls", control.sample_control, settings)

    def add_curves(rows: pd.DataFrame) -> pd.DataFrame:
        curves = runner.run_measurements(
            f"{title}, curves", measurements.fit_curves, make_grid(embedding=rows["embedding"])
        )
        return rows.reset_index(drop=True).join(curves[["measured", "fit"]])

    embedding_count = 1 if runner.quick else 4
    embeddings = runner.run_measurements(
        title, control.embed_and_estimate, make_grid(edges=[edges], seed=range(embedding_count))
    )
    controls = run_controls(embeddings[:1], _get_control_counts(runner))
    null_controls = controls.query("J == 0")
    return RealNetworkResults(
        add_curves(embeddings),
        controls,
        add_curves(null_controls[: 1 if runner.quick else None]),
        run_controls(null_controls[:embedding_count], {0.0: 1}),
    )


def _get_control_counts(runner: ExperimentRunner) -> dict[float, int]:
    return _QUICK_CONTROL_COUNTS if runner.quick else control.CONTROL_COUNTS


def _run_trials(runner: ExperimentRunner) -> pd.DataFrame:
    n, counts = 100 if runner.quick else 1000, _get_control_counts(runner)
    return pd.concat(
        runner.run_measurements(
            name,
            measurements.run_trial,
            make_grid(n=[n], kind=[kind], J=[J], counts=[counts], seed=range(count)),
        ).assign(graphs=name)
        for name, (kind, J, full_count) in list(TRIALS.items())[-1 if runner.quick else 0 :]
        for count in [1 if runner.quick else full_count]
    )


def _run_size_scaling(runner: ExperimentRunner) -> pd.DataFrame:
    sizes = (100, 150, 200) if runner.quick else (1000, 3000, 10_000, 30_000)
    settings = [
        {"form": form, "J": J, **setting}
        for form, J in (COUPLINGS[:3:2] if runner.quick else COUPLINGS)
        for setting in make_grid(n=sizes, seed=runner.get_seeds(5))
    ]
    graphs = runner.run_measurements("Fig. 15", measurements.measure_path_lengths, settings)
    return graphs.assign(
        model=list(map(format_coupling, graphs["form"], graphs["J"], strict=False))
    )


def format_coupling(form: str, J: float) -> str:
    """The label of a coupling on the page."""
    return f"{form} J = {J:g}" if J else "J = 0"
