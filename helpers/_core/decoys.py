"""Decoy regulators: an empirical null, built from the data that are being analysed.

A decoy is a regulator's own profile, permuted so that it is as smooth and as noisy as before but
regulates nothing. The unit of permutation is a whole series, or a sample that has no time. One long
stationary series is shifted circularly.

Permutation alone would also destroy what unrelated genes have in common, such as a batch, a noisy
sample or an offset per harvest. Parallel analysis finds these shared factors: they are the leading
principal components with clearly more variance than in permuted data. A decoy keeps its regulator's
loadings on them. Only the residual is permuted, and is then given the covariance of the real one.

In a dose series all genes respond most in the same series. So a decoy also keeps the part of its
regulator that follows the series' response amplitudes, and series of similar amplitude replace each
other. An unlabelled control is a series of amplitude near 0.
"""

import functools
import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from scipy.optimize import linear_sum_assignment

from helpers._core.correlation import compute_principal_axes, normalize_rows
from helpers.expression import Expression

MIN_FREQUENCY_COUNT = 6  # Effective number of frequencies of a series that may be shifted.
DERANGEMENT_COUNT = 2  # For each gene, to estimate the covariance of decoys.
FACTOR_GENE_RANGE, FACTOR_VALUE_BUDGET = (1_000, 4_000), 800_000  # To estimate the factors from.
MIN_FACTOR_GENES = 5  # What fewer genes have in common may be an edge.
MAX_WEIGHTED_GENES = 100  # Among more, no few genes determine a factor.
# A sparse network leaves this fraction of the squared correlations unexplained by factors, or more,
# and its median correlation is at most this many standard errors (0.67 by chance).
MIN_SPARSE_MISFIT, MAX_SPARSE_MEDIAN_Z = 0.1, 1.2
# Of a shared factor to the component of the same rank in permuted data. In time courses strong
# factors hide weak ones, so the residual is searched once more, with the lower ratio.
MIN_VARIANCE_RATIOS = (1.3, 1.1)
RIDGE = 0.1  # Of the whitening, as a fraction of the mean eigenvalue.
AMPLITUDE_JITTER = 0.15  # The standard deviation of the noise on ln(amplitude) that orders series.
CONTRAST_RIDGE = 0.03  # A contrast of amplitudes with this sum of squares is kept by half.
MIN_AMPLITUDE_F = 2  # Up to this F statistic across genes, series count as equal in amplitude.

log = logging.getLogger(__name__)

type LowRankMap = tuple[np.ndarray, np.ndarray]  # (samples, rank) and (rank, samples).


