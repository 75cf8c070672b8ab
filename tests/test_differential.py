import numpy as np
import pytest
from factories import make_time_course
from scipy import stats

from helpers import datasets, differential
from helpers.errors import InputError


def test_anova_with_unequal_replicates_and_missing_values():
    rng = np.random.default_rng(0)
    times = np.array([0, 0, 0, 1, 1, 4, 9, 9, 9, 9])
    rows = rng.normal(8, 1, (40, len(times)))
    rows[rng.random(rows.shape) < 0.1] = np.nan
    table = differential.anova(make_time_course(rows, times))
    for row, actual in zip(rows, table.itertuples(), strict=True):
        observed = ~np.isnan(row)
        expected = stats.f_oneway(*(row[observed & (times == t)] for t in set(times[observed])))
        assert (actual.F, actual.p) == pytest.approx(tuple(expected))
    assert np.allclose(table["q"], stats.false_discovery_control(table["p"]))


def test_anova_untestable_genes(caplog):
    nan = np.nan
    rows = [[0.1] * 4, [nan] * 4, [0, 0, 1, 1], [1, nan, 9, nan], [1, 2, nan, nan]]
    table = differential.anova(make_time_course(rows, [0, 0, 1, 1]))
    assert table.to_numpy().tolist() == [[0, 1, 1]] * 5
    assert "2 genes change but are left untested" in caplog.text


def test_anova_null_p_values_are_uniform():
    noise = make_time_course(
        np.random.default_rng(1).normal(8, 1, (2000, 8)), [0, 0, 1, 1, 2, 2, 5, 5]
    )
    assert stats.kstest(differential.anova(noise)["p"], "uniform").pvalue > 0.01
    assert differential.responsive(noise).empty


def test_responsive_requires_fold_change_and_q_value():
    rows = [[5, 5.02, 7, 7.02], [7, 7.02, 5, 5.02], [5, 5.02, 5.7, 5.72], [2, 8, 5, 11]]
    data = make_time_course(rows, [2, 2, 6, 6])
    assert differential.fold_changes(data)[6.0].tolist() == pytest.approx([2, -2, 0.7, 3])
    assert list(differential.responsive(data)) == ["g000", "g001"]
    assert list(differential.responsive(data, fold=1.5)) == ["g000", "g001", "g002"]


@pytest.mark.parametrize("times", [[0, 1, 2], [3, 3, 3]])
def test_anova_without_replicates_or_times_raises(times):
    with pytest.raises(InputError, match="replicates"):
        differential.anova(make_time_course([[1, 2, 3]], times))


def test_responsive_log_fold_change_raises():
    with pytest.raises(InputError, match="ratio"):
        differential.responsive(make_time_course([[1, 2, 3, 4]], [0, 0, 1, 1]), fold=0.58)


def test_responsive_cold_markers():
    genes = differential.responsive(datasets.cold())
    assert set(datasets.loci("CBF1", "CBF2", "COR15A", "RD29A")) <= set(genes)
    assert len(genes) == 3159
