"""Map posterior inclusion probabilities to the probability that an edge is true."""

import numpy as np
from scipy.special import expit, logit

from helpers._core.fdr import compute_q_values, estimate_fdr
from helpers.kalman._candidates import DECOY_PRIOR_MASS, compute_edge_prior

# Platt scaling, set so that the rate holds on simulations with a third of the genes unmeasured.
PLATT_INTERCEPT, MAX_PROBABILITY = -5.0, 0.96
OUT_DEGREE_COEFFICIENT, IN_DEGREE_COEFFICIENT, T_COEFFICIENT = 0.25, -0.5, 2.5
INCLUSION_SHRINKAGE = 0.98  # The chains are too short to resolve probabilities nearer to 1.
MAX_R_SQUARED = 0.8  # The fraction of a gene's changes that one regulator can plausibly explain.
GENE_PARAMETER_COUNT = 3
RECIPROCAL_PENALTY = 0.3


def penalize_reciprocal_edges(statistics: np.ndarray, regulators: np.ndarray) -> None:
    """Scale down the ``statistics`` of the weaker of two opposite edges of equal sign, in place.

    A fast target carries information on its regulator's state, and so appears to regulate it.
    """
    inclusion, weights, strength = statistics[:, regulators, 0]
    is_weaker = (weights * weights.T > 0) & (strength < strength.T)
    statistics[:, regulators, 0] *= 1 - RECIPROCAL_PENALTY * is_weaker * inclusion.T.clip(max=1)


def compute_max_probability(step_count: int, regulator_count: int) -> float:
    """Compute the posterior probability of an edge that explains ``MAX_R_SQUARED`` of a target."""
    log_bayes_factor = -(step_count - GENE_PARAMETER_COUNT) / 2 * np.log(1 - MAX_R_SQUARED)
    log_prior_odds = logit(compute_edge_prior(regulator_count))
    return min(float(expit(log_prior_odds + log_bayes_factor)), MAX_PROBABILITY)


def calibrate_inclusion(statistics: np.ndarray, ceiling: float) -> np.ndarray:
    """Map the sampler's (3, genes, copies, regulators) to probabilities (copies, pairs).

    At equal inclusion probability, a false edge more often has a small t statistic, a regulator
    with few other targets, or a target with many other regulators.
    """
    inclusion = np.minimum(statistics[0], 1)
    out_degree = (inclusion**2).sum(axis=0) - inclusion**2 + 0.3
    out_degree /= out_degree.mean(axis=2, keepdims=True)
    # A regulator competes with decoys of lowered prior, but a decoy with regulators of full prior.
    # This factor on a decoy's odds offsets that handicap where it equals its regulator.
    factor = 1 + 1 / DECOY_PRIOR_MASS - 1 / max(inclusion.shape[1] - 1, 1)
    adjusted = inclusion.copy()
    adjusted[:, 1:] *= factor / (1 + (factor - 1) * inclusion[:, 1:])
    log_odds = PLATT_INTERCEPT + logit(INCLUSION_SHRINKAGE * adjusted)
    log_odds += OUT_DEGREE_COEFFICIENT * np.log(np.maximum(out_degree, out_degree[:, :1]))
    log_odds += IN_DEGREE_COEFFICIENT * (inclusion.sum(axis=2, keepdims=True) - inclusion)
    log_odds += T_COEFFICIENT * np.log(statistics[2] / (statistics[0] + 1e-9) + 0.3)
    return ceiling * expit(log_odds).swapaxes(0, 1).reshape(inclusion.shape[1], -1)


def estimate_combined_fdr(scores: np.ndarray, decoy_scores: np.ndarray) -> np.ndarray:
    """Take the larger of the model and decoy q-values. ``decoy_scores`` is (sets, pairs)."""
    ordered = np.sort(scores)
    expected_false_count = np.cumsum(1 - ordered[::-1])[::-1][np.searchsorted(ordered, scores)]
    decoy_fdr = estimate_fdr(scores, decoy_scores.ravel(), len(decoy_scores))
    return np.maximum(compute_q_values(scores, expected_false_count), decoy_fdr)
