"""The state-space model of Krouk et al. (2010), its hyperparameters and its input format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from helpers.errors import InputError, format_truncated_list
from helpers.expression import Expression

OPTIMISERS = ("gradient", "lars", "elastic net")


@dataclass(frozen=True)
class Settings:
    """Hyperparameters of :func:`fit`. The defaults are those of the paper's final network.

    Attributes
    ----------
    optimiser : {"gradient", "lars", "elastic net"}
        The weight update. "gradient" is steepest descent, as in the authors' program.
    gamma : float
        γ, the weight of the dynamics relative to the observations in the state update. At 0 the
        latent states equal the observations.
    tau : float or None
        τ, the kinetic time constant in the data's time unit; ``None`` for Brownian dynamics.
    penalty : float
        λ, the L1 coefficient. The elastic net uses it as the L2 coefficient too.
    steps : int
        The maximum number of descent steps in each state update and each gradient weight update.
    rounds : int
        The number of epochs. An epoch is one state update followed by one weight update.
    """

    optimiser: Literal["gradient", "lars", "elastic net"] = "gradient"
    gamma: float = 1.0
    tau: float | None = 3.0
    penalty: float = 1e-4
    steps: int = 100
    rounds: int = 100

    def __post_init__(self) -> None:
        if self.optimiser not in OPTIMISERS:
            raise InputError(f"optimiser must be one of {OPTIMISERS}, not {self.optimiser!r}.")
        if not (self.gamma >= 0 and self.penalty > 0 and (self.tau is None or self.tau > 0)):
            raise InputError(f"tau and penalty must be positive, and gamma non-negative: {self}.")
        if min(self.steps, self.rounds) < 1:
            raise InputError(f"steps and rounds must be at least 1: {self}.")


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted linear model of the dynamics.

    Attributes
    ----------
    weights : DataFrame, regulators by targets
        The influence matrix F, transposed.
    offsets : Series, by target
        The intercepts b.
    tau : float or None
        The kinetic time constant τ; ``None`` for Brownian dynamics.
    error : float
        The mean squared one-step residual on the training observations, over all sequences.
    """

    weights: pd.DataFrame
    offsets: pd.Series
    tau: float | None
    error: float

    def predict(self, states: pd.DataFrame, step: float) -> pd.DataFrame:
        r"""Advance states by one step of Euler's method.

        .. math:: z(t + \Delta t) = z + \frac{\Delta t}{\tau} (F z + b - z)

        Brownian dynamics give z + F z + b, whatever the step length.

        Parameters
        ----------
        states : DataFrame, states by genes
            Log2 expression at time t.
        step : float
            Δt, in the unit of ``tau``.

        Returns
        -------
        DataFrame, states by genes
            Log2 expression at time t + Δt.
        """
        carry, rate = compute_euler_coefficients(np.array(step), self.tau)
        drive = states[self.weights.index] @ self.weights + self.offsets
        return states[self.weights.columns] * float(carry) + drive * float(rate)

    def simulate(
        self, start: pd.Series, times: Sequence[float], held: Mapping[str, float] | None = None
    ) -> pd.DataFrame:
        """Iterate :meth:`predict` from an initial state.

        Parameters
        ----------
        start : Series, by gene
            Log2 expression at ``times[0]``.
        times : sequence of float
            Increasing times, in the unit of ``tau``.
        held : mapping of gene to float, optional
            Genes clamped at fixed log2 values, as in an over-expression line.

        Returns
        -------
        DataFrame, times by genes
            The trajectory.
        """
        held = dict(held or {})
        if unknown := sorted(held.keys() - set(self.offsets.index)):
            raise InputError(f"held has genes not in the model: {format_truncated_list(unknown)}.")
        states = [start[self.offsets.index].to_frame().T.assign(**held)]
        for step in np.diff(times):
            states.append(self.predict(states[-1], step).assign(**held))
        return pd.concat(states).set_axis(pd.Index(times, name="time"))


def sequences(expression: Expression) -> pd.DataFrame:
    """Arrange the replicates of each series into training sequences.

    Two replicates A and B give AAA…, ABA…, BAB… and BBB…, so that either can follow either. With
    more, each gives one sequence alone and one alternating with the next.

    Parameters
    ----------
    expression : Expression
        One or more time courses. A missing value is imputed by the mean of its replicates, else by
        interpolation in time, else by the gene's mean.

    Returns
    -------
    DataFrame, (sequence, time) by genes
        Log2 expression.
    """
    times = expression.column("time").dropna()
    values, sequences_by_label = expression.values[times.index].T, {}
    for name, rows in values.groupby(expression.samples["series"]):
        observed = rows.set_axis(times[rows.index])
        if (missing := observed.isna().to_numpy()).any():
            means = observed.groupby("time").mean().interpolate("index", limit_direction="both")
            means = means.fillna(values.mean()).fillna(0)
            observed = observed.mask(missing, means.loc[observed.index].to_numpy())
        _, offsets, counts = np.unique(observed.index, return_index=True, return_counts=True)
        for first in range(counts.max()):
            for second in sorted({first, (first + 1) % int(counts.max())}):
                indices = offsets + np.resize([first, second], len(counts)) % counts
                sequences_by_label[f"{name} {first + 1}-{second + 1}"] = observed.iloc[indices]
    return pd.concat(sequences_by_label, names=["sequence", "time"])


def step_lengths(sequences: pd.DataFrame) -> np.ndarray:
    """Return each row's time since the previous row; NaN at the start of a sequence."""
    return sequences.index.to_frame(index=False).groupby("sequence")["time"].diff().to_numpy()


def compute_euler_coefficients(lengths: np.ndarray, tau: float | None) -> tuple[np.ndarray, ...]:
    """Return the coefficients of z and of F z + b for steps of these ``lengths``."""
    if tau is None:
        return np.ones_like(lengths), np.ones_like(lengths)
    return 1 - lengths / tau, lengths / tau
