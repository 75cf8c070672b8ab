"""Iron deficiency in roots: the time course of the CDAA paper, and two other experiments."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.datasets._files import download, fetch, read_r
from helpers.datasets._genes import ath1_probes
from helpers.errors import DataError, DataUnavailableError, InputError, format_truncated_list
from helpers.expression import Expression
lazy from helpers import io

FILE = "GSE10502_series_matrix.txt.gz"
URL = f"https://ftp.ncbi.nlm.nih.gov/geo/series/GSE10nnn/GSE10502/matrix/{FILE}"
ACCESSIONS = [f"GSM{number}" for number in range(265461, 265475)]
HOURS = [0, 3, 6, 12, 24, 48, 72]


def iron_deficiency() -> Expression:
    """Load roots without iron (Dinneny 2008, GSE10502).

    The series matrix is read from the working directory or from ``GRN_DATA``, or else downloaded
    from GEO without a checksum. This loader has been tested on a file of the same shape, but not
    on the real one.

    Returns
    -------
    Expression
        Log2 ATH1 arrays at seven times from 0 to 72 h, in two replicates. Probe sets of one gene
        are averaged.
    """
    path = _locate_series_matrix()
    try:
        values, _ = io.read_series_matrix(path)
    except InputError as error:
        raise DataError(f"{error} Delete {path} and try again.") from error
    if absent := sorted(set(ACCESSIONS) - set(values.columns)):
        raise DataError(f"{path} is not GSE10502: it lacks {format_truncated_list(absent)}.")
    genes = io.to_log2(values[ACCESSIONS]).groupby(ath1_probes()).mean()
    if genes.empty:
        raise DataError(f"{path} is not GSE10502: its rows are not ATH1 probe sets.")
    samples = {"time": np.repeat(HOURS, 2), "series": "iron", "replicate": [1, 2] * len(HOURS)}
    return Expression(genes, pd.DataFrame(samples, ACCESSIONS))


def _locate_series_matrix() -> Path:
    for directory in (".", os.environ.get("GRN_DATA")):
        if directory and (path := Path(directory, FILE)).exists():
            return path
    try:
        return download(f"geo/{FILE}", URL, None)
    except DataUnavailableError as error:
        raise DataUnavailableError(f"{error} Or save {URL} in the working directory.") from error


def iron_ph_counts() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Load one harvest of roots with sufficient or low iron, at two pH values.

    Returns
    -------
    counts : DataFrame of shape (genes, 12)
        Raw RNA-seq counts.
    samples : DataFrame
        ``iron`` (``sufficient`` or ``low``), ``pH``, ``batch`` and ``treated`` (1 for low iron),
        indexed by sample.
    """
    counts = pd.read_csv(fetch("iron/countData_root_Ath_clean.csv"), index_col=0)
    samples = pd.read_csv(fetch("iron/coldata_root_Ath_clean.csv"), index_col=0)
    return counts.rename_axis("gene"), _label_iron(samples[["pH", "batch"]], samples["Fe"] == "LFe")


def iron_co2_counts() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Load one harvest with two levels each of CO2, nitrate and iron, in three replicates.

    Returns
    -------
    counts : DataFrame of shape (genes, 24)
        RNA-seq counts, already divided by size factors.
    samples : DataFrame
        ``iron`` (``sufficient`` or ``low``), ``background`` (the source's two-letter code for CO2
        and nitrate), ``replicate`` and ``treated`` (1 for low iron), indexed by sample.
    """
    counts = read_r("iron/normalized.count_At.RData")["normalized.count"].to_pandas()
    counts = counts.rename(index=str, columns=str).rename_axis("gene").sort_index(axis=1)
    names = counts.columns.to_series()
    samples = pd.DataFrame({"background": names.str[:2], "replicate": names.str[-1].astype(int)})
    return counts.rename_axis(columns=None), _label_iron(samples, names.str[2] == "f")


def _label_iron(samples: pd.DataFrame, is_low: pd.Series) -> pd.DataFrame:
    iron = np.where(is_low, "low", "sufficient")
    return samples.assign(iron=iron, treated=is_low.astype(int)).rename_axis("sample")
