"""Determine the scale of expression values, and transform them to log2."""

import logging

import numpy as np
import pandas as pd
lazy from scipy import stats

from helpers._core.size_factors import compute_size_factors
from helpers.errors import InputError, format_truncated_list

log = logging.getLogger(__name__)

SCALES = ("counts", "linear", "log2", "ct")
MAX_LOG = 50  # Above any log2 intensity or qPCR cycle.
HIGH_LOG = 25
UNDETECTED_CT = 40
MIN_READ_COUNT = 10
MIN_NORMALIZED_GENE_COUNT = 20
MIN_TRANSCRIPTOME_GENE_COUNT = 2000
PANEL_ADVICE = "Give all genes, or normalise first and give --scale linear."
SCALE_ADVICE = "State the scale with --scale counts, linear, log2 or ct (in Python, scale=)."


def to_log2(values: pd.DataFrame, scale: str | None = None) -> pd.DataFrame:
    r"""Transform expression values to log2, and log what was done.

    Counts, and linear values of 2,000 genes or more, are first divided by each sample's size factor

    .. math:: s_j = \operatorname{median}_i \frac{x_{ij}}{(\prod_k x_{ik})^{1/n}}.

    Parameters
    ----------
    values : DataFrame
        Genes by samples.
    scale : {"counts", "linear", "log2", "ct"}, optional
        The scale of ``values``. By default it is inferred, and an unclear one is refused.

    Returns
    -------
    DataFrame
        Genes by samples, without the genes that are too low in every sample.

    Examples
    --------
    >>> to_log2(pd.DataFrame([[0.5, 64.0], [0.25, 0.5]])).to_numpy().tolist()
    [[-1.0, 6.0], [-2.0, -1.0]]
    """
    return convert_scale(values.astype(float).copy(), scale, compute_gene_ranges(values))[0]


def convert_scale(
    values: pd.DataFrame, scale: str | None, ranges: np.ndarray, conditions: pd.Series | None = None
) -> tuple[pd.DataFrame, str]:
    """Return ``to_log2`` of ``values``, whose memory is overwritten, and their scale.

    ``ranges`` comes from ``compute_gene_ranges``. ``conditions`` labels each sample, replicates
    alike; it serves to check an inferred scale.
    """
    lowest, highest, conditions = (
        np.nanmin(ranges),
        np.nanmax(ranges),
        None if scale else conditions,
    )
    if (scale := scale or _infer_scale(values, lowest, highest, conditions)) not in SCALES:
        raise InputError(f"There is no scale '{scale}'. Choose from {', '.join(SCALES)}.")
    if scale == "log2":
        log.info("Scale: values from %.3g to %.3g are taken as log2 already.", lowest, highest)
        return values, scale
    if lowest < 0:
        raise InputError(f"Values on the scale {scale} cannot be negative, as {lowest:g} is.")
    if scale == "ct":
        log.warning("Scale: Ct became 40 - Ct. Values of 0, or of 40 or more, are missing.")
        return UNDETECTED_CT - values.where((values > 0) & (values < UNDETECTED_CT)), scale
    is_counts, offset = scale == "counts", int(scale == "counts" or lowest == 0)
    floor = min(MIN_READ_COUNT, highest / 5) if is_counts else offset
    is_kept = report_dropped(values.index, ranges[1] < floor, f"below {floor:g} in every sample")
    genes, depths = values.index[is_kept], np.ones(values.shape[1])
    steps = "transformed to log2(x + 1)" if offset else "transformed to log2"
    if len(genes) >= (MIN_NORMALIZED_GENE_COUNT if is_counts else MIN_TRANSCRIPTOME_GENE_COUNT):
        depths = _compute_depths(values, is_kept, conditions)
        steps = f"divided by each sample's size factor and {steps}"
    if is_counts and len(genes) < MIN_TRANSCRIPTOME_GENE_COUNT:
        log.warning("Size factors need 20 genes or more, most of them unchanged. %s", PANEL_ADVICE)
    kind = "counts" if is_counts else "linear values"
    log.warning("Scale: %s up to %s were %s.", kind, f"{highest:,.0f}", steps)
    samples = np.ascontiguousarray(values.to_numpy().T)
    samples.flags.writeable = True  # A second matrix would take as long as the logarithms.
    logs = samples.ravel()[: len(samples) * len(genes)].reshape(len(samples), len(genes))
    for sample, depth, output in zip(samples, depths, logs, strict=True):
        np.log2(sample[is_kept] * (1 / depth) + offset, out=output)
    return pd.DataFrame(logs.T, genes, values.columns, copy=False), scale


