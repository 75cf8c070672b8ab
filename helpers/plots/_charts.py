"""Profiles over time, and scores with their uncertainty."""

from collections.abc import Iterable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from helpers.expression import Expression
from helpers.plots._style import BLUE, GREY, RED

type Names = Mapping[str, str] | pd.Series


def gene_label(gene: str, names: Names | None) -> str:
    """Return a gene's symbol with its id, or the id alone if ``names`` has no symbol.

    >>> [gene_label(gene, {"AT4G25490": "CBF1"}) for gene in ("AT4G25490", "AT5G20885")]
    ['CBF1 (AT4G25490)', 'AT5G20885']
    """
    return f"{names[gene]} ({gene})" if names is not None and gene in names else gene


def profiles(
    expression: Expression,
    genes: Iterable[str],
    names: Names | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot genes against time: replicates as dots, and a line through their means.

    Parameters
    ----------
    expression : Expression
        Log2 values of a single series.
    genes : str or iterable of str
        The gene or genes to plot.
    names : mapping of str to str, optional
        Gene symbols by id, for the legend.
    ax : matplotlib.axes.Axes, optional
        By default, the current axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = ax or plt.gca()
    means = expression.mean_by_time()
    for gene in [genes] if isinstance(genes, str) else genes:
        expression.known(gene)
        (line,) = ax.plot(means.columns, means.loc[gene], label=gene_label(gene, names))
        replicates = expression.values.loc[gene]
        ax.plot(expression.samples["time"], replicates, "o", color=line.get_color(), alpha=0.6)
    ax.set(xlabel=f"Time ({expression.time_unit})", ylabel="Expression (log2)")
    ax.legend()
    return ax


def treated_and_control(
    expression: Expression, gene: str, names: Names, ax: Axes | None = None
) -> Axes:
    """Plot one gene in each series: replicates as dots, and a line through their means.

    Parameters
    ----------
    expression : Expression
        Needs the sample column ``treated``. Treated series are red and controls grey.
    gene : str
        The gene's identifier.
    names : mapping of str to str
        Gene symbols, by identifier.
    ax : Axes, optional
        The current axes by default.

    Returns
    -------
    Axes
    """
    ax = ax or plt.gca()
    for name, series in expression.split().items():
        colour = RED if series.column("treated").any() else GREY
        ax.plot(series.mean_by_time().loc[gene], color=colour, label=name)
        ax.plot(series.samples["time"], series.values.loc[gene], "o", color=colour, ms=3, alpha=0.6)
    ax.set_title(gene_label(gene, names), size=9)
    ax.set_xlabel(f"Time ({expression.time_unit})")
    return ax


def precision_recall(
    curves: Mapping[str, pd.DataFrame], chance: float, ax: Axes | None = None
) -> Axes:
    """Plot precision-recall curves, with a dashed line at chance.

    Parameters
    ----------
    curves : mapping of str to pandas.DataFrame
        Results of ``evaluate.precision_recall``, by legend label.
    chance : float
        The precision of a random ranking: the fraction of candidates that are true.
    ax : matplotlib.axes.Axes, optional
        By default, the current axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = ax or plt.gca()
    for name, curve in curves.items():
        recall, precision = curve["recall"].to_numpy(), curve["precision"].to_numpy()
        ax.step(np.r_[0, recall], np.r_[precision[0], precision], where="pre", label=name)
    ax.axhline(chance, color=GREY, linestyle="--", label="Chance")
    ax.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, None))
    ax.legend()
    return ax


def score_intervals(
    summary: pd.DataFrame,
    chance: float,
    singles: pd.DataFrame | None = None,
    colours: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a mean and its interval for each row, from the top down.

    Parameters
    ----------
    summary : pandas.DataFrame
        Columns ``mean``, ``low`` and ``high``; the index gives the labels.
    chance : float
        The score of a random ranking, drawn as a dashed line.
    singles : pandas.DataFrame, optional
        The per-network scores behind each mean, in a column named after its row of ``summary``.
    colours : mapping of str to str, optional
        A colour for each row's label; blue by default.
    ax : matplotlib.axes.Axes, optional
        By default, the current axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = ax or plt.gca()
    ax.axvline(chance, color=GREY, linestyle="--", linewidth=1)
    for row_index, (name, row) in enumerate(summary.iterrows()):
        colour = (colours or {}).get(name, BLUE)
        if singles is not None:
            ax.plot(singles[name], [row_index] * len(singles), "|", color=colour, alpha=0.6, ms=9)
        ax.plot([row["low"], row["high"]], [row_index, row_index], color=colour, linewidth=2)
        ax.plot(row["mean"], row_index, "o", color=colour, markersize=6)
    ax.set_yticks(range(len(summary)), summary.index)
    ax.set_ylim(len(summary) - 0.4, -0.6)
    return ax


def score_bands(
    summaries: Mapping[str, pd.DataFrame], chance: float, ax: Axes | None = None
) -> Axes:
    """Plot each table's mean AUPR and interval against its index, on a log2 axis.

    Parameters
    ----------
    summaries : mapping of str to pandas.DataFrame
        Tables with the columns ``mean``, ``low`` and ``high``, by legend label.
    chance : float
        The AUPR of a random ranking, drawn as a dashed line.
    ax : matplotlib.axes.Axes, optional
        By default, the current axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = ax or plt.gca()
    for name, summary in summaries.items():
        (line,) = ax.plot(summary["mean"], "o-", label=name)
        band = summary.index, summary["low"], summary["high"]
        ax.fill_between(*band, color=line.get_color(), alpha=0.15, linewidth=0)
    ax.axhline(chance, color=GREY, linestyle="--", linewidth=1, label="Chance")
    ticks = sorted({x for summary in summaries.values() for x in summary.index})
    ax.set_xscale("log", base=2)
    ax.set_xticks(ticks, [f"{x:g}" for x in ticks])
    ax.minorticks_off()
    ax.set(ylabel="AUPR", ylim=(0, None))
    ax.legend()
    return ax
