"""Validate and complete an experimental design, whether sample names or a sheet gave it.

A design has a row for each sample and series, with the column ``sample`` and any of ``COLUMNS``.
"""

import logging
from collections import defaultdict
from typing import NoReturn

import pandas as pd

from helpers.errors import InputError, format_truncated_list
from helpers.io._times import NO_UNIT, is_function_of, split_words

log = logging.getLogger(__name__)

COLUMNS = ["sample", "time", "series", "treated", "group", "batch"]
CONTROL_WORDS = {"control", "ctrl", "ctl", "mock", "untreated", "dmso"}
NEUTRAL_WORDS = CONTROL_WORDS | {"all", "baseline", "none", "pre", "start"}
SHEET_ADVICE = (
    "Give a sample sheet (--samples) with the elapsed time in one column 'time', and a column "
    "'series'. 'grn design' prints a draft."
)


class AmbiguousDesignError(InputError):
    """The sample names or the sheet do not determine one design.

    Attributes
    ----------
    draft : DataFrame
        A sample sheet of the first reading, to edit and pass back.
    """

    draft: pd.DataFrame


def raise_ambiguity(reason: str, *readings: tuple[pd.DataFrame, str]) -> NoReturn:
    """Refuse a design, showing each reading (a design and its time unit)."""
    lines = [f"Reading {n}: {' '.join(describe_design(*r))}" for n, r in enumerate(readings, 1)]
    error = AmbiguousDesignError("\n".join([reason, *lines, SHEET_ADVICE]))
    error.draft = format_sheet(*readings[0])
    raise error


def validate_design(design: pd.DataFrame, unit: str, unassigned: dict[str, pd.Series]) -> None:
    """Raise if samples pooled as replicates differ in a field without a role.

    ``unassigned`` holds those fields, keyed by a description.
    """
    design = design.assign(series=design.get("series", "all"))
    keys = [design[name] for name in ("series", "time", "group", "treated") if name in design]
    for description, field in unassigned.items():
        if not is_function_of(field, *keys):
            series = (design["series"] + "_" + field).str.removeprefix("all_").str.strip("_")
            levels = format_truncated_list(sorted(set(field.dropna()) - {""}))
            reason = f"Samples of one series and time differ in '{description}': {levels}."
            raise_ambiguity(reason, (design, unit), (design.assign(series=series), unit))


def complete_design(design: pd.DataFrame) -> pd.DataFrame:
    """Separate tissues and treatments, copy shared baselines and mark controls."""
    design = design.copy()
    if "time" in design:
        design["series"] = design.get("series", design.get("group", "all"))
        is_start = design["time"] == design["time"].min()
        design.loc[is_start, "series"] = design.loc[is_start, "series"].fillna("all")
        if "group" in design and not is_function_of(design["group"], design["series"]):
            design["series"] += ("_" + design["group"]).fillna("")
        treated = design.get("treated", design["time"])
        if not is_function_of(treated, design["series"], design["time"]):
            arm = treated.map({1: "_treated"}).fillna("_untreated")
            design["series"] = (design["series"] + arm).str.removeprefix("all_")
        design = _share_baselines(design)
    elif "series" not in design and "group" in design and design["group"].map(is_control).any():
        design["series"] = design["group"]
    if "series" in design and "treated" not in design:
        is_untreated = design["series"].map(is_control)
        if is_untreated.any() and not is_untreated.all():
            design["treated"] = (~is_untreated & (design.get("time", 0) >= 0)).astype(int)
    design = design[[name for name in COLUMNS if name in design]]
    # Rows that agree, as one for each lane does, are one sample.
    return design.sort_values(list(design)).drop_duplicates(design.columns.difference(["batch"]))


def format_sheet(design: pd.DataFrame, unit: str) -> pd.DataFrame:
    """Return the design as a sample sheet, sorted by series, time and sample."""
    sheet = design.reindex(columns=[n for n in COLUMNS if n in design or n in COLUMNS[:4]])
    if unit != NO_UNIT:
        sheet["time_unit"] = unit
    return sheet.sort_values(["series", "time", "sample"], ignore_index=True)


def describe_design(design: pd.DataFrame, unit: str) -> list[str]:
    """Return sentences on the series, times, replicates, controls, groups and batches."""
    design = (design.set_index("sample") if "sample" in design else design).reindex(columns=COLUMNS)
    is_timed, layouts = design["time"].notna(), defaultdict(list)
    for series, rows in design[is_timed | ~is_timed.any()].groupby("series"):
        sizes = rows.groupby("time", dropna=False).size()
        times = format_truncated_list((f"{time:g}" for time in sizes.index), 12)
        replicates = " to ".join(map(str, sorted({sizes.min(), sizes.max()})))
        layout = f" at {times} ({unit})" * bool(is_timed.any()) + f"; replicates: {replicates}"
        layouts[layout].append(series)
    lines = [f"Series {format_truncated_list(names, 8)}{key}." for key, names in layouts.items()]
    treated = design.groupby("series")["treated"].max()
    lists = {
        "Untreated controls": list(treated.index[treated == 0]) or ["none"] * (len(treated) > 1),
        "Groups": sorted(design["group"].dropna().unique()),
        "Batches": sorted(design["batch"].dropna().unique()),
        "Samples without a time": design.index[~is_timed & is_timed.any()],
    }
    lines = ["No time course."] * (not is_timed.any()) + lines[:12]
    return lines + [f"{k}: {format_truncated_list(v, 12)}." for k, v in lists.items() if len(v)]


def _share_baselines(design: pd.DataFrame) -> pd.DataFrame:
    """Start a series that lacks time 0 from a control's samples, or from those of no course."""
    courses = dict(list(design.dropna(subset="time").groupby("series")))
    is_start = {name: (course["time"] == 0).all() for name, course in courses.items()}
    starts = design[design["time"] == 0].groupby("series")
    baselines = {name: rows for name, rows in starts if is_control(name) or is_start[name]}
    copies, consumed_series = [], set()
    for name, course in courses.items():
        donors = [
            donor
            for donor, rows in (baselines.items() if course["time"].min() > 0 else ())
            if split_words(donor) - NEUTRAL_WORDS <= split_words(name)
            and set(rows.get("group", [])) <= set(course.get("group", []))
        ]
        if len(donors) == 1:
            first = course.sort_values("time").iloc[0].filter(["series", "group", "treated"])
            copies.append(baselines[donors[0]].assign(**first))
            consumed_series |= {donor for donor in donors if is_start[donor]}
            log.info("Series %s starts from the samples of %s at time 0.", name, donors[0])
    return pd.concat([design[~design["series"].isin(consumed_series)], *copies], ignore_index=True)


def is_control(series: object) -> bool:
    return bool(split_words(str(series)) & CONTROL_WORDS)
