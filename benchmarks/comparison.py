"""Score every method on the same data, for the chapter "All methods on the same data".

    python benchmarks/comparison.py             the book's methods and the baselines
    python benchmarks/comparison.py --forest    the random-forest ODE

    python -m venv _build/inferelator
    _build/inferelator/bin/pip install -r benchmarks/inferelator_requirements.txt
    python benchmarks/comparison.py --inferelator _build/inferelator/bin/python

Each run replaces its own rows of ``data/results/comparison_*.csv`` and keeps the others.
"""

import argparse
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial as with_options
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import peers
from helpers import (
    baselines,
    cdaa,
    datasets,
    differential,
    edges,
    evaluate,
    kalman,
    kinetics,
    partial,
    simulate,
    ssm,
)
from helpers.expression import Expression

DATA = Path(__file__).parents[1] / "data/results"
NETWORKS = {
    "DREAM4": range(1, 6),
    "Simulated": range(7001, 7011),
    "Nitrate": [1],
    "B. subtilis": [1],
}
REAL_DATA = ("Nitrate", "B. subtilis")
RECALLS = np.arange(1, 51) / 50
TOP = 100
FDR = 0.1
RESAMPLES = 400

Method = Callable[[Expression, list[str]], pd.DataFrame]
TimedMethod = Callable[[Expression, list[str]], tuple[pd.DataFrame, float]]


@dataclass(frozen=True)
class Case:
    """What a method is given, and the ``gold`` pairs on which it is scored."""

    expression: Expression
    regulators: list[str]
    gold: pd.DataFrame

    @property
    def fingerprint(self) -> float:
        """A checksum of the data, which shows when recorded results are stale."""
        return float(self.expression.values.std(axis=1).sum())


def load_case(data: str, network: int) -> Case:
    """Load one of the ``NETWORKS``. Real data are scored only on regulators with known edges."""
    if data == "Nitrate":
        expression, regulators = datasets.nitrate_rnaseq()
        known = datasets.nitrate_assays().query("assay == 'TARGET'")
        gold = evaluate.label_pairs(known, known["regulator"], expression.genes)
        return Case(expression, regulators, gold)
    if data == "B. subtilis":
        expression, known = datasets.bsubtilis()
        known = known[known.isin(set(expression.genes)).all(axis=1)]
        gold = evaluate.label_pairs(known, known["regulator"], known["target"])
        expression = expression.select({*known["regulator"], *known["target"]})
        return Case(expression, sorted(set(known["regulator"])), gold)
    if data == "DREAM4":
        expression, gold = datasets.dream4(network)
    else:
        expression, gold = simulate.network_experiment(30, series=6, random_state=network)
    return Case(expression, list(expression.genes), gold)


def rank_by_amplitude(expression: Expression, regulators: list[str]) -> pd.DataFrame:
    """The product of the two genes' largest changes from the start of any series."""
    changes = [differential.fold_changes(course) for course in expression.split().values()]
    amplitude = pd.concat(changes, axis=1).abs().max(axis=1)
    score = pd.DataFrame(np.outer(amplitude[regulators], amplitude), regulators, amplitude.index)
    return edges.from_matrix(score, np.zeros(score.shape))


def infer_without_treatment(expression: Expression, regulators: list[str]) -> pd.DataFrame:
    """Run the Kalman model without the ``treated`` column, which the other methods ignore."""
    unlabelled = replace(
        expression, samples=expression.samples.drop(columns="treated", errors="ignore")
    )
    return kalman.infer(unlabelled, regulators, all_pairs=True)


METHODS: dict[str, Method] = {
    "Amplitude": rank_by_amplitude,
    "Correlation": baselines.pearson,
    "Lagged correlation": baselines.lagged_correlation,
    "Causal regression": baselines.causal_regression,
    "Partial correlation": with_options(partial.infer, all_pairs=True),
    "CDAA": with_options(cdaa.infer, all_pairs=True, fdr=None),
    "Kinetic shift": kinetics.infer,
    "Nitrate SSM": with_options(ssm.infer, all_pairs=True, fdr=None),
    "Kalman, no treatment times": infer_without_treatment,
    "Kalman": with_options(kalman.infer, all_pairs=True),
}


def add_timer(method: Method) -> TimedMethod:
    """Wrap a method so that it also returns its CPU seconds on one thread."""

    def run(expression: Expression, regulators: list[str]) -> tuple[pd.DataFrame, float]:
        with threadpool_limits(1):
            start = time.process_time()
            return method(expression, regulators), time.process_time() - start

    return run


def compute_scores(table: pd.DataFrame, gold: pd.DataFrame) -> dict[str, float]:
    """AUPR, AUROC, chance, and the true edges among the ``TOP`` best, where ties share credit."""
    scores = evaluate.score(table, gold)
    labelled = gold.merge(table[[*edges.PAIR, "score"]], how="left").fillna({"score": -np.inf})
    ties = labelled.groupby("score")["true"].agg(["size", "sum"])[::-1].cumsum()
    top = np.interp(TOP, [0, *ties["size"]], [0, *ties["sum"]])
    return {"aupr": scores.aupr, "auroc": scores.auroc, "chance": scores.chance, "top100": top}


def count_discoveries(table: pd.DataFrame, gold: pd.DataFrame) -> dict[str, float]:
    """For a method that estimates its error rate: the scored edges it calls, and the true ones."""
    if "fdr" not in table:
        return {}
    called = gold.merge(table.loc[table["fdr"] <= FDR, edges.PAIR])
    return {"called": len(called), "correct": called["true"].sum()}


