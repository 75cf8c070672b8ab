"""The false calls of partial, meta, cdaa and ssm, on data without edges and with known edges.

Writes ``edge_free_calls.csv`` and ``false_fractions.csv`` to ``data/results``.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial as bind
from pathlib import Path

import numpy as np
import pandas as pd

from helpers import cdaa, datasets, edges, io, meta, partial, simulate, ssm
from helpers.errors import InputError
from helpers.expression import Expression

DATA = Path(__file__).parents[1] / "data"
FDR, DATA_SET_COUNT, REGULATOR_COUNT = 0.1, 10, 20
HOURS = (0, 0.5, 1, 2, 3, 4, 6, 8)
METHODS: dict[str, Callable[..., pd.DataFrame]] = {
    "partial": partial.infer,
    "meta": meta.infer,
    "cdaa": cdaa.infer,
    "ssm": ssm.infer,
}


def build_untimed(values: np.ndarray) -> Expression:
    """Label a matrix of genes by samples, and put the samples into three arbitrary groups."""
    groups = pd.DataFrame({"group": np.arange(values.shape[1]) % 3})
    return Expression(pd.DataFrame(values).rename(index="G{:03}".format), groups)


def simulate_noisy_sample(random_state: int) -> Expression:
    """Simulate white noise in 100 untimed samples, one of them eight times as noisy."""
    values = np.random.default_rng(random_state).normal(size=(100, 100))
    return build_untimed(values * np.r_[8, np.ones(99)])


def simulate_unlabelled_batches(random_state: int) -> Expression:
    """Simulate 20 genes in 100 untimed samples, with offsets in 4 batches that the sheet omits."""
    rng = np.random.default_rng(random_state)
    return build_untimed(rng.normal(0, 2, (20, 4)).repeat(25, axis=1) + rng.normal(size=(20, 100)))


def simulate_random_walks(random_state: int) -> Expression:
    """Simulate 20 random walks of 100 steps, with a sheet that omits the times."""
    return build_untimed(np.random.default_rng(random_state).normal(size=(20, 100)).cumsum(axis=1))


def simulate_graphical_model(
    gene_count: int, sample_count: int, random_state: int
) -> tuple[Expression, pd.DataFrame]:
    """Sample a Gaussian graphical model with about one edge for each gene."""
    rng, shape = np.random.default_rng(random_state), (gene_count, gene_count)
    weights = rng.choice([-1, 1], shape) * rng.uniform(0.5, 1, shape)
    weights = np.triu(weights * (rng.random(shape) < 2 / gene_count), 1)
    precision = weights + weights.T
    precision += np.eye(gene_count) * (0.2 - np.linalg.eigvalsh(precision)[0])
    noise = rng.normal(size=(gene_count, sample_count))
    expression = build_untimed(np.linalg.solve(np.linalg.cholesky(precision).T, noise))
    pairs = expression.genes.to_numpy()[np.argwhere(weights)]
    return expression, pd.DataFrame(pairs, columns=edges.PAIR)


TIMED_EDGE_FREE: dict[str, Callable[..., Expression]] = {
    "Impulses, 3 series": bind(simulate.edge_free, series=3),
    "Impulses, 6 series": simulate.edge_free,
    "Impulses, 12 series": bind(simulate.edge_free, series=12),
    "Impulses of fixed shape": bind(simulate.edge_free, "fixed shape"),
    "Impulses without noise": bind(simulate.edge_free, noise=0),
    "Daily rhythm, 2 series": bind(simulate.edge_free, "rhythm", series=2),
    "Offset per harvest": bind(simulate.edge_free, "harvest offset"),
    "Autoregressive genes": simulate.independent_genes,
    "Graded doses": bind(simulate.edge_free, "fixed shape", doses=range(2, 8)),
    "Doubling doses and a control": bind(simulate.edge_free, doses=[0, 1, 2, 4, 8, 16]),
}
EDGE_FREE = TIMED_EDGE_FREE | {
    "One noisy sample, no times": simulate_noisy_sample,
    "Unlabelled batches, 20 genes": simulate_unlabelled_batches,
    "Random walks, no times": simulate_random_walks,
}


def run_methods(
    expression: Expression, regulators: pd.Index | None
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the table of all pairs of each method that suits the data. A series is a group."""
    if timed := len(expression.times):
        samples = expression.samples
        expression = replace(expression, samples=samples.assign(group=samples["series"]))
    for name in METHODS if timed else ["partial", "meta"]:
        try:
            yield name, METHODS[name](expression, regulators, all_pairs=True)
        except InputError as error:
            print(f"{name} refuses {expression}: {error}")


def count_edge_free_calls(case: str, seed: int) -> Iterator[dict[str, object]]:
    """Count each method's calls with decoys, and at its paper's cut-off."""
    expression = EDGE_FREE[case](random_state=seed)
    group_count = expression.samples.get("series", expression.samples.get("group")).nunique()
    paper_rules = {
        "meta": f"level >= {round(meta.LEVEL_FRACTION * group_count)}",
        "cdaa": f"score >= {1 - cdaa.CUT_OFF}",
        "ssm": f"p < {ssm.CUT_OFF}",
    }
    for method, table in run_methods(expression, expression.genes[:REGULATOR_COUNT]):
        row = {"case": case, "seed": seed, "method": method, "calls": (table["fdr"] <= FDR).sum()}
        rule = paper_rules.get(method)
        yield row | {"paper_calls": len(table.query(rule)) if rule else pd.NA}


def load_networks() -> Iterator[tuple[str, int, Expression, pd.Index | None, pd.DataFrame]]:
    """Yield the name, number, data, regulators and true edges of each data set with edges."""
    example = DATA / "example"
    gold = pd.read_csv(example / "example_gold.tsv", sep="\t")
    paths = example / "example_expression.tsv", example / "example_samples.tsv"
    yield "Example", 1, io.read_expression(*paths), gold["regulator"], gold.query("true == 1")
    for number in range(1, 6):
        expression, gold = datasets.dream4(number)
        yield "DREAM4", number, expression, None, gold[gold["true"]]
    for number in range(1, 6):
        expression, gold = simulate.network_experiment(
            100, HOURS, series=8, regulators=REGULATOR_COUNT, replicates=3, random_state=number
        )
        yield "Simulated courses", number, expression, gold["regulator"], gold[gold["true"]]
    for number in range(1, 6):
        expression, true_edges = simulate_graphical_model(100, 300, number)
        yield "Gaussian graphical model", number, expression, None, true_edges


def count_false_calls() -> Iterator[dict[str, object]]:
    """Count each method's calls and false calls. Only partial is judged without direction."""
    for data, number, expression, regulators, true_edges in load_networks():
        reverse = true_edges.rename(columns={"regulator": "target", "target": "regulator"})
        for method, table in run_methods(expression, regulators):
            gold = pd.concat([true_edges, reverse]) if method == "partial" else true_edges
            false, called = ~edges.is_in(table, gold), table["fdr"] <= FDR
            yield {"data": data, "network": number, "method": method, "calls": called.sum()} | {
                "false_calls": false[called].sum(),
                "false_in_top_20": false[:20].sum(),
            }


def main() -> None:
    logging.disable()
    pd.DataFrame(count_false_calls()).to_csv(DATA / "results/false_fractions.csv", index=False)
    rows = [
        row
        for case in EDGE_FREE
        for seed in range(DATA_SET_COUNT)
        for row in count_edge_free_calls(case, seed)
    ]
    pd.DataFrame(rows).to_csv(DATA / "results/edge_free_calls.csv", index=False)


if __name__ == "__main__":
    main()
