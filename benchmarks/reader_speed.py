"""Time the reader against ``pandas.read_csv`` on 30,000 genes by 500 samples, and on a prior."""

import logging
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import report
from helpers import io

GENE_COUNT, PRIOR_EDGE_COUNT = 30_000, 3_000_000


def make_tables() -> dict[str, pd.DataFrame]:
    """Return log2 values, counts and a prior, with genes in random order."""
    rng = np.random.default_rng(0)
    names = [f"line{s}_{t}h_rep{r}" for s in range(10) for t in range(10) for r in range(1, 6)]
    genes = pd.Index([f"AT1G{number:05}" for number in rng.permutation(GENE_COUNT)], name="gene")
    values = rng.normal(7, 2, (GENE_COUNT, 1)) + rng.normal(0, 0.5, (GENE_COUNT, len(names)))
    regulators, targets = rng.integers([500, GENE_COUNT], size=(PRIOR_EDGE_COUNT, 2)).T
    return {
        "log2 values": pd.DataFrame(values.round(4), genes, names),
        "counts": pd.DataFrame(rng.poisson(2**values), genes, names),
        "prior": pd.DataFrame({"target": genes[targets]}, genes[regulators].rename("regulator")),
    }


def main() -> None:
    logging.disable(logging.WARNING)
    rows = []
    with tempfile.TemporaryDirectory() as directory:
        for name, table in make_tables().items():
            io.write_edges(table.reset_index(), path := Path(directory, "table.csv"))
            read_file = io.read_prior if name == "prior" else io.read_expression
            readers = [partial(read_file, path), partial(pd.read_csv, path, index_col=0)]
            # In turns, so that a change in the machine's load affects both.
            runs = [[report.measure_cpu_seconds(each, 1) for each in readers] for _ in range(7)]
            seconds, pandas_seconds = np.min(runs, axis=0)
            rows.append((f"Reading {name}", seconds, "s"))
            rows.append(
                (f"Reading {name}, relative to read_csv", seconds / pandas_seconds, "times")
            )
    report.save_results("reader_speed", rows)


if __name__ == "__main__":
    main()
