import numpy as np
import pandas as pd
import pytest
from factories import make_two_series

from helpers import baselines
from helpers._core import limits, ranking
from helpers.errors import InputError

METHODS = [baselines.pearson, baselines.lagged_correlation, baselines.causal_regression]
STEP_STARTS = np.r_[0:9, 10:19]  # No step joins the end of one series to the start of the next.


@pytest.fixture
def values():
    return np.random.default_rng(0).normal(size=(150, 20))


def get_signed_score(table):
    edge = table.set_index(["regulator", "target"]).loc["g000", "g001"]
    return edge["score"] * edge["sign"]


def test_correlations_agree_with_numpy(values):
    expression = make_two_series(values)
    assert get_signed_score(baselines.pearson(expression)) == pytest.approx(
        np.corrcoef(values[:2])[0, 1]
    )
    lagged = np.corrcoef(values[0, STEP_STARTS], values[1, STEP_STARTS + 1])[0, 1]
    assert get_signed_score(baselines.lagged_correlation(expression)) == pytest.approx(lagged)


def test_causal_regression_agrees_with_least_squares(values):
    design = np.column_stack([np.ones(18), values[1, STEP_STARTS], values[0, STEP_STARTS]])
    weights, residual, *_ = np.linalg.lstsq(design, values[1, STEP_STARTS + 1])
    t = weights[2] / np.sqrt(residual[0] / 15 * np.linalg.inv(design.T @ design)[2, 2])
    table = baselines.causal_regression(make_two_series(values))
    assert get_signed_score(table) == pytest.approx(t / np.sqrt(t**2 + 15))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("top", [1, 40, 10_000])
def test_top_is_the_head_of_the_full_list(method, top, values, monkeypatch):
    monkeypatch.setattr(ranking, "BLOCK_PAIRS", 1)
    expression = make_two_series(values)
    regulators = expression.genes[60:70]
    all_edges = method(expression, regulators)
    assert len(all_edges) == 10 * 149
    pd.testing.assert_frame_equal(method(expression, regulators, top=top), all_edges.head(top))


@pytest.mark.parametrize("method", METHODS)
def test_constant_and_missing_genes_score_zero(method, values):
    values[0], values[1], values[2, 4], values[3] = 0.1, np.nan, np.nan, values[4]
    table = method(make_two_series(values))
    assert table["score"].between(0, 1 + 1e-9).all()
    assert table.query("regulator < 'g002' or target < 'g002'")["score"].max() == 0


def test_invalid_input_raises(values, monkeypatch):
    expression = make_two_series(values)
    with pytest.raises(InputError, match="3 steps"):
        baselines.causal_regression(expression.where(expression.samples["time"] < 2))
    with pytest.raises(InputError, match="at least 1"):
        baselines.pearson(expression, top=0)
    monkeypatch.setattr(limits, "MAX_LISTED_PAIRS", 100)
    with pytest.raises(InputError, match="can list"):
        baselines.pearson(expression)
    assert len(baselines.pearson(expression, top=5)) == 5
