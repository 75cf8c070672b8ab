"""Median-of-ratios size factors (Anders and Huber 2010)."""

import numpy as np
import pandas as pd

SAMPLES_PER_PRODUCT = 8  # Few enough that a product stays in the range of a float.


def compute_size_factors(values: pd.DataFrame, gene_mask: np.ndarray | bool = True) -> pd.Series:
    """Compute each sample's median ratio to the genes' geometric means.

    ``values`` is linear, genes by samples. Zeros and missing values are ignored. Of the genes in
    ``gene_mask``, only those count that are detected in at least the median number of samples.
    """
    samples = values.to_numpy(dtype=float).T  # In blocks, which need no large temporaries.
    log_sums, counts = np.zeros((2, len(values)))
    for block in np.array_split(samples, -(-len(samples) // SAMPLES_PER_PRODUCT)):
        is_detected = block > 0
        log_sums += np.log(np.where(is_detected, block, 1).prod(axis=0).clip(1e-300))
        counts += is_detected.sum(axis=0, dtype=np.int8)
    is_used = gene_mask & (counts >= np.median(counts[gene_mask]))
    weights = is_used * np.exp(-log_sums / counts.clip(1))
    return pd.Series([_compute_positive_median(each * weights) for each in samples], values.columns)


def _compute_positive_median(ratios: np.ndarray) -> float:
    """Return the log-scale median of the positive ``ratios``, which are overwritten."""
    if not (count := np.count_nonzero(ratios > 0)):
        return np.nan
    middle = len(ratios) - (count + 1) // 2
    np.fmax(ratios, 0, out=ratios).partition(middle)  # Four times faster than np.median.
    return ratios[middle] if count % 2 else np.sqrt(ratios[middle] * ratios[:middle].max())
