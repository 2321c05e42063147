"""The mixture and its rival, the shift."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, check_choice
from fastslow.core.model import Model
from fastslow.data.batch import Scenario
from fastslow.specs.families import Family, family_option
from fastslow_plugins.mixtures.rule import mixture_rule
from fastslow_plugins.mixtures.scenario import ExperimentScenario
from fastslow_plugins.mixtures.times import Times


@attrs.frozen(kw_only=True)
class TwoEnds(Model):
    """Each participant has a fast and a slow distribution, and a condition has a weight between."""

    describes = default_for = (Times,)
    #: Whether the outer conditions are the two distributions, with weights of 0 and 1.
    anchored: ClassVar[bool]

    #: A family's name or spec file, or "auto" for the built-in one with the lowest AIC.
    family: str = attrs.field(default="auto", converter=family_option)
    #: Whether participants have "shared" weights or their "own". "auto" chooses by AIC.
    sharing: str = "auto"

    def __attrs_post_init__(self) -> None:
        check_choice("sharing", self.sharing, ("auto", "shared", "own"))

    @abstractmethod
    def slowness(self, weights: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        """How far each trial is from the fast distribution (0) to the slow one (1)."""

    @abstractmethod
    def density(
        self,
        family: Family,
        time: Floats,
        ends: tuple[Sequence[Floats], Sequence[Floats]],
        weight: Floats,
    ) -> tuple[Floats, list[Floats]]:
        """The density, and its derivatives in each end's parameters and then in the weight."""

    def simulate(self, scenario: Scenario, rng: np.random.Generator, replicates: int = 1) -> Times:
        if not isinstance(scenario, ExperimentScenario):
            raise FastSlowError(f"The {self.name} model simulates only experiments.")
        if scenario.family is None and not scenario.is_diffusion and self.family != "auto":
            scenario = attrs.evolve(scenario, family=self.family)
        return scenario.draw(rng, replicates, self.slowness)


@attrs.frozen(kw_only=True)
class Mixture(TwoEnds):
    name = "mixture"
    title = "Each trial comes from one of two distributions"
    anchored = False

    def slowness(self, weights: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return (rng.random(shape, dtype=np.float32) < weights).astype(float)

    def density(
        self,
        family: Family,
        time: Floats,
        ends: tuple[Sequence[Floats], Sequence[Floats]],
        weight: Floats,
    ) -> tuple[Floats, list[Floats]]:
        (fast, fast_slopes), (slow, slow_slopes) = (family.density(time, end) for end in ends)
        density, by_fast, by_slow, by_weight = mixture_rule().evaluate(fast, slow, weight)
        slopes = [by_fast * slope for slope in fast_slopes]
        slopes += [by_slow * slope for slope in slow_slopes]
        return density, [*slopes, by_weight]


@attrs.frozen(kw_only=True)
class Shift(TwoEnds):
    name = "shift"
    title = "One distribution moves gradually with the condition"
    anchored = True

    def slowness(self, weights: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return weights

    def density(
        self,
        family: Family,
        time: Floats,
        ends: tuple[Sequence[Floats], Sequence[Floats]],
        weight: Floats,
    ) -> tuple[Floats, list[Floats]]:
        steps = [slow - fast for fast, slow in zip(*ends, strict=True)]
        values = [fast + weight * step for fast, step in zip(ends[0], steps, strict=True)]
        density, slopes = family.density(time, values)
        by_weight = np.sum([step * slope for step, slope in zip(steps, slopes, strict=True)], 0)
        by_ends = [share * slope for share in (1 - weight, weight) for slope in slopes]
        return density, [*by_ends, by_weight]
