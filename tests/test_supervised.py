import numpy as np
import pandas as pd
import pytest
from factories import MODULE_GENES, make_modules
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import average_precision_score

from helpers import datasets, edges, supervised
from helpers.errors import InputError
from helpers.expression import Expression


@pytest.mark.parametrize("sample_count", [12, 40])
def test_recall_and_false_fraction_with_unregulated_genes(sample_count):
    is_true = []
    for seed in range(5):
        expression, true_edges, prior = make_modules(sample_count, seed)
        table = supervised.infer(expression, prior=prior)
        assert (table["known"] == edges.is_in(table, prior)).all()
        is_true += list(edges.is_in(table[~table["known"]], true_edges))
    assert sum(is_true) > 0.5 * 5 * 80
    assert np.mean(is_true) > 0.85


def test_random_prior_gives_no_calls():
    expression, _, _ = make_modules()
    for seed in range(5):
        regulators = np.random.default_rng(seed).choice(list("abcde"), 200)
        prior = pd.DataFrame({"regulator": regulators, "target": MODULE_GENES[::2]})
        assert supervised.infer(expression, prior=prior).empty


def test_single_regulator_is_ranked_but_not_called():
    expression, true_edges, prior = make_modules()
    prior = prior[prior["regulator"] == "TF0"]
    table = supervised.infer(expression, prior=prior, all_pairs=True).query("not known")
    assert average_precision_score(edges.is_in(table, true_edges), table["score"]) > 0.8
    assert table["fdr"].min() > 0.5


def test_closed_form_cross_validation_agrees_with_refitting():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(30, 6))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    labels, blocks = rng.random((30, 2)) < 0.3, np.repeat([0, 1, -1], 10)
    weights = np.where(blocks < 0, supervised.UNLABELLED_WEIGHT, 1)
    y = labels - np.average(labels, 0, weights)

    def compute_residuals(held_out):
        model = KernelRidge(alpha=0.3, kernel="rbf", gamma=1.5)
        model.fit(points[~held_out], y[~held_out], weights[~held_out])
        return y[held_out] - model.predict(points[held_out])

    features = supervised._embed_points(points, points, 3)
    actual = supervised._cross_validate(features, labels, blocks, 0.3)
    for residuals, masks in zip(actual, [np.eye(30) > 0, [blocks == 0, blocks == 1]], strict=True):
        expected = np.vstack([compute_residuals(mask) for mask in masks])
        np.testing.assert_allclose(residuals, expected, atol=1e-6)


def test_signs():
    expression, true_edges, prior = make_modules()
    measured = true_edges["target"][true_edges["regulator"] == "TF0"].iloc[-1]
    prior = prior.assign(sign=-1 * (prior["regulator"] == "TF1")).replace("TF0", measured)
    signs = supervised.infer(expression, prior=prior).groupby("regulator")["sign"].median()
    assert signs.to_dict() == {measured: 1, "TF1": -1, "TF2": 0, "TF3": 0}


def test_regulator_selection_and_row_order():
    expression, _, prior = make_modules()
    table = supervised.infer(expression, "tf2", prior=prior, all_pairs=True)
    assert list(table["regulator"]) == ["TF2"] * 400
    assert table["fdr"].is_monotonic_increasing
    reordered = supervised.infer(expression, ["TF2"], prior=prior[::-1], all_pairs=True)
    pd.testing.assert_frame_equal(reordered, table)


def test_missing_values_and_constant_genes():
    expression, _, prior = make_modules()
    values = expression.values.mask(np.random.default_rng(0).random((400, 20)) < 0.1)
    values.iloc[:20], values.iloc[20] = 5.0, np.nan
    table = supervised.infer(Expression(values, expression.samples), prior=prior, all_pairs=True)
    assert np.isfinite(table[["score", "fdr"]]).all(axis=None)


def test_invalid_input_raises():
    expression, _, prior = make_modules()
    with pytest.raises(InputError, match="other.* TF0"):
        supervised.infer(expression, "other", prior=prior)
    with pytest.raises(InputError, match="Only 0 .*xgene.* gene0000"):
        supervised.infer(expression, prior=prior.assign(target="x" + prior["target"]))
    with pytest.raises(InputError, match="4 samples"):
        supervised.infer(make_modules(sample_count=3)[0], prior=prior)


def test_bsubtilis_held_out_blocks():
    expression, known = datasets.bsubtilis()
    known = known[known["target"].isin(expression.genes)]
    targets = np.unique(known["target"])
    held_out = targets[np.arange(len(targets)) // 40 % 5 == 0]
    prior = known[~known["target"].isin(held_out)]
    table = supervised.infer(expression, prior=prior, all_pairs=True)
    table = table[table["target"].isin(held_out)]
    is_true = edges.is_in(table, known)
    reachable_fraction = is_true.sum() / (len(known) - len(prior))
    assert average_precision_score(is_true, table["score"]) * reachable_fraction > 0.5
    assert (table["fdr"] <= 0.1).sum() > 100
    assert is_true[table["fdr"] <= 0.1].mean() > 0.85
