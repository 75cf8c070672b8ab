"""CDAA's dissimilarity tables against a loop over pairs, and how the time grows with size."""

from functools import partial

import numpy as np
import pandas as pd

import report
from helpers import cdaa, simulate

WINDOW = (0, 12, 24)
# The interval that contains each 3 h step from 0 to 21 h, on the paper's grid.
INTERVAL_INDICES = [0, 1, 2, 2, 3, 3, 3]


def compute_pairwise_loop(regulators: pd.DataFrame, targets: pd.DataFrame) -> np.ndarray:
    """The same numbers from a Python loop over pairs, with NumPy inside each pair."""

    def compute_signals(profiles: pd.DataFrame) -> np.ndarray:
        scaled = cdaa.scaled_slopes(profiles).iloc[:, INTERVAL_INDICES]
        return np.stack([cdaa.events(scaled, threshold) for threshold in cdaa.THRESHOLDS], axis=1)

    regulator_signals = compute_signals(regulators)[:, :, None, :4]
    regulator_signals = np.stack([regulator_signals, -regulator_signals], axis=1)
    target_signals = np.lib.stride_tricks.sliding_window_view(compute_signals(targets), 4, axis=2)
    return np.array(
        [[np.abs(a - b).mean(axis=-1) for b in target_signals] for a in regulator_signals]
    )


def main() -> None:
    large = simulate.cascade(waves=(2000, 24_200, 4000), silent=0, random_state=1)
    profiles = cdaa.standardise(large.expression).sample(frac=1, random_state=0)
    regulators, targets = profiles.iloc[:200], profiles.iloc[200:]

    def compute_tables(target_count: int) -> cdaa.Tables:
        return cdaa.dissimilarities(regulators, targets.iloc[:target_count], WINDOW)

    expected = compute_pairwise_loop(regulators, targets.iloc[:20]).transpose(2, 3, 4, 0, 1)
    assert np.allclose(expected, [compute_tables(20).direct, compute_tables(20).inverted])

    base_seconds, tenfold_seconds = (
        report.measure_cpu_seconds(partial(compute_tables, target_count))
        for target_count in (3000, 30_000)
    )
    loop_seconds = report.measure_cpu_seconds(
        partial(compute_pairwise_loop, regulators, targets.iloc[:3000]), repeats=1
    )
    small = simulate.cascade()
    infer_seconds = [
        report.measure_cpu_seconds(partial(cdaa.infer, data.expression, regulators, fdr=None))
        for data, regulators in [(small, small.regulators), (large, large.regulators[::4])]
    ]
    rows = [
        ("CDAA tables, 200 regulators by 3,000 targets", base_seconds, "s"),
        ("CDAA tables: speed against a loop over pairs", loop_seconds / base_seconds, "times"),
        ("CDAA tables: cost of ten times the targets", tenfold_seconds / base_seconds, "times"),
        ("CDAA in one call, 230 regulators by 2,300 genes", infer_seconds[0], "s"),
        ("CDAA in one call, 755 regulators by 30,200 genes", infer_seconds[1], "s"),
    ]
    report.save_results("cdaa_speed", rows)


if __name__ == "__main__":
    main()
