"""Time courses that several parts of the book share."""

import numpy as np
import pandas as pd

from helpers.datasets._files import fetch, project_table
from helpers.edges import PAIR
from helpers.errors import InputError
from helpers.expression import Expression


def cold() -> Expression:
    """Load shoots at 4 °C (AtGenExpress, GSE5621).

    Returns
    -------
    Expression
        Log2 ATH1 arrays at seven times from 0 to 24 h, in two replicates, without a control.
    """
    return _read_atgenexpress("GSE5621", "cold", [0, 0.5, 1, 3, 6, 12, 24])


def heat() -> Expression:
    """Load shoots under heat stress (AtGenExpress, GSE5628).

    Returns
    -------
    Expression
        Log2 ATH1 arrays at five times from 0 to 3 h, in two replicates, without a control.
    """
    return _read_atgenexpress("GSE5628", "heat", [0, 0.25, 0.5, 1, 3])


def _read_atgenexpress(accession: str, series: str, hours: list[float]) -> Expression:
    values = pd.read_csv(fetch(f"stress/Ara_{accession}_gene_exp_profile"), sep="\t", index_col=0)
    _, step, replicate = np.array([name.split("_") for name in values], dtype=int).T
    samples = pd.DataFrame({"time": np.take(hours, step), "series": series})
    samples["replicate"] = replicate + 1
    samples.index = [f"{row.time:g}h_rep{row.replicate}" for row in samples.itertuples()]
    return Expression(values.set_axis(samples.index, axis=1), samples)


def dream4(network: int) -> tuple[Expression, pd.DataFrame]:
    """Load a simulated 100-gene network of the DREAM4 challenge.

    Parameters
    ----------
    network : int
        From 1 to 5.

    Returns
    -------
    expression : Expression
        Ten series of 21 times; each has its own perturbation, which acts until time 500. The
        values are the challenge's own, between about 0 and 1, and are not logarithms.
    gold : DataFrame
        ``regulator``, ``target`` and ``true`` for all 9,900 pairs.
    """
    if network not in range(1, 6):
        raise InputError(f"The DREAM4 networks are numbered 1 to 5, not {network}.")
    stem = f"dream4/insilico_size100_{network}"
    values = pd.read_csv(fetch(f"{stem}_timeseries.tsv"), sep="\t").T
    series, step = np.divmod(np.arange(values.shape[1]), 21)
    samples = pd.DataFrame({"time": 50 * step, "series": [f"s{n + 1:02}" for n in series]})
    samples["treated"] = (samples["time"] < 500).astype(int)
    samples.index = [f"{row.series}_t{row.time}" for row in samples.itertuples()]
    gold = pd.read_csv(fetch(f"{stem}_goldstandard.tsv"), sep="\t", names=[*PAIR, "true"])
    expression = Expression(values.set_axis(samples.index, axis=1), samples, "arbitrary units")
    return expression, gold.astype({"true": bool})


def bsubtilis() -> tuple[Expression, pd.DataFrame]:
    """Load the *Bacillus subtilis* time courses and curated network shipped with Inferelator.

    Returns
    -------
    expression : Expression
        Log2 arrays of eight series, in minutes; the design is model-labelled from the column
        names. Three arrays start two series, and appear twice with the same ``source``.
    known : DataFrame
        The ``regulator`` and ``target`` of each curated edge, autoregulation included. Some
        targets are not on the arrays.
    """
    values = pd.read_csv(fetch("bsubtilis/expression.tsv.gz"), sep="\t", index_col=0)
    samples = project_table("bsubtilis_samples.tsv").set_axis(["source", "series", "time"], axis=1)
    samples.index = (samples["series"] + ":" + samples["source"]).rename("sample")
    values = values[samples["source"]].set_axis(samples.index, axis=1)
    is_edge = pd.read_csv(fetch("bsubtilis/gold_standard.tsv.gz"), sep="\t").T.stack() != 0
    known = is_edge.index[is_edge].to_frame(index=False, name=PAIR)
    return Expression(values, samples, "min"), known.sort_values(PAIR, ignore_index=True)
