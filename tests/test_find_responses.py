from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from factories import make_null_tables
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from helpers import datasets
from helpers.differential import find_responses
from helpers.errors import InputError
from helpers.expression import Expression

LIMMA = pd.read_csv(Path(__file__).parent / "fixtures/limma_expected.csv", index_col="gene")


def get_calls(result):
    return set(result.table["gene"][result.table["fdr"] <= 0.001])


@pytest.fixture(scope="module")
def nitrate_course():
    counts, samples = datasets.nitrate_root_counts()
    counts = counts[counts.max(axis=1) >= 10]
    return np.log2(counts / counts.sum() * 1e7 + 1), samples


@pytest.mark.parametrize("model", LIMMA["model"].unique())
def test_agrees_with_limma(nitrate_course, model):
    values, samples = nitrate_course
    if "batch" in model:
        samples = samples.assign(batch=samples["replicate"])
    if "baseline" in model:
        samples = samples[samples["series"] != "control"]
    scale = "counts" if "trend" in model else "log2"
    table = find_responses(Expression(values[samples.index], samples, scale=scale)).table
    expected = LIMMA[LIMMA["model"] == model].drop(columns="model")
    columns = ["F", "p", "fdr", "log2fc_nitrogen_5", "log2fc_nitrogen_120"]
    actual = table.set_index("gene").loc[expected.index, columns]
    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-30)


