"""Spike-and-slab selection of each target's predictors, by collapsed Gibbs sampling.

A target has a fixed number of slots, each empty or holding one candidate. A move empties one slot
and refills it in proportion to each candidate's prior odds times its Bayes factor. Correlated
candidates therefore swap in one move, and divide the posterior probability.
"""

import numpy as np

from helpers.kalman._candidates import EMPTY

FIXED_SLOT_COUNT = 2  # The intercept and the initial state.


def compute_log_bayes_factor(
    xtx: np.ndarray, xty: np.ndarray, yty: np.ndarray, ridge: np.ndarray, sample_counts: np.ndarray
) -> np.ndarray:
    """Compare models with and without each candidate (targets, candidates), given the others.

    The products are of residuals on the other predictors. ``xtx`` includes the ``ridge``.
    """
    unexplained = np.maximum(1 - xty**2 / (xtx * yty[:, None]), 1e-12)
    return (np.log(ridge / xtx) - sample_counts[:, None] * np.log(unexplained)) / 2


class Selection:
    """Regressions of many targets on the candidates in their ``slots``, which change in place.

    ``gram`` is (targets, columns, columns), with the target in the last column. Integrating out a
    predictor's weight changes it by rank one, and only these updates are stored. Candidates of the
    same ``family`` exclude each other.
    """

    def __init__(
        self, slots: np.ndarray, gram: np.ndarray, ridge: np.ndarray, family: np.ndarray
    ) -> None:
        self.slots, self.gram, self.ridge, self.family = slots, gram, ridge, family
        self.targets = np.arange(len(slots))
        self.xtx, self.xty = gram.diagonal(axis1=1, axis2=2).copy(), gram[:, -1].copy()
        self.is_excluded = np.zeros(family.shape, bool)
        self.rows = np.empty((len(slots), 3 * slots.shape[1], gram.shape[1]))
        self.scales, self.update_count = np.empty(self.rows.shape[:2]), 0
        for columns in slots.T:
            self._update_products(columns, 1)

    def sweep_slots(
        self, log_odds: np.ndarray, sample_counts: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Resample each slot once, and return Rao-Blackwellised means (3, targets, candidates).

        They are of the inclusion, the weight and the absolute t statistic, all 0 when excluded.
        """
        totals = np.zeros((3, *log_odds.shape))
        for columns in self.slots.T[FIXED_SLOT_COUNT:]:
            self._update_products(columns, -1)
            columns[:] = EMPTY
            xtx, xty = np.maximum(self.xtx[:, :-1], 0) + self.ridge, self.xty[:, :-1]
            yty = self.xty[:, -1]
            scores = compute_log_bayes_factor(xtx, xty, yty, self.ridge, sample_counts)
            scores = np.where(self.is_excluded, -np.inf, scores + log_odds)
            # Corrects for the number of ways in which one set of predictors can occupy the slots.
            scores[:, EMPTY] = np.log((self.slots == EMPTY).sum(axis=1))
            probability = np.exp(scores - scores.max(axis=1, keepdims=True))
            probability /= probability.sum(axis=1, keepdims=True)
            totals[0] += probability
            totals[1] += probability * xty / xtx
            totals[2] += probability * np.abs(xty) / np.sqrt(xtx * yty[:, None])
            columns[:] = (probability.cumsum(axis=1) > rng.random((len(xtx), 1))).argmax(axis=1)
            self._update_products(columns, 1)
        totals[2] *= np.sqrt(sample_counts[:, None])
        return totals

    def _update_products(self, columns: np.ndarray, sign: int) -> None:
        """Add (``sign`` 1) or remove (-1) one predictor of each target."""
        if not columns.any():
            return
        targets, count = self.targets, self.update_count
        coefficients = self.rows[targets, :count, columns] * self.scales[:, :count]
        row = self.gram[targets, columns] - np.vecmat(coefficients, self.rows[:, :count])
        scale = 1 / (row[targets, columns] + sign * self.ridge[targets, columns])
        self.rows[:, count], self.scales[:, count], self.update_count = row, scale, count + 1
        scaled = row * scale[:, None]
        self.xtx -= scaled * row
        self.xty -= scaled * row[:, -1:]
        self.is_excluded ^= self.family == self.family[targets, columns, None]
