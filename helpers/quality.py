"""Quality control of samples and genes, before any inference."""

import numpy as np
import pandas as pd
lazy from sklearn.decomposition import PCA
lazy from sklearn.metrics.pairwise import nan_euclidean_distances

from helpers.expression import Expression

OUTLIER_RATIO = 2


def principal_components(expression: Expression) -> tuple[pd.DataFrame, np.ndarray]:
    """Project the samples on their first two principal components.

    Parameters
    ----------
    expression : Expression
        Genes are centred but not scaled. A missing value is imputed with the gene's mean.

    Returns
    -------
    scores : DataFrame of shape (samples, 2)
        Columns ``PC1`` and ``PC2``, in log2 units. The first sample is on the negative side.
    explained_variance_ratio : ndarray of shape (2,)
        Each component's fraction of the total variance.
    """
    values = expression.values
    centred = values.sub(values.mean(axis=1), axis=0).fillna(0).to_numpy()
    # A constant gene changes no score, and gives a table of one gene its second component.
    pca = PCA(2, iterated_power=20, random_state=0)
    scores = pca.fit_transform(np.pad(centred.T, [(0, 0), (0, 1)]))
    scores *= np.where(scores[0] > 0, -1, 1)
    return pd.DataFrame(scores, values.columns, ["PC1", "PC2"]), pca.explained_variance_ratio_


def replicate_distances(expression: Expression) -> pd.DataFrame:
    """Compute each sample's distance from its nearest replicate, and flag outliers.

    Parameters
    ----------
    expression : Expression
        Replicates share ``series`` and ``time``. Samples without a replicate are omitted.

    Returns
    -------
    DataFrame indexed by sample
        ``distance`` is the root-mean-square log2 difference over the genes measured in both
        samples. ``odd`` is the outlier flag: true above twice the median distance. Of only two
        replicates, one outlier flags both.

    Examples
    --------
    >>> values = pd.DataFrame({"a": [1.0, 5.0], "b": [1.5, 4.5], "c": [4.5, 1.5]})
    >>> sample_metadata = pd.DataFrame({"time": 0}, index=values.columns)
    >>> replicate_distances(Expression(values, sample_metadata)).round(2).to_dict("list")
    {'distance': [0.5, 0.5, 3.0], 'odd': [False, False, True]}
    """
    distances = pd.Series(np.nan, expression.samples.index)
    conditions = expression.samples.reindex(columns=["series", "time"])
    for replicates in conditions.groupby(["series", "time"]).indices.values():
        rows = expression.values.to_numpy()[:, replicates].T
        if np.isnan(rows).any():
            pairwise = nan_euclidean_distances(rows)
        else:  # Every grn command comes here, and importing scikit-learn takes a second.
            pairwise = np.array([np.linalg.norm(rows - row, axis=1) for row in rows])
        np.fill_diagonal(pairwise, np.nan)
        distances.iloc[replicates] = np.fmin.reduce(pairwise) / np.sqrt(len(expression.genes))
    distances = distances.dropna()
    is_outlier = distances > OUTLIER_RATIO * distances.median()
    return pd.DataFrame({"distance": distances, "odd": is_outlier})


def responses(expression: Expression) -> pd.Series:
    r"""Compute the size of each gene's response: the range of its condition means, less noise.

    .. math:: \max(0,\ \max_k \bar y_k - \min_k \bar y_k - 2 s)

    Here :math:`s` is the standard deviation of replicates. Conditions of all series are compared,
    so a gene that a mutant lacks has a large response.

    Parameters
    ----------
    expression : Expression
        A condition is a combination of ``series``, ``time``, ``treated`` and ``group``. Where the
        first three define no two conditions, each sample is a condition of its own.

    Returns
    -------
    Series indexed by gene
        In log2 units.

    Examples
    --------
    >>> rows = {"up": [5, 5.5, 8, 8.5], "noisy": [3, 9, 4, 10], "flat": [5, 5, 5.1, 5.1]}
    >>> sample_metadata = pd.DataFrame({"time": [0, 0, 3, 3]})
    >>> responses(Expression(pd.DataFrame(rows).T, sample_metadata)).round(1).to_dict()
    {'flat': 0.1, 'noisy': 0.0, 'up': 2.3}
    """
    factors = expression.samples.reindex(columns=["series", "time", "treated", "group"])
    conditions = factors.groupby(list(factors), dropna=False).ngroup().to_numpy()
    if factors.drop(columns="group").nunique().max() < 2:
        conditions = np.arange(len(factors))
    replicates = expression.values.T.groupby(conditions)
    means, replicate_sd = replicates.mean(), np.sqrt(replicates.var().mean()).fillna(0)
    return (means.max() - means.min() - 2 * replicate_sd).clip(lower=0).fillna(0)
