"""The factored integral, for specs in which each choice depends on one person variable.

A person's likelihood is then f1(x) f2(y) f3(z), and its sum over a lattice against the normal
density is a few matrix products. That density turns into a ridge between the lattice's points as
a correlation nears 1. So the lattice blurs the density just enough to resolve it, and sharpens
the likelihood by the same amount, which leaves their integral as it was.
"""

import math

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow_plugins.whole_tests.grid_integral import (
    DEGREE,
    Posterior,
    feature_covariance,
    reach,
    step_size,
)

#: The finest step, in standard deviations of the narrowest likelihood. Blur does the rest.
FINEST_STEP = 0.55
MAX_POINTS = 1_200_000
#: How many points on each side sharpening uses.
REACH = 8
#: Sharpening fails where a log-likelihood changes by more than this in one step.
STEEPEST = 1.5
#: Keeps products of tiny numbers away from underflow, which is slow.
LOG_TINY = -150.0


@attrs.frozen(eq=False)
class Axis:
    values: Floats
    step: float
    #: The variance that is added to the density, and taken from the likelihood.
    blur: float
    sharpener: Floats | None

    def sharpen(self, curves: Floats) -> Floats:
        return curves if self.sharpener is None else curves @ self.sharpener

    @property
    def powers(self) -> Floats:
        return (self.values / self.step) ** np.arange(DEGREE + 1)[:, None]


def _sharpener(points: int, blur: float) -> Floats:
    """The matrix that undoes a normal blur, whose variance is given in squared steps.

    It is exp(-blur/2 * second derivative) as a short series in second differences. Being short,
    it is local, so that a likelihood's peak does not ring into its tails.
    """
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


def _strained(logliks: Floats, weights: Floats) -> int:
    """How many persons have their posterior far down a likelihood's flank: outliers."""
    mass = np.abs(weights)
    slopes = np.abs((np.gradient(logliks, axis=1) * mass).sum(axis=1))
    return int((slopes > STEEPEST * mass.sum(axis=1)).sum())


def _axis(
    variance: float, conditional: float, plain: float, finest: float, fineness: float
) -> Axis:
    """An axis for a variable with this variance, and this variance given the earlier ones.

    The `plain` step would resolve it without blur, and is used unless it is below the `finest`.
    """
    step = max(plain, finest) / fineness
    blur = 0.0 if plain >= finest else max(min(finest**2 - conditional, 1.5 * step**2), 0)
    count = math.ceil(reach(fineness) * math.sqrt(variance + blur) / step) + (2 if blur else 0)
    values = step * np.arange(-count, count + 1.0)
    return Axis(values, step, blur, _sharpener(len(values), blur / step**2) if blur else None)


