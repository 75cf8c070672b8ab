"""Quality-control plots of the samples, from the results of ``helpers.quality``."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm

from helpers.expression import Expression
from helpers.plots._style import BLUE, GREY, RED, escape_mathtext

MARKERS = "os^v<>ph*DPX"
MAX_LABELLED_OUTLIERS = 4
LEGEND_BELOW: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.17)}


def sample_components(
    expression: Expression, places: pd.DataFrame, shares: np.ndarray, ax: Axes | None = None
) -> Axes:
    """Plot the samples' first two principal components, marked by series and coloured by time.

    Parameters
    ----------
    expression : Expression
        Supplies each sample's ``time``, and its ``series`` or, without times, its ``group``.
    places : pandas.DataFrame
        Principal component scores, samples by 2, from ``quality.principal_components``.
    shares : numpy.ndarray
        The explained variance ratios of the two components.
    ax : matplotlib.axes.Axes, optional
        By default, the current axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = ax or plt.gca()
    metadata, times = expression.samples, expression.times
    groups = metadata.get("series" if len(times) else "group", pd.Series("all", metadata.index))
    if (groups := groups.fillna("other")).nunique() > len(MARKERS):
        groups = pd.Series("all", metadata.index)
    # Coloured by rank, since times usually are densest at the start.
    norm = BoundaryNorm([step - 0.5 for step in range(max(len(times), 1) + 1)], 256)
    colour_map = plt.cm.ScalarMappable(norm, "viridis")
    time_colours = dict(zip(times, colour_map.to_rgba(np.arange(len(times))), strict=True))
    points = {}
    for marker, (group, rows) in zip(MARKERS, metadata.groupby(groups), strict=False):
        colour = [time_colours.get(time, GREY) for time in rows["time"]] if len(times) else None
        x, y = places.loc[rows.index].T.to_numpy()
        points[group] = ax.scatter(x, y, 24, color=colour, marker=marker, edgecolors="k", lw=0.3)
    if len(points) > 1:
        ax.legend(points.values(), map(escape_mathtext, points), **LEGEND_BELOW, ncols=4)
    if len(times):
        colour_bar = ax.figure.colorbar(colour_map, ax=ax, label=f"Time ({expression.time_unit})")
        ticks = range(0, len(times), 1 + len(times) // 12)
        colour_bar.set_ticks(ticks, labels=[f"{times[tick]:g}" for tick in ticks])
        colour_bar.minorticks_off()
    ax.set(xlabel=f"PC1 ({shares[0]:.0%} of variance)", ylabel=f"PC2 ({shares[1]:.0%} of variance)")
    return ax


def replicate_agreement(distances: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot each sample's distance from its nearest replicate; outliers are red, and four named.

    Parameters
    ----------
    distances : pandas.DataFrame
        From ``quality.replicate_distances``: ``distance`` in log2 units and the outlier flag
        ``odd``, by sample.
    ax : matplotlib.axes.Axes, optional
        By default, the current axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = ax or plt.gca()
    points = distances.assign(x=range(len(distances)))
    outliers = points[points["odd"]].nlargest(MAX_LABELLED_OUTLIERS, "distance")
    unlabelled = points.drop(outliers.index)
    colours = np.where(unlabelled["odd"], RED, BLUE)
    ax.scatter(unlabelled["x"], unlabelled["distance"], 12, color=colours)
    labelled = zip(outliers["x"], outliers["distance"], MARKERS[::-1], strict=False)
    if handles := [ax.scatter(x, y, 36, color=RED, marker=marker) for x, y, marker in labelled]:
        ax.legend(handles, map(escape_mathtext, outliers.index), **LEGEND_BELOW, ncols=2)
    ax.set(xlabel="Samples, by series and time", ylabel="Distance to nearest replicate (log2)")
    ax.set(xticks=[], ylim=(0, 1.1 * points["distance"].max() or 1))
    return ax
