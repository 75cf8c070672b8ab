import numpy as np
import pandas as pd
import pytest
from factories import GROUP_SIZES, make_grouped_expression, make_normal_matrix
from scipy import integrate, stats

from helpers import kinetics, meta
from helpers._core import limits, ranking
from helpers.errors import InputError


@pytest.fixture
def modules(monkeypatch):
    monkeypatch.setattr(ranking, "BLOCK_PAIRS", 1)  # Several blocks, though the data are small.
    return make_grouped_expression(
        make_normal_matrix(200) + 1.5 * make_normal_matrix(4, seed=1)[np.arange(200) % 4]
    )


def compute_scipy_reference(expression, regulators):
    tissues = [part.values.to_numpy() for part in expression.split("group").values()]
    tests = [
        stats.pearsonr(v[:regulators, None], v, alternative="greater", axis=-1) for v in tissues
    ]
    p = np.maximum([test.pvalue for test in tests], 1e-300)
    index = pd.MultiIndex.from_product([expression.genes[:regulators], expression.genes])
    columns = {"level": (p < 0.01).sum(axis=0).ravel(), "chi2": -2 * np.log(p).sum(axis=0).ravel()}
    table = pd.DataFrame(columns, index).rename_axis(["regulator", "target"]).reset_index()
    return table.query("regulator != target")


def test_levels_chi2_and_fdr_agree_with_scipy(modules):
    expected = compute_scipy_reference(modules, 10).set_index(["regulator", "target"])
    actual = meta.infer(modules, modules.genes[:10], all_pairs=True, fdr=None)
    assert len(actual) == len(expected)
    expected = expected.loc[pd.MultiIndex.from_frame(actual[["regulator", "target"]])]
    np.testing.assert_array_equal(actual["level"], expected["level"])
    np.testing.assert_allclose(actual["chi2"], expected["chi2"], atol=1e-6)
    fdr = stats.false_discovery_control(stats.chi2.sf(expected["chi2"], 8))
    np.testing.assert_allclose(actual["fdr"], fdr, rtol=1e-5)
    assert (np.diff(1000 * expected["level"] + expected["chi2"]) < 1e-6).all()


def test_selections_match_full_ranking(modules):
    profiles = modules.values.iloc[:10]
    all_pairs = meta.network(modules, profiles)
    for actual, expected in [
        (meta.network(modules, profiles, level=3), all_pairs.query("level >= 3")),
        (meta.network(modules, profiles, top=77), all_pairs.head(77)),
        (
            meta.top_targets(meta.scores(modules, profiles), 5),
            all_pairs.groupby("regulator").head(5),
        ),
    ]:
        assert len(actual)
        pd.testing.assert_frame_equal(actual, expected.reset_index(drop=True))


def test_mutual_rank_agrees_with_pandas(modules):
    score = meta.scores(modules, modules.values.iloc[:10])
    mutual = np.sqrt(score.rank(ascending=False) * score.rank(axis=1, ascending=False))
    expected = mutual[score > 1].stack().dropna().sort_values()
    table = meta.by_mutual_rank(score, 50).set_index(["regulator", "target"])
    np.testing.assert_allclose(1 / table["score"], expected[table.index])
    np.testing.assert_allclose(1 / table["score"], expected[:50])


def test_log_p_is_finite_where_p_underflows():
    n, r = 2000, 0.9
    tail = integrate.quad(lambda x: ((1 - x * x) / (1 - r * r)) ** (n / 2 - 2), r, 1)[0]
    at_zero = stats.beta(n / 2 - 1, n / 2 - 1, -1, 2).logpdf(0)
    expected = np.log(tail) + (n / 2 - 2) * np.log(1 - r * r) + at_zero
    assert meta.log_p(np.array([r]), n)[0] == pytest.approx(expected)


@pytest.mark.parametrize("sizes", [[27, 28], GROUP_SIZES])
def test_no_edges_under_null_with_tissue_offsets(sizes):
    offsets = np.repeat(5 * make_normal_matrix(400, len(sizes), seed=1), sizes, axis=1)
    assert meta.infer(make_grouped_expression(make_normal_matrix(400) + offsets, sizes)).empty


