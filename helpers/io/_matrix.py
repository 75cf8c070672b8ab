"""Separate a table's gene ids, annotation and samples."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.errors import InputError, format_truncated_list
from helpers.io._names import REPLICATE
from helpers.io._tables import MISSING, normalize_label
from helpers.io._times import NUMBER

log = logging.getLogger(__name__)

ID_HEADING = r"geneid|locus(id|tag)?|agi(id|code)?"
SYMBOL_HEADING = r"(external)?(gene)?(symbol|name|alias)s?|gene"
# What counting and testing tools put beside the samples, as normalized labels.
ANNOTATION = (
    r"chr(om(osome)?)?|seqnames?|gene\D*|(tx)?(start|end|stop|name|symbol|type|biotype)|strand|width"
    r"|.*length|length.*|(entrez|ncbi).*|gc(content)?|description|notes?|comments?|cluster|module"
    r"|(base|row)mean|aveexpr|total|sum|sd|lfcse|stat|(adj)?pval(ue)?|numreads|id"
    r"|\D*family|copies|coverage"
)
# Words of a heading, as in padj_6h. Summaries are samples only in a table that holds no others.
STATISTIC = r"(?<![a-z])((adj.?)?[pq].?val(ue)?s?|p.?adj|fdr|lfcse|std?(dev|err)|conf)(?![a-z])"
SUMMARY = r"(?<![a-z])(mean|average|avg|log.?2?.?(fc|fold.?change)|lfc)(?![a-z])|^log2?cpm$"
MEASURE = r"(count|tpm|fpkm|rpkm|cpm|abundance)"
# These qualify a sample only beside a column of the same stem: SD alone may be short days.
QUALIFIER = (
    r"(?<![a-z])(sd|std|sem?|cv|var\w*?|err(or)?|(95.?)?ci(.?95)?|lo|hi|low|high|lower|upper|[lu]cl"
    r"|bound|min(?<!\dmin)(?<!\d.min)|max|cov(erage)?|detection|flag|call|nbeads)(?![a-z])"
)
LAYOUT = "Give each gene a row, with its id first, and each sample a column."
NUMBER_ADVICE = "Leave missing values empty; use one decimal mark, no thousands separators."
NUMBER_LIKE = r"[-−+<]?\d[\d\s.,'eE+-]*%?|\.\d+"
NOT_A_GENE = re.compile(
    r"(?i)__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|(grand )?totals?:?|sum|mean|average"
    r"|time(point)?\W*(\W[a-z]+\W?)?|series|group|treated|rep(licate)?|batch"
)


def index_by_ids(table: pd.DataFrame) -> pd.DataFrame:
    """Index the table by its ids: the first column of distinct names, preferring one so headed."""
    while table.shape[1] > 1 and not table.columns[0] and table.iloc[:, 0].fillna("").eq("").all():
        table = table.iloc[:, 1:]  # A margin.
    if table.shape[1] < 2 or table.empty:
        raise InputError(f"The expression table needs a header and values. {LAYOUT}")
    if _starts_with_row_numbers(table):
        table = table.iloc[:, 1:]
    labels, is_text = [normalize_label(label) for label in table.columns], _find_text_columns(table)
    is_text[0] |= bool(re.search(r"^.?$|id|gene|probe|name|entrez|ref|feature|index", labels[0]))
    indices = np.flatnonzero(is_text).tolist()[:20]
    named = [n for n in indices if re.fullmatch(ID_HEADING, labels[n])]
    named += [n for n in indices if labels[n] == "gene" and labels[0]]
    candidates = {n: table.iloc[:, n].astype("str").fillna("") for n in {*indices, 0}}
    is_usable = {
        n: ids.nunique() > len(ids) / 2 and not ids[:100].str.contains(r":\d+-\d+$").all()
        for n, ids in candidates.items()
    }
    index = next((n for n in [*named, *indices] if is_usable[n]), 0)
    ids, heading = candidates[index].str.strip(), table.columns[index]
    stems = [re.sub(r"\d+", "0", label) for label in labels]
    is_sample = not is_text[index] and stems.count(stems[index]) > 1
    is_sample |= ids[:1000].str.fullmatch(r"-?\d{1,3}[.,]\d+").mean() > 0.5
    if is_sample or (ids == "").all() or compute_sample_name_fraction([heading]):
        problem = f"The first column, '{heading}', holds '{ids.iloc[0]}', not names."
        raise InputError(f"{problem} {LAYOUT}")
    ids = ids.mask(ids.isin([*MISSING, "---"]) & ids.duplicated(keep=False), "")  # Unannotated.
    if (ids.duplicated() & (ids != "")).mean() >= 0.5:
        raise InputError(f"Most ids come more than once: pivot a long table. {LAYOUT}")
    return table.loc[:, np.arange(len(labels)) != index].set_axis(pd.Index(ids, name=heading))


def select_samples(table: pd.DataFrame, listed: pd.Index, source: str | Path) -> pd.DataFrame:
    """Return the columns that hold samples. Those ``listed`` always do."""
    labels = table.columns.str.lower()
    is_summary = (labels.str.count(SUMMARY) > 0) & (labels.str.count(REPLICATE) == 0)
    is_qualified = labels.str.count(QUALIFIER) > 0
    stems = labels.str.replace(f"{QUALIFIER}|{SUMMARY}|{MEASURE}s?|signal", "", regex=True)
    stems = stems.map(normalize_label)
    is_annotation = (labels.str.count(STATISTIC) > 0) | _find_text_columns(table)
    is_annotation |= labels.map(normalize_label).str.fullmatch(ANNOTATION)
    is_annotation |= labels.isin(["t", "b", "f", "lr"]) & labels.isin(["p.value", "pvalue"]).any()
    is_annotation |= is_qualified & stems.isin(stems[~is_qualified & ~is_annotation])
    if len(listed):  # A column that the sheet omits is a forgotten sample only if it has no text.
        is_annotation |= _find_text_columns(table, max_text_fraction=0)
    if (~is_annotation & ~is_summary & (labels != "")).any():
        is_annotation |= is_summary
    is_annotation &= ~table.columns.isin(listed)
    if skipped := [label for label in table.columns[is_annotation] if label]:
        log.info("Columns that are not samples: %s.", format_truncated_list(skipped, 8))
    is_unnamed = (labels == "") & ~is_annotation
    if table.loc[:, is_unnamed].replace("", None).notna().any(axis=None):
        raise InputError(f"A column of values in {source} has no sample name above it.")
    table = table.loc[:, ~is_annotation & ~is_unnamed]
    if table.shape[1] < 2 or table.empty:
        raise InputError(f"{source} has {table.shape[1]} column(s) of values. {LAYOUT}")
    if len(kinds := table.columns.str.lower().str.extract(MEASURE)[0].dropna().unique()) > 1:
        raise InputError(f"{source} mixes columns of {', '.join(kinds)}. Keep one kind.")
    return table


def select_symbols(table: pd.DataFrame) -> pd.Series | None:
    """Return the first text column headed like a gene symbol, if there is one."""
    is_symbol = table.columns.map(normalize_label).str.fullmatch(SYMBOL_HEADING)
    for _, cells in table.loc[:, is_symbol & _find_text_columns(table)].items():
        return cells.astype("str").str.strip().replace([*MISSING, "---"], np.nan)
    return None


def transpose_table(table: pd.DataFrame, source: str | Path) -> pd.DataFrame:
    """Transpose a table of samples by genes. A gene may have any name, even SEM or END."""
    is_gene = ~_find_text_columns(table) & (table.columns != "")
    return convert_to_numbers(table.loc[:, is_gene], source).T


def convert_to_numbers(
    table: pd.DataFrame, source: str | Path, order: np.ndarray | None = None
) -> pd.DataFrame:
    """Return floats with the rows in ``order``, or raise an error that names an invalid cell."""
    # Swapped, so that the mark which is not this file's decimal mark fails to parse.
    marks = str.maketrans("−,.", "-.,") if table.attrs.get("decimal") == "," else {ord("−"): "-"}
    order = np.arange(len(table)) if order is None else order
    values = np.empty(table.shape, order="F")  # Converted and sorted in a single copy.
    for index, (name, column) in enumerate(table.items()):
        if (numbers := column).dtype.kind not in "fiu":
            cells = column.map(lambda c: c.strip().translate(marks) if isinstance(c, str) else c)
            numbers = pd.to_numeric(cells, errors="coerce")
            invalid = column[numbers.isna() & column.notna()].astype("str")
            if len(invalid := invalid[~invalid.str.strip().isin(MISSING)]):
                cell = f"'{invalid.iloc[0]}' (row {invalid.index[0]}, column {name})"
                raise InputError(f"In {source}, {cell} is not a number. {NUMBER_ADVICE}")
        # With the default mode, take would write to a buffer first.
        numbers.to_numpy(dtype=float).take(order, out=values[:, index], mode="clip")
    return pd.DataFrame(values, table.index[order], table.columns, copy=False)


def select_genes(table: pd.DataFrame, has_sheet: bool) -> pd.DataFrame:
    """Drop the totals, design and notes that tools and people add as rows."""
    is_extra = table.index.isin(["", *filter(NOT_A_GENE.fullmatch, table.index.tolist())])
    if not has_sheet and table.index[is_extra].str.lower().str.startswith("time").any():
        raise InputError("The table has a row of times. Give them in a sample sheet (--samples).")
    if not has_sheet and compute_sample_name_fraction(map(str, table.iloc[0, :200])) > 0.5:
        raise InputError("The header has two rows. Join them into one name for each sample.")
    is_extra |= table.index == table.index.name  # A repeated header, where files were joined.
    if labels := format_truncated_list(n or "(no id)" for n in table.index[is_extra].unique()):
        log.warning("Rows that are not genes (%s): %s.", f"{is_extra.sum():,}", labels)
    return table[~is_extra]


def compute_sample_name_fraction(labels: Iterable[str]) -> float:
    """Return the fraction of labels that look like sample names: ``6h_rep2``, ``sample_3``."""
    clue = rf"x?{NUMBER} ?(h|hr|min|d)|t\d+_\w+|(rep|sample_?|gsm|srr)\d+"
    pattern = re.compile(rf"(^|[\W_])({clue})($|[\W_])")
    return float(np.mean([bool(pattern.search(label.lower())) for label in labels]))


def _starts_with_row_numbers(table: pd.DataFrame) -> bool:
    """R and pandas write them, unnamed, before the ids. Numeric gene ids look much the same."""
    first, (label, next_label) = table.iloc[:, 0], map(normalize_label, table.columns[:2])
    if label not in ("", "x", "no", "index") or not first.astype("str").str.isdecimal().all():
        return False
    counts_up = first.map(float).diff().max() == 1
    is_id_next = counts_up or not re.fullmatch(ANNOTATION, next_label)
    return is_id_next and _find_text_columns(table.iloc[:, 1:2])[0]


def _find_text_columns(table: pd.DataFrame, max_text_fraction: float = 0.5) -> np.ndarray:
    """Return whether each column holds text, judged on up to 2,000 of its cells."""
    is_text = np.array([dtype.kind not in "fiu" for dtype in table.dtypes])
    for index in np.flatnonzero(is_text):
        cells = table.iloc[:, index].dropna().astype("str")
        cells = cells[~cells.isin(MISSING)].iloc[:: 1 + len(cells) // 2000].str.strip()
        is_text[index] = 1 - cells.str.fullmatch(NUMBER_LIKE).mean() > max_text_fraction
    return is_text
