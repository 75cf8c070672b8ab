"""Assign a role to each field of the sample names, from how it varies over all samples.

A name is a list of tokens, in which markers stand for its time and its explicit replicate. A field
is the token at one offset from the end, the time or the start of every name.
"""

import re

import pandas as pd

from helpers.io._design import CONTROL_WORDS
from helpers.io._times import is_counter, is_function_of

TIME_MARKER, REPLICATE_MARKER = MARKERS = "ǂǁ"  # Letters, so that they delimit as words do.
# A hyphen is a sign, as in -Fe and Fe-_6h, unless it joins two words.
TOKEN = rf"[{MARKERS}+]|[^\W_{MARKERS}]+|(?<![^\s_(.-])-(?=[^\W\d])|(?<=\w)-(?![^_),])"
REPLICATE_STEMS = {"r", "br", "b", "n", "bio", "biol", "plant", "pot", "pool", "set", "sample"}
SERIES_STEM = r".|ts|line|exp\w*|series|course|run|pert\w*|cond\w*|treat\w*|geno\w*|strain|mut\w*"
FIELD_COLUMNS = ["token", "stem", "number", "previous", "context", "is_last"]


def assign_series(texts: list[str], times: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return each name's series, and its token in any field that may be a replicate or a series.

    The series is what remains without the time, identifiers, the replicate and a common ending.
    """
    rows = [re.findall(TOKEN, TIME_MARKER * (TIME_MARKER not in text) + text) for text in texts]
    has_replicate = sum(REPLICATE_MARKER in row for row in rows) > len(rows) / 2
    undecided, offsets = pd.Series("", times.index), range(min(max(map(len, rows)), 8))
    anchors = [*((0, ~n) for n in offsets), (1, -1), (1, 1), *((2, n) for n in offsets)]
    for is_first_pass in (True, False):  # Identifiers go first, since they hide every pattern.
        for anchor, offset in anchors:
            indices = [(len(row), row.index(TIME_MARKER), 0)[anchor] + offset for row in rows]
            tokens = list(map(_describe_token, rows, indices, strict=True))
            if len({token for token, *_ in tokens}) == 1:
                continue
            field = pd.DataFrame(tokens, columns=FIELD_COLUMNS)
            if is_first_pass:
                role = "identifier" if _is_identifier(field, times) else "series"
            else:
                role = _classify_field(field.assign(time=times), has_replicate)
            has_replicate |= role == "replicate"
            undecided += field["token"] if role == "undecided" else ""
            stems_vary = len(set(field["stem"]) - {""}) > 1
            for index, stem in field["stem"][(field["token"] != "") & (role != "series")].items():
                start = indices[index]
                rows[index][start : start + 1] = [stem] if stem and stems_vary else []
        # A common ending, as in _counts.txt, is no part of the series.
        while len(endings := {row[-1] for row in rows}) == 1 and TIME_MARKER not in endings:
            if is_first_pass and re.fullmatch(f"{REPLICATE_MARKER}|b?r?0?1|a", endings.pop()):
                break  # After a sole replicate, no other field is the last.
            rows = [row[:-1] for row in rows]
    labels = ["_".join(token for token in row if token not in MARKERS) or "all" for row in rows]
    return pd.Series(labels).str.replace(r"(?<![^_])([+-])_", r"\1", regex=True), undecided


def _describe_token(row: list[str], index: int) -> tuple:
    """Return ``FIELD_COLUMNS``. A final letter counts as a number, and is then negative."""
    token = row[index] if 0 <= index < len(row) and row[index] not in MARKERS else ""
    stem = token.rstrip("0123456789")
    number = float(token[len(stem) :] or "nan")
    if stem == token and "a" <= token[-1:] <= "l":
        stem, number = token[:-1], ord("a") - ord(token[-1]) - 1
    before, after = (row[:index], row[index + 1 :]) if token else (row, [])
    context = "_".join(filter(None, [*before, stem, *after]))
    return token, stem, number, "".join(before[-1:]), context, not after


def _is_identifier(field: pd.DataFrame, times: pd.Series) -> bool:
    """Return whether a numbered field cannot define a series, as each value has one time."""
    tokens, numbers = field["token"], field["number"]
    if not (numbers >= 0).all() or not is_function_of(times, tokens):
        return False
    if times.nunique() == 1:  # Without times, 10 and 50 may be doses.
        return tokens.is_unique and numbers.max() - numbers.min() < 2 * len(numbers)
    return tokens.is_unique or times.nunique() > 2 or is_function_of(numbers, times)


def _classify_field(field: pd.DataFrame, has_replicate: bool) -> str:
    """Return ``replicate``, ``series`` or ``undecided``."""
    numbered = field.dropna(subset="number")
    numbers, is_letter = numbered["number"].abs(), numbered["number"] < 0
    stems = set(numbered["stem"])
    if field["token"].nunique() < 2 or is_letter.nunique() != 1:
        return "series"
    counts_up = is_counter(numbers, start=min(numbers.min(), 1), max_gaps=1)
    is_labeled = len(stems) == 1 and stems <= REPLICATE_STEMS and not is_letter.any()
    is_labeled &= len(numbered) > 0.75 * len(field)
    if is_labeled and (counts_up or (numbers.max() <= 12 and not has_replicate)):
        return "undecided" if has_replicate else "replicate"
    if has_replicate and set(numbered["previous"]) != {REPLICATE_MARKER}:
        return "series"
    is_final = stems == {""} and numbered["is_last"].all()
    if not counts_up:  # 1, 3 and 5 may be the replicates that remain.
        is_small = numbered["number"].between(1, 9).all() and len(numbered) == len(field)
        return "undecided" if is_final and is_small else "series"
    contexts = field.groupby("context")[["number", "time"]].nunique()
    min_count = contexts["number"][contexts["time"] >= min(2, contexts["time"].max())].min()
    if numbers.nunique() == 1 and is_function_of(field["token"], field["context"]):
        return "series"  # The 2 of pye-2 beside wt distinguishes no samples.
    if is_final:
        is_crossed = min_count > 0 or numbers.nunique() == 1
        return "replicate" if is_crossed and set(numbers) != {0, 1} else "undecided"
    if has_replicate or min_count < 2 or numbers.min() == 0:
        return "series"
    if is_letter.any():
        if stems == {""}:  # A_0h and B_0h are series, but A_wt_0h may be a replicate.
            return "series" if set(contexts.index) == {TIME_MARKER} else "undecided"
        return "replicate" if len(stems) > 1 else "series"
    words = set(numbered["previous"]) if stems == {""} else stems
    if len(words) > 1 or words <= {TIME_MARKER, "wt", "col", *CONTROL_WORDS, *REPLICATE_STEMS}:
        return "replicate"
    return "series" if re.fullmatch(SERIES_STEM, min(words)) or numbers.max() > 4 else "undecided"
