"""Expression data without any edge, for testing error rates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit
lazy from scipy.signal import lfilter

from helpers.errors import InputError
from helpers.expression import Expression

BURN_IN_STEPS = 50
EDGE_FREE_CASES = ("impulses", "fixed shape", "rhythm", "harvest offset", "noisy sample")


def independent_genes(
    genes: int = 40,
    times: int = 21,
    *,
    series: int = 5,
    smoothness: float = 0.8,
    noise: float = 0.1,
    random_state: int = 0,
) -> Expression:
    """Simulate hourly courses of independent autoregressive genes, each of standard deviation 1.

    Parameters
    ----------
    genes, times, series : int
        The numbers of genes, of times in a series, and of series.
    smoothness : float
        The lag-1 autocorrelation of the random force that drives each gene. The gene itself keeps
        60% to 95% of its level from hour to hour.
    noise : float
        The standard deviation of the measurement error.
    random_state : int
        The seed.

    Returns
    -------
    Expression
        One sample for each series and time.

    Examples
    --------
    >>> independent_genes(3, 8, series=2)
    Expression(3 genes, 16 samples, 2 series, 8 times)
    """
    rng = np.random.default_rng(random_state)
    forces = lfilter([1], [1, -smoothness], rng.normal(size=(genes, series, BURN_IN_STEPS + times)))
    courses = [lfilter([1], [1, -rng.uniform(0.6, 0.95)], force) for force in forces]
    values = np.array(courses)[..., BURN_IN_STEPS:].reshape(genes, -1)
    values = values / values.std(axis=1, keepdims=True) + rng.normal(0, noise, values.shape)
    return _build_expression(values, series, time=range(times))


def edge_free(
    case: str = "impulses",
    *,
    genes: int = 100,
    series: int = 6,
    times: Sequence[float] = (0, 0.5, 1, 2, 4, 8, 12, 24),
    replicates: int = 3,
    doses: Sequence[float] | None = None,
    noise: float = 0.25,
    random_state: int = 0,
) -> Expression:
    """Simulate genes that resemble each other although none regulates another.

    Parameters
    ----------
    case : str
        ``"impulses"``: in each series, each gene has its own sigmoid rise and partial fall, of
        random sign, onset and size. ``"fixed shape"``: only the size differs between series.
        ``"rhythm"``: a 24 h cycle with a phase per gene. ``"harvest offset"``: impulses, plus an
        offset per series and time that all genes share. ``"noisy sample"``: impulses, with eight
        times the noise in one sample.
    genes, series, replicates : int
        The numbers of genes, of series, and of samples for each series and time.
    times : sequence of float
        The sampling times in hours, from 0.
    doses : sequence of float, optional
        One for each series. All genes respond in proportion to it, so 0 is an unlabelled control.
    noise : float
        The standard deviation of the measurement error, in log2 units.
    random_state : int
        The seed.

    Returns
    -------
    Expression
        Log2 values around 8.

    Examples
    --------
    >>> edge_free("rhythm", series=2)
    Expression(100 genes, 48 samples, 2 series, 8 times)
    """
    if case not in EDGE_FREE_CASES:
        raise InputError(f"case must be one of {EDGE_FREE_CASES}, not {case!r}.")
    rng, hours = np.random.default_rng(random_state), np.asarray(times, dtype=float)
    shape_count = 1 if case in ("fixed shape", "rhythm") else series
    phase, duration, fall, direction = rng.random((4, genes, shape_count, 1))
    onset = np.interp(0.1 + 0.6 * phase, np.linspace(0, 1, len(hours)), hours)
    rise = expit(6 * (hours / onset - 1))
    decline = expit(6 * (hours / (onset * (2 + 2 * duration)) - 1))
    shapes = np.sign(direction - 0.5) * (rise - fall * decline)
    if case == "rhythm":
        shapes = np.cos(2 * np.pi * (hours / 24 - phase)) / 2
    if doses is not None:
        if len(doses) != series or np.mean(doses) <= 0:
            raise InputError(f"doses must be {series} values with a positive mean, not {doses}.")
        shapes = shapes * np.reshape(doses, (-1, 1)) / np.mean(doses)
    means = 8 + rng.uniform(0.5, 3, (genes, series, 1)) * shapes
    if case == "harvest offset":
        means += rng.normal(0, 0.5, means.shape[1:])
    values = means.reshape(genes, -1).repeat(replicates, axis=1)
    errors = rng.normal(0, noise, values.shape)
    if case == "noisy sample":
        errors[:, rng.integers(values.shape[1])] *= 8
    design = {"time": times, "replicate": range(1, replicates + 1)}
    return _build_expression(values + errors, series, **design)


def _build_expression(values: np.ndarray, series_count: int, **levels: Sequence) -> Expression:
    design = {"series": [f"s{number + 1}" for number in range(series_count)], **levels}
    metadata = pd.MultiIndex.from_product(design.values(), names=design).to_frame(index=False)
    return Expression(pd.DataFrame(values).rename(index=lambda row: f"G{row + 1:03}"), metadata)
