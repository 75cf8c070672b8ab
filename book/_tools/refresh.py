"""Execute notebooks and save their outputs: those named as arguments, or all."""

import os
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from chapters import list_notebooks, read_notebook

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def refresh_notebook(path: Path) -> None:
    """Execute one notebook in place. A failure leaves the file as it was."""
    notebook = read_notebook(path)
    starts: list[float] = []
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
        on_cell_execute=lambda **_: starts.append(time.perf_counter()),
    )
    client.execute()
    end = time.perf_counter()
    # Versions and random cell ids would change the file with every run.
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    nbformat.write(notebook, path)
    slowest = max(after - before for before, after in zip(starts, [*starts[1:], end], strict=True))
    print(f"{path.parent.name}/{path.name}: {end - starts[0]:.1f} s, slowest cell {slowest:.1f} s")


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    for notebook_path in [Path(name) for name in sys.argv[1:]] or list_notebooks():
        refresh_notebook(notebook_path)
