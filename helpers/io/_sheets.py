"""Read a design from a sample sheet, assigning a role to each column."""

import logging
import re
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.errors import InputError, format_truncated_list
from helpers.io._design import validate_design
from helpers.io._fields import REPLICATE_MARKER, assign_series
from helpers.io._files import MAX_COLUMNS, check_limit, read_lines
from helpers.io._names import find_times, mark_times, normalize_names, strip_path
from helpers.io._tables import MISSING, normalize_label, parse_booleans, parse_table
from helpers.io._times import NO_UNIT, UNIT, is_function_of, parse_times, select_time, split_words

log = logging.getLogger(__name__)

TIME_WORD = r"time(points?|s)?|tp|zt|[hd]p[it]|[hd]a[gist]|hours?|hrs?|minutes?|mins?|days?|weeks?"
GROUP = r"(group|tissue|organ)s?(type)?"
FACTOR = rf"series|(experiment|genotype|condition|treatment)s?|{GROUP}"
REPLICATE = r"\w*rep(l\w*|s|eat)?(no|num\w*|id)?|b?r"
BATCH = r"(batch|block)(no|num\w*|id)?"
# What may differ between replicates.
TECHNICAL = (
    rf"{REPLICATE}|.*(batch|block|lane|plate|flowcell|date|run|fastq|datastore|barcode).*|plant|pot"
    r"|tray|rin|notes?|comments?|operator|instrument|library\w+|avgspotlen|strandedness|version"
)

type Fields = dict[str, pd.Series]


