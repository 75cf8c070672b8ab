"""Read an experiment, with the public annotation that it needs."""

import logging
from pathlib import Path

from helpers import io, quality
from helpers.errors import format_truncated_list
from helpers.expression import Expression
lazy from helpers import datasets

log = logging.getLogger(__name__)


def read(
    path: str | Path, samples: str | Path | None = None, *, scale: str | None = None
) -> Expression:
    """Read an experiment, map ATH1 probes to genes, and log outlying samples.

    Parameters
    ----------
    path : str or Path
        The expression table.
    samples : str or Path, optional
        The sample sheet. Without it, the design is parsed from the column names.
    scale : {"counts", "linear", "log2", "ct"}, optional
        The scale of the values. By default it is inferred.

    Returns
    -------
    Expression
    """
    expression = io.read_expression(
        path, samples, scale=scale, probes=lambda: datasets.ath1_probes()
    )
    if len(outliers := quality.replicate_distances(expression).query("odd").index):
        names = format_truncated_list(outliers)
        log.warning("Unlike their replicates, but kept: %s. Check their labels.", names)
    return expression
