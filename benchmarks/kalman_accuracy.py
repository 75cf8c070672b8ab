"""Measure the Kalman model, for the chapter on selecting regulators.

    python benchmarks/kalman_accuracy.py errors      write data/results/kalman_errors.csv
    python benchmarks/kalman_accuracy.py edge_free   write data/results/kalman_edge_free.csv
    python benchmarks/kalman_accuracy.py ablation    write data/results/kalman_ablation.csv
    python benchmarks/kalman_accuracy.py seeds       write data/results/kalman_seeds.csv

No setting was chosen on the networks from our own simulator that these files report.
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from error_rates import TIMED_EDGE_FREE
from helpers import datasets, edges, evaluate, io, kalman, simulate
from helpers._core.progress import track_progress
from helpers.expression import Expression

DATA = Path(__file__).parents[1] / "data"
FIRST_SEED = 2000
FDR_LEVELS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
LONG: dict[str, Any] = {"times": range(21), "treated_until": 10}
UNEVEN: dict[str, Any] = {"times": (0, 0.5, 1, 2, 3, 5, 8, 12), "replicates": 2}
# The number of networks, and the arguments of the simulator.
SCENARIOS: dict[str, tuple[int, dict[str, Any]]] = {
    "10 genes": (10, LONG | {"genes": 10, "series": 5, "edges_per_gene": 1.5, "hubs": 0.5}),
    "30 genes": (6, {"genes": 30, "series": 8}),
    "100 genes": (3, LONG | {"genes": 100, "series": 10}),
    "200 genes": (3, UNEVEN | {"genes": 200, "regulators": 25}),
    "Unrelated genes added": (8, UNEVEN | {"genes": 50, "regulators": 10, "series": 12}),
    "A third unmeasured": (8, LONG | {"genes": 60, "series": 8}),
}
DREAM4 = [("DREAM4", network) for network in range(1, 6)]
PARTIAL_DREAM4 = [("DREAM4, a third unmeasured", network) for network in range(1, 6)]


def load_case(scenario: str, network: int) -> tuple[Expression, pd.DataFrame]:
    """Return the expression and gold standard of a scenario, of DREAM4 or of the example."""
    if scenario == "DREAM4":
        return datasets.dream4(network)
    if scenario == "DREAM4, a third unmeasured":
        expression, gold = datasets.dream4(network)
        return omit_genes(expression, gold, np.random.default_rng(network).permutation(100)[:33])
    if scenario == "Example":
        gold = pd.read_csv(DATA / "example/example_gold.tsv", sep="\t").astype({"true": bool})
        return io.read_expression(DATA / "example/example_expression.tsv"), gold
    settings = SCENARIOS[scenario][1]
    expression, gold = simulate.network_experiment(**settings, random_state=network)
    if scenario == "A third unmeasured":
        return omit_genes(expression, gold, np.arange(40, 60))
    if scenario == "Unrelated genes added":
        unrelated = simulate.edge_free(genes=50, series=12, **UNEVEN, random_state=network).values
        unrelated = unrelated.set_axis(expression.samples.index, axis=1).add_prefix("U", axis=0)
        regulators = [*expression.genes[:10], *unrelated.index[:10]]
        expression = replace(expression, values=pd.concat([expression.values, unrelated]))
        gold = evaluate.label_pairs(gold[gold["true"]], regulators, expression.genes)
    return expression, gold


def omit_genes(
    expression: Expression, gold: pd.DataFrame, indices: np.ndarray
) -> tuple[Expression, pd.DataFrame]:
    """Remove the genes at these indices from the measurements and from the gold standard."""
    measured = list(expression.genes.delete(indices))
    return expression.select(measured), gold[gold[edges.PAIR].isin(measured).all(axis=1)]


def list_cases(scenario: str) -> list[tuple[str, int]]:
    """List the (scenario, network) pairs of one scenario."""
    return [(scenario, FIRST_SEED + index) for index in range(SCENARIOS[scenario][0])]


def rank_edges(scenario: str, network: int, **options: Any) -> pd.DataFrame:
    """Fit one case, and mark the true edges in its full edge table."""
    expression, gold = load_case(scenario, network)
    table = kalman.fit(expression, gold["regulator"].unique(), **options).edges(all_pairs=True)
    return table.merge(gold[[*edges.PAIR, "true"]])


def compute_aupr(table: pd.DataFrame) -> float:
    """Score a table from ``rank_edges``."""
    return round(evaluate.score(table, table[[*edges.PAIR, "true"]]).aupr, 4)


def compute_model_fdr(table: pd.DataFrame) -> pd.Series:
    """Compute the false discovery rate that the model states without the decoys' count."""
    return (1 - table["score"]).expanding().mean()


