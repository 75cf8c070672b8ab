"""Sample each gene's rates and variances, with the weights of its predictors integrated out."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from helpers.kalman._arrays import TimeSeriesArrays
from helpers.kalman._filtering import KalmanFilter

# In the order of the filter's rows, in the time unit that fit_time_scale chooses.
PRIOR_LOCATION = np.array([[0.5], [-0.5], [-1.9], [-1.4], [-0.7]])
PRIOR_SCALE = np.array([[1.5], [0.8], [0.8], [2.0], [1.5]])
PROPOSAL_COUNT, PROPOSAL_SCALE = 4, 0.45
NOISE_FLOOR = 0.1  # Added to the residual sum of squares, so that no gene is fitted exactly.


@dataclass(frozen=True)
class DynamicsPrior:
    """A Student t prior with four degrees of freedom. Only the rows that are ``free`` move."""

    location: np.ndarray
    scale: np.ndarray
    free: np.ndarray

    @classmethod
    def create(cls, without: Collection[str]) -> Self:
        """Create the initial prior, with next to no variance for a disabled source of noise."""
        disabled = np.c_[["measurement error" in without, 0, 0, 0, "disturbance" in without]]
        return cls(np.where(disabled, -8, PRIOR_LOCATION), PRIOR_SCALE, disabled == 0)

    def fit_to(self, dynamics: np.ndarray) -> Self:
        """Estimate location and scale from all genes, with pseudocounts from this prior."""
        gene_count = dynamics.shape[1]
        location = (dynamics.sum(axis=1, keepdims=True) + 3 * self.location) / (gene_count + 3)
        sum_squares = ((dynamics - location) ** 2).sum(axis=1, keepdims=True)
        scale = np.sqrt((sum_squares + 5 * PRIOR_SCALE**2) / (gene_count + 5))
        return replace(self, location=location, scale=scale)

    def compute_log_density(self, dynamics: np.ndarray) -> np.ndarray:
        """Compute each gene's log density, up to a constant."""
        return -2.5 * np.log1p(((dynamics - self.location) / self.scale) ** 2 / 4).sum(axis=0)


def compute_gram(
    kalman: KalmanFilter, arrays: TimeSeriesArrays, columns: np.ndarray, indices: np.ndarray
) -> np.ndarray:
    """Compute ``KalmanFilter.compute_gram``, with the replicates' scatter in the target's term."""
    gram = kalman.compute_gram(columns, indices, arrays.means)
    gram[:, -1, -1] += arrays.replicate_sum_squares / kalman.observation_variance + NOISE_FLOOR
    return gram


def compute_log_marginal_likelihood(
    dynamics: np.ndarray,
    arrays: TimeSeriesArrays,
    columns: np.ndarray,
    slots: np.ndarray,
    ridge: np.ndarray,
) -> np.ndarray:
    """Integrate each gene's likelihood over its noise variance and weights, up to a constant.

    ``slots`` (genes, slots) index ``columns`` (candidates, series, times). The prior variance of a
    weight is the gene's noise variance divided by ``ridge`` (genes, slots).
    """
    kalman = KalmanFilter(dynamics, arrays.counts, arrays.steps)
    gram = compute_gram(kalman, arrays, columns, slots)
    gram[:, :-1, :-1] += ridge[:, None] * np.eye(ridge.shape[1])
    log_pivots = np.log(np.linalg.cholesky(gram).diagonal(axis1=1, axis2=2))
    observed, sample_counts = arrays.counts > 0, arrays.sample_counts
    log_precision = np.log(kalman.precision + (kalman.precision == 0))
    log_det_precision = (log_precision * observed).sum(axis=(0, 1))
    replicate_dof = sample_counts - observed.sum(axis=(0, 1))
    log_det_precision -= replicate_dof * np.log(kalman.observation_variance)
    log_det_gram = 2 * log_pivots[:, :-1].sum(axis=1)
    return (log_det_precision - log_det_gram) / 2 - sample_counts * log_pivots[:, -1]


def sample_dynamics(
    dynamics: np.ndarray,
    prior: DynamicsPrior,
    compute_log_likelihood: Callable[[np.ndarray], np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """Run ``PROPOSAL_COUNT`` steps of the Metropolis algorithm for each gene."""

    def compute_log_posterior(proposal: np.ndarray) -> np.ndarray:
        return compute_log_likelihood(proposal) + prior.compute_log_density(proposal)

    current = compute_log_posterior(dynamics)
    for _ in range(PROPOSAL_COUNT):
        step = PROPOSAL_SCALE * PRIOR_SCALE * prior.free * rng.standard_normal(dynamics.shape)
        proposed = compute_log_posterior(dynamics + step)
        accepted = proposed - current > -rng.exponential(size=len(current))
        dynamics = dynamics + accepted * step
        current = np.where(accepted, proposed, current)
    return dynamics


def fit_time_scale(arrays: TimeSeriesArrays) -> TimeSeriesArrays:
    """Choose the time unit in which genes have the rates of ``PRIOR_LOCATION``.

    The prior on rates then does not depend on the sampling interval.
    """
    subsample = arrays.select_genes(arrays.subsample_slice)
    time_count, series_count, gene_count = subsample.means.shape
    intercepts = np.zeros((2, series_count, time_count))
    intercepts[0, :, 1:] = intercepts[1, :, 0] = 1
    terms = intercepts, np.tile([0, 1], (gene_count, 1)), np.full((gene_count, 2), 0.1)
    # With no predictors yet, the disturbance needs a larger fraction of the variance.
    grid = [
        PRIOR_LOCATION + np.c_[[0, 0, 0, 0, shift]] + np.zeros(gene_count) for shift in (1, 3, 5)
    ]

    def score_factor(factor: float) -> float:
        rescaled = subsample.rescale_time(factor)
        scores = [compute_log_marginal_likelihood(row, rescaled, *terms) for row in grid]
        return np.max(scores, axis=0).sum()

    # A gene's own rate is faster than its profile suggests, which includes its regulators' delays.
    return arrays.rescale_time(0.7 * max(2.0 ** np.arange(-1, 6.1, 0.5), key=score_factor))
