"""Each response's residuals at every node of its person's grid, for any spec.

A response is taken in two steps: its speed, then its accuracy given that speed. Given the person,
each residual has mean 0 and they are uncorrelated. So the posterior mean of any product of them
has mean 0 too, also where responses are missing at random or items are chosen adaptively.
"""

import functools
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow.marginal.density import log_density, log_survival, symbols
from fastslow.marginal.fitted import Fitted
from fastslow.marginal.integral import Integral, density_program
from fastslow.marginal.observations import Block, Record
from fastslow.marginal.posterior import integrals
from fastslow.marginal.program import Program
from fastslow.specs.functions import softplus
from fastslow.specs.spec import Spec

#: The points on each axis, by the number of person parameters.
POINTS = (1, 9, 6, 4, 3, 3)
LARGEST_LOGIT = 15


@attrs.frozen(eq=False)
class Choice:
    """An outcome of 0 or 1, with its log odds by node and response."""

    taken: Floats
    logit: Floats
    #: 0 for a time-out, which has no accuracy.
    known: int = 1

    @functools.cached_property
    def chance(self) -> Floats:
        chance: Floats = 1 / (1 + np.exp(-self.logit))
        return chance

    @functools.cached_property
    def residual(self) -> Floats:
        return (self.taken - self.chance) * self.known

    @property
    def variance(self) -> Floats:
        return self.chance * (1 - self.chance) * self.known


@attrs.frozen(eq=False)
class Time:
    """The share of responses that would be slower, which is uniform if the model is right.

    For a rounded time or a time-out it is only known to lie within `reach` of `middle`.
    """

    middle: Floats
    reach: Floats | float

    @functools.cached_property
    def residual(self) -> Floats:
        return 12**0.5 * (self.middle - 0.5)

    @property
    def variance(self) -> Floats:
        return np.ones_like(self.middle)

    @property
    def shape(self) -> list[Floats]:
        """The second and third Legendre polynomials, as in Neyman's (1937) smooth test."""
        x, spread = 2 * self.middle - 1, 4 * self.reach**2
        return [5**0.5 / 2 * (3 * x * x + spread - 1), 7**0.5 / 2 * x * (5 * (x * x + spread) - 3)]


@attrs.frozen(eq=False)
class Residuals:
    """Those of one block of responses."""

    integral: Integral
    block: Block
    accuracy: Choice
    speed: Choice | Time

    @property
    def person(self) -> Ints:
        """Each response's person, as the data number them."""
        return self.integral.chunk.persons[self.block.person]

    @functools.cached_property
    def weights(self) -> Floats:
        return self.block.spread(self.integral.weights.astype(np.float32))

    @property
    def shape(self) -> list[Floats]:
        return self.speed.shape if isinstance(self.speed, Time) else []

    def mean(self, by_node: Floats) -> Floats:
        """The posterior mean, by response."""
        mean: Floats = np.einsum("qr,qr->r", self.weights, by_node)
        return mean

    def without(self, *choices: Choice) -> Floats:
        """The weights of the nodes as they would be had these outcomes not been seen."""
        weights = self.weights
        for choice in choices:
            weights = weights / np.maximum(1 - np.abs(choice.residual), 1e-6)
        normalised: Floats = weights / weights.sum(axis=0)
        return normalised


def residuals(fitted: Fitted) -> Iterator[list[Residuals]]:
    """For each chunk of persons, the residuals of its blocks."""
    spec, data = fitted.spec, fitted.observations
    sizes = (POINTS[min(len(spec.person), 5)],) * len(spec.person)
    for integral in integrals(spec, fitted.values, data, sizes, np.float32):
        with np.errstate(all="ignore"):
            found = [_of_block(spec, integral, block) for block in integral.chunk.blocks]
        if found:
            yield found


def person_scores(fitted: Fitted, integral: Integral) -> tuple[list[Floats], Floats]:
    """The scores of each block's item parameters, and by person those that all items bear on."""
    with np.errstate(all="ignore"):
        scores = integral.scores(integral.weights)
    size, count = len(fitted.spec.person), len(integral.chunk.persons)
    blocks = zip(integral.chunk.blocks, scores.item, strict=True)
    together = sum(block.total(own) for block, own in blocks)
    estimated = np.column_stack([np.tri(size, dtype=bool), np.ones(size, bool)])
    common = np.vstack([np.reshape(together, (-1, count)), scores.shared])
    return scores.item, np.vstack([common, scores.population[estimated]]).T


def _of_block(spec: Spec, integral: Integral, block: Block) -> Residuals:
    inputs, density = integral.inputs(block), integral.model.program(block.record)
    shape = (*integral.model.rule.sizes[::-1], len(block.item))

    def at_nodes(values: Any) -> Floats:
        return np.broadcast_to(values, shape).reshape(-1, shape[-1]).astype(np.float32, copy=False)

    def choice(name: str, logit: Any, known: int = 1) -> Choice:
        bounded = np.nan_to_num(logit, copy=False).clip(-LARGEST_LOGIT, LARGEST_LOGIT)
        return Choice(inputs[name], at_nodes(bounded), known)

    if spec.timed:
        middle, reach = _slower_share(spec, block.record, inputs)
        speed = Time(at_nodes(middle), at_nodes(reach) if np.ndim(reach) else 0.0)
        if not block.record.points:
            return Residuals(integral, block, choice("correct", np.zeros(1), 0), speed)
        wrong, right = (density(inputs | {"correct": state}) for state in (0, 1))
        return Residuals(integral, block, choice("correct", np.array(right - wrong)), speed)
    slow_wrong, slow_right, fast_wrong, fast_right = (
        _cell(spec, fast, correct)(inputs) + np.zeros(1, np.float32)
        for fast in (0, 1)
        for correct in (0, 1)
    )
    if_fast, if_slow = fast_right - fast_wrong, slow_right - slow_wrong
    fast = fast_wrong - slow_wrong + softplus(if_fast) - softplus(if_slow)
    accuracy = choice("correct", np.where(inputs["fast"], if_fast, if_slow))
    return Residuals(integral, block, accuracy, choice("fast", fast))


def _slower_share(spec: Spec, record: Record, inputs: dict[str, Any]) -> tuple[Floats, Any]:
    def later(time: Floats) -> Floats:
        # A formula may give no number before the earliest time that is possible.
        share: Floats = np.fmin(np.exp(_survival(spec)(inputs | {"time": time})), 1)
        return share

    if not record.points:
        half = later(inputs["deadline"]) / 2
        return half, half
    reach: Any = 0.0
    middle: Floats
    if record.points > 1:
        earliest, width = inputs["_earliest"], inputs["_width"]
        most, least = later(earliest + 1e-6 * width), later(earliest + width)
        middle, reach = (most + least) / 2, (most - least) / 2
    else:
        middle = later(inputs["time"])
    if record.truncated:
        past = np.nan_to_num(np.exp(density_program(spec, Record(points=0))(inputs)))
        within = np.maximum(1 - past, 1e-6)
        middle, reach = ((middle - past) / within).clip(0, 1), reach / within
    return middle, reach


@functools.lru_cache(maxsize=256)
def _survival(spec: Spec) -> Program:
    return Program(log_survival(spec), spec.person, ())


@functools.lru_cache(maxsize=1024)
def _cell(spec: Spec, fast: int, correct: int) -> Program:
    known = {symbols(spec)["fast"]: fast, symbols(spec)["correct"]: correct}
    return Program(log_density(spec).subs(known), spec.person, ())
