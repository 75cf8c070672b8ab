"""One chain of stochastic EM: sample each gene's model, smooth, update what genes share."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from helpers.kalman._candidates import EMPTY, FIRST_INPUT, Candidates
from helpers.kalman._dynamics import DynamicsPrior
from helpers.kalman._inputs import compute_clipped_weights
from helpers.kalman._response import ResponseParameters
from helpers.kalman._targets import TargetBlock

BLOCK_SIZE = 2_500_000  # Targets in a block, times the points and candidates of each.


@dataclass(frozen=True)
class PosteriorSample:
    """One network from the posterior, with all that is needed to simulate it."""

    slots: np.ndarray
    weights: np.ndarray
    dynamics: np.ndarray
    noise_variance: np.ndarray
    design: np.ndarray
    proteins: np.ndarray
    response: ResponseParameters


class GibbsSampler:
    """The state of one chain: its ``blocks`` of targets, the latent states, and the priors."""

    def __init__(self, candidates: Candidates, rng: np.random.Generator) -> None:
        self.candidates, self.rng, arrays = candidates, rng, candidates.arrays
        time_count, series_count, gene_count = arrays.means.shape
        self.prior = self.initial_prior = DynamicsPrior.create(candidates.without)
        self.inclusion = np.zeros((gene_count, len(candidates.prior_sd)))
        size = time_count * series_count * (time_count + 50) + 10 * len(candidates.prior_sd)
        block_count = min(gene_count, 1 + gene_count * size // BLOCK_SIZE)
        bounds = pairwise(np.linspace(0, gene_count, block_count + 1).astype(int))
        self.blocks = [TargetBlock(slice(*b), candidates, self.prior.location) for b in bounds]
        self.states = np.dstack(
            [block.kalman.smooth(np.zeros(1), block.arrays.means)[0] for block in self.blocks]
        )
        self.response = ResponseParameters.create(candidates.without)

    def run_segment(
        self, iteration_count: int, step_size: float, restart: bool
    ) -> tuple[np.ndarray, PosteriorSample]:
        """Sample every target, then move what genes share ``step_size`` towards its new estimate.

        A ``restart`` resets the edges and dynamics, so that the chain can reach another mode, and
        discards one iteration. Return the edges' mean statistics and the last sample.
        """
        candidates, rng = self.candidates, self.rng
        design, proteins = candidates.build_design(self.states, self.response)
        columns = np.ascontiguousarray(design.T)
        latent_columns = FIRST_INPUT + candidates.inputs.latent_indices
        hessians = np.zeros((len(latent_columns), *columns.shape[1:], len(design)))
        gradients, results = np.zeros(hessians.shape[:-1]), []
        for block in self.blocks:
            genes, kept = block.genes, []
            shortlist, statistics = block.screen_candidates(columns, self.inclusion[genes])
            if restart:
                block.slots[block.slots >= candidates.first_edge] = EMPTY
                block.dynamics = np.broadcast_to(self.prior.location, block.dynamics.shape)
            for _ in range(restart + iteration_count):
                block.sample_dynamics(columns, self.prior, rng)
                kept.append(block.sample_predictors(columns, shortlist, rng))
            statistics[:, block.targets, shortlist] = np.mean(kept[restart:], axis=0)
            self.inclusion[genes] += step_size * (statistics[0] - self.inclusion[genes])

            weights, draw = block.sample_weights(columns, rng)
            drive = np.einsum("gkst,gk->tsg", columns[block.slots], weights)
            states = block.kalman.smooth(drive, block.arrays.means)[0]
            self.states[..., genes] += step_size * (states - self.states[..., genes])
            loadings = np.vecdot(block.slots == latent_columns[:, None, None], weights)
            clipped = compute_clipped_weights(loadings, block.noise_variance)
            information = block.kalman.compute_information()
            residual = block.kalman.compute_equivalent_drive(block.arrays.means) - drive
            hessians += np.tensordot(clipped * loadings, information, 1)
            gradients += np.tensordot(clipped, np.matvec(information, residual.T), 1)
            del block.kalman.impulse_responses  # Too large to keep for every block.
            edges = candidates.sum_over_thresholds(statistics).swapaxes(0, 1)
            results.append((edges, block.slots, draw, block.dynamics.T, block.noise_variance))
        edges, slots, draw, dynamics, variance = map(np.concatenate, zip(*results, strict=True))
        candidates.inputs.update_profiles(hessians, gradients)
        candidates.update_inclusion_priors(self.inclusion)
        self.prior = self.initial_prior.fit_to(dynamics.T)
        sample = PosteriorSample(slots, draw, dynamics.T, variance, design, proteins, self.response)
        return edges.swapaxes(0, 1), sample

    def optimize_response(self, step_size: float) -> None:
        """Take a Newton step on the response parameters, on a subsample of the blocks."""

        def compute_log_likelihood(response: ResponseParameters) -> float:
            columns = self.candidates.build_design(self.states, response)[0].T.copy()
            blocks = self.blocks[self.candidates.arrays.subsample_slice]
            return sum(b.compute_log_likelihood(columns, b.dynamics).sum() for b in blocks)

        self.response = self.response.optimize(compute_log_likelihood, step_size)