def read_sheet(path: str | Path, labels: set[str]) -> tuple[pd.DataFrame, str]:
    """Read a design and its time unit. Samples are spelled as among the table's ``labels``."""
    table = parse_table(read_lines(path), path)
    check_limit(len(table), MAX_COLUMNS, "samples", path)
    headings = {normalize_label(c): re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", c) for c in table}
    table = table.rename(columns=normalize_label).loc[:, (table != "").any().to_numpy()]
    if table.empty or table.columns.has_duplicates:
        raise InputError(f"{path} needs a row for each sample, under distinct column names.")
    design = _pop_samples(table, labels).to_frame("sample")
    if (design["sample"] == "").any():
        raise InputError(f"A row of {path} has no sample name. Remove it, or name its sample.")
    table = table.mask(table.isin(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"]))
    fields = dict(table.dropna(axis=1, how="all").items())
    # Root and root are one label, unless case matters in the names too, as in cNf_1 and CNF_1.
    if design["sample"].str.lower().nunique() == design["sample"].nunique():
        for name, cells in fields.items():
            keys = cells.str.normalize("NFKC").str.lower().str.rstrip(".")
            fields[name] = cells.groupby(keys).transform("min")
    unit, unassigned = _pop_time(design, fields, headings)
    _merge_indicators(design, fields, headings)
    if "treated" in fields:
        design["treated"] = parse_booleans(fields.pop("treated"))
    if batch := next((name for name in fields if re.fullmatch(BATCH, name)), None):
        design["batch"] = fields.pop(batch)
    is_explicit = "series" in fields
    unassigned |= _pop_factors(design, fields)
    unused = format_truncated_list(headings[name] for name in fields if name and "rep" not in name)
    if unused and design.shape[1] == 1:
        raise InputError(f"{path} has no column time, series or group, only {unused}.")
    if "time" not in design:
        log.warning("The sheet has no column of times. For a time course, add one headed 'time'.")
    if unused:
        log.warning("Columns of the sheet that are not used: %s.", unused)
    validate_design(design, unit, {} if is_explicit else unassigned)
    return design, unit


def _pop_samples(table: pd.DataFrame, labels: set[str]) -> pd.Series:
    """Remove the column that matches ``labels`` best, and return it in their spelling."""

    def make_key(name: str) -> str:  # R writes X0h.1 for 0h-1; featureCounts writes a path.
        return re.sub(r"[\W_]+", ".", re.sub(r"^x(?=\d)", "", strip_path(name).lower()))

    if "sample" in table and labels.issuperset(table["sample"]):
        return table.pop("sample")
    lookup = pd.Series(list(labels), [make_key(label) for label in labels], dtype="str")
    lookup = lookup[~lookup.index.duplicated(keep=False)]
    spelled = table.apply(lambda c: c.where(c.isin(labels), c.map(make_key).map(lookup)))
    name = max(table, key=lambda name: (spelled[name].nunique(), name == "sample"))
    return spelled[name].fillna(table.pop(name)).astype("str")


def _pop_time(design: pd.DataFrame, fields: Fields, headings: dict[str, str]) -> tuple[str, Fields]:
    """Move the time to ``design``. Return its unit, and any second time that may be part of it."""
    for name in fields.keys() & {"timeunit", "unit", "units"} if "time" in fields else ():
        if fields[name].dropna().str.lower().str.fullmatch(UNIT).all():
            fields["time"] += fields.pop(name).where(fields["time"].str.contains(r"\d$")).fillna("")
    names = [n for n in fields if any(re.fullmatch(TIME_WORD, w) for w in split_words(headings[n]))]
    parsed = {}
    for name in names:
        try:
            parsed[name] = parse_times(fields[name].replace(MISSING, np.nan), headings[name])
        except InputError:
            if name == "time" or (name == names[-1] and not parsed):
                raise
    for name in sorted(fields.keys() - {"series", *names}):  # Such as cold_6h.
        matches = find_times(normalize_names(fields[name].fillna("").tolist()))
        cells = pd.Series([each[0][0] if len(each) == 1 else "" for each in matches])
        if cells.str.fullmatch(r"[\d.]+ ?[a-z]+").all() and cells.str.match(r"0 ?[a-z]").any():
            parsed[name] = parse_times(cells)
    if not parsed:
        return NO_UNIT, {}
    if "time" in parsed and not fields["time"].str.contains("[A-Za-z]").any():
        parsed = {n: p for n, p in parsed.items() if not _restates_time(n, p[0], parsed["time"][0])}
    design["time"], unit, crossed = select_time(parsed)
    used = parsed.keys() - crossed
    has_clock = any(fields[name].str.contains(":").any() for name in used)
    # An age or a day is a factor, unless the times are hours of the day, such as 0, 8 and 16.
    hours = np.unique(design["time"].dropna())
    is_daily = has_clock or set(np.diff([*hours, *hours[:1] + 24])) == {24 / max(len(hours), 2)}
    is_daily |= any("zt" in name for name in used)
    is_named, replicate = any("time" in name for name in used), _get_replicate(fields)
    factors = [name for name in crossed if is_named and not re.fullmatch(TIME_WORD, name)]
    days = [name for name in crossed if parsed[name][1] in ("d", "weeks")]
    factors += [n for n in days if not is_daily or _follows_replicate(fields[n], replicate, {})]
    popped = {name: fields.pop(name) for name in names if name in parsed and name not in factors}
    unassigned = {name: popped[name] for name in crossed if name in popped}
    return unit, unassigned | ({"date": fields["date"]} if has_clock and "date" in fields else {})


def _restates_time(name: str, values: pd.Series, times: pd.Series) -> bool:
    """Return whether ``values`` are ``times`` from an earlier origin or in a smaller unit."""
    offsets = (values - factor * times for factor in (1, 7, 24, 60))
    return name != "time" and any(each.min() == each.max() >= 0 for each in offsets)


def _merge_indicators(design: pd.DataFrame, fields: Fields, headings: dict[str, str]) -> None:
    """Replace columns of 0 and 1, one for each arm, by one column of their headings."""
    marks = {n: parse_booleans(c.fillna("0").replace(["x", "X"], "1")) for n, c in fields.items()}
    names = [n for n in marks if set(marks[n]) == {0, 1} and not re.fullmatch(TECHNICAL, n)]
    arms = _join_labels({name: marks[name].map({1: headings[name]}) for name in names})
    if len(names) > 1 and (arms.notna() | (design.get("time", 1) == 0)).all():
        for name in set(names) - {"treated"}:
            del fields[name]
        fields["conditions"] = arms


def _pop_factors(design: pd.DataFrame, fields: Fields) -> Fields:
    """Move ``group`` and ``series`` to ``design``. Return the columns that may be either.

    Without a column ``series``, any column that separates time courses is part of it, whatever
    its heading: pooling two strains as replicates does more harm than separating two batches.
    """
    times = design.get("time", pd.Series(0.0, design.index))
    factors, unassigned, replicate = dict[str, pd.Series](), {}, _get_replicate(fields)
    names = [name for name in sorted(fields) if not re.fullmatch(TECHNICAL, name)]
    for name in sorted(names, key=lambda name: not re.fullmatch(FACTOR, name)):
        labels, is_named = fields[name], bool(re.fullmatch(FACTOR, name))
        if is_nested := name != "series" and _is_nested(labels, times):
            labels = _remove_times(labels, times, is_named)
        filled = labels.fillna("none")
        spans, is_replicated = times.groupby(filled).nunique(), filled.duplicated(keep=False)
        courses = spans.index[spans >= max(min(2, times.nunique()), times.nunique() / 2)]
        is_factor = len(courses) > 1 and (filled.isin(courses) & is_replicated).mean() > 0.75
        if not is_named:
            is_factor &= "day" in name or not _follows_replicate(labels, replicate, factors)
        elif not (is_nested and _is_nested(labels, times) and times.nunique() > 2):
            is_only_time = is_nested and set(filled) == {"all"}
            is_factor = (name != "experiment" or is_replicated.any()) and not is_only_time
        is_label = is_named or (len(spans) > 4 and filled.str.contains("[A-Za-z]").any())
        if is_factor:
            factors[name] = labels
            del fields[name]
        elif is_nested and is_replicated.mean() > 0.75 and is_label:
            unassigned[name] = labels
    if group := min((name for name in factors if re.fullmatch(GROUP, name)), default=None):
        design["group"] = factors.pop(group)
    if "series" in factors:
        design["series"] = factors["series"]
    elif factors:
        series = _join_labels(dict(sorted(factors.items())))
        is_course = times[series.isna()].nunique() > 1  # Else empty cells mark a shared baseline.
        design["series"] = series.fillna("none") if is_course else series
        log.info("Series are told apart by the sheet's %s.", format_truncated_list(sorted(factors)))
    return unassigned


def _get_replicate(fields: Fields) -> pd.Series | None:
    return next((fields[name] for name in fields if re.fullmatch(REPLICATE, name)), None)


def _is_nested(labels: pd.Series, times: pd.Series) -> bool:
    """Return whether labels vary, but none spans two times."""
    return min(times.nunique(), labels.nunique()) > 1 and is_function_of(times, labels)


def _remove_times(labels: pd.Series, times: pd.Series, is_named: bool) -> pd.Series:
    """Reduce labels such as ``cold_6h`` or ``cold_6`` to their series."""
    texts = normalize_names(labels.fillna("").tolist())
    if not all(matches := find_times(texts)):
        patterns = (rf"(?<![\d.])0*{re.escape(f'{time:g}')}(?!\.?\d)" for time in times)
        matches = [list(re.finditer(*pair))[-1:] for pair in zip(patterns, texts, strict=True)]
    if not all(matches):
        if (labels.is_unique and not is_named) or labels.str.fullmatch(r"[\d.,-]+|\D+").all():
            return labels  # Identifiers, measurements or words.
        matches = [[] for _ in texts]
    suffix = "" if labels.is_unique else REPLICATE_MARKER  # A shared label names no replicate.
    series, undecided = assign_series([t + suffix for t in mark_times(texts, matches)], times)
    return (series + "_" + undecided).str.strip("_")


def _follows_replicate(labels: pd.Series, replicate: pd.Series | None, factors: Fields) -> bool:
    """Return whether a number, such as a strain's, changes only with the replicate."""
    if replicate is None or labels.str.replace(r"\d", "", regex=True).nunique() > 1:
        return False
    has_single = replicate.groupby(labels).nunique().min() == 1 < replicate.nunique()
    return has_single and is_function_of(labels, replicate, *factors.values())


def _join_labels(fields: Fields) -> pd.Series:
    """Join each row's labels, without repeating one unless that would merge two rows."""
    rows = list(pd.DataFrame(fields).fillna("").itertuples(index=False, name=None))
    labels = ["_".join(dict.fromkeys(filter(None, row))) or None for row in rows]
    if len(set(labels)) < len(set(rows)):
        labels = ["_".join(row) if any(row) else None for row in rows]
    return pd.Series(labels, dtype="str")
