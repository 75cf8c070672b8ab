"""From expression to the signals that CDAA compares: profiles, slopes and events."""

import logging

import numpy as np
import pandas as pd

from helpers.errors import InputError, format_truncated_list
from helpers.expression import Expression

log = logging.getLogger(__name__)

MIN_TIME_COUNT = 4
MAX_STEP_COUNT = 300
DECIMALS = 9  # Rounding precision that makes ties independent of floating-point error.


def standardise(expression: Expression, linear: bool = False) -> pd.DataFrame:
    r"""Standardise each gene's time course (the paper's Eq 1).

    .. math:: g(t) = (y(t) - \bar y) / \sigma_y

    Replicates are averaged and missing times are interpolated linearly. Genes that are constant or
    have values at fewer than four times are dropped.

    Parameters
    ----------
    expression : Expression
        One series of log2 values with at least four times.
    linear : bool
        Convert to the linear scale before averaging replicates.

    Returns
    -------
    pandas.DataFrame
        Genes by times, in units of each gene's sample standard deviation (SD).
    """
    means = expression.mean_by_time().dropna(axis=1, how="all")
    if means.shape[1] < MIN_TIME_COUNT:
        raise InputError(
            f"CDAA needs at least {MIN_TIME_COUNT} time points, and there are {means.shape[1]}. "
            "Add time points, or use a method that ignores time, such as partial correlation."
        )
    if linear:
        values = expression.values.sub(expression.values.max(axis=1), axis=0)  # Cannot overflow.
        means = Expression(2**values, expression.samples).mean_by_time()[means.columns]
    usable = (means.count(axis=1) >= MIN_TIME_COUNT) & (means.std(axis=1).round(DECIMALS) > 0)
    if not usable.all():
        log.info("Dropped %d genes that are constant or have too few values.", (~usable).sum())
    means = means[usable]
    if (incomplete := means.isna().any(axis=1)).any():
        means.loc[incomplete] = means[incomplete].T.interpolate("index", limit_direction="both").T
    return means.sub(means.mean(axis=1), axis=0).div(means.std(axis=1), axis=0)


def slopes(profiles: pd.DataFrame) -> pd.DataFrame:
    """Compute finite-difference slopes (Eq 2).

    .. math:: s_k = (g_{k+1} - g_k) / (t_{k+1} - t_k)

    Parameters
    ----------
    profiles : pandas.DataFrame
        Genes by times, as returned by :func:`standardise`.

    Returns
    -------
    pandas.DataFrame
        Genes by intervals, in SD per unit of time.
    """
    times = profiles.columns.to_numpy(dtype=float)
    rates = np.diff(profiles.to_numpy(), axis=1) / np.diff(times)
    return pd.DataFrame(rates, profiles.index, pd.IntervalIndex.from_breaks(times, name="interval"))


def scaled_slopes(profiles: pd.DataFrame) -> pd.DataFrame:
    r"""Divide each gene's slopes by their maximum absolute value (Eq 5).

    .. math:: \tilde s_k = s_k / \max_n |s_n|

    Parameters
    ----------
    profiles : pandas.DataFrame
        Genes by times, as returned by :func:`standardise`.

    Returns
    -------
    pandas.DataFrame
        Genes by intervals, dimensionless, from -1 to 1. A constant gene has zeros.
    """
    rates = slopes(profiles)
    max_slope = np.abs(rates.to_numpy()).max(axis=1, keepdims=True)
    return rates / np.where(max_slope > 0, max_slope, 1)


def events(scaled: pd.DataFrame, threshold: float | None) -> pd.DataFrame:
    """Discretise scaled slopes into events (Eq 8).

    Parameters
    ----------
    scaled : pandas.DataFrame
        Genes by intervals, as returned by :func:`scaled_slopes`.
    threshold : float or None
        Largest absolute value that counts as no change. ``None`` returns ``scaled`` unchanged.

    Returns
    -------
    pandas.DataFrame
        1 above ``threshold``, -1 below ``-threshold`` and otherwise 0, in the shape of ``scaled``.
    """
    if threshold is None:
        return scaled
    return np.sign(scaled).where(scaled.abs().round(DECIMALS) > threshold, 0)


def common_step(times: np.ndarray, span: float) -> float:
    """Find ΔT, the greatest common divisor of the intervals, to within 1% of ΔT.

    Parameters
    ----------
    times : numpy.ndarray
        Increasing times, of shape (time_count,).
    span : float
        Duration that the grid must cover, in the unit of ``times``.

    Returns
    -------
    float
        The step, in the unit of ``times``.

    Raises
    ------
    InputError
        If covering ``span`` would take more than 300 steps.

    Examples
    --------
    >>> common_step(np.array([0, 10, 25, 60]), span=60)
    5.0
    """
    intervals = np.diff(times)
    for divisor in range(1, int(MAX_STEP_COUNT * intervals.min() / span) + 1):
        counts = intervals * divisor / intervals.min()
        if np.abs(counts - counts.round()).max() <= 0.01:
            return float(intervals.sum() / counts.round().sum())
    raise InputError(
        f"The times {format_truncated_list((f'{time:g}' for time in times), 8)} have no common "
        f"step of {span / MAX_STEP_COUNT:.2g} or more. Round them to a coarser grid, "
        f"or in Python pass a step, such as step={span / 20:.2g}."
    )


def get_interval_indices(
    intervals: pd.IntervalIndex, start: float, end: float, step: float
) -> np.ndarray:
    """Eq 6: the index of the interval that contains each step from ``start`` to ``end``."""
    if not (step > 0 and 1 <= (count := round((end - start) / step)) <= MAX_STEP_COUNT):
        raise InputError(f"The step must fit 1 to {MAX_STEP_COUNT} times in {start:g} to {end:g}.")
    midpoints = start + step * (np.arange(count) + 0.5)  # Endpoints are sensitive to rounding.
    return np.searchsorted(intervals.right[:-1], midpoints)
