"""The factored integral, for specs in which each choice depends on one person variable.

A person's likelihood is then f1(x) f2(y) f3(z), and its sum over a lattice against the normal
density is a few matrix products. That density turns into a ridge between the lattice's points as
a correlation nears 1. So the lattice blurs the density just enough to resolve it, and sharpens
the likelihood by the same amount, which leaves their integral as it was.
"""

import functools
import math
from typing import Any

import attrs
import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.whole_tests.grid_integral import (
    DEGREE,
    Posterior,
    feature_covariance,
    step_size,
)
from fastslow_plugins.whole_tests.lattice_axis import Axis

#: The finest step, in standard deviations of the narrowest likelihood. Blur does the rest.
FINEST_STEP = 0.55
MAX_POINTS = 1_200_000
SUMS_AT_ONCE = 80_000
#: Keeps products of tiny numbers away from underflow, which is slow.
LOG_TINY = -150.0


@attrs.frozen(eq=False, slots=False)
class Lattice:
    """A product grid with one factor of the likelihood on each axis."""

    axes: list[Axis]
    cholesky: Floats
    #: Each axis as a weighted sum of the person parameters.
    mixing: Floats

    @classmethod
    def around(
        cls,
        cholesky: Floats,
        mixing: Floats,
        information: Floats,
        fineness: float,
        caution: float,
    ) -> Lattice:
        """A lattice that resolves the posterior of a person with this much information.

        More `caution` gives the blurred axes shorter steps, and so less blur.
        """
        covariance = mixing @ cholesky @ cholesky.T @ mixing.T
        most = min(MAX_POINTS ** (1 / len(cholesky)), 600)
        axes = []
        for d in range(len(cholesky)):
            variance, shared = covariance[d, d], covariance[d, :d]
            explained = shared @ np.linalg.solve(covariance[:d, :d], shared)
            conditional = max(variance - explained, 1e-12)
            plain = step_size(conditional, information[d])
            finest = max(FINEST_STEP / math.sqrt(information[d]), 10 * math.sqrt(variance) / most)
            axes.append(Axis.around(variance, conditional, plain, finest / caution, fineness))
            covariance[d, d] += axes[-1].blur
        return cls(axes, cholesky, mixing)

    @functools.cached_property
    def precision(self) -> Floats:
        blur = np.diag([axis.blur for axis in self.axes])
        root = self.mixing @ self.cholesky
        return np.linalg.inv(root @ root.T + blur)

    @functools.cached_property
    def density(self) -> Floats:
        """The blurred density times the volume of a cell, with three axes."""
        # A sum of squares of triangular forms, so that only the last is as large as the lattice.
        root = np.linalg.inv(np.linalg.cholesky(np.linalg.inv(self.precision)))
        values = np.ix_(*(axis.values for axis in self.axes))
        exponent = np.zeros((1, 1, 1))
        for d, axis in enumerate(self.axes):
            z = sum(root[d, e] * math.sqrt(0.5) * values[e] for e in range(d + 1))
            exponent = exponent + math.log(axis.step * root[d, d] / math.sqrt(2 * math.pi)) - z**2
        density: Floats = np.exp(np.maximum(exponent, LOG_TINY, out=exponent), out=exponent)
        return density

    @functools.cached_property
    def points(self) -> list[Floats]:
        """For each factor, the values of all person parameters at its points."""
        unmixing = np.linalg.inv(self.mixing)
        return [np.outer(unmixing[:, d], axis.values) for d, axis in enumerate(self.axes)]

    @property
    def blurred(self) -> bool:
        return any(axis.blur for axis in self.axes)

    @property
    def width(self) -> int:
        """About how many numbers are held for each person."""
        return self.density[:, :, 0].size + 4 * len(self.axes[-1].values)

    def size(self, items: int) -> int:
        """A measure of memory, to compare with `LARGEST_GRID`."""
        lengths = [len(axis.values) for axis in self.axes]
        return math.prod(lengths) // 4 + sum(lengths) * items

    def integrate(self, logliks: list[Floats], counts: Floats, order: int) -> Posterior:
        """The persons' posteriors, with what derivatives up to this order need."""
        peaks = [np.ascontiguousarray(loglik.T).max(axis=0) for loglik in logliks]
        curves: list[Floats] = [
            loglik - peak[:, None] for loglik, peak in zip(logliks, peaks, strict=True)
        ]
        for curve in curves:
            np.exp(np.maximum(curve, LOG_TINY, out=curve), out=curve)
        sharp = [axis.sharpen(curve) for axis, curve in zip(self.axes, curves, strict=True)]
        persons, unused = len(counts), 3 - len(curves)
        first, second, third = [np.ones((persons, 1))] * unused + sharp
        density = self.density.reshape(-1, third.shape[1])

        over_third = (third @ density.T).reshape(persons, *self.density.shape[:2])
        rest_of_first = (over_third @ second[:, :, None])[:, :, 0]
        total = np.einsum("nq,nq->n", rest_of_first, first)
        # Sharpening can take an outlier below zero. It is then counted as strained.
        total = np.maximum(np.abs(total), 1e-300)
        loglik = np.log(total) + sum(peaks)
        if order == 0 and not self.blurred:
            return Posterior(loglik)

        rest_of_second = (first[:, None, :] @ over_third)[:, 0]
        # Reusing the block's one large array keeps the work within the cache.
        plane = over_third.reshape(-1, persons)
        columns = [np.ascontiguousarray(curve.T) for curve in (first / total[:, None], second)]
        np.multiply(columns[0][:, None], columns[1], out=plane.reshape(-1, *columns[1].shape))
        rests = [rest_of_first / total[:, None], rest_of_second / total[:, None], plane.T @ density]
        weights: list[Floats] = [
            curve * axis.sharpen(rest, back=True)
            for axis, curve, rest in zip(self.axes, curves, rests[unused:], strict=True)
        ]
        strained = sum(map(Axis.strained, self.axes, logliks, weights, strict=True))
        if order == 0:
            return Posterior(loglik, strained=strained)
        tally = plane @ (third * counts[:, None])
        if order == 1:
            return Posterior(loglik, weights, tally, strained)
        features = [axis.powers[1 : DEGREE + 1] for axis in self.axes]
        covariance = self._covariance(curves)
        for d, own in enumerate(map(feature_covariance, weights, features, strict=True)):
            covariance[:, d * DEGREE : (d + 1) * DEGREE, d * DEGREE : (d + 1) * DEGREE] = own
        return Posterior(loglik, weights, tally, strained, features, covariance)

    def _covariance(self, curves: list[Floats]) -> Floats:
        """Posterior covariances of each variable's powers, and of the products of two variables.

        Those between two powers of one variable are left to the caller.
        """
        persons, unused = len(curves[0]), 3 - len(curves)
        powered = list(map(Axis.powered, self.axes, curves, strict=True))
        first, second, third = powered + [np.ones((persons, 1, 1))] * unused
        density = self._density_by_first
        moments = np.empty((persons, first.shape[1], third.shape[1], second.shape[1]))
        step = max(1, SUMS_AT_ONCE // (first.shape[1] * density.shape[1]))
        for start in range(0, persons, step):
            rows = slice(start, start + step)
            sums = first[rows].reshape(-1, first.shape[2]) @ density
            sums = sums.reshape(len(first[rows]), -1, second.shape[2]) @ second[rows].mT.copy()
            sums = sums.reshape(len(sums), first.shape[1], third.shape[2], -1)
            moments[rows] = sums if unused else third[rows, None] @ sums
        rows_of: list[Any] = [*self._moment_rows, 0, 0]
        cells = np.ravel_multi_index((rows_of[0], rows_of[2], rows_of[1]), moments.shape[1:])
        products = moments.reshape(persons, -1).T[cells]
        products /= products[0, 0].copy()
        covariance: Floats = products[1:, 1:] - products[1:, :1] * products[:1, 1:]
        return np.ascontiguousarray(covariance.transpose(2, 0, 1))

    @functools.cached_property
    def _density_by_first(self) -> Floats:
        """The density with a row for each point of the first axis, and the second axis last."""
        sizes = [len(axis.values) for axis in self.axes] + [1, 1]
        return np.ascontiguousarray(self.density.reshape(sizes[:3]).mT).reshape(sizes[0], -1)

    @functools.cached_property
    def _moment_rows(self) -> list[Ints]:
        """For each axis, its row of `powered` in the product of each two of 1 and the variables."""
        unit = np.eye(len(self.axes), dtype=int)
        powers = [(0 * unit[0], 0 * unit[0])]
        powers += [(k * axis, 0 * axis) for axis in unit for k in range(1, DEGREE + 1)]
        powers += [(0 * unit[0], unit[d] + unit[e]) for d, e in np.argwhere(np.tri(len(unit)))]
        products = np.array(powers)[:, None] + np.array(powers)
        return [a.row_of(products[..., 0, d], products[..., 1, d]) for d, a in enumerate(self.axes)]

    def statistic_weights(self) -> Floats:
        """The log density's coefficient of each product of two variables, counted in steps."""
        steps = np.array([axis.step for axis in self.axes])
        halved = (1 - np.eye(len(steps)) / 2) * np.outer(steps, steps)
        weights: Floats = -(self.precision * halved)[np.tri(len(steps), dtype=bool)]
        return weights

    def statistics(self, tally: Floats) -> Floats:
        """The posterior totals of those products."""
        mass = tally.reshape(self.density.shape) * self.density
        for axis in self.axes:
            mass = mass.reshape(len(axis.values), -1).T @ axis.powers[:3].T
        mass, unit = mass.reshape([3] * len(self.axes)), np.eye(len(self.axes), dtype=int)
        return np.array([mass[tuple(unit[d] + unit[e])] for d, e in np.argwhere(np.tri(len(unit)))])

    @property
    def order_of_moments(self) -> int:
        """The order that `integrate` needs for `moments`. Only mixed axes need covariances."""
        return 1 if np.count_nonzero(self.mixing) == len(self.axes) else 2

    def moments(self, posterior: Posterior) -> Floats:
        """The person parameters' posterior means and variances."""
        means, variances = np.zeros((2, len(posterior.loglik), len(self.axes)))
        for weights, points in zip(posterior.weights, self.points, strict=True):
            means += weights @ points.T
            variances += weights @ points.T**2 - (weights @ points.T) ** 2
        steps = np.linalg.inv(self.mixing).T * [[axis.step] for axis in self.axes]
        if self.order_of_moments == 2:
            for d, e in np.argwhere(np.tri(len(self.axes), k=-1)):
                covariance = posterior.covariance[:, d * DEGREE, e * DEGREE]
                variances += 2 * np.outer(covariance, steps[d] * steps[e])
        return np.array([means, variances])

    def cholesky_gradient(self, statistics: Floats, persons: float) -> Floats:
        """The log-likelihood's derivatives by the Cholesky factor. The lattice stays put."""
        steps = np.array([axis.step for axis in self.axes])
        lower = np.zeros((len(steps), len(steps)))
        lower[np.tri(len(steps), dtype=bool)] = statistics
        squares = (lower + lower.T - np.diag(lower.diagonal())) * np.outer(steps, steps)
        by_covariance = self.precision @ squares @ self.precision - persons * self.precision
        gradient: Floats = self.mixing.T @ by_covariance @ self.mixing @ self.cholesky
        return gradient
