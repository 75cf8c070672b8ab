"""The meta-analysis against plain SciPy and the bare matrix products, and its peak memory."""

import tracemalloc
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

import report
from helpers import datasets, meta
from helpers._core.correlation import normalize_rows
from helpers.expression import Expression

TOP = 59_676


def simulate_arrays(gene_count: int) -> Expression:
    """Simulate genes in 30 co-expressed modules, on 497 arrays in the paper's nine groups."""
    sizes = datasets.project_table("srivastava_table1.csv").set_index("group")["samples"]
    rng = np.random.default_rng(0)
    modules = rng.normal(size=(30, sizes.sum()))[rng.integers(30, size=gene_count)]
    values = rng.normal(size=modules.shape) + rng.uniform(0, 2, (gene_count, 1)) * modules
    table = pd.DataFrame(values, [f"g{k:05}" for k in range(gene_count)])
    return Expression(table, pd.DataFrame({"group": sizes.index.repeat(sizes)}))


def measure_peak_gigabytes(call: Callable[[], object]) -> float:
    """Measure the peak memory of a call."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e9


def rank_with_scipy(groups: list[np.ndarray], regulator_count: int) -> np.ndarray:
    """Find the flat indices of the best pairs, from a p-value for every pair in every group."""
    level, chi2 = np.zeros((2, regulator_count, len(groups[0])))
    for z in groups:
        r, dof = (z[:regulator_count] @ z.T).clip(-1 + 1e-12, 1 - 1e-12), z.shape[1] - 2
        p = stats.t.sf(r * np.sqrt(dof / (1 - r**2)), dof)
        level += p < 0.01
        chi2 -= 2 * np.log(np.maximum(p, 1e-300))
    np.fill_diagonal(level, -1)
    candidates = np.flatnonzero(level >= np.partition(level.ravel(), -TOP)[-TOP])
    return candidates[np.lexsort((-chi2.take(candidates), -level.take(candidates)))[:TOP]]


def main() -> None:
    expression, count = simulate_arrays(14_905), 757
    profiles = expression.values.iloc[:count]
    groups = [normalize_rows(part.values.to_numpy()) for part in expression.split("group").values()]
    expected, product = [], np.empty((count, len(expression.genes)))
    scipy_seconds = report.measure_cpu_seconds(
        lambda: expected.append(rank_with_scipy(groups, count)), repeats=1
    )
    bare = report.measure_cpu_seconds(
        lambda: [np.matmul(z[:count], z.T, out=product) for z in groups]
    )
    selection_seconds = report.measure_cpu_seconds(
        lambda: meta.network(expression, profiles, top=TOP)
    )
    paper = report.measure_cpu_seconds(lambda: meta.infer(expression, profiles.index, fdr=None))
    default = report.measure_cpu_seconds(lambda: meta.infer(expression, profiles.index))
    table = meta.network(expression, profiles, top=TOP)
    rows, columns = (expression.genes.get_indexer(table[side]) for side in ("regulator", "target"))
    # A to B and B to A tie, so either may come first.
    endpoints = (
        np.sort([rows, columns], axis=0),
        np.sort(np.divmod(expected[0], len(groups[0])), axis=0),
    )
    mismatch_count = (endpoints[0] != endpoints[1]).any(axis=0).sum()
    memory = measure_peak_gigabytes(
        lambda: meta.infer(large := simulate_arrays(30_000), large.genes[:2000])
    )
    report.save_results(
        "meta_speed",
        [
            ("Top 59,676 of 757 regulators by 14,905 genes, 497 arrays", selection_seconds, "s"),
            ("The same data at the paper's cut-off", paper, "s"),
            ("The same data at the default cut-off, with decoys", default, "s"),
            ("Plain SciPy", scipy_seconds, "s"),
            ("Bare matrix products", bare, "s"),
            ("Speed-up over plain SciPy", scipy_seconds / selection_seconds, "times"),
            ("Cost over the bare products", selection_seconds / bare, "times"),
            ("Ranks that differ from SciPy's", mismatch_count, "edges"),
            ("Peak memory with the data, 2,000 regulators by 30,000 genes", memory, "GB"),
        ],
    )


if __name__ == "__main__":
    main()
