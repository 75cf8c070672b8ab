"""Annotation of Arabidopsis genes: symbols, descriptions, families, array probes and GO terms."""

import functools

import pandas as pd

from helpers._core.gene_ids import LOCUS
from helpers.datasets._cache import cache_on_disk
from helpers.datasets._files import fetch, project_table, read_r
from helpers.errors import InputError, format_truncated_list
lazy from helpers import enrich

GO_ROOTS = {"GO:0008150": "process", "GO:0003674": "function", "GO:0005575": "component"}


@functools.cache
def _read_aliases() -> pd.DataFrame:
    path = fetch("annotation/gene_aliases_20180330.txt.gz")
    table = pd.read_csv(path, sep="\t", encoding="latin-1").dropna(subset=["name", "symbol"])
    return table.assign(locus=table["name"].str.upper())[["locus", "symbol"]]


def symbols() -> pd.Series:
    """Load one symbol for each named locus.

    Returns
    -------
    Series
        Indexed by locus. The symbol is the one in ``data/symbols.csv``, a model-labelled choice
        of the alias in common use, or else TAIR's first alias that does not start with "AT".
    """
    aliases = _read_aliases()
    prefixed = aliases["symbol"].str.upper().str.startswith("AT")
    choices = pd.concat([project_table("symbols.csv"), aliases[~prefixed], aliases[prefixed]])
    by_locus = choices.drop_duplicates("locus").set_index("locus")["symbol"].sort_index()
    return by_locus.str.replace(r"^anac(?=\d)", "ANAC", regex=True)


def loci(*names: str) -> list[str]:
    """Look up the locus of each gene symbol.

    Parameters
    ----------
    *names : str
        Symbols in any case, such as ``"CBF1"``. An unknown or ambiguous one raises ``InputError``.

    Returns
    -------
    list of str
        One locus for each name, in order.
    """
    tables = [project_table("symbols.csv"), _read_aliases()]
    preferred, aliases = (table["locus"].set_axis(table["symbol"].str.upper()) for table in tables)
    by_symbol = pd.concat([preferred, aliases.drop(preferred.index, errors="ignore")])
    matches = {name: by_symbol[by_symbol.index == name.upper()].unique() for name in names}
    for name, ids in matches.items():
        if len(ids) != 1:
            raise InputError(f"{name} stands for {format_truncated_list(ids) or 'no gene'}.")
    return [matches[name][0] for name in names]


def descriptions() -> pd.Series:
    """Load Araport11's short gene descriptions.

    Returns
    -------
    Series
        Indexed by locus.
    """
    path = fetch("annotation/Araport11_functional_descriptions_20180330.txt.gz")
    table = pd.read_csv(path, sep="\t", encoding="latin-1").dropna(subset="short_description")
    locus = table["name"].str.split(".").str[0].rename("locus")
    return table["short_description"].groupby(locus).first().rename("description")


def transcription_factors() -> pd.Series:
    """Load the list of transcription factors.

    Returns
    -------
    Series
        The family of each factor, indexed by locus.
    """
    table = read_r("annotation/TFsWithType.RData")["TFsWithType"].astype("str")
    locus = table["Protein_ID"].str.upper().str.extract(f"({LOCUS})")[0].rename("locus")
    return table["Family"].groupby(locus).first().rename("family")


def ath1_probes() -> pd.Series:
    """Load the map from ATH1 probe sets to genes.

    Returns
    -------
    Series
        The locus of each probe set that measures exactly one gene.
    """
    path = fetch("annotation/affy_ATH1_ID_mapping.tab")
    rows = [line.split() for line in path.read_text(encoding="ascii").splitlines()]
    table = pd.DataFrame([row for row in rows if len(row) == 2], columns=["probe", "locus"])
    locus = table.set_index("probe")["locus"].str.upper()
    return locus[locus.str.fullmatch(LOCUS) & ~locus.index.duplicated(keep=False)]


@cache_on_disk
def go_annotations() -> pd.DataFrame:
    """Load TAIR's Gene Ontology annotations of 2010, propagated to each term's ancestors.

    Returns
    -------
    DataFrame
        ``gene``, ``term``, ``name`` and ``aspect``. The ontology is a later one, so terms that it
        has made obsolete are dropped.
    """
    go = read_r("annotation/go.RData")["go"]
    terms = pd.Index([str(term) for term in go["id"]])
    ancestors = pd.Series([list(map(str, line)) for line in go["ancestors"].values()], terms)
    aspect = ancestors.explode().map(GO_ROOTS).dropna().groupby(level=0).first()
    direct = pd.read_csv(fetch("annotation/association.txt"), sep="\t", names=["gene", "term"])
    direct = direct.assign(gene=direct["gene"].str.upper(), term=direct["term"].str.split(";"))
    table = enrich.propagate(direct.explode("term"), ancestors)
    table["name"] = table["term"].map(pd.Series(list(go["name"]), terms, dtype="str"))
    table["aspect"] = table["term"].map(aspect)
    return table.dropna().reset_index(drop=True).astype("category")
