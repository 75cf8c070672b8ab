import numpy as np
import pandas as pd
import pytest

from helpers import datasets, quality
from helpers.expression import Expression


@pytest.mark.parametrize("gene_count", [1, 30])
def test_principal_components_agree_with_svd(gene_count):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(gene_count, 6)))
    scores, ratios = quality.principal_components(Expression(values, pd.DataFrame(index=range(6))))
    _, singular_values, axes = np.linalg.svd(values.sub(values.mean(axis=1), axis=0))
    np.testing.assert_allclose(scores["PC1"].abs(), np.abs(axes[0] * singular_values[0]))
    assert ratios[0] == pytest.approx(singular_values[0] ** 2 / np.sum(singular_values**2))
    assert (scores.iloc[0] <= 0).all()


def test_replicate_distances_with_missing_values():
    values = pd.DataFrame({"a": [1, 5, np.nan], "b": [4, 1, 7], "single": [0, 0, 0]})
    samples = pd.DataFrame({"time": [0, 0, 1]}, index=values.columns)
    distances = quality.replicate_distances(Expression(values, samples))["distance"]
    assert distances.to_dict() == pytest.approx({"a": 12.5**0.5, "b": 12.5**0.5})


def test_replicate_distances_agree_with_and_without_missing_values():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 6)))
    samples = pd.DataFrame({"time": [0, 0, 0, 1, 1, 1]})
    expected = quality.replicate_distances(Expression(values, samples))
    actual = quality.replicate_distances(Expression(values.reindex(range(21)), samples))
    pd.testing.assert_frame_equal(actual, expected)


def test_responses_prefer_strong_genes_and_series_differences():
    rows = {
        "deleted": [9, 9, 9, 9, 0, 0, 0, 0],
        "strong": [2, 3, 8, 9, 2, 3, 8, 9],
        "precise": [5, 5, 5.5, 5.5, 5, 5, 5.5, 5.5],
        "noisy": [1, 9, 4, 12, 9, 1, 0, 8],
    }
    samples = pd.DataFrame({"series": list("aaaabbbb"), "time": [0, 0, 1, 1] * 2})
    responses = quality.responses(Expression(pd.DataFrame(rows).T, samples))
    assert list(responses.nlargest(4).index) == list(rows)


def test_responses_without_design():
    values = pd.DataFrame([[1, 4, 2], [np.nan] * 3])
    assert list(quality.responses(Expression(values, pd.DataFrame(index=range(3))))) == [3, 0]


def test_responses_keep_stress_markers():
    atlas = datasets.compendium().expression
    leaves = atlas.where(atlas.samples["series"].isin(["cold-leaf", "heat-leaf", "wounding-leaf"]))
    top = quality.responses(leaves).nlargest(1000).index
    assert set(datasets.loci("HSFA2", "CBF2", "CBF3", "RD29A")) <= set(top)
