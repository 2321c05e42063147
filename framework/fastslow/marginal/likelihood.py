"""The marginal log-likelihood of all persons, and its gradient."""

from collections.abc import Iterator

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.base.parallel import parallel_map
from fastslow.marginal.grid import Grids, product_rule
from fastslow.marginal.integral import Compiled, Integral, Scores, settled
from fastslow.marginal.layout import Layout, Values
from fastslow.marginal.observations import Chunk, Observations

#: Responses times nodes in a chunk. Fewer are slowed by Python, and more by the cache.
CELLS = 150_000
MOST_PASSES = 12


@attrs.frozen(eq=False)
class Point:
    x: Floats
    loglik: float
    gradient: Floats
    by_person: Floats
    #: One for each chunk.
    scores: list[Scores]


class Likelihood:
    """It remembers the persons' grids from one evaluation to the next.

    Single `precision` is faster, and good enough while the maximum is still far off. `slack` is
    how far grids may typically be from the posteriors, in standard deviations.
    """

    def __init__(
        self,
        layout: Layout,
        data: Observations,
        sizes: tuple[int, ...],
        grids: Grids | None = None,
        precision: type = np.float64,
        slack: float = 0.4,
    ) -> None:
        self.layout, self.data, self.sizes, self.slack = layout, data, sizes, slack
        self.model = Compiled(layout.spec, product_rule(sizes), precision)
        self.grids = grids or Grids.prior(data.persons, len(sizes))
        rows = CELLS * 8 // np.dtype(precision).itemsize / len(self.model.rule.nodes)
        # Powers of 2, so that models share the same few divisions of the data.
        self.chunks = data.chunks(2 ** round(np.log2(np.clip(rows, 64, 16384))), precision)
        self._kept = -np.inf
        # Once glibc has freed a block this large, it stops returning each chunk's memory to the
        # system and faulting it in again, which doubles the time.
        np.empty(30 * 2**20, np.uint8)

    def integral(self, chunk: Chunk, values: Values, following: Grids | None = None) -> Integral:
        """The grids that would suit the chunk best are put in `following`."""
        own = self.grids.of(chunk.persons)
        with np.errstate(all="ignore"):
            integral, own = settled(self.model, chunk, values, own, MOST_PASSES, self.slack)
        if following:
            following.put(chunk.persons, own)
        return integral

    def integrals(self, values: Values, following: Grids | None = None) -> Iterator[Integral]:
        return (self.integral(chunk, values, following) for chunk in self.chunks)

    def evaluate(self, x: Floats, gradient: bool = True) -> Point:
        values, jacobian = self.layout.values(x), self.layout.jacobian(x)
        by_person = np.zeros(self.data.persons)
        following = Grids(np.empty_like(self.grids.centre), np.empty_like(self.grids.spread))

        @np.errstate(all="ignore")
        def scores_of(chunk: Chunk) -> Scores | None:
            integral = self.integral(chunk, values, following)
            by_person[chunk.persons] = integral.loglik
            return integral.scores(integral.weights) if gradient else None

        slope, scores = np.zeros(len(x)), []
        with np.errstate(all="ignore"):
            for chunk, own in zip(self.chunks, parallel_map(scores_of, self.chunks), strict=True):
                if own is not None:
                    scores.append(own)
                    slope += self.total(chunk, own, jacobian)
        loglik = float(by_person.sum())
        # A step that failed badly must not take the grids with it.
        if loglik > self._kept - 0.2 * self.data.persons:
            self.grids, self._kept = following, loglik
        return Point(x, loglik, slope, by_person, scores)

    def total(self, chunk: Chunk, scores: Scores, jacobian: Floats) -> Floats:
        """A chunk's part of the gradient."""
        layout = self.layout
        gradient = np.zeros(layout.size)
        by_item = gradient[layout.of_items].reshape(-1, layout.items)
        for block, rows in zip(chunk.blocks, scores.item, strict=True):
            for total, row in zip(by_item, rows, strict=True):
                total += np.bincount(block.item, row, layout.items)
        gradient[layout.of_shared] = scores.shared.sum(axis=1)
        population = scores.population.sum(axis=2)
        gradient[layout.of_population] = np.tensordot(population, jacobian[chunk.group], 2)
        return gradient
