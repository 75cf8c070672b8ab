"""The expression type: log2 values and the sample sheet that describes them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from helpers.errors import InputError, format_truncated_list


@dataclass(frozen=True, eq=False, repr=False)
class Expression:
    """Log2 expression values and their sample sheet, validated once.

    Genes are sorted by name, and samples by series, time and name, so that no result depends on
    the order of a file. Samples of one time that differ in ``group`` or ``treated`` are never
    replicates: their series is split.

    Parameters
    ----------
    values : DataFrame of shape (genes, samples)
        Log2 values; NaN where missing.
    samples : DataFrame
        The sample sheet, indexed by sample. Every column is optional: ``time`` (NaN outside any
        time course), ``series`` (one experiment; replicates share series and time), ``group`` (a
        tissue), ``treated`` (1 where the treatment acts from that sample's time on), ``batch``,
        and ``source`` (equal in the copies of a sample that several series share).
    time_unit : str
        The unit of ``time``.
    scale : {"log2", "counts", "linear", "ct"}
        What the values were before their transformation to log2.
    symbols : Series, optional
        Gene symbols, indexed by gene id.

    Examples
    --------
    >>> values = pd.DataFrame({"a": [1.0], "b": [3.0], "c": [6.0]}, index=["CBF1"])
    >>> samples = pd.DataFrame({"time": [0, 0, 2]}, index=["a", "b", "c"])
    >>> Expression(values, samples).mean_by_time().loc["CBF1"].to_dict()
    {0.0: 2.0, 2.0: 6.0}
    """

    values: pd.DataFrame
    samples: pd.DataFrame
    time_unit: str = "h"
    scale: str = "log2"
    symbols: pd.Series | None = None

    def __post_init__(self) -> None:
        values = self.values.set_axis(self.values.index.astype("str"))
        values.columns = values.columns.astype("str")
        samples = _normalize_sample_metadata(self.samples.rename(index=str))
        _validate_labels(values, samples)
        values = _convert_to_float(values.reindex(columns=samples.index), "expression values")
        values = values.sort_index()
        object.__setattr__(self, "values", values.rename_axis(index="gene", columns="sample"))
        object.__setattr__(self, "samples", samples)

    def __repr__(self) -> str:
        size = f"{len(self.genes):,} genes, {len(self.samples):,} samples"
        if len(self.times):
            size += f", {self.samples['series'].nunique()} series, {len(self.times)} times"
        return f"Expression({size})"

    @property
    def genes(self) -> pd.Index:
        """The gene ids, sorted."""
        return self.values.index

    @property
    def times(self) -> np.ndarray:
        """The distinct sampling times in ``time_unit``, sorted; empty without a time course."""
        return np.unique(self.samples.get("time", pd.Series(dtype=float)).dropna())

    def select(self, genes: Iterable[str]) -> Self:
        """Select genes.

        Parameters
        ----------
        genes : str or iterable of str
            The gene ids to keep.

        Returns
        -------
        Expression
            The same samples, for these genes only.
        """
        return replace(self, values=self.values.loc[self.known(genes)])

    def where(self, keep: pd.Series) -> Self:
        """Select samples.

        Parameters
        ----------
        keep : Series of bool
            Indexed by sample.

        Returns
        -------
        Expression
            The same genes, in the samples where ``keep`` is true.
        """
        samples = self.samples[keep]
        return replace(self, values=self.values[samples.index], samples=samples)

    def split(self, column: str = "series") -> dict[str, Self]:
        """Partition the samples.

        Parameters
        ----------
        column : str
            A column of the sample sheet.

        Returns
        -------
        dict of str to Expression
            One entry for each value of the column, in sorted order.
        """
        labels = self.column(column)
        return {label: self.where(labels == label) for label in sorted(labels.dropna().unique())}

    def column(self, name: str) -> pd.Series:
        """Get a required column of the sample sheet.

        Parameters
        ----------
        name : str
            The column. If it is absent, ``InputError`` is raised.

        Returns
        -------
        Series
            Indexed by sample.
        """
        if name not in self.samples:
            raise InputError(f"This analysis needs a '{name}' column in the sample sheet.")
        return self.samples[name]

    def known(self, genes: Iterable[str] | None) -> pd.Index:
        """Validate and sort gene ids.

        Parameters
        ----------
        genes : str, iterable of str or None
            ``None`` stands for all genes. An unknown id raises ``InputError``.

        Returns
        -------
        Index
            The distinct ids, sorted.
        """
        if genes is None:
            return self.genes
        requested = pd.Index([genes] if isinstance(genes, str) else list(genes), dtype="str")
        if requested.empty:
            raise InputError("The list of genes is empty.")
        if len(unknown := requested.difference(self.genes)):
            raise InputError(
                f"Not in the expression table: {format_truncated_list(unknown)}. "
                f"Its genes look like {format_truncated_list(self.genes, 3)}."
            )
        return self.genes[self.genes.isin(requested)]

    def average_replicates(self) -> Self:
        """Average the replicates of each series and time.

        Returns
        -------
        Expression
            Each mean is named after its first replicate. Samples without a time are unchanged.
        """
        names = self.samples.index.to_series()
        first = names.groupby([self.column("time"), self.samples["series"]]).transform("first")
        means = self.values.T.groupby(first.fillna(names)).mean().T
        return replace(self, values=means, samples=self.samples.loc[means.columns])

    def mean_by_time(self) -> pd.DataFrame:
        """Average the replicates of a single series.

        Returns
        -------
        DataFrame of shape (genes, times)
            Mean log2 values. Several series raise ``InputError``.
        """
        times = self.column("time")
        if len(series := self.samples["series"].unique()) > 1:
            raise InputError(
                "This analysis takes one series, but the data hold "
                f"{format_truncated_list(series)}. Keep the samples of one."
            )
        return self.values.T.groupby(times).mean().T


def _validate_labels(values: pd.DataFrame, samples: pd.DataFrame) -> None:
    if values.empty:
        raise InputError("The expression table has no genes or no samples.")
    axes = {"Genes": values.index, "Samples": values.columns, "Samples of the sheet": samples.index}
    for kind, labels in axes.items():
        if labels.has_duplicates:
            duplicates = format_truncated_list(labels[labels.duplicated()].unique())
            raise InputError(f"{kind} listed more than once: {duplicates}.")
    if len(values.columns.symmetric_difference(samples.index)):
        in_table = format_truncated_list(values.columns.difference(samples.index)) or "none"
        in_sheet = format_truncated_list(samples.index.difference(values.columns)) or "none"
        raise InputError(f"Samples only in the table: {in_table}. Only in the sheet: {in_sheet}.")


def _normalize_sample_metadata(samples: pd.DataFrame) -> pd.DataFrame:
    samples = samples.rename_axis("sample").sort_index()
    if "treated" in samples and not samples["treated"].isin([0, 1]).all():
        raise InputError("The sheet's 'treated' column must hold 0 or 1 for every sample.")
    if "time" not in samples:
        return samples
    samples["time"] = _convert_to_float(samples[["time"]], "times")["time"]
    samples["series"] = samples.get("series", samples.get("group", "all"))
    samples = samples.astype({"series": "str"})
    if len(unassigned := samples.index[samples["series"].isna() & samples["time"].notna()]):
        raise InputError(f"Samples with a time but no series: {format_truncated_list(unassigned)}.")
    for column in samples.columns.intersection(["group", "treated"]).sort_values():
        samples["series"] = _split_mixed_series(samples, column)
    return samples.sort_values(["series", "time"], kind="stable")


def _split_mixed_series(samples: pd.DataFrame, column: str) -> pd.Series:
    """Append ``column``'s value to each series in which it varies among samples of one time."""
    series, labels = samples["series"], samples[column]
    mixed = labels.groupby([series, samples["time"]]).transform("nunique") > 1
    if column == "treated":
        labels = labels.astype(int).map({1: "treated", 0: "untreated"})
    renamed = (series + ("_" + labels.astype("str")).fillna("")).str.removeprefix("all_")
    return series.mask(series.isin(series[mixed]), renamed)


def _convert_to_float(table: pd.DataFrame, description: str) -> pd.DataFrame:
    try:
        numbers = table.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {description} must be numbers: {error}.") from error
    if len(infinite := table.index[np.isinf(numbers).any(axis=1)]):
        names = format_truncated_list(infinite)
        raise InputError(f"The {description} are infinite for {names}. Was it the log of 0?")
    # A read-only view of one float block: copy-on-write protects the caller's table.
    if not numbers.flags.writeable and numbers.flags.f_contiguous and all(table.dtypes == "f8"):
        return table
    return pd.DataFrame(numbers, table.index, table.columns)
