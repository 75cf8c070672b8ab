"""Simulate a sampled network forward from the end of a series."""

import numpy as np

from helpers.kalman._candidates import FIRST_INPUT, Candidates
from helpers.kalman._filtering import KalmanFilter
from helpers.kalman._sampler import PosteriorSample

# A fitted model underestimates changes slower than its data. Over one more duration of the series,
# the drive does a random walk of this variance, times the latent state's, over steps squared.
DISCREPANCY_VARIANCE = 4.0
LONG_RUN_FACTOR = 6  # Increments of a smooth drive are autocorrelated, so their sum varies more.
OPTIMISM_COUNT = 10  # Parameters, in effect, by which a fit underestimates the error on new data.


def simulate_paths(
    sample: PosteriorSample,
    candidates: Candidates,
    series: int,
    steps: np.ndarray,
    path_count: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Simulate observations (steps, paths, genes), with treatments held at their last values."""
    arrays, regulators, response = candidates.arrays, candidates.regulators, sample.response
    noise_sd = np.sqrt(sample.noise_variance * (1 + OPTIMISM_COUNT / arrays.sample_counts))
    shape = path_count, len(arrays.genes)

    def draw_noise(variance: np.ndarray) -> np.ndarray:
        return noise_sd * np.sqrt(np.maximum(variance, 0)) * rng.standard_normal(shape)

    weights = np.zeros((sample.design.shape[2], shape[1]))
    np.put_along_axis(weights, sample.slots.T, sample.weights.T, axis=0)
    past = KalmanFilter(sample.dynamics, arrays.counts[:, [series]], arrays.steps[:, [series]])
    states, disturbance = past.smooth(
        sample.design[:, [series]] @ weights, arrays.means[:, [series]]
    )
    state_var, cross_cov, disturbance_var = past.final_covariance
    state_error, slope = draw_noise(state_var), cross_cov / state_var
    state = states[-1] + state_error
    disturbance = disturbance + slope * state_error
    disturbance += draw_noise(disturbance_var - slope * cross_cov)
    protein = sample.proteins[series, : len(regulators)]

    # Latent inputs and decoys cannot be simulated: their drive continues as a random walk.
    edge_columns = np.arange(candidates.first_edge, len(weights)).reshape(candidates.edge_shape)
    edge_weights = weights[edge_columns[:, 0].ravel()]
    weights[edge_columns[:, 0]] = 0
    drive = sample.design[np.count_nonzero(arrays.steps[:, series]), series] @ weights
    weights[: FIRST_INPUT + candidates.inputs.latent_indices[0]] = 0
    increments = np.diff(sample.design[1:] @ weights, axis=0)[arrays.steps[2:] > 0]
    walk_variance = LONG_RUN_FACTOR * (increments**2).sum(axis=0) / max(arrays.steps[2:].sum(), 1)
    signal_variance = np.maximum(1 - sample.noise_variance * past.observation_variance, 0)
    duration, step_count = arrays.steps.sum(axis=0).max(), len(arrays.steps) - 1
    walk_variance += DISCREPANCY_VARIANCE * signal_variance / duration / step_count**2

    observations = np.empty((len(steps), *shape))
    for t, step in enumerate(steps):
        substep_count = int(np.ceil(step))
        substep = step / substep_count
        kalman = KalmanFilter(sample.dynamics, np.zeros((2, 1, shape[1])), np.c_[[0, substep]])
        phi = kalman.state_transition[1]
        for _ in range(substep_count):
            drive = drive + draw_noise(walk_variance * substep / sample.noise_variance)
            disturbance *= kalman.disturbance_transition[1]
            disturbance += draw_noise(kalman.disturbance_variance[1])
            unregulated = phi * state + (1 - phi) * (disturbance + drive)
            unregulated += draw_noise(kalman.process_variance[1])
            mrna = state[:, regulators]
            for _ in range(2):  # Fixed-point iteration: the proteins depend on the final mRNA.
                end, mean = response.advance_protein(protein, mrna, state[:, regulators], substep)
                state = unregulated + (1 - phi) * (response.compute_responses(mean) @ edge_weights)
            protein = end
        observations[t] = state + draw_noise(kalman.observation_variance)
    return observations
