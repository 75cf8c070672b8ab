import numpy as np
import pandas as pd
import pytest
from factories import make_ct_table
from scipy import stats

from helpers.errors import InputError
from helpers.qpcr import relative_expression


def test_pooled_t_test_with_missing_well():
    mutant, wild_type = make_ct_table(0, shift=2), make_ct_table(1)
    mutant.loc[2, "PYE"] = np.nan
    actual = relative_expression(mutant, wild_type, "TUB").loc["PYE"]
    a, b = ((ct["PYE"] - ct["TUB"]).dropna() for ct in (mutant, wild_type))
    difference = a.mean() - b.mean()
    standard_error = np.sqrt((2 * a.var() + 3 * b.var()) / 5 * (1 / 3 + 1 / 4))
    assert actual["fold"] == pytest.approx(0.25, rel=0.25)
    assert actual["p"] == pytest.approx(2 * stats.t.sf(difference / standard_error, 5))
    expected = 2 ** (-difference + standard_error * np.array([0, -1, 1]))
    assert actual[["fold", "low", "high"]].to_numpy() == pytest.approx(expected)


def test_invariant_to_loading_and_column_order():
    loaded = make_ct_table(0).add([0, 3, -1, 2], axis=0)
    pd.testing.assert_frame_equal(
        relative_expression(loaded, make_ct_table(1).iloc[:, ::-1], "TUB"),
        relative_expression(make_ct_table(0), make_ct_table(1), "TUB"),
    )


@pytest.mark.parametrize(
    ("mutant", "wild_type", "message"),
    [
        (make_ct_table(0).drop(columns="TUB"), make_ct_table(1), "same genes"),
        (make_ct_table(0).head(1), make_ct_table(1), "two replicates"),
        (make_ct_table(0).iloc[[0, 0]], make_ct_table(1).iloc[[0, 0]], "identical"),
    ],
)
def test_invalid_input_raises(mutant, wild_type, message):
    with pytest.raises(InputError, match=message):
        relative_expression(mutant, wild_type, "TUB")