def test_constant_missing_and_identical_genes():
    values = make_normal_matrix(60)
    values[0], values[1], values[2], values[3] = 0.1, 0.1, np.nan, values[4]
    values[5:7, :30] = 7.3
    values[10:, np.arange(55) % 9 > 0] = np.nan  # Seen in the same few samples only.
    expression = make_grouped_expression(values)
    table = meta.infer(expression, all_pairs=True)
    assert np.isfinite(table[["score", "chi2", "fdr"]]).all(axis=None)
    assert table.query("regulator < 'g003' or regulator >= 'g010'")["level"].max() <= 1
    assert table.query("regulator < 'g003'")["level"].max() == 0
    assert set(meta.infer(expression, fdr=None)["target"]) == {"g003", "g004"}
    mutual = meta.by_mutual_rank(meta.scores(expression, expression.values), 100)
    assert not mutual["regulator"].isin(["g000", "g001", "g002"]).any()


def test_small_group_is_dropped_with_warning(caplog):
    values = make_normal_matrix(3)
    values[1] = values[0]
    table = meta.infer(make_grouped_expression(values, [30, 23, 2]), fdr=None)
    assert table["level"].tolist() == [2, 2]
    assert "tissue2" in caplog.text


def test_invalid_designs_raise(monkeypatch):
    expression = make_grouped_expression(make_normal_matrix(3), [53, 2])
    with pytest.raises(InputError, match="2 groups"):
        meta.infer(expression)
    with pytest.raises(InputError, match="'stage' column"):
        meta.infer(expression, by="stage")
    monkeypatch.setattr(limits, "MAX_PAIRS", 8)
    with pytest.raises(InputError, match="List the regulators"):
        meta.infer(expression)


@pytest.mark.parametrize("unit", [1, 60])
def test_immediate_and_delayed_targets_recovered(unit):
    times, tf = np.arange(16.0), 0.3 * make_normal_matrix(3, 16)
    delayed = np.log2(1 + kinetics.respond(2**tf / 2 ** tf[:, :1] - 1, times, (0.4, 3)))
    values = np.vstack([tf.ravel(), tf.ravel(), delayed.ravel(), make_normal_matrix(30, 48, 1)])
    # One series name for all tissues, which must not make them replicates.
    expression = make_grouped_expression(
        values, [16] * 3, time=np.tile(times * unit, 3), series="cold"
    )
    table = meta.infer(expression, ["g000"], fdr=None)
    assert table.set_index("target")["shifted"].to_dict() == {"g001": False, "g002": True}


def test_replicates_in_time_count_once():
    values, times = make_normal_matrix(5, 12), np.tile(np.arange(6), 2)
    once = make_grouped_expression(values, [6, 6], time=times)
    twice = make_grouped_expression(values.repeat(2, axis=1), [12, 12], time=times.repeat(2))
    pd.testing.assert_frame_equal(*(meta.infer(x, all_pairs=True) for x in (once, twice)))


def test_ties_are_broken_by_name():
    score = pd.DataFrame(2.5, ["r2", "r1"], [f"t{k:02}" for k in range(40, 0, -1)])
    assert meta.top_targets(score, 2)["target"].tolist() == ["t01", "t02"] * 2
    actual = meta.by_mutual_rank(score, 3)[["regulator", "target"]].to_numpy().tolist()
    assert actual == [["r1", "t01"], ["r1", "t02"], ["r2", "t01"]]


def test_planted_regulons_recovered_within_fdr(monkeypatch):
    monkeypatch.setattr(ranking, "BLOCK_PAIRS", 1)
    values = make_normal_matrix(300)
    values[100:160] += 2 * np.tile(values[:20], (3, 1))
    expression = make_grouped_expression(values)
    table = meta.infer(expression, expression.genes[:20])
    rows, columns = (expression.genes.get_indexer(table[side]) for side in ("regulator", "target"))
    true = (columns % 20 == rows) & (columns >= 100) & (columns < 160)
    assert true.sum() >= 57 and 1 - true.mean() <= 0.15
    all_pairs = meta.infer(expression, expression.genes[:20], all_pairs=True)
    pd.testing.assert_frame_equal(all_pairs[all_pairs["fdr"] <= 0.1], table)


def test_co_regulated_modules_give_no_edges(modules):
    assert len(meta.infer(modules, modules.genes[:20], fdr=None)) > 10
    assert meta.infer(modules, modules.genes[:20]).empty