@attrs.frozen(eq=False)
class Lattice:
    """A product grid with one factor of the likelihood on each axis."""

    axes: list[Axis]
    cholesky: Floats
    #: Each axis as a weighted sum of the person parameters.
    mixing: Floats
    precision: Floats = attrs.field(init=False)
    #: The blurred density times the volume of a cell, with three axes.
    density: Floats = attrs.field(init=False)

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
            axes.append(_axis(variance, conditional, plain, finest / caution, fineness))
            covariance[d, d] += axes[-1].blur
        return cls(axes, cholesky, mixing)

    @precision.default
    def _precision(self) -> Floats:
        blur = np.diag([axis.blur for axis in self.axes])
        root = self.mixing @ self.cholesky
        return np.linalg.inv(root @ root.T + blur)

    @density.default
    def _density(self) -> Floats:
        # A sum of squares of triangular forms, so that only the last is as large as the lattice.
        root = np.linalg.inv(np.linalg.cholesky(np.linalg.inv(self.precision)))
        values = np.ix_(*(axis.values for axis in self.axes))
        exponent = np.zeros((1, 1, 1))
        for d, axis in enumerate(self.axes):
            z = sum(root[d, e] * math.sqrt(0.5) * values[e] for e in range(d + 1))
            exponent = exponent + math.log(axis.step * root[d, d] / math.sqrt(2 * math.pi)) - z**2
        density: Floats = np.exp(np.maximum(exponent, LOG_TINY, out=exponent), out=exponent)
        return density

    @property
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

    def integrate(self, logliks: list[Floats], counts: Floats, order: int) -> Posterior:
        """The persons' posteriors, with what derivatives up to this order need."""
        peaks = [loglik.max(axis=1, keepdims=True) for loglik in logliks]
        curves = [np.exp(np.maximum(x - p, LOG_TINY)) for x, p in zip(logliks, peaks, strict=True)]
        sharp = [axis.sharpen(curve) for axis, curve in zip(self.axes, curves, strict=True)]
        persons, unused = len(counts), 3 - len(curves)
        first, second, third = [np.ones((persons, 1))] * unused + sharp
        density = self.density.reshape(-1, third.shape[1])

        over_third = (third @ density.T).reshape(persons, *self.density.shape[:2])
        rest_of_first = (over_third @ second[:, :, None])[:, :, 0]
        total = np.einsum("nq,nq->n", rest_of_first, first)
        # Sharpening can take an outlier below zero. It is then counted as strained.
        total = np.maximum(np.abs(total), 1e-300)
        loglik = np.log(total) + np.hstack(peaks).sum(axis=1)
        if order == 0 and not self.blurred:
            return Posterior(loglik)

        plane = np.einsum("np,nq->npq", first, second).reshape(persons, -1)
        rests = [rest_of_first, (first[:, None, :] @ over_third)[:, 0], plane @ density][unused:]
        weights = [
            curve * axis.sharpen(rest) / total[:, None]
            for axis, curve, rest in zip(self.axes, curves, rests, strict=True)
        ]
        tally = plane.T @ (third * (counts / total)[:, None])
        strained = sum(
            _strained(own, mass)
            for axis, own, mass in zip(self.axes, logliks, weights, strict=True)
            if axis.blur
        )
        if order < 2:
            return Posterior(loglik, weights, tally, strained)
        features = [axis.powers[1:] for axis in self.axes]
        return Posterior(
            loglik, weights, tally, strained, features, self._covariances(curves, weights)
        )

    def _covariances(
        self, curves: list[Floats], weights: list[Floats]
    ) -> dict[tuple[int, int], Floats]:
        """The posterior covariances of the powers of each two person parameters."""
        persons, dimensions = len(curves[0]), len(curves)
        powered = [
            axis.sharpen(curve[:, None, :] * axis.powers)
            for axis, curve in zip(self.axes, curves, strict=True)
        ]
        first, second, third = [np.ones((persons, 1, 1))] * (3 - dimensions) + powered
        sums = third.reshape(-1, third.shape[2]) @ self.density.reshape(-1, third.shape[2]).T
        sums = sums.reshape(persons, -1, second.shape[2]) @ second.transpose(0, 2, 1)
        sums = first[:, None] @ sums.reshape(persons, DEGREE + 1, first.shape[2], -1)
        moments = np.moveaxis(sums, 1, 3).reshape(persons, *[DEGREE + 1] * dimensions)
        covariances = {}
        for d, axis in enumerate(self.axes):
            covariances[d, d] = feature_covariance(weights[d], axis.powers[1:])
            for e in range(d + 1, dimensions):
                pair = moments[:, *(slice(None) if k in (d, e) else 0 for k in range(dimensions))]
                pair = pair / pair[:, :1, :1]
                covariances[d, e] = pair[:, 1:, 1:] - pair[:, 1:, :1] * pair[:, :1, 1:]
        return covariances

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
        for (d, e), covariance in posterior.covariances.items():
            if d != e:
                variances += 2 * np.outer(covariance[:, 0, 0], steps[d] * steps[e])
        return np.array([means, variances])

    def cholesky_gradient(self, tally: Floats, slopes: object) -> Floats:
        """The log-likelihood's derivatives by the Cholesky factor. The lattice stays put."""
        mass = (tally.reshape(self.density.shape) * self.density).reshape(
            [len(axis.values) for axis in self.axes]
        )
        for axis in self.axes:
            mass = np.tensordot(mass, axis.values[:, None] ** np.arange(3), (0, 0))
        unit = np.eye(len(self.axes), dtype=int)
        squares = np.array([[mass[tuple(d + e)] for e in unit] for d in unit])
        by_covariance = self.precision @ squares @ self.precision - mass.flat[0] * self.precision
        gradient: Floats = self.mixing.T @ by_covariance @ self.mixing @ self.cholesky
        return gradient
