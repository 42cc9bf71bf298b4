"""The command that reproduces the papers, and the rules by which it evaluates claims."""

import dataclasses
import re
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.integrate import quad
from scipy.stats import binomtest

import nx_hyperbolic as nxh
from validation import __main__ as command
from validation import claims, exponent, pages, report
from validation.holonomy import claims as holonomy_claims
from validation.holonomy import control, formulas, measurements
from validation.holonomy import report as holonomy_report
from validation.measurements import compute_degrees
from validation.runner import ExperimentRunner, make_grid


@pytest.mark.parametrize(
    ("paper", "source", "table_count"),
    [("dpso", report.PAGE, 8), ("holonomy", holonomy_report.PAGE, 11)],
)
def test_quick_run_fills_tables_and_leaves_docs_unchanged(
    tmp_path, monkeypatch, paper, source, table_count
):
    original_page, edges = source.read_bytes(), tmp_path / "network.edge"
    lines = nx.generate_edgelist(nxh.pso_graph(120, 3, 0.8, 0.4, seed=1), data=False)
    edges.write_text("\n".join(["# a comment", *lines]), "utf-8-sig")
    monkeypatch.setattr(command, "BUILD_DIRECTORY", tmp_path)
    # The curve fits dominate the run time, and one term exercises every step that follows them.
    fit_one_term = partial(nxh.holonomy.fit_connectance, terms=1)
    monkeypatch.setattr(nxh.holonomy, "fit_connectance", fit_one_term)
    monkeypatch.setattr(control, "_RADIUS_ROUND_COUNT", 1)
    command.main(["--quick", f"--paper={paper}", f"--internet={edges}", f"--openflights={edges}"])
    assert source.read_bytes() == original_page
    assert [path.name for path in tmp_path.glob("*.md")] == [source.name]

    page = (tmp_path / source.name).read_text("utf-8")
    tables = re.findall(r"<!-- table.*?<!-- end -->", page, re.DOTALL)
    assert len(tables) == table_count
    for table in tables:
        assert re.search(r"\d\.\d\d|\d%|± \d", table)
        assert "nan" not in table
        assert table not in original_page.decode()
    for path in re.findall(r"\((figures/.*?)\)", page):
        assert np.asarray(Image.open(tmp_path / path)).std() > 0


def test_tables_of_skipped_network_are_kept(tmp_path):
    page, format_marked_table = tmp_path / "page.md", "<!-- table: {} -->\n{}<!-- end -->\n".format
    page.write_text(format_marked_table("new", "old") + format_marked_table("skipped", "old"))
    pages.write_page(page, {"new": pd.DataFrame({"x": [1]})}, {}, tmp_path)
    assert page.read_text() == format_marked_table(
        "new", "\n| x |\n| --- |\n| 1 |\n\n"
    ) + format_marked_table("skipped", "old")
    with pytest.raises(LookupError, match="unmarked"):
        pages.write_page(page, {"unmarked": pd.DataFrame()}, {}, tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        (b"\xff\xfe", "UTF-8"),
        (b"1,2\n", "white space"),
        (b"1 2\n", "100"),
        ("\n".join(nx.generate_edgelist(nx.cycle_graph(100))).encode(), "bipartite"),
    ],
    ids=["missing", "encoding", "separator", "size", "bipartite"],
)
def test_invalid_edge_list_exits_with_error(tmp_path, capsys, content, message):
    if content:
        (tmp_path / "edges").write_bytes(content)
    with pytest.raises(SystemExit):
        command.main(["--quick", "--internet", str(tmp_path / "edges")])
    assert message in capsys.readouterr().err


def test_interrupted_run_resumes(tmp_path):
    log = tmp_path / "calls"

    def compute_square(seed):
        with log.open("a") as file:
            file.write(str(seed))
        if log.read_text() == "012":
            raise KeyboardInterrupt
        return {"square": seed**2}

    with pytest.raises(KeyboardInterrupt):
        ExperimentRunner(tmp_path, quick=True).run_measurements(
            "", compute_square, make_grid(seed=range(4))
        )
    rows = ExperimentRunner(tmp_path, quick=True).run_measurements(
        "", compute_square, make_grid(seed=range(4))
    )
    assert rows["square"].tolist() == [0, 1, 4, 9]
    assert log.read_text() == "01223"


@pytest.mark.parametrize("gamma", [1.5, 2, 3])
def test_fit_exponent_recovers_exact_attachment(gamma):
    n, degree_gain = 5000, np.zeros(100)
    for time in range(2, n + 1):
        weights = np.arange(1.0, time) ** (-1 / (gamma - 1))
        degree_gain[: time - 1] += (weights / weights.sum())[:100]
    assert exponent.fit_exponent(degree_gain, n) == pytest.approx(gamma, abs=0.01)


def test_one_violating_curve_rejects_claim():
    def make_means(*values):
        return pd.DataFrame(make_grid(d=[2, 3], m=[2], gamma=[3], rescaled_T=[0, 1, 2])).assign(
            value=values
        )

    falling = make_means(0.9, 0.5, 0.505, 0.6, 0.59, 0.58)
    assert claims._check_monotone(falling, "rescaled_T", -1).holds
    assert not claims._check_monotone(make_means(*[0.5] * 6), "rescaled_T", -1).holds
    slowly_rising = make_means(0.9, 0.5, 0.1, 0.5, 0.508, 0.516)
    assert not claims._check_monotone(slowly_rising, "rescaled_T", -1).holds
    assert not claims._check_monotone(falling, "rescaled_T", 1).holds
    assert not claims._check_constant(falling, "rescaled_T").holds
    assert claims._check_constant(falling.query("rescaled_T > 0"), "rescaled_T").holds

    measured, holds = claims._check_monotone(
        make_means(0.9, 0.5, 0.4, 0.6, 0.5, 0.52), "rescaled_T", -1
    )
    assert not holds
    assert measured.startswith("on 1 of 2 curves")
    assert measured.endswith("largest reversal is 0.020, at d 3, m 2, gamma 3")