def compute_precision_curve(table: pd.DataFrame, gold: pd.DataFrame) -> np.ndarray:
    """The precision where the ranking first reaches each of the ``RECALLS``."""
    points = evaluate.precision_recall(table, gold)
    return points["precision"].to_numpy()[points["recall"].searchsorted(RECALLS)]


def compute_regulator_aurocs(table: pd.DataFrame, gold: pd.DataFrame) -> pd.DataFrame:
    """Each regulator's AUROC, and its mean AUROC when given the other regulators' rankings."""
    labels = gold.pivot(index="regulator", columns="target", values="true")
    score = table.pivot(index="regulator", columns="target", values="score").reindex_like(labels)
    # Leaving out the assayed regulators as targets gives every row the same candidates.
    labels, score = labels.dropna(axis=1).astype(bool), score.drop(columns=labels.index)
    areas = np.array([[roc_auc_score(t, s) for s in score.to_numpy()] for t in labels.to_numpy()])
    swapped = (areas.sum(axis=1) - areas.diagonal()) / (len(areas) - 1)
    return pd.DataFrame({"regulator": labels.index, "auroc": areas.diagonal(), "swapped": swapped})


def compute_weighted_aupr_ratios(labelled: pd.DataFrame, weights: np.ndarray) -> np.ndarray:
    """Compute AUPR over chance for each row of ``weights`` (resamples, sorted regulators)."""
    thresholds = np.unique(labelled.loc[labelled["true"], "score"])[::-1]
    regulator = pd.factorize(labelled["regulator"], sort=True)[0]
    # Precision matters only where recall changes, so pairs are binned between true scores.
    bins = np.searchsorted(-thresholds, -labelled["score"])
    counts = np.zeros((2, weights.shape[1], len(thresholds) + 1))
    np.add.at(counts, (labelled["true"].to_numpy(int), regulator, bins), 1)
    false, true = weights @ counts
    precision = true.cumsum(1) / np.maximum((true + false).cumsum(1), 1)
    return (precision * true).sum(1) * (true + false).sum(1) / true.sum(1) ** 2


def bootstrap_aupr_ratio(table: pd.DataFrame, gold: pd.DataFrame) -> dict[str, float]:
    """Compute the 95% bootstrap interval of AUPR over chance, resampling whole regulators."""
    count = gold["regulator"].nunique()
    weights = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    ratios = compute_weighted_aupr_ratios(gold.merge(table[[*edges.PAIR, "score"]]), weights)
    low, high = np.quantile(ratios, [0.025, 0.975])
    return {"ratio_low": low, "ratio_high": high}


def save_rows(name: str, rows: pd.DataFrame, **labels: str) -> None:
    """Replace the rows of ``data/results/comparison_NAME.csv`` that have the ``labels``."""
    path, keys = DATA / f"comparison_{name}.csv", list(labels)
    rows = rows.assign(**labels)[[*keys, *rows]]
    if path.exists():
        old = pd.read_csv(path)
        rows = pd.concat([old[(old[keys] != pd.Series(labels)).any(axis=1)], rows])
    rows.sort_values(keys, kind="stable").to_csv(path, index=False, float_format="%.5g")


def run_method(name: str, method: TimedMethod, data: str) -> None:
    """Run one method on all networks of one kind, and record its results."""
    rows, curves = [], []
    for network in NETWORKS[data]:
        case = load_case(data, network)
        table, seconds = method(case.expression, case.regulators)
        row = {
            "network": network,
            **compute_scores(table, case.gold),
            **count_discoveries(table, case.gold),
        }
        if data in REAL_DATA:
            row |= bootstrap_aupr_ratio(table, case.gold)
        if data == "Nitrate":
            aurocs = compute_regulator_aurocs(table, case.gold)
            save_rows("regulators", aurocs.round(4), method=name)
        rows.append(row | {"seconds": float(f"{seconds:.3g}"), "fingerprint": case.fingerprint})
        curves.append(compute_precision_curve(table, case.gold))
    results = pd.DataFrame(rows)
    save_rows("scores", results, data=data, method=name)
    precision = pd.DataFrame({"recall": RECALLS, "precision": np.mean(curves, axis=0).round(4)})
    save_rows("curves", precision, data=data, method=name)
    means = results[["aupr", "chance", "seconds"]].mean()
    summary = "AUPR {:.3f}, chance {:.3f}, {:.3g} s".format(*means)
    print(f"{data:10} {name:20} {summary}", flush=True)


def main() -> None:
    """Run the methods that the command line asks for."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    method_group = parser.add_mutually_exclusive_group()
    method_group.add_argument("--forest", action="store_true")
    method_group.add_argument("--inferelator", type=Path, metavar="PYTHON")
    method_group.add_argument(
        "--methods", nargs="+", choices=METHODS, default=METHODS, metavar="NAME"
    )
    parser.add_argument("--data", nargs="+", choices=NETWORKS, default=NETWORKS)
    options = parser.parse_args()
    methods = {name: add_timer(METHODS[name]) for name in options.methods}
    if options.forest:
        methods = {"Random-forest ODE": add_timer(peers.infer_with_forest)}
    if options.inferelator:
        methods = {"Inferelator": with_options(peers.run_inferelator, python=options.inferelator)}
    logging.disable(logging.WARNING)
    for data in options.data:
        for name, method in methods.items():
            if (data, name) == ("B. subtilis", "Kalman, no treatment times"):
                continue  # These data have no treatment times.
            run_method(name, method, data)


if __name__ == "__main__":
    main()
