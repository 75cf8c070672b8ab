"""Concatenate the built site into one document, and print it to a PDF with Chromium."""

import io
import posixpath
import shutil
import sys
from pathlib import Path
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag
from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader

import chapters

FOOTER = '<div style="font: 8pt sans-serif; margin: auto"><span class="pageNumber"></span></div>'
SCREEN_ONLY = "script, details.hide, .headerlink, .toctree-wrapper, .live, .searchable input"


def make_anchor(page: str, fragment: str = "") -> str:
    return f"{page.replace('/', '-')}-{fragment}".rstrip("-")


def parse_page(site: Path, page: str) -> BeautifulSoup:
    return BeautifulSoup((site / f"{page}.html").read_text(encoding="utf-8"), "html.parser")


def extract_article(site: Path, page: str) -> Tag:
    """A page's text, with ids that are unique in the book and links that stay inside it."""
    body = parse_page(site, page).article
    # A collapsed cell loses its code in print, but keeps its figures and tables.
    for output in body.select("details.hide .cell_output"):
        output.find_parent("details").insert_after(output)
    for element in body.select(SCREEN_ONLY):
        element.decompose()
    for element in body.select("[id]"):
        element["id"] = make_anchor(page, element["id"])
    body["id"] = make_anchor(page)
    for link in body.select("a[href]"):
        if link.has_attr("download"):  # Only the site serves these files.
            link.unwrap()
        elif not (url := urlsplit(link["href"])).scheme:
            target = posixpath.normpath(f"{page}/../{url.path}") if url.path else page
            link["href"] = "#" + make_anchor(target.removesuffix(".html"), url.fragment)
    for image in body.select("img:not([src^='data:'])"):
        image["src"] = (site / page).parent.joinpath(image["src"]).resolve().as_uri()
    return body


def build_document(site: Path) -> BeautifulSoup:
    """The welcome page's styles and maths, around every page and a table of contents."""
    book = parse_page(site, chapters.list_pages()[0])
    for script in book.select("script:not([src*='katex'])"):
        script.decompose()
    index_page, *other_pages = (extract_article(site, page) for page in chapters.list_pages())
    contents = book.new_tag("nav", attrs={"class": "contents-page"})
    for body in other_pages:
        contents.append(book.new_tag("a", href=f"#{body['id']}", string=body.h1.get_text()))
    index_page.h1.insert_after(contents)
    book.html["data-theme"] = "light"
    book.body.clear()
    book.body["class"] = "paper bd-content"
    book.body.extend([index_page, *other_pages])
    return book


def print_document(browser_page: Page, book: BeautifulSoup, temporary_path: Path) -> bytes:
    temporary_path.write_text(str(book), encoding="utf-8")
    browser_page.goto(temporary_path.as_uri(), timeout=0)
    temporary_path.unlink()
    return browser_page.pdf(
        prefer_css_page_size=True,
        print_background=True,
        outline=True,
        tagged=True,
        display_header_footer=True,
        header_template="<span></span>",
        footer_template=FOOTER,
    )


def main(site: Path, target: Path) -> None:
    if not (executable := shutil.which("chromium") or shutil.which("google-chrome")):
        sys.exit("The PDF needs `chromium` or `google-chrome` on PATH.")
    book, temporary_path = build_document(site), site / "book/paper.html"
    with sync_playwright() as playwright:
        browser_page = playwright.chromium.launch(executable_path=executable).new_page()
        # Page numbers are known only after printing, so the contents need a second pass.
        first_pass = PdfReader(io.BytesIO(print_document(browser_page, book, temporary_path)))
        destinations = first_pass.named_destinations
        for link in book.select(".contents-page a"):
            link["data-page"] = (
                first_pass.get_destination_page_number(destinations[f"/{link['href'][1:]}"]) + 1
            )
        target.write_bytes(print_document(browser_page, book, temporary_path))
    print(f"The book is in {target}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
