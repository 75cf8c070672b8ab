"""Write an analysis as one HTML file with its table, figure and data, which works offline."""

import html
import string
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from helpers import __version__, plots, quality
from helpers._core.atomic import open_atomic
from helpers.expression import Expression
from helpers.interactive import as_script, encode_png, template
lazy from helpers.differential import Responses

MAX_ROWS = 5000
MAX_VALUES = 1_000_000
# By the noun for a table's rows: the heading, the gene id columns, and the heat map's quantity.
KINDS = {
    "edges": ("Network from", ["regulator", "target"], None),
    "genes": ("Responding genes in", ["gene"], "Log2 fold change"),
    "regulators": ("Regulator activities in", ["regulator"], "Change in activity (t statistic)"),
}


def write(
    path: str | Path,
    edges: pd.DataFrame | Responses,
    expression: Expression,
    title: str,
    notes: Iterable[str] = (),
) -> None:
    """Write the report of a network, of responding genes or of active regulators.

    It has a drawing or a heat map, a table to filter and save, and each row's profiles.
    It holds the best 5,000 rows, or fewer if their genes have over a million values.

    Parameters
    ----------
    path : str or pathlib.Path
        The HTML file to write.
    edges : pandas.DataFrame or Responses
        An edge table, or the result of ``workflow.find_responses``.
        The columns ``regulator_symbol``, ``target_symbol`` and ``symbol`` label genes, if present.
        Edges are drawn as co-expression if ``attrs["directed"]`` is false, as ``workflow.infer``
        sets it.
    expression : Expression
        The data that were analysed.
    title : str
        The name of the data, for the heading.
    notes : iterable of str
        What was read and done, as ``workflow.notes`` collects it.
    """
    table, responses = (edges, None) if isinstance(edges, pd.DataFrame) else (edges.table, edges)
    noun = "edges" if responses is None else f"{table.columns[0]}s"
    heading, keys, quantity = KINDS[noun]
    ids = pd.Series(table.head(MAX_ROWS)[keys].to_numpy().ravel())
    gene_counts = (~ids.duplicated()).cumsum().to_numpy()[len(keys) - 1 :: len(keys)]
    shown = table.head((gene_counts * len(expression.samples) <= MAX_VALUES).sum())
    ids = ids.head(len(shown) * len(keys))
    symbols = [shown.filter([key, f"{key}_symbol", "symbol"]).replace("", None) for key in keys]
    metadata = (responses.profiles if responses else expression).samples
    profiles = expression.values.reindex(index=ids.unique(), columns=metadata.index)
    series = metadata.get("series", metadata.get("group", pd.Series("all", metadata.index)))
    data = {
        "noun": noun,
        "directed": table.attrs.get("directed", True),
        "keys": keys,
        "columns": list(shown.columns),
        "rows": _to_lists(shown),
        "symbols": [row for pairs in symbols for row in _to_lists(pairs.drop_duplicates())],
        "profiles": list(zip(profiles.index, _to_lists(profiles.round(3)), strict=True)),
        "series": series.fillna("other").astype(str).tolist(),
        "times": _to_lists(metadata[["time"]].T)[0] if len(expression.times) else None,
        "unit": expression.time_unit,
    }
    if responses:
        data["changes"] = _to_lists(responses.changes.loc[ids].round(3))
        data["comparisons"] = _to_lists(responses.changes.columns.to_frame())
        data |= {"controls": list(responses.controls.items()), "quantity": quantity}
        if noun == "regulators":
            data["activities"] = _to_lists(responses.profiles.values.loc[ids].round(3))
    summary = f"{len(table):,} {noun}, best first."
    if len(shown) < len(table):
        summary = f"The best {len(shown):,} of {len(table):,} {noun}. A .tsv file would hold all."
    if table.empty:
        summary = f"No {noun[:-1]} passes the cut-off. With --all, the whole ranking is shown."
    scripts = "".join(template(f"{name}.js") for name in ("controls", "network", "report"))
    page = string.Template(template("report.html")).substitute(
        title=html.escape(f"{heading} {title}"),
        summary=summary,
        notes="".join(f"<li>{html.escape(note)}</li>" for note in notes),
        quality_plots=_render_quality_plots(expression),
        version=__version__,
        licence=html.escape(template("vendor/LICENSE")),
        cytoscape=template("vendor/cytoscape.min.js"),
        script=f"const data = {as_script(data)};\n{scripts}",
    )
    with open_atomic(path) as file:
        file.write(page)


def _to_lists(table: pd.DataFrame) -> list[list[Any]]:
    """Return the rows for JSON: floats to six digits, and None for missing or infinite values."""
    rows = table.astype(object).where(table.notna() & ~table.isin([np.inf, -np.inf]), None)
    return [[float(f"{v:.6g}") if isinstance(v, float) else v for v in row] for row in rows.values]


def _render_quality_plots(expression: Expression) -> str:
    """Return the principal components and the replicate distances as one PNG data URL."""
    # Matplotlib warns of each character of a sample's name that its font lacks.
    with plt.rc_context(), warnings.catch_warnings(action="ignore", category=UserWarning):
        plots.use_style()
        left, right = Figure(figsize=(10, 4)).subplots(ncols=2)
        plots.sample_components(expression, *quality.principal_components(expression), ax=left)
        if len(distances := quality.replicate_distances(expression)):
            plots.replicate_agreement(distances, ax=right)
        else:
            right.set_axis_off()
            right.text(0.5, 0.5, "No replicates to compare", ha="center")
        return encode_png(left.figure)
