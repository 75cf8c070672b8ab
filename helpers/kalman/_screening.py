"""Score all candidates of each target, so that the sampler can work on a shortlist."""

import numpy as np

from helpers.kalman._selection import FIXED_SLOT_COUNT, compute_log_bayes_factor


def compute_products(
    drives: np.ndarray, columns: np.ndarray, information: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Compute whitened products without whitening ``columns`` (candidates, series, times).

    ``information`` is (targets, grids, times, times). Return the products of each target's
    ``drives`` with all candidates, and those of each candidate with itself.
    """
    weighted = (drives.swapaxes(1, 2) @ information).swapaxes(1, 2)
    target_count, grid_count, time_count, _ = information.shape
    by_grid = columns.reshape(len(columns), grid_count, -1, time_count)
    squares = [
        information.reshape(target_count, -1) @ (part.mT @ part).reshape(len(part), -1).T
        for part in np.array_split(by_grid, 1 + columns.size * time_count // 10_000_000)
    ]
    return np.tensordot(weighted, columns, ((2, 3), (1, 2))), np.hstack(squares)


def score_candidates(
    slots: np.ndarray,
    products: tuple[np.ndarray, np.ndarray],
    yty: np.ndarray,
    ridge: np.ndarray,
    log_odds: np.ndarray,
    sample_counts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Compute each candidate's log posterior odds in its best and in a new slot, and its weight.

    ``products`` are those of the predictors in the ``slots`` and, in the last row, of the target.
    """
    targets, rows, xty = np.arange(len(slots))[:, None], products[0][:, :-1], products[0][:, -1]
    gram = np.take_along_axis(rows, slots[:, None], axis=2)
    inverse = np.linalg.inv(gram + ridge[targets, slots][:, None] * np.eye(slots.shape[1]))
    slopes, weights = inverse @ rows, np.matvec(inverse, xty[targets, slots])
    xtx = np.maximum(products[1] - np.einsum("gkc,gkc->gc", slopes, rows), 0) + ridge
    yty = yty - np.vecdot(weights, xty[targets, slots])
    xty = xty - np.vecmat(weights, rows)
    added = log_odds + compute_log_bayes_factor(xtx, xty, yty, ridge, sample_counts)
    best = added.copy()
    for slot in range(FIXED_SLOT_COUNT, slots.shape[1]):
        filled = np.flatnonzero(slots[:, slot])
        slope, weight = slopes[filled, slot], weights[filled, slot, None]
        variance = inverse[filled, slot, slot, None]
        swapped = log_odds[filled] + compute_log_bayes_factor(
            xtx[filled] + slope**2 / variance,
            xty[filled] + slope * (weight / variance),
            yty[filled] + (weight**2 / variance)[:, 0],
            ridge[filled],
            sample_counts[filled],
        )
        # A candidate competes with the slot's predictor, and with leaving the slot empty.
        swapped -= np.logaddexp(0, np.take_along_axis(swapped, slots[filled, slot, None], axis=1))
        best[filled] = np.maximum(best[filled], swapped)
    return best, added, xty / xtx
