r"""Shrinkage partial correlation: the graphical Gaussian model of Schäfer and Strimmer (2005).

The correlation matrix :math:`R` is shrunk to :math:`\lambda I + (1 - \lambda) R`. With
:math:`\Omega` the inverse of that, the partial correlation of two genes is
:math:`-\Omega_{ij} / \sqrt{\Omega_{ii} \Omega_{jj}}`. :math:`R` has no higher rank than the number
of samples, so by Woodbury's identity no genes-by-genes matrix is ever formed.

Either the genes or the samples must number at most 5,000. The limits on pairs are those of
:mod:`helpers.meta`.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers._core import limits, ranking
from helpers._core.correlation import compute_principal_axes, normalize_rows
from helpers._core.decoys import DecoyPlan
from helpers._core.fdr import call_edges, check_fdr, choose_set_count
from helpers.errors import InputError, format_truncated_list
from helpers.expression import Expression

MIN_SAMPLES, MAX_RANK = 4, 5_000
# At 0 there may be no inverse, and at 1 every partial correlation is 0, which ranks nothing.
SHRINKAGE_RANGE = (1e-6, 0.999)
MAX_SAMPLE_NORM = 2.5  # In multiples of the median sample's.
DECOY_BUDGET = 3_000_000  # Pairs, or values, in all sets of decoys.
MAX_MEAN_DEGREE = 20  # The model is sparse: no list is longer than this many edges for each gene.
MIN_INFLATION_GENES = 10  # Among fewer genes, most pairs may be true edges.
MIN_TIMED_SCORE = 0.5  # The most that three equally noisy copies of one profile can give.

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted graphical Gaussian model, in factored form.

    Attributes
    ----------
    factors : DataFrame of shape (genes, min(genes, samples))
        The dot product of two genes' rows is their partial correlation.
    shrinkage : float
        The shrinkage intensity λ, from 0 to 1.
    freedom : float
        The effective degrees of freedom: the number of samples' worth of independent variation
        that is left once the other genes are accounted for.
    """

    factors: pd.DataFrame
    shrinkage: float
    freedom: float

    def matrix(self, regulators: Iterable[str]) -> pd.DataFrame:
        """Tabulate the partial correlations.

        Parameters
        ----------
        regulators : iterable of str
            The genes of the rows.

        Returns
        -------
        DataFrame of shape (regulators, genes)
            Partial correlations, with 0 for a gene and itself.
        """
        genes, factors = self.factors.index, self.factors.to_numpy()
        names, indices = self._locate_genes(regulators)
        limits.check_task_size(len(names), len(genes), "tabulate")
        # NumPy halves the work when both sides of a product are the same array.
        values = (factors if names.equals(genes) else factors[indices]) @ factors.T
        values[np.arange(len(names)), indices] = 0
        return pd.DataFrame(values, names, genes, copy=False)

    def network(
        self, regulators: Iterable[str], top: int, *, positive: bool = False
    ) -> pd.DataFrame:
        """Rank pairs by the absolute value of their partial correlation.

        Parameters
        ----------
        regulators : iterable of str
            The genes that may regulate.
        top : int
            The number of edges.
        positive : bool
            Count a negative partial correlation as 0.

        Returns
        -------
        DataFrame
            An edge table of at most ``top`` rows.
        """
        names, indices = self._locate_genes(regulators)
        factors, minimum = self.factors.to_numpy(), 0 if positive else -1
        right = factors[indices].T
        return ranking.rank_pairs(
            lambda block, _: (factors[block] @ right).clip(minimum), names, self.factors.index, top
        )

    def _locate_genes(self, genes: Iterable[str]) -> tuple[pd.Index, np.ndarray]:
        names = pd.Index([genes] if isinstance(genes, str) else genes)
        if len(absent := names.difference(self.factors.index)):
            raise InputError(f"Not in the model: {format_truncated_list(absent)}.")
        return names, self.factors.index.get_indexer(names)


def fit(expression: Expression, *, dynamic: bool = False) -> Model:
    """Estimate the shrinkage and the partial correlations, as R's GeneNet does.

    Parameters
    ----------
    expression : Expression
        At least 2 genes and 4 samples. A missing value counts as its gene's mean.
    dynamic : bool
        Weight each sample of a series by the time interval that it represents (Opgen-Rhein and
        Strimmer 2006).

    Returns
    -------
    Model
        The partial correlations of all pairs of genes.
    """
    profiles, weights = _standardize_profiles(expression), None
    if dynamic:
        weights = _compute_time_weights(expression)
        profiles = (profiles - (profiles @ weights)[:, None]) * np.sqrt(weights)
        profiles /= np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-12)
    return _fit_profiles(profiles, expression.genes, weights)[0]


