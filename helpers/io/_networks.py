"""Read edge tables, gold standards and priors."""

import logging
import re
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.edges import PAIR
from helpers.errors import InputError, format_truncated_list
from helpers.io._files import get_format, read_lines
from helpers.io._genes import REGULATOR_HEADING
from helpers.io._matrix import convert_to_numbers
from helpers.io._tables import normalize_label, parse_booleans, parse_table

log = logging.getLogger(__name__)

ID_SUFFIX = r"(gene)?(id|locus|name|symbol)?"
HEADINGS = {  # Patterns in order of preference: beside TF, a source is a database.
    "regulator": [REGULATOR_HEADING, f"(tf|regulator|source|from|gene1|node1){ID_SUFFIX}"],
    "target": ["(target|regulated)s?(gene)?(id|locus)?", f"(target|to|tg|gene2|node2){ID_SUFFIX}"],
    "score": ["score", "weight|importance|confidence"],
    "true": ["true|truth|label|edge|gold|known|value|interaction", "weight"],
    "sign": ["sign|mor|mode|effect|regulation|direction|activaterepress", "interaction"],
}
SIGN_WORDS = {1: r"\+|a|(activat|induc|up|pos).*", -1: r"-|r|(repress|inhibit|down|neg).*"}


def read_edges(path: str | Path) -> pd.DataFrame:
    """Read a ranking of edges.

    Parameters
    ----------
    path : str or Path
        A table with or without a header. Columns are found by name, or else are the first three.

    Returns
    -------
    DataFrame
        Columns ``regulator``, ``target`` and ``score``.
    """
    table = _parse_pairs(read_lines(path), path, "score")
    if "score" not in table:
        raise InputError(f"{path} needs the columns regulator, target and score.")
    return table[PAIR].assign(score=convert_to_numbers(table[["score"]], path)["score"])


def read_gold(path: str | Path) -> pd.DataFrame:
    """Read a gold standard.

    Parameters
    ----------
    path : str or Path
        A SIF file, or a table of edges whose third column may mark each pair with 1 or 0.

    Returns
    -------
    DataFrame
        Columns ``regulator`` and ``target``, and ``true`` if some pairs are marked as false.
    """
    table = _parse_pairs(read_lines(path), path, "true")
    if table.empty:
        raise InputError(f"{path} lists no edges.")
    marks = table.get("true", pd.Series(["1"]))
    numbers = _parse_marks(marks)
    if not (numbers == 0).any():
        return table[PAIR]
    if listed := format_truncated_list(map(repr, marks[~numbers.isin([-1, 0, 1])].unique())):
        raise InputError(f"{path} marks pairs with 0 or 1, but also {listed}.")
    return table[PAIR].assign(true=numbers != 0)


def read_prior(path: str | Path) -> pd.DataFrame:
    """Read known edges.

    Parameters
    ----------
    path : str or Path
        A SIF file; a table of edges, perhaps with a column of 1 and 0, of weights or of signs; or a
        matrix of targets by regulators. Pairs with a mark or weight of 0 are not edges.

    Returns
    -------
    DataFrame
        Columns ``regulator`` and ``target``, sorted and without duplicates. If the file gives
        signs, also ``sign``: 1, -1, or 0 where it is unknown or contradictory.
    """
    lines = read_lines(path)
    if get_format(path) != ".sif" and _is_matrix(parse_table(lines[:1000], path)):
        table = _parse_matrix(lines, path)
    else:
        table = _parse_pairs(lines, path, "true")
    weights = _parse_marks(table["true"]) if "true" in table else pd.Series(1.0, table.index)
    signs = _parse_marks(table["sign"]) if "sign" in table else weights
    if not (is_edge := weights != 0).any():
        raise InputError(f"{path} lists no edges.")
    has_signs = (signs < 0).any() or ("sign" in table and (signs > 0).any())
    pairs = table[PAIR].assign(sign=np.sign(signs.fillna(0)))[is_edge]
    prior = np.sign(pairs.groupby(PAIR)["sign"].sum()).astype(np.int8).reset_index()
    return prior if has_signs else prior[PAIR]


