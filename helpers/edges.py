"""The edge table that every method yields.

Its columns are ``regulator``, ``target``, ``score`` (higher is better), ``sign`` (1 for activation,
-1 for repression, 0 for unknown), ``fdr`` where it is estimated, and then the method's own. The
best edge comes first, ties are in order of name, and no gene is its own target.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

PAIR = ["regulator", "target"]


def from_positions(
    regulators: pd.Index,
    targets: pd.Index,
    rows: np.ndarray,
    columns: np.ndarray,
    *,
    score: np.ndarray,
    sign: np.ndarray,
    top: int | None = None,
    **extra: np.ndarray,
) -> pd.DataFrame:
    """Build the edge table of ``regulators[rows]`` → ``targets[columns]``.

    Parameters
    ----------
    regulators, targets : Index
        Gene ids.
    rows, columns : ndarray of shape (edges,)
        Each edge's index into ``regulators`` and into ``targets``.
    score, sign : ndarray of shape (edges,)
        The score, and any value with the edge's sign.
    top : int, optional
        Keep only this many of the best edges.
    **extra : ndarray of shape (edges,)
        Further columns.

    Returns
    -------
    DataFrame
        The edge table, without self-edges.
    """
    kept = np.flatnonzero(targets.get_indexer(regulators)[rows] != columns)
    if top is not None and 0 < top < len(kept):
        kept = kept[score[kept] >= np.partition(score[kept], -top)[-top]]
    row_ranks, column_ranks = (np.argsort(names.argsort()) for names in (regulators, targets))
    name_order = row_ranks[rows[kept]] * len(targets) + column_ranks[columns[kept]]
    kept = kept[np.argsort(name_order, kind="stable")]
    kept = kept[np.argsort(-score[kept], kind="stable")[:top]]
    table = {
        "regulator": regulators.take(rows[kept]),
        "target": targets.take(columns[kept]),
        "score": score[kept],
        "sign": np.sign(sign[kept]).astype(np.int8),
    }
    return pd.DataFrame(table | {name: part[kept] for name, part in extra.items()}, copy=False)


def from_matrix(
    score: pd.DataFrame,
    sign: ArrayLike,
    *,
    keep: ArrayLike | None = None,
    top: int | None = None,
    **extra: ArrayLike,
) -> pd.DataFrame:
    """Build an edge table from matrices of regulators by targets.

    Parameters
    ----------
    score : DataFrame of shape (regulators, targets)
        The scores, labelled by gene.
    sign : array_like of the same shape
        Any values with the edges' signs.
    keep : array_like of bool, optional
        The pairs to include; by default all.
    top : int, optional
        Keep only this many of the best edges.
    **extra : array_like of the same shape
        Further columns.

    Returns
    -------
    DataFrame
        The edge table, without self-edges.

    Examples
    --------
    >>> weights = pd.DataFrame([[0.9, -0.5, 0.2]], index=["A"], columns=["A", "B", "C"])
    >>> from_matrix(weights.abs(), weights)
      regulator target  score  sign
    0         A      B    0.5    -1
    1         A      C    0.2     1
    """
    rows, columns = np.nonzero(np.ones(score.shape, bool) if keep is None else np.asarray(keep))
    matrices = {"score": score, "sign": sign, **extra}
    arrays = {name: np.asarray(matrix)[rows, columns] for name, matrix in matrices.items()}
    return from_positions(score.index, score.columns, rows, columns, top=top, **arrays)


def is_in(edges: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Test which directed edges another table holds.

    Parameters
    ----------
    edges, others : DataFrame
        Tables with the columns ``regulator`` and ``target``.

    Returns
    -------
    ndarray of bool
        One value for each row of ``edges``.
    """
    return pd.MultiIndex.from_frame(edges[PAIR]).isin(pd.MultiIndex.from_frame(others[PAIR]))
