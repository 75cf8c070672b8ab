"""The grn command, as a user runs it."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from factories import parse_table, write_noise
from helpers.data import make_example

from helpers import __version__, cdaa, datasets, kalman, ssm, workflow
from helpers._core import limits
from helpers.workflow._analyses import SUGGESTED_GENE_COUNT

EXAMPLE = "example_expression.tsv --samples example_samples.tsv --regulators example_regulators.txt"
UNSUPERVISED_METHODS = [name for name in workflow.METHODS if name != "supervised"]
PROGRAM = [sys.executable, "-c", "import sys, helpers.cli; sys.exit(helpers.cli.main())"]


def test_shipped_example_matches_its_generator():
    for name, text in make_example.build_example_files().items():
        assert Path(name).read_text().splitlines() == text.splitlines(), name


def test_default_method_precision_on_the_example(grn):
    status, stdout, stderr = grn(f"infer {EXAMPLE}")
    edges = parse_table(stdout).merge(pd.read_csv("example_gold.tsv", sep="\t"))
    assert status == 0
    assert "Method: kalman." in stderr
    assert "at 0, 0.5, 1, 2, 3, 5, 8 (h); replicates: 3." in stderr
    assert len(edges) >= 10
    assert edges["true"].mean() > 0.7
    assert edges["fdr"].between(0, 1).all()


def test_default_method_without_times_is_partial(grn):
    write_noise(10, list("abcdefgh"))
    status, stdout, stderr = grn("infer noise.csv")
    assert (status, len(parse_table(stdout))) == (0, 0)
    assert "Method: partial." in stderr
    assert "--all ranks them" in stderr


@pytest.mark.parametrize("method", UNSUPERVISED_METHODS)
def test_all_pairs_output_is_invariant_to_file_order(grn, method):
    line = f"infer {EXAMPLE} --method {method} --all"
    status, stdout, _ = grn(line)
    edges, gold = parse_table(stdout), pd.read_csv("example_gold.tsv", sep="\t")
    assert (status, list(edges.columns[:4])) == (0, ["regulator", "target", "score", "sign"])
    assert len(edges.merge(gold)) == len(edges) == len(gold)
    assert np.isfinite(edges["score"]).all()
    assert edges.columns[4] == "fdr"
    assert edges["fdr"].between(0, 1).all()
    assert edges["score"].is_monotonic_decreasing
    for name in ("example_expression.tsv", "example_samples.tsv"):
        pd.read_csv(name, sep="\t", index_col=0).iloc[::-1, ::-1].to_csv(name, sep=";", decimal=",")
    assert grn(line)[1] == stdout


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("cdaa", r"at least 4 time points, and there are 2"),
        ("kalman", r"at least 3 steps.* has 1\."),
        ("ssm", r"at least 3 steps.* has 1\."),
        ("meta", r"'group' column"),
    ],
)
def test_insufficient_design_error_names_the_requirement(grn, method, expected):
    write_noise(10, ["0h_1", "0h_2", "1h_1", "1h_2"])
    status, stdout, stderr = grn(f"infer noise.csv --method {method}")
    assert (status, stdout) == (1, "")
    assert re.search(expected, stderr.splitlines()[-1])


@pytest.mark.parametrize("method", UNSUPERVISED_METHODS)
def test_pair_limit_error_suggests_top(grn, method):
    write_noise(8000, ["0h", "1h", "2h", "3h", "4h"])
    late = pd.read_csv("noise.csv", index_col=0)
    late[["3h", "4h"]] += 3  # CDAA looks for its waves before it counts pairs.
    late.to_csv("noise.csv")
    status, _, stderr = grn(f"infer noise.csv --method {method} --all")
    assert status == 1
    assert "Add --top 1000" in stderr.splitlines()[-1]


def test_suggested_gene_count_is_within_every_limit():
    pair_limits = [kalman.MAX_PAIRS, ssm.MAX_PAIRS, cdaa.MAX_PAIRS, limits.MAX_LISTED_PAIRS]
    assert min(pair_limits) >= SUGGESTED_GENE_COUNT**2
    assert SUGGESTED_GENE_COUNT <= kalman.MAX_REGULATORS


def test_top_excludes_noisy_unresponsive_genes(grn):
    values = pd.read_csv("example_expression.tsv", sep="\t", index_col=0)
    noise = np.random.default_rng(0).normal(8, 0.5, (2000, values.shape[1])).round(2)
    unresponsive = pd.DataFrame(noise, [f"unresponsive{n}" for n in range(2000)], values.columns)
    pd.concat([values, unresponsive]).to_csv("genome.csv")
    Path("listed.txt").write_text(Path("example_regulators.txt").read_text() + "unresponsive7\n")
    status, stdout, stderr = grn(
        "infer genome.csv --regulators listed.txt --top 40 --all --method partial"
    )
    assert status == 0
    assert "Kept the 40 of 2,050 genes" in stderr
    assert "unresponsive7" in stderr.partition("Regulators left out")[2]
    assert parse_table(stdout)["target"].nunique() == 40
    assert set(parse_table(stdout)["target"]) < set(values.index)


def test_keep_protects_genes_from_top(grn):
    line = "infer example_expression.tsv --method partial --all --top 5"
    default_genes = set(parse_table(grn(line)[1])["target"])
    protected = min({"G41", "G42", "G43", "G44", "G45", "G46"} - default_genes)
    Path("keep.txt").write_text(protected.lower())
    genes = set(parse_table(grn(f"{line} --keep keep.txt")[1])["target"])
    assert (genes - default_genes, len(genes)) == ({protected}, 5)


def test_fdr_and_seed_are_passed_to_the_method(grn, monkeypatch):
    calls = []
    empty = pd.DataFrame(columns=["regulator", "target", "score", "sign", "fdr"])
    monkeypatch.setattr(kalman, "infer", lambda *_, **options: calls.append(options) or empty)
    assert grn(f"infer {EXAMPLE} --fdr 0.2 --seed 7")[0] == 0
    assert calls == [{"all_pairs": False, "fdr": 0.2, "random_state": 7}]


def test_swapped_samples_are_reported_as_outliers(grn):
    stderr = grn("infer example_messy.csv --method partial")[2]
    assert f"Unlike their replicates, but kept: {', '.join(make_example.SWAPPED)}." in stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("infer absent.csv", "absent.csv: No such file"),
        ("infer .", "directory"),
        (
            "infer example_expression.tsv --samples example_gold.tsv",
            "listed more than once: G11, G12",
        ),
        (f"infer {EXAMPLE} --out edges.xlsx", "must end in .tsv"),
        (f"infer {EXAMPLE} --out absent/edges.tsv", "no directory absent"),
        (f"infer {EXAMPLE} --out ./example_samples.tsv", "would overwrite the input"),
        (f"infer {EXAMPLE} --top 0", "two genes or more"),
        (f"infer {EXAMPLE} --fdr 5", "between 0 and 1, not 5"),
        (f"infer {EXAMPLE} --fdr nan", "between 0 and 1, not nan"),
        (f"infer {EXAMPLE} --method supervised", "needs a prior"),
        (f"infer {EXAMPLE} --method kalman --prior example_gold.tsv", "no other method takes one"),
        (f"infer {EXAMPLE} --prior arabidopsis", "suits `grn activity` only"),
        (f"infer {EXAMPLE} --prior example_gold.tsv --out example_gold.tsv", "would overwrite"),
        ("differential example_expression.tsv --out genes.sif", "must end in .tsv, .csv, .html"),
        ("design example_expression.tsv --out design.html", "must end in .tsv, .csv."),
        ("score example_gold.tsv example_gold.tsv", "needs the columns"),
        ("fetch nitrite", "No data are called nitrite"),
    ],
)
def test_invalid_input_prints_one_error(grn, line, message):
    status, stdout, stderr = grn(line)
    assert (status, stdout, stderr.count("grn: error:")) == (1, "", 1)
    assert message in stderr.splitlines()[-1]


def test_out_never_overwrites_an_input_through_a_link(grn):
    Path("link.tsv").symlink_to("example_expression.tsv")
    assert "would overwrite" in grn(f"infer {EXAMPLE} --out link.tsv")[2]


def test_out_equals_stdout_and_is_unchanged_after_an_error(grn):
    line = f"infer {EXAMPLE} --method partial --all"
    assert grn(f"{line} --out edges.tsv")[:2] == (0, "")
    assert grn("infer example_expression.tsv --method meta --out edges.tsv")[0] == 1
    assert Path("edges.tsv").read_text() == grn(line)[1]


@pytest.mark.parametrize(
    ("gold", "expected_scope"),
    [
        ("A\tB\t1\nA\tC\t0\nA\tD\t1\nA\tE\t0\n", "4 pairs that the gold standard lists; 2 are"),
        ("TF,Target\na,b\na,d\nc,c\ne,e\n", "12 pairs of the gold standard's 3 regulators with"),
    ],
)
def test_score_reports_evaluated_pairs(grn, gold, expected_scope):
    Path("edges.tsv").write_text("A\tB\t3\nA\tC\t2\nA\tD\t1\nX\tY\t9\n")
    Path("gold.txt").write_text(gold)
    _, stdout, stderr = grn("score edges.tsv gold.txt")
    assert stdout.startswith("AUPR\t0.8333\n")  # Precision is 1 at B and 2/3 at D.
    assert expected_scope in stderr
    assert "ignored: 1 of 4" in stderr


def test_fetch_directory(grn):
    datasets.fetch("dream4/insilico_size100_1_timeseries.tsv")
    assert grn("fetch dream4 geo/") == (0, "", "Public files ready and checked: 11.\n")


def test_fetch_without_names_also_builds_the_slow_tables(grn, monkeypatch):
    calls = []
    monkeypatch.setattr(datasets, "fetch", calls.append)
    tables = ["go_annotations", "genome_assays", "compendium"]
    for name in tables:
        monkeypatch.setattr(datasets, name, lambda name=name: calls.append(name))
    assert grn("fetch")[0] == 0
    assert calls == [*sorted(datasets.registry().index), *tables]


def test_fetch_example_keeps_an_edited_file(grn):
    Path("example_regulators.txt").write_text("edited")
    assert grn("fetch example")[0] == 1
    assert Path("example_regulators.txt").read_text() == "edited"


@pytest.mark.parametrize(("option", "text"), [("--help", "examples:"), ("--version", __version__)])
def test_help_does_not_import_numpy(option, text):
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], option]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert text in result.stdout
    assert "numpy" not in result.stderr


@pytest.mark.parametrize("command", ["design", "differential", "infer --method partial"])
def test_plain_command_imports_no_plotting_or_learning_library(command):
    arguments = [*PROGRAM[1:], *command.split(), "example_expression.tsv"]
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True
    )
    assert not re.search(r"sklearn|matplotlib|networkx|scipy\.stats", result.stderr)


def test_output_is_utf8_in_any_locale(monkeypatch):
    write_noise(3, list("abcdefgh"))
    pd.read_csv("noise.csv", index_col=0).rename(index={"g0": "α-1"}).to_csv("noise.csv")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    result = subprocess.run(
        [*PROGRAM, "infer", "noise.csv", "--all"], capture_output=True, check=True
    )
    assert "α-1" in result.stdout.decode("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("interrupt", "status"), [(False, 141), (True, 130)])
def test_broken_pipe_or_sigint_exits_without_a_traceback(interrupt, status):
    write_noise(300, list("abcdefgh"))  # Its edges overfill the pipe, so the command must wait.
    with subprocess.Popen(
        [*PROGRAM, "infer", "noise.csv", "--all"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        if interrupt:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        stderr = process.stderr.read()
    assert process.returncode == status
    assert "Traceback" not in stderr
    assert "Error" not in stderr
