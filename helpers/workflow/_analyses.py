"""The three analyses: responsive genes, regulator activity and network inference."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib import import_module

import numpy as np
import pandas as pd

from helpers import quality
from helpers._core.fdr import check_fdr
from helpers._methods import METHODS
from helpers.errors import InputError, TooManyPairsError, format_truncated_list
from helpers.expression import Expression
from helpers.workflow._symbols import add_symbols
lazy from helpers import activity, differential

log = logging.getLogger(__name__)

UNDIRECTED_METHODS = ("meta", "partial")
SUGGESTED_GENE_COUNT = 1000  # Within every method's limit, even if all genes may regulate.
SIZE_ADVICE = (
    f"Add --top {SUGGESTED_GENE_COUNT} (in Python, top={SUGGESTED_GENE_COUNT}) to keep the genes "
    "that respond most. `grn differential` and `grn activity` take a whole transcriptome."
)
DESIGN_ADVICE = (
    "Single edges need many perturbations. With replicates of one treatment, `grn differential` "
    "finds the genes that respond, and `grn activity --prior` the regulators that drive them."
)


def find_responses(
    expression: Expression, prior: pd.DataFrame | None = None, *, fdr: float | None = 0.05
) -> differential.Responses:
    """Find responsive genes as ``grn differential`` does, or regulators as ``grn activity`` does.

    Parameters
    ----------
    expression : Expression
        An experiment with replicates.
    prior : DataFrame, optional
        Known edges. With them, regulators are ranked by the response of their targets.
    fdr : float or None
        The cut-off on the false discovery rate; ``None`` keeps every row.

    Returns
    -------
    Responses
        The result of :func:`helpers.differential.find_responses` or of
        :func:`helpers.activity.rank_regulators`. Its ``table`` is cut at ``fdr``, and has gene
        symbols where they are known.
    """
    check_fdr(fdr)
    if prior is None:
        label, result = "Genes", differential.find_responses(expression)
    else:
        label, result = "Regulators", activity.rank_regulators(expression, prior)
    table = result.table if fdr is None else result.table[result.table["fdr"] <= fdr]
    _log_row_count(label, len(table), fdr)
    return replace(result, table=add_symbols(table.reset_index(drop=True), expression))


def infer(
    expression: Expression,
    regulators: Iterable[str] | None = None,
    *,
    method: str | None = None,
    prior: pd.DataFrame | None = None,
    all_pairs: bool = False,
    top: int | None = None,
    keep: Iterable[str] | None = None,
    fdr: float = 0.1,
    random_state: int = 0,
) -> pd.DataFrame:
    """Infer a network, as ``grn infer`` does.

    Parameters
    ----------
    expression : Expression
        The experiment.
    regulators : iterable of str, optional
        The candidate regulators; by default all genes, or those of ``prior``.
    method : {"cdaa", "meta", "ssm", "kalman", "partial", "supervised"}, optional
        By default ``supervised`` with a prior, else ``kalman`` for time courses, else ``partial``.
    prior : DataFrame, optional
        Known edges, as from :func:`helpers.io.read_prior`.
    all_pairs : bool
        Return every pair, whatever its ``fdr``.
    top : int, optional
        A number of genes (not of edges): only those with the largest
        :func:`~helpers.quality.responses` take part.
    keep : iterable of str, optional
        Genes that ``top`` must include.
    fdr : float
        The cut-off on the false discovery rate.
    random_state : int
        The seed of the method and of its decoys.

    Returns
    -------
    DataFrame
        The edge table, with ``regulator_symbol`` and ``target_symbol`` where symbols are known.
        Its ``attrs["directed"]`` is false for the co-expression edges of ``meta`` and ``partial``.
    """
    check_fdr(fdr)
    default_method = "kalman" if len(expression.times) > 1 else "partial"
    method = method or (default_method if prior is None else "supervised")
    if method not in METHODS:
        raise InputError(f"There is no method '{method}'. Choose from {', '.join(METHODS)}.")
    if (method == "supervised") != (prior is not None):
        raise InputError("The method supervised needs a prior, and no other method takes one.")
    selected = expression if top is None else _select_top_genes(expression, top, keep)
    if top is not None and regulators is not None and prior is None:
        regulators = _restrict_regulators(expression.known(regulators), selected.genes)
    log.info("Method: %s.", method)
    module = import_module(f"helpers.{method}")
    run = module.infer if prior is None else partial(module.infer, prior=prior)
    try:
        edges = run(selected, regulators, all_pairs=all_pairs, fdr=fdr, random_state=random_state)
    except TooManyPairsError as error:
        raise TooManyPairsError(f"{error} {SIZE_ADVICE}") from error
    _log_row_count("Edges", len(edges), None if all_pairs else fdr)
    if edges.empty and prior is None:
        if len(expression.times) > 1 or "series" in expression.samples:
            log.warning(DESIGN_ADVICE)
        log.warning("`grn infer --prior` extends a known network.")
    edges.attrs["directed"] = method not in UNDIRECTED_METHODS
    return add_symbols(edges, expression)


def _log_row_count(label: str, row_count: int, fdr: float | None) -> None:
    if fdr is None:
        log.info(f"{label}: all {row_count:,}, best first.")
    elif row_count:
        log.info(f"{label}: {row_count:,} pass at a false discovery rate of {fdr:g}.")
    else:
        log.warning(f"{label}: none passes at a false discovery rate of {fdr:g}. --all ranks them.")


def _select_top_genes(expression: Expression, top: int, keep: Iterable[str] | None) -> Expression:
    if top < 2:
        raise InputError(f"A network needs two genes or more, not the top {top}.")
    responses = quality.responses(expression).round(9)  # Ties go by name on every machine.
    protected = [] if keep is None else expression.known(keep)
    responses[protected] = np.inf
    selected = expression.select(responses.nlargest(max(top, len(protected))).index)
    log.info(f"Kept the {len(selected.genes):,} of {len(responses):,} genes that respond most.")
    return selected


def _restrict_regulators(regulators: pd.Index, genes: pd.Index) -> pd.Index:
    if (retained := regulators.intersection(genes)).empty:
        raise InputError(f"No regulator is among the top {len(genes):,} genes. Add --keep.")
    log.info(f"Regulators among them: {len(retained):,} of {len(regulators):,}.")
    if len(dropped := regulators.difference(retained)):
        log.warning(f"Regulators left out: {format_truncated_list(dropped)}. --keep protects them.")
    return retained
