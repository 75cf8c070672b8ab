"""The model's recursions against dense covariance matrices, enumeration and an ODE solver."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, linalg, special, stats

from helpers.expression import Expression
from helpers.kalman import _dynamics as dynamics
from helpers.kalman._arrays import build_time_series_arrays
from helpers.kalman._candidates import EMPTY, INITIAL_STATE, INTERCEPT
from helpers.kalman._filtering import KalmanFilter
from helpers.kalman._response import ResponseParameters
from helpers.kalman._screening import compute_products, score_candidates
from helpers.kalman._selection import Selection
from helpers.kalman._transform import apply_yeo_johnson, fit_powers, invert_yeo_johnson


def make_experiment(seed, same_grid):
    """Three genes in two series; optionally with different grids and a missing value."""
    rng = np.random.default_rng(seed)
    times = [0, 0, 1, 1.5, 4, 4, 7], [0, 0, 1, 1.5, 4, 4, 7] if same_grid else [2, 3, 3, 3, 6]
    metadata = pd.DataFrame(
        [(name, time) for name, grid in zip("ab", times, strict=True) for time in grid],
        columns=["series", "time"],
    ).rename(index="{:02}".format)
    values = pd.DataFrame(rng.normal(size=(3, len(metadata))), list("ABC"), metadata.index)
    if not same_grid:
        values.iloc[1, 2] = np.nan
    expression = Expression(values, metadata)
    return (
        expression,
        build_time_series_arrays(expression, transform=False),
        dynamics.PRIOR_LOCATION + rng.normal(size=(5, 3)),
        rng,
    )


def build_dense_model(expression, arrays, rates, gene):
    """Build the impulse response, state covariance, observation matrix, covariance and data."""
    disturbance_variance = special.expit(rates[4, gene])
    observation_variance = (1 - disturbance_variance) * special.expit(rates[0, gene])
    decay, disturbance_decay, start = np.exp(rates[1:4, gene])
    responses, covariances = [], []
    for steps in arrays.steps.T:
        elapsed, phi = steps.cumsum(), np.r_[0, np.exp(-decay * steps[1:])]
        propagator = np.linalg.inv(np.eye(len(steps)) - np.diag(phi[1:], -1))
        response = propagator * (1 - phi)
        disturbed = response * (np.arange(len(steps)) > 0)
        disturbance_cov = disturbance_variance * np.exp(
            -disturbance_decay * np.abs(elapsed[:, None] - elapsed)
        )
        process_variance = np.r_[
            start, (1 - disturbance_variance - observation_variance) * (1 - phi[1:] ** 2)
        ]
        responses.append(response)
        covariances.append(
            propagator * process_variance @ propagator.T + disturbed @ disturbance_cov @ disturbed.T
        )
    y = expression.values.iloc[gene].dropna()
    metadata = expression.samples.assign(
        row=expression.samples.groupby("series")["time"].rank(method="dense") - 1
    ).loc[y.index]
    index = (metadata["series"] == "b") * len(arrays.steps) + metadata["row"]
    observation_matrix = np.eye(arrays.steps.size)[index.astype(int)]
    state_cov = linalg.block_diag(*covariances)
    noise = observation_matrix @ state_cov @ observation_matrix.T + observation_variance * np.eye(
        len(y)
    )
    return (
        linalg.block_diag(*responses),
        state_cov,
        observation_matrix,
        noise,
        stats.zscore(y, ddof=1),
    )


def flatten_series(array):
    return array.swapaxes(0, 1).reshape(-1, *array.shape[2:])


CASES = pytest.mark.parametrize(
    ("seed", "same_grid"), [*itertools.product(range(3), [True, False])]
)


@CASES
def test_smoother_matches_gaussian_conditioning(seed, same_grid):
    expression, arrays, rates, rng = make_experiment(seed, same_grid)
    drive = rng.normal(size=arrays.means.shape)
    smoothed, _ = KalmanFilter(rates, arrays.counts, arrays.steps).smooth(drive, arrays.means)
    for gene in range(3):
        response, state_cov, observation_matrix, noise, y = build_dense_model(
            expression, arrays, rates, gene
        )
        mean = response @ flatten_series(drive)[:, gene]
        expected = mean + state_cov @ observation_matrix.T @ np.linalg.solve(
            noise, y - observation_matrix @ mean
        )
        np.testing.assert_allclose(flatten_series(smoothed)[:, gene], expected, atol=1e-6)


@CASES
def test_marginal_likelihood_matches_dense_covariance(seed, same_grid):
    expression, arrays, rates, rng = make_experiment(seed, same_grid)
    design, ridge = rng.normal(size=(*arrays.steps.shape, 6)), rng.uniform(0.1, 2, (3, 2))
    slots = rng.permutation(6).reshape(3, 2)
    actual = dynamics.compute_log_marginal_likelihood(rates, arrays, design.T, slots, ridge)
    for gene in range(3):
        response, _, observation_matrix, noise, y = build_dense_model(
            expression, arrays, rates, gene
        )
        x = observation_matrix @ response @ flatten_series(design)[:, slots[gene]]
        marginal_cov = noise + x / ridge[gene] @ x.T
        sum_squares = y @ np.linalg.solve(marginal_cov, y) + dynamics.NOISE_FLOOR
        replicates = np.maximum(observation_matrix.sum(axis=0), 1)
        constant = np.log(ridge[gene]).sum() - np.log(replicates).sum()
        expected = (
            -(np.linalg.slogdet(marginal_cov)[1] + len(y) * np.log(sum_squares) + constant) / 2
        )
        assert actual[gene] == pytest.approx(expected)


@CASES
@pytest.mark.parametrize("column_count", [1, 8])
def test_products_match_dense_gls(seed, same_grid, column_count, monkeypatch):
    monkeypatch.setattr("helpers.kalman._filtering.CACHE_SIZE", 100)
    expression, arrays, rates, rng = make_experiment(seed, same_grid)
    design = rng.normal(size=(*arrays.steps.shape, column_count))
    kalman = KalmanFilter(rates, arrays.counts, arrays.steps)
    indices = np.tile(np.arange(column_count), (3, 1))
    gram = dynamics.compute_gram(kalman, arrays, design.T, indices)
    rows, squares = compute_products(design.T[indices], design.T, kalman.compute_information())
    for gene in range(3):
        response, _, observation_matrix, noise, y = build_dense_model(
            expression, arrays, rates, gene
        )
        x = np.c_[observation_matrix @ response @ flatten_series(design), y]
        expected = x.T @ np.linalg.solve(noise, x)
        expected[-1, -1] += dynamics.NOISE_FLOOR
        np.testing.assert_allclose(gram[gene], expected, atol=1e-9)
        np.testing.assert_allclose(rows[gene], expected[:-1, :-1], atol=1e-9)
        np.testing.assert_allclose(squares[gene], expected.diagonal()[:-1])


@pytest.fixture(scope="module")
def regression():
    """Four candidates, two of them correlated, and the log posterior of each of their subsets."""
    _, arrays, rates, rng = make_experiment(0, same_grid=False)
    design = rng.normal(size=(*arrays.steps.shape, 7))
    design[..., EMPTY] = 0
    design[..., 3] += 2 * arrays.means[..., 0]
    design[..., 4] = design[..., 3] + 0.5 * design[..., 4]
    ridge, log_odds = np.full((3, 7), 0.7), np.log(np.tile([1, 1, 1, 0.5, 0.3, 1, 2], (3, 1)))
    log_posterior = {}
    for subset in (s for size in range(5) for s in itertools.combinations(range(3, 7), size)):
        slots = np.tile([INTERCEPT, INITIAL_STATE, *subset], (3, 1))
        log_posterior[subset] = dynamics.compute_log_marginal_likelihood(
            rates, arrays, design.T, slots, ridge[:, slots[0]]
        ) + (log_odds + np.log(ridge) / 2)[:, list(subset)].sum(axis=1)
    kalman = KalmanFilter(rates, arrays.counts, arrays.steps)
    gram = dynamics.compute_gram(kalman, arrays, design.T, np.tile(np.arange(7), (3, 1)))
    return gram, ridge, log_odds, arrays.sample_counts, log_posterior


@pytest.mark.parametrize("family", [[0, 1, 2, 3, 4, 5, 6], [0, 1, 2, 3, 3, 5, 5]])
def test_inclusion_probabilities_match_enumeration(regression, family):
    gram, ridge, log_odds, sample_counts, log_posterior = regression
    subsets = [s for s in log_posterior if len({family[j] for j in s}) == len(s)]
    posterior = special.softmax([log_posterior[subset] for subset in subsets], axis=0)
    expected = posterior.T @ [[j in subset for j in range(3, 7)] for subset in subsets]
    slots, rng = np.tile([INTERCEPT, INITIAL_STATE, *[EMPTY] * 4], (3, 1)), np.random.default_rng(0)
    actual = [
        Selection(slots, gram, ridge, np.tile(family, (3, 1))).sweep_slots(
            log_odds, sample_counts, rng
        )[0]
        for _ in range(1500)
    ]
    np.testing.assert_allclose(np.mean(actual, axis=0)[:, 3:], expected, atol=0.03)


def test_screening_odds_match_enumeration(regression):
    gram, ridge, log_odds, sample_counts, log_posterior = regression
    slots = np.tile([INTERCEPT, INITIAL_STATE, 3], (3, 1))
    products = gram[:, [*slots[0], -1], :-1], gram.diagonal(axis1=1, axis2=2)[:, :-1]
    best, added, _ = score_candidates(
        slots, products, gram[:, -1, -1], ridge, log_odds, sample_counts
    )
    for j in range(4, 7):
        expected = log_posterior[3, j] - log_posterior[3,]
        swapped = log_posterior[j,] - np.logaddexp(log_posterior[3,], log_posterior[()])
        np.testing.assert_allclose(added[:, j], expected)
        np.testing.assert_allclose(best[:, j], np.maximum(expected, swapped))


def test_newton_steps_reach_the_maximum_of_free_parameters():
    def compute_log_likelihood(response):
        return -1e4 * (np.log(response.lifetime / 0.4) ** 2 + np.log(response.width / 3) ** 2)

    for without, expected in [((), (0.4, 3)), (["protein"], (1e-3, 3))]:
        response = ResponseParameters.create(without)
        for _ in range(4):
            response = response.optimize(compute_log_likelihood, 1)
        assert (response.lifetime, response.width) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("length", [0.01, 0.7, 12])
def test_protein_step_matches_ode_solver(length):
    def compute_derivative(t, state):
        return [1 + 2 * t / length - state[0], state[0] / length]

    solved = integrate.solve_ivp(compute_derivative, (0, length), [-0.5, 0], rtol=1e-9, atol=1e-9)
    actual = ResponseParameters(lifetime=2, width=1).advance_protein(-0.5, 1, 3, 2 * length)
    assert actual == pytest.approx(solved.y[:, -1], abs=1e-6)


@given(st.floats(-20, 20), st.floats(0.1, 1.9))
def test_yeo_johnson_matches_scipy_and_inverts(value, power):
    transformed = apply_yeo_johnson(np.array([value]), np.array([power]))
    assert transformed == pytest.approx(stats.yeojohnson([value], power), abs=1e-9)
    assert invert_yeo_johnson(transformed, np.array([power])) == pytest.approx(value, abs=1e-9)


def test_power_compresses_only_multiplicative_noise():
    rng, series_index = np.random.default_rng(0), np.arange(200) // 20
    log_values = rng.normal(size=(10, 50))[series_index] / 2 + rng.normal(0, 0.1, (200, 50))
    assert fit_powers(stats.zscore(log_values), series_index) == pytest.approx(1)
    assert fit_powers(stats.zscore(np.exp(log_values)), series_index).mean() < 0.7
