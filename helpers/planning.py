"""Evaluate an experimental design on simulated networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from helpers import baselines, edges, evaluate, kalman, simulate
from helpers._core.progress import track_progress
from helpers.errors import InputError

MAX_HALF_LIVES = 500  # The simulator's cost grows with the time simulated.
FDR = 0.1
TOP_COUNT = 10
RESTART_COUNT = 2


@dataclass(frozen=True)
class Design:
    """An experimental design: several series, each with its own treatment.

    Parameters
    ----------
    times : sequence of float
        The sampling times of every series. Treatments start at the first.
    series : int
        The number of treatments.
    replicates : int
        The number of samples for each series and time.
    treated_until : float
        The time at which the treatments are withdrawn.

    Examples
    --------
    >>> Design([0, 1, 2, 4], series=3, replicates=2).samples
    24
    """

    times: Sequence[float]
    series: int = 1
    replicates: int = 1
    treated_until: float = np.inf

    def __post_init__(self) -> None:
        if len(set(self.times)) < max(len(self.times), 2) or not np.isfinite(self.times).all():
            raise InputError("List two or more finite times, each once; 'replicates' repeats them.")
        counts = (self.series, self.replicates)
        if not all(isinstance(count, int | np.integer) and count > 0 for count in counts):
            raise InputError("'series' and 'replicates' are counts: whole numbers from 1 up.")
        if not self.treated_until > min(self.times):
            raise InputError("'treated_until' must come after the first time.")

    @property
    def samples(self) -> int:
        """The number of samples that the design needs."""
        return len(self.times) * self.series * self.replicates


def try_design(
    design: Design,
    *,
    half_life: float = 1.0,
    networks: int = 10,
    random_state: int = 0,
    **assumptions: Any,
) -> pd.DataFrame:
    """Simulate the experiment on random networks, infer each network, and score it.

    Each Kalman fit is limited to two restarts, since Monte Carlo error averages out over networks.

    Parameters
    ----------
    design : Design
        The experiment.
    half_life : float
        The half-life of a typical transcript, in the unit of the design's times.
    networks : int
        The number of networks.
    random_state : int
        The seed of the first network. A seed gives the same network in any design, so that two
        results can be subtracted row by row.
    **assumptions
        Passed to :func:`helpers.simulate.network_experiment`, such as ``genes`` and ``noise``.

    Returns
    -------
    DataFrame
        One row for each network: the Kalman model's ``aupr``; the true edges in its ``top10``; the
        edges ``called`` at a false discovery rate of 10%, and those that are ``correct``; the AUPR
        of causal regression as a ``baseline``; and that of ``chance``.

    Examples
    --------
    >>> trials = try_design(Design(range(8), series=6), genes=10, networks=2)
    >>> bool((trials["aupr"] > trials["chance"]).all())
    True
    """
    if networks < 1 or not 0 < half_life < np.inf:
        raise InputError("'networks' and 'half_life' must be positive.")
    times, until = np.divide(design.times, half_life), design.treated_until / half_life
    if np.ptp(times) > MAX_HALF_LIVES:
        raise InputError(
            f"The course lasts {np.ptp(times):,.0f} half-lives; the limit is {MAX_HALF_LIVES}. "
            "Give 'half_life' in the same unit as the times."
        )
    layout: dict[str, Any] = {"series": design.series, "replicates": design.replicates}
    rows = {}
    for network in track_progress(range(random_state, random_state + networks), "Networks"):
        expression, gold = simulate.network_experiment(
            times=times, treated_until=until, random_state=network, **layout, **assumptions
        )
        regulators = gold["regulator"].unique()
        model = kalman.fit(expression, regulators, max_restarts=RESTART_COUNT)
        ranked = model.edges(all_pairs=True)
        is_true, called = edges.is_in(ranked, gold[gold["true"]]), ranked["fdr"] <= FDR
        scores = evaluate.score(ranked, gold)
        baseline = baselines.causal_regression(expression, regulators)
        rows[network] = {
            "aupr": scores.aupr,
            "top10": is_true[:TOP_COUNT].sum(),
            "called": called.sum(),
            "correct": is_true[called].sum(),
            "baseline": evaluate.score(baseline, gold).aupr,
            "chance": scores.chance,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("network")


def mean_interval(scores: pd.DataFrame) -> pd.DataFrame:
    r"""Compute each column's mean with its 95% confidence interval.

    .. math:: \bar x \pm t_{n-1}\, s / \sqrt{n}

    Parameters
    ----------
    scores : DataFrame of shape (networks, quantities)
        Missing values are ignored.

    Returns
    -------
    DataFrame of shape (quantities, 3)
        ``mean``, ``low`` and ``high``.

    Examples
    --------
    >>> mean_interval(pd.DataFrame({"aupr": [0.2, 0.3, 0.4]})).round(2)
          mean   low  high
    aupr   0.3  0.05  0.55
    """
    mean, margin = scores.mean(), scores.sem() * stats.t.ppf(0.975, scores.count() - 1)
    return pd.DataFrame({"mean": mean, "low": mean - margin, "high": mean + margin})
