"""False discovery rates of ranked lists."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from helpers._core import ranking
from helpers._core.decoys import DecoyPlan, plan_decoys
from helpers._core.progress import track_progress
from helpers.errors import InputError
from helpers.expression import Expression

MAX_SET_COUNT = 100  # With so many sets of decoys, a single edge can pass at 10%.


def compute_q_values(statistic: np.ndarray, expected_null_count: np.ndarray) -> np.ndarray:
    """Compute q-values from the expected number of null tests at or above each statistic.

    Tests that are not listed count as ranking lower, which can only raise a q-value.
    """
    order = np.argsort(statistic)
    q_values = np.empty(len(order))
    discovery_count = np.arange(len(order), 0, -1)
    q_values[order] = np.minimum.accumulate(expected_null_count[order] / discovery_count)
    return np.minimum(q_values, 1)


def estimate_fdr(
    scores: np.ndarray, decoy_scores: np.ndarray, set_count: int, penalty: np.ndarray | float = 0
) -> np.ndarray:
    """Compute q-values by target-decoy competition; all are 1 if ``set_count`` is 0.

    With D of the pooled ``decoy_scores`` at or above a score, the expected number of false edges is
    D / sets + 1 / sqrt(sets) + ``penalty``. The second term keeps a lucky absence of decoys from
    passing. The third counts false edges, at or above each score, of a kind that decoys lack.
    """
    if not set_count:
        return np.ones(len(scores))
    false_count = _count_at_least(decoy_scores, scores) / set_count + set_count**-0.5
    return compute_q_values(scores, false_count + penalty)


def call_edges(
    table: pd.DataFrame,
    expression: Expression,
    regulators: pd.Index,
    build_scorer: Callable[[DecoyPlan], ranking.BlockScorer],
    set_count: int,
    fdr: float | None,
    random_state: int,
    penalty: np.ndarray | float = 0,
) -> pd.DataFrame:
    """Add q-values to an edge table, and keep the rows that pass ``fdr``; all rows for ``None``.

    ``build_scorer`` scores the stacked decoys of ``regulators`` against all genes. Scoring stops,
    or never starts, once no edge can pass. ``set_count`` is the number of sets to request, and
    ``penalty`` is that of :func:`estimate_fdr`.
    """
    scores, chunks = table["score"].to_numpy(), [np.empty(0)]

    def find_floor(set_count: int) -> float:
        """Find the lowest score that passes, given the decoy edges so far."""
        q_values = estimate_fdr(scores, np.concatenate(chunks), set_count, penalty)
        return scores[q_values <= fdr].min(initial=np.inf)

    floor = find_floor(set_count) if fdr else 0
    plan = plan_decoys(expression, set_count, random_state, fit_factors=floor < np.inf)
    if len(plan) and floor < np.inf:
        score_block, targets = build_scorer(plan), np.arange(len(expression.genes))
        sources = np.tile(expression.genes.get_indexer(regulators), len(plan))
        for block in track_progress(ranking.split_targets(len(sources), len(targets)), "Decoys"):
            values = np.abs(score_block(block, floor))
            chunks.append(values[(values >= floor) & (targets[block, None] != sources)])
            # Only at powers of two, since each update sorts the scores.
            if fdr and len(chunks).bit_count() == 1 and (floor := find_floor(len(plan))) == np.inf:
                break
    table.insert(4, "fdr", estimate_fdr(scores, np.concatenate(chunks), len(plan), penalty))
    return table[table["fdr"] <= fdr] if fdr else table


def count_redundant_edges(table: pd.DataFrame, genes: pd.Index) -> np.ndarray:
    """Count the edges, at or above each score, that share a target with a better one or reverse it.

    This is the ``penalty`` of a method that scores each pair in isolation: decoys see chance
    resemblance, but not co-regulation.
    """
    pairs = genes.get_indexer(table["regulator"]), genes.get_indexer(table["target"])
    pair_keys = (np.minimum(*pairs) << 32) + np.maximum(*pairs)
    redundant = pd.Index(pairs[1]).duplicated() | pd.Index(pair_keys).duplicated()
    return _count_at_least(table["score"].to_numpy()[redundant], table["score"].to_numpy())


def choose_set_count(set_size: int, budget: int) -> int:
    """Choose how many sets of decoys fit in a ``budget`` of pairs or values: at least one."""
    return min(max(budget // set_size, 1), MAX_SET_COUNT)


def check_fdr(fdr: float | None) -> None:
    """Raise unless ``fdr`` is a valid cut-off, or ``None``."""
    if fdr is not None and not 0 < fdr < 1:
        raise InputError(f"The false discovery rate fdr must lie between 0 and 1, not {fdr}.")


def _count_at_least(values: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(values) - np.searchsorted(np.sort(values), thresholds)
