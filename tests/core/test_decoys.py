from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import cdaa, meta, partial, simulate, ssm
from helpers._core.correlation import compute_principal_axes, normalize_rows
from helpers._core.decoys import plan_decoys
from helpers._core.fdr import call_edges, count_redundant_edges, estimate_fdr
from helpers.errors import InputError
from helpers.expression import Expression

METHODS = [partial.infer, meta.infer, cdaa.infer, ssm.infer]


def replace_values(expression, values):
    return replace(
        expression, values=pd.DataFrame(values, expression.genes, expression.samples.index)
    )


def add_columns(expression, **columns):
    return replace(expression, samples=expression.samples.assign(**columns))


def count_correlation_calls(expression, regulator_count=20):
    """Call edges by plain correlation, which has no defence but the decoys."""
    values = expression.values.to_numpy()
    plan, distinct = plan_decoys(expression, 10), ~np.eye(regulator_count, len(values), dtype=bool)
    assert len(plan)
    real, *decoys = (
        np.abs(normalize_rows(rows) @ normalize_rows(values).T)[distinct]
        for rows in (values[:regulator_count], *plan.generate(values[:regulator_count]))
    )
    return (estimate_fdr(real, np.ravel(decoys), len(plan)) <= 0.1).sum()


def simulate_design(case, seed):
    rng = np.random.default_rng(seed)
    if case in simulate.EDGE_FREE_CASES:
        return simulate.edge_free(case, series=4, replicates=1, random_state=seed)
    if case == "mild doses":
        return simulate.edge_free("fixed shape", series=12, doses=range(4, 16), random_state=seed)
    series_count = 2 if case == "unlabelled control" else 4
    clean = simulate.edge_free(series=series_count, replicates=1, noise=0, random_state=seed)
    values, series = clean.values.to_numpy() - 8, pd.factorize(clean.samples["series"])[0]
    noise = rng.normal(0, 0.25, values.shape)
    match case:
        case "no noise":
            return clean
        case "doses" | "unlabelled control":
            return replace_values(clean, values * series + noise)
        case "different grids":
            return replace_values(clean, values + noise).where(rng.random(len(series)) < 0.75)
        case "missing values":
            return replace_values(clean, np.where(noise > 0.3, np.nan, values))
        case "random walks":
            return replace_values(clean, noise.reshape(100, 4, 8).cumsum(axis=2).reshape(100, -1))
        case "untimed batches":
            batches = replace_values(clean, rng.normal(size=(100, 4))[:, series] + noise)
            return replace(batches, samples=clean.samples[[]])


@pytest.mark.parametrize(
    "case",
    [
        *simulate.EDGE_FREE_CASES,
        "no noise",
        "doses",
        "mild doses",
        "unlabelled control",
        "different grids",
        "missing values",
        "random walks",
        "untimed batches",
    ],
)
def test_edge_free_data_rarely_give_calls(case):
    counts = [count_correlation_calls(simulate_design(case, seed)) for seed in range(10)]
    assert np.count_nonzero(counts) <= 1


@pytest.mark.parametrize(
    "case", ["impulses", "harvest offset", "noisy sample", "different grids", "untimed batches"]
)
def test_planted_pairs_are_called(case):
    expression = simulate_design(case, 0)
    values = expression.values.to_numpy().copy()
    values[80:] = values[:20] + np.random.default_rng(0).normal(0, 0.05, values[:20].shape)
    assert 18 <= count_correlation_calls(replace_values(expression, values)) <= 24


def test_one_long_rough_series_is_shifted():
    expression = simulate.independent_genes(60, 300, series=1, smoothness=0)
    values = expression.values.to_numpy().copy()
    assert count_correlation_calls(expression) == 0
    values[40:] = values[:20] + 0.3 * values[40:]
    assert 20 <= count_correlation_calls(replace_values(expression, values)) <= 24


@pytest.mark.parametrize(("series_count", "expected"), [(2, 1), (3, 2), (4, 9)])
def test_sets_are_distinct_and_move_every_series(series_count, expected):
    expression = simulate.edge_free(genes=10, series=series_count)
    plan, samples = plan_decoys(expression, 100), expression.samples
    assert len(plan) == expected and len(plan_decoys(expression, 1)) == 1
    assert (samples["series"].to_numpy()[plan.permutations] != samples["series"].to_numpy()).all()
    assert (samples["time"].to_numpy()[plan.permutations] == samples["time"].to_numpy()).all()


def test_decoys_keep_the_dose_response_of_their_regulator():
    doses = np.arange(2, 8)
    expression = simulate.edge_free("fixed shape", genes=20, doses=doses, replicates=1, noise=0)
    values = expression.values.to_numpy() - 8
    for decoys in plan_decoys(expression, 4).generate(values):
        amplitudes = np.abs(decoys).reshape(20, len(doses), -1).mean(axis=(0, 2))
        assert np.corrcoef(amplitudes, doses)[0, 1] > 0.9


def test_one_perturbed_gene_does_not_set_an_amplitude():
    expression = simulate.edge_free(genes=10)
    values = expression.values.to_numpy() - 8
    values[0, (expression.samples["series"] == "s1").to_numpy()] *= 50
    analysis, synthesis = plan_decoys(replace_values(expression, values), 1).projections[0]
    assert np.trace(analysis @ synthesis) < 1


