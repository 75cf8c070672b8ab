"""One function for each ``grn`` subcommand: read the arguments' files, and write the result."""

import logging
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

lazy import pandas as pd

from helpers.errors import InputError
lazy from helpers import datasets, io, report, workflow
lazy from helpers.differential import Responses
lazy from helpers.expression import Expression

log = logging.getLogger(__name__)

type Prior = pd.DataFrame | None

TABLE_FORMATS = (".tsv", ".csv")
PUBLIC_PRIOR = "arabidopsis"


def run_design(arguments: Namespace) -> None:
    _validate_output(arguments, TABLE_FORMATS)
    try:
        _write_table(io.read_design(arguments.expression, arguments.samples), arguments.out)
    except io.AmbiguousDesignError as error:
        # A draft never replaces a file, which may be an edited sheet.
        is_new = arguments.out is not None and not Path(arguments.out).exists()
        _write_table(error.draft, arguments.out if is_new else None)
        raise


def run_responses(arguments: Namespace) -> None:
    expression, prior = _read_inputs(arguments, TABLE_FORMATS)
    fdr = None if arguments.all else arguments.fdr
    _write_result(arguments, workflow.find_responses(expression, prior, fdr=fdr), expression)


def run_infer(arguments: Namespace) -> None:
    if arguments.prior == PUBLIC_PRIOR:
        raise InputError(
            f"--prior {PUBLIC_PRIOR} suits `grn activity` only: DAP-seq edges cover nearly every "
            "gene, which leaves nothing to extend. Give a file of regulatory edges."
        )
    expression, prior = _read_inputs(arguments, io.FORMATS)
    regulators = keep = None
    if arguments.regulators is not None:
        candidates = expression.genes if prior is None else pd.Index(set(prior["regulator"]))
        regulators = io.read_regulators(arguments.regulators, candidates.sort_values())
    if arguments.keep is not None:
        keep = io.read_regulators(arguments.keep, expression.genes, label="Genes to keep")
    options = {name: getattr(arguments, name) for name in ("method", "top", "fdr")}
    options |= {"all_pairs": arguments.all, "random_state": arguments.seed}
    edges = workflow.infer(expression, regulators, prior=prior, keep=keep, **options)
    _write_result(arguments, edges, expression)


def run_score(arguments: Namespace) -> None:
    scores = workflow.score(io.read_edges(arguments.edges), io.read_gold(arguments.gold))
    print(f"AUPR\t{scores.aupr:.4g}\nAUROC\t{scores.auroc:.4g}\nchance\t{scores.chance:.4g}")


def run_fetch(arguments: Namespace) -> None:
    workflow.fetch(arguments.names)


def _read_inputs(arguments: Namespace, formats: Sequence[str]) -> tuple[Expression, Prior]:
    """Check that ``--out`` has one of ``formats``; read the experiment and the prior."""
    _validate_output(arguments, [*formats, ".html"])
    expression = workflow.read(arguments.expression, arguments.samples, scale=arguments.scale)
    if arguments.prior == PUBLIC_PRIOR:
        return expression, datasets.dap_seq()
    return expression, None if arguments.prior is None else io.read_prior(arguments.prior)


def _validate_output(arguments: Namespace, formats: Sequence[str]) -> None:
    """Refuse an unusable ``--out`` before the analysis starts."""
    if arguments.out is None:
        return
    out = Path(arguments.out)
    if out.suffix.lower() not in formats:
        raise InputError(f"The name after --out must end in {', '.join(formats)}.")
    inputs = [vars(arguments)[n] for n in ("expression", "samples", "regulators", "prior", "keep")]
    if out.exists() and any(path and Path(path).exists() and out.samefile(path) for path in inputs):
        raise InputError(f"--out would overwrite the input {out}. Choose another name.")
    if not out.parent.is_dir():
        raise InputError(f"There is no directory {out.parent} to write {out.name} in.")
    is_replaceable = not out.exists() or (out.is_file() and os.access(out, os.W_OK))
    if not (is_replaceable and os.access(out.parent, os.W_OK)):
        raise InputError(f"{out} is not writable. Choose another name.")


def _write_result(arguments: Namespace, result: pd.DataFrame | Responses, data: Expression) -> None:
    if (out := arguments.out) is not None and out.lower().endswith(".html"):
        report.write(out, result, data, Path(arguments.expression).name, arguments.notes)
        log.info("Wrote %s", out)
    else:
        _write_table(result if isinstance(result, pd.DataFrame) else result.table, out)


def _write_table(table: pd.DataFrame, out: str | None) -> None:
    if out is None:
        io.write_table(table, sys.stdout)
    else:
        io.write_edges(table, out)
        log.info("Wrote %s", out)
