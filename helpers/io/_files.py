"""Read a text file or a workbook as lines, within limits on its size."""

import gzip
import logging
import unicodedata
import warnings
import zipfile
import zlib
from pathlib import Path

lazy import bs4
lazy import openpyxl

from helpers.errors import InputError

log = logging.getLogger(__name__)

MAX_DECOMPRESSED_BYTES = 400_000_000
MAX_DECOMPRESSED_LINES = 5_000_000
MAX_LINES = 30_000_000
MAX_LINE_LENGTH = 10_000_000
MAX_COLUMNS = 150_000
MAX_CELLS = 250_000_000
MAX_NUMERIC_CELLS = 50_000_000
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # The first that fits, unless a BOM decides.
BINARY_FORMATS = (".rds", ".rda", ".rdata", ".h5ad", ".h5", ".loom")
EXPORT_ADVICE = "In R, write.csv(x, 'table.csv'); in Python, adata.to_df().T.to_csv('table.csv')."


def read_lines(path: str | Path) -> list[str]:
    """Read the lines of a text file, which may be gzipped, or of a workbook as TSV."""
    if (suffix := get_format(path)) in BINARY_FORMATS:
        raise InputError(f"{path} has the format {suffix}. Export it as a table. {EXPORT_ADVICE}")
    if suffix == ".xlsx":
        return _read_workbook_lines(path)
    is_compressed = Path(path).suffix.lower() == ".gz"
    content = _decompress(path) if is_compressed else Path(path).read_bytes()
    text = bs4.UnicodeDammit(content or b"\n", user_encodings=ENCODINGS).unicode_markup or ""
    del content
    if "\0" in text:
        raise InputError(f"{path} is not text. Save it as .csv, .csv.gz or .xlsx.")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    max_lines = MAX_DECOMPRESSED_LINES if is_compressed else MAX_LINES
    lines = unicodedata.normalize("NFC", text).split("\n", max_lines)
    check_limit(len(lines), max_lines, "lines", path)
    check_limit(max(map(len, lines)), MAX_LINE_LENGTH, "characters in a line", path)
    return lines


def get_format(path: str | Path) -> str:
    """Return the extension in lower case, ignoring a final ``.gz``."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def check_limit(count: int, limit: int, quantity: str, source: str | Path) -> None:
    """Raise if ``count`` exceeds ``limit``."""
    if count > limit:
        raise InputError(f"{source} exceeds the limit of {limit:,} {quantity}.")


def _decompress(path: str | Path) -> bytes:
    try:
        with gzip.open(path) as file:
            content = file.read(MAX_DECOMPRESSED_BYTES + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Download it again.") from error
    check_limit(len(content), MAX_DECOMPRESSED_BYTES, "decompressed bytes", path)
    return content


def _read_workbook_lines(path: str | Path) -> list[str]:
    lines, column_count = [], 0
    with Path(path).open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            byte_count = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            check_limit(byte_count, MAX_DECOMPRESSED_BYTES, "decompressed bytes", path)
            worksheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            worksheet, *others = [each for each in worksheets if each.sheet_state == "visible"]
            worksheet.reset_dimensions()  # Else each row is padded to the declared width.
            for row_count, row in enumerate(worksheet.values, 1):
                column_count = max(column_count, len(row))
                check_limit(row_count * max(column_count, 10), MAX_NUMERIC_CELLS, "cells", path)
                lines.append("\t".join(map(_format_workbook_cell, row)))
        except InputError:
            raise
        except Exception as error:  # A damaged workbook raises errors of zip, XML and openpyxl.
            raise InputError(f"{path} cannot be read as a workbook: {error}") from error
    if others:
        log.warning("Read only the first sheet, %s, of %s.", worksheet.title, path)
    # A workbook does not store the empty cells at the end of a row.
    return [line and line + "\t" * (column_count - 1 - line.count("\t")) for line in lines]


def _format_workbook_cell(value: object) -> str:
    text = "" if value is None else " ".join(str(value).split())
    return '"{}"'.format(text.replace('"', '""')) if '"' in text else text
