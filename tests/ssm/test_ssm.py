from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from factories import SSM_GENES, TRUE_WEIGHTS, make_time_course, simulate_sequences
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import ssm
from helpers.errors import InputError
from helpers.ssm._training import Trainer


def update_one_sequence(observed, times, weights, gamma, tau):
    """The first state update, written with loops, for weights with one row per gene."""
    rates = np.diff(times)[:, None] / tau

    def compute_energy(states):
        drive = states[:-1] @ weights[:-1] + weights[-1]
        residuals = (1 - rates) * states[:-1] + rates * drive - states[1:]
        misfit = np.sum((states - observed) ** 2) / len(times)
        return misfit + gamma * np.sum(residuals**2) / len(rates), residuals

    states = observed
    for _ in range(100):
        energy, residuals = compute_energy(states)
        gradient = np.vstack([weights[:-1] @ (rates[0] * residuals[0]), -residuals])
        trial = states - 0.01 * (states - observed + gamma * gradient)
        if compute_energy(trial)[0] >= energy:
            break
        states = trial
    return states


def test_two_replicates_give_four_sequences_in_the_authors_order():
    actual = ssm.sequences(make_time_course({"A": [1, 2, 3, 4, 5, 6]}, [0, 0, 1, 1, 2, 2]))["A"]
    assert actual.to_numpy().reshape(4, 3).tolist() == [[1, 3, 5], [1, 4, 5], [2, 3, 6], [2, 4, 6]]


def test_unequal_replicate_counts_and_missing_values():
    values = {"A": [1, 3, np.nan, np.nan, 10, 10, 7]}
    actual = ssm.sequences(make_time_course(values, [0, 0, 0, 1, 4, 4, np.nan]))["A"].unstack()
    assert [set(actual[time]) for time in actual] == [{1, 2, 3}, {4}, {10}]


@pytest.mark.parametrize("optimiser", ["gradient", "lars", "elastic net"])
@pytest.mark.parametrize(("gamma", "tau"), [(0, 2), (0.1, 2), (0, None), (0.1, None)])
def test_planted_weights_and_offsets_are_recovered(optimiser, gamma, tau):
    options = ssm.Settings(optimiser, gamma, tau, penalty=1e-3, rounds=30)
    model = ssm.fit(simulate_sequences(tau=tau), SSM_GENES, options)
    assert model.weights.to_numpy() == pytest.approx(TRUE_WEIGHTS.to_numpy(), abs=0.02)
    assert model.offsets.to_numpy() == pytest.approx(1, abs=0.03)


def test_stacked_state_update_matches_loop_on_unequal_sequences():
    sequences = simulate_sequences(3).drop([(1, 4), (1, 9), (2, 2), (2, 4), (2, 6), (2, 9)])
    trainer = Trainer(sequences, sequences.columns, ssm.Settings(gamma=3, tau=2))
    stack = np.random.default_rng(0).normal(0, 0.3, (4, 7, 6))
    actual = trainer.update_states(np.stack([sequences] * 4), stack, epoch=0)
    for states, weights in zip(actual, stack, strict=True):
        blocks = [sequences.loc[0], sequences.loc[1]]
        expected = [update_one_sequence(y.to_numpy(), y.index, weights, 3, 2) for y in blocks]
        assert states == pytest.approx(np.vstack([*expected, sequences.loc[2]]))


def test_restarts_are_independent_of_the_stack_size():
    problem = simulate_sequences(1), SSM_GENES, ssm.Settings(tau=2, steps=10, rounds=3)
    first, second = ssm.restarts(*problem, count=2)
    pd.testing.assert_frame_equal(first.weights, ssm.fit(*problem).weights)
    assert (first.weights - second.weights).abs().max(axis=None) > 0.01


@settings(max_examples=10, deadline=None)
@given(st.permutations(SSM_GENES), st.sampled_from(["gradient", "lars"]))
def test_network_is_invariant_to_gene_order(order, optimiser):
    sequences, options = simulate_sequences(1), ssm.Settings(optimiser, tau=2, steps=5, rounds=2)
    expected, actual = (ssm.restarts(sequences[g], g, options, 3) for g in (SSM_GENES, order))
    assert list(actual[0].weights.index) == list(actual[0].weights.columns) == order
    for summarise in (ssm.permutation_test, lambda models: ssm.average(models).weights):
        pd.testing.assert_frame_equal(summarise(actual), summarise(expected), check_like=True)


def test_prediction_and_simulation_by_hand():
    weights = pd.DataFrame([[0.0, 0.5]], ["A"], ["A", "B"])
    model = ssm.Model(weights, pd.Series({"A": 2.0, "B": 1.0}), tau=4, error=0)
    start = pd.Series({"B": 0.0, "A": 6.0})
    assert model.simulate(start, [0, 2, 3]).to_numpy().tolist() == [[6, 0], [4, 2], [3.5, 2.25]]
    assert model.simulate(start, [0, 2, 3], {"A": 10})["B"].tolist() == [0, 3, 3.75]
    assert replace(model, tau=None).simulate(start, [0, 2]).loc[2].tolist() == [8, 4]
    with pytest.raises(InputError, match="Z"):
        model.simulate(start, [0, 1], {"Z": 1})


def test_permutation_test_matches_shuffling_zero_padded_matrices():
    rng = np.random.default_rng(0)
    stack = rng.normal(size=(5, 2, 6)) + rng.normal(size=(2, 6))
    models = [ssm.Model(pd.DataFrame(weights), pd.Series(np.zeros(6)), 1, 0) for weights in stack]
    padded = np.pad(stack.reshape(5, 12), [(0, 0), (0, 24)])
    null = np.array([rng.permuted(padded, axis=1).mean(axis=0)[:12] for _ in range(4000)])
    mean = stack.mean(axis=0).ravel()
    expected = (null * np.sign(mean) >= np.abs(mean)).mean(axis=0)
    assert ssm.permutation_test(models).to_numpy().ravel() == pytest.approx(expected, abs=0.04)


def test_sign_accuracy_treats_small_changes_as_zero():
    predicted, measured = pd.DataFrame({"G1": [1, 0.0005, -1, 0]}), pd.DataFrame({"G1": [2] * 4})
    assert ssm.sign_accuracy(predicted, measured, "G1") == 25


@pytest.mark.parametrize(
    ("name", "value"),
    [("optimiser", "newton"), ("gamma", -1), ("tau", 0), ("penalty", 0), ("rounds", 0)],
)
def test_invalid_settings_raise(name, value):
    with pytest.raises(InputError, match=name):
        ssm.Settings(**{name: value})


def test_invalid_training_input_raises():
    sequences = simulate_sequences(2)
    for table, regulators, message in [
        (sequences, "XYZ", "not in sequences: XYZ"),
        (sequences, [], "1 regulator"),
        (sequences.query("time == 0"), SSM_GENES, "two or more times"),
        (sequences.assign(A=np.nan), SSM_GENES, "finite"),
    ]:
        with pytest.raises(InputError, match=message):
            ssm.fit(table, regulators, ssm.Settings())
