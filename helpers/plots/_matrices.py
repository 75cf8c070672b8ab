"""Heat maps of labelled matrices."""

from collections.abc import Iterable, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
lazy import seaborn as sns

from helpers.plots._charts import Names, gene_label
lazy from helpers.cdaa import Tables

MAX_ROW_LABELS = 45


def heatmap(
    table: pd.DataFrame, label: str, limit: float | None = None, ax: Axes | None = None
) -> Axes:
    """Draw signed values as a heat map, red above zero and blue below.

    Parameters
    ----------
    table : pandas.DataFrame
        The values. Cell (i, j) is centred at x = j + 0.5, y = i + 0.5. Up to 45 rows are labelled.
    label : str
        The label of the colour bar.
    limit : float, optional
        The absolute value at which the colours saturate; by default, the largest.
    ax : matplotlib.axes.Axes, optional
        By default, the current axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    limit = limit or float(np.nanmax(table.abs())) or 1
    has_row_labels = len(table) <= MAX_ROW_LABELS
    ticks = [f"{name:g}" if isinstance(name, float) else str(name) for name in table.columns]
    style = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit, "cbar_kws": {"label": label}}
    ax = sns.heatmap(table, xticklabels=ticks, yticklabels=has_row_labels, ax=ax, **style)
    ax.set(xlabel="", ylabel="")
    ax.tick_params("y", labelrotation=0)
    return ax


def overlap_matrix(shared: pd.DataFrame, p: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw list sizes on the diagonal, intersection sizes above it and shaded p-values below it.

    Parameters
    ----------
    shared, p : DataFrame, lists by lists
        From :func:`helpers.overlap.randomisation_test`.
    ax : Axes, optional
        The current axes by default.

    Returns
    -------
    Axes
    """
    is_lower = np.tri(len(p), k=-1, dtype=bool)
    p_labels = p.map(lambda value: "<.001" if value < 0.001 else f"{value:.3f}".removeprefix("0"))
    labels = p_labels.where(is_lower, shared.astype(str))
    options = {"cmap": "Purples", "vmin": 0, "vmax": 3.5, "cbar": False, "annot_kws": {"size": 9}}
    ax = sns.heatmap(-np.log10(p.where(is_lower, 1)), annot=labels, fmt="", ax=ax, **options)
    plt.setp(ax.texts[:: len(p) + 1], weight="bold")
    ax.tick_params(length=0, labelsize=9, rotation=0)
    return ax


def influence_matrix(
    weights: pd.DataFrame, names: Names, highlight: Iterable[str] = (), ax: Axes | None = None
) -> Axes:
    """Draw weights as Krouk et al. (2010) do, with one row per target.

    Parameters
    ----------
    weights : DataFrame, regulators by targets
        Positive weights are red and negative weights blue.
    names : mapping of str to str
        Gene symbols, by identifier.
    highlight : str or iterable of str
        Genes whose row and column are outlined.
    ax : Axes, optional
        The current axes by default.

    Returns
    -------
    Axes
    """
    table, limit = weights.T.rename(index=names, columns=names), weights.abs().max(axis=None)
    colour_bar = {"label": "Mean weight", "location": "top", "shrink": 0.4, "pad": 0.01}
    options = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit, "cbar_kws": colour_bar}
    ax = sns.heatmap(table, xticklabels=1, yticklabels=1, linewidths=0.4, ax=ax, **options)
    genes = [highlight] if isinstance(highlight, str) else list(highlight)
    for draw_span, index in ((ax.axvspan, weights.index), (ax.axhspan, weights.columns)):
        for position in np.flatnonzero(index.isin(genes)).tolist():
            draw_span(position, position + 1, fill=False, linewidth=0.8, edgecolor="black")
    ax.tick_params(length=0, labelsize=8)
    ax.set(xlabel="Regulator", ylabel="Target")
    return ax


def dissimilarity_tables(
    tables: Tables, target: str, regulators: Sequence[str], names: Names, axes: Iterable[Axes]
) -> None:
    """Draw one target's dissimilarity tables as heat maps, for times in hours.

    Each row's minimum is boxed, and "i" marks a value from the inverted table.

    Parameters
    ----------
    tables : cdaa.Tables
        The dissimilarities.
    target : str
        The target gene.
    regulators : str or sequence of str
        The rows to draw.
    names : mapping of str to str
        Gene symbols by identifier.
    axes : iterable of matplotlib.axes.Axes
        One per threshold.
    """
    axes, genes = list(axes), np.atleast_1d(regulators)
    palette = sns.blend_palette(["#4DBB9D", "white"], as_cmap=True)  # Light enough for black text.
    for ax, threshold in zip(axes, tables.thresholds, strict=True):
        direct, inverted = (table.loc[genes] for table in tables.both(target, threshold))
        minimum = np.minimum(direct, inverted)
        text = minimum.map(lambda d: f"{d:.2f}".lstrip("0")) + np.where(inverted < direct, "i", "")
        style = {"annot": text, "fmt": "", "annot_kws": {"size": 8.5, "color": "k"}}
        sns.heatmap(minimum, vmin=0, vmax=1, cmap=palette, cbar=False, ax=ax, **style)
        for row, column in enumerate(minimum.to_numpy().argmin(axis=1)):
            ax.add_patch(plt.Rectangle((column, row), 1, 1, fill=False, lw=1.8, clip_on=False))
        ax.set_xticks(np.arange(len(tables.delays)) + 0.5, [f"{d:g}" for d in tables.delays])
        ax.set_yticks(np.arange(len(genes)) + 0.5, [gene_label(g, names) for g in genes], size=8.5)
        title = "No threshold" if threshold is None else f"Threshold {threshold:g}"
        ax.set(xlabel="Delay (h)", ylabel="", title=title)
        ax.label_outer(remove_inner_ticks=True)
    plt.colorbar(ax.collections[0], ax=axes, label="Dissimilarity", location="bottom", aspect=45)
