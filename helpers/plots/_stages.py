"""The CDAA paper's figures of stages and of their validation by qPCR."""

from collections.abc import Collection, Iterable

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from helpers.plots._style import GREEN, GREY, SIGN_COLOURS
lazy from helpers.cdaa import Clusters


def interval_counts(
    counts: pd.Series, chance: pd.Series | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the number of genes that peak in each interval, for times in hours.

    Parameters
    ----------
    counts : pandas.Series
        The result of ``cdaa.peak_counts``.
    chance : pandas.Series, optional
        The result of ``cdaa.chance_counts``, drawn as a second set of bars.
    ax : matplotlib.axes.Axes, optional
        Defaults to the current axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = ax or plt.gca()
    table = pd.DataFrame({"Measured": counts, "Permuted in time": chance}).dropna(axis=1)
    table.index = [f"{span.left:g}–{span.right:g}" for span in counts.index]
    table.plot.bar(ax=ax, width=0.8, rot=0, color=[GREEN, "#BBBBBB"], legend=chance is not None)
    for bars in ax.containers:
        ax.bar_label(bars, fmt="{:,.0f}", size=8)  # type: ignore[arg-type]
    ax.minorticks_off()  # pandas adds them to shared axes.
    ax.set(xlabel="Interval of steepest change (h)", ylabel="Genes")
    return ax


def stage_clusters(
    clusters: Clusters, factors: Collection[str], axes: Iterable[Axes], prefix: str = ""
) -> None:
    """Draw each cluster's profiles and centroid, for times in hours.

    Parameters
    ----------
    clusters : cdaa.Clusters
        One k-means result.
    factors : collection of str
        Transcription factors, counted in each title.
    axes : iterable of matplotlib.axes.Axes
        One per cluster.
    prefix : str
        Text before each cluster's number.
    """
    for ax, (number, centroid) in zip(axes, clusters.centroids.iterrows(), strict=False):
        members = clusters.centred[clusters.labels == number]
        active = number in clusters.active
        lines = [np.column_stack([members.columns, row]) for row in members.to_numpy()]
        ax.add_collection(LineCollection(lines, color=GREEN if active else GREY, alpha=0.1, lw=0.5))
        ax.plot(centroid, "ko-")
        sizes = f"{len(members):,} genes, {members.index.isin(factors).sum()} TFs"
        ax.set_title(f"{prefix}{number}: {'active' if active else 'inactive'}\n{sizes}", size=10)
        ax.set(xlabel="Time (h)", ylabel="Centred expression (SD)")
        ax.label_outer()


def qpcr_bars(results: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw fold changes against the wild type, with standard errors and a star for p < 0.05.

    Significant increases are red, significant decreases blue, and the rest grey.

    Parameters
    ----------
    results : pandas.DataFrame
        The result of ``qpcr.relative_expression``.
    ax : matplotlib.axes.Axes, optional
        Defaults to the current axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = ax or plt.gca()
    fold = results["fold"]
    errors = [fold - results["low"], results["high"] - fold]
    direction = np.sign(fold - 1) * (results["p"] < 0.05)
    bars = ax.bar(range(len(fold)), fold, yerr=errors, color=direction.map(SIGN_COLOURS), capsize=2)
    ax.bar_label(bars, np.where(direction, "*", ""), size=12)
    ax.axhline(1, color=GREY, linestyle="--", linewidth=1)
    ax.set_xticks(range(len(fold)), fold.index, rotation=45, ha="right", size=9)
    ax.set_ylabel("Mutant / wild type")
    ax.margins(y=0.15)
    return ax