def _parse_pairs(lines: list[str], path: str | Path, third: str) -> pd.DataFrame:
    """Return the columns ``regulator``, ``target`` and, where present, ``third`` and ``sign``."""
    if get_format(path) == ".sif":
        return _parse_sif(lines)
    table = parse_table(lines, path)
    if table.shape[1] > 2 and not table.columns[0]:  # The row numbers of R or pandas.
        table = table.iloc[:, 1:]
    labels, indices = table.columns.map(normalize_label), dict[str, int]()
    if _is_headerless(table):
        table, labels = pd.concat([table.columns.to_frame().T, table]), labels[:0]
    for name in [*PAIR, third, "sign"]:
        hits = [n for each in HEADINGS[name] for n in np.flatnonzero(labels.str.fullmatch(each))]
        indices |= {name: int(hits[0])} if hits else {}
    others = [index for index in range(table.shape[1]) if index not in indices.values()]
    unnamed = [name for name in [*PAIR, third] if name not in indices]
    # A sole further column holds the marks, unless it is a sign: there 0 means "either way".
    if unnamed != [third] or (third == "true" and len(others) == 1 and "sign" not in indices):
        indices |= dict(zip(unnamed, others, strict=False))
    if not indices.keys() >= set(PAIR):
        raise InputError(f"{path} needs a column of regulators and a column of targets.")
    table = table.iloc[:, list(indices.values())].set_axis(list(indices), axis=1)
    is_incomplete = table[PAIR].isin([""]).any(axis=1)
    if is_incomplete.any():
        if is_incomplete.all():
            raise InputError(f"No row of {path} has both a regulator and a target.")
        log.warning("Rows of %s left out as lacking a gene: %s.", path, is_incomplete.sum())
    return table[~is_incomplete].reset_index(drop=True)


def _is_headerless(table: pd.DataFrame) -> bool:
    """Return whether the first row is an edge: it resembles the rows below it."""
    first, body = table.columns[:3].to_series(), table.iloc[:1000, :3]
    if len(first) == 3 and len(body) and _parse_marks(body.iloc[:, 2]).notna().all():
        return bool(_parse_marks(first.iloc[2:]).notna().all()) and first.iloc[2].lower() != "true"
    stems = {re.sub(r"\d+", "0", name) for name in body.iloc[:, :2].to_numpy().ravel()}
    if any(re.search(r"\d", name) and re.sub(r"\d+", "0", name) in stems for name in first[:2]):
        return True
    words = r"(?i)gene|regul|target|node|factor|source|^(?:[vx]\d|tf|tf\W\D+|from|to)$"
    return not first[:2].str.contains(words).any()


def _parse_sif(lines: list[str]) -> pd.DataFrame:
    """Each line has a source, an interaction type and any number of targets."""
    separator = "\t" if any("\t" in line for line in lines) else None
    rows = ([cell.strip() for cell in line.split(separator)] for line in lines if line[:2] != "# ")
    edges = [(row[0], target, row[1]) for row in rows for target in row[2:] if target]
    if edges and edges[0][1].lower() == "target":  # A header, which the format does not have.
        del edges[0]
    return pd.DataFrame(edges, columns=[*PAIR, "sign"], dtype="str")


def _is_matrix(head: pd.DataFrame) -> bool:
    """Return whether all columns but the first hold numbers, under gene names."""
    numbers = pd.to_numeric(head.iloc[:, 1:50].replace("", "0").to_numpy().ravel(), errors="coerce")
    is_named = head.columns.map(normalize_label).str.fullmatch(HEADINGS["target"][0])[1:].any()
    is_numeric = head.shape[1] > 2 and len(head) and not np.isnan(numbers).any()
    return bool(is_numeric and not is_named and not head.columns[1:3].str.isdecimal().all())


def _parse_matrix(lines: list[str], path: str | Path) -> pd.DataFrame:
    table = parse_table(lines, path, numeric=True)
    weights = convert_to_numbers(table.iloc[:, 1:].set_axis(table.iloc[:, 0]), path).fillna(0)
    if re.fullmatch(REGULATOR_HEADING, normalize_label(table.columns[0])):
        weights = weights.T
    rows, columns = np.nonzero(weights.to_numpy())
    pairs = {"regulator": weights.columns[columns], "target": weights.index[rows]}
    return pd.DataFrame(pairs | {"true": weights.to_numpy()[rows, columns]})


def _parse_marks(cells: pd.Series) -> pd.Series:
    """Convert numbers, Booleans and words such as ``represses`` to numbers; other text to NaN."""
    codes, levels = cells.factorize()
    texts = pd.Series(levels.astype("str")).str.lower().str.replace(",", ".").str.replace("−", "-")
    numbers = parse_booleans(texts).astype(float)
    for sign, pattern in SIGN_WORDS.items():
        numbers[texts.str.fullmatch(pattern)] = sign
    return pd.Series(numbers.to_numpy()[codes], cells.index)
