"""Partial correlation against R's GeneNet, and its peak memory. Needs ``Rscript`` with GeneNet."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import report
from helpers import partial
from helpers.expression import Expression
from meta_speed import measure_peak_gigabytes, simulate_arrays

GENENET = """
suppressMessages(library(GeneNet))
x <- as.matrix(read.csv("values.csv"))
cpu <- function(call) sum(system.time(call)[1:2])
estimate <- cpu(pcor <- ggm.estimate.pcor(x, verbose = FALSE))
test <- cpu(network.test.edges(pcor, plot = FALSE, verbose = FALSE))
writeBin(c(estimate, test, pcor), "result.bin")
"""


def run_genenet(expression: Expression) -> tuple[float, float, np.ndarray]:
    """Return the CPU seconds of the estimate and of the test, and the partial correlations."""
    with tempfile.TemporaryDirectory() as directory:
        expression.values.T.to_csv(Path(directory, "values.csv"), index=False)
        Path(directory, "run.R").write_text(GENENET)
        command = ["Rscript", "run.R"]
        subprocess.run(
            command,
            cwd=directory,
            env=report.build_single_thread_environment(),
            check=True,
            stdout=subprocess.DEVNULL,
        )
        result = np.fromfile(Path(directory, "result.bin"))
    return result[0], result[1], result[2:].reshape(len(expression.genes), -1)


def main() -> None:
    if not shutil.which("Rscript"):
        sys.exit("This benchmark needs Rscript on PATH, with the R package GeneNet.")
    expression = simulate_arrays(3000)
    genes = expression.genes
    estimate, test, expected = run_genenet(expression)
    matrix = report.measure_cpu_seconds(lambda: partial.fit(expression).matrix(genes))
    network = report.measure_cpu_seconds(lambda: partial.infer(expression))
    error = np.abs(partial.fit(expression).matrix(genes).to_numpy() + np.eye(3000) - expected).max()
    memory = measure_peak_gigabytes(
        lambda: partial.infer(large := simulate_arrays(30_000), large.genes[:2000])
    )
    report.save_results(
        "partial_speed",
        [
            ("All partial correlations of 3,000 genes, 497 arrays", matrix, "s"),
            ("GeneNet's ggm.estimate.pcor", estimate, "s"),
            ("Speed-up over GeneNet, matrix only", estimate / matrix, "times"),
            ("Network with false discovery rates", network, "s"),
            ("GeneNet, with network.test.edges", estimate + test, "s"),
            ("Speed-up over GeneNet, network", (estimate + test) / network, "times"),
            ("Largest difference from GeneNet", error, "partial correlation"),
            ("Peak memory with the data, 2,000 regulators by 30,000 genes", memory, "GB"),
        ],
    )


if __name__ == "__main__":
    main()
