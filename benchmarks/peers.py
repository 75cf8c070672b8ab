"""Two external methods, wrapped in the signature of the book's own."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from helpers import baselines, edges
from helpers.expression import Expression
from report import build_single_thread_environment

BENCHMARK_DIRECTORY = Path(__file__).parent
TREE_COUNT = 100


def infer_with_forest(expression: Expression, regulators: list[str]) -> pd.DataFrame:
    """A random-forest ODE, after the idea of dynGENIE3; this is not its authors' program.

    For each target a forest learns production, dy/dt + decay * y, from the levels of the regulators
    and of the target. The decay is the least-squares slope of -dy/dt on y. An edge's score is its
    regulator's fraction of the variance that the forest explains.
    """
    before, after, steps = baselines.transitions(expression)
    rates = (after.to_numpy() - before) / steps
    score = pd.DataFrame(0.0, regulators, expression.genes)
    for gene in expression.genes[before.std(axis=1) > 0]:
        state, rate = before.loc[gene], rates.loc[gene]
        decay = max(-rate.cov(state) / state.var(), 0)
        inputs = before.loc[sorted({*regulators, gene})].T
        trees = RandomForestRegressor(TREE_COUNT, max_features="sqrt", random_state=0)
        trees.fit(inputs.to_numpy(), rate + decay * state)
        score[gene] = pd.Series(trees.feature_importances_, inputs.columns)
    return edges.from_matrix(score, np.zeros(score.shape))


def run_inferelator(
    expression: Expression, regulators: list[str], python: Path
) -> tuple[pd.DataFrame, float]:
    """Return Inferelator's edges and CPU seconds, from the interpreter of its own environment."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        expression.values.T.to_csv(directory / "expression.tsv", sep="\t")
        build_inferelator_metadata(expression).to_csv(
            directory / "samples.tsv", sep="\t", index=False, na_rep="NA"
        )
        (directory / "regulators.tsv").write_text("\n".join(regulators))
        subprocess.run(
            [python, BENCHMARK_DIRECTORY / "inferelator_run.py", directory],
            check=True,
            env=build_single_thread_environment(),
        )
        table = pd.read_csv(directory / "edges.tsv", sep="\t")
        seconds = float((directory / "seconds.txt").read_text())
    return table[table["regulator"] != table["target"]], seconds


def build_inferelator_metadata(expression: Expression) -> pd.DataFrame:
    """Link each sample to the one before it, in minutes, as Inferelator requires."""
    samples = expression.samples.reset_index()
    chains = samples.groupby(["series", samples.groupby(["series", "time"]).cumcount()])
    minutes = chains["time"].diff() * (60 if expression.time_unit == "h" else 1)
    links = {"prevCol": chains["sample"].shift(), "del.t": minutes, "condName": samples["sample"]}
    return pd.DataFrame({"isTs": True, **links})
