"""Select the top regulator-target pairs blockwise, in bounded memory."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from helpers import edges
from helpers._core import limits
from helpers._core.progress import track_progress
from helpers.errors import InputError

BLOCK_PAIRS = 2**17  # A block of this many scores fits in the CPU cache.
DECIMALS = 12  # Beyond this, rounding errors would break ties differently on each machine.

type BlockScorer = Callable[[slice, float], np.ndarray]
type ScoredPairs = tuple[np.ndarray, np.ndarray, np.ndarray]


def split_targets(regulator_count: int, target_count: int) -> list[slice]:
    """Split the targets into slices small enough to score against all regulators at once."""
    width = max(BLOCK_PAIRS // regulator_count, 64)
    return [slice(start, start + width) for start in range(0, target_count, width)]


def rank_pairs(
    score_block: BlockScorer,
    regulators: pd.Index,
    targets: pd.Index,
    top: int | None = None,
    floor: float = 0,
) -> pd.DataFrame:
    """Build the edge table of the pairs with ``|value| >= floor``, or of the ``top`` best of them.

    ``score_block(target_slice, floor)`` returns a targets-by-regulators matrix of signed values,
    and may hold 0 for pairs below ``floor``. The score is the absolute value.
    """
    if top is not None and top < 1:
        raise InputError(f"The number of edges must be at least 1, not {top}.")
    lists_all = top is None and floor <= 0
    limits.check_task_size(len(regulators), len(targets), "list" if lists_all else "search")
    self_index, chunks, pending_count = targets.get_indexer(regulators), [], 0
    for block in track_progress(split_targets(len(regulators), len(targets)), "Scoring pairs"):
        values = score_block(block, floor).ravel()
        kept = np.flatnonzero(np.abs(values) >= floor)
        columns, rows = np.divmod(kept + block.start * len(regulators), len(regulators))
        distinct = self_index[rows] != columns
        chunks.append((rows[distinct], columns[distinct], values[kept[distinct]].round(DECIMALS)))
        pending_count += distinct.sum()
        if top is not None and pending_count > top:
            chunks, pending_count = [_merge_top(chunks, top)], 0
            floor = max(floor, np.abs(chunks[0][2]).min() - 10.0**-DECIMALS)
    rows, columns, values = _merge_top(chunks, top)
    del chunks  # They take as much memory as the merged arrays.
    return edges.from_positions(
        regulators, targets, rows, columns, top=top, score=np.abs(values), sign=values
    )


def _merge_top(chunks: list[ScoredPairs], top: int | None) -> ScoredPairs:
    rows, columns, values = (np.concatenate(part) for part in zip(*chunks, strict=True))
    if top is None or len(values) <= top:
        return rows, columns, values
    kept = np.abs(values) >= np.partition(np.abs(values), -top)[-top]
    return rows[kept], columns[kept], values[kept]
