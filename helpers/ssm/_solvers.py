"""Sparse linear regression of all targets at once, with no intercept."""

import numpy as np
lazy from scipy.optimize import minimize

from helpers.errors import InputError

TOLERANCE = 1e-9
COLLINEARITY_TOLERANCE = 1e-6  # Minimum fraction of variance unexplained by the active set.
BATCH_SIZE = 128  # Targets per batch of LARS paths; bounds the memory.


def run_steepest_descent(
    inputs: np.ndarray, outputs: np.ndarray, start: np.ndarray, penalty: float, steps: int
) -> np.ndarray:
    """Run the authors' weight update on a stack of problems, one per index of axis 0.

    The direction includes the L1 subgradient, but the line search minimises the squared residuals
    alone. A problem stops at its first step length that is not positive.
    """
    weights, residuals = start.copy(), inputs @ start - outputs
    gradient, subgradient = np.empty((2, *weights.shape))
    for _ in range(steps):
        np.matmul(inputs.mT, residuals, out=gradient)
        gradient += np.multiply(np.sign(weights, out=subgradient), penalty, out=subgradient)
        change = inputs @ gradient
        curvature = np.vecdot(change, change).sum(axis=1)
        lengths = np.vecdot(residuals, change).sum(axis=1) / np.where(curvature, curvature, np.inf)
        lengths = lengths.clip(min=0)[:, None, None]
        weights -= np.multiply(gradient, lengths, out=gradient)
        residuals -= lengths * change
    return weights


def conjugate_gradient(
    inputs: np.ndarray, outputs: np.ndarray, start: np.ndarray, penalty: float, steps: int
) -> np.ndarray:
    r"""Descend the lasso objective by the Polak-Ribière conjugate gradient method.

    .. math:: \tfrac12 \|U - X F\|^2 + \lambda \|F\|_1

    The paper names this method. The authors' program, and so :func:`fit`, runs steepest descent.

    Parameters
    ----------
    inputs : ndarray of shape (rows, regulators)
        The design matrix X. No intercept is added.
    outputs : ndarray of shape (rows, targets)
        The responses U.
    start : ndarray of shape (regulators, targets)
        The initial F. Only the penalty changes its component in the null space of X.
    penalty : float
        The L1 coefficient λ.
    steps : int
        The maximum number of iterations.

    Returns
    -------
    ndarray of shape (regulators, targets)
        The weights F.
    """

    def compute_loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        residuals = inputs @ flat.reshape(start.shape) - outputs
        gradient = (inputs.T @ residuals).ravel() + penalty * np.sign(flat)
        return np.vdot(residuals, residuals) / 2 + penalty * np.abs(flat).sum(), gradient

    options = {"maxiter": steps, "gtol": TOLERANCE}
    result = minimize(compute_loss, start.ravel(), method="CG", jac=True, options=options)
    return result.x.reshape(start.shape)


