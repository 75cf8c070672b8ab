"""Record the slow results of Part III: Tables 1-2 and the networks of Krouk et al. (2010).

Every model is an ensemble of 20 restarts at the paper's hyperparameters.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from helpers import datasets, ssm

RESULTS = Path(__file__).parents[1] / "data" / "results"
HYPERPARAMETERS = ["dynamics", "optimiser", "gamma", "tau", "penalty"]
FINAL_MODELS = (ssm.Settings(), ssm.Settings("lars", gamma=0.1, tau=3, penalty=0.1))
NETWORK_SEED_COUNT = 5
TABLE_SEED_COUNTS = dict(zip(FINAL_MODELS, (5, 3), strict=True))  # Other rows use one seed.


def load_sequences(normalisation: str = "MAS5") -> tuple[pd.DataFrame, list[str]]:
    expression, regulators = datasets.nitrate_model_genes(normalisation)
    return ssm.sequences(expression.split()["KNO3"]), regulators


def score_forecast(settings: ssm.Settings, seed: int, normalisation: str) -> dict[str, float]:
    """Train on 0-15 min; return the SNRs in dB and the scores of the forecast of 20 min."""
    sequences, regulators = load_sequences(normalisation)
    training = sequences.query("time < 20")
    model = ssm.average(ssm.restarts(training, regulators, settings, random_state=seed))
    residuals = model.predict(training, 3).groupby("sequence").shift() - training
    errors = (residuals**2).mean(axis=1).groupby("sequence").mean()
    measured, predicted = (
        ssm.change(sequences, 15, 20),
        ssm.predicted_change(model, sequences, 15, 20),
    )
    genes = ssm.consistent_genes(measured)
    induced, repressed = genes[measured[genes].iloc[0] > 0], genes[measured[genes].iloc[0] < 0]
    recalls = [ssm.sign_accuracy(predicted, measured, group) for group in (induced, repressed)]
    return {
        "snr": ssm.snr(training.loc[errors.index[-1:]], errors.iloc[-1], as_released=True),
        "snr_all_sequences": ssm.snr(training, errors.mean(), as_released=True),
        "accuracy": ssm.sign_accuracy(predicted, measured, genes),
        "accuracy_all_genes": ssm.sign_accuracy(predicted, measured, measured.columns),
        "balanced_accuracy": float(np.mean(recalls)),
    }


def infer_links(settings: ssm.Settings, seed: int) -> pd.DataFrame:
    """Train on 0-20 min; return the significant mean weights, self-loops included."""
    models = ssm.restarts(*load_sequences(), settings, random_state=seed)
    is_link = ssm.permutation_test(models, seed).stack() < ssm.CUT_OFF
    links = ssm.average(models).weights.stack()[is_link].rename("weight").reset_index()
    return links.assign(optimiser=settings.optimiser, seed=seed)


def score_table_rows() -> pd.DataFrame:
    published = datasets.project_table("krouk_tables.csv").dropna(subset="optimiser")
    models = published[HYPERPARAMETERS].drop_duplicates().assign(normalisation="MAS5")
    records = []
    for row in pd.concat([models, models.head(1).assign(normalisation="RMA")]).to_dict("records"):
        tau = row["tau"] if row["dynamics"] == "kinetic" else None
        settings = ssm.Settings(row["optimiser"], row["gamma"], tau, row["penalty"])
        seed_count = TABLE_SEED_COUNTS.get(settings, 1) if row["normalisation"] == "MAS5" else 1
        for seed in range(seed_count):
            scores = score_forecast(settings, seed, row["normalisation"])
            records.append(row | {"seed": seed} | scores)
            print(*records[-1].values(), flush=True)
    return pd.DataFrame(records)


if __name__ == "__main__":
    options = {"index": False, "float_format": "%.5g"}
    seeds = range(NETWORK_SEED_COUNT)
    links = pd.concat(infer_links(settings, seed) for settings in FINAL_MODELS for seed in seeds)
    links.to_csv(RESULTS / "nitrate_links.csv", **options)
    print(links.groupby(["optimiser", "seed"]).size().unstack(), flush=True)
    score_table_rows().to_csv(RESULTS / "nitrate_tables.csv", **options)
