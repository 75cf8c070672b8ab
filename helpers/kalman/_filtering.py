r"""The Kalman filter and smoother of each gene, given its drive.

Over a step, the latent state :math:`z` relaxes towards the drive :math:`d` plus a slow disturbance
:math:`h`, which represents all unmodelled causes:

.. math:: z_t = \phi z_{t-1} + (1 - \phi)(d_t + h_t) + \text{noise}, \quad \phi = e^{-a \Delta t}.

The axes of arrays are times, series, and last genes.
"""

from functools import cached_property

import numpy as np
from scipy.special import expit

CACHE_SIZE = 40_000  # Values that are whitened together, so that they stay in the CPU cache.


class KalmanFilter:
    """The covariances and gains of many genes' filters, which do not depend on the observations.

    Variances are in units of the gene's total noise variance. ``dynamics`` has a column per gene
    and five rows: the logit of observation noise as a fraction of observation plus process noise;
    the log decay rates of the state and of the disturbance; the log variance of the initial state;
    and the logit of the disturbance's fraction of the total variance.
    """

    def __init__(self, dynamics: np.ndarray, counts: np.ndarray, steps: np.ndarray) -> None:
        if (counts == counts[:, :1]).all() and (steps == steps[:, :1]).all():
            counts, steps = counts[:, :1], steps[:, :1]  # Identically sampled series share gains.
        decay_rate, disturbance_decay_rate, state_var = np.exp(dynamics[1:4])
        cross_cov, disturbance_var = np.zeros_like(state_var), expit(dynamics[4])
        self.observation_variance = (1 - disturbance_var) * expit(dynamics[0])
        # Below 1 in steps that pad a series too, so that the equivalent drive exists.
        self.state_transition = np.exp(-np.maximum(decay_rate * steps[..., None], 1e-8))
        self.state_transition[0] = 0
        self.disturbance_transition = np.exp(-disturbance_decay_rate * steps[..., None])
        stationary_variance = 1 - disturbance_var - self.observation_variance
        self.process_variance = stationary_variance * (1 - self.state_transition**2)
        self.disturbance_variance = disturbance_var * (1 - self.disturbance_transition**2)
        # Predicted variance of z, predicted covariance of z and h, precision of the innovation.
        self.state_var, self.cross_cov, self.precision = np.empty((3, *counts.shape))
        for t, phi in enumerate(self.state_transition):
            if t:
                psi, inflow = self.disturbance_transition[t], 1 - phi
                cross_cov = psi * cross_cov
                disturbance_var = psi**2 * disturbance_var + self.disturbance_variance[t]
                state_var = phi**2 * state_var + self.process_variance[t]
                state_var += inflow * (2 * phi * cross_cov + inflow * disturbance_var)
                cross_cov = phi * cross_cov + inflow * disturbance_var
            precision = counts[t] / (counts[t] * state_var + self.observation_variance)
            self.state_var[t], self.cross_cov[t] = state_var, cross_cov
            self.precision[t] = precision
            disturbance_var = disturbance_var - cross_cov**2 * precision
            shrinkage = 1 - state_var * precision
            state_var, cross_cov = state_var * shrinkage, cross_cov * shrinkage
        self.final_covariance = state_var, cross_cov, disturbance_var

    def compute_innovations(self, drives: np.ndarray) -> np.ndarray:
        """Filter ``drives`` (times, series, columns, genes) with zero observations.

        The filter is linear, so the one-step prediction errors under any drive are those of the
        observations' equivalent drive, minus those of that drive.
        """
        shape = np.broadcast_shapes(drives.shape, self.precision[:, :, None].shape)
        innovations, (state, disturbance) = np.empty(shape), np.zeros((2, *shape[1:]))
        shrinkage = 1 - (self.state_var * self.precision)[:, :, None]
        disturbance_gain = (self.cross_cov * self.precision)[:, :, None]
        for t, innovation in enumerate(innovations):
            disturbance *= self.disturbance_transition[t, :, None]
            total_drive = disturbance + drives[t]
            state -= total_drive
            state *= self.state_transition[t, :, None]
            np.add(state, total_drive, out=innovation)
            np.multiply(shrinkage[t], innovation, out=state)
            disturbance -= disturbance_gain[t] * innovation
        return innovations

    def compute_equivalent_drive(self, observations: np.ndarray) -> np.ndarray:
        """Compute the drive under which noise-free states would equal the ``observations``."""
        previous = self.state_transition * np.roll(observations, 1, axis=0)
        return (observations - previous) / (1 - self.state_transition)

    @cached_property
    def impulse_responses(self) -> np.ndarray:
        """The whitened response to a unit drive at each time, as (genes, grids, times, times)."""
        innovations = self._whiten(np.eye(len(self.precision))[:, None, :, None])
        return np.ascontiguousarray(innovations.transpose(3, 1, 2, 0))

    def compute_information(self) -> np.ndarray:
        """Compute the negative Hessian of the log likelihood by a series' drive, on each grid."""
        return self.impulse_responses @ self.impulse_responses.mT

    def compute_gram(
        self, columns: np.ndarray, indices: np.ndarray, observations: np.ndarray
    ) -> np.ndarray:
        """Compute the products of each gene's whitened drives and, last, its ``observations``.

        The drives are the ``indices`` (genes, drives) of ``columns`` (candidates, series, times).
        """
        time_count, grid_count, gene_count = self.precision.shape
        targets = self.compute_equivalent_drive(observations).T[:, None]
        size = (indices.shape[1] + 1) * observations.shape[1]
        is_direct = size < time_count * grid_count  # There are fewer drives than impulses.
        chunk_size = gene_count if is_direct else 1 + CACHE_SIZE // (size * time_count)
        grams = []
        for genes in (slice(i, i + chunk_size) for i in range(0, gene_count, chunk_size)):
            drives = np.hstack([columns[indices[genes]], targets[genes]])
            if is_direct:
                whitened = self._whiten(drives.T).T
            elif grid_count > 1:
                whitened = (drives.swapaxes(1, 2) @ self.impulse_responses[genes]).swapaxes(1, 2)
            else:
                whitened = drives.reshape(-1, size, time_count) @ self.impulse_responses[genes, 0]
            whitened = np.ascontiguousarray(whitened).reshape(*drives.shape[:2], -1)
            grams.append(whitened @ whitened.mT)
        return np.concatenate(grams)

    def _whiten(self, drives: np.ndarray) -> np.ndarray:
        return self.compute_innovations(drives) * np.sqrt(self.precision)[:, :, None]

    def smooth(self, drive: np.ndarray, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Compute the posterior means of all states, and of the disturbance at the last time."""
        residual = self.compute_equivalent_drive(observations) - drive
        innovations = self.compute_innovations(residual[:, :, None])[:, :, 0]
        states = observations - innovations
        state_adjoint, disturbance_adjoint, disturbance = np.zeros((3, *observations.shape[1:]))
        transition_to_end = np.ones(self.disturbance_transition.shape[1:])
        for t in reversed(range(len(observations))):
            phi, psi = self.state_transition[t], self.disturbance_transition[t]
            state_var, cross_cov = self.state_var[t], self.cross_cov[t]
            disturbance += transition_to_end * cross_cov * self.precision[t] * innovations[t]
            transition_to_end *= psi
            correction = state_var * state_adjoint + cross_cov * disturbance_adjoint
            state_adjoint += self.precision[t] * (innovations[t] - correction)
            states[t] += state_var * state_adjoint + cross_cov * disturbance_adjoint
            disturbance_adjoint = psi * (disturbance_adjoint + (1 - phi) * state_adjoint)
            state_adjoint *= phi
        return states, disturbance
