"""Add gene symbols to a result table."""

import logging

import pandas as pd

from helpers._core.gene_ids import LOCUS
from helpers.errors import DataError
from helpers.expression import Expression
lazy from helpers import datasets

log = logging.getLogger(__name__)


def add_symbols(table: pd.DataFrame, expression: Expression) -> pd.DataFrame:
    """Add a symbol column for each id column, if any symbol is known.

    The user's own symbols take precedence over those of Arabidopsis loci.
    """
    columns = [name for name in ("gene", "regulator", "target") if name in table]
    ids = pd.Index(expression.genes.union(table[columns[0]].unique()), dtype="str")
    symbols = ids.str.upper().str.extract(rf"^({LOCUS})(?:\.\d+)?$")[0].set_axis(ids)
    if symbols.notna().any():
        symbols = symbols.map(_load_arabidopsis_symbols())
    if expression.symbols is not None:
        symbols = expression.symbols.reindex(ids).fillna(symbols)
    if symbols.isna().all():
        return table
    table = table.copy()
    for column in columns:
        labels = table[column].astype("str").map(symbols).astype("str").fillna("")
        if len(columns) == 1:
            table.insert(1, "symbol", labels)
        else:  # Last, since other programs read an edge table's columns by position.
            table[f"{column}_symbol"] = labels
    if "similar" in table:
        names = symbols.dropna().to_dict()
        id_lists = table["similar"].fillna("").str.split(",")
        table["similar_symbols"] = [",".join(names.get(i, i) for i in row) for row in id_lists]
    return table


def _load_arabidopsis_symbols() -> pd.Series:
    try:
        return datasets.symbols()
    except DataError as error:
        log.warning("Only well-known genes get a symbol: %s", error)
        return datasets.project_table("symbols.csv", index_col="locus")["symbol"]
