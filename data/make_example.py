"""Generate the simulated example. ``python data/make_example.py`` writes its files anew."""

from pathlib import Path

import numpy as np
import pandas as pd

from helpers import simulate

HOURS = [0, 0.5, 1, 2, 3, 5, 8]
REGULATORS = 10
TISSUES = {"cold": "root", "heat": "root", "salt": "root"}
TISSUES |= {"drought": "shoot", "shade": "shoot", "wound": "shoot"}
TISSUES |= {"acid": "root", "flood": "root", "zinc": "root"}
TISSUES |= {"aphid": "shoot", "glare": "shoot", "ozone": "shoot"}
SWAPPED = ["salt_0h_rep2", "salt_8h_rep2"]


def build_example_files() -> dict[str, str]:
    """The text of each file, by name. Treatments and tissues are labels, with no real biology."""
    expression, gold = simulate.network_experiment(
        50, HOURS, series=len(TISSUES), replicates=3, regulators=REGULATORS, random_state=0
    )
    genes = {old: f"TF{old[1:]}" for old in expression.genes[:REGULATORS]}
    metadata = expression.samples.copy()
    metadata["series"] = metadata["series"].map(dict(zip(expression.split(), TISSUES, strict=True)))
    metadata["group"] = metadata["series"].map(TISSUES)
    names = [f"{row.series}_{row.time:g}h_rep{row.replicate}" for row in metadata.itertuples()]
    metadata = metadata.set_axis(pd.Index(names, name="sample"))[
        ["time", "series", "group", "treated"]
    ]
    values = expression.values.set_axis(names, axis=1).rename(index=genes)
    gold = gold[["regulator", "target", "true"]].replace(genes).astype({"true": int})
    metadata["time"] = metadata["time"].map("{:g}h".format)
    tsv = {"sep": "\t", "lineterminator": "\n"}
    return {
        "example_expression.tsv": values.to_csv(float_format="%.2f", **tsv),
        "example_samples.tsv": metadata.to_csv(**tsv),
        "example_regulators.txt": "".join(f"{gene}\n" for gene in genes.values()),
        "example_gold.tsv": gold.to_csv(index=False, **tsv),
        "example_messy.csv": _format_untidy_counts(values),
    }


def _format_untidy_counts(values: pd.DataFrame) -> str:
    """The same experiment as counts of unequal depth, with two samples swapped and extra rows."""
    rng = np.random.default_rng(0)
    depths = 2 ** rng.uniform(-1, 1, values.shape[1])
    counts = (2**values * depths).round().astype("Int64")
    counts[SWAPPED] = counts[SWAPPED[::-1]].to_numpy()
    counts.loc["G51"] = 0
    counts.loc["G52"] = rng.integers(0, 3, values.shape[1])
    counts.loc["Total"] = counts.sum()
    counts.loc["G17", "heat_2h_rep3"] = pd.NA
    counts = counts.rename(index={"TF03": "TF03 "}, columns=lambda c: c.replace("0.5h", "30min"))
    counts = counts.sort_index(axis=1)
    counts.insert(0, "Length", rng.integers(500, 5000, len(counts)))
    counts.insert(0, "Description", np.where(counts.index.str[:2] == "TF", "binds DNA", "unknown"))
    return "Stress time courses (simulated)\n\n" + counts.to_csv(
        sep=";", na_rep="NA", lineterminator="\n"
    )


if __name__ == "__main__":
    for name, text in build_example_files().items():
        (Path(__file__).parent / "example" / name).write_bytes(text.encode())
