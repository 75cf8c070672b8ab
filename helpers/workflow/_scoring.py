"""Score an edge table against a gold standard, and log which pairs were evaluated."""

import logging

import pandas as pd

from helpers import evaluate, io
from helpers.edges import PAIR, is_in

log = logging.getLogger(__name__)


def score(edges: pd.DataFrame, gold: pd.DataFrame) -> evaluate.Scores:
    """Score edges as ``grn score`` does: gene names match in any case.

    Parameters
    ----------
    edges, gold : DataFrame
        As for :func:`helpers.evaluate.score`.

    Returns
    -------
    Scores
    """
    genes = pd.concat([gold["regulator"], gold["target"]]).unique()
    edges = edges.assign(**{side: io.spelled_as(edges[side], genes) for side in PAIR})
    scope = "that the gold standard lists"
    if "true" not in gold:
        regulators = gold["regulator"].unique()
        scope = (
            f"of the gold standard's {len(regulators):,} regulators with its {len(genes):,} genes"
        )
        gold = evaluate.label_pairs(gold, regulators, genes)
    scores = evaluate.score(edges, gold)
    log.info(f"Evaluated the {scores.pairs:,} pairs {scope}; {scores.true_edges:,} are true.")
    in_scope = is_in(edges, gold)
    if ignored_count := (~in_scope).sum():
        log.info(f"Edges outside those pairs, and ignored: {ignored_count:,} of {len(edges):,}.")
    if (unranked_count := scores.pairs - in_scope.sum()) > 0:
        log.info(f"Pairs that are not among the edges, and rank last: {unranked_count:,}.")
    return scores
