"""Time the Kalman model against its matrix products and a random forest, and on 5,000 genes."""

import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

import commands
import peers
from helpers import datasets, kalman, simulate
from helpers.expression import Expression
from helpers.kalman import _targets
from helpers.kalman._filtering import KalmanFilter
from report import measure_cpu_seconds, save_results


def time_gram_products(expression: Expression) -> tuple[float, float]:
    """Return the CPU seconds of a fit, and of its whitening, Gram and screening products alone."""
    gram_shapes, screen_shapes = [], []
    compute_gram, compute_products = KalmanFilter.compute_gram, _targets.compute_products

    def record_gram(kalman: KalmanFilter, columns: np.ndarray, *arrays: np.ndarray) -> np.ndarray:
        gram_shapes.append((len(arrays[0]), arrays[0].shape[1] + 1, *columns.shape[1:]))
        return compute_gram(kalman, columns, *arrays)

    def record_screen(drives: np.ndarray, columns: np.ndarray, information: np.ndarray) -> tuple:
        screen_shapes.append((len(drives) * drives.shape[1], columns[0].size, len(columns)))
        return compute_products(drives, columns, information)

    with (
        mock.patch.object(KalmanFilter, "compute_gram", record_gram),
        mock.patch.object(_targets, "compute_products", record_screen),
    ):
        fit_seconds = measure_cpu_seconds(partial(kalman.infer, expression), repeats=1)
    rng, product_seconds = np.random.default_rng(0), 0.0
    for (genes, drives, series, times), count in Counter(gram_shapes).items():
        stacked, rows = rng.random((genes, drives * series, times)), (genes, drives, -1)
        whiten = partial(np.matmul, stacked, rng.random((genes, times, times)))
        square = partial(np.matmul, stacked.reshape(rows), stacked.reshape(rows).mT)
        product_seconds += count * (measure_cpu_seconds(whiten) + measure_cpu_seconds(square))
    for (rows, points, columns), count in Counter(screen_shapes).items():
        screen = partial(np.matmul, rng.random((rows, points)), rng.random((points, columns)))
        product_seconds += count * measure_cpu_seconds(screen)
    return fit_seconds, product_seconds


def main() -> None:
    """Time the library call and the command."""
    dream, _ = datasets.dream4(1)
    fit_seconds, product_seconds = time_gram_products(dream)
    forest_seconds = measure_cpu_seconds(
        lambda: peers.infer_with_forest(dream, list(dream.genes)), repeats=1
    )
    large, _ = simulate.network_experiment(
        5_000, range(21), series=10, regulators=200, treated_until=10
    )
    with tempfile.TemporaryDirectory() as directory:
        run = commands.run_command(*commands.write_inputs(large, 200, Path(directory)))
    assert run.status == 0, run.stderr
    size = "200 regulators, 5,000 genes, 210 samples"
    rows = [
        ("DREAM4 network 1, kalman.infer", fit_seconds, "CPU s"),
        ("Against its bare matrix products", fit_seconds / product_seconds, "times as long"),
        ("The random-forest ODE takes", forest_seconds / fit_seconds, "times as long"),
        (f"{size}, grn infer, both chains together", run.seconds, "CPU s"),
        (f"{size}, peak memory", run.gigabytes, "GB"),
    ]
    save_results("kalman_speed", rows)


if __name__ == "__main__":
    main()
