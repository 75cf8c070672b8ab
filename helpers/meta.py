r"""Co-expression that recurs from tissue to tissue (Srivastava et al. 2010).

In each group of :math:`n` samples, a pair's correlation :math:`r` gets the right-tailed p-value of
:math:`t = r \sqrt{(n - 2) / (1 - r^2)}`. The pair's ``level`` counts the groups with
:math:`p < 0.01`, and its ``chi2`` is Fisher's :math:`-2 \sum \ln p`. Pairs rank by level and then
by :math:`\chi^2`, which the score :math:`\text{level} + \chi^2 / (\chi^2 + 100)` puts in one
number. A one-tailed test finds activation only.

It searches up to 1,500 million pairs, and lists 20 million or tabulates 100 million.
"""

import functools
import logging
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special
from threadpoolctl import ThreadpoolController

from helpers import edges, kinetics
from helpers._core import limits, ranking
from helpers._core.correlation import normalize_rows
from helpers._core.decoys import DecoyPlan
from helpers._core.fdr import (
    call_edges,
    check_fdr,
    choose_set_count,
    compute_q_values,
    count_redundant_edges,
)
from helpers.errors import InputError, format_truncated_list
from helpers.expression import Expression

ALPHA = 0.01
MIN_GROUP_SIZE = 4
LEVEL_FRACTION = 8 / 9  # The paper's main network asks for eight groups of nine.
CHI2_SCALE = 100
DECOY_BUDGET = 20_000  # Pairs, or values, in all sets of decoys.
MAX_Z, CELLS_PER_Z = 8, 128  # The spline of ln p, over z = artanh(r).

log = logging.getLogger(__name__)


def infer(
    expression: Expression,
    regulators: Iterable[str] | None = None,
    *,
    all_pairs: bool = False,
    by: str = "group",
    fdr: float | None = 0.1,
    random_state: int = 0,
) -> pd.DataFrame:
    """Call the pairs whose co-expression recurs across groups of samples.

    Replicates in time are averaged. No one delay suits all genes and organisms, so where there are
    time series a pair is tested both as measured and with :func:`helpers.kinetics.shift`, and keeps
    the better result.

    Co-expression cannot choose among regulators that resemble each other, nor a direction. So an
    edge counts towards ``fdr`` as false if a better one has the same target or is its reverse.

    Parameters
    ----------
    expression : Expression
        At least 2 groups of 4 or more conditions.
    regulators : iterable of str, optional
        The genes that may regulate; by default all.
    all_pairs : bool
        List every pair, whatever the cut-off.
    by : str
        The column of the sample sheet that holds the groups.
    fdr : float or None
        The false discovery rate of the list, estimated with decoy regulators. ``None`` selects the
        paper's cut-off: significance in about eight groups of nine.
    random_state : int
        The seed of the decoys.

    Returns
    -------
    DataFrame
        The edge table, with ``level`` (the number of significant groups), ``chi2`` and ``shifted``.
        ``fdr`` is the q-value, which is 1 where the design allows no valid null. With ``fdr=None``
        it is that of Fisher's test, which takes the samples to be independent.

    Examples
    --------
    >>> values = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 30)), ["TF", "on", "off"])
    >>> values.loc["on"] += 3 * values.loc["TF"]
    >>> sheet = pd.DataFrame({"group": ["root", "leaf", "seed"] * 10})
    >>> table = infer(Expression(values, sheet), ["TF"], all_pairs=True)
    >>> table[["regulator", "target", "level"]]
      regulator target  level
    0        TF     on      3
    1        TF    off      1
    """
    check_fdr(fdr)
    names, genes = expression.known(regulators), expression.genes
    limits.check_task_size(len(names), len(genes), "list" if all_pairs else "search")
    expression = _average_group_replicates(expression, by)
    groups, measured = _find_groups(expression, by), expression.select(names)
    series_times = expression.samples.reindex(columns=["series", "time"]).groupby("series")["time"]
    timed = series_times.nunique().max() > 2
    log.info("Testing for activation in %d groups.", len(groups))

    def build_scorer(profiles: Expression, dtype: type = float) -> ranking.BlockScorer:
        direct = _build_scorer(expression, profiles.values, groups, dtype)
        if not timed:
            return direct
        shifted = _build_scorer(expression, kinetics.shift(profiles), groups, dtype)

        def score_block(block: slice, floor: float) -> np.ndarray:
            first, second = direct(block, floor), shifted(block, floor)
            return np.where(second > first, -second, first)  # Negative where the shift is better.

        return score_block

    def score_decoys(plan: DecoyPlan) -> ranking.BlockScorer:
        return build_scorer(plan.build_expression(measured), np.float32)

    # Each target has one edge at most that does not count as false, so no longer list passes.
    top = None if all_pairs or fdr is None else int(len(genes) / (1 - fdr)) + 1
    level = 0 if all_pairs or top else round(LEVEL_FRACTION * len(groups))
    table = ranking.rank_pairs(build_scorer(measured), names, genes, top, level)
    table = _decode_scores(table).assign(shifted=table["sign"] < 0)
    if fdr is None:
        chi2, test_count = table["chi2"].to_numpy(), (1 + timed) * len(names) * (len(genes) - 1)
        null_count = test_count * special.chdtrc(2 * len(groups), chi2)
        table.insert(4, "fdr", compute_q_values(chi2, null_count))
        return table
    grouped = replace(expression, samples=expression.samples.assign(group=expression.column(by)))
    set_count = choose_set_count(len(names) * max(expression.values.shape), DECOY_BUDGET)
    cutoff, penalty = None if all_pairs else fdr, count_redundant_edges(table, genes)
    return call_edges(table, grouped, names, score_decoys, set_count, cutoff, random_state, penalty)