def lars(
    inputs: np.ndarray, outputs: np.ndarray, penalty: float, ridge: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    r"""Solve the lasso or elastic net for each target by least-angle regression (LARS).

    .. math:: \min_w \|u - X w\|^2 + \lambda \|w\|_1 + \lambda_2 \|w\|^2

    Parameters
    ----------
    inputs : ndarray of shape (rows, regulators)
        The design matrix X. No intercept is added. Of tied columns, the first enters the model.
    outputs : ndarray of shape (rows, targets)
        One response u per column.
    penalty : float
        The L1 coefficient λ.
    ridge : float
        The L2 coefficient λ₂.

    Returns
    -------
    shrunk : ndarray of shape (regulators, targets)
        The minimiser.
    refitted : ndarray of shape (regulators, targets)
        The weights on the same support with λ = 0.

    Examples
    --------
    >>> shrunk, refitted = lars(np.eye(2), np.array([[3.0], [0.2]]), penalty=1)
    >>> shrunk.ravel().tolist(), refitted.ravel().tolist()
    ([2.5, 0.0], [3.0, 0.0])
    """
    gram = inputs.T @ inputs + ridge * np.eye(inputs.shape[1])
    batches = np.split(outputs.T @ inputs, range(BATCH_SIZE, outputs.shape[1], BATCH_SIZE))
    shrunk, refitted = np.hstack([_follow_paths(gram, batch, penalty / 2) for batch in batches])
    return shrunk.T, refitted.T


def _follow_paths(gram: np.ndarray, correlation: np.ndarray, alpha_min: float) -> np.ndarray:
    """Decrease each target's ``alpha`` to ``alpha_min``, one active-set change per iteration.

    ``correlation`` is each regulator's inner product with the residual. A regulator enters the
    active set when its correlation reaches ±alpha, and leaves when its weight reaches zero.
    """
    active, redundant = _ActiveSets(gram, len(correlation)), np.zeros(correlation.shape, dtype=bool)
    weights, signs, direction = np.zeros((3, *correlation.shape))
    alpha, targets = np.abs(correlation).max(axis=1), np.arange(len(correlation))
    solutions = np.zeros((2, *correlation.shape))
    for _ in range(100 * len(gram)):
        slope = direction @ gram
        events = _compute_entry_distances(correlation, slope, alpha[:, None])
        events[redundant | (signs != 0)] = np.inf
        shrinking = np.nonzero(direction * signs < -TOLERANCE)
        events[shrinking] = -weights[shrinking] / direction[shrinking]
        distance = events.min(axis=1)
        # Rounding differs between machines, and must not decide a tie.
        regulator = (events <= (distance + TOLERANCE * alpha)[:, None]).argmax(axis=1)
        done = distance >= alpha - alpha_min - TOLERANCE * alpha
        for solution, end in zip(solutions, (alpha_min, 0), strict=True):
            remainder = np.maximum(alpha[done, None] - end, 0)
            solution[targets[done]] = weights[done] + remainder * direction[done]
        if done.all():
            return solutions

        unfinished = np.flatnonzero(~done)
        active.slots, active.inverse = active.slots[unfinished], active.inverse[unfinished]
        targets, regulator = targets[unfinished], regulator[unfinished]
        signs, redundant = signs[unfinished], redundant[unfinished]
        weights = weights[unfinished] + distance[unfinished, None] * direction[unfinished]
        correlation = correlation[unfinished] - distance[unfinished, None] * slope[unfinished]
        alpha = alpha[unfinished] - distance[unfinished]

        changed = np.arange(len(unfinished)), regulator
        leaves = signs[changed] != 0
        collinear = active.update(regulator, leaves)
        redundant[leaves], redundant[changed], weights[changed] = False, collinear, 0
        signs[changed] = np.sign(correlation[changed]) * ~(leaves | collinear)
        direction = active.solve(signs)
    raise InputError("LARS did not converge: the regulators are collinear. Increase penalty.")


def _compute_entry_distances(
    correlation: np.ndarray, slope: np.ndarray, alpha: np.ndarray
) -> np.ndarray:
    """Return the minimum d with correlation − d slope = ±(alpha − d), or infinity if none."""
    with np.errstate(divide="ignore", invalid="ignore"):
        rises, falls = (alpha - correlation) / (1 - slope), (alpha + correlation) / (1 + slope)
    rises[slope > 1 - TOLERANCE], falls[slope < TOLERANCE - 1] = np.inf, np.inf
    return np.minimum(rises, falls)


class _ActiveSets:
    """Each target's active regulators, and the inverse of their Gram matrix.

    The sets are rows of ``slots``. An empty slot points to an extra regulator that is all zeros.
    """

    def __init__(self, gram: np.ndarray, target_count: int) -> None:
        self.gram, self.empty = np.pad(gram, (0, 1)), len(gram)
        self.slots = np.full((target_count, 0), self.empty)
        self.inverse = np.zeros((target_count, 0, 0))

    def update(self, regulator: np.ndarray, leaves: np.ndarray) -> np.ndarray:
        """Add or remove one regulator for each target. Either is a rank-one update.

        Returns a mask of the targets whose regulator was rejected as collinear with the active set.
        """
        joins = ~leaves
        if not (self.slots[joins] == self.empty).any(axis=1).all():
            self.slots = np.pad(self.slots, [(0, 0), (0, 5)], constant_values=self.empty)
            self.inverse = np.pad(self.inverse, [(0, 0), (0, 5), (0, 5)])
        slot = (self.slots == np.where(leaves, regulator, self.empty)[:, None]).argmax(axis=1)
        column = self.gram[regulator[:, None], self.slots] * joins[:, None]
        column[leaves, slot[leaves]] = 1
        update = (self.inverse @ column[..., None])[..., 0]
        pivot = self.gram[regulator, regulator] * joins - np.vecdot(column, update)
        collinear = joins & (pivot < COLLINEARITY_TOLERANCE * self.gram[regulator, regulator])
        joins[collinear], pivot[collinear] = False, np.inf
        update[joins, slot[joins]] = -1
        self.inverse += np.einsum("ti,tj->tij", update, update / pivot[:, None])
        self.slots[joins, slot[joins]] = regulator[joins]
        self.slots[leaves, slot[leaves]] = self.empty
        return collinear

    def solve(self, values: np.ndarray) -> np.ndarray:
        """For each target, x with gram x = values on its active regulators and zero elsewhere."""
        indices = np.arange(len(values))[:, None], self.slots
        padded = np.zeros((len(values), self.empty + 1))
        padded[:, :-1] = values
        padded[indices] = (self.inverse @ padded[indices][..., None])[..., 0]
        return padded[:, :-1]
