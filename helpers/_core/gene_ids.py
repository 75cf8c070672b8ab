"""Match gene ids that differ in case, in a transcript suffix or in a joined part."""

from collections.abc import Iterable

import pandas as pd

LOCUS = r"AT[1-5CM]G\d{5}"  # Of Arabidopsis.
TRANSCRIPT_SUFFIX = r"(?<=\d{4})(?:(?:\.\d+)+|_[Tt]\d+)$"
ID_DELIMITER = r"[|;:,()/\s]+|(?<=\d{4})_|_(?=[A-Z]+\d\w*\d{4})"


def spelled_as(names: pd.Series, genes: Iterable[str]) -> pd.Series:
    """Respell names as ``genes`` spell them.

    Parameters
    ----------
    names : Series of str
        The names to match.
    genes : iterable of str
        The reference ids. A name matches one if they differ only in case or in a transcript suffix
        such as ``.1`` or ``_T001``, or if either is a part of a joined id such as
        ``AT1G01010|NAC001``. Of several transcripts of one gene, the first in sorted order matches.

    Returns
    -------
    Series of str
        Like ``names``. A name that matches no gene, or several, is unchanged.
    """
    known = pd.Series(sorted(set(genes)), dtype="str")
    distinct = pd.Series(names.unique(), dtype="str")
    spelling = distinct.where(distinct.isin(known))
    for delimiter in ("\0", TRANSCRIPT_SUFFIX, f"{TRANSCRIPT_SUFFIX}|{ID_DELIMITER}"):
        if (unmatched := distinct[spelling.isna()]).empty:
            break
        known_keys = known.str.upper().str.split(delimiter).explode()
        keys = unmatched.str.upper().str.split(delimiter).explode()
        lookup = pd.Series(known[known_keys.index].to_numpy(), known_keys)
        lookup = lookup[~lookup.index.duplicated(keep=False) & (lookup.index != "")]
        spelling = spelling.fillna(keys.map(lookup).groupby(level=0).first().astype("str"))
        known = known[~known.str.replace(TRANSCRIPT_SUFFIX, "", regex=True).duplicated()]
    return names.map(spelling.fillna(distinct).set_axis(distinct))
