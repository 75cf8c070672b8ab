"""Display and self-check functions for the chapters. They work in any Jupyter notebook.

Displaying needs IPython, which every Jupyter kernel has and the extra ``notebook`` installs.
"""

import base64
import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
lazy from IPython.display import display

from helpers import plots

GLUE = "application/papermill.record/"
COMPARISON = "application/vnd.grn.comparison+json"
ANSWER = "application/vnd.grn.answer+json"
CLOSE_TOLERANCE = 0.05
ANSWER_TOLERANCE = 0.02

SEARCH_BOX = """<div class="searchable">
<input type="search" placeholder="Search this table" aria-label="Search this table" oninput="
for (const row of this.parentNode.querySelectorAll('tbody tr'))
  row.hidden = !row.textContent.toLowerCase().includes(this.value.toLowerCase())">
<div style="max-height: 24em; overflow: auto" tabindex="0">{table}</div></div>"""


def setup() -> None:
    """Apply the plot style, and print tables whole and rounded."""
    plots.use_style()
    np.set_printoptions(precision=3, suppress=True, legacy="1.25")
    options = {"precision": 3, "max_rows": 100, "max_columns": 30, "max_colwidth": 80, "width": 200}
    pd.set_option({f"display.{name}": value for name, value in options.items()})


def glue(name: str, value: object, spec: str = "") -> None:
    """Record a value for the ``{glue:text}`` role of the chapter's prose.

    Parameters
    ----------
    name : str
        The key that the role refers to.
    value : object
        The value.
    spec : str
        A format specification, such as ``".2f"``.
    """
    metadata = {"scrapbook": {"name": name, "mime_prefix": GLUE}}
    text = repr(format(value, spec))  # The role evaluates it: unquoted, 1,200 would be a tuple.
    display({f"{GLUE}text/plain": text}, raw=True, metadata=metadata)


def compare(paper: str, status: str, rows: Iterable[tuple[str, float | str, float | str]]) -> None:
    """Show published values beside ours, and record them for the scorecard.

    Only the status ``reproduced`` earns a verdict: "same" at the paper's precision, "close" within
    5%, else "differs". Numbers from other data can neither confirm nor refute the paper's.

    Parameters
    ----------
    paper : str
        The paper's citation key.
    status : str
        The ledger's status for our values, such as ``"reproduced"`` or ``"substitute"``.
    rows : iterable of tuple
        Each is (quantity, published value, our value).
    """
    records = [_compare_values(*row) for row in rows]
    table = pd.DataFrame(records, columns=["quantity", "paper", "ours", "verdict"])
    if status != "reproduced":
        table["verdict"] = {"substitute": "other data"}.get(status, status)
    _display_table(table, {COMPARISON: {"paper": paper, "rows": table.to_dict("records")}})


def searchable(table: pd.DataFrame) -> None:
    """Show a long table under a search box.

    Parameters
    ----------
    table : pandas.DataFrame
        The table. Its index is not shown.
    """
    markup = SEARCH_BOX.format(table=table.to_html(index=False, border=0))
    _display_table(table, {"text/html": markup})


def answer(**values: float | str) -> None:
    """Show a solution's results, and record them for the student edition's checks.

    Parameters
    ----------
    **values : float or str
        Scalar results, by the variable names that the exercise gives.
    """
    scalars = {name: np.asarray(value).item() for name, value in values.items()}
    rounded = {key: float(f"{v:.3g}") if isinstance(v, float) else v for key, v in scalars.items()}
    text = "\n".join(f"{name} = {value!r}" for name, value in rounded.items())
    display({"text/plain": text, ANSWER: rounded}, raw=True)


def check(key: str, **values: Any) -> None:
    """Print whether each of a student's answers is right.

    Counts and names must match exactly, and other numbers to within 2%.

    Parameters
    ----------
    key : str
        The expected values as JSON, in base64 so that they are not read by accident.
    **values : object
        The student's values, by name; ``...`` for one not yet answered.
    """
    for name, expected in json.loads(base64.b64decode(key)).items():
        verdict = "right" if _is_correct(values[name], expected) else "not right yet"
        print(f"{name}: {'not answered yet' if values[name] is ... else verdict}")


def _is_correct(actual: Any, expected: float | str) -> bool:
    if isinstance(expected, str):
        return str(actual).strip().casefold() == expected.casefold()
    if not isinstance(actual, int | float | np.number | np.bool_):
        return False
    tolerance = ANSWER_TOLERANCE if isinstance(expected, float) else 0
    return math.isclose(actual, expected, rel_tol=tolerance, abs_tol=1e-9 * (expected == 0))


def _compare_values(quantity: str, published: float | str, actual: float | str) -> list[str]:
    if isinstance(published, str) or isinstance(actual, str):
        texts = [_format_value(published), _format_value(actual)]
        return [quantity, *texts, "same" if texts[0] == texts[1] else "differs"]
    decimals = len(np.format_float_positional(published).partition(".")[2])
    decimals = max(decimals, 1 if isinstance(published, float) else 0)
    rounded = round(float(actual), decimals)
    verdict = "close" if np.isclose(actual, published, CLOSE_TOLERANCE, atol=0) else "differs"
    text = f"{rounded:,.{decimals}f}" if rounded or not actual else f"{actual:.2g}"
    return [quantity, f"{published:,}", text, "same" if rounded == published else verdict]


def _format_value(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _display_table(table: pd.DataFrame, extra: dict[str, Any]) -> None:
    html = table.to_html(index=False, border=0)
    display({"text/plain": table.to_string(index=False), "text/html": html} | extra, raw=True)
