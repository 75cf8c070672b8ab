"""Exogenous inputs: the treatments of the sample sheet, and latent inputs learnt from the data."""

import numpy as np

from helpers.kalman._arrays import TimeSeriesArrays

TREND_COUNT = 2
RANDOM_WALK_SD = 0.15  # Of a latent input, per unit of time.
HIGH_INCLUSION_PRIOR, LOW_INCLUSION_PRIOR = 0.25, 0.03
CLIP_RANK = 5


def compute_clipped_weights(weights: np.ndarray, noise_variance: np.ndarray) -> np.ndarray:
    """Compute weight / variance (inputs, genes), clipped at the 5th largest weight² / variance.

    Without clipping, a latent input could fit the noise of one gene, and any regulator would
    explain a large fraction of the small residual.
    """
    precision = weights**2 / noise_variance
    max_precision = np.sort(np.pad(precision, [(0, 0), (CLIP_RANK, 0)]))[:, [-CLIP_RANK]]
    return weights / noise_variance * np.minimum(1, max_precision / np.maximum(precision, 1e-300))


class Inputs:
    """The ``profiles`` of the inputs (times, series, inputs), and their ``prior_inclusion``.

    The stated treatments come first. The other profiles are latent: one for each series, and
    ``TREND_COUNT`` functions of time that all series share.
    """

    def __init__(self, arrays: TimeSeriesArrays) -> None:
        is_step = (arrays.steps > 0)[..., None]
        series_count = is_step.shape[1]
        indicators = is_step * np.eye(series_count)
        treatments = indicators * (0 if arrays.treated is None else arrays.treated[..., None])
        treatments = treatments[..., treatments.any(axis=(0, 1))]
        self.elapsed_time = np.cumsum(arrays.steps, axis=0).round(6)
        phase = np.pi * (self.elapsed_time - arrays.steps / 2) / self.elapsed_time.max()
        trends = is_step * np.cos(phase[..., None] * np.arange(1, TREND_COUNT + 1))
        self.prior_mean = np.dstack([treatments, indicators, trends])
        self.profiles = self.prior_mean.copy()
        self.support = np.dstack([treatments, indicators, is_step.repeat(TREND_COUNT, axis=2)]) > 0
        self.latent_indices = np.arange(treatments.shape[2], self.profiles.shape[2])
        series_prior = HIGH_INCLUSION_PRIOR if arrays.treated is None else LOW_INCLUSION_PRIOR
        self.prior_inclusion = np.repeat(
            [HIGH_INCLUSION_PRIOR, series_prior, LOW_INCLUSION_PRIOR],
            [treatments.shape[2], series_count, TREND_COUNT],
        )

    def update_profiles(self, hessians: np.ndarray, gradients: np.ndarray) -> None:
        """Take one Newton step on the log posterior of each latent profile.

        Per input, ``gradients`` (series, times) and ``hessians`` (series, times, times) are the
        gradient and the negative Hessian of the log likelihood.
        """
        for index, hessian, gradient in zip(self.latent_indices, hessians, gradients, strict=True):
            profile, support = self.profiles[..., index], self.support[..., index]
            knots, first, knot_index = np.unique(self.elapsed_time[support], True, True)
            if not len(knots):
                continue
            basis = (self.elapsed_time[..., None] == knots) & support[..., None]
            basis = basis.swapaxes(0, 1).astype(float)
            deviation = (profile - self.prior_mean[..., index])[support][first]
            identity = np.eye(len(knots))
            difference = np.diff(identity, axis=0)
            # Iterative reweighting gives heavy-tailed increments, so a treatment can end abruptly.
            variance = (RANDOM_WALK_SD**2 * np.diff(knots) + (difference @ deviation) ** 2) / 2
            precision = difference.T @ (difference / variance[:, None]) + 4 * identity / len(knots)
            posterior_gradient = np.einsum("stk,st->k", basis, gradient) - precision @ deviation
            posterior_precision = (basis.mT @ hessian @ basis).sum(axis=0) + precision
            profile[support] += np.linalg.solve(posterior_precision, posterior_gradient)[knot_index]
