"""The shared loaders, against facts known from the studies themselves."""

import numpy as np
import pandas as pd
import pytest
import rdata

from helpers import datasets, edges, enrich
from helpers.errors import InputError


def test_cbf_genes_peak_hours_before_their_target():
    means = datasets.cold().mean_by_time()
    assert list(means.columns) == [0, 0.5, 1, 3, 6, 12, 24]
    assert means.loc[datasets.loci("CBF1", "COR15A")].idxmax(axis=1).tolist() == [3, 24]


def test_nitrogen_induces_nir1_over_the_control():
    expression, regulators = datasets.nitrate_rnaseq()
    (gene,) = datasets.loci("NIR1")
    rise = {
        name: series.mean_by_time().loc[gene].pipe(lambda means: means[45] - means[0])
        for name, series in expression.split().items()
    }
    assert rise["nitrogen"] > rise["control"] + 2
    assert len(expression.known(regulators)) == 201


def test_dream4_has_the_challenges_shape():
    expression, gold = datasets.dream4(1)
    assert expression.samples.groupby("series")["treated"].agg(list).tolist() == 10 * [
        10 * [1] + 11 * [0]
    ]
    assert (len(gold), gold["true"].sum()) == (9900, 176)


def test_gold_standards_contain_known_signed_edges():
    cbf1, cor15a, cca1, toc1 = datasets.loci("CBF1", "COR15A", "CCA1", "TOC1")
    signs = datasets.atrm().set_index(edges.PAIR)["sign"]
    assert (signs[cbf1, cor15a], signs[cca1, toc1]) == (1, -1)
    assert datasets.atregnet()["regulator"].value_counts().index[0] in datasets.loci("HY5", "PIL5")
    assert set(datasets.nitrate_assays()["assay"]) == {"ChIP-seq", "DAP-seq", "TARGET"}


def test_cold_genes_are_enriched_for_a_term_and_its_ancestor():
    genes = datasets.loci("CBF1", "CBF2", "CBF3", "COR15A", "COR47", "RD29A")
    table = enrich.enrichment(genes, datasets.ath1_probes(), datasets.go_annotations())
    significant = set(table.loc[table["q"] < 0.001, "name"])
    assert {"response to cold", "response to temperature stimulus"} <= significant


def test_probe_set_of_two_loci_is_dropped():
    probes = datasets.ath1_probes()
    assert "253245_at" not in probes
    assert probes["254074_at"] == "AT4G25490"


def test_symbols_and_loci_agree():
    assert datasets.symbols()[datasets.loci("rd17", "NRT1.1")].tolist() == ["COR47", "NRT1.1"]
    with pytest.raises(InputError, match="no gene"):
        datasets.loci("NOT-A-GENE")


def test_r_string_table_parser_agrees_with_rdata(tmp_path):
    table = pd.DataFrame({"from": ["AT1G22640", "x" * 10], "to": ["", "A b"]}, dtype=object)
    rdata.write_rda(path := tmp_path / "edges.rda", {"edges": table}, compression=None)
    actual = datasets._gold.parse_r_string_table(path.read_bytes(), column_count=2)
    assert actual.to_dict("list") == rdata.read_rda(path)["edges"].to_dict("list")


def test_symbols_are_those_in_common_use():
    loci = datasets.loci("EDF4", "JAI1", "DTA1")
    assert datasets.symbols()[loci].tolist() == ["RAV1", "MYC2", "GA2ox6"]


def test_root_counts_agree_with_the_labelled_subset():
    counts, samples = datasets.nitrate_root_counts()
    assert samples["series"].value_counts().tolist() == [27, 27, 3]
    assert counts.index.str.fullmatch(r"AT.G\d{5}").all()
    subset = datasets.nitrate_rnaseq()[0].values
    genes, names = (
        subset.index.intersection(counts.index),
        subset.columns.intersection(counts.columns),
    )
    tables = np.log2(counts.loc[genes, names] + 1), subset.loc[genes, names]
    actual, expected = (table.sub(table.mean(axis=1), axis=0).T for table in tables)
    correlations = np.corrcoef(actual, expected)[: len(names), len(names) :]
    assert correlations.argmax(axis=1).tolist() == list(range(len(names)))


def test_heat_induces_hsfa2():
    (profile,) = datasets.heat().mean_by_time().loc[datasets.loci("HSFA2")].to_numpy()
    assert profile.max() > profile[0] + 3


@pytest.mark.parametrize("load", [datasets.iron_ph_counts, datasets.iron_co2_counts])
def test_low_iron_induces_bhlh101(load):
    counts, samples = load()
    means = counts.loc[datasets.loci("bHLH101")[0]].groupby(samples["iron"]).mean()
    assert means["low"] > 2 * means["sufficient"]


def test_bsubtilis_has_eight_series_and_sigma_a_as_largest_hub():
    expression, known = datasets.bsubtilis()
    assert expression.samples[["series", "source"]].nunique().tolist() == [8, 138]
    assert known["regulator"].value_counts().index[0] == "BSU25200"
