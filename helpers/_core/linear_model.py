"""Gene-wise linear models with empirical Bayes variances (Smyth 2004)."""

import logging

import numpy as np
import pandas as pd
from scipy import interpolate, optimize, special

from helpers._core.fdr import compute_q_values
from helpers.errors import InputError

log = logging.getLogger(__name__)

BLOCK_SIZE = 1000
TOLERANCE = 1e-8
DECIMALS = 9  # Beyond this, rounding errors would break ties differently on each machine.
ONSET_ALPHA = 0.05


def compute_moderated_f(
    values: pd.DataFrame, samples: pd.DataFrame, contrasts: pd.DataFrame, trend: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Test each row of ``values`` for any nonzero contrast of ``build_contrasts``.

    Returns a table of ``F``, ``p`` and ``onset``; the estimates, as rows by contrasts; and their
    absolute moderated *t* statistics. A row that cannot be tested has ``F`` = 0 and ``p`` = NaN.
    """
    identity = np.eye(samples["condition"].max() + 1)
    samples = samples.reindex(columns=["condition", "batch"])[~samples["is_copy"]]
    values, batches = values[samples.index], samples["batch"].factorize(use_na_sentinel=False)[0]
    weights = identity[contrasts["condition"]] - identity[contrasts["reference"]]
    merged = identity.argmax(axis=1)  # In the null model, compared conditions share a mean.
    for condition, reference in zip(contrasts["condition"], contrasts["reference"], strict=True):
        merged[merged == merged[condition]] = merged[reference]
    fits = [
        _fit_means(block, identity[samples["condition"]], batches, weights)
        + _fit_means(block, identity[merged[samples["condition"]]], batches, weights[:0])[2:]
        for block in np.split(values.to_numpy(), range(BLOCK_SIZE, len(values), BLOCK_SIZE))
    ]
    estimate, scale, rss, dof, null_rss, null_dof = map(np.concatenate, zip(*fits, strict=True))
    if np.isnan(estimate).all():
        raise InputError(
            "No comparison can be estimated: the sample sheet's batch column is confounded with "
            "the treatment, or all values of a condition are missing."
        )
    prior_variance, prior_dof = _fit_variance_prior(rss, dof, trend * values.mean(axis=1).fillna(0))
    variance = (rss + prior_dof * prior_variance) / (dof + prior_dof)
    f = (null_rss - rss).clip(0) / np.where(null_dof > dof, null_dof - dof, np.nan) / variance
    p = special.fdtrc(null_dof - dof, dof + prior_dof, f)
    t = np.nan_to_num(np.abs(estimate) / np.sqrt(scale * variance[:, None]))
    critical_t = -special.stdtrit(dof + prior_dof, ONSET_ALPHA / 2 / len(contrasts))
    is_changed = (np.minimum(critical_t, t.max(axis=1)) <= t.T) & (p < ONSET_ALPHA)
    onset = np.fmin.reduce(np.where(is_changed.T, contrasts.reset_index()["time"], np.nan), axis=1)
    tests = pd.DataFrame({"F": np.nan_to_num(f), "p": p, "onset": onset}, values.index)
    return tests, pd.DataFrame(estimate, values.index, contrasts.index), t


def summarize_tests(tests: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    """Add false discovery rates and each row's largest change; sort by the first column."""
    p = tests["p"].dropna()
    q_values = compute_q_values(-p.to_numpy(), len(p) * p.to_numpy())  # Benjamini-Hochberg.
    peak_index = changes.abs().round(DECIMALS).fillna(-1).to_numpy().argmax(axis=1)
    peak = changes.to_numpy()[np.arange(len(changes)), peak_index]
    table = tests.iloc[:, :2].assign(fdr=pd.Series(q_values, p.index))
    table = table.fillna(1).assign(direction=np.where(peak < 0, "down", "up"), peak=peak)
    series, times = map(changes.columns[peak_index].get_level_values, ["series", "time"])
    table = table.assign(series=series, peak_time=times, onset=tests["onset"])
    if not changes.columns.get_level_values("time").any():
        table[["peak_time", "onset"]] = np.nan
    keys = table[[table.columns[0], "peak"]].abs().round(DECIMALS)
    return table.loc[keys.sort_values(list(keys), ascending=False).index]


def _fit_means(
    y: np.ndarray, conditions: np.ndarray, batches: np.ndarray, contrasts: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Fit a mean per condition plus batch effects, each row on its observed samples.

    The means are eliminated first, so that only a batches-by-batches system depends on a row's
    missing values. Returns the contrasts, their variances at unit noise, the residual sum of
    squares and its degrees of freedom.
    """
    observed, batches = ~np.isnan(y), np.eye(batches.max() + 1)[batches]
    observed, y = observed[: 1 if observed.all() else None].astype(float), np.nan_to_num(y)
    counts = np.stack([(observed * batch) @ conditions for batch in batches.T], axis=1)
    sizes = counts.sum(axis=1)
    fractions = counts / sizes.clip(1)[:, None]
    means = y @ conditions / sizes.clip(1)
    residuals = (y - means @ conditions.T) * observed
    gram = counts.sum(axis=2)[..., None] * np.eye(batches.shape[1]) - fractions @ counts.mT
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    is_estimable = eigenvalues > TOLERANCE
    inverse = np.where(is_estimable, 1 / eigenvalues.clip(TOLERANCE), 0)
    projections = np.vecmat(residuals @ batches, eigenvectors)
    imbalance = eigenvectors.mT @ fractions @ contrasts.T
    estimate = means @ contrasts.T - np.vecmat(projections * inverse, imbalance)
    variance = (1 / sizes.clip(1)) @ contrasts.T**2 + np.vecmat(inverse, imbalance**2)
    aliasing = (sizes == 0) @ contrasts.T**2 + np.vecmat(~is_estimable, imbalance**2)
    rss = (residuals**2).sum(axis=1) - (projections**2 * inverse).sum(axis=1)
    dof = sizes.sum(axis=1) - (sizes > 0).sum(axis=1) - is_estimable.sum(axis=1)
    estimate = np.where(aliasing > TOLERANCE, np.nan, estimate)
    return estimate, np.broadcast_to(variance, estimate.shape), rss.clip(0), np.resize(dof, len(y))


def _fit_variance_prior(
    rss: np.ndarray, dof: np.ndarray, covariate: pd.Series
) -> tuple[np.ndarray, float]:
    """Fit the prior's variances and degrees of freedom by the moments of the log variances.

    The prior variance is a natural cubic spline in ``covariate``, with limma's number of knots.
    """
    usable = (dof > 0) & (rss > TOLERANCE**2)
    if not usable.any():
        log.warning("Without replicates that differ, nothing is tested: rows are ranked by effect.")
        return np.full(len(rss), np.nan), 1
    half_dof = dof[usable] / 2
    log_variance = np.log(rss[usable] / 2) - special.digamma(half_dof)
    knot_count = 1 + np.searchsorted([3, 6, 30], usable.sum(), side="right")
    knots = np.unique(np.quantile(covariate[usable], np.linspace(0, 1, knot_count)))
    basis = np.ones((len(rss), 1))
    if len(knots) > 1:
        spline = interpolate.CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
        basis = spline(covariate.clip(knots[0], knots[-1]))
    trend = basis @ np.linalg.lstsq(basis[usable], log_variance)[0]
    residual_dof = max(usable.sum() - len(knots), 1)
    excess = np.sum((log_variance - trend[usable]) ** 2) / residual_dof
    excess -= special.polygamma(1, half_dof).mean()
    half_prior = half_dof.sum()  # The prior has no more degrees of freedom than all rows together.
    if excess > special.polygamma(1, half_prior):
        half_prior = optimize.brentq(lambda x: special.polygamma(1, x) - excess, 1e-6, half_prior)
    return np.exp(trend + special.digamma(half_prior)) / half_prior, 2 * half_prior
