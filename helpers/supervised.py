"""Extend a known network by kernel ridge regression on expression profiles."""

import itertools
import logging
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import linalg, optimize

from helpers import edges
from helpers._core import limits
from helpers._core.correlation import normalize_rows
from helpers._core.fdr import check_fdr
from helpers._core.gene_ids import spelled_as
from helpers._core.priors import build_prior_matrix
from helpers.errors import InputError, format_truncated_list
from helpers.expression import Expression

log = logging.getLogger(__name__)

POWERS, GAMMAS, RIDGES = (1, 0.5), (2, 5), (0.3, 1.5, 8)
BLOCK_SIZE, TUNING_BLOCK_COUNT = 40, 50
RANK, TUNING_RANK, DECOY_COUNT = 1500, 600, 1000
UNLABELLED_WEIGHT = 0.05  # A gene outside the prior is weak evidence of having no regulator.
MIN_SAMPLE_COUNT = 4
SCORE_BINS = 1000


def infer(
    expression: Expression,
    regulators: Iterable[str] | None = None,
    *,
    prior: pd.DataFrame,
    all_pairs: bool = False,
    fdr: float = 0.1,
    random_state: int = 0,
) -> pd.DataFrame:
    r"""Predict each gene's regulators from those of the genes with similar profiles.

    The labels :math:`Y` say which regulators the prior gives each gene. Scores are leave-one-out
    predictions of kernel ridge regression, so that none uses the gene's own labels:

    .. math:: \hat Y = \bar Y + K (K + \lambda W^{-1})^{-1} (Y - \bar Y), \qquad
              K_{gh} = e^{\gamma (r_{gh} - 1)}

    Here :math:`r` is the correlation of profiles, plain or half whitened, and the weight
    :math:`W` is 1 for a gene that the prior covers and 0.05 for any other. Cross-validation on
    blocks of 40 covered genes, consecutive by id, selects :math:`r`, :math:`\gamma` and
    :math:`\lambda`, and calibrates the false discovery rate. Blocks keep operons and tandem
    duplicates together. Decoy genes, whose samples are permuted, add the false calls that noise
    makes when samples are few. Above 1,500 genes, :math:`K` is a Nyström approximation of that
    rank.

    Parameters
    ----------
    expression : Expression
        Four samples or more. Times are not used.
    regulators : iterable of str, optional
        Report only these regulators of the prior. They need not be in ``expression``.
    prior : DataFrame
        Known edges: ``regulator``, ``target`` and optionally ``sign``. Ids are matched regardless
        of case and transcript suffix.
    all_pairs : bool
        Return every pair, whatever its ``fdr``.
    fdr : float
        The cut-off on the false discovery rate.
    random_state : int
        Seed for the decoys, and for the genes sampled for tuning and as Nyström landmarks.

    Returns
    -------
    DataFrame
        The edge table, with ``fdr`` and ``known`` (whether the prior holds the edge). ``fdr`` is
        the estimated false fraction of the new edges at or above that score. It assumes that genes
        outside the prior relate to their regulators as covered genes with the same score do.
        ``sign`` is the prior's; or else the regulator's majority sign there; or else that of the
        correlation between regulator and target; or else 0.
    """
    check_fdr(fdr)
    profiles = normalize_rows(expression.values.T.drop_duplicates().T.to_numpy())
    if profiles.shape[1] < MIN_SAMPLE_COUNT:
        raise InputError(f"The method supervised needs at least {MIN_SAMPLE_COUNT} samples.")
    is_edge, signs = build_prior_matrix(prior, expression.genes)
    names = is_edge.index if regulators is None else regulators
    names = [names] if isinstance(names, str) else list(names)
    requested = spelled_as(pd.Series(names, dtype="str"), is_edge.index)
    if not (selected := is_edge.index.isin(requested) & is_edge.any(axis=1).to_numpy()).any():
        raise InputError(
            f"The prior gives no measured target to {format_truncated_list(requested)}. Its "
            f"regulators are {format_truncated_list(is_edge.index)}."
        )
    limits.check_task_size(selected.sum(), len(profiles), "list")
    covered, is_edge, signs = np.flatnonzero(is_edge.any()), is_edge[selected], signs[selected]
    labels = is_edge.to_numpy().T
    predictions = _predict_labels(profiles, labels, covered, random_state)
    q_values = _estimate_fdr(predictions, labels, labels[covered]).T
    self_index = expression.genes.get_indexer(is_edge.index)
    correlation = (profiles[self_index] * (self_index >= 0)[:, None] @ profiles.T).round(9)
    signs = np.where(signs, signs, np.sign(correlation).astype(np.int8))
    score = pd.DataFrame(predictions[0].T, is_edge.index, expression.genes)
    keep = all_pairs | (q_values <= fdr)
    return edges.from_matrix(score, signs, keep=keep, fdr=q_values, known=is_edge)


