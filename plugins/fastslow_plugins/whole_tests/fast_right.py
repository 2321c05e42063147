"""How many of a person's right answers are fast, if one ability gives them all.

Given the speed pattern and the total, that number has a distribution that is free of the ability.
Its moments are found by a Fourier transform, at an ability that makes the person's total likely.
"""

import math
from collections.abc import Iterator

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow_plugins.whole_tests.layout import Layout

TERMS_AT_ONCE = 100_000


@attrs.frozen(eq=False)
class Moments:
    """Of each person's residual: the number of fast right answers less its expectation."""

    residual: Floats
    variance: Floats
    third: Floats
    #: The second and third central moments of the squared residual.
    square_variance: Floats
    square_third: Floats
    #: For each response, the covariance of its being right with the residual, and with its square.
    pull: Floats
    square_pull: Floats


def fast_right_moments(layout: Layout, chance: Floats, fast: Bools, right: Bools) -> Moments:
    """`chance` is that of a right answer, at any one ability for each person."""
    by_person, by_response = np.zeros((5, layout.persons)), np.zeros((2, len(chance)))
    for persons, rows, period in _blocks(layout):
        by_person[:, persons], by_response[:, rows] = _block(
            chance[rows], fast[rows], right[rows], period
        )
    return Moments(*by_person, *by_response)


def _blocks(layout: Layout) -> Iterator[tuple[Ints, Ints, int]]:
    """Persons with equally many responses, those responses, and the transform's period."""
    order = np.argsort(layout.lengths, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(layout.lengths[order])) + 1):
        length = int(layout.lengths[group[0]])
        # A sum is never 6 standard deviations from its mean, so no longer period is needed.
        period = min(length + 1, 6 * math.isqrt(length) + 12) | 1
        step = max(1, 2 * TERMS_AT_ONCE // (length * period))
        for persons in np.split(group, np.arange(step, len(group), step)):
            yield persons, layout.bounds[persons, None] + np.arange(length), period


def _block(chance: Floats, fast: Bools, right: Bools, period: int) -> tuple[Floats, Floats]:
    places = np.arange(period)
    turns = np.exp(-2j * np.pi * places[: period // 2 + 1] / period)
    factors = 1 + chance[:, :, None] * (turns - 1)
    sides = (fast, ~fast)
    transforms = [factors.prod(axis=1, where=side[:, :, None]) for side in sides]
    chances = [np.fft.irfft(transform, period).clip(0) for transform in transforms]
    # The numbers right that the places of each side's distribution stand for.
    means = [(chance * side).sum(axis=1, keepdims=True) for side in sides]
    firsts = [(mean.round().astype(int) - period // 2).clip(0) for mean in means]
    if period > chance.shape[1]:
        firsts = [0 * first for first in firsts]
    numbers = [first + (places - first) % period for first in firsts]
    total = right.sum(axis=1, keepdims=True)

    def partner(k: int) -> Floats:
        """The chance that the other side makes up the total."""
        rest, other = total - numbers[k], 1 - k
        possible = (rest >= firsts[other]) & (rest < firsts[other] + period)
        possible &= rest <= sides[other].sum(axis=1, keepdims=True)
        possible &= numbers[k] <= sides[k].sum(axis=1, keepdims=True)
        return np.asarray(np.take_along_axis(chances[other], rest % period, 1) * possible)

    partners = [partner(0), partner(1)]
    norm = (chances[0] * partners[0]).sum(axis=1, keepdims=True).clip(1e-300)
    p = chances[0] * partners[0] / norm
    mean = (p * numbers[0]).sum(axis=1, keepdims=True)
    gaps = [numbers[0] - mean, total - numbers[1] - mean]
    variance = (p * gaps[0] ** 2).sum(axis=1, keepdims=True)
    excess = gaps[0] ** 2 - variance
    moments = [(p * values).sum(axis=1) for values in (gaps[0] ** 3, excess**2, excess**3)]

    # Parseval's theorem gives the expectation of a function of the number times each response.
    doubled = np.where(places[: len(turns)], 2, 1) * turns / period
    weights = [
        np.fft.rfft(np.stack([gap, gap**2 - variance]) * other / norm).conj() * transform * doubled
        for gap, other, transform in zip(gaps, partners, transforms, strict=True)
    ]
    both = ((1 / factors) @ np.concatenate(weights).transpose(1, 2, 0)).real.transpose(2, 0, 1)
    residual = (right & fast).sum(axis=1) - mean[:, 0]
    by_person = np.array([residual, variance[:, 0], *moments]) * (variance[:, 0] > 1e-9)
    return by_person, chance * np.where(fast, both[:2], both[2:])


def posterior_abilities(
    layout: Layout, difficulty: Floats, right: Bools
) -> tuple[Floats, Floats, Floats]:
    """Each person's ability and its variance, with a normal prior that is fitted along.

    The third array has each response's chance of being right at a barely shrunken ability.
    """
    totals = layout.by_person(right.astype(float))
    # A mean of the difficulties near the person's own is a start on any scale.
    start = layout.by_person(difficulty.clip(-4, 4)) / layout.lengths
    ability: Floats = start + scipy.special.logit((totals + 0.5) / (layout.lengths + 1))

    def step(ability: Floats, mean: float, precision: float) -> tuple[Floats, Floats, Floats]:
        chance = scipy.special.expit(layout.to_responses(ability) - difficulty)
        variance = 1 / (layout.by_person(chance * (1 - chance)) + precision)
        slope = totals - layout.by_person(chance) - precision * (ability - mean)
        return ability + (slope * variance).clip(-1.5, 1.5), variance, chance

    for _ in range(4):
        ability, variance, chance = step(ability, float(ability.mean()), 0.1)
    for _ in range(12):
        spread = max(float(ability.var() + variance.mean()), 0.02)
        ability, variance, _ = step(ability, float(ability.mean()), 1 / spread)
    return ability, variance, chance
