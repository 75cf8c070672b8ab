"""Evaluate an edge table against a gold standard.

A gold standard has the columns ``regulator`` and ``target``. With a third, ``true``, it lists every
pair to be evaluated. Without it, it lists known edges only, and the pairs evaluated are those of
its regulators with all its genes; :func:`label_pairs` sets other bounds. Pairs that the edge
table omits share the last rank.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from sklearn import metrics

from helpers.edges import PAIR, is_in
from helpers.errors import InputError, format_truncated_list


@dataclass(frozen=True)
class Scores:
    """How well a ranking recovers a gold standard.

    Attributes
    ----------
    aupr : float
        The area under the precision-recall curve, as average precision.
    auroc : float
        The area under the ROC curve.
    chance : float
        The fraction of pairs that is true: the precision of a random ranking.
    true_edges, pairs : int
        The numbers of true pairs and of all pairs evaluated.
    """

    aupr: float
    auroc: float
    chance: float
    true_edges: int
    pairs: int


def label_pairs(
    known: pd.DataFrame, regulators: Iterable[str], targets: Iterable[str]
) -> pd.DataFrame:
    """Label every pair of these regulators and targets as true or false.

    Parameters
    ----------
    known : DataFrame
        The known edges, or a gold standard with a column ``true``.
    regulators, targets : str or iterable of str
        Gene ids.

    Returns
    -------
    DataFrame
        ``regulator``, ``target`` and ``true``, sorted, without self-pairs.
    """
    sides = [[ids] if isinstance(ids, str) else sorted(set(ids)) for ids in (regulators, targets)]
    pairs = pd.MultiIndex.from_product(sides, names=PAIR).to_frame(index=False)
    pairs = pairs[pairs["regulator"] != pairs["target"]].reset_index(drop=True)
    return pairs.assign(true=is_in(pairs, known[_get_labels(known)] if "true" in known else known))


def score(edges: pd.DataFrame, gold: pd.DataFrame) -> Scores:
    """Compute the areas under the precision-recall and ROC curves.

    Parameters
    ----------
    edges : DataFrame
        An edge table; a duplicated pair counts with its highest ``score``.
    gold : DataFrame
        The gold standard. Its column ``true``, if present, must hold only 0 and 1.

    Returns
    -------
    Scores

    Examples
    --------
    >>> gold = pd.DataFrame({"regulator": "A", "target": list("BCDE"), "true": [1, 0, 1, 0]})
    >>> edges = pd.DataFrame({"regulator": "A", "target": list("BCD"), "score": [3, 2, 1]})
    >>> scores = score(edges, gold)
    >>> round(scores.aupr, 3), scores.auroc, scores.chance
    (0.833, 0.75, 0.5)
    """
    labels, ranks = _align_labels_and_ranks(edges, gold)
    return Scores(
        aupr=float(metrics.average_precision_score(labels, ranks)),
        auroc=float(metrics.roc_auc_score(labels, ranks)),
        chance=float(labels.mean()),
        true_edges=int(labels.sum()),
        pairs=len(labels),
    )


def precision_recall(edges: pd.DataFrame, gold: pd.DataFrame) -> pd.DataFrame:
    """Compute the precision-recall curve.

    Parameters
    ----------
    edges : DataFrame
        An edge table; a duplicated pair counts with its highest ``score``.
    gold : DataFrame
        The gold standard. Its column ``true``, if present, must hold only 0 and 1.

    Returns
    -------
    DataFrame
        ``recall`` and ``precision`` at each distinct score, from the highest down.
    """
    precision, recall, _ = metrics.precision_recall_curve(*_align_labels_and_ranks(edges, gold))
    return pd.DataFrame({"recall": recall[-2::-1], "precision": precision[-2::-1]})


def _get_labels(gold: pd.DataFrame) -> pd.Series:
    if len(invalid := gold["true"][~gold["true"].isin([0, 1])]):
        values = format_truncated_list(invalid.unique())
        raise InputError(f"The column 'true' must hold 0 or 1, not {values}. Drop those pairs.")
    return gold["true"].astype(bool)


def _align_labels_and_ranks(edges: pd.DataFrame, gold: pd.DataFrame) -> tuple[np.ndarray, ...]:
    if "true" not in gold:
        gold = label_pairs(gold, gold["regulator"], pd.concat([gold["regulator"], gold["target"]]))
    gold = gold.assign(true=_get_labels(gold))
    pairs = gold[gold["regulator"] != gold["target"]].groupby(PAIR, sort=False)["true"].max()
    labels = pairs.to_numpy(dtype=bool)
    if labels.all() or not labels.any():
        raise InputError("Scoring needs both true and false pairs in the gold standard.")
    if edges["score"].isna().any():
        raise InputError("Some edges have no score.")
    scores = edges.groupby(PAIR, sort=False)["score"].max().reindex(pairs.index)
    if len(edges) and scores.isna().all():
        raise InputError(
            "No edge is among the gold standard's pairs. The edges' regulators are "
            f"{format_truncated_list(edges['regulator'].unique(), 3)}; the gold standard's are "
            f"{format_truncated_list(gold['regulator'].unique(), 3)}."
        )
    return labels, scores.rank().fillna(0).to_numpy()
