import numpy as np
import pandas as pd
import pytest

from helpers.errors import InputError
from helpers.expression import Expression


@pytest.fixture
def tables():
    values = pd.DataFrame(
        {"late": [9, 1], "start_a": [1, 2], "start_b": [3, np.nan], "middle": [5, 7]}, ["Z", "A"]
    )
    return values, pd.DataFrame({"time": [10, 0, 0, 2]}, values.columns)


def test_means_use_real_times_and_skip_missing_values(tables):
    means = Expression(*tables).mean_by_time()
    assert means.T.to_dict("list") == {"A": [2, 7, 1], "Z": [2, 5, 9]}
    assert list(means.columns) == [0, 2, 10]


@pytest.mark.parametrize("seed", range(5))
def test_invariant_to_gene_sample_and_sheet_order(tables, seed):
    values, samples = tables
    values = values.sample(frac=1, random_state=seed).sample(frac=1, random_state=seed, axis=1)
    shuffled = Expression(values, samples.sample(frac=1, random_state=seed + 9))
    pd.testing.assert_frame_equal(shuffled.values, Expression(*tables).values)
    pd.testing.assert_frame_equal(shuffled.samples, Expression(*tables).samples)


def test_input_tables_are_not_mutated(tables):
    values, samples = tables
    Expression(values, samples)
    assert list(samples.columns) == ["time"]
    assert list(values.index) == ["Z", "A"]


def test_tissues_are_not_averaged_as_replicates(tables):
    values, samples = tables
    expression = Expression(values, samples.assign(group=["root", "root", "leaf", "root"]))
    assert expression.average_replicates().values.shape == (2, 4)
    assert list(expression.split()) == ["leaf", "root"]
    with pytest.raises(InputError, match="one series.*leaf, root"):
        expression.mean_by_time()


@pytest.mark.parametrize(
    ("column", "labels", "expected_series"),
    [
        ("group", ["root", "root", "leaf", "root"], ["cold_leaf", "cold_root"]),
        ("treated", [1, 1, 0, 1], ["cold_treated", "cold_untreated"]),
    ],
)
def test_samples_of_one_series_that_differ_are_not_replicates(
    tables, column, labels, expected_series
):
    values, samples = tables
    expression = Expression(values, samples.assign(series="cold", **{column: labels}))
    means = expression.average_replicates().values.loc["Z"]
    assert means[["start_a", "start_b"]].tolist() == [1, 3]
    assert list(expression.split()) == expected_series
    assert list(expression.select("Z").split()) == expected_series


def test_treatment_that_ends_does_not_split_its_series(tables):
    values, samples = tables
    assert list(Expression(values, samples.assign(treated=[0, 1, 1, 1])).split()) == ["all"]


def test_samples_without_a_time_are_not_averaged(tables):
    values, samples = tables
    averaged = Expression(values, samples.assign(time=[np.nan, 0, 0, np.nan])).average_replicates()
    assert averaged.values.loc["Z"].to_dict() == {"start_a": 2, "late": 9, "middle": 5}


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda v, s: (v.set_axis(["A", "A"]), s), "more than once: A"),
        (lambda v, s: (v, s.rename({"late": "Late"})), "table: late.*sheet: Late"),
        (lambda v, s: (v.replace(9, -np.inf), s), "infinite for Z"),
        (lambda v, s: (v.astype(object).replace(9, "high"), s), "must be numbers"),
        (lambda v, s: (v, s.assign(time="soon")), "times must be numbers"),
        (lambda v, s: (v, s.assign(treated=2)), "0 or 1"),
        (lambda v, s: (v, s.assign(series=[None, "a", "a", "a"])), "no series: late"),
        (lambda v, s: (v.iloc[:0], s), "no genes"),
    ],
)
def test_invalid_input_raises(tables, corrupt, message):
    with pytest.raises(InputError, match=message):
        Expression(*corrupt(*tables))


def test_samples_need_no_times(tables):
    values, samples = tables
    assert repr(Expression(values, samples[[]])) == "Expression(2 genes, 4 samples)"


def test_unknown_gene_error_shows_known_ids(tables):
    with pytest.raises(InputError, match="table: B.*like A, Z"):
        Expression(*tables).select(["A", "B"])