@pytest.mark.parametrize(
    ("null_estimates", "alternative_estimates", "exceeds_controls", "alarm", "unused_count"),
    [
        ([1, 4, 1], [7, 8], True, True, 0),
        ([1, 4, 1], [7, 10], True, False, 0),
        ([1, 5, 1], [7, 8], False, False, 3),
    ],
)
def test_alarm_requires_estimate_above_null_controls_and_midpoint(
    null_estimates, alternative_estimates, exceeds_controls, alarm, unused_count
):
    controls = iter(null_estimates), iter(alternative_estimates)
    expected = {"exceeds_controls": exceeds_controls, "alarm": alarm}
    assert control.evaluate_alarm(5, *controls) == expected
    assert len([*controls[0], *controls[1]]) == unused_count


@pytest.mark.parametrize(
    ("estimate", "expected"),
    [(0.3, (0.4, 0.8)), (0, (-np.inf, 0.2)), (1, (2.6, np.inf)), (-0.2, None), (1.2, None)],
)
def test_coupling_interval_inverts_the_prediction_bands(estimate, expected):
    bands = pd.DataFrame({"low": [-0.1, 0.4, 0.9], "high": [0.1, 0.6, 1.1]}, [0.0, 1.0, 3.0])
    interval = holonomy_claims.compute_coupling_interval(estimate, bands)
    assert interval == (expected and pytest.approx(expected, abs=1e-3))


def test_control_model_keeps_the_degrees_of_hubs(monkeypatch):
    twin = measurements.generate_two_star(1000, "radial", 0, 1)
    expected = compute_degrees(twin)

    def compute_coupled_degrees(network):
        """Degrees that the coupling multiplies by 1.5, and that respond more to the radius."""
        return 1.5 * expected * np.exp(0.7 * (twin.radius - network.radius))

    monkeypatch.setattr(control, "sample_network", lambda model, *_: dataclasses.replace(model))
    monkeypatch.setattr(
        control, "compute_degrees", lambda x: expected if x is twin else compute_coupled_degrees(x)
    )
    model = control.fit_control_model(twin, 3.0, 1)
    assert compute_coupled_degrees(model).max() == pytest.approx(expected.max(), rel=0.03)
    assert control.fit_control_model(twin, 0.0, 1) is twin


def test_attribution_requires_sensitive_and_specific_test():
    def evaluate_attribution(alarm, false_alarm_count, true_alarm_count):
        rows = [
            {"graphs": str(J), "J": J, "alarm": k < alarms, "exceeds_controls": True, "estimate": 0}
            for J, alarms in enumerate([false_alarm_count, true_alarm_count])
            for k in range(12)
        ]
        return holonomy_claims.evaluate_holonomy_attribution(alarm, pd.DataFrame(rows)).holds

    assert evaluate_attribution(True, 2, 3) is True
    assert (
        evaluate_attribution(False, 2, 3)
        is evaluate_attribution(True, 3, 12)
        is evaluate_attribution(True, 0, 2)
        is None
    )


@pytest.mark.parametrize("successes", [0, 3, 12])
def test_binomial_interval_matches_scipy(successes):
    assert control.compute_binomial_interval(successes, 12, 0.95) == pytest.approx(
        binomtest(successes, 12).proportion_ci()
    )


def test_only_significant_minima_are_found():
    def find_minima(pairs):
        edge_counts = pairs * np.array([9, 5, 3, 7, 2, 4, 0, 0]) // 10
        return control.find_minima(
            nxh.Connectance(np.arange(9.0), np.array([pairs] * 7 + [0]), edge_counts)
        )

    assert (find_minima(10), find_minima(100), find_minima(10_000)) == ([], [2.5], [2.5, 4.5])


def test_solved_temperature_increases_with_coupling():
    network, terms = (23_752, 4.92, 2.1), {"weights": [1], "positions": [21]}
    plain = nxh.holonomy.paper_parameters(*network).T
    assert formulas.solve_temperature(*network, J=0, **terms) == pytest.approx(plain, rel=1e-6)

    T, R = formulas.solve_temperature(*network, J=1, **terms), 2 * np.log(23_752 * 11 / 4.92)

    def compute_integrand(x):
        energy = (x - R) / 2 + 4 / np.cosh((x - 21) / 2) ** 2
        return 0.55 * np.exp(0.55 * x) / np.expm1(1.1 * R) / (1 + np.exp(energy / T))

    assert T > plain
    assert 23_752 * quad(compute_integrand, 0, 2 * R, epsabs=0)[0] == pytest.approx(4.92, rel=1e-6)


@pytest.mark.parametrize(("kind", "degree"), [("sparse", 5), ("3D", 10), ("PSO", 10)])
def test_trial_graphs_have_target_mean_degree(kind, degree):
    assert len(measurements.sample_trial_edges(400, kind, 0, seed=1)) / 200 == pytest.approx(
        degree, rel=0.1
    )