def _predict_labels(
    profiles: np.ndarray, labels: np.ndarray, covered: np.ndarray, random_state: int
) -> list[np.ndarray]:
    """Predict all genes by leave-one-out, the covered ones by leave-block-out, and decoy genes."""
    rng = np.random.default_rng(random_state)
    blocks = np.full(len(labels), -1)
    blocks[covered] = np.arange(len(covered)) // np.clip(len(covered) // 10, 1, BLOCK_SIZE)
    landmarks = np.lexsort([rng.random(len(labels)), blocks < 0])
    rows = np.flatnonzero(np.isin(blocks, rng.permutation(blocks.max() + 1)[:TUNING_BLOCK_COUNT]))
    _, singular_values, axes = np.linalg.svd(profiles, full_matrices=False)
    decoys = rng.permuted(rng.choice(profiles, DECOY_COUNT), axis=1)
    pc_scores, errors = np.vstack([profiles, decoys]) @ axes.T, {}
    scaled = {p: pc_scores * singular_values.clip(1e-6) ** (p - 1) for p in POWERS}
    points = {p: x / linalg.norm(x, axis=1, keepdims=True).clip(1e-15) for p, x in scaled.items()}
    for power, gamma in itertools.product(POWERS, GAMMAS):
        features = _embed_points(points[power][rows], points[power][landmarks[:TUNING_RANK]], gamma)
        for ridge in RIDGES:
            _, residuals = _cross_validate(features, labels[rows], blocks[rows], ridge)
            errors[power, gamma, ridge] = np.mean(residuals**2).round(9)
    power, gamma, ridge = min(errors, key=errors.__getitem__)
    log.info("Cross-validation chose power %g, gamma %g and ridge %g.", power, gamma, ridge)
    features = _embed_points(points[power], points[power][landmarks[:RANK]], gamma)
    labels, blocks = np.pad(labels, [(0, DECOY_COUNT), (0, 0)]), np.r_[blocks, [-2] * DECOY_COUNT]
    residuals, block_residuals = _cross_validate(features, labels, blocks, ridge)
    scores, decoy_scores = np.split((labels - residuals).round(9), [len(profiles)])
    return [scores, labels[covered] - block_residuals, decoy_scores]


def _embed_points(points: np.ndarray, landmarks: np.ndarray, gamma: float) -> np.ndarray:
    """Compute Nyström features, by Cholesky: scikit-learn's take an SVD, which is far slower."""
    gram = np.exp(gamma * (landmarks @ landmarks.T - 1))
    return _whiten_rows(np.exp(gamma * (points @ landmarks.T - 1)), gram, 1e-8)


def _whiten_rows(rows: np.ndarray, gram: np.ndarray, ridge: float) -> np.ndarray:
    """Overwrite ``rows`` with B, such that B B' = rows (gram + ridge I)^-1 rows'."""
    factor = np.linalg.cholesky(gram + ridge * np.eye(len(gram)))
    return linalg.solve_triangular(factor, rows.T, lower=True, overwrite_b=True).T


def _cross_validate(
    features: np.ndarray, labels: np.ndarray, blocks: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return ridge regression's leave-one-out and leave-block-out residuals, in closed form.

    The block -1 holds the genes outside the prior, which have a low weight and are not held out.
    The block -2 holds decoys, which are only predicted.
    """
    root = np.sqrt(np.select([blocks == -2, blocks == -1], [1e-12, UNLABELLED_WEIGHT], 1))[:, None]
    features, y = features * root, (labels - np.average(labels, 0, root[:, 0] ** 2)) * root
    # The hat matrix is basis @ basis.T.
    basis = _whiten_rows(features, features.T @ features, ridge)
    y -= basis @ (basis.T @ y)
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks[blocks >= 0])]
    held_out = [np.linalg.solve(np.eye(len(m)) - basis[m] @ basis[m].T, y[m]) for m in members]
    return y / root / (1 - np.vecdot(basis, basis))[:, None], np.vstack(held_out)


def _estimate_fdr(
    predictions: list[np.ndarray], labels: np.ndarray, held_out_labels: np.ndarray
) -> np.ndarray:
    """Calibrate scores by isotonic regression, and average the error over the new edges."""
    bins, held_out, decoys = ((s.clip(0, 1) * SCORE_BINS).astype(np.int16) for s in predictions)
    counts = np.bincount(held_out.ravel())
    counts[-1] += 1  # A pseudocount of one false edge: a few hits at the top are no certainty.
    occupied = np.flatnonzero(counts)
    hits = np.bincount(held_out.ravel(), held_out_labels.ravel())[occupied]
    precision = optimize.isotonic_regression(hits / counts[occupied], weights=counts[occupied]).x
    error = 1 - np.interp(np.arange(SCORE_BINS + 1), occupied, precision, left=0)
    # That a regulator binds most covered genes says nothing about the other genes.
    error = np.minimum(error[bins] / (1 - held_out_labels.mean(axis=0)).clip(1e-9), 1)
    weights = np.where(labels, 1e-6, 1)  # Known edges must not dilute the error of new ones.
    call_count = np.bincount(bins.ravel(), weights.ravel())
    false_count = np.bincount(bins.ravel(), (error * weights).ravel())
    # Any gene outside the prior may be noise, which resembles known targets as often as a decoy.
    decoy_count = np.bincount(decoys.ravel().clip(max=bins.max()), minlength=len(call_count))
    false_count += decoy_count * (len(bins) - len(held_out)) / len(decoys)
    false_fraction = false_count[::-1].cumsum() / call_count[::-1].cumsum()
    return np.minimum.accumulate(false_fraction[::-1]).clip(0, 1)[bins]
