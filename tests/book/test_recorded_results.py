"""The benchmark results that Part IV reads match the current code."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import comparison
import peers
import planning
from helpers import datasets, evaluate, simulate
from helpers.expression import Expression

STALE_MESSAGE = "Out of date: run benchmarks/{}.py again"
PEERS = ["Inferelator", "Random-forest ODE"]
FIRST_NETWORK = comparison.NETWORKS["Simulated"][0]


@pytest.fixture(scope="module")
def scores():
    table = datasets.project_table("comparison_scores.csv")
    return table.set_index(["data", "network", "method"]).sort_index()


@pytest.mark.parametrize("data", comparison.NETWORKS)
def test_every_method_is_recorded_for_the_current_data(scores, data):
    for network in comparison.NETWORKS[data]:
        rows, case = scores.loc[data, network], comparison.load_case(data, network)
        excluded = {*PEERS, "Kalman, no treatment times"} if data == "B. subtilis" else set()
        assert set(rows.index) == {*comparison.METHODS, *PEERS} - excluded
        np.testing.assert_allclose(rows["fingerprint"], case.fingerprint, rtol=1e-4)
        np.testing.assert_allclose(rows["chance"], case.gold["true"].mean(), rtol=1e-4)


@pytest.mark.parametrize("method", [*comparison.METHODS, "Random-forest ODE"])
def test_recorded_scores_are_current(scores, method):
    case = comparison.load_case("Simulated", FIRST_NETWORK)
    table = comparison.METHODS.get(method, peers.infer_with_forest)(
        case.expression, case.regulators
    )
    actual, recorded = (
        evaluate.score(table, case.gold),
        scores.loc["Simulated", FIRST_NETWORK, method],
    )
    expected = pytest.approx([recorded["aupr"], recorded["auroc"]], abs=0.003)
    assert [actual.aupr, actual.auroc] == expected, STALE_MESSAGE.format("comparison")


def test_recorded_curves_are_current():
    cases = [
        comparison.load_case("Simulated", number) for number in comparison.NETWORKS["Simulated"]
    ]
    method = comparison.METHODS["Causal regression"]
    curves = [
        comparison.compute_precision_curve(method(c.expression, c.regulators), c.gold)
        for c in cases
    ]
    recorded = datasets.project_table("comparison_curves.csv")
    recorded = recorded.query("data == 'Simulated' and method == 'Causal regression'")
    np.testing.assert_allclose(np.mean(curves, axis=0), recorded["precision"], atol=1e-4)


def test_recorded_regulators_are_current():
    case = comparison.load_case("Nitrate", 1)
    table = comparison.METHODS["Correlation"](case.expression, case.regulators)
    recorded = datasets.project_table("comparison_regulators.csv").query("method == 'Correlation'")
    columns = ["auroc", "swapped"]
    actual = comparison.compute_regulator_aurocs(table, case.gold)
    np.testing.assert_allclose(actual[columns], recorded[columns], atol=1e-4)


def test_recorded_designs_are_current():
    recorded = datasets.project_table("planning_designs.csv").query("network == 0")
    settings = list(planning.generate_settings())
    grid = recorded[["study", *planning.Setting._fields]].itertuples(index=False, name=None)
    assert list(grid) == [(study, *setting) for study, setting in settings]
    for index in range(3, len(settings), 20):
        actual = planning.run_trials(settings[index][1], networks=1).iloc[0][["aupr", "baseline"]]
        expected = pytest.approx(list(recorded.iloc[index][actual.index]), abs=0.003)
        assert list(actual) == expected, STALE_MESSAGE.format("planning")


def test_top100_averages_over_ties():
    gold = pd.DataFrame({"regulator": "R", "target": [f"T{n}" for n in range(250)]})
    gold["true"] = (gold.index < 10) | (gold.index >= 210)
    top_edges = gold.head(50).drop(columns="true").assign(score=1.0)
    assert comparison.compute_scores(top_edges, gold)["top100"] == 10 + 40 * 50 / 200


def test_swapped_auroc_falls_only_for_regulator_specific_scores():
    known = pd.DataFrame({"regulator": list("AABB"), "target": list("wxyz")})
    gold = evaluate.label_pairs(known, list("AB"), list("ABwxyz"))
    pairs = gold.drop(columns="true")
    specific = comparison.compute_regulator_aurocs(pairs.assign(score=gold["true"] * 1.0), gold)
    assert specific[["auroc", "swapped"]].to_numpy().tolist() == [[1, 0], [1, 0]]
    unspecific = comparison.compute_regulator_aurocs(
        pairs.assign(score=gold["target"].map(ord)), gold
    )
    assert unspecific["auroc"].tolist() == unspecific["swapped"].tolist() == [0, 1]


def test_forest_recovers_a_planted_nonlinear_edge():
    values = np.random.default_rng(0).normal(size=(4, 80))
    values[3, 1:] = values[1, :-1] ** 2
    samples = pd.DataFrame({"time": range(80)})
    table = peers.infer_with_forest(
        Expression(pd.DataFrame(values, list("ABCD")), samples), list("ABC")
    )
    assert table.loc[0, ["regulator", "target"]].tolist() == ["B", "D"]


def test_inferelator_metadata_links_replicates_in_minutes():
    expression, _ = simulate.network_experiment(3, [0, 0.5, 2], series=2, replicates=2)
    samples = peers.build_inferelator_metadata(expression).set_index("condName")
    assert samples.loc["s2_2.0h_rep2", ["prevCol", "del.t"]].tolist() == ["s2_0.5h_rep2", 90]
    assert samples["prevCol"].isna().sum() == 4


def test_weighted_aupr_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    regulator, weights = rng.integers(0, 4, 200), rng.integers(0, 3, (5, 4))
    true, score = rng.random(200) < 0.2, rng.integers(0, 30, 200)
    labelled = pd.DataFrame({"regulator": regulator, "true": true, "score": score})
    expected = [
        average_precision_score(true, score, sample_weight=w) / np.average(true, weights=w)
        for w in weights[:, regulator]
    ]
    np.testing.assert_allclose(comparison.compute_weighted_aupr_ratios(labelled, weights), expected)
