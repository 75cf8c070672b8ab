"""From an expression file, and perhaps a sample sheet, to an ``Expression``."""

import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.errors import DataUnavailableError, InputError, format_truncated_list
from helpers.expression import Expression
from helpers.io import _matrix as matrix
from helpers.io._design import SHEET_ADVICE, complete_design, describe_design, format_sheet
from helpers.io._files import read_lines
from helpers.io._genes import normalize_ids
from helpers.io._geo import is_geo_file, parse_series_matrix
from helpers.io._names import REPLICATE, design_from_names
from helpers.io._scale import compute_gene_ranges, convert_scale, report_dropped
from helpers.io._sheets import read_sheet
from helpers.io._tables import normalize_label, parse_table

log = logging.getLogger(__name__)

ATH1_PROBE = r"2(4[5-9]|[56]\d)\d{3}_([a-z]_)?at|24490\d_at"
SAMPLE_HEADINGS = {"sample", "samples", "sampleid", "samplename", "time"}


def read_expression(
    path: str | Path,
    samples: str | Path | None = None,
    *,
    scale: str | None = None,
    probes: Callable[[], pd.Series] | None = None,
) -> Expression:
    """Read a table of genes by samples, and log its design, its scale and what was left out.

    Parameters
    ----------
    path : str or Path
        The expression table: delimited text, a workbook or a GEO series matrix.
    samples : str or Path, optional
        A sample sheet. By default the design is read from the sample names.
    scale : {"counts", "linear", "log2", "ct"}, optional
        The scale of the values. By default it is inferred, and an unclear one is refused.
    probes : callable, optional
        Returns the locus of each probe set. It is called if the rows are those of the ATH1 array.

    Returns
    -------
    Expression
        Log2 values. Rows that share an id are averaged on that scale. A baseline sample of several
        series appears once in each, and the column ``source`` then gives the original names.

    Raises
    ------
    AmbiguousDesignError
        If more than one design fits the samples.
    """
    table, symbols, design, unit = _read_experiment(path, samples)
    # In the design's order, so that no sum depends on the order of the file.
    table = table[format_sheet(design, unit)["sample"].unique()]
    table.index = ids = normalize_ids(table.index)
    values = matrix.convert_to_numbers(table, path, ids.argsort(kind="stable"))
    del table  # Its memory is then reused, which is faster than new pages.
    values, ranges = _drop_uninformative(values)
    design = design[design["sample"].isin(values.columns)]
    labels = design.filter(["sample", "series", "time", "group"]).drop_duplicates("sample")
    conditions = labels.set_index("sample").astype("str").fillna("").sum(axis=1)
    values, scale = convert_scale(values, scale, ranges, conditions)
    if scale == "ct":
        values, _ = _drop_uninformative(values)
    values = _merge_gene_rows(values, probes)
    if symbols is not None:
        symbols = symbols.groupby(ids).min().reindex(values.index).dropna().rename("symbol")
    sample_metadata = design.set_index("sample")
    if (is_shared := sample_metadata.index.duplicated(keep=False)).any():
        sample_metadata["source"] = sources = sample_metadata.index
        names = sources.where(~is_shared, sources + " (" + design["series"].to_numpy() + ")")
        values, sample_metadata.index = values[sources].set_axis(names, axis=1), names
    expression = Expression(values, sample_metadata, unit, scale, symbols)
    for line in describe(expression):
        log.info("%s", line)
    return expression


def read_design(path: str | Path, samples: str | Path | None = None) -> pd.DataFrame:
    """Read the design of an experiment, as a sample sheet that gives the same design again.

    Parameters
    ----------
    path, samples : str or Path
        As for :func:`read_expression`.

    Returns
    -------
    DataFrame
        Columns ``sample``, ``time``, ``series`` and ``treated``, empty where unknown; then
        ``group``, ``batch`` and ``time_unit`` where known. A shared baseline sample has a row for
        each of its series.

    Raises
    ------
    AmbiguousDesignError
        If more than one design fits the samples.
    """
    *_, design, unit = _read_experiment(path, samples)
    log.info("%s", "\n".join(describe_design(design, unit)))
    return format_sheet(design, unit)


def describe(expression: Expression) -> list[str]:
    """Summarise an experiment.

    Parameters
    ----------
    expression : Expression
        The experiment.

    Returns
    -------
    list of str
        Sentences on its size, series, times, replicates, controls, groups and batches.
    """
    genes = f"{len(expression.genes):,} genes ({format_truncated_list(expression.genes[:3], 3)}"
    sample_count = expression.samples.get("source", expression.samples.index).nunique()
    lines = [f"Data: {genes}{', ...' * (len(expression.genes) > 3)}) in {sample_count:,} samples."]
    if missing_count := np.count_nonzero(np.isnan(expression.values.to_numpy())):
        lines.append(f"Missing values: {missing_count:,}.")
    return lines + describe_design(expression.samples, expression.time_unit)


