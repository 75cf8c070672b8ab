"""All of CDAA in one call."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.cluster.vq import vq

from helpers import differential, edges
from helpers._core import limits, ranking
from helpers._core.decoys import DecoyPlan
from helpers._core.fdr import call_edges, check_fdr, choose_set_count, count_redundant_edges
from helpers._core.progress import track_progress
from helpers.cdaa._alignment import CUT_OFF, compute_consensus, cutoff_to_score, dissimilarities
from helpers.cdaa._changes import standardise
from helpers.cdaa._stages import STAGES, BoundaryRule, Stages, assign_stages, find_boundary
from helpers.errors import InputError
from helpers.expression import Expression

MAX_PAIRS = 25_000_000
BLOCK_PAIRS = 50_000

log = logging.getLogger(__name__)

type StagedSeries = dict[str, tuple[pd.DataFrame, Stages]]


def infer(
    expression: Expression,
    regulators: Iterable[str] | None = None,
    *,
    all_pairs: bool = False,
    fdr: float | None = 0.1,
    q: float | None = 0.05,
    linear: bool = False,
    rule: BoundaryRule = "noise-aware",
    boundary: float | None = None,
    primary_end: float | None = None,
    step: float | None = None,
    cutoff: float = CUT_OFF,
    random_state: int = 0,
) -> pd.DataFrame:
    """Call edges from the regulators of each stage to the genes of the next.

    Several series are analysed separately, since each has its own waves, and a pair keeps its best
    score. Untreated controls and unsuitable series are left out. An alignment cannot choose among
    regulators that switch together, so an edge counts towards ``fdr`` as false if a better one has
    the same target or is its reverse.

    Parameters
    ----------
    expression : Expression
        One or more series of at least 4 times.
    regulators : iterable of str, optional
        The genes that may regulate; by default all.
    all_pairs : bool
        List every pair. Those that are not in adjacent stages score 0.
    fdr : float or None
        The false discovery rate of the list, estimated with decoy regulators. That needs two or
        more treated series. ``None`` selects the paper's rule: ``cutoff`` alone.
    q : float or None
        Standardising makes noise look like a response, so where there are replicates only genes
        with an ANOVA q-value below ``q`` take part. ``None`` keeps all.
    linear : bool
        As for :func:`standardise`.
    rule : str
        As for :func:`find_boundary`.
    boundary, primary_end : float, optional
        As for :func:`assign_stages`, in the unit of the times. By default ``rule`` finds them.
    step : float, optional
        As for :func:`dissimilarities`.
    cutoff : float
        The largest dissimilarity of an edge, as for :func:`consensus`.
    random_state : int
        The seed of the clustering and the decoys.

    Returns
    -------
    DataFrame
        The edge table, scored as by :func:`consensus`, with the ``delay`` and, among several, the
        ``series``. ``fdr`` is the q-value. It is 1 for a pair that fails ``cutoff`` and where the
        design allows no valid null, and the column is absent with ``fdr=None``.

    Examples
    --------
    >>> from helpers import simulate
    >>> cascade = simulate.cascade(noise=0.05)
    >>> list(infer(cascade.expression, cascade.regulators, fdr=None))
    ['regulator', 'target', 'score', 'sign', 'delay']
    """
    check_fdr(fdr)
    names, min_score = expression.known(regulators), cutoff_to_score(cutoff)
    courses = _select_treated_series(expression)
    staged: StagedSeries = {}
    messages = []
    for name, course in courses.items():
        try:
            if len(profiles := _select_responsive(course, q, linear)) < 2:
                log.warning("Series %s has no edges: under two genes respond.", name)
                continue
            start = find_boundary(profiles, rule, random_state) if boundary is None else boundary
            stages = assign_stages(profiles, start, primary_end, random_state=random_state)
            staged[name] = profiles, stages
            log.info("Series %s: %s.", name, _describe_stages(stages, expression.time_unit))
        except InputError as error:
            messages.append(f"Series {name}: {error}" if len(courses) > 1 else str(error))
    if len(messages) == len(courses):
        raise InputError(messages[0])
    for message in messages:
        log.warning("Left out. %s", message)

    genes, early = expression.genes, names
    if not all_pairs:
        genes = genes[genes.isin([gene for kept, _ in staged.values() for gene in kept.index])]
        early = names[names.isin(genes)]
    limits.check_pair_count(len(early), len(genes), MAX_PAIRS, "CDAA can align")
    score, sign, delay, series = _align_series(staged, early, genes, step, cutoff)
    keep, scores = (score >= min_score) | all_pairs, pd.DataFrame(score, early, genes, copy=False)
    table = edges.from_matrix(scores, sign, keep=keep, delay=delay, series=series)
    series_indices = table.pop("series").to_numpy()
    if len(courses) > 1:
        table["series"] = pd.Index(["", *staged])[series_indices]
    if fdr is None:
        return table

    def build_scorer(plan: DecoyPlan) -> ranking.BlockScorer:
        decoys = plan.build_expression(expression.select(names))
        for name, (profiles, stages) in staged.items():
            added = standardise(decoys.where(decoys.samples["series"] == name), linear)
            staged[name] = pd.concat([profiles, added]), _add_to_stages(stages, added)
        score = pd.DataFrame(_align_series(staged, decoys.genes, genes, step, cutoff)[0].T, genes)
        return lambda block, _: score.reindex(expression.genes[block], fill_value=0).to_numpy()

    set_count = choose_set_count(len(names) * len(expression.genes), BLOCK_PAIRS)
    # A score comes from one series, so only the other series can give it distinct decoys.
    set_count, fdr = min(set_count, max(len(courses) - 1, 1)), None if all_pairs else fdr
    penalty = np.where(table["score"] >= min_score, count_redundant_edges(table, genes), np.inf)
    return call_edges(table, expression, names, build_scorer, set_count, fdr, random_state, penalty)


def _select_treated_series(expression: Expression) -> dict[str, Expression]:
    if not (timed := expression.column("time").notna()).any():
        raise InputError("CDAA needs a time course, but no sample has a time.")
    series = expression.samples["series"].where(timed)
    courses = {name: expression.where(series == name) for name in series.dropna().unique()}
    treated = {k: one for k, one in courses.items() if np.any(one.samples.get("treated", False))}
    if 0 < len(treated) < len(courses):
        log.info("Left out as untreated: series %s.", ", ".join(sorted({*courses} - {*treated})))
    return treated or courses


def _select_responsive(course: Expression, q: float | None, linear: bool) -> pd.DataFrame:
    profiles = standardise(course, linear)
    if q is None:
        return profiles
    if not (course.values.T.groupby(course.samples["time"]).std() > 0).any(axis=None):
        message = "Series %s has no replicates to tell response from noise, so all genes take part."
        log.warning(message, course.samples["series"].iloc[0])
        return profiles
    kept = profiles[differential.anova(course)["q"][profiles.index] < q]
    log.info("%d of %d genes respond (ANOVA, q < %g).", len(kept), len(course.genes), q)
    return kept


def _add_to_stages(stages: Stages, profiles: pd.DataFrame) -> Stages:
    """Give each further profile the first stage in which its nearest centroid is active."""
    stage = pd.Series(STAGES[len(stages.borders) - 2], profiles.index)
    for name, clusters in reversed([*zip(STAGES, stages.rounds, strict=False)]):
        values = profiles[clusters.centroids.columns].to_numpy()
        nearest, _ = vq(values - values.mean(axis=1, keepdims=True), clusters.centroids.to_numpy())
        stage[clusters.centroids.index[nearest].isin(clusters.active)] = name
    return replace(stages, stage=pd.concat([stages.stage, stage]))


def _align_series(
    staged: StagedSeries, regulators: pd.Index, genes: pd.Index, step: float | None, cutoff: float
) -> list[np.ndarray]:
    """Compute each pair's best score, with its sign, delay and series number (0 for none)."""
    matrices = [
        np.zeros((len(regulators), len(genes)), dtype) for dtype in ("f8", "i1", "f8", "i2")
    ]
    for index, (profiles, stages) in enumerate(staged.values(), 1):
        blocks = list(_split_pairs(stages, regulators, genes))
        for early, late, window in track_progress(blocks, "Aligning"):
            tables = dissimilarities(profiles.loc[early], profiles.loc[late], window, step=step)
            block = np.ix_(regulators.get_indexer(early), genes.get_indexer(late))
            consensus = compute_consensus(tables, cutoff)
            better = consensus[0] > matrices[0][block]
            for matrix, values in zip(matrices, [*consensus, np.array(index)], strict=True):
                matrix[block] = np.where(better, values, matrix[block])
    return matrices


def _split_pairs(
    stages: Stages, regulators: pd.Index, genes: pd.Index
) -> Iterator[tuple[pd.Index, pd.Index, tuple[float, ...]]]:
    """Yield the pairs in adjacent stages, in blocks of targets so that the tables stay small."""
    for (stage, window), next_stage in zip(stages.windows.items(), STAGES[1:], strict=False):
        early = stages.genes(stage).intersection(regulators)
        late = stages.genes(next_stage).intersection(genes)
        if early.empty or late.empty:
            reason = "it has no regulator" if early.empty else "the next has no gene"
            log.info("No edges start in the %s stage: %s.", stage, reason)
            continue
        width = 1 + BLOCK_PAIRS // len(early)
        for start in range(0, len(late), width):
            yield early, late[start : start + width], window


def _describe_stages(stages: Stages, unit: str) -> str:
    ends = zip(STAGES, (f"{end:g} {unit}".strip() for end in stages.borders[1:]), strict=False)
    return "; ".join(
        f"{name} until {end} (genes: {len(stages.genes(name)):,})" for name, end in ends
    )
