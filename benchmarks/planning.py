"""Try a grid of designs, for the chapter "Planning an experiment".

``python benchmarks/planning.py`` writes ``data/results/planning_designs.csv``, a row for each
design and network.
"""

import functools
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from helpers import planning
from helpers._core.progress import track_progress

RESULTS = Path(__file__).parents[1] / "data/results/planning_designs.csv"
SAMPLE_BUDGET = 48
NETWORKS = 8
SCENARIOS: dict[str, dict[str, Any]] = {
    "Default": {},
    "No hubs": {"hubs": 0},
    "Treatments hit 10% of genes": {"perturbed": 0.1},
    "Treatments hit 80% of genes": {"perturbed": 0.8},
    "Only 8 genes can regulate": {"regulators": 8},
    "100 genes, 20 can regulate": {"genes": 100, "regulators": 20},
}


class Setting(NamedTuple):
    """A design with ``times`` sampling times over ``span`` hours, and its scenario."""

    series: int = 8
    times: int = 6
    replicates: int = 1
    span: float = 8
    spacing: str = "Even"
    noise: float = 0.2
    scenario: str = "Default"


def generate_settings() -> Iterator[tuple[str, Setting]]:
    """Yield each setting, with the name of the study that it belongs to."""
    for replicates in (1, 2, 3):
        for series in (1, 2, 4, 8, 16, 24):
            times, remainder = divmod(SAMPLE_BUDGET, series * replicates)
            if times >= 2 and not remainder and (replicates == 1 or times >= 3):
                yield "split", Setting(series, times, replicates)
    for factor in (1, 2, 4, 8, 16):
        yield "more treatments", Setting(series=2 * factor)
        yield "more times", Setting(series=2, times=6 * factor)
        yield "more replicates", Setting(series=2, replicates=factor)
    for noise in (0.05, 0.1, 0.2, 0.4, 0.8):
        for setting in (Setting(), Setting(2, 8, 3)):
            yield "noise", setting._replace(noise=noise)
    for span in (2, 4, 8, 16, 32, 64):
        for spacing in ("Even", "Doubling"):
            yield "timing", Setting(span=span, spacing=spacing)
    for scenario in SCENARIOS:
        for setting in (Setting(), Setting(2, 8, 3)):
            yield "scenario", setting._replace(scenario=scenario)


@functools.cache
def run_trials(setting: Setting, networks: int = NETWORKS) -> pd.DataFrame:
    """Score one setting, with a row for each network."""
    times = np.linspace(0, setting.span, setting.times)
    if setting.spacing == "Doubling":
        times[1:] = setting.span / 2.0 ** np.arange(setting.times - 1)[::-1]
    design = planning.Design(list(times), setting.series, setting.replicates)
    assumptions = SCENARIOS[setting.scenario] | {"noise": setting.noise}
    return planning.try_design(design, networks=networks, **assumptions).reset_index()


def main() -> None:
    """Try every setting, and write the results."""
    logging.disable(logging.WARNING)
    with threadpool_limits(1):
        tables = [
            pd.DataFrame([{"study": study, **setting._asdict()}]).join(
                run_trials(setting), how="cross"
            )
            for study, setting in track_progress(list(generate_settings()), "Designs")
        ]
    pd.concat(tables).round(4).to_csv(RESULTS, index=False)


if __name__ == "__main__":
    main()
