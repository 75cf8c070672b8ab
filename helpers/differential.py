"""Differential expression: find the genes that respond in a replicated experiment."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from scipy import stats

from helpers._core.contrasts import build_contrasts
from helpers._core.linear_model import compute_moderated_f, summarize_tests
from helpers.errors import InputError
from helpers.expression import Expression

log = logging.getLogger(__name__)

TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Responses:
    """The responses of genes, or of regulators' activities, to a treatment.

    Attributes
    ----------
    table : DataFrame
        One row for each gene or regulator, best first. Filter it on ``fdr``.
    changes : DataFrame of shape (rows, comparisons)
        Log2 fold changes of genes, or signed scores of regulators, with columns labelled by
        series and time. An untimed experiment has the one time 0.
    profiles : Expression
        The value of each row in each sample: log2 expression, or activity.
    controls : dict
        Each compared series' control series, or ``None`` if it is compared with its first time.
    """

    table: pd.DataFrame
    changes: pd.DataFrame
    profiles: Expression
    controls: dict[str, str | None]


def find_responses(expression: Expression) -> Responses:
    r"""Test each gene for a response at any time, with limma's moderated *F* statistic.

    The model has a mean for each series and time, plus an effect for each batch. Its null
    hypothesis is that each treated series equals its control at every time that they share.

    .. math:: F = \frac{(\mathrm{RSS}_0 - \mathrm{RSS}) / k}{\tilde s^2}, \qquad
              \tilde s^2 = \frac{d_0 s_0^2 + \mathrm{RSS}}{d_0 + d}

    for :math:`k` comparisons and :math:`d` residual degrees of freedom. The prior variance
    :math:`s_0^2` and its degrees of freedom :math:`d_0` are fitted to all genes. For counts and
    linear values, :math:`s_0^2` follows a trend over the gene's mean.

    Parameters
    ----------
    expression : Expression
        A treated series' control is the untreated series with the closest name and ``group``. A
        series without one is compared with its own first time. Without times and ``treated``,
        the first series by name is the control. A sample that several series share counts once.
        Missing values are omitted, gene by gene.

    Returns
    -------
    Responses
        Its table has the columns ``gene``, ``F``, ``p``, ``fdr`` (Benjamini-Hochberg); the
        ``direction``, ``log2_fold_change``, ``series`` and ``peak_time`` of the largest change;
        ``onset``; and ``log2fc_<series>_<time>`` for each comparison. The onset is the first time
        whose moderated *t* passes 0.05 after Bonferroni's correction for the comparisons, or
        else that of the largest *t*; it is NaN where ``p`` is above 0.05. Without replicates,
        ``p`` and ``fdr`` are 1 and genes are ranked by fold change.

    Examples
    --------
    >>> rows = {"up": [5.0, 5.1, 8.0, 8.1], "clock": [7.0, 7.2, 7.1, 7.0]}
    >>> sample_metadata = pd.DataFrame({"time": 6, "treated": [0, 0, 1, 1]})
    >>> table = find_responses(Expression(pd.DataFrame(rows).T, sample_metadata)).table
    >>> table.loc[table["fdr"] < 0.05, ["gene", "log2_fold_change"]].round(1)
      gene  log2_fold_change
    0   up               3.0
    """
    expression, contrasts = build_contrasts(expression)
    trend = expression.scale in ("counts", "linear")
    tests, changes, _ = compute_moderated_f(expression.values, expression.samples, contrasts, trend)
    table = summarize_tests(tests, changes).rename(columns={"peak": "log2_fold_change"})
    names = [f"log2fc_{series}_{time:g}" for series, time in changes.columns]
    table = table.join(changes.set_axis(names, axis=1)).reset_index()
    controls = {series: control or None for (series, _), control in contrasts["control"].items()}
    return Responses(table, changes, expression, controls)


def fold_changes(expression: Expression) -> pd.DataFrame:
    """Compute log2 fold changes against the earliest time.

    Parameters
    ----------
    expression : Expression
        One series.

    Returns
    -------
    DataFrame of shape (genes, times)
        Differences of replicate means. The first column is 0.
    """
    means = expression.mean_by_time()
    return means.sub(means.iloc[:, 0], axis=0)


def anova(expression: Expression) -> pd.DataFrame:
    r"""Test each gene with a one-way analysis of variance over times.

    .. math:: F = \frac{\sum_k n_k (\bar y_k - \bar y)^2 / (K - 1)}
                       {\sum_k \sum_r (y_{kr} - \bar y_k)^2 / (n - K)}

    for :math:`n` values at :math:`K` times.

    Parameters
    ----------
    expression : Expression
        One series with replicates. Missing values are omitted, gene by gene.

    Returns
    -------
    DataFrame indexed by gene
        ``F``, ``p`` and the Benjamini-Hochberg ``q``. A gene whose replicates never differ has no
        variance estimate: it gets ``F`` = 0 and ``p`` = ``q`` = 1, and is not counted in ``q``.
    """
    means = expression.mean_by_time()
    times = expression.samples["time"]
    if times.nunique() in (1, times.count()):
        raise InputError(
            "Testing for a response needs at least two times, and replicates of at least one. "
            "Without replicates, filter by fold change alone."
        )
    replicates = expression.values.T.groupby(times)
    is_changing = means.var(axis=1) > TOLERANCE**2
    is_testable = (replicates.var().max() > TOLERANCE**2) & (means.count(axis=1) > 1)
    if untested_count := (is_changing & ~is_testable).sum():
        log.warning("%d genes change but are left untested: no replicates differ.", untested_count)
    # Genes with equal replicate counts share one call: nan_policy="omit" would loop over genes.
    groups = [np.sort(group.to_numpy(), axis=0) for _, group in replicates]
    counts = replicates.count().to_numpy().T
    results = np.full((len(counts), 2), np.nan)
    for pattern in np.unique(counts[is_testable], axis=0):
        rows = is_testable.to_numpy() & (counts == pattern).all(axis=1)
        samples = [group[:n, rows] for group, n in zip(groups, pattern, strict=True) if n]
        results[rows] = np.transpose(stats.f_oneway(*samples))
    table = pd.DataFrame(results, expression.genes, ["F", "p"])[is_testable]
    table["q"] = stats.false_discovery_control(table["p"])
    return table.reindex(expression.genes).fillna({"F": 0, "p": 1, "q": 1})


def responsive(expression: Expression, fold: float = 2, q: float = 0.01) -> pd.Index:
    """Select the genes with both a large change from the earliest time and a small *q*-value.

    Parameters
    ----------
    expression : Expression
        One series with replicates.
    fold : float
        Minimum fold change, up or down, as a ratio: 2 is a doubling or a halving.
    q : float
        The *q*-value of :func:`anova` must be below this.

    Returns
    -------
    Index
        The selected genes, sorted.

    Examples
    --------
    >>> rows = {"up": [5.0, 5.1, 8.0, 8.1], "noisy": [3.0, 7.0, 5.0, 9.0]}
    >>> sample_metadata = pd.DataFrame({"time": [0, 0, 3, 3]})
    >>> list(responsive(Expression(pd.DataFrame(rows).T, sample_metadata)))
    ['up']
    """
    if not (fold >= 1 and 0 < q <= 1):
        raise InputError(f"fold must be a ratio of 1 or more and q in (0, 1], not {fold} and {q}.")
    is_large = fold_changes(expression).abs().max(axis=1) >= np.log2(fold) - TOLERANCE
    return expression.genes[is_large & (anova(expression)["q"] < q)]
