"""Time a call, and record a benchmark's results where the book reads them."""

import os
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

RESULTS_DIRECTORY = Path(__file__).parent / "results"


def build_single_thread_environment() -> dict[str, str]:
    """Return environment variables that limit a subprocess to one BLAS thread."""
    return os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def measure_cpu_seconds(call: Callable[[], object], repeats: int = 3) -> float:
    """Return the minimum CPU time of ``repeats`` calls, on one thread."""
    seconds = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            call()
            seconds.append(time.process_time() - start)
    return min(seconds)


def save_results(name: str, rows: list[tuple[str, float, str]]) -> None:
    """Print rows of (measure, value, unit), and write them to ``results/NAME.csv``."""
    table = pd.DataFrame(rows, columns=["measure", "value", "unit"])
    table["value"] = [f"{float(f'{value:.3g}'):g}" for value in table["value"]]
    print(table.to_string(index=False))
    RESULTS_DIRECTORY.mkdir(exist_ok=True)
    table.to_csv(RESULTS_DIRECTORY / f"{name}.csv", index=False)