def infer(
    expression: Expression,
    regulators: Iterable[str] | None = None,
    *,
    all_pairs: bool = False,
    fdr: float = 0.1,
    random_state: int = 0,
) -> pd.DataFrame:
    """Call the pairs whose partial correlation stands out from those of decoy regulators.

    Each decoy is scored in place of its regulator, given all other genes. The scores are those of
    :func:`fit`, except that a sample over 2.5 times as far from the mean as the median sample is
    scaled down to that distance. The method cannot tell direction: two regulators get an edge each
    way.

    In a time course a target lags its regulator, while co-regulated genes move together, and
    measurement error leaves these a partial correlation of up to 0.5 that no decoy has. So where
    every sample has a time, a pair that scores 0.5 or less gets an ``fdr`` of 1.

    Parameters
    ----------
    expression : Expression
        At least 2 genes and 4 samples, with or without times.
    regulators : iterable of str, optional
        The genes that may regulate; by default all.
    all_pairs : bool
        List every pair, whatever its ``fdr``.
    fdr : float
        The false discovery rate of the list, which holds at most 20 times as many edges as genes.
    random_state : int
        The seed of the decoys.

    Returns
    -------
    DataFrame
        The edge table, scored by absolute partial correlation. ``fdr`` is the q-value, which is 1
        where the design allows no valid null.

    Examples
    --------
    >>> values = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 200)).cumsum(0), list("ABC"))
    >>> infer(Expression(values, pd.DataFrame(index=values.columns)), ["A"])["target"].tolist()
    ['B']
    """
    check_fdr(fdr)
    names, genes = expression.known(regulators), expression.genes
    limits.check_task_size(len(names), len(genes), "list" if all_pairs else "search")
    profiles, indices = _standardize_profiles(expression), genes.get_indexer(names)
    norms = np.linalg.norm(profiles, axis=0) + 1e-12
    weights = np.minimum(MAX_SAMPLE_NORM * np.median(norms) / norms, 1)
    if weights.min() < 1:
        profiles = normalize_rows(profiles * weights)
    model, axes, eigenvalues = _fit_profiles(profiles, genes)
    log.info("Shrinkage %.3f, estimated from %d samples.", model.shrinkage, len(weights))
    factors = model.factors.to_numpy()

    def build_scorer(plan: DecoyPlan) -> ranking.BlockScorer:
        decoys = np.vstack([*plan.generate(expression.values.to_numpy()[indices])])
        decoys = normalize_rows(normalize_rows(decoys) * weights) @ axes
        decoys = _factor_decoys(decoys, factors[np.tile(indices, len(plan))], eigenvalues, model)
        decoys *= _estimate_inflation(factors[indices], decoys, factors)
        left, right = factors.astype(np.float32), decoys.T.astype(np.float32)
        return lambda block, _: (products := left[block] @ right) / np.sqrt(1 + products**2)

    table = model.network(names, len(genes) * (len(names) if all_pairs else MAX_MEAN_DEGREE))
    set_count = choose_set_count(len(names) * max(profiles.shape), DECOY_BUDGET)
    # The two edges between two regulators are one test, so the allowance for luck is doubled.
    penalty = table["target"].isin(names).cummax().to_numpy() / np.sqrt(set_count)
    if len(expression.times) > 1 and expression.samples["time"].notna().all():
        log.info("In a time course, only partial correlations over %g are called.", MIN_TIMED_SCORE)
        penalty[table["score"] <= MIN_TIMED_SCORE] = np.inf
    cutoff = None if all_pairs else fdr
    return call_edges(
        table, expression, names, build_scorer, set_count, cutoff, random_state, penalty
    )


def _standardize_profiles(expression: Expression) -> np.ndarray:
    gene_count, sample_count = expression.values.shape
    if sample_count < MIN_SAMPLES or gene_count < 2:
        raise InputError(f"Partial correlation needs at least {MIN_SAMPLES} samples and 2 genes.")
    if min(gene_count, sample_count) > MAX_RANK:
        raise InputError(
            f"Partial correlation has a limit of {MAX_RANK:,} on either the samples or the genes. "
            "Average similar samples, or keep the most variable genes."
        )
    return normalize_rows(expression.values.to_numpy())


