"""Accuracy and cost of ``differential``, ``activity`` and ``supervised``, beside their peers.

    python benchmarks/regulators.py nulls
    python benchmarks/regulators.py commands
    python benchmarks/regulators.py supervised
    python benchmarks/regulators.py decoupler PYTHON      a Python 3.14 with decoupler 2.3.1
    python benchmarks/regulators.py inferelator PYTHON    one with inferelator_requirements.txt

Each part writes ``results/regulators_PART.csv``.
"""

import logging
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import commands
import report
from helpers import activity, datasets, differential, io, supervised
from helpers.expression import Expression

type Rows = list[tuple[str, float, str]]

DRAW_COUNT = 100


def load_nitrogen_course() -> Expression:
    counts, samples = datasets.nitrate_root_counts()
    return Expression(io.to_log2(counts), samples, "min", "counts")


def permute_within_times(expression: Expression, seed: int) -> Expression:
    """Shuffle ``treated`` among the samples of each time."""
    rng, samples = np.random.default_rng(seed), expression.samples[["time", "treated"]]
    treated = samples.groupby("time")["treated"].transform(rng.permutation)
    return replace(expression, samples=samples.assign(treated=treated))


def measure_nulls() -> Rows:
    course, prior = load_nitrogen_course(), datasets.dap_seq()
    course = course.where(course.samples["time"] > 0)
    control = course.split()["control"]
    is_first = control.samples["replicate"] == 1
    control = replace(control, samples=control.samples[["time"]].assign(treated=1 * is_first))
    gene_counts, regulator_counts = [], []
    for seed in range(DRAW_COUNT):
        genes = differential.find_responses(permute_within_times(control, seed)).table
        regulators = activity.rank_regulators(permute_within_times(course, seed), prior).table
        gene_counts.append((genes["fdr"] <= 0.05).sum())
        regulator_counts.append((regulators["fdr"] <= 0.05).sum())
    return [
        ("Control against control: median calls", np.median(gene_counts), "genes"),
        ("Control against control: most calls", max(gene_counts), "genes"),
        ("Control against control: no call", np.mean(np.equal(gene_counts, 0)), "of draws"),
        ("Activity, permuted labels: no call", np.mean(np.equal(regulator_counts, 0)), "of draws"),
    ]


def run_peer(python: str, script: str, directory: Path) -> float:
    """Run a peer on the files in ``directory``, and return its CPU time."""
    command = [python, Path(__file__).with_name(script), directory]
    subprocess.run(
        command, env=report.build_single_thread_environment(), check=True, capture_output=True
    )
    return float((directory / "seconds.txt").read_text())


def compare_decoupler(directory: Path, python: str) -> Rows:
    course, prior = load_nitrogen_course(), datasets.dap_seq()
    changes = differential.find_responses(course).changes["nitrogen"]
    changes.to_csv(directory / "changes.tsv", sep="\t")
    prior.to_csv(directory / "prior.tsv", sep="\t", index=False)
    peer_seconds = run_peer(python, "decoupler_run.py", directory)
    seconds = report.measure_cpu_seconds(lambda: activity.rank_regulators(course, prior))
    peer_scores = pd.read_csv(directory / "scores.tsv", sep="\t", index_col=0).abs().max(axis=1)
    scores = activity.rank_regulators(course, prior).table.set_index("regulator")["score"]
    (nlp7,) = datasets.loci("NLP7")
    return [
        ("activity, from the samples", seconds, "s"),
        ("decoupler's ulm, from the fold changes", peer_seconds, "s"),
        ("Speed-up over decoupler", peer_seconds / seconds, "times"),
        ("NLP7 by activity", scores.rank(ascending=False)[nlp7], "rank"),
        ("NLP7 by decoupler", peer_scores.rank(ascending=False)[nlp7], "rank"),
    ]


def split_bsubtilis(fold: int) -> tuple[Expression, pd.DataFrame, pd.DataFrame]:
    """Return the arrays, and the training and test labels as targets by regulators."""
    expression, known = datasets.bsubtilis()
    known = known[known["target"].isin(expression.genes)]
    labels = pd.crosstab(known["target"], known["regulator"])
    is_test = np.arange(len(labels)) // 40 % 5 == fold
    return expression, labels[~is_test], labels[is_test]


def infer_edges(expression: Expression, training: pd.DataFrame) -> pd.DataFrame:
    prior = training.stack().rename("edge").reset_index().query("edge > 0")
    return supervised.infer(expression, prior=prior, all_pairs=True)


def tabulate_scores(
    edges: pd.DataFrame, column: str, test: pd.DataFrame, default: float
) -> pd.DataFrame:
    table = edges.pivot(index="target", columns="regulator", values=column)
    return table.reindex_like(test).fillna(default)


