"""A nonlinear gene network with mRNA, protein and noise, in an experiment of any design."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import expit

from helpers.errors import InputError
from helpers.evaluate import label_pairs
from helpers.expression import Expression

type Edges = dict[str, np.ndarray]  # Each array has one value per edge.

EULER_STEP = 0.05  # Hours; a tenth of the shortest half-life.
BURN_IN_HOURS = 24.0
LEAK = 0.05  # Transcription from an inactive promoter, as a fraction of the maximum.


def network_experiment(
    genes: int = 30,
    times: ArrayLike = tuple(range(13)),
    *,
    series: int = 6,
    replicates: int = 1,
    regulators: int | None = None,
    edges_per_gene: float = 2.0,
    hubs: float = 1.0,
    perturbed: float = 0.3,
    treated_until: float = np.inf,
    noise: float = 0.2,
    intrinsic_noise: float = 0.05,
    random_state: int = 0,
) -> tuple[Expression, pd.DataFrame]:
    r"""Simulate log2 time courses of a random gene regulatory network.

    Each gene has an mRNA :math:`m` and a protein :math:`p`, with half-lives of 0.5 to 2 hours.
    Proteins bind promoters with Hill kinetics :math:`H`, and a treatment multiplies transcription
    by :math:`u`. Each series starts at steady state.

    .. math::

        \dot m_i &= a_i (u_i f_i - m_i) + \text{noise} \\
        \dot p_i &= b_i (m_i - p_i) \\
        f_i &= 0.05 + 0.95\, \sigma\Big(c_i + \sum_j w_{ji} H_{ji}(p_j)\Big)

    Parameters
    ----------
    genes : int
        The number of genes.
    times : array_like
        Sampling times in hours. The treatment starts at the first.
    series : int
        The number of series, each with its own treatment.
    replicates : int
        Samples per series and time. They differ by measurement noise alone.
    regulators : int, optional
        The number of genes, from the first, that may regulate. By default all.
    edges_per_gene : float
        The mean in-degree.
    hubs : float
        The regulator of rank ``k`` has an out-degree proportional to ``k ** -hubs``.
    perturbed : float
        The fraction of genes whose transcription a treatment changes, by up to four-fold.
    treated_until : float
        The time in hours at which the treatments end.
    noise : float
        The standard deviation of the measurement noise, in log2 units.
    intrinsic_noise : float
        The scale of the process noise on the mRNA, which propagates along edges.
    random_state : int
        The seed. It gives the same network and treatments for any design.

    Returns
    -------
    expression : Expression
        Log2 values, with ``series``, ``time``, ``replicate`` and ``treated`` in the sample sheet.
    gold : pandas.DataFrame
        Every ``regulator`` and ``target`` pair, with ``true`` and ``sign``.

    Examples
    --------
    >>> expression, gold = network_experiment(10, [0, 1, 2, 4], series=2, replicates=3)
    >>> expression, len(gold)
    (Expression(10 genes, 24 samples, 2 series, 4 times), 90)
    """
    hours = np.unique(np.asarray(times, dtype=float))
    regulators = genes if regulators is None else regulators
    if genes < 2 or not 1 <= regulators <= genes:
        raise InputError("A network needs 2 genes or more, of which 1 to all are regulators.")
    if min(series, replicates, len(hours)) < 1 or not np.isfinite(hours).all():
        raise InputError("An experiment needs a series, a replicate and finite times.")
    if min(noise, intrinsic_noise, edges_per_gene) < 0 or not 0 <= perturbed <= 1:
        raise InputError("Noise and edges cannot be negative, and 'perturbed' is from 0 to 1.")
    generators = np.random.default_rng(random_state).spawn(4)
    network_rng, treatment_rng, process_rng, measurement_rng = generators
    edges = _sample_edges((regulators, genes), round(edges_per_gene * genes), hubs, network_rng)
    bias = network_rng.normal(0, 0.5, genes)
    mrna_decay, protein_decay = np.log(2) / 2 ** network_rng.uniform(-1, 1, (2, genes))
    abundance = network_rng.uniform(7, 12, genes)
    selection, direction, size = treatment_rng.random((series, 3, genes)).swapaxes(0, 1)
    fold_change = 2 ** ((selection < perturbed) * np.sign(direction - 0.5) * (0.5 + 1.5 * size))

    # Euler steps of the chemical Langevin equation, for all series at once.
    mrna, protein = np.full((2, series, genes), 0.5)
    levels = []
    for start, end in pairwise([hours[0] - BURN_IN_HOURS, *hours]):
        step_count = int((end - start) / EULER_STEP) + 1
        grid, step = np.linspace(start, end, step_count, endpoint=False, retstep=True)
        for time in grid:
            transcription_rate = _compute_transcription(edges, bias, protein)
            if hours[0] <= time < treated_until:
                transcription_rate *= fold_change
            noise_sd = intrinsic_noise * np.sqrt(mrna_decay * (transcription_rate + mrna) * step)
            protein = protein + protein_decay * (mrna - protein) * step
            mrna = mrna + mrna_decay * (transcription_rate - mrna) * step
            mrna = np.maximum(mrna + noise_sd * process_rng.standard_normal(mrna.shape), LEAK / 10)
        levels.append(np.log2(mrna) + abundance)
    values = np.stack(levels, axis=1).reshape(-1, genes).repeat(replicates, axis=0)
    values += measurement_rng.normal(0, noise, values.shape)

    design = product(_make_names("s", series), hours, range(1, replicates + 1))
    metadata = pd.DataFrame(design, columns=["series", "time", "replicate"])
    metadata["treated"] = (metadata["time"] < treated_until).astype(int)
    metadata.index = metadata.apply("{series}_{time}h_rep{replicate}".format_map, axis=1)
    names = _make_names("G", genes)
    known = pd.DataFrame({side: names[edges[side]] for side in ("regulator", "target")})
    gold = label_pairs(known, names[:regulators], names)
    gold = gold.merge(known.assign(sign=np.sign(edges["strength"])), how="left").fillna({"sign": 0})
    expression = Expression(pd.DataFrame(values.T, names, metadata.index), metadata)
    return expression, gold.astype({"sign": int})


def _make_names(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}{number + 1:0{len(str(count))}}" for number in range(count)])


def _sample_edges(shape: tuple[int, int], count: int, hubs: float, rng: Generator) -> Edges:
    """Sample up to ``count`` edges among the pairs of ``shape``, which is (regulators, genes)."""
    regulator, target = np.nonzero(~np.eye(*shape, dtype=bool))
    weight = ((1.0 + rng.permutation(shape[0])) ** -hubs)[regulator]
    count = min(count, len(weight))
    indices = rng.choice(len(weight), count, replace=False, p=weight / weight.sum())
    edges: Edges = {"regulator": regulator[indices], "target": target[indices]}
    edges["strength"] = rng.choice([-1, 1], count, p=[0.4, 0.6]) * rng.uniform(2, 5, count)
    return edges | {"threshold": rng.uniform(0.2, 0.8, count), "hill": rng.uniform(1, 4, count)}


def _compute_transcription(edges: Edges, bias: np.ndarray, protein: np.ndarray) -> np.ndarray:
    """Compute the promoters' activities from ``protein``; both are series by genes."""
    occupancy = 1 / (1 + (edges["threshold"] / protein[:, edges["regulator"]]) ** edges["hill"])
    drive = np.tile(bias, (len(protein), 1))
    np.add.at(drive.T, edges["target"], (edges["strength"] * (occupancy - 0.5)).T)
    return LEAK + (1 - LEAK) * expit(drive)