def _infer_scale(
    values: pd.DataFrame, lowest: float, highest: float, conditions: pd.Series | None
) -> str:
    """Return ``counts``, ``linear`` or ``log2``, or raise if the values may be something else."""
    sample = values.iloc[:: 1 + values.size // 200_000]
    numbers = sample.to_numpy()[np.isfinite(sample.to_numpy())]
    median, positive = np.median(numbers), numbers[numbers > 0]
    fractional = positive[positive % 1 != 0]
    is_counts = len(fractional) < 0.75 * len(positive)  # Salmon's counts are not all whole.
    if lowest < -MAX_LOG or (lowest < 0 and highest > MAX_LOG):
        problem = "are neither logarithms nor amounts. Leave missing values empty"
    elif highest <= HIGH_LOG or (highest <= MAX_LOG and (lowest < 0 or median > 10)):
        if not (problem := _find_log2_objection(sample, numbers, conditions)):
            return "log2"
    elif not is_counts and np.mean(positive > HIGH_LOG) < 0.01 and np.median(positive) > 3:
        gene, name = values.stack().idxmax()
        problem = f"look like logarithms, but {gene} is {highest:g} in {name}"
    elif is_counts and highest < 1000 and _has_thousands_separators(fractional):
        problem = f"may have thousands separators, as in {fractional[0]:.3f}. Save without them"
    else:
        return "counts" if is_counts else "linear"
    raise InputError(f"The values, from {lowest:g} to {highest:g}, {problem}. {SCALE_ADVICE}")


def compute_gene_ranges(values: pd.DataFrame) -> np.ndarray:
    """Return the genes' minima and maxima as two rows, ignoring missing values."""
    numbers = values.to_numpy(dtype=float)
    return np.array([np.fmin.reduce(numbers, axis=1), np.fmax.reduce(numbers, axis=1)])


def report_dropped(genes: pd.Index, drop_mask: np.ndarray, reason: str) -> np.ndarray:
    """Log the count and names of the genes in ``drop_mask``, and return the mask of the others."""
    if drop_mask.all():
        raise InputError(f"All genes are {reason}.")
    if listed := format_truncated_list(sorted(genes[drop_mask])):
        log.warning("Left out as %s (%s): %s.", reason, f"{drop_mask.sum():,}", listed)
    return ~drop_mask


def _find_log2_objection(
    sample: pd.DataFrame, numbers: np.ndarray, conditions: pd.Series | None
) -> str:
    """Return the reason, if any, why values in the range of logarithms may be something else."""
    levels, counts = np.unique(numbers, return_counts=True)
    lowest, median, highest = levels[0], np.median(numbers), levels[-1]
    if lowest >= 0 and np.mean(numbers[numbers > 0] % 1 == 0) > 0.9:
        return "are whole numbers, and may be counts"
    gaps = np.diff(levels, append=highest)[[0, len(levels) - 2]]
    for end, gap in zip((0, -1), gaps, strict=True):
        is_repeated = counts[end] > 1 and (gap > 4 or levels[end] >= 35)
        if levels[end] % 1 == 0 and (is_repeated or (levels[end] == 0 and gap > 2)):
            return f"may hold {levels[end]:g} as a placeholder. Leave missing values empty"
    if lowest > 5 and median > 18 and highest > HIGH_LOG and len(sample) < 1000:
        return "may be Ct values, which fall as expression rises"
    if lowest >= 0 and highest <= 1.2 and median < 0.8:
        log.warning("Scale: values from 0 to 1 may be relative amounts, but stay unchanged.")
        return ""
    if (lowest > 0 and median < 2) or (lowest < 0 and 1 <= np.abs(numbers).min() <= 1.1):
        return "may be fold changes, or other linear values"
    if lowest >= 0 and (log_odds := _compute_linear_log_odds(sample, conditions)) > 0:
        return "vary in proportion to their mean, and may be linear, such as TPM"
    if lowest >= 0 and len(sample) < (1000 if log_odds > -3 else 25):
        log.warning("Scale: log2 is assumed, but low TPM would look the same. %s", SCALE_ADVICE)
    return ""


def _compute_linear_log_odds(values: pd.DataFrame, conditions: pd.Series | None) -> float:
    """Return the log odds that noise is proportional to the mean, as in TPM, and not constant.

    They are 0 if the genes' means are too close to tell.
    """
    means, sd = values.mean(axis=1), values.std(axis=1)
    noise = sd / 1.5  # Without replicates, the response is part of the standard deviation.
    if conditions is not None and 1 < conditions.nunique() < len(conditions):
        noise = values.T.groupby(conditions).var().mean() ** 0.5
    if (sd / means)[means > max(1, means.quantile(0.25))].median() > 0.5:
        return np.inf
    is_used = (means > 1) & (noise > 0)
    log_mean, log_noise = np.log(means[is_used]), np.log(noise[is_used])
    if not log_mean.var(ddof=0) > 0.04:
        return 0
    # A normal likelihood ratio. Genes differ in noise by a variance of 0.05 or more, and arrays
    # show a weak trend too, so only 8 genes count. Noise under 8% of the mean is rare in TPM.
    log_cv = log_noise - log_mean
    ratio = (log_noise.var(ddof=0) + 0.05) / (log_cv.var(ddof=0) + 0.05)
    return min(len(log_cv), 8) / 2 * np.log(ratio) + 5 * min(log_cv.mean() - np.log(0.08), 0)


def _has_thousands_separators(fractional: np.ndarray) -> bool:
    has_three_decimals = len(fractional) and np.allclose(fractional, fractional.round(3), rtol=0)
    return bool(has_three_decimals and fractional.min() > 1 and np.median(fractional) < 20)


def _compute_depths(
    values: pd.DataFrame, gene_mask: np.ndarray, conditions: pd.Series | None
) -> pd.Series:
    depths = compute_size_factors(values, gene_mask)
    if failed := format_truncated_list(depths.index[~(depths > depths.median() / 50)]):
        raise InputError(f"The values of {failed} are under 1/50 of the others'. Remove them.")
    if conditions is not None and gene_mask.sum() < MIN_TRANSCRIPTOME_GENE_COUNT:
        groups = [group for _, group in np.log2(depths).groupby(conditions)]
        is_large = len(groups) < len(depths) and np.ptp(list(map(np.mean, groups))) > 0.75
        if is_large and stats.f_oneway(*groups).pvalue < 0.001:
            problem = "Most genes change together, and size factors would remove that response."
            raise InputError(f"{problem} {PANEL_ADVICE} To remove it, give --scale counts.")
    return depths
