"""Split a time course into stages, and assign each gene to the stage of its first change."""

import logging
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special
from sklearn.cluster import KMeans

from helpers.cdaa._changes import DECIMALS, slopes
from helpers.errors import InputError, format_truncated_list

log = logging.getLogger(__name__)

type BoundaryRule = Literal["noise-aware", "paper"]
STAGES = ("Initiation", "Primary Response", "Secondary Response")
NULL_PROFILE_COUNT = 100_000
# Ranges of a centroid, in standard deviations. A gene's whole response spans about 2 or more.
MIN_ACTIVE_RANGE, MIN_FLATTEST_CLUSTER_RANGE = 0.5, 1.5


@dataclass(frozen=True, eq=False)
class Clusters:
    """The result of one k-means run in :func:`assign_stages`.

    Attributes
    ----------
    centred : pandas.DataFrame
        The clustered profiles, genes by times, each with mean 0, in SD.
    labels : pandas.Series
        Each gene's cluster. Clusters are numbered from 1 by decreasing range of the centroid.
    centroids : pandas.DataFrame
        Clusters by times, in SD.
    active : pandas.Index
        The clusters whose genes are assigned to the stage.
    """

    centred: pd.DataFrame
    labels: pd.Series
    centroids: pd.DataFrame
    active: pd.Index


@dataclass(frozen=True, eq=False)
class Stages:
    """The result of :func:`assign_stages`.

    Attributes
    ----------
    stage : pandas.Series
        Each gene's stage: "Initiation", "Primary Response" or "Secondary Response".
    borders : tuple of float
        The first time, followed by the end time of each stage.
    rounds : tuple of Clusters
        The k-means result of each stage but the last.
    """

    stage: pd.Series
    borders: tuple[float, ...]
    rounds: tuple[Clusters, ...]

    def genes(self, stage: str) -> pd.Index:
        """Get the genes of one stage.

        Parameters
        ----------
        stage : str
            The stage's name.

        Returns
        -------
        pandas.Index
        """
        return self.stage.index[self.stage == stage]

    @property
    def windows(self) -> dict[str, tuple[float, ...]]:
        """The ``window`` argument of :func:`dissimilarities` for each stage but the last."""
        return {STAGES[k]: self.borders[k : k + 3] for k in range(len(self.borders) - 2)}


def peak_counts(profiles: pd.DataFrame, signed: bool = False) -> pd.Series:
    """Count the genes whose maximum absolute slope is in each interval.

    Parameters
    ----------
    profiles : pandas.DataFrame
        Genes by times, as returned by :func:`standardise`.
    signed : bool
        Use the maximum signed slope, as the paper's formula does. This ignores decreases.

    Returns
    -------
    pandas.Series
        Gene counts, indexed by interval. A tie goes to the earlier interval.
    """
    rates = slopes(profiles)
    magnitude = rates.to_numpy() if signed else np.abs(rates.to_numpy())
    # Scaling by the duration makes the rounding independent of the time unit.
    peaks = (magnitude * np.ptp(profiles.columns)).round(DECIMALS).argmax(axis=1)
    return pd.Series(np.bincount(peaks, minlength=rates.shape[1]), rates.columns, name="genes")


def chance_counts(profiles: pd.DataFrame, random_state: int = 0) -> pd.Series:
    """Estimate the expected :func:`peak_counts` when each gene's values are permuted in time.

    Parameters
    ----------
    profiles : pandas.DataFrame
        Genes by times, as returned by :func:`standardise`.
    random_state : int
        Seed of the permutations.

    Returns
    -------
    pandas.Series
        Mean gene counts, indexed by interval, from at least 100,000 permuted profiles.
    """
    permutation_count = 1 + NULL_PROFILE_COUNT // len(profiles)
    repeated = np.tile(profiles.sort_index(), (permutation_count, 1))
    shuffled = np.random.default_rng(random_state).permuted(repeated, axis=1)
    return peak_counts(pd.DataFrame(shuffled, columns=profiles.columns)) / permutation_count