def measure_errors(scenario: str, network: int) -> pd.DataFrame:
    """Count the calls and false calls at each level, with and without the decoys' estimate."""
    table = rank_edges(scenario, network)
    rows = []
    for level in FDR_LEVELS:
        is_false = ~table["true"][table["fdr"] <= level]
        is_model_false = ~table["true"][compute_model_fdr(table) <= level]
        rows.append(
            (level, len(is_false), is_false.sum(), len(is_model_false), is_model_false.sum())
        )
    columns = ["level", "calls", "false_calls", "model_calls", "model_false_calls"]
    return pd.DataFrame(rows, columns=columns).assign(aupr=compute_aupr(table))


def measure_edge_free(scenario: str, network: int) -> pd.DataFrame:
    """Count the calls at 0.1 on data without edges, with and without the decoys' estimate."""
    expression = TIMED_EDGE_FREE[scenario](random_state=network)
    table = kalman.infer(expression, expression.genes[:20], all_pairs=True)
    is_called = {"calls": table["fdr"] <= 0.1, "model_calls": compute_model_fdr(table) <= 0.1}
    return pd.DataFrame(is_called).sum().to_frame().T


def measure_ablation(scenario: str, network: int) -> pd.DataFrame:
    """Compute the AUPR as the model's components are enabled in turn, with short chains."""
    rows = [
        (
            name,
            compute_aupr(
                rank_edges(scenario, network, without=kalman.IDEAS[index:], max_restarts=1)
            ),
        )
        for index, name in enumerate(["selection", *kalman.IDEAS])
    ]
    return pd.DataFrame(rows, columns=["component", "aupr"])


def measure_seeds(scenario: str, network: int) -> pd.DataFrame:
    """Count the edges that both of two seeds call at 0.1, and that either calls.

    The example is one network, so there ``network`` only selects the pair of seeds.
    """
    seeds = 2 * network, 2 * network + 1
    tables = [rank_edges(scenario, network, random_state=seed) for seed in seeds]
    seed_counts = pd.concat(tables).query("fdr <= 0.1").value_counts(edges.PAIR)
    return pd.DataFrame({"both": [(seed_counts == 2).sum()], "either": len(seed_counts)})


RECORDS = {
    "errors": (
        measure_errors,
        [case for name in SCENARIOS for case in list_cases(name)] + DREAM4 + PARTIAL_DREAM4,
    ),
    "edge_free": (
        measure_edge_free,
        [(name, seed) for name in TIMED_EDGE_FREE for seed in range(10)],
    ),
    "ablation": (measure_ablation, list_cases("30 genes") + DREAM4),
    "seeds": (measure_seeds, [*(("Example", index) for index in range(5, 10)), *DREAM4]),
}


def write_record(name: str) -> None:
    """Measure every case of a record, and write its file."""
    measure, cases = RECORDS[name]
    tables = {case: measure(*case) for case in track_progress(cases, "Networks")}
    table = pd.concat(tables, names=["scenario", "network"]).droplevel(-1)
    table.to_csv(DATA / f"results/kalman_{name}.csv")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    write_record(sys.argv[1])