def test_real_control_against_control(nitrate_course):
    values, samples = nitrate_course
    samples = samples[samples["series"] == "control"].assign(series="all")
    rng = np.random.default_rng(0)
    call_counts = []
    for _ in range(10):
        treated = np.concatenate([rng.permutation([1, 0, 0]) for _ in range(len(samples) // 3)])
        relabelled = samples.sort_values("time").assign(treated=treated)
        table = find_responses(Expression(values[samples.index], relabelled, scale="counts")).table
        call_counts.append((table["fdr"] <= 0.05).sum())
    assert np.median(call_counts) <= 5


def test_control_removes_time_of_day():
    values, samples = make_null_tables({"cold": 1, "mock": 0})
    values.loc["g000"] += samples["time"]
    values.loc["g001"] -= samples["time"] * samples["treated"]
    values.loc["g002"] += 2 * (samples["time"] == 4) * samples["treated"]
    result = find_responses(Expression(values, samples))
    assert get_calls(result) == {"g001", "g002"}
    table = result.table.set_index("gene").loc[["g001", "g002"]]
    assert table["onset"].tolist() == [1, 4]
    assert table["direction"].tolist() == ["down", "up"]
    assert table["log2_fold_change"].tolist() == pytest.approx([-4, 2], abs=0.4)
    without_control = Expression(values, samples).split()["cold"]
    assert get_calls(find_responses(without_control)) == {"g000", "g001", "g002"}


@pytest.mark.parametrize(
    "expected",
    [
        {"ABA": "mock", "salt": "mock"},
        {"WT_ABA": "WT_mock", "abi1_ABA": "abi1_mock"},
        {"pye-1 low": "pye-1 control", "pye-2 low": "pye-2 control"},
        {"ColCold": "ColMock", "LerCold": "LerMock"},
        {"WT_ABA": "WT", "abi1_abi2_ABA": "abi1_abi2", "abi1_ABA": "abi1"},
        {"WT_ABA": "WT_mock", "abi1_ABA": None},
    ],
)
def test_control_pairing(expected):
    controls = dict.fromkeys(filter(None, expected.values()), 0)
    values, samples = make_null_tables(dict.fromkeys(expected, 1) | controls)
    assert find_responses(Expression(values, samples)).controls == expected


def test_genotype_difference_is_no_response():
    values, samples = make_null_tables({"wt_ABA": 1, "wt_mock": 0, "abi_ABA": 1, "abi_mock": 0})
    values.loc["g000"] += 3 * samples["series"].str.startswith("abi")
    values.loc["g001"] += samples["time"] * (samples["series"] == "wt_ABA")
    result = find_responses(Expression(values, samples))
    assert get_calls(result) == {"g001"}
    assert result.table["series"][0] == "wt_ABA"


def test_ambiguous_control_is_resolved_by_group():
    values, samples = make_null_tables({"ABA": 1, "salt": 1, "ethanol": 0, "water": 0})
    with pytest.raises(InputError, match="ABA could be any of ethanol, water"):
        find_responses(Expression(values, samples))
    samples["group"] = samples["series"].map({"ABA": "a", "ethanol": "a"}).fillna("b")
    expected = {"ABA": "ethanol", "salt": "water"}
    assert find_responses(Expression(values, samples)).controls == expected


@pytest.mark.parametrize("columns", [["treated"], ["series"], ["group"], ["group", "treated"]])
def test_untimed_two_groups(columns):
    values, samples = make_null_tables({"control": 0, "drought": 1}, times=[0])
    values.loc["g007"] += 3 * samples["treated"]
    result = find_responses(Expression(values, samples.assign(group=samples["series"])[columns]))
    assert get_calls(result) == {"g007"}
    assert result.table["log2_fold_change"][0] == pytest.approx(3, abs=0.4)
    assert result.table["onset"].isna().all()


@pytest.mark.parametrize("has_source", [True, False])
def test_shared_baseline_counts_once(has_source):
    values, samples = make_null_tables({"cold": 1, "mock": 0}, gene_count=5 if has_source else 50)
    samples["source"] = samples.index.astype("str")
    values[[9, 10, 11]] = values[[0, 1, 2]]
    samples.loc[[9, 10, 11], "source"] = ["0", "1", "2"]
    samples = samples.drop(columns=[] if has_source else "source")
    single = samples.drop([0, 1, 2])
    expected = find_responses(Expression(values[single.index], single)).table
    pd.testing.assert_frame_equal(find_responses(Expression(values, samples)).table, expected)


def test_time_without_control_is_skipped(caplog):
    values, samples = make_null_tables({"cold": 1, "mock": 0})
    samples = samples.query("series == 'cold' or time != 1")
    result = find_responses(Expression(values[samples.index], samples))
    assert list(result.changes["cold"]) == [0, 4]
    assert "control lacks: 1.0" in caplog.text


def test_missing_values_and_batches_agree_with_least_squares():
    values, samples = make_null_tables({"cold": 1, "mock": 0}, replicate_count=4)
    rng = np.random.default_rng(1)
    samples["batch"] = rng.integers(3, size=len(samples))
    values = (values + samples["batch"]).mask(rng.random(values.shape) < 0.15)
    result = find_responses(Expression(values, samples))
    null = pd.get_dummies(samples[["time", "batch"]].astype("str"), dtype=float)
    full = pd.concat([null, null.filter(like="time").mul(samples["treated"], axis=0)], axis=1)
    moments = []
    for gene, row in result.table.set_index("gene").iterrows():
        y = values.loc[gene].dropna()
        fits = [np.linalg.lstsq(design.loc[y.index], y) for design in (null, full)]
        if fits[1][2] < 8:
            assert result.changes.loc[gene].isna().any()
            continue
        np.testing.assert_allclose(result.changes.loc[gene], fits[1][0][-3:], atol=1e-9)
        null_rss = np.sum((y - null.loc[y.index] @ fits[0][0]) ** 2)
        rss = np.sum((y - full.loc[y.index] @ fits[1][0]) ** 2)
        moments.append([(null_rss - rss) / 3 / row["F"], rss, len(y) - 8])
    # One prior must explain each gene's moderated variance: v (d + d0) = RSS + d0 s0^2.
    variance, rss, dof = np.transpose(moments)
    prior_terms = np.column_stack([np.ones(len(rss)), -variance])
    assert np.linalg.lstsq(prior_terms, variance * dof - rss)[1][0] < 1e-18
    assert stats.kstest(result.table["p"], "uniform").pvalue > 0.01


def test_untestable_genes_rank_last():
    values, samples = make_null_tables({"cold": 1})
    values.loc["g000"], values.loc["g001"] = np.nan, 5.0
    table = find_responses(Expression(values, samples, scale="counts")).table.tail(2)
    assert set(table["gene"]) == {"g000", "g001"}
    np.testing.assert_allclose(table[["F", "p", "fdr"]], [[0, 1, 1]] * 2, atol=1e-9)


def test_confounded_batch_raises():
    values, samples = make_null_tables({"cold": 1, "mock": 0})
    with pytest.raises(InputError, match="confounded"):
        find_responses(Expression(values, samples.assign(batch=samples["series"])))


def test_without_replicates_ranks_by_fold_change(caplog):
    values, samples = make_null_tables({"cold": 1, "mock": 0}, replicate_count=1)
    values.loc["g050"] += samples["time"] * samples["treated"]
    table = find_responses(Expression(values, samples)).table
    assert table["gene"][0] == "g050"
    assert (table["fdr"] == 1).all()
    assert "Without replicates" in caplog.text


def test_single_condition_raises():
    values, samples = make_null_tables({"cold": 1}, times=[3])
    with pytest.raises(InputError, match="nothing to compare"):
        find_responses(Expression(values, samples))


def test_null_error_rate_with_negative_binomial_counts():
    _, samples = make_null_tables({"cold": 1, "mock": 0})
    rng = np.random.default_rng(2)
    mean, size = rng.lognormal(4, 1.5, (5000, 1)), rng.gamma(4, 5, (5000, 1))
    counts = pd.DataFrame(rng.negative_binomial(size, size / (size + mean), (5000, len(samples))))
    expression = Expression(np.log2(counts + 1), samples)
    table = find_responses(replace(expression, scale="counts")).table
    assert (table["p"] < 0.01).mean() < 0.016
    assert (table["fdr"] <= 0.05).sum() <= 2


@settings(max_examples=10)
@given(st.integers(1, 40), st.integers(0, 1000))
def test_order_invariance_and_finite_statistics(gene_count, seed):
    values, samples = make_null_tables({"cold": 1, "mock": 0}, gene_count=gene_count)
    shuffled = values.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    expected = find_responses(Expression(values, samples, scale="counts")).table
    actual = find_responses(Expression(shuffled, samples[::-1], scale="counts")).table
    pd.testing.assert_frame_equal(actual, expected)
    assert np.isfinite(actual[["F", "p", "fdr"]]).all(axis=None)
