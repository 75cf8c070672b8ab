"""The candidate predictors of a gene, as the columns of one design matrix, and their priors."""

from collections.abc import Collection

import numpy as np
from scipy.special import logit

from helpers._core.decoys import DecoyPlan
from helpers.kalman._arrays import TimeSeriesArrays
from helpers.kalman._inputs import Inputs
from helpers.kalman._response import THRESHOLDS, ResponseParameters

EMPTY, INTERCEPT, INITIAL_STATE, FIRST_INPUT = range(4)  # The edge columns follow the inputs.
EDGE_PRIOR_SD, INPUT_PRIOR_SD, INTERCEPT_PRIOR_SD = 0.9, 2.0, 2.0
PRIOR_IN_DEGREE = 1.5
HUB_PRIOR_PSEUDOCOUNT = 0.7  # Of the beta-binomial prior; smaller values favour hubs.
DECOY_PRIOR_MASS = 0.5  # Of all decoy sets together, relative to the regulators.
SHAPE_COUNT = len(THRESHOLDS)


def compute_edge_prior(regulator_count: int) -> float:
    """Compute the prior inclusion probability of an edge."""
    return min(PRIOR_IN_DEGREE / max(regulator_count, 1), 0.2)


class Candidates:
    """The layout of the columns, the ``prior_sd`` of their weights, and their prior odds.

    The edge columns are ordered by threshold, then copy, then regulator. Copy 0 is the regulator
    itself, and the others are its decoys. Decoys are sampled at prior odds lowered by
    ``odds_factor``, so that they seldom displace a true regulator; ``restore_odds`` undoes that.
    """

    def __init__(
        self,
        arrays: TimeSeriesArrays,
        regulators: np.ndarray,
        decoys: DecoyPlan,
        without: Collection[str],
    ) -> None:
        self.arrays, self.regulators = arrays, regulators
        self.decoys, self.without = decoys, without
        self.inputs = Inputs(arrays)
        self.input_prior = self.inputs.prior_inclusion
        self.edge_shape = SHAPE_COUNT, 1 + len(decoys), len(regulators)
        self.edge_prior = np.full(
            (len(arrays.genes), *self.edge_shape[1:]), compute_edge_prior(len(regulators))
        )
        self.odds_factor = np.c_[[1] + [DECOY_PRIOR_MASS / max(len(decoys), 1)] * len(decoys)]
        self.first_edge, edge_count = FIRST_INPUT + len(self.input_prior), self.edge_prior[0].size
        self.prior_sd = np.repeat(
            [INTERCEPT_PRIOR_SD, INPUT_PRIOR_SD, EDGE_PRIOR_SD],
            [FIRST_INPUT, len(self.input_prior), SHAPE_COUNT * edge_count],
        )
        # The thresholds of one edge are a family, named by its first column.
        first_columns = self.first_edge + np.arange(edge_count)
        self.family = np.r_[: self.first_edge, np.tile(first_columns, SHAPE_COUNT)]
        self._update_log_odds()

    def build_design(
        self, states: np.ndarray, response: ResponseParameters
    ) -> tuple[np.ndarray, np.ndarray]:
        """Build the design (times, series, columns) and the proteins at the end of each series."""
        steps = self.arrays.steps
        is_point = (steps.T > 0) | (np.arange(len(steps)) == 0)
        profiles = states[..., self.regulators].T[:, is_point]
        mrna = np.zeros((*steps.shape, self.edge_prior[0].size))
        mrna.T[:, is_point] = np.vstack([profiles, *self.decoys.generate(profiles)])
        final_proteins, proteins = response.integrate_proteins(mrna, steps)
        design = np.zeros((*steps.shape, len(self.prior_sd)))
        design[1:, :, INTERCEPT] = design[0, :, INITIAL_STATE] = 1
        design[..., FIRST_INPUT : self.first_edge] = self.inputs.profiles
        design[1:, :, self.first_edge :] = response.compute_responses(proteins)
        return design, final_proteins

    def compute_log_odds(self, genes: slice) -> np.ndarray:
        """Compute the log prior odds of inclusion (genes, columns)."""
        edges = self.edge_log_odds[genes]
        inputs = logit(self.input_prior * ("inputs" not in self.without))
        others = np.tile(np.r_[np.zeros(FIRST_INPUT), inputs], (len(edges), 1))
        return np.hstack([others, *[edges.reshape(len(edges), -1)] * SHAPE_COUNT])

    def restore_odds(self, statistics: np.ndarray) -> np.ndarray:
        """Rescale (statistics, ..., copies, regulators), inclusion first, to equal prior odds."""
        return statistics / (statistics[0] + self.odds_factor * (1 - statistics[0]))

    def sum_over_thresholds(self, values: np.ndarray) -> np.ndarray:
        """Reduce ``values`` (..., columns) to (..., copies, regulators)."""
        return values[..., self.first_edge :].reshape(*values.shape[:-1], *self.edge_shape).sum(-3)

    def update_inclusion_priors(self, inclusion: np.ndarray) -> None:
        """Estimate the prior of each input and regulator from its inclusion in the other genes."""
        gene_count, _, regulator_count = self.edge_prior.shape
        input_degree = inclusion[:, FIRST_INPUT : self.first_edge].sum(axis=0)
        input_prior = (input_degree + 10 * self.inputs.prior_inclusion) / (gene_count + 10)
        self.input_prior = np.minimum(input_prior, 0.9)
        edges = np.minimum(self.restore_odds(self.sum_over_thresholds(inclusion)[None])[0], 1)
        in_degree = (edges.sum(axis=(0, 2))[:, None] + 3 * PRIOR_IN_DEGREE) / (gene_count + 3)
        density = np.minimum(in_degree / regulator_count, 0.3)
        trial_count = max(gene_count - 2, 0) + HUB_PRIOR_PSEUDOCOUNT / density
        out_degree = edges.sum(axis=0) - edges
        prior = np.minimum((out_degree + HUB_PRIOR_PSEUDOCOUNT) / trial_count, 0.6)
        if "hubs" in self.without:
            prior[:] = prior.mean(axis=(0, 2), keepdims=True)
        # A hub is a likely false regulator too, so its decoys have at least its prior.
        self.edge_prior = np.maximum(prior, prior[:, :1])
        self._update_log_odds()

    def _update_log_odds(self) -> None:
        self.edge_log_odds = logit(self.edge_prior) + np.log(self.odds_factor / SHAPE_COUNT)
        self.edge_log_odds[self.regulators, :, np.arange(len(self.regulators))] = -np.inf
