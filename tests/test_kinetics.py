import numpy as np
import pandas as pd
import pytest
from factories import make_time_course
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from helpers import kinetics
from helpers.errors import InputError

TIMES = np.array([0, 0.5, 1, 3, 6, 12, 24])
PULSE = np.array([0, 2, 20, 60, 30, 8, 2.0])


@pytest.mark.parametrize("rates", [(0.1, 2), (2, 0.1), (0.5, 0.5), (0.5, 0.5 + 1e-11), (0.02, 100)])
def test_closed_form_agrees_with_numerical_integration(rates):
    a, b = rates

    def compute_derivatives(t, state):
        return state[1], a * b * (np.interp(t, TIMES, PULSE) - state[0]) - (a + b) * state[1]

    solution = solve_ivp(
        compute_derivatives, (0, 24), [0, 0], "LSODA", TIMES, rtol=1e-10, atol=1e-10
    )
    np.testing.assert_allclose(kinetics.respond(PULSE, TIMES, rates), solution.y[0], atol=1e-6)


def test_long_intervals_do_not_overflow():
    assert kinetics.respond([0, 1, 1], [0, 1e4, 1e6], (5, 100))[-1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("times", "rates"), [([0, 1], (0, 1)), ([0, 1], (1, np.nan)), ([1, 1], (1, 1)), ([0], (1, 1))]
)
def test_invalid_rates_or_times_raise(times, rates):
    with pytest.raises(InputError):
        kinetics.respond([0, 1], times, rates)


def test_fit_recovers_rates_at_any_amplitude():
    fit = kinetics.fit(PULSE, 7 * kinetics.respond(PULSE, TIMES, (0.9, 0.08)), TIMES)
    assert fit.rates == pytest.approx((0.08, 0.9), rel=1e-3)
    assert fit.r == pytest.approx(1)


@pytest.mark.parametrize("target", [np.ones(7), PULSE * np.nan])
def test_fit_rejects_constant_or_missing_target(target):
    with pytest.raises(InputError, match="non-constant"):
        kinetics.fit(PULSE, target, TIMES)


def test_shift_equals_response_rescaled_to_peak():
    shifted = kinetics.shift(
        make_time_course({"tf": 5 + np.log2(1 + PULSE)}, TIMES), rates=(0.1, 1)
    )
    response = kinetics.respond(PULSE, TIMES, (0.1, 1))
    np.testing.assert_allclose(shifted.loc["tf"], 5 + np.log2(1 + 60 * response / response.max()))


def test_shift_preserves_range_and_missing_values():
    values = np.random.default_rng(0).normal(0, 4, (200, 7))
    values[0], values[1], values[2, 0], values[3, 3], values[4] = 3, np.nan, np.nan, np.nan, 1e5
    values[4, 0] = 1e5 - 2000
    expression = make_time_course(dict(enumerate(values)), TIMES)
    shifted, measured = kinetics.shift(expression), expression.values
    assert shifted.isna().equals(measured.isna())
    assert not shifted.gt(measured.max(axis=1) + 1e-9, axis=0).any(axis=None)
    assert not shifted.lt(measured.min(axis=1) - 1e-9, axis=0).any(axis=None)


def test_default_shift_ignores_the_unit_and_origin_of_time():
    profile = {"tf": np.log2(1 + PULSE)}
    hours, seconds = (
        kinetics.shift(make_time_course(profile, t)) for t in (TIMES, 3600 * TIMES + 50)
    )
    np.testing.assert_allclose(hours, seconds)


def test_resting_replaces_missing_time_zero():
    levels = 5 + np.log2(1 + PULSE)
    expected = kinetics.shift(make_time_course({"tf": levels}, TIMES), rates=(0.1, 1))
    resting = pd.DataFrame({"all": [5.0]}, ["tf"])
    actual = kinetics.shift(
        make_time_course({"tf": levels[1:]}, TIMES[1:]), rates=(0.1, 1), resting=resting
    )
    np.testing.assert_allclose(actual, expected.iloc[:, 1:])


def test_shift_of_replicates_and_untimed_samples():
    shifted = kinetics.shift(make_time_course({"tf": [0, 1, 3, 1, 9]}, [0, 1, 1, 2, np.nan])).loc[
        "tf"
    ]
    assert shifted["1"] == shifted["2"]
    assert shifted["4"] == 9


def test_infer_ranks_delayed_target_first_with_sign():
    delayed = np.log2(1 + kinetics.respond(PULSE, TIMES, (0.1, 1)))
    tf = np.log2(1 + PULSE)
    table = kinetics.infer(
        make_time_course({"tf": tf, "copy": tf, "delayed": -delayed, "constant": 0 * tf}, TIMES),
        ["tf"],
    )
    assert table["target"].tolist() == ["delayed", "copy", "constant"]
    assert table["sign"].tolist() == [-1, 1, 0]


def test_shift_accepts_a_single_name_duplicate_names_and_array_rates():
    expression = make_time_course({"tf": np.log2(1 + PULSE), "other": TIMES}, TIMES)
    expected = kinetics.shift(expression, ["tf"], (0.1, 1))
    for regulators in ("tf", ["tf", "tf"]):
        actual = kinetics.shift(expression, regulators, np.array([0.1, 1]))
        pd.testing.assert_frame_equal(actual, expected)


@given(st.permutations(range(len(TIMES))))
def test_infer_is_invariant_to_sample_and_gene_order(order):
    profiles = {"tf": np.log2(1 + PULSE), "b": np.sqrt(TIMES), "a": np.sqrt(TIMES)}
    permuted = {gene: profiles[gene][order] for gene in reversed(profiles)}
    actual = kinetics.infer(make_time_course(permuted, TIMES[order]), "tf")
    pd.testing.assert_frame_equal(actual, kinetics.infer(make_time_course(profiles, TIMES), "tf"))
    assert actual["target"].tolist() == ["a", "b"]
