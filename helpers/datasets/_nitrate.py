"""Nitrate responses of roots, and the gene lists that they are compared with."""

import numpy as np
import pandas as pd
lazy from scipy.io import loadmat

from helpers._core.gene_ids import LOCUS
from helpers.datasets._files import fetch, project_table, read_r
from helpers.errors import InputError
from helpers.expression import Expression

MODEL_FILES = {"MAS5": "Arabidopsis_n76.mat", "RMA": "Arabidopsis_n76_RMA.mat"}
SAMPLE_NAME = "{series}_{time}min_rep{replicate}"
HORMONES = {
    "ABA": "ABA",
    "ACC_ethylene_precursor": "ACC",
    "brassinosteroid": "BL",
    "cytokinin": "CK",
    "gibberellins": "GA",
    "auxin": "IAA",
    "methyl_jasmonate": "MJ",
}


def nitrate_arrays() -> Expression:
    """Load the 550 nitrate-responsive genes of roots (Krouk 2010).

    Returns
    -------
    Expression
        Log2 MAS5 signals from 0 to 20 min, in two replicates. The series ``KNO3`` and its control
        ``KCl`` start from the same two arrays at 0 min, which therefore appear twice.
    """
    return _read_matlab_arrays("Arabidopsis_n550.mat")[0]


def nitrate_model_genes(normalisation: str = "MAS5") -> tuple[Expression, list[str]]:
    """Load the 76 genes of the paper's state-space model.

    Parameters
    ----------
    normalisation : {"MAS5", "RMA"}
        The array summary method.

    Returns
    -------
    expression : Expression
        The samples of :func:`nitrate_arrays`.
    regulators : list of str
        The 67 transcription factors among the genes.
    """
    if normalisation not in MODEL_FILES:
        raise InputError(f"The normalisation is MAS5 or RMA, not {normalisation}.")
    expression, data = _read_matlab_arrays(MODEL_FILES[normalisation])
    return expression, sorted(gene.upper() for gene in data["TFNames"])


def nitrate_root_counts() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Load the raw counts of roots after nitrogen supply (Varala 2018, GSE97500).

    The design is model-labelled, by matching each file to labelled copies of the data.

    Returns
    -------
    counts : DataFrame of shape (genes, 57)
        HTSeq counts of the whole genome, with columns such as ``nitrogen_5min_rep1``.
    samples : DataFrame
        ``time`` (min), ``series``, ``replicate`` and ``treated``, indexed by sample. The series
        are ``nitrogen``, ``control``, and ``baseline`` for the three samples at 0 min.
    """
    samples = project_table("nitrate_root_samples.tsv").rename(columns={"minutes": "time"})
    samples["series"] = samples["treatment"].replace("none", "baseline")
    samples["treated"] = (samples["series"] == "nitrogen").astype(int)
    samples.index = samples.apply(SAMPLE_NAME.format_map, axis=1)
    columns = [
        pd.read_csv(fetch(f"nitrate/varala_root/{file}"), sep="\t", names=[name], index_col=0)
        for name, file in samples["file"].items()
    ]
    counts = pd.concat(columns, axis=1).filter(regex=LOCUS, axis=0).rename_axis("gene")
    return counts, samples[["time", "series", "replicate", "treated"]].rename_axis("sample")


def nitrate_rnaseq() -> tuple[Expression, list[str]]:
    """Load the 1,426 nitrogen-responsive genes of roots (Varala 2018).

    Returns
    -------
    expression : Expression
        log2(count + 1), in minutes. The series ``nitrogen`` and ``control`` start from the same
        three samples at 0 min, which therefore appear twice.
    regulators : list of str
        The 201 regulators among the genes.
    """
    data = read_r("nitrate/inference_input_N_response_varala.rdata")["input_data"]
    counts = data["counts"].to_pandas().rename(index=str, columns=str)
    courses = []
    for series, letter in {"nitrogen": "N", "control": "C"}.items():
        parts = counts.columns.to_series().str.extract(rf"^[T{letter}](\d+)_(\d+)$").dropna()
        samples = parts.astype(int).set_axis(["time", "replicate"], axis=1)
        courses.append(samples.assign(series=series, treated=int(series == "nitrogen")))
    samples = pd.concat(courses)
    names = samples.apply(SAMPLE_NAME.format_map, axis=1)
    values = np.log2(counts[samples.index] + 1).set_axis(names, axis=1)
    regulators = sorted(str(gene) for gene in data["grouped_regressors"])
    return Expression(values, samples.set_axis(names), "min", "counts"), regulators


def hormone_lists() -> dict[str, set[str]]:
    """Load the genes that respond to each of seven hormones in seedlings (Nemhauser 2006).

    Returns
    -------
    dict of str to set of str
        Loci by hormone, induced and repressed together.
    """
    text = fetch("nitrate/Nemhauser_et_al_hormones.txt").read_text(encoding="ascii")
    blocks = [block.split() for block in text.split(">Nemhauser_et_al_")[1:]]
    return {HORMONES[name]: _extract_loci(pd.Series(genes)) for name, *genes in blocks}


def wang_nitrate_genes() -> set[str]:
    """Load the nitrate-responsive genes of Wang et al. (2004).

    Returns
    -------
    set of str
        Loci.
    """
    return _extract_loci(read_r("nitrate/NitrateGenes.RData")["nGenes"]["Wang_2004"].astype("str"))


def _extract_loci(names: pd.Series) -> set[str]:
    return set(names.str.upper().str.extractall(f"({LOCUS})")[0])


def _read_matlab_arrays(name: str) -> tuple[Expression, dict[str, np.ndarray]]:
    data = loadmat(fetch(f"nitrate/{name}"), simplify_cells=True)
    salts, replicates = ["KNO3", "KCl"], [1, 2]
    levels = [salts, replicates, np.cumsum([0, *data["deltaT"].tolist()])]
    samples = pd.MultiIndex.from_product(levels, names=["series", "replicate", "time"]).to_frame()
    samples.index = samples.apply(SAMPLE_NAME.format_map, axis=1)
    samples["treated"] = (samples["series"] == "KNO3").astype(int)
    signal = np.hstack([data[f"data{salt}{rep}"] for salt in salts for rep in replicates])
    genes = [gene.upper() for gene in data["geneNames"]]
    # RMA values are logarithms already.
    values = pd.DataFrame(signal if "RMA" in name else np.log2(signal), genes, samples.index)
    return Expression(values, samples, "min"), data