def network(
    expression: Expression,
    profiles: pd.DataFrame,
    by: str = "group",
    *,
    level: int = 0,
    top: int | None = None,
) -> pd.DataFrame:
    """Build the paper's network, in which each sample counts as a condition.

    Parameters
    ----------
    expression : Expression
        The targets.
    profiles : DataFrame of shape (regulators, samples)
        The regulators, measured or shifted, in the samples of ``expression``.
    by : str
        The column of the sample sheet that holds the groups.
    level : int
        The minimum number of groups in which a pair is significant.
    top : int, optional
        Keep only this many of the best edges.

    Returns
    -------
    DataFrame
        The edge table, with ``level`` and ``chi2``.
    """
    score_block = _build_scorer(expression, profiles, _find_groups(expression, by))
    return _decode_scores(
        ranking.rank_pairs(score_block, profiles.index, expression.genes, top, level)
    )


def scores(expression: Expression, profiles: pd.DataFrame, by: str = "group") -> pd.DataFrame:
    """Tabulate the scores of all pairs, for :func:`top_targets` and :func:`by_mutual_rank`.

    Parameters
    ----------
    expression, profiles, by
        As for :func:`network`.

    Returns
    -------
    DataFrame of shape (regulators, genes)
        The scores. A pair of level 0, and a gene with itself, score 0.
    """
    limits.check_task_size(len(profiles), len(expression.genes), "tabulate")
    score_block = _build_scorer(expression, profiles, _find_groups(expression, by))
    matrix = np.empty((len(expression.genes), len(profiles)))
    for block in ranking.split_targets(len(profiles), len(expression.genes)):
        matrix[block] = score_block(block, 1)
    self_index = profiles.index.get_indexer(expression.genes)
    matrix[self_index >= 0, self_index[self_index >= 0]] = 0
    return pd.DataFrame(matrix.T, profiles.index, expression.genes, copy=False)


def top_targets(score: pd.DataFrame, count: int) -> pd.DataFrame:
    """Select each regulator's best targets of level 1 or more. Ties go in order of name.

    Parameters
    ----------
    score : DataFrame of shape (regulators, targets)
        The result of :func:`scores`.
    count : int
        The maximum number of targets for each regulator.

    Returns
    -------
    DataFrame
        The edge table, with ``level`` and ``chi2``.
    """
    score = score.sort_index(axis=1)
    matrix = score.to_numpy()
    keep = (_rank_rows(matrix, 1) <= count) & (matrix >= 1)
    return _decode_scores(edges.from_matrix(score, matrix, keep=keep))