def _read_experiment(
    path: str | Path, samples: str | Path | None
) -> tuple[pd.DataFrame, pd.Series | None, pd.DataFrame, str]:
    """Return the table of genes by samples, the gene symbols, the design and its time unit."""
    lines = read_lines(path)
    if is_geo := is_geo_file(lines):
        table, titles = parse_series_matrix(lines, path)
        namings = [pd.Index(titles), table.columns]
    else:
        table = matrix.index_by_ids(parse_table(lines, path, numeric=True))
        namings = [table.columns]
    if samples is None:
        _refuse_samples_in_rows(table)
        table.columns, listed = namings[0], pd.Index([])
    else:
        namings.append(_number_duplicates(namings[0]))
        design, unit = read_sheet(samples, set(table.index).union(*namings))
        listed = pd.Index(design["sample"].unique())
        table.columns = max(namings, key=lambda names: names.isin(listed).sum())
        if listed.isin(table.index).sum() > listed.isin(table.columns).sum():
            log.info("Samples are in rows, as the sheet shows.")
            table = matrix.transpose_table(table, path)
    table = matrix.select_genes(table, has_sheet=samples is not None)
    symbols = matrix.select_symbols(table)
    table = matrix.select_samples(table, table.columns if is_geo else listed, path)
    headings, table.columns = table.columns, _number_duplicates(table.columns)
    if samples is None:
        design, unit = design_from_names(list(table.columns))
        design = design.reset_index()
        if "time" not in design and not headings.str.contains(r"[^\d.,-]").any():
            raise InputError(f"The header of {path} holds only numbers. {SHEET_ADVICE}")
    elif not headings.equals(table.columns):  # One row of the sheet for all columns so headed.
        names = pd.Series(table.columns).groupby(headings).agg(list).to_dict()
        design = design.assign(sample=[names.get(name, name) for name in design["sample"]])
        design = design.explode("sample", ignore_index=True).astype({"sample": "str"})
    design = complete_design(design)
    _validate_samples(table.columns, design)
    return table, symbols, design, unit


def _refuse_samples_in_rows(table: pd.DataFrame) -> None:
    labels = {normalize_label(label) for label in [table.index.name, *table.columns]}
    rows, columns = map(matrix.compute_sample_name_fraction, (table.index[:200], table.columns))
    has_genes = table.columns.str.contains(r"(?i)\dg\d{5}|^ens[a-z]*g\d").mean() > 0.5
    if has_genes or (labels & SAMPLE_HEADINGS and len(labels) > 3) or rows > 0.8 > columns:
        raise InputError("The samples seem to be in rows. Transpose, or give a sheet (--samples).")


def _number_duplicates(headings: pd.Index) -> pd.Index:
    """Name the columns that are all headed ``6h``, or ``6``, as its replicates."""
    labels = pd.Series(headings)
    if labels.duplicated(keep=False).mean() < 0.5 or labels.str.lower().str.count(REPLICATE).any():
        return headings
    suffixes = "_rep" + (labels.groupby(labels).cumcount() + 1).astype("str")
    return pd.Index(labels.str.replace(r"^(?=[\d.]+$)", "T", regex=True) + suffixes)


def _validate_samples(columns: pd.Index, design: pd.DataFrame) -> None:
    """Raise unless each column has one row of the design, or starts each series that lists it."""
    if not design["sample"].isin(columns).any():
        sides = [format_truncated_list(names.unique(), 3) for names in (columns, design["sample"])]
        problem = "The sheet names none of the table's samples."
        raise InputError(f"{problem} Only in the table: {sides[0]}. Only in the sheet: {sides[1]}.")
    rows = design.reindex(columns=["sample", "series", "time"])
    is_start = rows["time"] <= rows.groupby("series")["time"].transform("min").clip(lower=0)
    is_copy = is_start & rows.duplicated(["sample", "time"]) & ~rows.duplicated()
    # Expression checks both sets of names and the columns of the design, before any slow step.
    Expression(pd.DataFrame(0.0, ["gene"], columns), design[~is_copy].set_index("sample"))


def _drop_uninformative(values: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Drop empty samples, and mostly missing or constant genes. Return the genes' ranges too."""
    is_missing = np.isnan(values.to_numpy())
    if (is_empty := is_missing.all(axis=0)).any() and not is_empty.all():
        log.warning("Samples left out as empty: %s.", ", ".join(values.columns[is_empty]))
        values, is_missing = values.loc[:, ~is_empty], is_missing[:, ~is_empty]
    is_sparse = is_missing.sum(axis=1, dtype=np.int32) > values.shape[1] / 2
    values = values[report_dropped(values.index, is_sparse, "mostly missing")]
    ranges = compute_gene_ranges(values)
    if infinite := format_truncated_list(values.index[np.isinf(ranges).any(axis=0)]):
        raise InputError(f"The values are infinite for {infinite}. Was it the log of 0?")
    is_kept = report_dropped(values.index, ranges[0] == ranges[1], "constant")
    return values[is_kept], ranges[:, is_kept]


def _merge_gene_rows(values: pd.DataFrame, probes: Callable[[], pd.Series] | None) -> pd.DataFrame:
    if probes and values.index.str.fullmatch(ATH1_PROBE).mean() > 0.5:
        try:
            loci = values.index.to_series().map(probes())
        except DataUnavailableError as error:
            raise InputError(f"The rows are ATH1 probe sets, but their map, {error}") from error
        reason = "ATH1 probe sets that match no single gene"
        values = values[report_dropped(values.index, loci.isna(), reason)].set_axis(loci.dropna())
        log.info("ATH1 probe sets were renamed to their loci.")
    if len(repeated := values.index[values.index.duplicated()].unique().sort_values()):
        listed = format_truncated_list(repeated)
        log.warning("Averaged as rows of one gene (%s): %s.", len(repeated), listed)
        values = values.groupby(level=0).mean()
    return values