def test_control_never_replaces_treated_series():
    expression = simulate.edge_free(genes=10, series=5)
    treated = (expression.samples["series"] > "s2").to_numpy()
    plan = plan_decoys(add_columns(expression, treated=treated.astype(int)), 10)
    assert len(plan) and (treated[plan.permutations] == treated).all()


@pytest.mark.parametrize("infer", METHODS)
def test_treated_series_with_control_calls_nothing(infer, caplog):
    expression = simulate.edge_free(genes=60, series=2)
    series = expression.samples["series"]
    expression = add_columns(expression, treated=(series == "s1").astype(int), group=series)
    assert infer(expression).empty
    assert "no valid null" in caplog.text
    ranking = infer(expression, all_pairs=True)
    assert len(ranking) == 60 * 59 and ranking["score"].max() > 0 and (ranking["fdr"] == 1).all()


@pytest.mark.parametrize("infer", METHODS)
@pytest.mark.parametrize("fdr", [0, 1, np.nan])
def test_invalid_fdr_raises(infer, fdr):
    with pytest.raises(InputError, match="between 0 and 1"):
        infer(simulate.edge_free(genes=5), fdr=fdr)


@pytest.mark.parametrize("infer", METHODS)
@settings(max_examples=2, deadline=None)
@given(seed=st.integers(0, 1000))
def test_result_is_finite_and_independent_of_input_order(infer, seed):
    expression, _ = simulate.network_experiment(12, range(6), series=3, random_state=seed)
    expression = add_columns(expression, group=expression.samples["series"])
    values = expression.values.sample(frac=1, random_state=seed)
    shuffled = Expression(
        values.sample(frac=1, axis=1, random_state=seed),
        expression.samples.sample(frac=1, random_state=seed + 1),
    )
    options = {"all_pairs": True} | ({"boundary": 2} if infer is cdaa.infer else {})
    expected = infer(expression, **options)
    assert list(expected)[:5] == ["regulator", "target", "score", "sign", "fdr"]
    assert np.isfinite(expected["score"]).all() and expected["fdr"].is_monotonic_increasing
    pd.testing.assert_frame_equal(infer(shuffled, values.index, **options), expected)


def test_q_values_match_hand_calculation():
    scores, decoy_scores = np.array([9.0, 8, 7, 6, 5]), np.array([6.0, 5, 5, 5, 5, 5, 1])
    # Four sets: (decoys / 4 + 0.5) / edges is 0.5, 0.25, 0.167, 0.1875 and 0.4.
    expected = [1 / 6, 1 / 6, 1 / 6, 0.1875, 0.4]
    np.testing.assert_allclose(estimate_fdr(scores, decoy_scores, 4), expected)


def test_second_regulator_and_reverse_edge_count_as_false():
    table = pd.DataFrame({"regulator": list("AADB"), "target": list("BCCA"), "score": [4, 3, 2, 1]})
    penalty = count_redundant_edges(table, pd.Index(list("ABCD")))
    actual = estimate_fdr(table["score"].to_numpy(), np.empty(0), 4, penalty)
    np.testing.assert_allclose(actual, [0.25, 0.25, 1.5 / 3, 2.5 / 4])


def test_decoys_are_not_scored_if_no_edge_can_pass():
    expression = simulate.edge_free(genes=5)
    table = partial.fit(expression).network("G001", 4)
    scorer = mock.Mock()
    # With 4 sets the estimate is at least 0.5 false edges, which is over 10% of 4.
    assert call_edges(table, expression, expression.genes[:1], scorer, 4, 0.1, 0).empty
    scorer.assert_not_called()


@pytest.mark.parametrize("infer", METHODS)
def test_calls_are_the_passing_rows_of_all_pairs(infer):
    expression, _ = simulate.network_experiment(20, range(9), noise=0.05, random_state=1)
    expression = add_columns(expression, group=expression.samples["series"])
    options = {"boundary": 2} if infer is cdaa.infer else {}
    ranking = infer(expression, all_pairs=True, **options)
    expected = ranking[ranking["fdr"] <= 0.95]
    pd.testing.assert_frame_equal(infer(expression, fdr=0.95, **options), expected)


@pytest.mark.parametrize("shape", [(5, 9), (9, 5)])
def test_principal_axes_match_svd(shape):
    rows = np.random.default_rng(0).normal(size=shape)
    _, singular_values, expected = np.linalg.svd(rows, full_matrices=False)
    eigenvalues, axes = compute_principal_axes(rows)
    np.testing.assert_allclose(eigenvalues, singular_values**2)
    np.testing.assert_allclose(np.abs(expected @ axes), np.eye(5), atol=1e-9)


def test_unknown_edge_free_case_raises():
    with pytest.raises(InputError, match=r"impulses.*'waves'"):
        simulate.edge_free("waves")


@pytest.mark.parametrize("doses", [[1, 2], [0] * 6])
def test_invalid_doses_raise(doses):
    with pytest.raises(InputError, match="doses must be 6 values"):
        simulate.edge_free(doses=doses)
