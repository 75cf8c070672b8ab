"""Run the chains in parallel, until they agree or the iteration budget ends."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from helpers._core.progress import track_progress
from helpers.kalman._calibration import MAX_PROBABILITY, calibrate_inclusion, estimate_combined_fdr
from helpers.kalman._sampler import GibbsSampler, PosteriorSample

CHAIN_COUNT = 2
BURN_IN_COUNT = 6  # Segments of one iteration.
SAMPLE_COUNT = 6  # Retained iterations between restarts.
MIN_RESTART_COUNT, MAX_RESTART_COUNT = 6, 48
RESPONSE_RESTART_COUNT = 5  # The response parameters are fixed after so many restarts.
KEPT_SAMPLE_COUNT = 16  # For forecasts.
WORK_BUDGET = 9.5e7  # Restarts times the work of a segment: under 10 CPU s.
MIN_AGREEMENT, AGREEMENT_FDR = 0.85, 0.1
MIN_PARALLEL_WORK = 2e7  # Below this, threads only contend for the interpreter lock.


def sample_posterior(
    chains: list[GibbsSampler], max_restarts: int | None
) -> tuple[np.ndarray, list[PosteriorSample], float]:
    """Extend all chains by one restart at a time, and average their retained iterations.

    Return the edges' statistics (3, genes, copies, regulators), samples, and the agreement.
    """
    candidates, slot_count = chains[0].candidates, chains[0].blocks[0].slots.shape[1]
    steps, gene_count = candidates.arrays.steps, len(candidates.arrays.genes)
    # An empirical model of a segment's cost: the shortlist, the screen, and the interpreter.
    work = gene_count * (slot_count**2 * (steps.size + 100) + 10 * len(candidates.family))
    work += 50_000 * (len(steps) + 15)
    max_restarts = max_restarts or int(np.clip(WORK_BUDGET // work - 2, 1, MAX_RESTART_COUNT))
    means: np.ndarray = np.zeros(1)
    samples: list[PosteriorSample] = []
    with ThreadPoolExecutor(os.process_cpu_count() if work > MIN_PARALLEL_WORK else 1) as pool:
        for restart in track_progress(range(max_restarts), "Sampling"):
            results, last_samples = zip(
                *pool.map(_run_segment, chains, [restart] * len(chains)), strict=True
            )
            means = means + (np.array(results) - means) / (restart + 1)
            samples = [*samples, *last_samples][-KEPT_SAMPLE_COUNT:]
            is_called = np.array([_call_edges(candidates.restore_odds(mean)) for mean in means])
            union_size = is_called.any(axis=0).sum()
            agreement = is_called.all(axis=0).sum() / union_size if union_size else 1
            if restart + 1 >= MIN_RESTART_COUNT and agreement >= MIN_AGREEMENT:
                break
    return candidates.restore_odds(means.mean(axis=0)), samples, float(agreement)


def _run_segment(chain: GibbsSampler, restart: int) -> tuple[np.ndarray, PosteriorSample]:
    """Burn in if the chain is new, then restart it and average ``SAMPLE_COUNT`` iterations."""
    for _ in range(0 if restart else BURN_IN_COUNT):
        chain.run_segment(1, 1, restart=False)
    step_size = (restart + 1) ** -0.5
    # Not during burn-in: until the inputs are learnt, co-regulated genes favour a zero delay.
    if restart < RESPONSE_RESTART_COUNT:
        chain.optimize_response(step_size)
    return chain.run_segment(SAMPLE_COUNT, step_size, restart=True)


def _call_edges(statistics: np.ndarray) -> np.ndarray:
    scores = calibrate_inclusion(statistics, MAX_PROBABILITY)
    return estimate_combined_fdr(scores[0], scores[1:]) <= AGREEMENT_FDR
