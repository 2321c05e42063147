"""Adaptive Gauss-Hermite quadrature: each person has a grid that follows their posterior.

Person parameters are `mean + root @ z` with z standard normal, so that a variance of 0 or a
correlation of 1 is an ordinary point. A person's grid is `z = centre + spread @ u` for the
standard nodes u. Both matrices are lower triangular.
"""

import functools

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints

#: The widest grid, in population standard deviations.
WIDEST = 1.5
#: How far a grid may widen and move at once, and narrow without a guide, in its own spread.
MOST_GROWTH, LONGEST_MOVE, LEAST_WIDTH = 2.0, 5.0, 0.4


@attrs.frozen(eq=False)
class Rule:
    """A product of Gauss-Hermite rules. The first dimension varies fastest."""

    sizes: tuple[int, ...]
    #: By node and dimension.
    nodes: Floats
    weights: Floats
    #: Those for integrating against a constant, not against the normal density.
    log_weights: Floats
    #: Rows that turn a function at the nodes into its mean gradient, then its mean Hessian.
    derivatives: Floats
    #: Rows that turn the nodes' weights into the mean of u, then of uu'.
    powers: Floats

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
    powers = np.hstack([nodes, (nodes[:, :, None] * nodes[:, None]).reshape(len(nodes), -1)]).T
    # Stein's lemma: E f'(u) = E u f(u), and E f''(u) = E (uu' - I) f(u).
    derivatives = (powers - (powers @ weights)[:, None]) * weights
    log_weights = np.log(weights) + (nodes**2).sum(axis=1) / 2
    return Rule(sizes, nodes, weights, log_weights, derivatives, powers)


@attrs.frozen(eq=False)
class Grids:
    """The place of each person's grid. The last axis runs over persons."""

    centre: Floats
    spread: Floats

    @classmethod
    def prior(cls, persons: int, dimensions: int) -> Grids:
        return cls(
            np.zeros((dimensions, persons)), np.eye(dimensions)[:, :, None] + np.zeros(persons)
        )

    def of(self, persons: Ints) -> Grids:
        return Grids(self.centre.take(persons, axis=-1), self.spread.take(persons, axis=-1))

    def put(self, persons: Ints, grids: Grids) -> None:
        self.centre[..., persons], self.spread[..., persons] = grids.centre, grids.spread

    def nodes(self, rule: Rule) -> Floats:
        """z by dimension, node and person."""
        nodes: Floats = rule.nodes @ self.spread + self.centre[:, None]
        return nodes

    def log_volume(self) -> Floats:
        volume: Floats = np.log(self.spread.diagonal()).sum(axis=1)
        return volume

    def following(self, rule: Rule, log_posterior: Floats, weights: Floats) -> tuple[Grids, Floats]:
        """Grids that suit the posteriors better, and how far off each was, in its own SDs.

        A grid takes its posterior's moments (Naylor and Smith, 1982). One that is too far off to
        resolve them takes a Newton step, if the posterior looks normal, and else closes in slowly.
        """
        size, count = self.centre.shape
        if not size:
            return self, np.zeros(count)
        moments = rule.powers @ weights
        step = moments[:size]
        covariance = moments[size:].reshape(size, size, count) - step * step[:, None]
        root = _root(covariance.copy())
        widths = root.diagonal().T
        lost = np.flatnonzero(((widths < 0.55) | (abs(step) > 1)).any(axis=0))
        if len(lost):
            leap, narrow, normal = _newton(rule, log_posterior.take(lost, axis=1))
            floor = (LEAST_WIDTH**2 + 0.15 * step[:, lost] ** 2) * np.eye(size)[:, :, None]
            root[..., lost] = np.where(normal, narrow, _root(covariance[..., lost] + floor))
            step[:, lost] = np.where(normal, leap, step[:, lost])
        centre = self.centre + np.einsum("kmn,mn->kn", self.spread, step)
        spread = np.einsum("kln,lmn->kmn", self.spread, root)
        off = np.sqrt((step**2 + 4 * np.log(root.diagonal().T) ** 2).sum(axis=0))
        return Grids(centre, spread.clip(-WIDEST, WIDEST)), off


def _newton(rule: Rule, log_posterior: Floats) -> tuple[Floats, Floats, Bools]:
    """The centre and spread of a quadratic through the nodes, and whether to trust them."""
    size, count = len(rule.sizes), log_posterior.shape[1]
    heights = (log_posterior - log_posterior.max(axis=0)).clip(-1e6, 0)
    derivatives = rule.derivatives @ heights
    slope, bend = derivatives[:size], derivatives[size:]
    explained = (slope**2).sum(axis=0) + (bend**2).sum(axis=0) / 2
    unexplained = rule.weights @ (heights - rule.weights @ heights) ** 2 - explained
    root = _inverse_root(-bend.reshape(size, size, count))
    step = np.einsum("kmn,mn->kn", root, np.einsum("kmn,kn->mn", root, slope))
    trusted = (root.diagonal() < 0.999 * MOST_GROWTH).all(axis=1)
    trusted &= unexplained < 0.3 + 0.01 * explained
    return step / np.maximum(np.abs(step).max(axis=0) / LONGEST_MOVE, 1), root, trusted


def _root(covariance: Floats) -> Floats:
    """The lower Cholesky factor of each matrix."""
    root = np.zeros_like(covariance)
    for k in range(len(root)):
        pivot = np.maximum(covariance[k, k], 1e-6)
        root[k:, k] = column = covariance[k:, k] * pivot**-0.5
        covariance[k:, k:] -= column * column[:, None]
    return root


def _inverse_root(precision: Floats) -> Floats:
    """The lower Cholesky factor of each inverse, with its diagonal at most `MOST_GROWTH`.

    For matrices this small, a loop over entries is far faster than one over persons.
    """
    size, root = len(precision), np.zeros_like(precision)
    for k in reversed(range(size)):
        pivot = np.maximum(precision[k, k], MOST_GROWTH**-2)
        root[k, k] = pivot**-0.5
        root[k, :k] = tilt = -precision[k, :k] / pivot
        precision[:k, :k] += tilt[:, None] * precision[k, :k]
    for k in range(1, size):
        root[k, :k] = np.einsum("ln,lmn->mn", root[k, :k], root[:k, :k])
    return root
