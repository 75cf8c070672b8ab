"""Each method's time and memory: at a typical size, with ten times the genes, and at its limit.

Every run of ``grn`` is under a cap on memory. Name methods as arguments to renew only their rows.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import report
from commands import CommandResult, run_command, write_inputs
from helpers import cdaa, kalman, ssm, workflow
from helpers._core import limits
from helpers.expression import Expression
from meta_speed import measure_peak_gigabytes

CAP_GIGABYTES = 4
HOURS = np.array([0, 0.5, 1, 3, 6, 12, 24])
# Regulators and genes of a typical analysis; the pair limit, and the regulator count used at it.
SIZES = {
    "kalman": (50, 500, kalman.MAX_PAIRS, kalman.MAX_REGULATORS),
    "ssm": (50, 500, ssm.MAX_PAIRS, 200),
    "cdaa": (200, 3_000, cdaa.MAX_PAIRS, 1_000),
    "meta": (750, 3_000, limits.MAX_PAIRS, 30_000),
    "partial": (750, 3_000, limits.MAX_PAIRS, 30_000),
}


def simulate_experiment(gene_count: int, method: str) -> Expression:
    """Simulate noisy sigmoids in duplicate: 3 series of 7 times, or 9 for meta and partial."""
    rng = np.random.default_rng(0)
    courses = []
    for series in range(9 if method in ("meta", "partial") else 3):
        onset, height = rng.normal(2.5, 1.2, (gene_count, 1)), rng.normal(0, 1.5, (gene_count, 1))
        wave = 8 + height / (1 + np.exp(3 * (onset - np.arange(len(HOURS)))))
        courses.append((wave.repeat(2, axis=1), f"s{series}"))
    values = np.hstack([wave for wave, _ in courses])
    labels = np.repeat([name for _, name in courses], 2 * len(HOURS))
    sample_metadata = pd.DataFrame(
        {"series": labels, "time": np.resize(HOURS.repeat(2), len(labels))}
    )
    names = [f"g{number:06}" for number in range(gene_count)]
    table = pd.DataFrame(values + rng.normal(0, 0.2, values.shape), names)
    return Expression(table, sample_metadata.assign(group=labels))


def run_method(
    method: str, regulator_count: int, gene_count: int, status: int = 0
) -> CommandResult:
    """Run ``grn infer`` under the memory cap, and require this exit ``status``."""
    with tempfile.TemporaryDirectory() as directory:
        arguments = write_inputs(
            simulate_experiment(gene_count, method), regulator_count, Path(directory)
        )
        result = run_command(
            *arguments, "--method", method, "--scale", "log2", cap_gigabytes=CAP_GIGABYTES
        )
    if result.status != status or "Out of memory" in result.stderr:
        sys.exit(f"{method}, {gene_count} genes: status {result.status}\n{result.stderr[-300:]}")
    return result


def measure_method(method: str) -> list[tuple[str, float, str]]:
    """Measure the rows of one method."""
    regulator_count, typical_count, max_pairs, limit_regulators = SIZES[method]
    rows = []
    for gene_count in (typical_count, 10 * typical_count):
        expression = simulate_experiment(gene_count, method)
        infer = partial(
            workflow.infer, expression, expression.genes[:regulator_count], method=method
        )
        with workflow.notes():
            gigabytes = measure_peak_gigabytes(infer)
            seconds = report.measure_cpu_seconds(infer, repeats=1)
        process = run_method(method, regulator_count, gene_count)
        size = f"{method}, {regulator_count:,} by {gene_count:,}"
        rows += [(f"{size}, helpers", seconds, "s"), (f"{size}, helpers", gigabytes, "GB")]
        rows += [(f"{size}, grn", process.seconds, "s"), (f"{size}, grn", process.gigabytes, "GB")]
    largest = run_method(method, limit_regulators, gene_count := max_pairs // limit_regulators)
    size = f"{method}, {limit_regulators:,} by {gene_count:,} (its limit), "
    size += f"grn under a {CAP_GIGABYTES} GB cap"
    rejected = run_method(method, limit_regulators, gene_count + gene_count // 10, status=1)
    rows += [(size, largest.seconds, "s"), (size, largest.gigabytes, "GB")]
    return [*rows, (f"{method}, refusing a tenth more", rejected.seconds, "s")]


def main(methods: list[str]) -> None:
    """Measure these methods, and keep the saved rows of the others."""
    rows = []
    for method in SIZES:
        if method in methods:
            rows += measure_method(method)
        else:
            saved = pd.read_csv(report.RESULTS_DIRECTORY / "limits.csv")
            rows += saved[saved["measure"].str.startswith(method)].to_numpy().tolist()
    report.save_results("limits", rows)


if __name__ == "__main__":
    main(sys.argv[1:] or list(SIZES))
