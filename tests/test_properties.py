"""Properties of every inference method, on small generated experiments."""

import numpy as np
import pandas as pd
import pytest
from factories import make_network_tables
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import workflow
from helpers.expression import Expression

METHODS = ["cdaa", "meta", "ssm", "kalman", "partial"]
seeds = st.integers(0, 10_000)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=2)
@given(seed=seeds)
def test_result_is_invariant_to_gene_sample_and_sheet_order(method, seed):
    values, samples = make_network_tables(seed)
    regulators = list(values.index[:4])
    expected = workflow.infer(
        Expression(values, samples), regulators, method=method, all_pairs=True
    )
    values = values.sample(frac=1, random_state=seed).sample(frac=1, random_state=seed, axis=1)
    shuffled = Expression(values, samples.sample(frac=1, random_state=seed + 1))
    actual = workflow.infer(shuffled, regulators[::-1], method=method, all_pairs=True)
    pd.testing.assert_frame_equal(actual, expected)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=3)
@given(seed=seeds, missing_fraction=st.sampled_from([0.0, 0.05]))
def test_scores_are_finite_with_constant_duplicate_and_missing_values(
    method, seed, missing_fraction
):
    values, samples = make_network_tables(seed)
    values = values.mask(np.random.default_rng(seed).random(values.shape) < missing_fraction)
    values.iloc[0], values.iloc[1] = 5.0, values.iloc[2]
    regulators = values.index[:4]
    table = workflow.infer(Expression(values, samples), regulators, method=method, all_pairs=True)
    assert len(table) == 4 * 11
    assert np.isfinite(table["score"]).all()
    assert table["score"].is_monotonic_decreasing
    assert table["fdr"].between(0, 1).all()
