"""Sample the predictors and dynamics of a block of targets, given all that genes share."""

from functools import partial

import numpy as np
from scipy.special import expit, softmax

from helpers.kalman import _dynamics
from helpers.kalman._candidates import EMPTY, FIRST_INPUT, INITIAL_STATE, INTERCEPT, Candidates
from helpers.kalman._filtering import KalmanFilter
from helpers.kalman._screening import compute_products, score_candidates
from helpers.kalman._selection import FIXED_SLOT_COUNT, Selection

SHORTLIST_FACTOR = 4  # Candidates on a target's shortlist, for each of its slots.
MIN_NOISE_VARIANCE = 0.01  # In the ridge penalty, which keeps the Gram matrices well conditioned.


class TargetBlock:
    """The ``slots``, ``dynamics`` and ``noise_variance`` of some ``genes``, in one chain.

    ``columns`` is always the design as (candidates, series, times).
    """

    def __init__(self, genes: slice, candidates: Candidates, prior_location: np.ndarray) -> None:
        self.genes, self.candidates = genes, candidates
        self.arrays = candidates.arrays.select_genes(genes)
        _, series_count, gene_count = self.arrays.means.shape
        self.targets = np.arange(gene_count)[:, None]
        # Slots for seven regulators, and for the treatments of most series.
        slot_count = FIXED_SLOT_COUNT + 7 + min(int(0.7 * series_count), 30)
        self.slots = np.full((gene_count, slot_count), EMPTY)
        self.slots[:, :FIXED_SLOT_COUNT] = INTERCEPT, INITIAL_STATE
        self.dynamics = prior_location.repeat(gene_count, axis=1)
        self.kalman = KalmanFilter(self.dynamics, self.arrays.counts, self.arrays.steps)
        self.noise_variance = np.full(gene_count, 0.4)

    def screen_candidates(
        self, columns: np.ndarray, inclusion: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Shortlist the candidates with the best scores or the highest ``inclusion`` so far.

        Also return the statistics of ``Selection.sweep_slots`` for the others, as if they shared
        one more slot and had a t statistic of 1.
        """
        arrays, kalman, targets, slots = self.arrays, self.kalman, self.targets, self._trim_slots()
        observations = kalman.compute_equivalent_drive(arrays.means).T[:, None]
        drives = np.hstack([columns[slots], observations])
        best, added, weights = score_candidates(
            slots,
            compute_products(drives, columns, kalman.compute_information()),
            _dynamics.compute_gram(kalman, arrays, columns, slots[:, :0])[:, 0, 0],
            self._get_ridge(slice(None)),
            self.candidates.compute_log_odds(self.genes),
            arrays.sample_counts,
        )
        priority = np.maximum(expit(best), inclusion)
        priority[targets, slots] = priority[:, :FIRST_INPUT] = np.inf
        shortlist = np.argsort(-priority, axis=1)[:, : SHORTLIST_FACTOR * self.slots.shape[1]]
        family, is_included = self.candidates.family, np.zeros(added.shape, bool)
        is_included[targets, family[slots]] = True
        added[targets, shortlist] = added[is_included[:, family]] = -np.inf
        added[:, EMPTY] = 0
        probability = softmax(added, axis=1)
        statistics = np.array([probability, probability * weights, probability])
        return np.sort(shortlist, axis=1), statistics

    def sample_dynamics(
        self, columns: np.ndarray, prior: _dynamics.DynamicsPrior, rng: np.random.Generator
    ) -> None:
        """Sample each gene's rates and variances, given its predictors."""
        likelihood = partial(self.compute_log_likelihood, columns)
        self.dynamics = _dynamics.sample_dynamics(self.dynamics, prior, likelihood, rng)
        self.kalman = KalmanFilter(self.dynamics, self.arrays.counts, self.arrays.steps)

    def sample_predictors(
        self, columns: np.ndarray, shortlist: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Sample each gene's predictors; return ``Selection.sweep_slots`` of the shortlist."""
        gram = _dynamics.compute_gram(self.kalman, self.arrays, columns, shortlist)
        log_odds = self.candidates.compute_log_odds(self.genes)[self.targets, shortlist]
        slots = (shortlist[:, None] == self.slots[..., None]).argmax(axis=2)
        # The sweep is unbiased only if the order of the slots does not depend on their contents.
        slots[:, FIXED_SLOT_COUNT:] = rng.permuted(slots[:, FIXED_SLOT_COUNT:], axis=1)
        family = self.candidates.family[shortlist]
        selection = Selection(slots, gram, self._get_ridge(shortlist), family)
        statistics = selection.sweep_slots(log_odds, self.arrays.sample_counts, rng)
        self.slots = shortlist[self.targets, slots]
        self.noise_variance = selection.xty[:, -1] / self.arrays.sample_counts
        return statistics

    def sample_weights(
        self, columns: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Compute the posterior mean of the slots' weights, and one draw from their posterior."""
        gram = _dynamics.compute_gram(self.kalman, self.arrays, columns, self.slots)
        ridge = self._get_ridge(self.slots)[:, None] * np.eye(self.slots.shape[1])
        inverse = np.linalg.inv(gram[:, :-1, :-1] + ridge)
        mean = np.matvec(inverse, gram[:, -1, :-1])
        cholesky = np.linalg.cholesky(inverse * self.noise_variance[:, None, None])
        return mean, mean + np.matvec(cholesky, rng.standard_normal(mean.shape))

    def compute_log_likelihood(self, columns: np.ndarray, dynamics: np.ndarray) -> np.ndarray:
        """Compute each gene's log marginal likelihood under its current predictors."""
        slots = self._trim_slots()
        return _dynamics.compute_log_marginal_likelihood(
            dynamics, self.arrays, columns, slots, self._get_ridge(slots)
        )

    def _trim_slots(self) -> np.ndarray:
        """Move the empty slots to the end, and omit those that are empty in every gene."""
        variable = -np.sort(-self.slots[:, FIXED_SLOT_COUNT:], axis=1)
        return np.hstack([self.slots[:, :FIXED_SLOT_COUNT], variable[:, variable.any(axis=0)]])

    def _get_ridge(self, indices: np.ndarray | slice) -> np.ndarray:
        variance = np.maximum(self.noise_variance, MIN_NOISE_VARIANCE)
        return variance[:, None] / self.candidates.prior_sd[indices] ** 2