def _fit_profiles(
    profiles: np.ndarray, genes: pd.Index, weights: np.ndarray | None = None
) -> tuple[Model, np.ndarray, np.ndarray]:
    """Fit unit rows; also return the principal axes (samples, rank) and their eigenvalues."""
    sample_count = profiles.shape[1]
    eigenvalues, axes = compute_principal_axes(profiles)
    weights = np.full(sample_count, 1 / sample_count) if weights is None else weights
    shrinkage = _estimate_shrinkage(profiles, weights, eigenvalues)
    ridge = shrinkage / (1 - shrinkage)
    factors = profiles @ (axes / np.sqrt(eigenvalues + ridge))
    factors /= np.sqrt(1 - np.einsum("ij,ij->i", factors, factors))[:, None]
    # The fraction of each direction that the other genes do not explain. Centring removed one.
    residual_fractions = np.r_[ridge / (eigenvalues + ridge), np.ones(sample_count - axes.shape[1])]
    residual_fractions = np.sort(residual_fractions)[:-1]
    freedom = max(residual_fractions.sum() ** 2 / (residual_fractions**2).sum(), 2.0)
    return Model(pd.DataFrame(factors, genes, copy=False), shrinkage, freedom), axes, eigenvalues


def _factor_decoys(
    loadings: np.ndarray, sources: np.ndarray, eigenvalues: np.ndarray, model: Model
) -> np.ndarray:
    """Compute a row for each decoy, from its ``loadings`` on the principal axes.

    If its product with a gene's factors is t, then t / sqrt(1 + t²) is their partial correlation
    once the decoy has replaced its regulator, whose factors are in ``sources`` (Sherman-Morrison).
    That is exact for the pairs that matter: those in which the regulator's own is near 0.
    """
    ridge = model.shrinkage / (1 - model.shrinkage)
    whitened = loadings / np.sqrt(eigenvalues + ridge)
    overlap = np.vecdot(whitened, sources)
    unspanned = np.maximum(1 - np.vecdot(loadings, loadings), 0) / ridge
    norms = np.sqrt(1 + np.vecdot(whitened, whitened) + unspanned + overlap**2)
    return (whitened + overlap[:, None] * sources) / norms[:, None]


def _estimate_inflation(regulators: np.ndarray, decoys: np.ndarray, factors: np.ndarray) -> float:
    """Estimate by how much the median real pair exceeds the median decoy pair (genomic control).

    Most pairs are unrelated, so an excess reveals dependence between samples that the decoys lack.
    """
    if len(factors) < MIN_INFLATION_GENES:
        return 1
    real, decoy, targets = (rows[:: 1 + len(rows) // 300] for rows in (regulators, decoys, factors))
    medians = [np.median(np.abs(rows @ targets.T)) for rows in (real, decoy)]
    return max(medians[0] / (medians[1] + 1e-12), 1)


def _estimate_shrinkage(
    profiles: np.ndarray, weights: np.ndarray, eigenvalues: np.ndarray
) -> float:
    """Divide the summed variance of all correlations between genes by the sum of their squares."""
    squares = profiles**2
    signal = (eigenvalues**2).sum() - (squares.sum(axis=1) ** 2).sum()
    moments = (squares.sum(axis=0) ** 2 - np.einsum("ij,ij->j", squares, squares)) @ (1 / weights)
    variance = (moments - signal) * (weights @ weights) / (1 - weights @ weights)
    return float(np.clip(variance / signal if signal > 1e-12 else 1, *SHRINKAGE_RANGE))


def _compute_time_weights(expression: Expression) -> np.ndarray:
    """Apply the trapezium rule within each series, which keeps the weight of its sample count."""
    weights = pd.Series(1.0, expression.samples.index)
    for _, times in expression.column("time").dropna().groupby(expression.samples["series"]):
        distinct, inverse, replicates = np.unique(times, return_inverse=True, return_counts=True)
        if len(distinct) > 1:
            steps = np.diff(distinct)
            durations = ((np.r_[0, steps] + np.r_[steps, 0]) / replicates)[inverse]
            weights[times.index] = durations / durations.mean()
    return (weights / weights.sum()).to_numpy()
