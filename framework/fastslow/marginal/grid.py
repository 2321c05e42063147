"""Adaptive Gauss-Hermite quadrature: each person has a grid that follows their posterior.

Person parameters are `mean + root @ z` with z standard normal, so that a variance of 0 or a
correlation of 1 is an ordinary point. A person's grid is `z = centre + spread @ u` for the
standard nodes u. Both matrices are lower triangular.
"""

import functools

import attrs
import numpy as np

from fastslow.base.arrays import Floats

#: No posterior is taken to be much wider than the population.
LEAST_PRECISION = 0.6
#: The furthest that a grid moves at once, in population standard deviations.
LONGEST_MOVE = 2.0


@attrs.frozen(eq=False)
class Rule:
    """A product of Gauss-Hermite rules. The first dimension varies fastest."""

    sizes: tuple[int, ...]
    #: By node and dimension.
    nodes: Floats
    #: Those for integrating against a constant, not against the normal density.
    log_weights: Floats
    #: Rows that turn a function at the nodes into its mean gradient, then its mean Hessian.
    derivatives: Floats

    def at_level(self, values: Floats, level: int) -> Floats:
        """Values by node and person that depend on only the first dimensions, on those axes."""
        shape = self.sizes[:level][::-1]
        return values[: np.prod(shape, dtype=int)].reshape(*shape, -1)


@functools.cache
def product_rule(sizes: tuple[int, ...]) -> Rule:
    nodes, weights = np.zeros((1, 0)), np.ones(1)
    for size in sizes:
        at, own = np.polynomial.hermite_e.hermegauss(size)
        nodes = np.column_stack([np.tile(nodes, (size, 1)), np.repeat(at, len(nodes))])
        weights = np.outer(own / own.sum(), weights).ravel()
    # Stein's lemma: E f'(u) = E u f(u), and E f''(u) = E (uu' - I) f(u).
    squares = (nodes[:, :, None] * nodes[:, None] - np.eye(len(sizes))).reshape(len(nodes), -1)
    derivatives = np.hstack([nodes, squares]).T * weights
    return Rule(sizes, nodes, np.log(weights) + (nodes**2).sum(axis=1) / 2, derivatives)


@attrs.frozen(eq=False)
class Grids:
    """The place of each person's grid. The first axis runs over persons."""

    centre: Floats
    spread: Floats

    @classmethod
    def prior(cls, persons: int, dimensions: int) -> Grids:
        return cls(np.zeros((persons, dimensions)), np.tile(np.eye(dimensions), (persons, 1, 1)))

    def nodes(self, rule: Rule) -> Floats:
        """z by dimension, node and person."""
        nodes: Floats = rule.nodes @ self.spread.transpose(1, 2, 0) + self.centre.T[:, None]
        return nodes

    def log_volume(self) -> Floats:
        volume: Floats = np.log(self.spread.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return volume

    def following(self, rule: Rule, log_posterior: Floats) -> tuple[Grids, Floats]:
        """Grids moved by a Newton step, and how far off each was, in its own standard deviations.

        The step needs only the values at the nodes, and is exact for a normal posterior.
        """
        count, size = self.centre.shape
        if not size:
            return self, np.zeros(count)
        heights = np.fmax(log_posterior - log_posterior.max(axis=0), -1e4)
        derivatives = (rule.derivatives @ heights).T
        slope, precision = derivatives[:, :size, None], -derivatives[:, size:]
        precision = precision.reshape(count, size, size)
        floor = LEAST_PRECISION * (self.spread.mT @ self.spread)
        excess = precision - floor
        # Gershgorin's circles clear most persons without an eigendecomposition.
        doubtful = (2 * excess.diagonal(axis1=1, axis2=2) < np.abs(excess).sum(axis=2)).any(axis=1)
        if doubtful.any():
            values, vectors = np.linalg.eigh(excess[doubtful])
            values = np.where(values < 0, np.minimum(-values, 0.3), values)
            precision[doubtful] = (vectors * values[:, None]) @ vectors.mT + floor[doubtful]
        covariance = np.linalg.inv(precision)
        step, root = covariance @ slope, np.linalg.cholesky(covariance)
        move = (self.spread @ step)[:, :, 0]
        move /= np.maximum(np.abs(move).max(axis=1, keepdims=True) / LONGEST_MOVE, 1)
        stretch = np.log(root.diagonal(axis1=1, axis2=2))
        off = np.sqrt((step[:, :, 0] ** 2 + 4 * stretch**2).sum(axis=1))
        return Grids(self.centre + move, self.spread @ root), off