def by_mutual_rank(score: pd.DataFrame, top: int, floor: float = 1) -> pd.DataFrame:
    r"""Select the best pairs by mutual rank.

    With :math:`a` the target's rank for the regulator and :math:`b` the regulator's for the target,
    ties going in order of name, the mutual rank is

    .. math:: \sqrt{a b}.

    Parameters
    ----------
    score : DataFrame of shape (regulators, targets)
        Any scores, higher being better.
    top : int
        The number of edges.
    floor : float
        The score that a pair must exceed, since even a constant gene has a best partner. The
        default is level 1 of :func:`scores`; a correlation matrix needs a lower one.

    Returns
    -------
    DataFrame
        The edge table, scored by the reciprocal of the mutual rank.
    """
    score = score.sort_index().sort_index(axis=1)
    matrix = score.to_numpy().T
    target_ranks = _rank_rows(matrix.T, floor).T

    def score_block(block: slice, _: float) -> np.ndarray:
        product = target_ranks[block].astype(float) * _rank_rows(matrix[block], floor)
        return (matrix[block] > floor) / np.sqrt(product)

    return ranking.rank_pairs(score_block, score.index, score.columns, top, 1 / matrix.size)


def log_p(r: np.ndarray, n: int) -> np.ndarray:
    """Compute the natural logarithm of the right-tailed p-value of correlations.

    Parameters
    ----------
    r : ndarray
        Pearson correlations.
    n : int
        The number of samples.

    Returns
    -------
    ndarray
        ln p, in the shape of ``r``. It stays finite where p underflows.
    """
    shape, unexplained = (n - 2) / 2, (1 - r) * (1 + r)
    p = special.betainc(shape, shape, (1 - r) / 2)
    logs = np.log(np.maximum(p, 1e-300))
    # Where p would underflow, its series has a logarithm that does not.
    tail = unexplained[p < 1e-290]
    series = special.hyp2f1(shape, 0.5, shape + 1, tail) / (2 * shape)
    logs[p < 1e-290] = shape * np.log(tail) + np.log(series) - special.betaln(shape, 0.5)
    return logs


def _average_group_replicates(expression: Expression, by: str) -> Expression:
    """Average replicates within groups; a series that spans groups becomes one in each."""
    if not len(expression.times):
        return expression
    samples = expression.samples
    series = expression.column(by).astype("str") + ": " + samples["series"]
    samples = samples.assign(series=series, time=samples["time"].where(series.notna()))
    expression = replace(expression, samples=samples)
    replicated = samples.dropna(subset="time").duplicated(["series", "time"]).any()
    return expression.average_replicates() if replicated else expression


def _find_groups(expression: Expression, by: str) -> list[np.ndarray]:
    """Find the sample indices of each group that is large enough to test."""
    labels = expression.column(by)
    members = labels.groupby(labels).indices
    groups = [samples for samples in members.values() if len(samples) >= MIN_GROUP_SIZE]
    if len(groups) < 2:
        raise InputError(
            f"A meta-analysis needs 2 groups of {MIN_GROUP_SIZE} or more conditions (replicates "
            f"at one time count once); the '{by}' column gives {len(groups)}. Merge small groups, "
            "or use partial correlation."
        )
    if small := [name for name, samples in members.items() if len(samples) < MIN_GROUP_SIZE]:
        log.warning(f"Left out, under {MIN_GROUP_SIZE} conditions: {format_truncated_list(small)}.")
    if len(unlabelled := labels.index[labels.isna()]):
        log.warning("Left out, with no %s: %s.", by, format_truncated_list(unlabelled))
    return groups


