"""The book's Sphinx extension: whether to execute, status badges, generated tables, downloads."""

import json
import os
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective, SphinxRole

import chapters
import downloads
import editions
import generated
from helpers import datasets
from helpers.errors import DataUnavailableError

SAVED_OUTPUTS_NOTICE = (
    "These pages show the outputs saved in the notebooks; this build did not execute them."
)


class StatusRole(SphinxRole):
    """The badge that says where a figure's numbers come from."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        return [nodes.inline(text=chapters.BADGES[self.text], classes=["status", self.text])], []


class GeneratedDirective(SphinxDirective):
    """Insert the result of ``generated.render_NAME``; the arguments follow the name."""

    required_arguments = 1
    optional_arguments = 2

    def run(self) -> list[nodes.Node]:
        name, *arguments = self.arguments
        try:
            text = getattr(generated, f"render_{name}")(
                get_executed_directory(self.env), *arguments
            )
        except FileNotFoundError as error:
            raise self.error(f"{error.filename} is missing.") from error
        return self.parse_text_to_nodes(text)


def get_executed_directory(env: BuildEnvironment) -> Path:
    return Path(env.mystnb_config.output_folder)


def should_execute() -> bool:
    """``GRN_EXECUTE`` decides if it is set; otherwise, execute if all public data are available."""
    if setting := os.environ.get("GRN_EXECUTE"):
        return setting != "0"
    try:
        for name in datasets.registry().index:
            datasets.fetch(name)
    except DataUnavailableError as error:
        logging.getLogger(__name__).info(str(error))
        return False
    return True


def configure_execution(app: Sphinx, config: Config) -> None:
    config.nb_execution_mode = "force" if should_execute() else "off"
    if config.nb_execution_mode == "off":
        config.html_theme_options["extra_footer"] += f" {SAVED_OUTPUTS_NOTICE}"


def register_bibliographies(app: Sphinx, config: Config) -> None:
    paths = sorted(Path(app.srcdir).glob("book/references/*.bib"))
    config.bibtex_bibfiles = [path.relative_to(app.srcdir).as_posix() for path in paths]


def reread_all_pages(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Sphinx cannot see a change in ``helpers``. Notebooks go first, as other pages quote them."""
    docnames[:] = sorted(env.found_docs, key=lambda n: (env.doc2path(n).endswith(".md"), n))


def select_scripts(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: Any) -> None:
    # Live code cells are not offered, and their set-up script is added twice, which is an error.
    scripts = context["script_files"]
    excluded = ("thebe", "_static/katex.min.js", "_static/auto-render.min.js")
    scripts[:] = [
        js for js in scripts if not any(n in f"{js.filename}{js.attributes}" for n in excluded)
    ]
    if "playable network" in context.get("body", ""):
        app.add_js_file("cytoscape.min.js")
    if page == "search":
        app.add_js_file(
            None, body=f"const PAPER_ITEMS = {json.dumps(generated.list_paper_items())};"
        )
        app.add_js_file("paper-search.js")


def align_multiline_formulas(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx's ``math`` directive allows ``&`` outside an environment; KaTeX does not."""
    for formula in doctree.findall(nodes.math_block):
        if "&" in (latex := formula.astext()) and r"\begin" not in latex:
            formula[:] = [nodes.Text(rf"\begin{{aligned}}{latex}\end{{aligned}}")]


def configure_repository_links(app: Sphinx, config: Config) -> None:
    config.html_theme_options |= downloads.build_theme_options(config.book_repository_url)


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Write the plain notebook behind each download button, the wheel and the archive."""
    if error or app.builder.name != "html":
        return
    paths = []
    for source in chapters.list_notebooks():
        page = source.relative_to(chapters.ROOT)
        executed = get_executed_directory(app.env) / page
        glue_file = executed.with_suffix(".glue.json")
        glue = json.loads(glue_file.read_bytes()) if glue_file.exists() else {}
        glued = {name: output["data"]["text/plain"] for name, output in glue.items()}
        notebook = editions.build_solution_notebook(
            chapters.read_notebook(executed), source.parent, glued
        )
        paths.append(app.outdir / "_sources" / page)
        nbformat.write(downloads.add_setup_cells(notebook), paths[-1])
    downloads.write_wheel_and_archive(paths, app.outdir / "downloads")
    if app.config.nb_execution_mode == "off":
        logging.getLogger(__name__).info(SAVED_OUTPUTS_NOTICE, color="bold")


def setup(app: Sphinx) -> None:
    app.add_config_value("book_repository_url", "", "html")
    app.connect("config-inited", configure_repository_links)
    app.add_role("status", StatusRole())
    app.add_directive("generated", GeneratedDirective)
    app.connect("config-inited", configure_execution)
    app.connect("config-inited", register_bibliographies)
    app.connect("env-before-read-docs", reread_all_pages)
    app.connect("doctree-read", align_multiline_formulas)
    app.connect("html-page-context", select_scripts, priority=100)
    app.connect("build-finished", write_downloads)