def score_ranking(name: str, scores: pd.DataFrame, test: pd.DataFrame) -> Rows:
    aupr = average_precision_score(test.stack(), scores.stack())
    auroc = [roc_auc_score(test[each], scores[each]) for each in test.columns[test.any()]]
    return [(f"{name}: AUPR", aupr, ""), (f"{name}: mean AUROC per regulator", np.mean(auroc), "")]


def measure_supervised() -> Rows:
    rows, aupr, outcomes = [], [], []
    for fold in range(5):
        expression, training, test = split_bsubtilis(fold)
        edges = infer_edges(expression, training)
        ranking_rows = score_ranking(
            "supervised, fold 0", tabulate_scores(edges, "score", test, 0), test
        )
        aupr.append(ranking_rows[0][1])
        outcomes += list(test.to_numpy()[tabulate_scores(edges, "fdr", test, 1) <= 0.1])
        if fold == 0:
            rows += ranking_rows
            rows += score_ranking("Out-degree, fold 0", test * 0 + training.sum(), test)
            rows += [("Chance, fold 0: AUPR", test.mean(axis=None), "")]
    return [
        *rows,
        ("supervised, mean of five folds: AUPR", np.mean(aupr), ""),
        ("Held-out calls at fdr 0.1, five folds", len(outcomes), "edges"),
        ("Of these, absent from the curated network", 1 - np.mean(outcomes), "of calls"),
    ]


def write_inferelator_inputs(directory: Path) -> None:
    expression, training, test = split_bsubtilis(0)
    arrays = expression.where(~expression.samples["source"].duplicated())
    arrays.values.T.to_csv(directory / "expression.tsv", sep="\t")
    training.to_csv(directory / "prior.tsv", sep="\t")
    (directory / "regulators.tsv").write_text("\n".join(test.columns))
    (directory / "targets.tsv").write_text("\n".join(test.index))


def score_inferelator(directory: Path) -> Rows:
    expression, training, test = split_bsubtilis(0)
    peer_seconds = float((directory / "seconds.txt").read_text())
    seconds = report.measure_cpu_seconds(lambda: infer_edges(expression, training))
    scores = tabulate_scores(pd.read_csv(directory / "edges.tsv", sep="\t"), "score", test, 0)
    return [
        *score_ranking("Inferelator, fold 0", scores, test),
        (f"Inferelator, the {len(test)} held-out targets", peer_seconds, "s"),
        (f"supervised, all {len(expression.genes):,} genes", seconds, "s"),
        ("Speed-up over Inferelator", peer_seconds / seconds, "times"),
    ]


def measure_commands(directory: Path) -> Rows:
    """Simulate counts of 30,000 genes, and a prior of 350 regulators as dense as DAP-seq."""
    rng, rows = np.random.default_rng(0), []
    genes = np.array([f"gene{index:05}" for index in range(30_000)])
    is_edge = rng.random((len(genes), 350)) < rng.uniform(0.01, 0.35, 350)
    targets, regulators = is_edge.nonzero()
    prior, counts = directory / "prior.tsv", directory / "counts.tsv"
    edges = pd.DataFrame({"regulator": genes[regulators], "target": genes[targets]})
    edges.to_csv(prior, sep="\t", index=False)
    for time_count in (10, 100):
        design = pd.MultiIndex.from_product([["cold", "mock"], range(time_count), [1, 2, 3]])
        names = [f"{series}_{time}h_rep{replicate}" for series, time, replicate in design]
        activities = rng.normal(0, 0.05, (350, len(names) // 3)).repeat(3, axis=1)
        means = np.exp(rng.normal(5, 1.5, (len(genes), 1)) + is_edge @ activities)
        table = pd.DataFrame(rng.negative_binomial(20, 20 / (20 + means)), genes, names)
        table.rename_axis("gene").to_csv(counts, sep="\t")
        for name in ("differential", "activity", "infer"):
            options = [] if name == "differential" else ["--prior", prior]
            result = commands.run_command(commands.GRN, name, counts, *options)
            if result.status:
                sys.exit(result.stderr)
            label = f"grn {name}, {len(names)} samples"
            rows += [
                (label, result.seconds, "s"),
                (f"{label}: peak memory", result.gigabytes, "GB"),
            ]
    return rows


def main() -> None:
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        match sys.argv[1:]:
            case ["nulls"]:
                rows = measure_nulls()
            case ["commands"]:
                rows = measure_commands(directory)
            case ["supervised"]:
                rows = measure_supervised()
            case ["decoupler", python]:
                rows = compare_decoupler(directory, python)
            case ["inferelator", python]:
                write_inferelator_inputs(directory)
                run_peer(python, "inferelator_prior_run.py", directory)
                rows = score_inferelator(directory)
            case _:
                sys.exit(__doc__)
    report.save_results(f"regulators_{sys.argv[1]}", rows)


if __name__ == "__main__":
    main()
