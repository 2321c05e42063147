"""The factored integral, for specs in which each choice depends on one person parameter.

A person's likelihood is then f1(x) f2(y) f3(z), and its sum over a lattice against the normal
density is a few matrix products. That density turns into a ridge between the lattice's points as
a correlation nears 1. So the lattice blurs the density just enough to resolve it, and sharpens
the likelihood by the same amount, which leaves their integral as it was.
"""

import functools
import math

import attrs
import numpy as np

import fastslow as fs
from fastslow_plugins.wholetests.grid import (
    DEGREE,
    PRIOR_STEP,
    Posterior,
    feature_covariance,
    reach,
    step_size,
)

#: The finest step, in standard deviations of the narrowest likelihood. Blur does the rest.
FINEST_STEP = 0.55
MAX_POINTS = 1_200_000
#: Keeps products of tiny numbers away from underflow, which is slow.
LOG_TINY = -150.0


@attrs.frozen(eq=False)
class Axis:
    values: fs.Floats
    step: float
    #: The variance that is added to the density, and taken from the likelihood.
    blur: float
    sharpener: fs.Floats | None

    def sharpen(self, curves: fs.Floats) -> fs.Floats:
        return curves if self.sharpener is None else curves @ self.sharpener

    @property
    def powers(self) -> fs.Floats:
        return (self.values / self.step) ** np.arange(DEGREE + 1)[:, None]


@functools.lru_cache(maxsize=64)
def _roughness(points: int) -> tuple[fs.Floats, fs.Floats]:
    """Eigenvalues and eigenvectors of -1/2 times the second derivative, by finite differences."""
    frequency = np.pi * np.arange(points) / points
    difference = 4 * np.sin(frequency / 2) ** 2
    # A short series stays local, so a likelihood's peak does not ring into its tails.
    values = np.sum([difference**k / (k * k * math.comb(2 * k, k)) for k in range(1, 8)], axis=0)
    cosines = np.cos(np.outer(np.arange(points) + 0.5, frequency))
    return values, cosines / np.linalg.norm(cosines, axis=0)


def _axis(
    variance: float, conditional: float, information: float, fineness: float, most: float
) -> Axis:
    """An axis for a parameter with this variance, and this variance given the earlier ones."""
    half_width = reach(fineness) * math.sqrt(variance)
    plain = step_size(conditional, information) / fineness
    step = max(plain, FINEST_STEP / math.sqrt(information) / fineness, 2 * half_width / most)
    # The least variance that this step resolves.
    resolved = conditional if step == plain else (step * fineness / PRIOR_STEP) ** 2 * 1.17
    blur = min(max(resolved - conditional, 0), 1.5 * step**2)
    count = math.ceil(reach(fineness) * math.sqrt(variance + blur) / step) + (2 if blur else 0)
    values = step * np.arange(-count, count + 1.0)
    if not blur:
        return Axis(values, step, 0, None)
    roughness, cosines = _roughness(len(values))
    return Axis(values, step, blur, (cosines * np.exp(roughness * blur / step**2)) @ cosines.T)


@attrs.frozen(eq=False)
class Lattice:
    """A product grid in the person parameters, with one factor of the likelihood on each axis."""

    axes: list[Axis]
    cholesky: fs.Floats
    precision: fs.Floats = attrs.field(init=False)
    #: The blurred density times the volume of a cell, with three axes.
    density: fs.Floats = attrs.field(init=False)

    @classmethod
    def around(cls, cholesky: fs.Floats, information: fs.Floats, fineness: float) -> "Lattice":
        """A lattice that resolves the posterior of a person with this much information."""
        covariance = cholesky @ cholesky.T
        most = min(MAX_POINTS ** (1 / len(cholesky)), 600) * fineness
        axes = []
        for d in range(len(cholesky)):
            shared = covariance[d, :d]
            explained = shared @ np.linalg.solve(covariance[:d, :d], shared)
            conditional = max(covariance[d, d] - explained, 1e-12)
            axes.append(_axis(covariance[d, d], conditional, information[d], fineness, most))
            covariance[d, d] += axes[-1].blur
        return cls(axes, cholesky)

    @precision.default
    def _precision(self) -> fs.Floats:
        blur = np.diag([axis.blur for axis in self.axes])
        return np.linalg.inv(self.cholesky @ self.cholesky.T + blur)

    @density.default
    def _density(self) -> fs.Floats:
        # A sum of squares of triangular forms, so that only the last is as large as the lattice.
        root = np.linalg.inv(np.linalg.cholesky(np.linalg.inv(self.precision)))
        values = np.ix_(*(axis.values for axis in self.axes))
        exponent = np.zeros((1, 1, 1))
        for d, axis in enumerate(self.axes):
            z = sum(root[d, e] * math.sqrt(0.5) * values[e] for e in range(d + 1))
            exponent = exponent + math.log(axis.step * root[d, d] / math.sqrt(2 * math.pi)) - z**2
        density: fs.Floats = np.exp(np.maximum(exponent, LOG_TINY, out=exponent), out=exponent)
        return density

    @property
    def points(self) -> list[fs.Floats]:
        """For each factor, the values of all person parameters at its points."""
        unit = np.eye(len(self.axes))
        return [np.outer(unit[d], axis.values) for d, axis in enumerate(self.axes)]

    @property
    def width(self) -> int:
        """About how many numbers are held for each person."""
        return self.density[:, :, 0].size + 4 * len(self.axes[-1].values)

    def integrate(self, logliks: list[fs.Floats], counts: fs.Floats, order: int) -> Posterior:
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
        # Sharpening can take a wild outlier below zero; the check on a finer lattice shows it.
        total = np.maximum(np.abs(total), 1e-300)
        loglik = np.log(total) + np.hstack(peaks).sum(axis=1)
        if order == 0:
            return Posterior(loglik)

        plane = np.einsum("np,nq->npq", first, second).reshape(persons, -1)
        rests = [rest_of_first, (first[:, None, :] @ over_third)[:, 0], plane @ density][unused:]
        weights = [
            curve * axis.sharpen(rest) / total[:, None]
            for axis, curve, rest in zip(self.axes, curves, rests, strict=True)
        ]
        tally = plane.T @ (third * (counts / total)[:, None])
        if order == 1:
            return Posterior(loglik, weights, tally)
        features = [axis.powers[1:] for axis in self.axes]
        return Posterior(loglik, weights, tally, features, self._covariances(curves, weights))

    def _covariances(
        self, curves: list[fs.Floats], weights: list[fs.Floats]
    ) -> dict[tuple[int, int], fs.Floats]:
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

    def cholesky_gradient(self, tally: fs.Floats, slopes: object) -> fs.Floats:
        """The log-likelihood's derivatives by the Cholesky factor. The lattice stays put."""
        mass = (tally.reshape(self.density.shape) * self.density).reshape(
            [len(axis.values) for axis in self.axes]
        )
        for axis in self.axes:
            mass = np.tensordot(mass, axis.values[:, None] ** np.arange(3), (0, 0))
        unit = np.eye(len(self.axes), dtype=int)
        squares = np.array([[mass[tuple(d + e)] for e in unit] for d in unit])
        by_covariance = self.precision @ squares @ self.precision - mass.flat[0] * self.precision
        gradient: fs.Floats = by_covariance @ self.cholesky
        return gradient
