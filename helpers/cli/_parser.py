"""The arguments and help text of ``grn``."""

import argparse
from collections.abc import Callable

from helpers import __version__
from helpers._methods import METHODS
from helpers.cli import _commands as commands

EXAMPLES = """examples:
  grn design counts.tsv --out samples.tsv
  grn differential counts.tsv --samples samples.tsv --out report.html
  grn activity counts.tsv --prior arabidopsis
  grn infer counts.tsv --prior known_edges.tsv
  grn fetch example
  grn infer example_expression.tsv --regulators example_regulators.txt
  grn infer example_expression.tsv --method partial --all --out edges.tsv
  grn score edges.tsv example_gold.tsv"""
METHOD_HELP = "\n".join(["\nmethods:", *(f"  {name:11}{text}" for name, text in METHODS.items())])


def build_parser() -> argparse.ArgumentParser:
    """Build the parser. Each subcommand stores its function in the argument ``run``."""
    formatter = argparse.RawDescriptionHelpFormatter
    summary = "Find responsive genes, their regulators and networks in expression data."
    parser = argparse.ArgumentParser("grn", None, summary, EXAMPLES, formatter_class=formatter)
    parser.add_argument("--version", action="version", version=f"grn {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(name: str, run: Callable, summary: str, details: str = "") -> Callable:
        examples = [line for line in EXAMPLES.splitlines() if f"grn {name}" in line]
        command = subparsers.add_parser(name, help=summary, formatter_class=formatter)
        command.description = f"{summary}\n{details}"
        command.epilog = "\n".join(["examples:", *examples])
        command.set_defaults(run=run, prior=None, regulators=None, keep=None)
        return command.add_argument

    add = add_command("design", commands.run_design, "print the design as read, as a sample sheet")
    _add_input_arguments(add, ".tsv or .csv")

    add = add_command("differential", commands.run_responses, "find the genes that respond")
    _add_analysis_arguments(add, ".tsv, .csv or an .html report", default_fdr=0.05)

    add = add_command("activity", commands.run_responses, "rank regulators by their known targets")
    add("--prior", metavar="P", required=True, help=f"an edge file, or '{commands.PUBLIC_PRIOR}'")
    _add_analysis_arguments(add, ".tsv, .csv or an .html report", default_fdr=0.05)

    add = add_command("infer", commands.run_infer, "infer the edges of a network", METHOD_HELP)
    add("--method", choices=list(METHODS))
    add("--prior", metavar="P", help="a file of known edges to extend")
    add("--regulators", metavar="FILE", help="genes that may regulate, one a line (default: all)")
    add("--top", metavar="N", type=int, help="use only the N genes that respond most")
    add("--keep", metavar="FILE", help="genes that --top must keep, one a line")
    _add_analysis_arguments(add, ".tsv, .csv, .graphml, .sif or an .html report", default_fdr=0.1)

    add = add_command("score", commands.run_score, "print AUPR, AUROC and chance for known edges")
    add("edges", metavar="EDGES", help="regulator, target, score; best from --all")
    add("gold", metavar="GOLD", help="regulator, target and perhaps 1 or 0")

    add = add_command("fetch", commands.run_fetch, "download and verify the public data")
    names_help = "a file, a directory such as nitrate, or 'example' to copy one (default: all)"
    add("names", metavar="NAME", nargs="*", help=names_help)
    return parser


def _add_input_arguments(add: Callable, output_formats: str) -> None:
    add("expression", metavar="EXPRESSION", help="CSV, TSV, xlsx or GEO series matrix; may be .gz")
    samples_help = "columns sample, time, series, ... (default: from names like cold_6h_rep2)"
    add("--samples", metavar="SHEET", help=samples_help)
    add("--scale", choices=["counts", "linear", "log2", "ct"], help="default: from the values")
    add("--out", metavar="FILE", help=f"write {output_formats} (default: print TSV)")


def _add_analysis_arguments(add: Callable, output_formats: str, default_fdr: float) -> None:
    _add_input_arguments(add, output_formats)
    fdr_help = "cut-off on the false discovery rate (default: %(default)s)"
    add("--fdr", metavar="Q", type=float, default=default_fdr, help=fdr_help)
    add("--seed", metavar="N", type=_parse_seed, default=0, help="random seed (default: 0)")
    add("--all", action="store_true", help="every row, not only those that pass the cut-off")


def _parse_seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"must be an integer from 0 to {2**32 - 1}, not {text}")
    return int(text)
