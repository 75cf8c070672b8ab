"""The public interface of the Kalman model: planted networks, irregular designs and bad input."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from factories import simulate_chains

import kalman_accuracy
from helpers import datasets, edges, kalman, simulate
from helpers.errors import InputError
from helpers.expression import Expression

TRUE_EDGES = {("A0", "B0", 1), ("B0", "C0", -1)}


def get_edge_set(table):
    return set(table[["regulator", "target", "sign"]].itertuples(index=False, name=None))


def fit_short(expression, regulators=None, **options):
    return kalman.fit(expression, regulators, max_restarts=1, **options)


def infer_top_edges(expression, regulators=None):
    return get_edge_set(kalman.infer(expression, regulators, all_pairs=True).head(2))


@pytest.fixture(scope="module")
def model():
    return fit_short(simulate_chains())


@pytest.fixture(scope="module")
def large_model():
    return kalman.fit(simulate_chains(4, series_count=8))


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"times": [0, 0.5, 1, 2, 3, 5, 7, 10], "series_count": 8, "replicate_count": 3},
        {"times": np.arange(71) / 5},
        {"times": range(70), "series_count": 1},
    ],
    ids=["even", "uneven replicates", "dense", "one series"],
)
def test_planted_chain_ranks_first_with_signs(design):
    assert infer_top_edges(simulate_chains(**design)) == TRUE_EDGES


def test_planted_chains_are_called(large_model):
    expected = {(f"{a[0]}{n}", f"{b[0]}{n}", sign) for a, b, sign in TRUE_EDGES for n in range(4)}
    assert get_edge_set(large_model.edges()) == expected


def test_sampling_stops_when_chains_agree(large_model):
    assert large_model.agreement >= 0.85
    longer = kalman.fit(simulate_chains(4, series_count=8), max_restarts=1_000)
    assert longer.probability.equals(large_model.probability)


def test_fdr_is_maximum_of_model_and_decoy_estimates(large_model):
    table, decoy_scores = large_model.edges(all_pairs=True), large_model.decoy_scores
    scores, set_count = table["score"].to_numpy(), len(decoy_scores)
    decoy_fdr = [
        ((decoy_scores >= score).sum() / set_count + set_count**-0.5) / (scores >= score).sum()
        for score in scores
    ]
    expected = [max(1 - scores[: n + 1].mean(), min(decoy_fdr[n:])) for n in range(40)]
    np.testing.assert_allclose(table["fdr"][:40], expected)
    pd.testing.assert_frame_equal(large_model.edges(fdr=0.5), table[table["fdr"] <= 0.5])


def test_missing_values_and_unequal_series_lengths():
    complete = simulate_chains(series_count=7)
    end_time = complete.samples["series"].map({"0": 0, "1": 6}).fillna(99)
    is_missing = np.random.default_rng(0).random(complete.values.shape) < 0.15
    incomplete = replace(complete, values=complete.values.mask(is_missing))
    assert infer_top_edges(incomplete.where(complete.samples["time"] <= end_time)) == TRUE_EDGES


def test_single_regulator_name():
    table = fit_short(simulate_chains(), "B0").edges(all_pairs=True)
    assert set(table["regulator"]) == {"B0"}
    assert get_edge_set(table.head(1)) == {("B0", "C0", -1)}


def test_single_component_name(model):
    actual = fit_short(simulate_chains(), without="hubs").share
    pd.testing.assert_frame_equal(actual, fit_short(simulate_chains(), without=["hubs"]).share)
    assert not actual.equals(model.share)


def test_invariant_to_units_and_order(model):
    expression = simulate_chains()
    metadata = expression.samples.assign(time=expression.samples["time"] * 60 + 5)
    other = Expression(expression.values.iloc[::-1, ::-1] * 3 - 20, metadata[::-1])
    np.testing.assert_allclose(fit_short(other).probability, model.probability, atol=1e-6)


def test_invariant_to_core_count(model, monkeypatch):
    monkeypatch.setattr(kalman._fitting, "MIN_PARALLEL_WORK", 0)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 4)
    assert fit_short(simulate_chains()).probability.equals(model.probability)


def test_targets_in_several_blocks(monkeypatch):
    monkeypatch.setattr(kalman._sampler, "BLOCK_SIZE", 10_000)
    assert infer_top_edges(simulate_chains()) == TRUE_EDGES


def test_constant_and_unmeasured_genes_score_zero(caplog):
    expression = simulate_chains()
    values = expression.values.copy()
    values.loc["D0"], values.loc["E0"] = 0.0, np.nan
    table = fit_short(replace(expression, values=values)).edges(all_pairs=True)
    assert "D0, E0" in caplog.text
    assert not table.isna().any(axis=None)
    assert (table.loc[table[edges.PAIR].isin(["D0", "E0"]).any(axis=1), "score"] == 0).all()


def test_shared_treatment_gives_no_edges():
    settings = {"edges_per_gene": 0, "perturbed": 0.8, "treated_until": 6}
    assert kalman.infer(simulate.network_experiment(**settings)[0]).empty


def test_no_valid_null_gives_ranking_without_calls(caplog):
    fitted = fit_short(simulate.edge_free(genes=20, series=1))
    assert "no valid null" in caplog.text
    table = fitted.edges(all_pairs=True)
    assert (table["fdr"] == 1).all()
    assert table["score"].nunique() > 300


@pytest.mark.parametrize("doses", [[0, 3], [0, 3, 3, 3], [2, 3, 4, 5, 6, 7], [0, 1, 2, 4, 8]])
def test_edge_free_dose_series_gives_no_edges(doses):
    expression = simulate.edge_free("fixed shape", genes=40, series=len(doses), doses=doses)
    assert kalman.fit(expression, expression.genes[:15], max_restarts=2).edges().empty


def test_series_of_unequal_amplitude_give_true_edges():
    expression, gold = simulate.network_experiment(
        10, [0, 1, 2, 4, 8], series=12, replicates=2, regulators=5, noise=0.1, random_state=3
    )
    table = kalman.fit(expression, gold["regulator"]).edges(fdr=0.15)
    assert len(table) >= 5 and edges.is_in(table, gold[gold["true"]]).mean() >= 0.85


def test_small_design_warns(model, caplog):
    model.edges()
    assert not caplog.text
    assert fit_short(simulate_chains(times=range(3), series_count=2)).edges().empty
    assert "too small to support any edge" in caplog.text


@pytest.mark.parametrize("last_time", [6, 14])
def test_forecast_coverage_at_each_horizon(last_time):
    times, tables = last_time + np.arange(1, 7), []
    for seed in range(6):
        complete, _ = simulate.network_experiment(30, range(times[-1] + 1), random_state=seed)
        fitted = kalman.fit(complete.where(complete.samples["time"] <= last_time), max_restarts=6)
        for name, series in complete.split().items():
            observed = series.mean_by_time()
            table = fitted.forecast(times, name).assign(actual=observed[times].to_numpy().ravel())
            tables.append(table.assign(last=observed[last_time].repeat(6).to_numpy()))
    table = pd.concat(tables)
    coverage = table["actual"].between(table["lower"], table["upper"]).groupby(table["time"]).mean()
    assert coverage.between(0.85, 0.95).all(), coverage
    errors = table[["mean", "last"]].sub(table["actual"], axis=0)[table["time"] == times[0]].std()
    assert errors["mean"] < errors["last"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.forecast([20]), "Name the series"),
        (lambda m: m.forecast([14], "0"), "after the series' last, 14"),
        (lambda m: m.forecast([1e9], "0"), "up to 154"),
        (lambda m: m.forecast([np.nan], "0"), "after the series' last"),
        (lambda m: m.forecast([20], "0", level=90), "between 0 and 1"),
        (lambda m: m.edges(fdr=10), "between 0 and 1"),
        (lambda _: kalman.fit(simulate_chains(times=range(3), series_count=1)), "at least 3 steps"),
        (lambda _: kalman.fit(simulate_chains(), without=["luck"]), "has no luck"),
        (lambda _: kalman.fit(simulate_chains(), max_restarts=0), "at least 1, not 0"),
        (lambda _: kalman.fit(simulate.independent_genes(1001, 4)), "limit of 1,000"),
        (lambda _: kalman.fit(simulate.independent_genes(2, 301)), "300 times in a series"),
    ],
)
def test_invalid_input_raises(model, call, message):
    with pytest.raises(InputError, match=message):
        call(model)


def read_record(name):
    return datasets.project_table(f"kalman_{name}.csv").set_index(["scenario", "network"])


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("errors", ("DREAM4", 1)),
        ("edge_free", ("Impulses, 6 series", 0)),
        ("ablation", ("30 genes", 2000)),
    ],
)
def test_recorded_results_are_current(name, case):
    measure, cases = kalman_accuracy.RECORDS[name]
    recorded = read_record(name)
    assert list(recorded.index.unique()) == cases
    message = f"Out of date: run benchmarks/kalman_accuracy.py {name}"
    actual, expected = (t.select_dtypes("number") for t in (measure(*case), recorded.loc[[case]]))
    np.testing.assert_allclose(actual, expected, atol=0.002, err_msg=message)


def test_recorded_false_fraction_and_dream4_accuracy():
    calls = read_record("errors").query("level == 0.1").groupby("scenario")
    totals = calls[["calls", "false_calls"]].sum()
    exceeding = totals.index[totals["false_calls"] > 0.15 * totals["calls"]]
    assert list(exceeding) == ["DREAM4, a third unmeasured"]  # A limit that the README states.
    assert totals.loc["DREAM4", "calls"] - totals.loc["DREAM4", "false_calls"] >= 225
    assert calls["aupr"].mean()["DREAM4"] >= 0.5


def test_recorded_edge_free_calls():
    assert ((read_record("edge_free")["calls"] == 0).groupby("scenario").sum() >= 9).all()
