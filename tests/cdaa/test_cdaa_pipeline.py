import logging
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from factories import HOURS, make_expression, make_noise, make_profiles, make_two_waves

from helpers import cdaa, edges, simulate
from helpers.errors import InputError
from helpers.expression import Expression

infer_as_paper = partial(cdaa.infer, fdr=None)


def assert_two_wave_edges(actual):
    signs = dict.fromkeys(make_two_waves().index[1:13], 1) | dict.fromkeys(
        make_two_waves().index[13:], -1
    )
    assert set(actual["regulator"]) == {"R"}
    assert actual.set_index("target")["sign"].to_dict() == signs


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize(("replicates", "noise_sd"), [(1, 0), (2, 0), (3, 0.1)])
def test_simulated_regulator_recovered(replicates, noise_sd, linear):
    assert_two_wave_edges(
        infer_as_paper(make_expression(make_two_waves(), replicates, noise_sd), linear=linear)
    )


@pytest.mark.parametrize(
    ("times", "early", "late"),
    [([0, 1, 2, 3], 1, 2), ([0, 1, 2, 3], 2, 3), ([0, 0.33, 0.67, 1, 1.33, 2], 2, 3)],
)
def test_short_and_rounded_time_grids(times, early, late):
    assert_two_wave_edges(
        infer_as_paper(make_expression(make_two_waves(times, early, late), 3, 0.05))
    )


def test_missing_values_and_constant_genes():
    extra = make_profiles({"flat": [0.1] * 7, "empty": [np.nan] * 7})
    data = make_expression(pd.concat([make_two_waves(), make_noise(40) * 0 + 7, extra]), 3, 0.05)
    values = data.values.copy()
    values.loc["flat"] = 0.1
    values.loc["up00", data.samples["time"] == 48] = np.nan
    values.loc["R", "s01"] = np.nan
    data = replace(data, values=values).where(data.samples.index != "s05")
    actual, all_pairs = infer_as_paper(data, q=0.001), infer_as_paper(data, q=0.001, all_pairs=True)
    assert_two_wave_edges(actual)
    assert len(all_pairs) == 63 * 62 and all_pairs.notna().all(axis=None)
    pd.testing.assert_frame_equal(all_pairs.head(len(actual)), actual)


def test_null_data_returns_empty_table(caplog):
    actual = infer_as_paper(make_expression(make_noise(200) * 0, 2, 1))
    assert actual.empty and list(actual) == ["regulator", "target", "score", "sign", "delay"]
    assert "under two genes respond" in caplog.text


@pytest.mark.parametrize("factor", [1 / 24, 3600])
def test_time_unit_equivariance(factor):
    cascade = simulate.cascade(waves=(30, 120, 30), silent=0)
    hours = cascade.expression
    other = replace(hours, samples=hours.samples.assign(time=100 + hours.samples["time"] * factor))
    expected = infer_as_paper(hours, cascade.regulators)
    assert len(expected)
    pd.testing.assert_frame_equal(
        infer_as_paper(other, cascade.regulators), expected.assign(delay=expected["delay"] * factor)
    )


def test_infer_matches_step_functions(monkeypatch):
    monkeypatch.setattr(cdaa._pipeline, "BLOCK_PAIRS", 100)
    cascade = simulate.cascade(waves=(50, 150, 50), silent=0)
    profiles = cdaa.standardise(cascade.expression)
    stages = cdaa.assign_stages(profiles, cdaa.find_boundary(profiles))
    parts = []
    for k, (stage, window) in enumerate(stages.windows.items()):
        early = profiles.loc[stages.genes(stage).intersection(cascade.regulators)]
        late = profiles.loc[stages.genes(cdaa.STAGES[k + 1])]
        parts.append(cdaa.consensus(cdaa.dissimilarities(early, late, window)))
    assert all(len(part) for part in parts)
    pd.testing.assert_frame_equal(
        infer_as_paper(cascade.expression, cascade.regulators).set_index(edges.PAIR).sort_index(),
        pd.concat(parts).set_index(edges.PAIR).sort_index(),
    )


