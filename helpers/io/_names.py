"""Read a design from sample names such as ``cold_6h_rep2``, parsed as a set."""

import logging
import re
from collections.abc import Sequence

import pandas as pd

from helpers.errors import InputError, format_truncated_list
from helpers.io._design import is_control, raise_ambiguity, validate_design
from helpers.io._fields import MARKERS, REPLICATE_MARKER, TIME_MARKER, TOKEN, assign_series
from helpers.io._times import (
    BASELINE,
    NO_UNIT,
    NUMBER,
    PREFIX,
    UNIT,
    is_counter,
    parse_times,
    select_time,
)

log = logging.getLogger(__name__)

REPLICATE = (
    r"(?:(?:bio|biol\w{6}|tech)[\W_]?)?(?<!p)rep(?:l|licate|eat)?[\W_]*(?:\d+|[a-h](?![a-z]))"
)
BATCH = r"(?<![a-z])(?:batch|block)[ _.#-]?(\d+|[a-z](?![a-z]))"
RUN_ID = r"(?<![a-z])(?:(?:gsm|[sed]r[rxs]|lane_?)\d+|l00\d(?:_r[12]_001)?|[acgt]{6,}(?![a-z]))"
DATE = r"(?<!\d)20[0-3]\d[._-]?[01]\d[._-]?[0-3]\d(?!\d)"
UNIT_WORD = rf"(?:{UNIT})(?![a-z])(?<!35s)"  # 35S is a promoter.
# A unit of one letter must touch its number, or have the place of a prefixed time.
SUFFIXED_TIME = (
    rf"(?:(?<![a-z])(?:t|x|time_?)-?|(?<![^\s_(-])-)?(?<!\d){NUMBER}"
    rf"(?: (?![sdw]\d)|[_.-](?=[a-z]{{2}}))?{UNIT_WORD}(?:(?<=h) ?\d\d?min)?"
)
PREFIXED_TIME = (
    rf"(?<![a-z])(?:{PREFIX}|days?|d|week|hour|hr?|min|[hd]p[it]|da[gis])[ _=]?-?{NUMBER}"
    rf"(?! ?{UNIT_WORD}(?!\d))|(?<![^\W_]){NUMBER}[_.-][hd](?![^\W_])"
)
BARE_NUMBER = rf"(?:^x|(?<![^\W_])(?<!\.)|(?<=[a-z]\.)){NUMBER}(?![^\W_])"
ATTACHED_NUMBER = rf"(?<=[a-z]){NUMBER}(?![^\W_])"
ROMAN_NUMERALS = {rf"[\W_]{text}$": f"_{n}" for n, text in enumerate(["i", "ii", "iii", "iv"], 1)}
SUBSTITUTIONS = {
    f"{BATCH}|{RUN_ID}|{DATE}|[{MARKERS}]": "",
    "[−–]": "-",
    r"\.(?=35s|\d+0[mnuμ]m)": "_",  # Not a decimal point, in ZT1.35S or ZT1.100mM.
    r"col[._-]0(?!\d)": "col0",
    r"(?<=\d)(?:st|nd|rd|th)$": "",
    REPLICATE: REPLICATE_MARKER,
    r"(?<=\d)([a-z]+?)(r\d+)$": r"\1_\2",
}
MAX_NAME_LENGTH = 500

type Matches = list[list[re.Match[str]]]


