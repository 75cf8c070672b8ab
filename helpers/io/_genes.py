"""Gene ids: one spelling for each, and lists of genes."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from helpers._core.gene_ids import LOCUS, TRANSCRIPT_SUFFIX, spelled_as
from helpers.errors import InputError, format_truncated_list
from helpers.io._files import read_lines
from helpers.io._tables import clean_cell, normalize_label, parse_booleans

log = logging.getLogger(__name__)

REGULATOR_HEADING = (
    r"(is)?(tf|regulator|regulatorygene|transcriptionfactor)s?(gene)?(id|locus|name)?"
)
MONTH = "(jan|feb|m[aä]r[sz]?|mrz|apr|ma[yi]|jun|jul|aug|sept?|o[ck]t|nov|d[eé][cz])"
DATE = re.compile(
    rf"(?i)\d{{4}}-\d\d-\d\d.*|\d\d?[-. ]+{MONTH}\.?(-\d+)?|{MONTH}-\d\d"
    r"|\d\d?[/.]\d\d?[/.]\d{2,4}"
)


def normalize_ids(index: pd.Index) -> pd.Index:
    """Spell Arabidopsis loci in capitals, and any other long id in one way.

    Short symbols keep their case, which in some organisms distinguishes two genes.
    """
    ids = index.tolist()
    if dates := format_truncated_list(name for name in ids if DATE.fullmatch(name)):
        problem = f"Some gene names have been turned into dates: {dates}."
        raise InputError(f"{problem} Spreadsheets do this to SEP3 or OCT1. Use locus ids.")
    spelling, keys = dict[str, str](), [name.upper() for name in ids]
    if keys == ids:
        return index.rename(None)
    for name, key in zip(ids, keys, strict=True):
        if name != key and re.fullmatch(rf"{LOCUS}(\.\d+)?", key):
            name = key
        spelling[key] = min(name, spelling.get(key, name))
    pairs = zip(ids, map(spelling.get, keys), strict=True)
    return pd.Index([b if a == b or re.search(r"\d{4}", a) else a for a, b in pairs], dtype="str")


def read_regulators(
    path: str | Path, among: Iterable[str], *, label: str = "Regulators"
) -> list[str]:
    """Read a list of genes, and log those that are absent.

    Parameters
    ----------
    path : str or Path
        One gene to a line, all in one row, or a column of a table.
    among : iterable of str
        The ids of the measured genes. A listed locus stands for all its transcripts.
    label : str
        What the messages call the list.

    Returns
    -------
    list of str
        The listed genes that are ``among`` these, sorted.
    """
    genes = pd.Index(list(among), dtype="str")
    loci = genes.str.replace(TRANSCRIPT_SUFFIX, "", regex=True)
    known, table = genes.union(loci), _read_cells(path, genes.str.contains(" ").any())
    headings = table.iloc[0].map(normalize_label)
    is_named = headings.str.fullmatch(REGULATOR_HEADING)
    for index in table.columns[is_named]:
        marks = parse_booleans(table[index].iloc[1:].replace("", "0"))
        if set(marks) == {0, 1}:
            log.info("%s are the rows that the column %s marks.", label, table[index].iloc[0])
            table = table.drop(marks.index[marks == 0])
    columns = [spelled_as(cells[cells != ""], known) for _, cells in table.items()]
    counts = pd.Series([column.isin(known).sum() for column in columns])
    if is_named.any() and (counts[is_named].any() or headings.str.contains("target").any()):
        counts = counts[is_named]
    listed = columns[(counts >= counts.max() / 2).idxmax()]  # In an edge list, the first column.
    if not (is_found := listed.isin(known)).any():
        raise InputError(
            f"None of the {label.lower()} in {path} is in the expression table. They look like "
            f"{format_truncated_list(listed, 3) or 'nothing'}; the table's genes look like "
            f"{format_truncated_list(genes, 3)}."
        )
    is_heading = (listed.index == 0) & ~listed.str.contains(r"\d")
    if len(absent := listed[~is_found & ~is_heading].unique()):
        names = format_truncated_list(absent)
        log.warning("%s not among the genes (%s): %s.", label, len(absent), names)
    regulators = sorted(genes[genes.isin(listed) | loci.isin(listed)])
    log.info("%s: %s.", label, f"{len(regulators):,}")
    return regulators


def _read_cells(path: str | Path, ids_have_spaces: bool) -> pd.DataFrame:
    """Read a list or a ragged table as text. A single row becomes a column."""
    lines = [line.strip(" ") for line in read_lines(path) if line.strip() and line[0] != "#"]
    default = "\t" if ids_have_spaces else " "
    separator = next((mark for mark in "\t;," if any(mark in line for line in lines)), default)
    rows = [line.split(separator, 50 if len(lines) > 1 else -1) for line in lines] or [[""]]
    table = pd.DataFrame(rows[0] if len(rows) == 1 else [dict(enumerate(row)) for row in rows])
    return table.fillna("").map(lambda cell: clean_cell(cell.strip(' "')))