def test_multiple_series(caplog):
    caplog.set_level(logging.INFO)
    swapped = make_two_waves().rename(index={"R": "up00", "up00": "R"})
    parts = {"good": make_two_waves(), "abrupt": make_two_waves(late=1), "control": swapped}
    courses = {name: make_expression(frame) for name, frame in parts.items()}
    values = pd.concat([one.values.add_prefix(name) for name, one in courses.items()], axis=1)
    sample_metadata = pd.concat(
        one.samples.add_prefix(name, axis=0).assign(series=name, treated=int(name != "control"))
        for name, one in courses.items()
    )
    actual = infer_as_paper(Expression(values, sample_metadata))
    assert_two_wave_edges(actual)
    assert set(actual["series"]) == {"good"}
    assert "Series abrupt" in caplog.text and "untreated: series control" in caplog.text
    both = infer_as_paper(Expression(values, sample_metadata.drop(columns="treated")))
    assert both.groupby("regulator")["series"].agg(set).to_dict() == {
        "R": {"good"},
        "up00": {"control"},
    }


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (make_two_waves([0, 1, 2], 1, 2), {}, "at least 4 time points"),
        (make_two_waves(late=1), {}, "Sample earlier"),
        (make_two_waves([0, 0.0137, 6, 12, 24, 48, 72]), {}, "no common step.*step=0.6"),
        (make_two_waves(), {"boundary": 72}, "one of the times 3"),
        (make_two_waves(), {"primary_end": 6}, "must end at one of 24"),
        (make_two_waves(), {"rule": "best"}, "'noise-aware' or 'paper'"),
        (make_two_waves(), {"cutoff": 1}, "below 1"),
        (make_two_waves(), {"step": 0}, "The step must fit"),
    ],
)
def test_invalid_input_raises(frame, options, message):
    with pytest.raises(InputError, match=message):
        infer_as_paper(make_expression(frame), **options)


def test_explicit_step_on_incommensurate_grid():
    assert_two_wave_edges(
        infer_as_paper(make_expression(make_two_waves([0, 0.0137, *HOURS[2:]])), step=0.6)
    )


def test_missing_times_raise():
    data = make_expression(make_two_waves())
    with pytest.raises(InputError, match="time"):
        infer_as_paper(replace(data, samples=data.samples.assign(time=np.nan)))


def test_pair_limit_raises():
    large = make_expression(make_noise(5100))
    with pytest.raises(InputError, match="List the regulators"):
        infer_as_paper(large, boundary=12)
    with pytest.raises(InputError, match="List the regulators"):
        cdaa.event_method(large)


def test_decoys_pass_a_regulator_that_leads_in_one_series_only():
    waves = make_two_waves()
    late_regulator = waves.copy()
    late_regulator.loc["R"] = 5 + 3 * (np.array(HOURS) >= 72)
    late_regulator.loc["other"], waves.loc["other"] = waves.loc["R"], late_regulator.loc["R"]
    courses = {"a": make_expression(waves), "b": make_expression(late_regulator)}

    def combine(courses):
        values = pd.concat([one.values.add_prefix(name) for name, one in courses.items()], axis=1)
        sheets = (one.samples.add_prefix(k, axis=0).assign(series=k) for k, one in courses.items())
        return Expression(values, pd.concat(sheets))

    # The targets respond alike in both series, so R's decoy explains them as well as R does.
    assert cdaa.infer(combine(courses), "R").empty
    late_regulator.iloc[1:21] = 5 + 3 * (np.array(HOURS) >= 48)
    late_regulator.loc["other"] = 5 + 3 * (np.array(HOURS) >= 3)
    courses["b"] = make_expression(late_regulator)
    assert_two_wave_edges(cdaa.infer(combine(courses), "R"))
