from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from factories import make_untimed_expression

from helpers import partial, simulate
from helpers._core.correlation import compute_principal_axes, normalize_rows
from helpers.errors import InputError
from helpers.expression import Expression

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("genes", [5, 16])
@pytest.mark.parametrize("method", ["static", "dynamic"])
def test_agrees_with_genenet(genes, method):
    inputs = pd.read_csv(FIXTURES / f"genenet_input_{genes}.csv")
    expected = pd.read_csv(FIXTURES / "genenet_expected.csv")
    expected = expected[(expected["genes"] == genes) & (expected["method"] == method)]
    expression = Expression(inputs.drop(columns="time").T, inputs[["time"]])
    model = partial.fit(expression, dynamic=method == "dynamic")
    assert model.shrinkage == pytest.approx(expected["lambda"].iloc[0], abs=1e-9)
    actual = model.matrix(expression.genes).to_numpy()[np.triu_indices(genes, 1)]
    np.testing.assert_allclose(actual, expected["pcor"], atol=1e-9)


def test_chain_gives_direct_edges_with_signs():
    values = np.random.default_rng(0).normal(size=(3, 300)).cumsum(axis=0) * [[1], [1], [-1]]
    table = partial.infer(make_untimed_expression(values), ["g000", "g002"]).sort_values(
        "regulator"
    )
    assert table[["target", "sign"]].to_numpy().tolist() == [["g001", 1], ["g001", -1]]


def test_network_matches_top_of_all_pairs():
    expression = make_untimed_expression(
        np.random.default_rng(0).normal(size=(40, 25)).cumsum(axis=0)
    )
    regulators, model = expression.genes[:9], partial.fit(expression)
    all_pairs = partial.infer(expression, regulators, all_pairs=True)
    assert len(all_pairs) == 9 * 39
    assert all_pairs["fdr"].is_monotonic_increasing
    for positive, rows in ((False, all_pairs), (True, all_pairs[all_pairs["sign"] > 0])):
        top = model.network(regulators, 120, positive=positive)
        np.testing.assert_allclose(top["score"], rows["score"].head(120))


@pytest.mark.parametrize("shape", [(20, 200), (60, 60), (400, 15), (400, 80)])
@pytest.mark.parametrize("kind", ["normal", "skewed", "sparse counts", "shared gaps"])
def test_false_positive_count_under_null(shape, kind):
    rng = np.random.default_rng(0)
    values = rng.normal(size=shape)
    if kind == "skewed":
        values = np.exp(values)
    elif kind == "sparse counts":
        values = np.log2(1 + rng.poisson(np.exp(2 * values[:, :1]), shape))
    elif kind == "shared gaps":
        values[::3, 6:] = np.nan
    assert len(partial.infer(make_untimed_expression(values))) <= 4


@pytest.mark.parametrize("kind", ["2 batches", "4 batches", "random walks"])
def test_unlabelled_structure_in_few_genes_rarely_gives_calls(kind):
    counts = []
    for rng in np.random.default_rng(0).spawn(10):
        values = rng.normal(size=(20, 200))
        if kind == "random walks":
            values = values.cumsum(axis=1)
        else:
            values += rng.normal(0, 2, (20, int(kind[0])))[:, np.arange(200) % int(kind[0])]
        counts.append(len(partial.infer(make_untimed_expression(values))))
    assert np.count_nonzero(counts) <= 1


def test_planted_chain_of_few_genes_is_recovered():
    precision = np.eye(20) + 0.35 * (np.eye(20, k=1) + np.eye(20, k=-1))
    values = np.random.default_rng(0).multivariate_normal([0] * 20, np.linalg.inv(precision), 300)
    table = partial.infer(make_untimed_expression(values.T))
    distances = table["regulator"].str[1:].astype(int) - table["target"].str[1:].astype(int)
    assert (distances.abs() == 1).sum() >= 34 and (distances.abs() > 1).mean() <= 0.15


