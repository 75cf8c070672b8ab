import base64
import json

import numpy as np
import pandas as pd
import pytest

from helpers import notebook


@pytest.fixture
def displayed(monkeypatch):
    bundles = []
    monkeypatch.setattr(notebook, "display", lambda bundle, **_: bundles.append(bundle))
    return bundles


@pytest.mark.parametrize(
    ("published", "actual", "text", "verdict"),
    [
        (74, 73.6, "74", "same"),
        (32.1, 32.67, "32.7", "close"),
        (32.0, 32.3, "32.3", "close"),
        (74, 69.8, "70", "differs"),
        (0.0145, 0.00002, "2e-05", "differs"),
        (12300, np.int64(12300), "12,300", "same"),
        ("up", "down", "down", "differs"),
    ],
)
def test_verdict_uses_the_published_precision(displayed, published, actual, text, verdict):
    notebook.compare("paper", "reproduced", [("x", published, actual)])
    (row,) = displayed[0][notebook.COMPARISON]["rows"]
    assert (row["ours"], row["verdict"]) == (text, verdict)


def test_substitute_data_get_no_verdict(displayed):
    notebook.compare("paper", "substitute", [("x", 5, 5)])
    assert displayed[0][notebook.COMPARISON]["rows"][0]["verdict"] == "other data"


@pytest.mark.parametrize(
    ("solution", "actual", "message"),
    [
        (np.float64(2 / 3), 0.67, "right"),
        (2 / 3, 0.7, "not right yet"),
        (np.int64(1000), 1000.0, "right"),
        (1000, 1001, "not right yet"),
        (1e-12, 1e-10, "not right yet"),
        (0.0, 1e-16, "right"),
        (True, np.True_, "right"),
        ("CBF1", " cbf1", "right"),
        (3, pd.Series([3, 3]), "not right yet"),
        (3, ..., "not answered yet"),
    ],
)
def test_check_compares_with_the_recorded_answer(displayed, capsys, solution, actual, message):
    notebook.answer(x=solution)
    notebook.check(base64.b64encode(json.dumps(displayed[0][notebook.ANSWER]).encode()), x=actual)
    assert capsys.readouterr().out == f"x: {message}\n"


def test_searchable_escapes_html(displayed):
    notebook.searchable(pd.DataFrame({"gene": ["<b>{x}"]}))
    assert "&lt;b&gt;{x}" in displayed[0]["text/html"]
