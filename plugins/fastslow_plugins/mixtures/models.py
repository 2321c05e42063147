"""The mixture and its rival, the shift."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal

import attrs
import numpy as np

from fastslow.base.arrays import Floats
from fastslow.base.errors import FastSlowError, check_choice
from fastslow.base.options import Label, Several
from fastslow.core.model import Model
from fastslow.data.batch import Scenario
from fastslow.specs.families import Family, family_option
from fastslow_plugins.mixtures.pure import pure_option
from fastslow_plugins.mixtures.rule import mixture_rule
from fastslow_plugins.mixtures.scenario import ExperimentScenario
from fastslow_plugins.mixtures.times import Times


@attrs.frozen(kw_only=True)
class TwoEnds(Model):
    """Each participant has a fast and a slow distribution, and a condition has a weight between.

    Attributes:
        family: A family of distributions, by name or spec file. auto chooses by AIC.
        sharing: Whether a group's participants have shared weights or their own. auto ranks the
            better of the two, and reports a mixture's weights partly pooled.
    """

    describes = default_for = (Times,)
    #: Whether the outer conditions are the two distributions, with weights of 0 and 1.
    anchored: ClassVar[bool]
    #: Each participant's parameters beyond two sets of the family's: least, start and most.
    extras: ClassVar[tuple[tuple[float, float, float], ...]] = ()

    family: str = attrs.field(default="auto", converter=family_option)
    sharing: Literal["auto", "shared", "own"] = "auto"

    def __attrs_post_init__(self) -> None:
        check_choice("sharing", self.sharing, ("auto", "shared", "own"))

    @abstractmethod
    def slowness(self, weights: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        """How far each trial is from the fast distribution (0) to the slow one (1)."""

    @abstractmethod
    def density(
        self, family: Family, time: Floats, values: Sequence[Floats], weight: Floats
    ) -> tuple[Floats, list[Floats]]:
        """The density, and its derivatives in the participant's values and then in the weight."""

    def draw(
        self, family: Family, values: Floats, weights: Floats, rng: np.random.Generator
    ) -> Floats:
        """One participant's times, for trials with these weights."""
        fast, slow = values[: 2 * len(family.parameters)].reshape(2, -1)
        slowness, rt = self.slowness(weights, weights.shape, rng), np.empty(weights.shape)
        for place in np.unique(slowness):
            mean, sd, *shapes = fast + place * (slow - fast)
            here = slowness == place
            rt[here] = mean + sd * family.quantile(rng.random(here.sum()), shapes)
        return rt

    def ends(self, family: Family, values: Floats) -> Floats:
        """Participants x (fast, slow) x the family's parameters."""
        return values.reshape(len(values), 2, -1).copy()

    def simulate(self, scenario: Scenario, rng: np.random.Generator, replicates: int = 1) -> Times:
        if not isinstance(scenario, ExperimentScenario):
            raise FastSlowError(f"The {self.name} model simulates only experiments.")
        if scenario.family is None and not scenario.is_diffusion and self.family != "auto":
            scenario = attrs.evolve(scenario, family=self.family)
        return scenario.draw(rng, replicates, self.slowness)


@attrs.frozen(kw_only=True)
class Mixture(TwoEnds):
    """Each trial comes from a fast or a slow distribution, in proportions set by the condition.

    Attributes:
        pure: One or two conditions that use a single strategy. Of two conditions, the control.
    """

    name = "mixture"
    title = "Each trial comes from one of two distributions"
    anchored = False

    pure: Several[Label] | None = attrs.field(default=None, converter=pure_option)

    def slowness(self, weights: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return (rng.random(shape, dtype=np.float32) < weights).astype(float)

    def density(
        self, family: Family, time: Floats, values: Sequence[Floats], weight: Floats
    ) -> tuple[Floats, list[Floats]]:
        (fast, fast_slopes), (slow, slow_slopes) = (
            family.density(time, end) for end in _ends(family, values)
        )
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
        self, family: Family, time: Floats, values: Sequence[Floats], weight: Floats
    ) -> tuple[Floats, list[Floats]]:
        ends = _ends(family, values)
        steps = [slow - fast for fast, slow in zip(*ends, strict=True)]
        values = [fast + weight * step for fast, step in zip(ends[0], steps, strict=True)]
        density, slopes = family.density(time, values)
        by_weight = np.sum([step * slope for step, slope in zip(steps, slopes, strict=True)], 0)
        by_ends = [share * slope for share in (1 - weight, weight) for slope in slopes]
        return density, [*by_ends, by_weight]


@attrs.frozen(kw_only=True)
class TwoPartShift(Shift):
    """A shift whose distribution is as free in shape as a mixture's: it has two parts, in the same
    proportions in every condition, and changes only in location and spread.

    Real times seldom follow a family. Against a plain shift, the mixture would then win merely by
    using its second component to mend the shape.
    """

    #: The second part's share, and the slow end's delay and log stretch.
    extras = ((0.01, 0.25, 0.99), (-np.inf, 0, np.inf), (-2, 0, 2))

    def density(
        self, family: Family, time: Floats, values: Sequence[Floats], weight: Floats
    ) -> tuple[Floats, list[Floats]]:
        share, delay, stretch = values[-3:]
        shrink = np.exp(-weight * stretch)
        start = (time - weight * delay) * shrink
        density, slopes = Mixture().density(family, start, values, share)
        by_start = -slopes[0] - slopes[len(family.parameters)]
        by_delay, by_stretch = -shrink * by_start, -np.nan_to_num(start) * by_start - density
        slopes += [weight * by_delay, weight * by_stretch, delay * by_delay + stretch * by_stretch]
        return shrink * density, [shrink * slope for slope in slopes]

    def draw(
        self, family: Family, values: Floats, weights: Floats, rng: np.random.Generator
    ) -> Floats:
        share, delay, stretch = values[-3:]
        start = Mixture().draw(family, values, np.full(weights.shape, share), rng)
        rt: Floats = start * np.exp(weights * stretch) + weights * delay
        return rt

    def ends(self, family: Family, values: Floats) -> Floats:
        """The whole distribution's mean and SD. The family's shapes do not describe it."""
        parts, (share, delay, stretch) = values[:, :-3].reshape(len(values), 2, -1), values.T[-3:]
        shares, means, sds = np.c_[1 - share, share], parts[..., 0], parts[..., 1]
        mean = np.vecdot(shares, means)
        sd = np.sqrt(np.vecdot(shares, sds**2 + (means - mean[:, None]) ** 2))
        ends = np.full(parts.shape, np.nan)
        ends[..., 0] = np.c_[mean, mean * np.exp(stretch) + delay]
        ends[..., 1] = np.c_[sd, sd * np.exp(stretch)]
        return ends


def _ends(family: Family, values: Sequence[Floats]) -> tuple[Sequence[Floats], Sequence[Floats]]:
    size = len(family.parameters)
    return values[:size], values[size : 2 * size]
