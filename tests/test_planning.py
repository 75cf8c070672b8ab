"""``planning.try_design``: time units, counts and input validation."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from helpers import kalman, plots, simulate
from helpers.errors import InputError
from helpers.planning import Design, mean_interval, try_design

HOURS = [0, 1, 2, 4, 8]
SMALL = {"genes": 10, "networks": 1, "noise": 0.1}


def test_counts_match_the_model_edge_table():
    (row,) = try_design(Design(HOURS, 12, 2), regulators=5, random_state=4, **SMALL).itertuples()
    expression, gold = simulate.network_experiment(
        10, HOURS, series=12, replicates=2, regulators=5, noise=0.1, random_state=4
    )
    model = kalman.fit(expression, expression.genes[:5], max_restarts=2)
    pairs = ["regulator", "target"]
    called, best = model.edges().merge(gold, on=pairs), model.edges(all_pairs=True).head(10)
    assert (row.Index, row.called, row.correct) == (4, len(called), called["true"].sum())
    assert row.correct > 0
    assert row.top10 == best.merge(gold, on=pairs)["true"].sum()
    assert row.chance == pytest.approx(20 / 45)


def test_time_unit_invariance_and_withdrawal():
    hours = try_design(Design(HOURS, 4, treated_until=2), **SMALL)
    minutes = Design([60 * hour for hour in HOURS], 4, treated_until=120)
    pd.testing.assert_frame_equal(try_design(minutes, half_life=60, **SMALL), hours)
    assert not try_design(Design(HOURS, 4), **SMALL).equals(hours)


def test_aupr_falls_to_chance_with_noise():
    low_noise_scores, high_noise_scores = (
        try_design(Design(HOURS, 16), genes=20, hubs=0, networks=3, noise=noise).mean()
        for noise in (0.05, 50)
    )
    assert low_noise_scores["aupr"] > 3 * low_noise_scores["chance"]
    assert high_noise_scores["aupr"] < 1.6 * high_noise_scores["chance"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Design([0]), "two or more"),
        (lambda: Design([0, 1, 1, 2]), "each once"),
        (lambda: Design([0, 1, np.nan]), "finite"),
        (lambda: Design(HOURS, series=0), "counts"),
        (lambda: Design(HOURS, replicates=1.5), "counts"),
        (lambda: Design(HOURS, treated_until=0), "after the first"),
        (lambda: try_design(Design(HOURS), half_life=0), "positive"),
        (lambda: try_design(Design(HOURS), networks=0), "positive"),
        (lambda: try_design(Design([0, 60, 360, 1440])), "same unit"),
        (lambda: try_design(Design([0, 1])), "steps"),
    ],
)
def test_invalid_design_raises(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_mean_interval_agrees_with_the_t_test():
    scores = pd.DataFrame({"a": [0.1, 0.5, 0.2, 0.4], "b": [0.3, np.nan, 0.9, 0.8]})
    expected = stats.ttest_1samp(scores, 0, nan_policy="omit").confidence_interval()
    np.testing.assert_allclose(mean_interval(scores)[["low", "high"]].T, expected)


def test_score_intervals_align_with_their_labels():
    summary = pd.DataFrame({"mean": [2, 5], "low": [1, 4], "high": [3, 7]}, index=["b", "a"])
    ax = plots.score_intervals(summary, 0, ax=Figure().subplots())
    names = {label.get_position()[1]: label.get_text() for label in ax.get_yticklabels()}
    bars = [line for line in ax.lines[1:] if len(line.get_xdata()) == 2]
    actual = {names[bar.get_ydata()[0]]: list(bar.get_xdata()) for bar in bars}
    assert actual == {"b": [1, 3], "a": [4, 7]}
