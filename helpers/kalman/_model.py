"""Fit the model to an experiment, and read edges and forecasts from it."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from helpers import edges
from helpers._core import limits
from helpers._core.decoys import plan_decoys
from helpers._core.fdr import check_fdr
from helpers.errors import InputError, TooManyPairsError, format_truncated_list
from helpers.expression import Expression
from helpers.kalman import _calibration
from helpers.kalman._arrays import build_time_series_arrays
from helpers.kalman._candidates import Candidates
from helpers.kalman._dynamics import fit_time_scale
from helpers.kalman._fitting import CHAIN_COUNT, sample_posterior
from helpers.kalman._forecasting import simulate_paths
from helpers.kalman._sampler import GibbsSampler, PosteriorSample
from helpers.kalman._transform import invert_yeo_johnson

IDEAS = ("measurement error", "inputs", "disturbance", "protein", "saturation", "hubs", "transform")
MAX_PAIRS = 4_000_000
MAX_REGULATORS = 1_000
MAX_HORIZON = 10  # In durations of the longest series.
PATH_COUNT = 1_000
DECOY_BUDGET, MAX_SET_COUNT = 100, 4  # With few regulators, each gets several decoys.

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted state-space model. Its tables are regulators by targets.

    Attributes
    ----------
    share : pandas.DataFrame
        The posterior inclusion probability of each edge.
    weights : pandas.DataFrame
        The posterior mean weight of each edge, in standard deviations of the target.
    ceiling : float
        The maximum calibrated probability that the design allows.
    probability : pandas.DataFrame
        The calibrated probability that each edge is true: a logistic function of ``share``, the
        edge's t statistic, its regulator's out-degree and its target's in-degree.
    decoy_scores : numpy.ndarray
        The same for the edges of the decoy regulators, as (decoy sets, pairs). It has no rows if
        the design allows no valid null.
    agreement : float
        The Jaccard index of the edges that each of the two chains would call alone at a false
        discovery rate of 0.1; 1 if neither calls any. Averaged chains agree better than that.
    """

    share: pd.DataFrame
    weights: pd.DataFrame
    ceiling: float
    probability: pd.DataFrame
    decoy_scores: np.ndarray
    agreement: float
    _candidates: Candidates
    _samples: list[PosteriorSample]

    def edges(self, *, all_pairs: bool = False, fdr: float = 0.1) -> pd.DataFrame:
        r"""List the edges that pass a false discovery rate, best first.

        The rate of the best :math:`n` edges is the larger of two estimates. One is the mean of
        :math:`1 - p_i` over their calibrated probabilities. The other counts the :math:`D` edges
        from :math:`K` sets of decoys that score as high, and is made monotone.

        .. math:: \max\Big(\frac1n \sum_{i \le n} (1 - p_i),\ \frac{D / K + 1 / \sqrt K}{n}\Big)

        Parameters
        ----------
        all_pairs : bool
            List every pair, whatever its false discovery rate.
        fdr : float
            The cut-off, between 0 and 1.

        Returns
        -------
        pandas.DataFrame
            ``regulator``, ``target``, ``score`` (the calibrated probability), ``sign``, ``fdr``
            and ``weight``. Where the design allows no valid null, every ``fdr`` is 1.
        """
        check_fdr(fdr)
        if len(self.decoy_scores) and self.ceiling < 1 - fdr:
            log.warning(
                f"This design is too small to support any edge at a false discovery rate of "
                f"{fdr:.0%}: the maximum probability of an edge is {self.ceiling:.0%}. "
                "More series or times, or fewer regulators, would raise it."
            )
        table = edges.from_matrix(self.probability, self.weights, weight=self.weights)
        q_values = _calibration.estimate_combined_fdr(table["score"].to_numpy(), self.decoy_scores)
        table.insert(4, "fdr", q_values)
        return table if all_pairs else table[table["fdr"] <= fdr]

    def forecast(
        self,
        times: ArrayLike,
        series: str | None = None,
        *,
        level: float = 0.9,
        random_state: int = 0,
    ) -> pd.DataFrame:
        """Forecast one series by simulating networks from the posterior.

        Parameters
        ----------
        times : array_like
            Times after the last of the series, in the units of the sample sheet. The treatment
            stays as it was in the last step.
        series : str, optional
            The series to extend. Required if there are several.
        level : float
            The coverage of the prediction interval, which is for one new measurement.
        random_state : int
            The seed.

        Returns
        -------
        pandas.DataFrame
            ``gene``, ``time``, and ``mean``, ``lower`` and ``upper`` in log2 units. Genes that
            were left out of the fit have no rows.
        """
        arrays = self._candidates.arrays
        names = arrays.end_times.index
        if series is None and len(names) == 1:
            series = names[0]
        if series not in names:
            raise InputError(f"Name the series to forecast: one of {format_truncated_list(names)}.")
        if not 0 < level < 1:
            raise InputError(f"The interval's level must lie between 0 and 1, not {level}.")
        times, end = np.unique(np.asarray(times, dtype=float)), arrays.end_times[series]
        max_time = end + MAX_HORIZON * arrays.time_unit * arrays.steps.sum(axis=0).max()
        if not (len(times) and end < times[0] and times[-1] <= max_time):
            raise InputError(
                f"Forecasts are for times after the series' last, {end:g}, up to {max_time:g}."
            )
        steps, index = np.diff(times, prepend=end) / arrays.time_unit, names.get_loc(series)
        rng, path_count = np.random.default_rng(random_state), -(-PATH_COUNT // len(self._samples))
        paths = [
            simulate_paths(sample, self._candidates, index, steps, path_count, rng)
            for sample in self._samples
        ]
        z_scores = invert_yeo_johnson(
            arrays.location + arrays.scale * np.concatenate(paths, axis=1), arrays.power
        )
        values = (arrays.gene_mean + arrays.gene_sd * z_scores).T
        lower, upper = np.quantile(values, [(1 - level) / 2, (1 + level) / 2], axis=1)
        columns = {"mean": values.mean(1).ravel(), "lower": lower.ravel(), "upper": upper.ravel()}
        rows = pd.MultiIndex.from_product([arrays.genes, times], names=["gene", "time"])
        return pd.DataFrame(columns, rows).reset_index()


def fit(
    expression: Expression,
    regulators: Iterable[str] | None = None,
    *,
    without: Collection[str] = (),
    max_restarts: int | None = None,
    random_state: int = 0,
) -> Model:
    r"""Fit the sparse state-space model, with decoy regulators, by Markov chain Monte Carlo.

    The latent state :math:`z_i` of each gene relaxes at rate :math:`a_i` towards a drive. The drive
    sums saturating responses :math:`s` to proteins :math:`p_j`, inputs :math:`u_k` and a slow
    disturbance :math:`h_i`. The weights :math:`F` and :math:`G` have spike-and-slab priors.

    .. math::

        \dot z_i &= a_i (d_i - z_i) + \text{noise} \\
        d_i &= b_i + \sum_j F_{ji} s_{ji}(p_j) + \sum_k G_{ki} u_k + h_i

    Parameters
    ----------
    expression : Expression
        Time courses. Samples without a time are ignored.
    regulators : iterable of str, optional
        The genes that may regulate. By default all.
    without : str or collection of str
        Components of the model to disable, from ``IDEAS``. The probabilities are calibrated only
        for the full model.
    max_restarts : int, optional
        The budget of each of the two chains, in restarts of seven iterations. From the sixth on,
        sampling ends when ``Model.agreement`` reaches 0.85. The default falls from 48 for a small
        problem to 1 for a large one.
    random_state : int
        The seed. Results do not depend on the number of cores.

    Returns
    -------
    Model
        Edge probabilities, with methods for the edge table and for forecasts.
    """
    without = [without] if isinstance(without, str) else without
    if unknown := sorted(set(without) - set(IDEAS)):
        raise InputError(
            f"The model has no {format_truncated_list(unknown)}. It has {', '.join(IDEAS)}."
        )
    if max_restarts is not None and max_restarts < 1:
        raise InputError(f"max_restarts must be at least 1, not {max_restarts}.")
    names = expression.known(regulators)
    limits.check_pair_count(len(names), len(expression.genes), MAX_PAIRS, "kalman can fit")
    if len(names) > MAX_REGULATORS:
        raise TooManyPairsError(
            f"{len(names):,} regulators exceed the limit of {MAX_REGULATORS:,} that kalman "
            "can fit. List the transcription factors as regulators."
        )
    arrays = build_time_series_arrays(expression, transform="transform" not in without)
    indices = np.flatnonzero(arrays.genes.isin(names))
    if not len(indices):
        raise InputError("No regulator both varies and is measured at four times or more.")
    if len(unusable := expression.genes.difference(arrays.genes)):
        log.warning(
            f"Constant or seldom measured, so given no edges: {format_truncated_list(unusable)}."
        )
    timed = expression.select(arrays.genes).where(expression.samples["time"].notna())
    set_count = int(np.clip(DECOY_BUDGET // len(indices), 1, MAX_SET_COUNT))
    with threadpool_limits(1):  # The matrices are too small to gain from BLAS threads.
        decoys, arrays = plan_decoys(timed.average_replicates(), set_count), fit_time_scale(arrays)
        chains = [
            GibbsSampler(Candidates(arrays, indices, decoys, without), rng)
            for rng in np.random.default_rng(random_state).spawn(CHAIN_COUNT)
        ]
        statistics, samples, agreement = sample_posterior(chains, max_restarts)
    _calibration.penalize_reciprocal_edges(statistics, indices)
    inclusion, weights = statistics[:2, :, 0]
    ceiling = _calibration.compute_max_probability(int((arrays.steps > 0).sum()), len(indices))
    probability = _calibration.calibrate_inclusion(statistics, ceiling)

    def label_matrix(values: np.ndarray) -> pd.DataFrame:
        table = pd.DataFrame(values.T, arrays.genes[indices], arrays.genes)
        return table.reindex(index=names, columns=expression.genes, fill_value=0.0)

    return Model(
        share=label_matrix(np.minimum(inclusion, 1)),
        weights=label_matrix(weights),
        ceiling=ceiling,
        probability=label_matrix(probability[0].reshape(weights.shape)),
        decoy_scores=probability[1:],
        agreement=agreement,
        _candidates=chains[0].candidates,
        _samples=samples,
    )


def infer(
    expression: Expression,
    regulators: Iterable[str] | None = None,
    *,
    all_pairs: bool = False,
    fdr: float = 0.1,
    random_state: int = 0,
) -> pd.DataFrame:
    """Infer signed edges from time courses: :func:`fit`, then :meth:`Model.edges`.

    Parameters
    ----------
    expression : Expression
        Time courses.
    regulators : iterable of str, optional
        The genes that may regulate. By default all.
    all_pairs : bool
        List every pair, whatever its false discovery rate.
    fdr : float
        The false discovery rate, between 0 and 1.
    random_state : int
        The seed.

    Returns
    -------
    pandas.DataFrame
        ``regulator``, ``target``, ``score``, ``sign``, ``fdr`` and ``weight``, best first.
    """
    check_fdr(fdr)
    model = fit(expression, regulators, random_state=random_state)
    return model.edges(all_pairs=all_pairs, fdr=fdr)