@dataclass(frozen=True, eq=False)
class DecoyPlan:
    """A linear map from profiles to sets of decoys. Its length is the number of sets.

    ``permutations`` is (sets, samples). The ``projections`` extract the shared factors, one after
    another. Adding the ``correction`` gives a permuted residual the covariance of a real one.
    """

    permutations: np.ndarray
    projections: list[LowRankMap]
    correction: LowRankMap

    def __len__(self) -> int:
        return len(self.permutations)

    def generate(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """Yield each set of decoys of ``values`` (regulators, samples), with the same gaps."""
        filled = _fill_missing(values)
        residual = filled - filled.mean(axis=1, keepdims=True)
        for analysis, synthesis in self.projections:
            residual -= residual @ analysis @ synthesis
        kept = filled - residual
        norm = np.linalg.norm(residual, axis=1, keepdims=True)
        for permutation in self.permutations:
            permuted = residual[:, permutation]
            permuted += permuted @ self.correction[0] @ self.correction[1]
            yield np.where(np.isnan(values), np.nan, kept + norm * normalize_rows(permuted))

    def build_expression(self, regulators: Expression) -> Expression:
        """Stack the decoys of all genes in ``regulators``, set after set, under numbered names."""
        values = pd.DataFrame(np.vstack([*self.generate(regulators.values.to_numpy())]))
        values = values.set_axis(regulators.samples.index, axis=1)
        return Expression(values.rename(index="decoy {:08}".format), regulators.samples)


def plan_decoys(
    expression: Expression, count: int, random_state: int = 0, *, fit_factors: bool = True
) -> DecoyPlan:
    """Plan up to ``count`` distinct sets of decoys; none, with a warning, if no null is valid.

    Without ``fit_factors``, which is most of the cost, the plan only permutes.
    """
    rng = np.random.default_rng(random_state)
    gene_limit = np.clip(FACTOR_VALUE_BUDGET // len(expression.samples), *FACTOR_GENE_RANGE)
    values = _fill_missing(expression.values.to_numpy()[:: 1 + len(expression.genes) // gene_limit])
    sheet = expression.samples.reindex(columns=["time", "series", "group", "batch", "treated"])
    sheet = sheet.reset_index(drop=True)
    sheet["stratum"] = _label_strata(sheet)
    sheet["amplitude"] = _estimate_amplitudes(sheet, values)
    draw = functools.partial(_draw_permutations, sheet, values, rng)
    permutations = np.unique(draw(count, True), axis=0)
    moved = (permutations != sheet.index.to_numpy()).any(axis=0)
    treated = (sheet["treated"] == 1).to_numpy()
    if not moved[treated if treated.any() else slice(None)].any():
        log.warning(
            "No edge is called, because this design has no valid null: in one short or smooth "
            "series, unrelated genes resemble each other as much as a regulator and its target do, "
            "and a control cannot replace a treated series. A false discovery rate needs two or "
            "more treated series, or samples without times that share a group and a batch."
        )
        permutations = permutations[:0]
    if not (fit_factors and len(permutations)):
        return DecoyPlan(permutations, [], (np.empty((len(sheet), 0)), np.empty((0, len(sheet)))))
    derangements = draw(DERANGEMENT_COUNT * len(values), True).reshape(-1, *values.shape)
    indices, stages = draw(len(values), False), [_build_amplitude_projection(sheet)]
    residual = normalize_rows(values - values @ stages[0][0] @ stages[0][1])
    is_timed = sheet["time"].notna().all()
    if is_large := not is_timed and len(values) > MAX_WEIGHTED_GENES:
        residual = residual.astype(np.float32)
    for min_ratio in MIN_VARIANCE_RATIOS[: 1 + is_timed]:
        reference = np.take_along_axis(residual, indices, axis=1)
        observed, analysis, synthesis = _compute_components(residual, derangements)
        excess = observed / _compute_components(reference, derangements)[0]
        shared = np.logical_and.accumulate(excess > min_ratio)
        shared &= (
            _count_effective_terms(np.square(residual @ analysis, dtype=float)) >= MIN_FACTOR_GENES
        )
        stages.append((analysis[:, shared], synthesis[shared]))
        if not (is_timed or is_large):
            stages[-1] = _reweight_factors(residual, *stages[-1])
            shared &= stages[-1][1].size > 0
        profiles, residual = residual, residual - residual @ stages[-1][0] @ stages[-1][1]
        if not shared.any():
            break
    # Each other component gets the variance of permuted data, times its excess in the real data.
    deranged = (np.take_along_axis(rows, derangements[0], axis=1) for rows in (profiles, residual))
    before, after = (((rows @ analysis) ** 2).sum(axis=0) + 1e-6 for rows in deranged)
    gains = ~shared * np.sqrt(excess * before / after)
    return DecoyPlan(permutations, stages, (analysis * (gains - 1), synthesis))


def _fill_missing(values: np.ndarray) -> np.ndarray:
    """Interpolate between adjacent samples, since a mean would put a spike in a smooth profile."""
    if not np.isnan(values).any():
        return values
    return pd.DataFrame(values.T).interpolate(limit_direction="both").fillna(0).to_numpy().T


def _label_strata(sheet: pd.DataFrame) -> pd.Series:
    """Label the samples of treated series 1, of control series 0, and all others NaN."""
    series = sheet.groupby("series", dropna=False)
    is_timed = (series["time"].transform("nunique") > 1) & sheet["time"].notna()
    return series["treated"].transform("any").astype(float).where(is_timed)


def _estimate_amplitudes(sheet: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    """Estimate the response amplitude of each sample's series, relative to its stratum.

    It is the root mean square change from the mean initial value, shrunk towards 1. Each gene has
    equal weight, so that one strongly perturbed gene cannot set an amplitude.
    """
    amplitudes = np.ones(len(sheet))
    for _, labels in sheet.groupby("stratum")["series"]:
        series, profiles = pd.factorize(labels)[0], pd.DataFrame(values.T[labels.index])
        changes = profiles - profiles.groupby(series).first().mean()
        mean_squares = (changes**2).groupby(series).mean().to_numpy() + 1e-12
        ratios = mean_squares / mean_squares.mean(axis=0)
        means, error_variance = ratios.mean(axis=1), ratios.var(axis=1).mean() / len(values)
        weight = max(1 - MIN_AMPLITUDE_F * error_variance / (means.var() + 1e-12), 0)
        amplitudes[labels.index] = np.sqrt(1 + weight * (means - 1))[series]
    return amplitudes


def _build_amplitude_projection(sheet: pd.DataFrame) -> LowRankMap:
    """Build the ridge regression of a gene on a cubic in amplitude, for each stratum and time.

    The higher powers are small unless the gradient is steep, so a mild one costs little signal.
    """
    cells = sheet.groupby(["stratum", "time"]).ngroup().where(sheet["amplitude"] != 1)
    members = cells.dropna().unique()[:, None] == cells.to_numpy()
    powers = members * (sheet["amplitude"].to_numpy() - 1) ** np.arange(1, 4)[:, None, None]
    powers -= members * (powers.sum(axis=2) / members.sum(axis=1))[..., None]
    synthesis = powers.reshape(-1, len(sheet))
    gram = synthesis @ synthesis.T + CONTRAST_RIDGE * np.eye(len(synthesis))
    return np.linalg.solve(gram, synthesis).T, synthesis


def _draw_permutations(
    sheet: pd.DataFrame, values: np.ndarray, rng: np.random.Generator, count: int, derange: bool
) -> np.ndarray:
    """Draw sample indices (count, samples), uniformly or, with ``derange``, as for decoys."""

    def permute(amplitudes: np.ndarray) -> np.ndarray:
        jitter = AMPLITUDE_JITTER * rng.standard_normal((count, len(amplitudes)), np.float32)
        order = (jitter + derange * np.log(amplitudes, dtype=np.float32)).argsort(axis=1)
        if derange:
            # Up the even ranks and down the odd, so that neighbours are similar in amplitude.
            cycle = np.c_[order[:, ::2], order[:, 1::2][:, ::-1]][np.arange(count) // 4 * 4]
            # Shifts of one cycle differ from each other as much as from the real order.
            shifts = np.resize([1, -1, 2, -2] if len(amplitudes) > 2 else [1], (count, 1))
            shifted = (np.arange(len(amplitudes)) + shifts) % len(amplitudes)
            np.put_along_axis(order, cycle, np.take_along_axis(cycle, shifted, axis=1), axis=1)
        return order

    indices = np.tile(np.arange(len(sheet)), (count, 1))
    untimed = sheet[sheet["stratum"].isna()]
    for _, group in untimed.groupby(["group", "batch", "treated"], dropna=False):
        indices[:, group.index] = group.index.to_numpy()[permute(np.ones(len(group)))]
    for _, stratum in sheet.groupby("stratum"):
        _, first, series = np.unique(stratum["series"].to_numpy(), True, True)
        samples, times = stratum.index.to_numpy(), stratum["time"].to_numpy()
        positions = np.arange(len(samples))
        if len(first) > 1:
            donors = permute(stratum["amplitude"].to_numpy()[first])[:, series]
            indices[:, samples] = samples[_match_samples(series, times)[donors, positions]]
        elif _count_frequencies(values[:, samples], times) >= MIN_FREQUENCY_COUNT:
            starts = np.unique(times, return_index=True)[1]
            margin = len(starts) // 5 * derange
            shifts = rng.choice(starts[margin : len(starts) - margin], (count, 1))
            indices[:, samples] = samples[(positions + shifts) % len(samples)]
    return indices


def _reweight_factors(rows: np.ndarray, analysis: np.ndarray, synthesis: np.ndarray) -> LowRankMap:
    """Weight genes by their precision, as in factor analysis. A sparse network has no factor.

    The two most precise readouts of a batch have a partial correlation. Principal components weight
    all genes alike, so decoys built on them would lack it.
    """
    variances = ((rows - rows @ analysis @ synthesis) ** 2).sum(axis=1, keepdims=True) + 0.01
    factors = (rows @ analysis / variances).T @ rows
    residual = rows - rows @ (inverse := np.linalg.pinv(factors)) @ factors
    pairs = np.triu_indices(len(rows), 1)
    before, after = ((part @ part.T)[pairs] ** 2 * rows.shape[1] for part in (rows, residual))
    misfit = after.sum() - (residual**2).sum() ** 2 / 2  # Beyond chance.
    if misfit > MIN_SPARSE_MISFIT * before.sum() and np.median(before) < MAX_SPARSE_MEDIAN_Z**2:
        return inverse[:, :0], factors[:0]
    return inverse, factors


def _match_samples(series: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each series and each sample, find the sample of that series that replaces it.

    The matching is one to one where the lengths allow, and as close in time as possible.
    """
    ranks = np.unique(times, return_inverse=True)[1]
    members = [np.flatnonzero(series == label) for label in range(series.max() + 1)]
    matches = np.empty((len(members), len(series)), np.intp)
    for label, donors in enumerate(members):
        cost = (ranks[:, None] - ranks[donors]) ** 2
        matches[label] = donors[cost.argmin(axis=1)]
        for recipients in members:
            rows, columns = linear_sum_assignment(cost[recipients])
            matches[label, recipients[rows]] = donors[columns]
    return matches


def _count_frequencies(values: np.ndarray, times: np.ndarray) -> float:
    """Compute the effective number of frequencies in a gene's spectrum: about 2 for a sigmoid."""
    means = pd.DataFrame(values.T).groupby(times).mean()
    power = np.abs(np.fft.rfft(means, axis=0)[1:]) ** 2 + 1e-12
    return float(1 / np.average(1 / _count_effective_terms(power), weights=power.sum(axis=0)))


def _count_effective_terms(weights: np.ndarray) -> np.ndarray:
    """Compute each column's participation ratio: k, if k equal weights make up the whole sum."""
    return weights.sum(axis=0) ** 2 / ((weights**2).sum(axis=0) + 1e-300)


def _compute_components(
    profiles: np.ndarray, derangements: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Compute principal components after whitening by the covariance of deranged profiles.

    Without the whitening, the variance of smooth responses would hide a weak shared factor.
    """
    deranged = np.take_along_axis(profiles[None], derangements, axis=2)
    variances, axes = compute_principal_axes(deranged.reshape(-1, profiles.shape[1]))
    scales = np.sqrt(1 + variances / (RIDGE * variances.mean() + 1e-12))

    def scale(rows: np.ndarray, power: int) -> np.ndarray:
        return rows + (rows @ axes * (scales**power - 1)) @ axes.T

    eigenvalues, rotation = compute_principal_axes(scale(profiles, -1))
    return eigenvalues + 1e-6, scale(rotation.T, -1).T, scale(rotation.T, 1)
