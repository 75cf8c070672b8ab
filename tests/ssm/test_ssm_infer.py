from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from factories import SSM_GENES, simulate_courses

from helpers import ssm
from helpers.errors import InputError
from helpers.expression import Expression

PLANTED = {("A", "B", 1), ("B", "C", -1), ("D", "E", 1)}


def get_signed_pairs(edges):
    return set(edges[["regulator", "target", "sign"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("replicates", [1, 2, 3])
def test_planted_edges_recovered(replicates):
    assert get_signed_pairs(ssm.infer(simulate_courses(replicates=replicates))) == PLANTED


def test_invariance_to_units_of_time_and_expression():
    data = simulate_courses()
    other = Expression(data.values * 50 + 9, data.samples.assign(time=data.samples["time"] * 60))
    pd.testing.assert_frame_equal(ssm.infer(data), ssm.infer(other))


def test_constant_and_missing_genes_get_no_edge():
    data = simulate_courses(times=(0, 2, 4, 6))
    values = data.values.mask(np.random.default_rng(0).random(data.values.shape) < 0.05)
    values.loc["flat"], values.loc["absent"] = 0.1, np.nan
    edges = ssm.infer(replace(data, values=values), all_pairs=True)
    assert len(edges) == 8 * 7
    assert np.isfinite(edges["score"]).all()
    assert get_signed_pairs(edges.head(3)) == PLANTED
    unusable = edges[edges[["regulator", "target"]].isin(["flat", "absent"]).any(axis=1)]
    assert (unusable["score"] == 0).all()
    assert (unusable["p"] == 1).all()


def test_only_named_regulators_regulate():
    assert set(ssm.infer(simulate_courses(), ["A", "D"], all_pairs=True)["regulator"]) == {"A", "D"}


def test_no_edges_in_long_series_of_noise():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 60)))
    assert ssm.infer(Expression(values, pd.DataFrame({"time": range(60)}))).empty


def test_paper_cut_off_matches_step_functions():
    data, settings = simulate_courses(series=2), ssm.Settings(steps=5, rounds=3)
    models = ssm.restarts(ssm.sequences(data), SSM_GENES, settings)
    expected = ssm.edge_table(ssm.average(models).weights, ssm.permutation_test(models))
    assert len(expected)
    pd.testing.assert_frame_equal(ssm.infer(data, settings=settings, fdr=None), expected)
    ranking = ssm.infer(data, settings=settings, all_pairs=True)
    assert ranking["score"].iloc[0] == expected["score"].iloc[0] and "fdr" in ranking


def test_invalid_designs_raise():
    data = simulate_courses()
    wide = Expression(pd.DataFrame(np.zeros((1001, 4))), pd.DataFrame({"time": range(4)}))
    for expression, message in [
        (simulate_courses(times=(0, 1, 2), series=1), "at least 3 steps"),
        (replace(data, samples=data.samples[["series"]]), "'time' column"),
        (replace(data, samples=data.samples[["series"]].assign(time=np.nan)), "at least 3 steps"),
        (replace(data, values=data.values * 0), "No regulator changes"),
        (wide, "List the regulators"),
    ]:
        with pytest.raises(InputError, match=message):
            ssm.infer(expression)
