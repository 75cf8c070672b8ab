"""Find the table among the lines of a file: its delimiter, header and decimal mark."""

import csv
import io
import re
import warnings
from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import median_low

import pandas as pd

from helpers.errors import InputError
from helpers.io._files import MAX_CELLS, MAX_COLUMNS, MAX_NUMERIC_CELLS, check_limit

SNIFFED_LINE_COUNT = 100
MISSING_WORDS = "NA N/A #N/A #DIV/0! #NUM! NaN ND n.d. n.a. NULL None Undetermined -"
MISSING = ["", *MISSING_WORDS.split(), *MISSING_WORDS.lower().split(), "Null", "NAN"]
BOOLEANS = {"true": "1", "yes": "1", "y": "1", "false": "0", "no": "0", "n": "0"}
# 1,234 is excluded: its comma may be a thousands separator.
DECIMAL_COMMA = r"^-?(0,\d+|\d+,(\d{1,2}|\d{4,}))([eE][-+]?\d+)?$"
BLANK_CHARACTERS = ' \t,;"\x1a\xa0'


class _RowStream(io.TextIOBase):
    """A text file that empties the list ``rows`` as it is read, so that its memory is reused."""

    def __init__(self, rows: list[str]) -> None:
        rows.reverse()
        self.rows, self.max_length = rows, max(map(len, rows), default=0) + 1

    def read(self, size: int | None = -1) -> str:
        row_count = min(len(self.rows), max(1, (size or 0) // self.max_length))
        return "\n".join([*(self.rows.pop() for _ in range(row_count)), ""])


def parse_table(lines: list[str], source: str | Path, *, numeric: bool = False) -> pd.DataFrame:
    """Parse the table without titles, comments and blank rows. Its first row gives the labels.

    Cells are text; with ``numeric``, columns after the ids are numbers where possible.
    ``attrs["decimal"]`` holds the decimal mark, for the columns that remain text.
    The list ``lines`` is emptied.
    """
    if not (rows := [line for line in lines if line.lstrip(BLANK_CHARACTERS)]):
        raise InputError(f"{source} is empty.")
    try:
        separator, header, rows, decimal = _split_header(rows, source)
        width = len(header)
        check_limit(len(rows) * width, MAX_NUMERIC_CELLS if numeric else MAX_CELLS, "cells", source)
        for index, row in enumerate(rows):
            if row.count(separator) != width - 1 and row.count('"') % 2 == 0:
                cells = split_cells(row, separator)
                used_count = _count_used_columns(cells)
                # Pandas would pad a short row, and so shift its values to the wrong samples.
                if used_count > width or (numeric and used_count > 1 and len(cells) < width):
                    raise InputError(
                        f"Line {lines.index(row) + 1} of {source} has {len(cells)} cells, where "
                        f"the table has {width}. Is a cell lost or added, or the file cut off?"
                    )
                rows[index] = row.rstrip(f" {separator}")
        lines.clear()
        # After row numbers or a margin, the ids are in the second column.
        id_count = 2 if rows and re.match(r"\W*\d*\W", rows[0]) else 1
        text_columns = range(min(id_count, width) if numeric else width)
        # Skipping spaces slows the tokenizer by half. It matters only before a quoted cell.
        has_spaces = separator == " " or any('"' in row and ' "' in row for row in rows)
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            table = pd.read_csv(
                _RowStream(rows),
                sep=separator,
                decimal="." if separator == "," else decimal,
                names=range(width),
                dtype=dict.fromkeys(text_columns, object),
                na_values=dict.fromkeys(range(len(text_columns), width), MISSING),
                keep_default_na=False,
                skipinitialspace=has_spaces,
            )
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"{source} cannot be read as a table: {error}") from error
    for index in text_columns:
        codes, levels = pd.factorize(table[index].to_numpy())
        table[index] = pd.array([*map(clean_cell, levels), ""], dtype="str").take(codes)
    table.columns, table.attrs["decimal"] = header, decimal
    return table


def split_cells(line: str, separator: str) -> list[str]:
    """Split one line into cells, without quotes or surrounding spaces."""
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [clean_cell(cell) for cell in cells]


def normalize_label(label: str) -> str:
    """Return a column label in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]", "", label.lower())


def parse_booleans(cells: pd.Series) -> pd.Series:
    """Convert cells to numbers: ``TRUE`` and ``yes`` to 1, their opposites to 0, text to NaN."""
    return pd.to_numeric(cells.str.lower().replace(BOOLEANS), errors="coerce")


def clean_cell(cell: str) -> str:
    """Strip spaces, and the apostrophe that ``write_table`` puts before text such as ``=1+1``."""
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and re.match(r"'[\s']*[=+@-]", cell) else cell


def _split_header(rows: list[str], source: str | Path) -> tuple[str, list[str], list[str], str]:
    """Return the separator, the header, the data rows and the decimal mark."""
    sample = list(islice((row for row in rows if not row.startswith("#")), SNIFFED_LINE_COUNT))
    sample = sample[: 5 + 50_000 // max(map(len, sample), default=1)]
    unquoted = [re.sub(r'"[^"]*"| +', lambda m: m[0][0], row.strip(" ")) for row in sample]
    separator = max("\t;,| ", key=lambda mark: _count_consistent_rows(unquoted, mark))
    separator_count = max((row.count(separator) for row in unquoted), default=0)
    check_limit(separator_count + 1, MAX_COLUMNS, "columns", source)
    sniffed = [split_cells(row, separator) for row in sample]
    body = sniffed[len(sniffed) // 2 :] or [[""]]
    width = median_low(map(_count_used_columns, body))

    def is_in_table(row: str, min_width: int) -> bool:
        used_count = _count_used_columns(split_cells(row, separator))
        if row.startswith("#"):  # A header or a gene name may start with #.
            return used_count == width and not row.startswith("# ")
        return used_count >= min_width

    min_width = max(width - 1, min(width, 2))
    start = next((index for index, row in enumerate(rows) if is_in_table(row, min_width)), 0)
    header = split_cells(rows[start], separator)
    if len(header) == width - 1:  # R gives row names no label.
        header = ["", *header]
    header += [""] * (max(map(len, body)) - len(header))
    rows = [row for row in rows[start + 1 :] if row[0] != "#" or is_in_table(row, width)]
    cells = "\n".join(cell for row in sniffed for cell in row[1:])
    commas = re.findall(r"^-?\d+,\d+$" if separator == ";" else DECIMAL_COMMA, cells, re.MULTILINE)
    points = re.findall(r"^-?\d+\.\d+$", cells, re.MULTILINE) if commas else []
    return separator, header, rows, "," if len(commas) > len(points) else "."


def _count_consistent_rows(rows: list[str], separator: str) -> int:
    """Count the rows with the most common number of separators, unless that number is 0."""
    frequencies = Counter(row.count(separator) for row in rows)
    unsplit_count = frequencies.pop(0, 0)
    return max((count for count in frequencies.values() if count >= unsplit_count), default=0)


def _count_used_columns(cells: list[str]) -> int:
    return max((count for count, cell in enumerate(cells, 1) if cell), default=0)
