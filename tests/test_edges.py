import numpy as np
import pandas as pd
import pytest

from helpers import edges


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("top", [None, 1, 7, 500])
def test_table_equals_a_plain_sort_of_all_pairs(seed, top):
    rng = np.random.default_rng(seed)
    genes = rng.permutation(list("ABCDEFGH"))
    weights = pd.DataFrame(rng.integers(-3, 4, (4, 8)), rng.permutation(genes)[:4], genes)
    expected = sorted(
        (-abs(weight), regulator, target, np.sign(weight), weight)
        for (regulator, target), weight in weights.stack().items()
        if regulator != target and weight != 0
    )
    table = edges.from_matrix(weights.abs(), weights, keep=weights != 0, top=top, weight=weights)
    actual = [(-e.score, e.regulator, e.target, e.sign, e.weight) for e in table.itertuples()]
    assert actual == expected[:top]


def test_empty_table_has_all_columns():
    weights = pd.DataFrame([[1.0]], ["A"], ["B"])
    table = edges.from_matrix(weights, weights, keep=weights > 2)
    assert table.empty
    assert list(table) == ["regulator", "target", "score", "sign"]


def test_membership_respects_direction():
    table = pd.DataFrame({"regulator": ["A", "B"], "target": ["B", "A"]})
    assert edges.is_in(table, table.head(1)).tolist() == [True, False]
