"""The compendium that stands in for the 497 arrays of Srivastava et al. (2010)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers._core.gene_ids import LOCUS
from helpers._core.size_factors import compute_size_factors
from helpers.datasets._cache import cache_on_disk
from helpers.datasets._files import fetch, project_table, read_r
from helpers.datasets._genes import transcription_factors
from helpers.expression import Expression

RATIO = "log2-ratio"
SAMPLE_COLUMNS = ["group", "stage", "experiment_type", "experiment", "scale", "series", "time"]
NOT_STRESS = ["development", "lateral-root", "cell-type"]


@dataclass(frozen=True, eq=False)
class Compendium:
    """Conditions in nine tissue groups, for the genes that change two-fold in some stress.

    Attributes
    ----------
    expression : Expression
        Log2 condition means, centred within each tissue and experiment.
    uncentred : Expression
        The same without centring.
    regulators : list of str
        The transcription factors among the genes.
    resting : DataFrame of shape (genes, series)
        The baseline expression of each time series, centred likewise, for ``kinetics.shift``.
    """

    expression: Expression
    uncentred: Expression
    regulators: list[str]
    resting: pd.DataFrame


def compendium() -> Compendium:
    """Load 185 conditions from public arrays and RNA-seq, with replicates averaged.

    Returns
    -------
    Compendium
        The sample sheet's ``group`` is the tissue. Its ``stage`` and ``experiment_type`` are
        model-labelled.
    """
    levels = _compute_condition_means()
    samples = project_table("compendium_samples.tsv").drop_duplicates("condition")
    samples = samples.set_index("condition").rename(columns={"tissue": "group", "hours": "time"})
    # A ratio is its own fold change, so its baseline is 0.
    baseline = levels.reindex(columns=samples["baseline"]).set_axis(samples.index, axis=1)
    baseline.loc[:, samples["scale"] == RATIO] = 0.0
    stress = samples.index[~samples["experiment_type"].isin(NOT_STRESS)]
    responds = ((levels[stress] - baseline[stress]).abs() >= 1).any(axis=1)
    levels, baseline = levels[responds], baseline[responds]

    batch = samples["experiment"].where(samples["scale"] != RATIO, "ratios")
    centre = levels.T.groupby([samples["group"], batch]).transform("mean").T
    resting = (baseline - centre).T.groupby(samples["series"]).first().T
    samples["time"] = samples["time"].where(samples["series"].notna())
    samples = samples[SAMPLE_COLUMNS]
    regulators = sorted(levels.index.intersection(transcription_factors().index))
    centred, uncentred = Expression(levels - centre, samples), Expression(levels, samples)
    return Compendium(centred, uncentred, regulators, resting)


@cache_on_disk
def _compute_condition_means() -> pd.DataFrame:
    """Compute log2 condition means of the genes that every experiment measures, or all but one."""
    samples = project_table("compendium_samples.tsv", keep_default_na=False)
    files = {
        (name, part): _read_source_file(name, part)[rows["column"]].set_axis(rows.index, axis=1)
        for (name, part), rows in samples.groupby(["file", "object"])
    }
    counts = pd.concat([t for (name, _), t in files.items() if name.endswith(".tabular")], axis=1)
    counts = _normalize_by_size_factors(counts[counts.index.str.fullmatch(LOCUS)])
    tables = [np.log2(counts * 1e6 / counts.sum().mean() + 1)]
    for table in files.values():
        scale = samples.loc[table.columns[0], "scale"]
        if scale == "linear":
            tables.append(np.log2(_normalize_by_size_factors(table) + 1))
        elif scale != "counts":
            tables.append(table)
    levels = pd.concat(tables, axis=1).T.groupby(samples["condition"], sort=False).mean().T
    # The lateral-root file lacks a quarter of the genes, which must not exclude them.
    complete = levels.loc[:, ~levels.columns.str.startswith("LR:")].notna().all(axis=1)
    return levels[complete].sort_index()


def _read_source_file(name: str, part: str) -> pd.DataFrame:
    """Read one file, or one ``part`` of it, as loci by columns."""
    path = fetch(name)
    if path.suffix == ".tabular":
        return pd.read_csv(path, sep="\t", names=[path.stem], index_col=0)
    if path.suffix == ".rda":
        table = read_r(name)
        for key in part.split("/"):
            table = table[key]
        table = table if isinstance(table, pd.DataFrame) else table.to_pandas()
    elif path.suffix == ".rds":
        table = read_r(name).set_index("ensembl_gene_id")
    elif path.suffix == ".xlsx":
        table = pd.read_excel(path, sheet_name=part, index_col=0)
    elif path.suffix == ".csv":
        table = pd.read_csv(path, index_col="GeneName").drop(columns="Gene_ID")
    else:
        table = pd.read_csv(path, sep="\t", index_col=0)
    loci = table.index.astype("str").str.upper()
    single = loci.str.fullmatch(LOCUS)
    return table[single].rename(columns=str).groupby(loci[single]).mean()


def _normalize_by_size_factors(linear: pd.DataFrame) -> pd.DataFrame:
    """Divide each column by its median ratio to the genes' geometric means."""
    return linear / compute_size_factors(linear[(linear > 0).all(axis=1)])