def design_from_names(names: Sequence[str]) -> tuple[pd.DataFrame, str]:
    """Derive the design that a set of sample names implies.

    Parameters
    ----------
    names : sequence of str
        All sample names of one experiment.

    Returns
    -------
    sheet : DataFrame
        Indexed by name, with ``time``, ``series`` and ``batch`` where the names give them.
    unit : str
        The unit of ``time``.

    Raises
    ------
    AmbiguousDesignError
        If more than one design fits the names.

    Examples
    --------
    >>> sheet, unit = design_from_names(["cold_0h_rep1", "cold_30min_rep1", "cold_2h_rep1"])
    >>> sheet["time"].tolist(), unit, set(sheet["series"])
    ([0.0, 0.5, 2.0], 'h', {'cold'})
    """
    design, texts = pd.DataFrame({"sample": list(names)}, dtype="str"), normalize_names(names)
    if (batches := design["sample"].str.lower().str.extract(BATCH)[0]).nunique() > 1:
        design["batch"] = batches
    matches = find_times(texts)
    if is_bare := sum(map(bool, matches)) < len(texts) / 4:
        matches = _find_bare_times(texts)
    cells = pd.DataFrame([dict(enumerate(match[0] for match in each)) for each in matches])
    times, unit, crossed = pd.Series(0.0, design.index), NO_UNIT, list[str]()
    try:
        if any(matches):
            times, unit, crossed = select_time({str(n): parse_times(cells[n]) for n in cells})
    except InputError as error:
        raise_ambiguity(str(error), (design, unit))
    series, undecided = assign_series(mark_times(texts, matches), times)
    # Names such as wt-Fe and wt_Fe have the same tokens.
    is_lossy = pd.Series([tuple(re.findall(TOKEN, name.lower())) for name in names]).duplicated()
    is_lossy &= ~design["sample"].duplicated()
    if not any(matches):
        log.warning("Found no times in the sample names. For a time course, give a sample sheet.")
        has_series = 1 < series.nunique() <= len(series) / 2 and not is_lossy.any()
        return (design.assign(series=series) if has_series else design).set_index("sample"), unit
    timed = design.assign(time=times, series=series)
    # A series with one late sample is more likely a misread time than a course.
    is_isolated = times.groupby(series).transform("nunique").eq(1) & (times > times.min())
    is_isolated &= ~series.map(is_control) & (times.nunique() > 2)
    for problem, mask in (("single time", times.isna()), ("time course", is_isolated)):
        if listed := format_truncated_list(sorted(design["sample"][mask])):
            raise_ambiguity(f"No {problem} can be read from {listed}.", (timed, unit))
    # Hours and minutes come in multiples of 6; doses in multiples of 5 and 10.
    has_hours = set(series) == {"all"} or ((times % 6 == 0) & (times % 50 != 0)).any()
    if is_bare and not (has_hours and times.min() == 0):
        raise_ambiguity(
            "The numbers may be times, or doses or labels.", (timed, unit), (design, unit)
        )
    fields = {f"time {n}": cells[int(n)] for n in crossed} | {"name": undecided}
    fields["case or punctuation"] = is_lossy.map({True: "2", False: ""})
    validate_design(timed, unit, fields)
    if unit == NO_UNIT:
        log.warning("The times have no unit. If they only number the samplings, give a sheet.")
    return timed.set_index("sample"), unit


def normalize_names(names: Sequence[str]) -> list[str]:
    """Return the names in lower case, without technical fields and with replicates marked."""
    texts = pd.Series([strip_path(name[-MAX_NAME_LENGTH:]) for name in names], dtype="str")
    texts = texts.str.normalize("NFKC").str.replace(r"(?<=\dh)(?=[A-Z](?![A-Z]))", "_", regex=True)
    for pattern, replacement in SUBSTITUTIONS.items():
        texts = texts.str.lower().str.replace(pattern, replacement, regex=True)
    if texts.str.contains(r"[\W_]ii$").any():
        texts = texts.replace(ROMAN_NUMERALS, regex=True)
    # Where points delimit fields, as in zap3.2h.1, only a half or a quarter is a decimal fraction.
    has_fractions = texts.str.contains(rf"\d\.(?:0|5|25|75) ?{UNIT_WORD}").all()
    if texts.str.contains(r"\D\.|\.\D").any() and not has_fractions:
        decimal = rf"(?:[\s_]\d+\.\d+|(?<![^\W_])[tx]?\d+\.(?:5|25|75))(?= ?{UNIT_WORD})"
        pattern = rf"({decimal})|(?<=\d)\.(?=\d+ ?{UNIT_WORD})"
        texts = texts.str.replace(pattern, lambda match: match[1] or "_", regex=True)
    # In T0.1, T0.2, T15.1 and T15.2 the last digits count replicates.
    ending = rf"(?<=\d)\.(\d\d?)(?![\d.]|[ _]?{UNIT_WORD})(?=\D*$)"
    numbers = texts.str.extract(ending)[0].dropna().astype(float)
    if is_counter(numbers) and not numbers.is_unique:
        texts = texts.str.replace(ending, r"_\1", regex=True)
    return texts.tolist()


