"""Write the chapters as plain Jupyter notebooks, with their solutions or with checks instead."""

import argparse
import base64
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

import chapters
from downloads import add_setup_cells
from helpers.notebook import ANSWER, GLUE
from markup import convert_markup

SOLUTION_GATE = re.compile(r"^(```\{solution-(?:start|end)\}.*?^```)$", re.MULTILINE | re.DOTALL)


def build_solution_notebook(
    notebook: NotebookNode, source_directory: Path, glued: Mapping[str, str] | None = None
) -> NotebookNode:
    """Return the chapter with its outputs and solutions.

    Sphinx moves the glue outputs out of the notebook, so a build passes them as ``glued``.
    """
    glued = glued or _collect_glued(notebook)
    return _convert_cells(notebook, notebook.cells, source_directory, glued)


def build_student_notebook(notebook: NotebookNode, source_directory: Path) -> NotebookNode:
    """Return the chapter without outputs, and with blank cells in place of each solution."""
    cells: list[NotebookNode] = []
    solution: list[NotebookNode] | None = None
    for cell in _split_at_gates(notebook.cells):
        if cell.source.startswith("```{solution-start}"):
            solution = []
        elif solution is None:
            cells.append(cell)
        elif cell.source.startswith("```{solution-end}"):
            cells += _build_blank_cells(solution)
            solution = None
        else:
            solution.append(cell)
    edition = _convert_cells(notebook, cells, source_directory, _collect_glued(notebook))
    for cell in edition.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return edition


def _split_at_gates(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    for cell in cells:
        if cell.cell_type == "code":
            yield cell
        else:
            yield from (
                new_markdown_cell(text.strip()) for text in SOLUTION_GATE.split(cell.source)
            )


def _is_visible_code(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and "remove-cell" not in cell.metadata.get("tags", [])


def _build_blank_cells(solution: list[NotebookNode]) -> list[NotebookNode]:
    """Return the cells for a student's solution, with a check if ``answer`` was called."""
    answers = {}
    for output in chapters.find_outputs(solution, ANSWER):
        answers |= output.data[ANSWER]
    if not answers:
        if any(map(_is_visible_code, solution)):
            return [new_code_cell("# Your solution")]
        return [new_markdown_cell("*Your solution:*")]
    key = base64.b64encode(json.dumps(answers).encode()).decode()
    placeholders = "\n".join(f"{name} = ..." for name in answers)
    arguments = "".join(f"    {name}={name},\n" for name in answers)
    check = f'from helpers.notebook import check\n\ncheck(\n    "{key}",\n{arguments})'
    return [new_code_cell(f"# Your solution\n{placeholders}"), new_code_cell(check)]


def _collect_glued(notebook: NotebookNode) -> dict[str, str]:
    outputs = chapters.find_outputs(notebook.cells, mime_type := f"{GLUE}text/plain")
    return {output.metadata.scrapbook.name: output.data[mime_type] for output in outputs}


def _convert_cells(
    notebook: NotebookNode,
    cells: list[NotebookNode],
    source_directory: Path,
    glued: Mapping[str, str],
) -> NotebookNode:
    converted = []
    for cell in cells:
        if _is_visible_code(cell):
            converted.append(
                new_code_cell(
                    cell.source, outputs=cell.outputs, execution_count=cell.execution_count
                )
            )
        caption = chapters.get_figure_metadata(cell).get("caption", "")
        text = cell.source if cell.cell_type == "markdown" else caption
        if text := convert_markup(text, source_directory, glued):
            converted.append(new_markdown_cell(text))
    for index, cell in enumerate(converted):
        cell.id = f"cell-{index}"
    return nbformat.v4.new_notebook(cells=converted, metadata=notebook.metadata)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--without-solutions", action="store_true")
    options = parser.parse_args()
    build = build_student_notebook if options.without_solutions else build_solution_notebook
    for source in chapters.list_notebooks():
        path = options.output_directory / source.parent.name / source.name
        notebook = add_setup_cells(build(chapters.read_notebook(source), source.parent))
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, path)
        elif chapters.read_notebook(path) != notebook:
            print(f"Kept {path}: it may hold your work. Delete it to get the book's version.")
    print(f"The notebooks are in {options.output_directory}/")


if __name__ == "__main__":
    main()