def _build_scorer(
    expression: Expression, profiles: pd.DataFrame, groups: list[np.ndarray], dtype: type = float
) -> ranking.BlockScorer:
    """Build a block scorer. Levels need no p-value, so only pairs that reach the floor get any."""
    values, inputs = expression.values.to_numpy(), profiles[expression.samples.index].to_numpy()
    operands = [[_normalize_group(rows[:, g], dtype) for rows in (values, inputs)] for g in groups]
    shapes = np.array([len(group) - 2 for group in groups]) / 2
    critical = (1 - 2 * special.betaincinv(shapes, shapes, ALPHA)).astype(dtype)
    first_block = ranking.split_targets(len(inputs), len(values))[0]
    products: np.ndarray = np.empty((len(groups), len(values[first_block]), len(inputs)), dtype)

    # These products are too small to parallelise, and on a busy machine the threads contend.
    @ThreadpoolController().wrap(limits=1, user_api="blas")
    def score_block(block: slice, floor: float) -> np.ndarray:
        r = products[:, : len(values[block])]
        level = np.zeros(r.shape[1:], np.min_scalar_type(len(groups)))
        for k, (targets, sources) in enumerate(operands):
            level += (np.matmul(targets[block], sources.T, out=r[k]) > critical[k]).view(np.uint8)
        kept = np.flatnonzero(level >= int(floor))
        logs = (_interpolate_log_p(r[k].take(kept), len(group)) for k, group in enumerate(groups))
        chi2 = np.maximum(-2 * sum(logs), 0)
        score = np.zeros(level.shape)
        score.ravel()[kept] = level.take(kept) + chi2 / (chi2 + CHI2_SCALE)
        return score

    return score_block


def _normalize_group(values: np.ndarray, dtype: type) -> np.ndarray:
    """Normalise rows to unit length, and shorten those with missing values.

    Two genes measured in the same m of n samples have a null variance of 1 / (m - 1), but are
    tested as if it were 1 / (n - 1). Each takes the fourth root of the ratio as a correction.
    """
    counts = values.shape[1] - np.isnan(values).sum(axis=1, keepdims=True)
    rows = normalize_rows(values)
    rows *= ((counts - 1) / (values.shape[1] - 1) * (counts > 2)) ** 0.25
    return rows.astype(dtype, copy=False)


def _interpolate_log_p(r: np.ndarray, n: int) -> np.ndarray:
    """Evaluate :func:`log_p` by piecewise cubics: ten times as fast, and accurate to about 1e-8."""
    limit = np.tanh(MAX_Z - 1 / CELLS_PER_Z)
    position = (np.arctanh(r.clip(-limit, limit)) + MAX_Z) * CELLS_PER_Z
    cell = position.astype(np.intp)
    position -= cell
    logs, *terms = (coefficient.take(cell, mode="clip") for coefficient in _fit_log_p_spline(n))
    for term in terms:  # Horner's rule.
        logs *= position
        logs += term
    return logs


@functools.cache
def _fit_log_p_spline(n: int) -> np.ndarray:
    nodes = np.array([0, 0.25, 0.75, 1])
    z = (np.arange(2 * MAX_Z * CELLS_PER_Z) + nodes[:, None]) / CELLS_PER_Z - MAX_Z
    return np.linalg.solve(np.vander(nodes), log_p(np.tanh(z), n))


def _rank_rows(matrix: np.ndarray, floor: float) -> np.ndarray:
    """Rank each row from its largest value, 1. Ties at or above ``floor`` go in column order."""
    ranks = np.empty(matrix.shape, np.int32)
    for block in ranking.split_targets(*matrix.shape[::-1]):
        negated = -np.ascontiguousarray(matrix[block])
        order = negated.argsort(axis=1)
        # A stable sort is several times slower, so only the rows with a tie get one.
        ordered = np.take_along_axis(negated, order, axis=1)
        tied = ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] <= -floor)).any(axis=1)
        order[tied] = negated[tied].argsort(axis=1, kind="stable")
        np.put_along_axis(ranks[block], order, np.arange(1, matrix.shape[1] + 1), axis=1)
    return ranks


def _decode_scores(table: pd.DataFrame) -> pd.DataFrame:
    """Add to an edge table the ``level`` and ``chi2`` that its scores encode."""
    level, fraction = np.divmod(table["score"].to_numpy(), 1)
    chi2 = CHI2_SCALE * fraction / (1 - fraction)
    return table.assign(sign=np.int8(1), level=level.astype(int), chi2=chi2)
