"""Conversion of a chapter to plain Jupyter notebooks."""

import subprocess
import sys

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import chapters
import editions
import markup
from helpers.notebook import ANSWER

START = "```{exercise} On paper: Sum\n:label: x\nAdd.\n```\n\n```{solution-start} x\n```"
END = "```{solution-end}\n```"
CELL_WITH_ANSWER = new_code_cell(
    "answer(total=2)", outputs=[new_output("display_data", {ANSWER: {"total": 2}})]
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$$\nx = 1\n$$ (a-b)\n\nSee {eq}`a-b`.", "$$\nx = 1 \\tag{3.2}\n$$\n\nSee (3.2)."),
        ("$$y$$\n\ntext\n\n$$x$$ (a-b)", "$$y$$\n\ntext\n\n$$x \\tag{3.2}$$"),
        (
            ":::{admonition} Why\n:class: dropdown\nBecause.\n:::",
            "<details><summary>Why</summary>\n\nBecause.\n\n</details>",
        ),
        (
            "::::{dropdown} Why\n:::{note}\nNested.\n:::\n::::",
            "<details><summary>Why</summary>\n\n> **Note**\n>\n> Nested.\n\n</details>",
        ),
    ],
)
def test_markup_conversion(monkeypatch, text, expected):
    monkeypatch.setattr(markup, "number_equations", lambda: {"a-b": "3.2"})
    assert markup.convert_markup(text, chapters.ROOT, {}) == expected


@pytest.mark.parametrize(
    ("solution", "expected"),
    [
        (new_markdown_cell("Two."), ["*Your solution:*"]),
        (new_code_cell("1 + 1"), ["# Your solution"]),
        (CELL_WITH_ANSWER, ["# Your solution\ntotal = ...", "from helpers.notebook import check"]),
    ],
)
def test_student_cells_match_the_kind_of_solution(solution, expected):
    notebook = new_notebook(cells=[new_markdown_cell(START), solution, new_markdown_cell(END)])
    cells = editions.build_student_notebook(notebook, chapters.ROOT).cells
    actual = [cell.source.split("\n\n")[0] for cell in cells]
    assert actual == ["### Exercise. On paper: Sum", *expected]


def test_rewriting_an_edition_preserves_modified_notebooks(tmp_path):
    command = [sys.executable, editions.__file__, tmp_path, "--without-solutions"]
    subprocess.run(command, check=True)
    path = tmp_path / "primer/judging.ipynb"
    path.write_text(modified := path.read_text("utf-8").replace("= ...", "= 1"), "utf-8")
    message = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert path.read_text("utf-8") == modified
    assert message.count("Kept") == 1
