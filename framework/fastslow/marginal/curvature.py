"""A cheap stand-in for the inverse information, from the products of the scores.

Items are taken one at a time, and only what moves them all together is treated exactly (a
two-level preconditioner). Its cost follows the responses, however many items there are.
"""

import numpy as np

from fastslow.base.arrays import Bools, Floats
from fastslow.marginal.likelihood import Likelihood, Point


class Curvature:
    """`spreads` is each person parameter's rough size, which bounds steps from a variance of 0."""

    def __init__(self, likelihood: Likelihood, at: Point, spreads: Floats) -> None:
        self.layout = layout = likelihood.layout
        size, jacobian = len(likelihood.model.item), layout.jacobian(at.x)
        #: By item: the information on its parameters, given all the others.
        self.blocks = np.zeros((layout.items, size, size))
        wide = size + layout.size - layout.of_items.stop
        self._together = np.zeros((wide, wide))
        for chunk, scores in zip(likelihood.chunks, at.scores, strict=True):
            by_person = np.zeros((size, len(chunk.persons)))
            for block, rows in zip(chunk.blocks, scores.item, strict=True):
                rows = rows.astype(float)
                by_person += block.total(rows)
                for k, m in zip(*np.tril_indices(size), strict=True):
                    self.blocks[:, k, m] += np.bincount(block.item, rows[k] * rows[m], layout.items)
            population = np.tensordot(jacobian[chunk.group], scores.population, ((0, 1), (0, 1)))
            by_person = np.vstack([by_person, scores.shared, population])
            by_person -= by_person.mean(axis=1, keepdims=True) * (len(chunk.persons) > 20)
            self._together += by_person @ by_person.T
        self.blocks += np.tril(self.blocks, -1).mT
        # At a variance of 0 the scores vanish, but the curvature does not.
        ridge = 0.01 * likelihood.data.persons / np.square(spreads)[layout.free.nonzero()[1]]
        ridge = np.concatenate([np.zeros(wide - len(ridge)), ridge])
        self._together += np.diag(ridge + 1e-3 * self._together.diagonal() + 1e-6)

    def prepare(self, free: Bools, prior: Floats) -> None:
        """Set which parameters move, and the precision of each item parameter's prior."""
        layout, size = self.layout, len(prior)
        self._free = free
        moves = free[layout.of_items].reshape(size, layout.items).T
        diagonal = self.blocks.diagonal(axis1=1, axis2=2)
        ridge = 0.01 * diagonal + 0.005 * diagonal.mean(axis=0) + prior + 1e-6
        blocks = self.blocks * moves[:, None] * moves[:, :, None] + ridge[:, None] * np.eye(size)
        self._inverses = np.linalg.inv(blocks)
        wide = np.concatenate([moves.any(axis=0), free[layout.of_items.stop :]])
        together = np.where(
            np.outer(wide, wide), self._together, np.diag(self._together.diagonal())
        )
        self._correction = np.linalg.inv(together)
        # The blocks have already taken a step in the common directions, which is now replaced.
        self._correction[:size, :size] -= np.linalg.inv(blocks.sum(axis=0))

    def solve(self, gradient: Floats) -> Floats:
        """The step that this gradient calls for."""
        layout, gradient = self.layout, gradient * self._free
        by_item = gradient[layout.of_items].reshape(-1, layout.items)
        common = self._correction @ np.append(by_item.sum(axis=1), gradient[layout.of_items.stop :])
        step = np.einsum("jkm,mj->kj", self._inverses, by_item) + common[: len(by_item), None]
        return np.where(self._free, np.append(step, common[len(by_item) :]), 0)
