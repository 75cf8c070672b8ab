"""Rank regulators by the response of their known targets."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from helpers._core.contrasts import build_contrasts
from helpers._core.correlation import normalize_rows
from helpers._core.linear_model import compute_moderated_f, summarize_tests
from helpers._core.priors import build_prior_matrix
from helpers.differential import Responses
from helpers.errors import InputError
from helpers.expression import Expression

MIN_TARGET_COUNT = 5
MIN_SIMILARITY = 0.5
MAX_COLLINEARITY = 0.9


def rank_regulators(expression: Expression, prior: pd.DataFrame) -> Responses:
    r"""Infer which regulators change their activity, from the responses of their known targets.

    For each regulator and comparison, the genes' log2 fold changes :math:`y_g` are regressed on
    :math:`x_g`, which is 1 for a target (-1 for a repressed one) and 0 for any other gene:

    .. math:: y_g = \alpha + \beta x_g + \gamma \log \max(n_g, 1) + \varepsilon_g

    The number :math:`n_g` of the gene's regulators adjusts for promoters that bind everything.
    The *t* statistic of :math:`\beta` over genes is no valid test, because genes are correlated.
    So :math:`\beta` is also fitted to each sample, and these activities are tested across
    replicates as :func:`helpers.differential.find_responses` tests a gene. The score adds both
    variances, and is large only if both statistics are:

    .. math:: 1 / z^2 = 1 / t_\text{genes}^2 + 1 / t_\text{samples}^2

    Parameters
    ----------
    expression : Expression
        A whole transcriptome, not only the responsive genes. Comparisons are those of
        :func:`helpers.differential.find_responses`.
    prior : DataFrame
        Known edges: ``regulator``, ``target`` and optionally ``sign``. Ids are matched regardless
        of case and transcript suffix. An unsigned edge takes its regulator's majority sign. A
        regulator needs five measured targets, but need not be measured itself.

    Returns
    -------
    Responses
        ``changes`` holds the signed :math:`z`, and ``profiles`` each sample's :math:`\beta`, in
        log2 units and centred over the samples. The table has these columns:

        ``regulator``, ``score``
            The score is the largest absolute :math:`z` over the comparisons. Without replicates,
            :math:`z` is the *t* over genes, and ``p`` and ``fdr`` are 1.
        ``p``, ``fdr``
            ``p`` is that of the test across samples, or that of the score (with Bonferroni's
            correction for the comparisons) if larger. So a call needs an effect that is both
            reproducible and large. ``fdr`` is Benjamini and Hochberg's.
        ``direction``, ``series``, ``peak_time``
            Those of the score. With an unsigned prior, ``up`` says that the targets rise;
            with a signed one, that the regulator's activity does.
        ``onset``
            The first time at which the activity differs, in the test across samples.
        ``target_count``, ``own_log2_fold_change``
            The number of measured targets, and the largest change of the regulator's own mRNA.
        ``similar``
            Regulators that it cannot be told from: their :math:`x` correlate with its own at 0.5
            or more, in absolute value.
    """
    expression, contrasts = build_contrasts(expression)
    values, samples = expression.values, expression.samples
    _, gene_changes, _ = compute_moderated_f(values, samples, contrasts)
    is_edge, signs = build_prior_matrix(prior, expression.genes)
    target_count = is_edge.sum(axis=1)
    if not (kept := target_count.between(MIN_TARGET_COUNT, len(values) - 3).to_numpy()).any():
        raise InputError(
            f"No regulator of the prior has {MIN_TARGET_COUNT} measured targets and 3 other genes "
            "to compare them with. Give the whole transcriptome, or a larger prior."
        )
    regulators = is_edge.index[kept]
    indicators = ((signs | 1) * is_edge.to_numpy())[kept].astype(float)  # The sign 0 becomes 1.
    indicators -= indicators.mean(axis=1, keepdims=True)
    gram = indicators @ indicators.T
    sum_squares = gram.diagonal()[:, None]
    is_similar = gram**2 >= MIN_SIMILARITY**2 * sum_squares * sum_squares.T
    np.fill_diagonal(is_similar, False)
    covariate = normalize_rows(np.log(is_edge.to_numpy().sum(axis=0).clip(1))[None])
    overlap = indicators @ covariate.T
    overlap[overlap**2 > MAX_COLLINEARITY * sum_squares] = 0
    sum_squares = sum_squares - overlap**2

    # An imputed value must add no difference between conditions, nor remove one.
    y = np.where(values.isna(), values.T.groupby(samples["condition"]).transform("mean").T, values)
    y = np.nan_to_num(np.hstack([y - values.mean(axis=1).to_numpy()[:, None], gene_changes]))
    y -= y.mean(axis=0)
    slopes = (indicators @ y - overlap * (covariate @ y)) / sum_squares
    rss = (y**2).sum(axis=0) - (overlap != 0) * (covariate @ y) ** 2 - slopes**2 * sum_squares
    t = (slopes * np.sqrt(sum_squares * (len(y) - 3) / rss.clip(1e-12)))[:, len(samples) :]

    activities = pd.DataFrame(slopes[:, : len(samples)], regulators, samples.index)
    tests, _, sample_t = compute_moderated_f(activities * np.sqrt(sum_squares), samples, contrasts)
    sample_t[tests["p"].isna().to_numpy()] = np.inf
    changes = pd.DataFrame(t / np.hypot(1, t / sample_t.clip(1e-9)), regulators, contrasts.index)
    tests["F"] = changes.abs().max(axis=1)
    tests["p"] = np.maximum(tests["p"], (2 * len(contrasts) * special.ndtr(-tests["F"])).clip(0, 1))
    table = summarize_tests(tests, changes).drop(columns="peak").rename(columns={"F": "score"})
    mrna = gene_changes.reindex(regulators).T
    table["target_count"] = target_count
    table["own_log2_fold_change"] = mrna.max().where(mrna.max() >= -mrna.min(), mrna.min())
    table["similar"] = pd.Series([",".join(regulators[row]) for row in is_similar], regulators)
    controls = {series: control or None for (series, _), control in contrasts["control"].items()}
    profiles = replace(expression, values=activities, scale="log2")
    return Responses(table.reset_index(names="regulator"), changes, profiles, controls)
