"""Time the whole grn command, with start-up and I/O, against the computation alone in SciPy."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import report
from commands import GRN, run_command, write_inputs
from helpers import io
from helpers._core.correlation import normalize_rows
from meta_speed import rank_with_scipy, simulate_arrays

GENE_COUNT, REGULATOR_COUNT = 14_905, 757


def time_command(*command: str | Path) -> float:
    """Measure the minimum CPU time of three successful runs."""
    results = [run_command(*command) for _ in range(3)]
    if results[0].status:
        sys.exit(results[0].stderr)
    return min(result.seconds for result in results)


def main() -> None:
    expression = simulate_arrays(GENE_COUNT)
    groups = [normalize_rows(part.values.to_numpy()) for part in expression.split("group").values()]
    scipy_seconds = report.measure_cpu_seconds(
        lambda: rank_with_scipy(groups, REGULATOR_COUNT), repeats=1
    )
    with tempfile.TemporaryDirectory() as directory:
        command = write_inputs(expression, REGULATOR_COUNT, Path(directory))
        command_seconds = time_command(*command, "--method", "meta")
        values_path, metadata_path = Path(directory, "values.tsv"), Path(directory, "sheet.tsv")
        read_seconds = report.measure_cpu_seconds(
            lambda: io.read_expression(values_path, metadata_path)
        )
        pandas_seconds = report.measure_cpu_seconds(
            lambda: pd.read_csv(values_path, sep="\t", index_col=0)
        )
    report.save_results(
        "cli_speed",
        [
            ("grn --help", time_command(GRN, "--help"), "s"),
            (
                "grn infer --method meta, 757 regulators by 14,905 genes, 497 arrays",
                command_seconds,
                "s",
            ),
            ("Plain SciPy, the computation alone", scipy_seconds, "s"),
            ("Speed-up of the whole command", scipy_seconds / command_seconds, "times"),
            ("Reading and checking that table", read_seconds, "s"),
            ("Cost over a bare pandas.read_csv", read_seconds / pandas_seconds, "times"),
        ],
    )


if __name__ == "__main__":
    main()
