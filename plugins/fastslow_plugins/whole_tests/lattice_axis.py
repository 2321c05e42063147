"""One axis of the factored integral's lattice, and the sharpening of likelihoods along it."""

import functools
import math

import attrs
import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.whole_tests.grid_integral import DEGREE, reach

#: How many points on each side sharpening uses.
REACH = 8
#: Sharpening fails where a log-likelihood changes by more than this in one step.
STEEPEST = 1.5
#: The powers of a variable that the information needs: on the likelihood, and on the density.
POWERS = [(k, j) for k in range(DEGREE + 1) for j in range(3)] + [(0, 3), (0, 4)]


@attrs.frozen(eq=False, slots=False)
class Axis:
    values: Floats
    step: float
    #: The variance that is added to the density, and taken from the likelihood.
    blur: float

    @classmethod
    def around(
        cls, variance: float, conditional: float, plain: float, finest: float, fineness: float
    ) -> Axis:
        """An axis for a variable with this variance, and this variance given the earlier ones.

        The `plain` step would resolve it without blur, and is used unless it is below the `finest`.
        """
        step = max(plain, finest) / fineness
        blur = 0.0 if plain >= finest else max(min(finest**2 - conditional, 1.5 * step**2), 0)
        count = math.ceil(reach(fineness) * math.sqrt(variance + blur) / step) + (2 if blur else 0)
        return cls(step * np.arange(-count, count + 1.0), step, blur)

    def sharpen(self, curves: Floats, back: bool = False) -> Floats:
        """The sharpened curves. `back` carries sums against sharpened curves to the plain ones."""
        if not self.blur:
            return curves
        matrix = self._sharpener.T if back else self._sharpener
        return (curves.reshape(-1, len(matrix)) @ matrix).reshape(curves.shape)

    @functools.cached_property
    def _sharpener(self) -> Floats:
        """The matrix that undoes a normal blur.

        It is exp(-blur/2 * second derivative) as a short series in second differences. Being short,
        it is local, so that a likelihood's peak does not ring into its tails.
        """
        points, blur = len(self.values), self.blur / self.step**2
        exponent = [blur / (k * k * math.comb(2 * k, k)) for k in range(1, REACH + 1)]
        series, power, kernel = [1.0], np.ones(1), np.ones(1)
        for n in range(1, REACH + 1):
            series.append(sum(k * exponent[k - 1] * series[n - k] for k in range(1, n + 1)) / n)
            power = np.convolve(power, [-1, 2, -1])
            kernel = np.concatenate([[0], kernel, [0]]) + series[n] * power
        matrix, columns = np.zeros((points, points)), np.arange(points)[:, None]
        rows = np.clip(columns + np.arange(-REACH, REACH + 1), 0, points - 1)
        np.add.at(matrix, (rows, columns), kernel)
        return matrix

    def strained(self, logliks: Floats, weights: Floats) -> int:
        """How many persons have their posterior far down a likelihood's flank: outliers."""
        if not self.blur:
            return 0
        mass = np.abs(weights[:, 1:-1])
        slopes = np.abs(np.einsum("nq,nq->n", logliks[:, 2:] - logliks[:, :-2], mass)) / 2
        return int((slopes > STEEPEST * np.einsum("nq->n", mass)).sum())

    @functools.cached_property
    def powers(self) -> Floats:
        """The powers of the values, which are counted in steps."""
        return np.vander(self.values / self.step, DEGREE + 3, increasing=True).T.copy()

    def powered(self, curves: Floats) -> Floats:
        """The sharpened curves times `POWERS`, in rows that `row_of` finds."""
        if not self.blur:
            return curves[:, None] * self.powers
        before, after = np.array(POWERS).T
        sharp = self.sharpen(curves[:, None] * self.powers[: DEGREE + 1])
        powered: Floats = sharp.take(before, axis=1) * self.powers[after]
        return powered

    def row_of(self, before: Ints, after: Ints) -> Ints:
        """Without blur it is all one whether a power is on the likelihood or on the density."""
        if not self.blur:
            return (before + after).clip(max=DEGREE + 2)
        return np.where(after < 3, 3 * np.minimum(before, DEGREE) + after, 3 * DEGREE + after)
