import numpy as np
import pytest

from helpers import datasets


@pytest.fixture(scope="module")
def compendium():
    return datasets.compendium()


def test_has_the_papers_nine_groups(compendium):
    sizes = compendium.expression.samples["group"].value_counts()
    assert set(sizes.index) == set(datasets.project_table("srivastava_table1.csv")["group"])
    assert sizes.sum() == 185


def test_each_tissue_is_centred(compendium):
    for tissue in compendium.expression.split("group").values():
        np.testing.assert_allclose(tissue.values.mean(axis=1), 0, atol=1e-9)


def test_cold_series_matches_the_separate_loader(compendium):
    actual = compendium.uncentred.split()["cold-shoot"].mean_by_time()
    np.testing.assert_allclose(actual, datasets.cold().mean_by_time().loc[actual.index])


def test_baseline_is_centred_like_the_values(compendium):
    centred, raw = compendium.expression.values, compendium.uncentred.values
    fold = centred["atlas:Cold3"] - compendium.resting["cold-leaf"]
    np.testing.assert_allclose(fold, raw["atlas:Cold3"] - raw["atlas:L.lg"], atol=1e-9)
    assert fold[datasets.loci("CBF1", "CBF2", "CBF3")].min() > 1
    ratio = "GSE39384:aba-seedling-1h"
    fold = centred[ratio] - compendium.resting["aba-seedling-GSE39384"]
    np.testing.assert_allclose(fold, raw[ratio], atol=1e-9)


def test_transcribed_tables_match_the_published_totals():
    assert datasets.project_table("srivastava_table1.csv")["samples"].sum() == 497
    assert datasets.project_table("srivastava_table2.csv")["locus"].nunique() == 34
