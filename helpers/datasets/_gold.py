"""Regulatory edges that experiments support."""

import bz2
import re

import numpy as np
import pandas as pd

from helpers._core.gene_ids import LOCUS
from helpers.datasets._cache import cache_on_disk
from helpers.datasets._files import fetch, read_r
from helpers.edges import PAIR

ASSAYS = {"DAPSeq": "DAP-seq", "CHIPSeq": "ChIP-seq", "TARGET": "TARGET"}


def atrm() -> pd.DataFrame:
    """Load the literature edges of the Arabidopsis Transcriptional Regulatory Map.

    Returns
    -------
    DataFrame
        ``regulator`` and ``target`` loci, and ``sign``: 1, -1, or 0 where unknown.
    """
    table = pd.read_csv(fetch("annotation/Regulations_in_ATRM.csv"), encoding="utf-8-sig")
    sign = table["Activate/Repress"].map({"A": 1, "R": -1})
    return _merge_signed_pairs(table["TF.ID"], table["Target.ID"], sign)


def atregnet() -> pd.DataFrame:
    """Load the confirmed edges of AtRegNet in 2010. A complex counts once for each member.

    Returns
    -------
    DataFrame
        ``regulator`` and ``target`` loci, and ``sign``: 1, -1, or 0 where unknown.
    """
    path = fetch("annotation/reg_net_20100205.tab")
    table = pd.read_csv(path, sep="\t", header=None, encoding="latin-1", usecols=[1, 4, 7, 9])
    table = table[table[7].str.strip() == "Confirmed"]
    table[1] = table[1].str.split("/")
    table = table.explode(1, ignore_index=True)
    sign = table[9].map({"Activation": 1, "Repression": -1})
    return _merge_signed_pairs(table[1], table[4], sign)


def nitrate_assays() -> pd.DataFrame:
    """Load ConnecTF's edges among the genes of :func:`nitrate_rnaseq`.

    Returns
    -------
    DataFrame
        ``regulator``, ``target`` and ``assay`` (DAP-seq, ChIP-seq or TARGET); an edge has one row
        for each assay that supports it.
    """
    table = read_r("nitrate/connectf_N_responsive_genes.rdata")["validated_edges"]
    return _label_assays(table.astype("str").reset_index(drop=True))


@cache_on_disk
def genome_assays() -> pd.DataFrame:
    """Load genome-wide DAP-seq, ChIP-seq and TARGET edges.

    Returns
    -------
    DataFrame
        ``regulator``, ``target`` and ``assay`` (DAP-seq, ChIP-seq or TARGET); an edge has one row
        for each assay that supports it.
    """
    content = bz2.decompress(fetch("annotation/validated_edges.rda").read_bytes())
    return _label_assays(parse_r_string_table(content, column_count=3)).astype("category")


def dap_seq() -> pd.DataFrame:
    """Load the DAP-seq edges of 349 Arabidopsis transcription factors (O'Malley 2016).

    Returns
    -------
    DataFrame
        ``regulator`` and ``target`` loci, as categorical columns, for about two million edges.
    """
    table = genome_assays().query("assay == 'DAP-seq'").reset_index(drop=True)
    return pd.DataFrame({side: table[side].cat.remove_unused_categories() for side in PAIR})


def parse_r_string_table(content: bytes, column_count: int) -> pd.DataFrame:
    """Parse an uncompressed R file of one data frame of short ASCII strings, none missing.

    The general reader, rdata, makes two objects of each string: over 4 GB for the assays' millions.
    """
    # R writes each string after a tag and its length, column by column, and the headings last.
    strings = re.findall(r"\0\x04\0\x09\0{3}.([^\0]*)", content.decode("latin-1"), re.DOTALL)
    end = strings.index("names")
    cells = np.array(strings[1:end], dtype=object).reshape(column_count, -1)
    return pd.DataFrame(dict(zip(strings[end + 1 :], cells, strict=False)), dtype="str")


def _merge_signed_pairs(regulator: pd.Series, target: pd.Series, sign: pd.Series) -> pd.DataFrame:
    """Merge duplicate pairs; the sign is 0 where reports disagree or give none."""
    table = _filter_locus_pairs(regulator, target).assign(sign=sign)
    return table.groupby(PAIR)["sign"].mean().fillna(0).astype(int).reset_index()


def _label_assays(table: pd.DataFrame) -> pd.DataFrame:
    pairs = _filter_locus_pairs(table["from"], table["to"]).assign(assay=table["type"].map(ASSAYS))
    return pairs.dropna().drop_duplicates(ignore_index=True)


def _filter_locus_pairs(regulator: pd.Series, target: pd.Series) -> pd.DataFrame:
    pairs = pd.DataFrame({"regulator": regulator, "target": target})
    for side in PAIR:  # Each distinct id is normalised once: a table may have millions of rows.
        codes, ids = pd.factorize(pairs[side].fillna(""))
        ids = ids.str.strip().str.upper()
        pairs[side] = ids.where(ids.str.fullmatch(LOCUS)).take(codes)
    return pairs[pairs["regulator"] != pairs["target"]].dropna()