def test_planted_edges_recovered_within_fdr():
    values = np.random.default_rng(0).normal(size=(600, 60))
    values[100:200] = values[:100] + 0.5 * values[100:200]
    expression = make_untimed_expression(values)
    table = partial.infer(expression, expression.genes[:100])
    true = table["target"].str[1:].astype(int) == table["regulator"].str[1:].astype(int) + 100
    assert true.sum() >= 95
    assert 1 - true.mean() <= 0.15
    all_pairs = partial.infer(expression, expression.genes[:100], all_pairs=True)
    pd.testing.assert_frame_equal(all_pairs[all_pairs["fdr"] <= 0.1], table)


def test_constant_missing_and_identical_genes():
    values = np.random.default_rng(0).normal(size=(30, 40))
    values[0], values[1], values[2], values[3] = 0.1, 0.1, np.nan, values[4]
    table = partial.infer(make_untimed_expression(values), all_pairs=True)
    assert np.isfinite(table[["score", "fdr"]]).all(axis=None)
    assert table.query("regulator < 'g003'")["score"].max() == 0
    assert set(partial.infer(make_untimed_expression(values))["target"]) == {"g003", "g004"}
    assert partial.infer(make_untimed_expression(np.ones((4, 6)))).empty


def test_invalid_sizes_raise(monkeypatch):
    with pytest.raises(InputError, match="4 samples"):
        partial.infer(make_untimed_expression(np.eye(3)))
    monkeypatch.setattr(partial, "MAX_RANK", 5)
    with pytest.raises(InputError, match="most variable"):
        partial.infer(make_untimed_expression(np.eye(6)))


@pytest.mark.parametrize("shape", [(12, 30), (30, 12)])
def test_decoy_score_matches_direct_inversion(shape):
    rng = np.random.default_rng(0)
    values = rng.normal(size=shape) + rng.normal(size=shape[1])
    expression = make_untimed_expression(values)
    model, profiles = partial.fit(expression), normalize_rows(expression.values.to_numpy())
    decoy = normalize_rows(rng.normal(size=(1, shape[1])))
    eigenvalues, axes = compute_principal_axes(profiles)
    factors = model.factors.to_numpy()
    products = (
        factors[1:] @ partial._factor_decoys(decoy @ axes, factors[:1], eigenvalues, model)[0]
    )
    correlation = np.corrcoef(np.vstack([decoy, profiles[1:]]))
    precision = np.linalg.inv(
        model.shrinkage * np.eye(shape[0]) + (1 - model.shrinkage) * correlation
    )
    expected = -precision[0, 1:] / np.sqrt(precision[0, 0] * np.diag(precision)[1:])
    regulator_scores = factors[1:] @ factors[0]
    np.testing.assert_allclose(products / np.sqrt(1 - regulator_scores**2 + products**2), expected)


def test_one_noisy_sample_neither_adds_nor_hides_edges():
    values = np.random.default_rng(0).normal(size=(100, 100))
    values[50:70] += values[:20]
    values[:, 0] += np.random.default_rng(1).normal(0, 8, 100)
    expression = make_untimed_expression(values)
    table = partial.infer(expression, expression.genes[:20])
    true = table["target"].str[1:].astype(int) == table["regulator"].str[1:].astype(int) + 50
    assert true.sum() >= 18 and (~true).sum() <= 4


def test_time_course_gives_only_the_planted_edges():
    expression = simulate.independent_genes(15, series=20)
    assert partial.infer(expression).empty
    values = expression.values.copy()
    values.iloc[10:] = 0.3 * values.iloc[10:] + values.iloc[:5].to_numpy()
    table = partial.infer(Expression(values, expression.samples), expression.genes[:5])
    assert sorted(table["target"]) == list(expression.genes[10:])


def test_model_accepts_one_gene_name_and_rejects_unknown_genes():
    model = partial.fit(make_untimed_expression(np.random.default_rng(0).normal(size=(4, 9))))
    assert model.matrix("g001").shape == (1, 4)
    assert set(model.network("g001", 2)["regulator"]) == {"g001"}
    with pytest.raises(InputError, match="Not in the model: absent"):
        model.matrix(["absent"])
