"""``grn design``, ``differential``, ``activity`` and ``infer --prior`` on a planted response."""

from pathlib import Path

import pandas as pd
import pytest
from factories import make_treated_counts, parse_table

from helpers import datasets
from helpers.errors import DataUnavailableError

ACTIVE_REGULATOR = "Os00000"


@pytest.fixture(autouse=True)
def prior(working_directory):
    counts, prior = make_treated_counts()
    counts.to_csv("counts.tsv", sep="\t")
    prior.to_csv("prior.tsv", sep="\t", index=False)
    return prior


def test_design_round_trips_as_a_sample_sheet(grn):
    status, stdout, _ = grn("design counts.tsv")
    design = parse_table(stdout).set_index("sample")
    assert status == 0
    assert design.loc["salt_2h_rep1", ["time", "series", "treated"]].tolist() == [2, "salt", 1]
    assert grn("design counts.tsv --out design.csv")[:2] == (0, "")
    assert (
        grn("differential counts.tsv --samples design.csv")[1] == grn("differential counts.tsv")[1]
    )


def test_differential_finds_the_planted_genes_and_their_onset(grn, prior):
    status, stdout, _ = grn("differential counts.tsv")
    table = parse_table(stdout).set_index("gene")
    induced = prior.loc[prior["regulator"] == ACTIVE_REGULATOR, "target"]
    assert (status, stdout.split("\t")[0]) == (0, "gene")
    assert len(table.drop(induced)) <= 0.15 * len(table)
    assert table.loc[induced, "onset"].median() == 2
    assert table.loc[induced, "log2fc_salt_4"].mean() == pytest.approx(3, abs=0.2)
    assert len(parse_table(grn("differential counts.tsv --all")[1])) == 600
    assert parse_table(grn("differential counts.tsv --fdr 1e-12")[1])["fdr"].max() <= 1e-12


def test_activity_finds_a_regulator_whose_transcript_does_not_change(grn):
    status, stdout, _ = grn("activity counts.tsv --prior prior.tsv")
    best = parse_table(stdout).iloc[0]
    assert (status, best.index[0], best["regulator"]) == (0, "regulator", ACTIVE_REGULATOR)
    assert (best["direction"], best["onset"]) == ("up", 2)
    assert abs(best["own_log2_fold_change"]) < 1


@pytest.mark.parametrize("command", ["activity", "infer"])
def test_prior_with_other_ids_shows_both_kinds(grn, prior, command):
    prior.replace("Os", "Zm", regex=True).to_csv("prior.tsv", sep="\t", index=False)
    status, stdout, stderr = grn(f"{command} counts.tsv --prior prior.tsv")
    assert (status, stdout) == (1, "")
    assert "Zm000" in stderr.splitlines()[-1]
    assert "Os000" in stderr.splitlines()[-1]


def test_infer_with_a_prior_recovers_withheld_targets(grn, prior):
    withheld = prior[prior["regulator"] == ACTIVE_REGULATOR].iloc[::4]
    prior.drop(withheld.index).to_csv("prior.tsv", sep="\t", index=False)
    status, stdout, stderr = grn("infer counts.tsv --prior prior.tsv")
    new_edges = parse_table(stdout).query("not known")
    assert status == 0
    assert "Method: supervised." in stderr
    assert len(new_edges.merge(withheld)) >= 0.8 * max(len(withheld), len(new_edges))


def test_infer_without_a_valid_null_prints_the_header_and_advice(grn):
    status, stdout, stderr = grn("infer counts.tsv --top 20")
    assert (status, len(stdout.splitlines())) == (0, 1)
    assert all(hint in stderr for hint in ("--all", "grn differential", "grn activity"))


@pytest.mark.parametrize("command", ["differential", "activity --prior prior.tsv"])
def test_report_names_the_best_row(grn, command):
    best = parse_table(grn(f"{command} counts.tsv")[1]).iloc[0, 0]
    assert grn(f"{command} counts.tsv --out report.html")[:2] == (0, "")
    assert best in Path("report.html").read_text(encoding="utf-8")


def test_symbols_of_the_input_table_get_their_own_column(grn):
    counts = pd.read_csv("counts.tsv", sep="\t")
    counts.insert(1, "gene_name", counts["gene"].str.replace("Os", "NAME"))
    counts.to_csv("counts.tsv", sep="\t", index=False)
    best = parse_table(grn("activity counts.tsv --prior prior.tsv")[1]).iloc[0]
    assert best[["regulator", "symbol"]].tolist() == [ACTIVE_REGULATOR, "NAME00000"]
    edges = parse_table(grn("infer counts.tsv --prior prior.tsv")[1])
    assert edges["target_symbol"].tolist() == edges["target"].str.replace("Os", "NAME").tolist()


def test_well_known_loci_get_symbols_without_the_alias_file(grn, monkeypatch):
    def raise_unavailable():
        raise DataUnavailableError("absent")

    monkeypatch.setattr(datasets, "symbols", raise_unavailable)
    Path("counts.tsv").write_text(Path("counts.tsv").read_text().replace("Os00012", "AT4G24020"))
    table = parse_table(grn("differential counts.tsv")[1])
    assert table.dropna(subset="symbol")[["gene", "symbol"]].to_numpy().tolist() == [
        ["AT4G24020", "NLP7"]
    ]


def test_activity_ranks_nlp7_in_the_top_three(grn):
    datasets.nitrate_root_counts()[0].to_csv("roots.tsv", sep="\t")
    status, stdout, _ = grn("activity roots.tsv --prior arabidopsis")
    assert status == 0
    assert "NLP7" in parse_table(stdout)["symbol"].head(3).tolist()
