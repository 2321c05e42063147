"""The parameters of a normal population: the free entries of its covariance's Cholesky factor."""

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats

#: A standard deviation past this many units is as good as infinite.
WIDEST = 12.0
#: The last person parameter's least variance, given the others. It is as good as 0.
LEAST_VARIANCE = 1e-8


@attrs.frozen(eq=False)
class NormalPopulation:
    """The last entry matters only by its square, and that square is the parameter.

    One ability in place of two is then an ordinary bound, which Newton's method reaches in a step
    or two, and at which a correlation of 1 still has a standard error.
    """

    #: The entries that are estimated. The others are 0.
    free: Bools
    #: The person parameters whose standard deviation is set to 1, as discriminations absorb it.
    unit_scale: Bools

    @property
    def parameters(self) -> int:
        return int(self.free.sum() - self.unit_scale.sum())

    @property
    def bounds(self) -> Floats:
        bounds = np.outer([-1, 1], np.full(self.free.sum(), WIDEST))
        bounds[:, -1] = LEAST_VARIANCE, WIDEST**2
        return bounds

    def pack(self, cholesky: Floats) -> Floats:
        return np.append(cholesky[self.free][:-1], max(cholesky[-1, -1] ** 2, LEAST_VARIANCE))

    def cholesky(self, values: Floats) -> Floats:
        return self._scaled(values)[0]

    def slack(self, values: Floats) -> float:
        """The likelihood ignores the length of a row with a unit scale, so this pins it at 1."""
        return float(((self._scaled(values)[1] - 1) ** 2).sum() / 2)

    def gradient(self, values: Floats, by_cholesky: Floats, persons: int) -> Floats:
        """The derivatives of a log-likelihood, less each person's `slack`."""
        cholesky, lengths = self._scaled(values)
        along = (by_cholesky * cholesky).sum(axis=1, keepdims=True) * self.unit_scale[:, None]
        by_raw = (by_cholesky - along * cholesky) / lengths - persons * (lengths - 1) * cholesky
        gradient: Floats = by_raw[self.free]
        gradient[-1] /= 2 * np.sqrt(values[-1])
        return gradient

    def _scaled(self, values: Floats) -> tuple[Floats, Floats]:
        """The Cholesky factor, and what each row was divided by to give it a unit scale."""
        raw = np.zeros(self.free.shape)
        raw[self.free] = values
        raw[-1, -1] = np.sqrt(values[-1])
        lengths = np.where(self.unit_scale, np.sqrt((raw**2).sum(axis=1)), 1)[:, None]
        return raw / lengths, lengths


def summarise(cholesky: Floats) -> Floats:
    """Correlations, with standard deviations on the diagonal."""
    spreads = np.linalg.norm(cholesky, axis=1)
    directions = cholesky / np.maximum(spreads, 1e-300)[:, None]
    summary: Floats = np.clip(directions @ directions.T, -1, 1)
    np.fill_diagonal(summary, spreads)
    return summary
