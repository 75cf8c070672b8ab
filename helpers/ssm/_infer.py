"""The state-space model as a method that takes any time course and returns an edge table."""

import logging
from collections.abc import Iterable

import numpy as np
import pandas as pd

from helpers._core import limits, ranking
from helpers._core.decoys import DecoyPlan
from helpers._core.fdr import call_edges, check_fdr, choose_set_count
from helpers.errors import InputError
from helpers.expression import Expression
from helpers.ssm._model import Settings, sequences, step_lengths
from helpers.ssm._network import average, edge_table, permutation_test
from helpers.ssm._training import restarts

MAX_PAIRS = 1_000_000
DECOY_BUDGET, MIN_SET_COST = 10_000, 400  # In pairs; a smaller fit is no faster.
MAX_CORRELATION_THRESHOLD = 0.5  # A higher one would leave a short course with nothing to rank.

log = logging.getLogger(__name__)


def infer(
    expression: Expression,
    regulators: Iterable[str] | None = None,
    *,
    all_pairs: bool = False,
    settings: Settings | None = None,
    fdr: float | None = 0.1,
    random_state: int = 0,
) -> pd.DataFrame:
    """Call edges from the mean weights of 20 restarts of the kinetic model.

    The paper's τ and λ suit only its own data, so by default genes are standardised and its best
    forecaster, LARS with γ = 0, is scaled to the design:

    - τ is the median step, or half the longest if that is more, since a step beyond 2τ is unstable;
    - λ admits a regulator whose correlation with the residual passes √(2 ln regulators / steps),
      about the most that chance gives, or 0.5 if that is less.

    Parameters
    ----------
    expression : Expression
        Series with at least 3 steps between times in all. Genes that never change, or lack more
        than half of their values, get no edge.
    regulators : iterable of str, optional
        The genes that may regulate; by default all.
    all_pairs : bool
        List every pair, whatever the cut-off.
    settings : Settings, optional
        Applied to the values as they are. ``Settings()`` with ``fdr=None`` is the paper's network.
    fdr : float or None
        The false discovery rate of the list, estimated by refitting with decoy regulators. ``None``
        selects the paper's cut-off, that of :func:`permutation_test`.
    random_state : int
        The seed of the restarts, the permutation test and the decoys.

    Returns
    -------
    DataFrame
        The edge table of :func:`edge_table`. ``fdr`` is the q-value, which is 1 where the design
        allows no valid null; the column is absent with ``fdr=None``.

    Examples
    --------
    >>> pulses = np.random.default_rng(0).normal(size=(4, 30))
    >>> pulses[1, 1:] = -pulses[0, :-1]
    >>> sheet = pd.DataFrame({"time": range(30)})
    >>> expression = Expression(pd.DataFrame(pulses, list("ABCD")), sheet)
    >>> infer(expression, all_pairs=True).iloc[0, [0, 1, 3]].tolist()
    ['A', 'B', np.int8(-1)]
    """
    check_fdr(fdr)
    names, genes = expression.known(regulators), expression.genes
    limits.check_pair_count(len(names), len(genes), MAX_PAIRS, "the state-space model can fit")
    time_counts = expression.column("time").groupby(expression.samples["series"]).nunique()
    limits.check_step_count(step_count := (time_counts - 1).clip(lower=0).sum())
    expression = _select_changing_genes(expression.where(expression.samples["time"].notna()), names)
    usable, standardize = names.intersection(expression.genes), settings is None

    def build_sequences(source: Expression) -> pd.DataFrame:
        course = sequences(source)
        return (course - course.mean()) / course.std() if standardize else course

    course = build_sequences(expression)
    settings = settings or _scale_settings(course, len(usable), step_count)
    models = restarts(course, usable, settings, random_state=random_state)
    weights = average(models).weights.reindex(index=names, columns=genes, fill_value=0.0)
    p = permutation_test(models, random_state).reindex(index=names, columns=genes, fill_value=1.0)
    if fdr is None:
        return edge_table(weights, p, all_pairs)

    def build_scorer(plan: DecoyPlan) -> ranking.BlockScorer:
        count = 1 if standardize else len(models)  # With γ = 0, LARS is deterministic.
        decoys = build_sequences(plan.build_expression(expression.select(usable)))
        fits = (
            restarts(course.join(decoys[labels]), labels, settings, count, random_state)
            for labels in np.split(decoys.columns.to_numpy(), len(plan))
        )
        scores = np.vstack([average(fit).weights[course.columns] for fit in fits]).T
        return lambda block, _: scores[block]

    set_count = choose_set_count(max(weights.size, MIN_SET_COST), DECOY_BUDGET * standardize)
    table, cutoff = edge_table(weights, p, all_pairs=True), None if all_pairs else fdr
    return call_edges(table, expression, usable, build_scorer, set_count, cutoff, random_state)


def _select_changing_genes(expression: Expression, regulators: pd.Index) -> Expression:
    by_series = expression.values.T.groupby(expression.samples["series"])
    is_changing = (by_series.max() > by_series.min()).any()
    usable = is_changing & (expression.values.notna().mean(axis=1) >= 0.5)
    if not usable[regulators].any():
        raise InputError("No regulator changes over time. List others.")
    if not usable.all():
        log.warning("Left out %d genes that are constant or mostly missing.", (~usable).sum())
    return expression.select(expression.genes[usable])


def _scale_settings(course: pd.DataFrame, regulator_count: int, step_count: int) -> Settings:
    lengths = pd.Series(step_lengths(course)).dropna()
    universal_threshold = np.sqrt(2 * np.log(max(regulator_count, 2)) / step_count)
    penalty = 2 * min(universal_threshold, MAX_CORRELATION_THRESHOLD) * np.sqrt(len(lengths))
    tau = max(lengths.median(), lengths.max() / 2)
    log.info("LARS with τ = %g, λ = %.3g.", tau, penalty)
    return Settings("lars", gamma=0, tau=tau, penalty=penalty)
