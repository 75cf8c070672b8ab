"""Time ``helpers.ssm`` against its bare matrix products, and its LARS against scikit-learn's."""

import warnings
from unittest import mock

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path

import report
from helpers import datasets, ssm
from ssm_paper import load_sequences

LARS_SETTINGS = ssm.Settings("lars", gamma=0.1, tau=3, penalty=0.1, rounds=2)


def solve_per_gene(
    inputs: np.ndarray, outputs: np.ndarray, penalty: float, ridge: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Return what ``ssm.lars`` does, from scikit-learn with a shared Gram matrix."""
    assert ridge == 0
    shrunk, refitted = np.zeros((2, inputs.shape[1], outputs.shape[1]))
    options = {"Gram": inputs.T @ inputs, "alpha_min": penalty / (2 * len(inputs))}
    for gene, output in enumerate(outputs.T):
        path = lars_path(inputs, output, method="lasso", return_path=False, **options)
        shrunk[:, gene] = path[2]
        support = np.abs(shrunk[:, gene]) > 1e-10
        refitted[support, gene] = np.linalg.lstsq(inputs[:, support], output)[0]
    return shrunk, refitted


def compute_objective_ratio(
    inputs: np.ndarray, outputs: np.ndarray, penalty: float, _: float
) -> float:
    """Return the lasso objective of ``ssm.lars`` divided by that of scikit-learn."""
    solutions = (solver(inputs, outputs, penalty)[0] for solver in (ssm.lars, solve_per_gene))
    batched, reference = (
        np.sum((outputs - inputs @ weights) ** 2) + penalty * np.abs(weights).sum()
        for weights in solutions
    )
    return batched / reference


def time_gradient_ensemble() -> list[tuple[str, float, str]]:
    sequences, regulators = load_sequences()
    seconds = report.measure_cpu_seconds(
        lambda: ssm.restarts(sequences, regulators, ssm.Settings()), 1
    )
    inputs, residuals = np.ones((20, 24, 68)), np.ones((20, 24, 76))

    def multiply_matrices() -> None:
        for _ in range(100 * 100):
            inputs @ (inputs.mT @ residuals)

    ratio = seconds / report.measure_cpu_seconds(multiply_matrices, 1)
    return [
        ("20 gradient restarts of 100 epochs, 76 genes", seconds, "s"),
        ("The same, relative to its bare matrix products", ratio, "times"),
    ]


def time_lars_ensemble() -> list[tuple[str, float, str]]:
    sequences, regulators = load_sequences()

    def fit_ensemble() -> None:
        ssm.restarts(sequences, regulators, LARS_SETTINGS)

    batched = report.measure_cpu_seconds(fit_ensemble)
    with mock.patch("helpers.ssm._training.lars", solve_per_gene):
        reference = report.measure_cpu_seconds(fit_ensemble, repeats=1)
    with mock.patch("helpers.ssm._training.lars", wraps=ssm.lars) as spy:
        fit_ensemble()
    max_ratio = max(compute_objective_ratio(*call.args) for call in spy.call_args_list)
    return [
        ("20 LARS restarts of 2 epochs, 76 genes", batched, "s"),
        ("Speed-up over scikit-learn for each gene", reference / batched, "times"),
        (
            "Largest excess of our objective over scikit-learn's",
            round(max_ratio - 1, 9),
            "fraction",
        ),
    ]


def time_larger_inputs() -> list[tuple[str, float, str]]:
    rnaseq, regulators = datasets.nitrate_rnaseq()
    dream, _ = datasets.dream4(1)
    rng = np.random.default_rng(0)
    inputs, outputs = rng.normal(size=(100, 200)) / 10, rng.normal(size=(100, 1000))
    batched = report.measure_cpu_seconds(lambda: ssm.lars(inputs, outputs, 2.0))
    reference = report.measure_cpu_seconds(lambda: solve_per_gene(inputs, outputs, 2.0), repeats=1)
    small = report.measure_cpu_seconds(lambda: ssm.infer(dream), repeats=1)
    large = report.measure_cpu_seconds(lambda: ssm.infer(rnaseq, regulators, fdr=None), repeats=1)
    return [
        ("Speed-up of one lasso, 1,000 targets by 200 regulators", reference / batched, "times"),
        ("ssm.infer on DREAM4, 100 genes, with decoys", small, "s"),
        ("ssm.infer on RNA-seq, 1,426 genes by 201 regulators, no decoys", large, "s"),
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    report.save_results(
        "ssm_speed", time_gradient_ensemble() + time_lars_ensemble() + time_larger_inputs()
    )
