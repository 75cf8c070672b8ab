"""The series matrix files of the Gene Expression Omnibus."""

from pathlib import Path

import pandas as pd

from helpers.errors import InputError
from helpers.io._files import read_lines
from helpers.io._matrix import convert_to_numbers
from helpers.io._tables import parse_table, split_cells

BEGIN, END = "!series_matrix_table_begin", "!series_matrix_table_end"


def read_series_matrix(path: str | Path) -> tuple[pd.DataFrame, pd.Series]:
    """Read a GEO series matrix as it stands.

    Parameters
    ----------
    path : str or Path
        The file, which may be gzipped.

    Returns
    -------
    values : DataFrame
        Probes by accessions, on the submitter's scale.
    titles : Series
        The title of each accession.
    """
    table, titles = parse_series_matrix(read_lines(path), path)
    return convert_to_numbers(table.rename_axis("probe"), path), titles


def is_geo_file(lines: list[str]) -> bool:
    """Return whether the lines start as a series matrix or a SOFT file does."""
    prefixes = ("!Series_", "!Sample_", BEGIN, "^DATABASE", "^SERIES", "^SAMPLE", "^PLATFORM")
    return any(line.lstrip('"').startswith(prefixes) for line in lines[:5])


def parse_series_matrix(lines: list[str], source: str | Path) -> tuple[pd.DataFrame, pd.Series]:
    """Return the table between the markers, indexed by probe, and the title of each sample."""
    if any(line.startswith("^") for line in lines[:5]):
        raise InputError(f"{source} is in GEO's SOFT format. Download the series matrix instead.")
    if not is_geo_file(lines):
        raise InputError(f"{source} is not a GEO series matrix: it has no !Series_ lines.")
    indices = {line[:40].split("\t")[0].strip('" '): n for n, line in enumerate(lines)}
    if BEGIN not in indices or END not in indices:
        raise InputError(f"{source} is cut off: it lacks the line {END}. Download it again.")
    start, stop = indices[BEGIN] + 1, indices[END]
    if sum(bool(line.strip()) for line in lines[start:stop]) < 2:
        raise InputError(
            f"The table in {source} is empty, as it is for most RNA-seq series. "
            "Use the counts among the supplementary files on the series' GEO page."
        )
    titles = split_cells(lines[indices.get("!Sample_title", start)], "\t")[1:]
    table = parse_table([""] * start + lines[start:stop], source, numeric=True)
    table = table.iloc[:, 1:].set_axis(pd.Index(table.iloc[:, 0]))
    if len(titles) != table.shape[1]:
        raise InputError(f"{source} has {len(titles)} titles for {table.shape[1]} samples.")
    return table, pd.Series(titles, table.columns, name="title")