def find_times(texts: list[str]) -> Matches:
    """Find the times in each name. One that all share, such as the plants' age, is ignored."""
    suffixed, prefixed = (_find_varying(texts, each) for each in (SUFFIXED_TIME, PREFIXED_TIME))
    cells = pd.Series([match[0] for each in prefixed for match in each], dtype="str")
    if all(suffixed) and all(prefixed) and cells.str.contains(r"^(?:zt|day|week)|\D0$").any():
        return [first + second for first, second in zip(suffixed, prefixed, strict=True)]
    numbers = cells.str.extract(r"(\d+)")[0].astype(float)
    is_uniform = all(prefixed) and cells.str.replace(r"[\d.]", "", regex=True).nunique() == 1
    # Beside C1 and C2, T1 and T2 are replicates; beside wt, d14 is a mutant.
    if not is_uniform and (is_counter(numbers) or (numbers.nunique() == 1 and numbers[0] > 0)):
        prefixed = [[] for _ in texts]
    matches = [first or second for first, second in zip(suffixed, prefixed, strict=True)]
    if sole := {each[0][0] for each in matches if len(each) == 1}:  # Not 1D in bzr1-1D_6h.
        matches = [[match for match in each if match[0] in sole] for each in matches]
        baselines = _find_varying(texts, rf"(?<![a-z])(?:{BASELINE})(?![a-z])")
        pairs = zip(matches, baselines, strict=True)
        matches = [each if len(each) == 1 else words[:1] for each, words in pairs]
    return matches


def mark_times(texts: list[str], matches: Matches) -> list[str]:
    """Replace the times in each name by a marker."""
    marked = list(texts)
    for index, each in enumerate(matches):
        for count, match in enumerate(sorted(each, key=lambda match: -match.start())):
            text, marker = marked[index], "_" if count else TIME_MARKER
            marked[index] = text[: match.start()] + marker + text[match.end() :]
    return marked


def strip_path(name: str) -> str:
    """Return the sample in the path of a BAM file, which is how featureCounts heads columns."""
    return re.sub(r"(?i)^(?:.*?[/\\])??([^/\\]+?)[/._]?(aligned[^/]*|sorted)?\.bam$", r"\1", name)


def _find_varying(texts: list[str], pattern: str) -> Matches:
    matches = [list(re.finditer(pattern, text)) for text in texts]
    shared = set.intersection(*({match[0] for match in each} for each in matches))
    return [[match for match in each if match[0] not in shared] or each[1:][:1] for each in matches]


def _find_bare_times(texts: list[str]) -> Matches:
    """Find a field of numbers that do not simply count, and that include 0 or resemble hours."""
    is_numeric = all(re.fullmatch(rf"x?{NUMBER}[ _.(-]*(\w|\d+\))?", text) for text in texts)
    for pattern in (BARE_NUMBER, ATTACHED_NUMBER):
        matches = [list(re.finditer(pattern, text)) for text in texts]
        for field in zip(*matches, strict=False):
            numbers = parse_times(pd.Series([match[0] for match in field]))[0]
            counts_up = is_counter(numbers, start=0) and (numbers.is_unique or not is_numeric)
            is_time = numbers.min() == 0 and not counts_up and numbers.nunique() > 2 - is_numeric
            # One word must have several numbers, unlike the genotypes col0, hy6 and arf12.
            words = [re.sub(r".*[^a-z]", "", match.string[: match.start()]) for match in field]
            is_crossed = numbers.groupby(words).nunique().max() > 2
            is_crossed &= len(set(map(len, matches))) == 1
            if (is_time and pattern == BARE_NUMBER) or (is_crossed and _resembles_hours(numbers)):
                return [[match] for match in field]
    return [[] for _ in texts]


def _resembles_hours(numbers: pd.Series) -> bool:
    """Return whether numbers repeat and fit a day, as 2, 8, 24 do, but not 30, 60 or 1, 2, 3, 6."""
    is_multiple = numbers % 6 == 0
    is_regular = (is_multiple | (144 % numbers == 0)).all() and (numbers[is_multiple] % 10).any()
    return is_regular and not numbers.is_unique and not is_counter(numbers, max_gaps=2)
