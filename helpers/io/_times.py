"""Parse sampling times, and select the time among the fields that look like one."""

import re

import numpy as np
import pandas as pd

from helpers.errors import InputError, format_truncated_list

UNITS = {  # A pattern of spellings, and the length in seconds.
    "s": ("seconds?|secs?|s", 1),
    "min": ("minutes?|mins?|mpi|mn?", 60),
    "h": ("hours?|hrs?|hp[a-z]|ha[a-z]|h", 3600),
    "d": ("days?|dp[a-z]|da[a-z]|d", 86400),
    "weeks": ("weeks?|wks?|wp[it]|w", 604800),
}
NO_UNIT = "time units"
UNIT = "|".join(spellings for spellings, _ in UNITS.values())
NUMBER = r"\d++(?:[.,p]\d++)?+"
PREFIX = r"t|tp|time(?:[ _]?point)?|zt|ct|ll"
BASELINE = r"baseline|basal|pre(?:[ _-]?treat\w*)?|before|start|initial|zero"
TIME = (
    rf"(?P<prefix>(?:{PREFIX}|x|(?P<prefix_unit>{UNIT}))[ _=:]*)?"
    rf"(?P<number>[-+]?(?:{NUMBER}|\.\d+)(?:e[-+]\d\d?)?)[ _.-]*(?P<unit>{UNIT})?\.?"
    r"(?:(?:(?<=[hr]) ?|:)(?P<minutes>\d\d?)(?: ?min|m|:00)?)?(?:[ _](?:after|post|of).*)?"
)


def parse_times(cells: pd.Series, heading: str = "") -> tuple[pd.Series, str]:
    """Convert cells such as ``30min`` to numbers in one unit: hours, if they have several.

    A word of ``heading`` may give the unit. Missing cells become NaN.
    """
    texts = cells.str.lower().str.replace("−", "-")
    texts = texts.str.replace(rf"^(?:{BASELINE}|control|ctrl|untreated)$", "0", regex=True)
    parts = texts.dropna().str.extract(rf"^(?:{TIME})\Z")
    if listed := format_truncated_list(texts.dropna()[parts["number"].isna()].unique()):
        raise InputError(f"Some times are not like 6, 6h or 30min: {listed}.")
    numbers = parts["number"].str.replace("[,p]", ".", regex=True).astype(float)
    if np.signbit(numbers).all() and parts["prefix"].notna().all():  # T-0 and T-6: a delimiter.
        numbers = numbers.abs()
    numbers += np.copysign(parts["minutes"].astype(float).fillna(0) / 60, numbers)
    default_unit = min(filter(get_unit, split_words(heading)), default="")
    units = parts["unit"].fillna(parts["prefix_unit"]).fillna(default_unit).map(get_unit)
    if units.any() and len(bare := texts.dropna()[(units == "") & (numbers != 0)].unique()):
        raise InputError(f"Some times have a unit, but {format_truncated_list(bare)} have none.")
    used_units = set(units) - {""}
    unit = "h" if len(used_units) > 1 else min(used_units, default=NO_UNIT)
    factors = [UNITS[each][1] / UNITS[unit][1] if each else 1 for each in units]
    return ((numbers * factors).round(9) + 0.0).reindex(cells.index), unit


def select_time(fields: dict[str, tuple[pd.Series, str]]) -> tuple[pd.Series, str, list[str]]:
    """Select the time and its unit from the parsed ``fields``, which are keyed by heading.

    A step number yields to a real time, and a day combines with an hour of the day. The list
    returned names the fields that vary independently of the time.
    """
    order = sorted(fields, key=lambda h: (fields[h][0].nunique() < 2, h != "time", "time" not in h))
    heading, crossed = order[0], []
    for other in order[1:]:
        (times, unit), (other_times, other_unit) = fields[heading], fields[other]
        is_step = unit == NO_UNIT and is_counter(times.dropna(), start=min(times.min(), 1))
        if is_function_of(times, other_times):
            is_finer = other_times.nunique() > times.nunique() and "time" not in heading
            is_finer &= other_unit != "d" or unit == "weeks"  # Else it is the day of harvest.
            heading = other if is_step or is_finer else heading
        elif not is_function_of(other_times, times):
            days, hours = (times, other_times) if unit == "d" else (other_times, times)
            is_daily = {unit, other_unit} - {"h", NO_UNIT} == {"d"} and unit != other_unit
            is_daily &= 12 <= hours.max() <= 24 and hours.max() - hours.min() < 24
            is_daily &= is_counter(days.dropna(), start=days.min())
            if is_daily and ("time" not in heading or "day" in heading):
                fields[heading] = 24 * (days - days.min()) + hours, "h"
            else:
                crossed.append(other)
    return *fields[heading], crossed


def get_unit(word: str) -> str:
    """Return the unit that a word such as ``hrs`` stands for, or an empty string."""
    return next((unit for unit, (pattern, _) in UNITS.items() if re.fullmatch(pattern, word)), "")


def split_words(label: str) -> set[str]:
    """Return the words of a label, in lower case."""
    return set(re.findall(r"[^\W_]+", label.lower()))


def is_counter(numbers: pd.Series, start: float = 1, max_gaps: int = 0) -> bool:
    """Return whether the distinct numbers count up from ``start``, with ``max_gaps`` omissions."""
    return set(numbers - start) <= set(range(numbers.nunique() + max_gaps))


def is_function_of(values: pd.Series, *keys: pd.Series) -> bool:
    """Return whether ``values`` is constant wherever all of ``keys`` are."""
    return not values.groupby(list(keys)).nunique().gt(1).any()