def find_boundary(
    profiles: pd.DataFrame, rule: BoundaryRule = "noise-aware", random_state: int = 0
) -> float:
    """Find the Initiation-Response boundary: the start of the interval in which most genes peak.

    A warning is logged if the count is not significant (binomial test, Bonferroni-adjusted, 5%).

    Parameters
    ----------
    profiles : pandas.DataFrame
        Genes by times, as returned by :func:`standardise`.
    rule : {"noise-aware", "paper"}
        "paper" maximises :func:`peak_counts`, which noise biases towards short intervals.
        "noise-aware" first subtracts :func:`chance_counts`.
    random_state : int
        Seed of the permutations.

    Returns
    -------
    float
        One of the sampled times.

    Raises
    ------
    InputError
        If the maximum is in the first interval, which leaves no Initiation stage.
    """
    if rule not in ("noise-aware", "paper"):
        raise InputError(f"The rule is 'noise-aware' or 'paper', not {rule!r}.")
    counts, null_counts = peak_counts(profiles), chance_counts(profiles, random_state)
    peak = (counts if rule == "paper" else counts - null_counts).idxmax()
    if peak == counts.index[0]:
        raise InputError(
            f"Most genes peak in the first interval, {peak.left:g} to {peak.right:g}, which "
            "leaves no Initiation stage before it. Sample earlier, use another method, or in "
            "Python choose a boundary from what is known of the response."
        )
    p_value = special.bdtrc(counts[peak] - 1, len(profiles), null_counts[peak] / len(profiles))
    if p_value * len(counts) > 0.05:
        log.warning("The boundary at %g is doubtful: noise could make such a peak.", peak.left)
    return float(peak.left)


def assign_stages(
    profiles: pd.DataFrame,
    boundary: float,
    primary_end: float | None = None,
    clusters: int = 4,
    random_state: int = 0,
) -> Stages:
    """Assign genes to stages by k-means on a growing time window (Eq 3 and 4).

    Profiles are centred and clustered up to ``boundary``; genes of inactive clusters are then
    clustered up to ``primary_end``. A cluster is inactive if its centroid's range is under 0.5 SD,
    or under 1.5 SD for the cluster with the smallest range.

    Parameters
    ----------
    profiles : pandas.DataFrame
        Genes by times, as returned by :func:`standardise`.
    boundary : float
        End of the Initiation stage: a sampled time other than the first and last.
    primary_end : float, optional
        End of the Primary Response. Defaults to the first time that makes it as long as the
        Initiation stage.
    clusters : int
        Number of clusters in each run.
    random_state : int
        Seed of the k-means initialisation.

    Returns
    -------
    Stages
    """
    times = profiles.columns
    if boundary not in times[1:-1]:
        valid = format_truncated_list(times[1:-1], 20)
        raise InputError(f"The boundary must be one of the times {valid}, not {boundary}.")
    later = times[times > boundary]
    if primary_end is None:
        long_enough = later - boundary >= 0.99 * (boundary - times[0])
        primary_end = min(later[long_enough], default=later[-1])
    if primary_end not in later:
        valid = format_truncated_list(later, 20)
        raise InputError(f"The Primary Response must end at one of {valid}, not {primary_end}.")
    borders = tuple(sorted({float(time) for time in (times[0], boundary, primary_end, times[-1])}))
    stage = pd.Series(STAGES[len(borders) - 2], profiles.index, name="stage")
    rounds, unassigned = [], profiles.sort_index()  # Seeded k-means depends on the row order.
    for name, end in zip(STAGES, borders[1:-1], strict=False):
        if unassigned.empty:
            break
        rounds.append(result := _cluster_profiles(unassigned.loc[:, :end], clusters, random_state))
        is_active = result.labels.isin(result.active)
        stage[unassigned.index[is_active]] = name
        unassigned = unassigned[~is_active]
    return Stages(stage, borders, tuple(rounds))


def _cluster_profiles(profiles: pd.DataFrame, clusters: int, random_state: int) -> Clusters:
    centred = profiles.sub(profiles.mean(axis=1), axis=0)
    distinct_count = len(centred.round(6).drop_duplicates())
    model = KMeans(min(clusters, distinct_count), n_init=10, random_state=random_state)
    model.fit(centred.values)
    ranges = np.ptp(model.cluster_centers_, axis=1)
    order = np.argsort(-ranges, kind="stable")
    numbers = pd.RangeIndex(1, len(order) + 1, name="cluster")
    min_ranges = np.where(numbers == numbers[-1], MIN_FLATTEST_CLUSTER_RANGE, MIN_ACTIVE_RANGE)
    return Clusters(
        centred=centred,
        labels=pd.Series(numbers[np.argsort(order)[model.labels_]], centred.index, name="cluster"),
        centroids=pd.DataFrame(model.cluster_centers_[order], numbers, centred.columns),
        active=numbers[ranges[order] >= min_ranges],
    )
