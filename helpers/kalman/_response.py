"""The effect of a regulator: its protein lags its mRNA, and the response to protein saturates."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

THRESHOLDS = np.array([-1.8, 0.0, 1.8])  # In standard deviations of the regulator.
PRIOR_MEDIANS = frozendict(lifetime=1.3, width=1.6)
PRIOR_LOG_SCALE, LINEAR_WIDTH = 0.7, 8.0
LOG_STEP = 0.5  # Of the finite differences. A Newton step is at most three times as long.


@dataclass(frozen=True)
class ResponseParameters:
    """The protein ``lifetime`` and the ``width`` of the tanh response, shared by all regulators.

    Only the parameters named in ``free`` are estimated.
    """

    lifetime: float
    width: float
    free: tuple[str, ...] = ()

    @classmethod
    def create(cls, without: Collection[str]) -> Self:
        """Create the initial parameters."""
        disabled = {"protein": ("lifetime", 1e-3), "saturation": ("width", LINEAR_WIDTH)}
        fixed = dict(disabled[name] for name in without if name in disabled)
        free = tuple(name for name in PRIOR_MEDIANS if name not in fixed)
        return cls(**PRIOR_MEDIANS | fixed, free=free)

    def optimize(self, compute_log_likelihood: Callable[[Self], float], step_size: float) -> Self:
        """Take a damped Newton step on the logarithm of each free parameter.

        The priors are Cauchy, whose heavy tails allow no delay and a linear response.
        """
        centre, updated = compute_log_likelihood(self), {}
        for name in self.free:
            values = getattr(self, name) * np.exp([-LOG_STEP, 0, LOG_STEP])
            low, high = (compute_log_likelihood(replace(self, **{name: v})) for v in values[::2])
            deviation = np.log(values / PRIOR_MEDIANS[name]) / PRIOR_LOG_SCALE
            scores = np.array([low, centre, high]) - np.log1p(deviation**2)
            step = (scores[2] - scores[0]) / 2 / max(-np.diff(scores, 2)[0], 1)
            updated[name] = values[1] * np.exp(step_size * LOG_STEP * np.clip(step, -3, 3))
        return replace(self, **updated)

    def advance_protein(
        self, protein: np.ndarray, mrna_start: np.ndarray, mrna_end: np.ndarray, step: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Compute the protein at the end of a step and its mean over it, for linear mRNA."""
        duration = np.maximum(step / self.lifetime, 1e-6)
        turnover = -np.expm1(-duration)
        end = protein + turnover * (mrna_start - protein)
        end += (1 - turnover / duration) * (mrna_end - mrna_start)
        return end, (mrna_start + mrna_end) / 2 - (end - protein) / duration

    def integrate_proteins(
        self, mrna: np.ndarray, steps: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Compute the proteins at the end of each series, and their means over each step."""
        protein, means = mrna[0], np.empty_like(mrna[1:])
        for t, step in enumerate(steps[1:, :, None]):
            protein, means[t] = self.advance_protein(protein, mrna[t], mrna[t + 1], step)
        return protein, means

    def compute_responses(self, protein: np.ndarray) -> np.ndarray:
        """Map proteins (..., regulators) to responses (..., thresholds * regulators)."""
        amplitude = 1.3 * self.width**0.7  # Responses of any width then have similar variance.
        curves = [np.tanh((protein - threshold) / self.width) for threshold in THRESHOLDS]
        return amplitude * np.concatenate(curves, axis=-1)
