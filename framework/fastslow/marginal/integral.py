"""The integral over the person parameters, for one chunk of persons."""

import functools
from typing import Any

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.marginal.density import log_density
from fastslow.marginal.grid import Grids, Rule
from fastslow.marginal.layout import Values
from fastslow.marginal.observations import Block, Chunk, Record
from fastslow.marginal.program import Program, Run
from fastslow.specs.spec import Spec


@functools.lru_cache(maxsize=256)
def density_program(spec: Spec, record: Record, given: tuple[str, int] | None = None) -> Program:
    return Program(log_density(spec, record, given), spec.person, (*spec.item, *spec.shared))


@attrs.frozen(eq=False)
class Scores:
    """Derivatives of the log-likelihoods of a chunk's persons."""

    #: For each block, by item parameter and response.
    item: list[Floats]
    #: By shared parameter and person.
    shared: Floats
    #: By the entries of the group's [root | mean], and person.
    population: Floats


class Compiled:
    """A spec's names and programs, looked up once."""

    def __init__(self, spec: Spec, rule: Rule, precision: type = np.float64) -> None:
        self.rule, self.precision = rule, precision
        self.person, self.item, self.shared = spec.person, spec.item, spec.shared
        self.program = functools.cache(functools.partial(density_program, spec))


class Integral:
    """The responses' densities at every node of the persons' grids.

    Arrays by node have the nodes first and the chunk's persons last.
    """

    def __init__(
        self,
        model: Compiled,
        chunk: Chunk,
        values: Values,
        grids: Grids,
        near: Integral | None = None,
    ) -> None:
        """`near` is the same integral at values that differ only by a finite difference's step."""
        self.model, self.chunk, self.values, self.grids = model, chunk, values, grids
        self.z: Floats = near.z if near else grids.nodes(model.rule)
        population = values.population[chunk.group]
        #: The person parameters, by parameter, node and person.
        self.theta = np.tensordot(population[:, :-1], self.z, 1) + population[:, -1, None, None]
        self._runs: list[Run] = [
            model.program(block.record).run(self.inputs(block), near._runs[k] if near else None)
            for k, block in enumerate(chunk.blocks)
        ]

    def inputs(self, block: Block) -> dict[str, Any]:
        """The value of each name for a block's responses."""
        model, precision = self.model, self.model.precision
        inputs: dict[str, Any] = dict(block.columns)
        item: Floats = self.values.item.astype(precision, copy=False).take(block.item, axis=1)
        inputs.update(zip(model.item, item, strict=True))
        inputs.update(zip(model.shared, self.values.shared.astype(precision), strict=True))
        for level, (name, theta) in enumerate(zip(model.person, self.theta, strict=True), 1):
            inputs[name] = block.spread(model.rule.at_level(theta, level).astype(precision))
        return inputs

    @functools.cached_property
    def log_posterior(self) -> Floats:
        """By node, up to each person's constant."""
        total: Floats = -0.5 * np.einsum("dqn,dqn->qn", self.z, self.z)
        shaped = total.reshape(*self.model.rule.sizes[::-1], -1)
        for block, run in zip(self.chunk.blocks, self._runs, strict=True):
            for sign, part in self.model.program(block.record).parts(run):
                sums = block.total(part) if np.ndim(part) else part * block.counts
                (np.add if sign > 0 else np.subtract)(shaped, sums, out=shaped)
        return np.fmax(total, -1e30)

    @functools.cached_property
    def _normalised(self) -> tuple[Floats, Floats]:
        heights = self.log_posterior + self.model.rule.log_weights[:, None]
        top = heights.max(axis=0)
        # The floor keeps products of weights clear of subnormal numbers, which are slow.
        weights = np.exp(np.maximum(heights - top, -40))
        total = weights.sum(axis=0)
        return top + np.log(total) + self.grids.log_volume(), weights / total

    @property
    def loglik(self) -> Floats:
        """Each person's marginal log-likelihood."""
        return self._normalised[0]

    @property
    def weights(self) -> Floats:
        """The posterior probability of each node."""
        return self._normalised[1]

    def mean(self, block: Block, by_node: Floats) -> Floats:
        """The posterior mean of something that a program gave for each of a block's responses."""
        weights = block.spread(self.weights.astype(self.model.precision))
        weights = weights.reshape(*self.model.rule.sizes[::-1], -1)
        mean: Floats = (weights * by_node).reshape(-1, len(block.item)).sum(axis=0)
        return mean

    def scores(self, weights: Floats) -> Scores:
        """The derivatives at each node, averaged with these weights (Fisher's identity)."""
        model, count = self.model, len(self.chunk.persons)
        by_level: list[Floats] = [
            weights.reshape(*model.rule.sizes[::-1], count).astype(model.precision)
        ]
        for _ in model.person:
            by_level.insert(0, by_level[0].sum(axis=0))
        item, shared = [], np.zeros((len(model.shared), count))
        population = np.zeros((len(model.person), len(model.person) + 1, count))
        for block, run in zip(self.chunk.blocks, self._runs, strict=True):
            slopes = model.program(block.record).gradient(
                run,
                lambda level: block.spread(by_level[level]),  # noqa: B023
            )
            nothing: Floats = np.zeros(len(block.item), model.precision)
            rows = [slopes.get(name, nothing) for name in model.item]
            item.append(np.array(rows).reshape(len(rows), len(nothing)))
            for row, name in zip(shared, model.shared, strict=True):
                row += block.total(slopes.get(name, nothing))
            for k, name in enumerate(model.person):
                if name in slopes:
                    slope = block.total(slopes[name]).reshape(-1, count)
                    z = self.z[: k + 1, : len(slope)]
                    population[k, : k + 1] += np.einsum("dqn,qn->dn", z, slope)
                    population[k, -1] += slope.sum(axis=0)
        return Scores(item, shared, population)

    def slopes_by_node(self) -> list[dict[str, Floats]]:
        """For each block, the derivatives of each response's log density, on their own axes."""
        sizes = self.model.rule.sizes
        return [
            self.model.program(block.record).gradient(
                run,
                lambda level: np.ones((*sizes[:level][::-1], len(block.item))),  # noqa: B023
                summed=False,
            )
            for block, run in zip(self.chunk.blocks, self._runs, strict=True)
        ]


def settled(
    model: Compiled, chunk: Chunk, values: Values, grids: Grids, passes: int, slack: float
) -> tuple[Integral, Grids]:
    """The integral on grids that have followed the posteriors, and the grids to use next."""
    for _ in range(passes):
        integral = Integral(model, chunk, values, grids)
        grids, off = grids.following(model.rule, integral.log_posterior, integral.weights)
        # The error grows much faster than the distance, but a few restless grids do no harm.
        if np.mean(np.minimum(off, 3 * slack) ** 4) < slack**4:
            break
    return integral, grids
