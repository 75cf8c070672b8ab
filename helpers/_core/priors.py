"""A prior network, matched to the genes of an expression table."""

import logging

import numpy as np
import pandas as pd

from helpers._core import limits
from helpers._core.gene_ids import TRANSCRIPT_SUFFIX, spelled_as
from helpers.errors import InputError, format_truncated_list

log = logging.getLogger(__name__)

MIN_SHARED_COUNT = 5
MIN_SHARED_FRACTION = 0.05  # Of the prior's targets or of the genes, whichever are fewer.


def build_prior_matrix(prior: pd.DataFrame, genes: pd.Index) -> tuple[pd.DataFrame, np.ndarray]:
    """Tabulate the prior's edges into ``genes``, without self-edges.

    Returns a Boolean regulators-by-genes frame, and a sign for every pair: the prior's, or else
    the regulator's majority sign, or else 0. A regulator need not be among ``genes``.
    """
    if not {"regulator", "target"} <= set(prior):
        raise InputError("The prior needs the columns regulator and target.")
    rows, regulator_ids = pd.factorize(prior["regulator"], sort=True)
    columns, targets = pd.factorize(prior["target"], sort=True)
    matched = spelled_as(pd.Series([*regulator_ids, *targets], dtype="str").str.strip(), genes)
    # An unmeasured regulator may be spelled in several ways too.
    keys = matched.str.upper().str.replace(TRANSCRIPT_SUFFIX, "", regex=True)
    matched = pd.Index(matched.where(matched.isin(genes), matched.groupby(keys).transform("first")))
    codes, regulators = matched[: len(regulator_ids)].factorize(sort=True)
    positions = genes.get_indexer(matched[len(regulator_ids) :])
    shared_count = len(np.unique(positions[positions >= 0]))
    summary = f"{shared_count:,} of the prior's {len(targets):,} targets are in the table"
    if shared_count < max(MIN_SHARED_COUNT, MIN_SHARED_FRACTION * min(len(genes), len(targets))):
        raise InputError(
            f"Only {summary}. The prior has ids like {format_truncated_list(targets, 3)}; "
            f"the table has {format_truncated_list(genes, 3)}. Use one kind of id in both."
        )
    log.info("Prior: %s.", summary)
    limits.check_task_size(len(regulators), len(genes), "tabulate")
    kept = (rows >= 0) & (columns >= 0) & (positions[columns] >= 0)
    index = (codes[rows] * len(genes) + positions[columns])[kept]
    sign = np.broadcast_to(np.asarray(prior.get("sign", 0), float), len(prior))[kept]
    is_edge, activates, represses = np.zeros((3, len(regulators), len(genes)), bool)
    is_edge.flat[index] = activates.flat[index[sign > 0]] = represses.flat[index[sign < 0]] = True
    self_index = genes.get_indexer(regulators)
    is_edge[self_index >= 0, self_index[self_index >= 0]] = False
    signs = is_edge * (activates.astype(np.int8) - represses)
    majority_sign = np.sign(signs.sum(axis=1, keepdims=True)).astype(np.int8)
    return pd.DataFrame(is_edge, regulators, genes), np.where(signs, signs, majority_sign)
