"""The built book, as a reader's browser sees it."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import venv
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from pypdf import PdfReader
from resources import require_package_index

import chapters
import downloads
import markup
import pdf
from helpers.workflow import METHODS

SCREENS = {"desktop": {"width": 1400, "height": 900}, "phone": {"width": 390, "height": 700}}

FIND_DEFECTS = r"""() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const article = document.querySelector("article").cloneNode(true);
  for (const node of article.querySelectorAll("pre, code, .sig, script, .katex, .output"))
    node.remove();
  for (const name of article.querySelectorAll(".field-list strong")) name.remove();
  const root = document.documentElement;
  const isClipped = (box) => box.scrollWidth > box.clientWidth + 1;
  const tableBoxes = all(`article :is(.output:has(table), .output pre, .searchable > div,
    .pst-scrollable-table-container)`);
  // A printed table must fit without line wrapping.
  for (const pre of all(".output pre"))
    if (/\S {2,}\S/.test(pre.textContent)) pre.style.whiteSpace = "pre";
  const isPhone = innerWidth < 500;
  return [
    ...all(".katex-display").filter(isClipped).map((m) => `clipped formula ${m.textContent}`),
    ...all(".katex-display").filter((m) => parseFloat(getComputedStyle(m).fontSize) < 10.5)
      .map((m) => `tiny formula ${m.textContent}`),
    ...tableBoxes.filter(isClipped)
      .filter((b) => !isPhone || !b.previousElementSibling?.matches(".scroll-cue:not([hidden])"))
      .map((box) => `clipped table ${box.innerText.slice(0, 80)}`),
    ...all("article img").filter((image) => isPhone && image.offsetHeight)
      .filter((image) => !image.closest("figure, p")?.querySelector("a.full-size")?.offsetHeight)
      .map((image) => `no link to full size: ${image.alt}`),
    ...all("img").filter((i) => !i.naturalWidth).map((i) => `broken image ${i.src.slice(0, 80)}`),
    ...all("img").filter((i) => i.alt.split(" ").length < 4).map((i) => `no alt text: ${i.alt}`),
    ...all(".math").filter((m) => !m.querySelector(".katex") || m.querySelector(".katex-error"))
      .map((m) => `unrendered formula ${m.textContent}`),
    ...(article.textContent.match(/.*(\$|\\[a-z]+|\{[a-z:]+\}|\*\*).*/g) ?? []),
    ...(root.scrollWidth > root.clientWidth ? ["sideways scroll"] : []),
  ];
}"""

EXPAND_DROPDOWNS = """async () => {
  for (const node of document.querySelectorAll(".toggle-hidden"))
    node.classList.remove("toggle-hidden");
  for (const node of document.querySelectorAll("article details")) node.open = true;
  await document.fonts.ready;
  await Promise.all([...document.images].map((image) => image.decode().catch(() => {})));
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def build_site(source_directory, output_directory, *options):
    executable = Path(sys.executable).with_name("jupyter-book")
    result = subprocess.run(
        [executable, "build", source_directory, "--path-output", output_directory, *options],
        env=os.environ | {"GRN_EXECUTE": "0"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return output_directory / "_build/html"


def list_launch_urls(site, name):
    soup = pdf.parse_page(site, name)
    urls = [link["href"] for link in soup.select(".article-header-buttons a[href]")]
    return [url for url in urls if urlsplit(url).scheme]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    options = ["--warningiserror", "--keep-going"]
    return build_site(chapters.ROOT, tmp_path_factory.mktemp("site"), *options)


@pytest.fixture(scope="module")
def address(site):
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/"
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="module")
def monitored_tab(browser, address):
    """A tab and its errors. The tests share it, as opening one costs more than loading a page."""
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("response", lambda response: response.status < 400 or errors.append(response.url))
    page.route(
        re.compile(f"^(?!(blob:)?{re.escape(address)})"),
        lambda route: (errors.append(route.request.url), route.abort()),
    )
    yield page, errors
    page.close()


@pytest.fixture
def page(monitored_tab):
    """A tab that fails the test on a script error, a missing file or a call to another host."""
    page, errors = monitored_tab
    errors.clear()
    page.set_viewport_size(SCREENS["desktop"])
    page.emulate_media(media="screen")
    yield page
    assert not errors


@pytest.mark.parametrize("name", chapters.list_pages())
def test_page_has_no_rendering_defect(page, address, name):
    page.goto(f"{address}{name}.html")
    defects = []
    for screen, viewport in SCREENS.items():
        page.set_viewport_size(viewport)
        page.evaluate(EXPAND_DROPDOWNS)
        defects += [f"{screen}: {defect}" for defect in page.evaluate(FIND_DEFECTS)]
    assert not defects, "\n".join(defects)


def test_full_size_link_opens_the_image(page, address):
    page.set_viewport_size(SCREENS["phone"])
    page.goto(f"{address}book/nitrate/network.html")
    figure = page.locator("#krouk-fig-4b")
    image_width = figure.locator("img").evaluate("image => image.naturalWidth")
    figure.locator("a.full-size").click()
    page.wait_for_url("**.png")
    assert page.locator("img").evaluate("image => image.naturalWidth") == image_width > 2 * 390


def test_notebook_equation_numbers_match_the_site(site):
    numbers = {}
    for name in chapters.list_pages():
        html = (site / f"{name}.html").read_text("utf-8")
        numbers.update(
            re.findall(r'id="equation-([^"]+)">\s*<span class="eqno">\(([\d.]+)\)', html)
        )
    assert numbers == markup.number_equations()


def test_every_link_resolves(site):
    soup = functools.cache(lambda path: BeautifulSoup(path.read_text("utf-8"), "html.parser"))
    broken_links = []
    for name in chapters.list_pages():
        source = site / f"{name}.html"
        for link in soup(source).select("a[href]"):
            url = urlsplit(link["href"])
            target = (source.parent / unquote(url.path)).resolve() if url.path else source
            if not url.scheme and not (
                target.exists() and (not url.fragment or soup(target).find(id=url.fragment))
            ):
                broken_links.append((name, link["href"]))
    assert broken_links == []


def test_search_finds_the_chapter(page, address):
    page.goto(f"{address}search.html?q=ferric")
    assert "iron/biology" in page.locator("#search-results li a").first.get_attribute("href")


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize(
    ("query", "expected_title", "expected_anchor"),
    [
        ("Krouk Fig 4b", "Fig 4b", "krouk-fig-4b"),
        ("Figure 4b", "Fig 4b", "krouk-fig-4b"),
        ("nitrate fig. 5", "Fig 5", "krouk-fig-5"),
        ("Koryachko 2015 Figure 1", "Fig 1", "koryachko-fig-1"),
        ("Figure S1", "S1 Fig", "koryachko-s1-fig"),
        ("Srivastava Table 3", "Table 3", "srivastava-table-3"),
    ],
)
def test_search_opens_a_paper_item(page, address, screen, query, expected_title, expected_anchor):
    page.set_viewport_size(SCREENS[screen])
    page.goto(f"{address}search.html?q={query}")
    first_result = page.locator("#search-results li a").first
    assert expected_title in first_result.inner_text()
    first_result.click()
    page.wait_for_url(f"**#{expected_anchor}")
    expect(page.locator(f"#{expected_anchor}")).to_be_in_viewport()


def test_pages_use_the_pinned_katex(page, address):
    page.goto(f"{address}book/primer/judging.html")
    pins = json.loads((chapters.ROOT / "package.json").read_bytes())["dependencies"]
    assert page.evaluate("katex.version") == pins["katex"]


def test_launch_links_need_the_repository_url(site):
    urls = list_launch_urls(site, "book/primer/judging")
    assert bool(urls) == bool(downloads.read_repository_url())


def test_repository_url_adds_launch_links(tmp_path):
    source_directory, url = tmp_path / "source", "https://github.com/owner/book"
    for name in ("book/_tools", "book/_static", "book/references", "helpers", "data"):
        shutil.copytree(chapters.ROOT / name, source_directory / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(chapters.ROOT / name, source_directory)
    shutil.copy(chapters.ROOT / "book/appendix/running.md", source_directory / "book")
    notebook = chapters.read_notebook(chapters.list_notebooks()[0])
    notebook.cells = [nbformat.v4.new_markdown_cell("# Chapter")]
    nbformat.write(notebook, source_directory / "book/chapter.ipynb")
    settings = yaml.safe_load((chapters.ROOT / "_config.yml").read_bytes())
    settings["sphinx"]["config"]["book_repository_url"] = url
    parts = [{"chapters": [{"file": "book/chapter"}]}]
    toc = {"format": "jb-book", "root": "book/running", "parts": parts}
    (source_directory / "_config.yml").write_text(yaml.safe_dump(settings))
    (source_directory / "_toc.yml").write_text(yaml.safe_dump(toc))

    site = build_site(source_directory, tmp_path)

    assert set(list_launch_urls(site, "book/chapter")) == {
        url,
        "https://mybinder.org/v2/gh/owner/book/main?urlpath=lab/tree/book/chapter.ipynb",
        "https://colab.research.google.com/github/owner/book/blob/main/book/chapter.ipynb",
    }
    assert pdf.parse_page(site, "book/running").article.find("a", href=url)


def test_downloaded_chapter_runs_in_an_empty_environment(site, tmp_path):
    require_package_index()
    shutil.unpack_archive(site / "downloads" / downloads.ARCHIVE_NAME, tmp_path)
    assert len(list(tmp_path.glob("*/*/*.ipynb"))) == len(chapters.list_notebooks())
    venv.create(tmp_path / "env", with_pip=True, symlinks=os.name != "nt")
    bin_directory = tmp_path / "env" / Path(sys.executable).parent.name
    environment = os.environ | {"PATH": f"{bin_directory}{os.pathsep}{os.environ['PATH']}"}
    environment |= {"PYTHONPATH": "", "PIP_COMPILE": "0"}
    (notebook,) = tmp_path.glob("*/beyond/kalman.ipynb")  # It needs no public data.
    for command in (
        [bin_directory / "pip", "install", "nbclient", "ipykernel"],
        [bin_directory / "jupyter-execute", notebook.name],
        [bin_directory / "grn", "--version"],
    ):
        result = subprocess.run(
            command, cwd=notebook.parent, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr


def test_reference_lists_each_method(site):
    soup = BeautifulSoup((site / "book/appendix/helpers.html").read_text("utf-8"), "html.parser")
    assert [name for name in METHODS if not soup.find(id=f"helpers.{name}.infer")] == []


def test_solutions_are_collapsed_until_clicked(page, address):
    page.goto(f"{address}book/primer/judging.html")
    solution = page.locator(".solution").first
    collapsed_height = solution.bounding_box()["height"]
    solution.locator("button.toggle-button").click()
    page.wait_for_function(
        f"document.querySelector('.solution').offsetHeight > {2 * collapsed_height}"
    )
    assert collapsed_height < 80


@pytest.mark.parametrize("name", ["iron/alignment", "stress/delay", "nitrate/network"])
def test_interactive_figure_updates_and_prints_its_static_image(page, address, name):
    page.goto(f"{address}book/{name}.html")
    figure = page.locator(".playable").first
    before = figure.locator("output").inner_text()
    slider = figure.locator("input[type=range]").first
    slider.fill("1" if slider.input_value() != "1" else "2")
    assert figure.locator("output").inner_text() != before
    assert figure.locator(".still").is_hidden()
    page.emulate_media(media="print")
    assert figure.locator(".still").is_visible()
    assert figure.locator(".live").is_hidden()


def test_downloadable_notebooks_have_glued_values(site):
    for source in chapters.list_notebooks():
        html_path = site / source.relative_to(chapters.ROOT).with_suffix(".html")
        soup = BeautifulSoup(html_path.read_text("utf-8"), "html.parser")
        button = soup.select_one("a.btn-download-source-button")
        cells = nbformat.read(html_path.parent / button["href"], 4).cells
        assert "{glue" not in str(cells)
        assert downloads.WHEEL_NAME in cells[1].source


def test_pdf_has_every_chapter_and_figure(browser, site, tmp_path):
    subprocess.run([sys.executable, pdf.__file__, site, tmp_path / "book.pdf"], check=True)
    book = PdfReader(tmp_path / "book.pdf")
    assert {f"/{pdf.make_anchor(name)}" for name in chapters.list_pages()[1:]} <= set(
        book.named_destinations
    )
    cells = [
        cell for path in chapters.list_notebooks() for cell in chapters.read_notebook(path).cells
    ]
    image_count = sum(len(pdf_page.images) for pdf_page in book.pages)
    html_outputs = chapters.find_outputs(cells, "text/html")
    static_image_count = sum('class="still"' in output.data["text/html"] for output in html_outputs)
    assert image_count >= len(chapters.find_outputs(cells, "image/png")) + static_image_count
