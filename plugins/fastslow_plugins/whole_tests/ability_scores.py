"""Score tests of one ability against another spread when fast, and against another ability."""

import math

import attrs
import numpy as np
import pandas as pd
import scipy

from fastslow.base.arrays import Floats
from fastslow.data.categories import CATEGORIES
from fastslow_plugins.whole_tests.conditional import maximise
from fastslow_plugins.whole_tests.fast_right import (
    Moments,
    fast_right_moments,
    posterior_abilities,
)
from fastslow_plugins.whole_tests.layout import Layout
from fastslow_plugins.whole_tests.patterns import Patterns
from fastslow_plugins.whole_tests.responses import Responses
from fastslow_plugins.whole_tests.sufficiency import Part, Scheme, Score

#: The null hypothesis: one ability, and a fast and a slow difficulty for each item.
FAST, SLOW = (
    Part(taken, np.array([[0], [1]]), np.array([[0.0, 0.0], design]), np.zeros(2))
    for taken, design in (((0, None, None, 1), [-1, 0]), ((None, 0, 1, None), [0, -1]))
)
ONE_ABILITY = Score((FAST, SLOW), (("ability", 1.0),))
GROUPS = 6


@attrs.frozen(kw_only=True)
class AbilityScores:
    """What cannot be found from the data is NaN."""

    informative: int = 0
    #: The test of another ability, which allows for another spread.
    dispersion: float = math.nan
    z: float = math.nan
    p: float = math.nan
    #: The standard deviation of the fast ability over that of the slow one, and its interval.
    spread_ratio: float = math.nan
    spread_low: float = math.nan
    spread_high: float = math.nan
    spread_z: float = math.nan
    spread_p: float = math.nan
    #: For a figure: persons in groups by ability.
    groups: pd.DataFrame = attrs.Factory(pd.DataFrame)


def ability_scores(data: Responses, critical: float) -> AbilityScores:
    """`critical` is the half-width of the interval, in standard errors."""
    null = maximise(Scheme((ONE_ABILITY,)), Patterns.of(data, 2))
    if not null.converged:
        return AbilityScores()
    rows = np.argsort(data.person, kind="stable")
    right, fast = np.array(CATEGORIES, dtype=bool).T[:, data.category[rows]]
    lengths, items = np.bincount(data.person), len(data.items)
    layout = Layout(lengths[lengths > 0], data.item[rows] + items * ~fast, 2 * items)
    difficulty = null.values.ravel()[layout.item]
    ability, doubt, chance = posterior_abilities(layout, difficulty - np.median(difficulty), right)
    moments = fast_right_moments(layout, chance, fast, right)
    found = AbilityScores(informative=int((moments.variance > 1e-6).sum()))
    if not found.informative:
        return found
    centred = ability - np.average(ability, weights=moments.variance)

    # Fast minus slow ability, regressed on ability. It is 0 if their spreads are the same.
    with_items = layout.by_item(moments.pull * layout.to_responses(centred))
    information = moments.variance @ centred**2 - with_items @ null.covariance @ with_items
    known = information > 1
    slope = float(moments.residual @ centred / information) if known else 0.0
    error = float(information**-0.5) if known else 0.0

    # What the slope leaves unexplained of a person's difference has this variance.
    unexplained = max(slope**2 - error**2, 0) * doubt
    found, excess = _dispersion(
        found, layout, moments, null.covariance, slope * centred, unexplained
    )
    if not known or math.isnan(found.p):
        return found
    found = attrs.evolve(found, groups=_groups(moments, centred, slope, critical))
    error *= math.sqrt(max(found.dispersion, 1))
    share = np.average(fast, weights=chance * (1 - chance))
    own = max(excess, 0) / (moments.variance @ moments.variance) / (ability.var() + doubt.mean())

    def ratio(slope: float) -> float:
        quick, slow = max(1 + (1 - share) * slope, 0), max(1 - share * slope, 0)
        below = slow**2 + own / 4
        return math.sqrt((quick**2 + own / 4) / below) if below else math.inf

    return attrs.evolve(
        found,
        spread_ratio=ratio(slope),
        spread_low=ratio(slope - critical * error),
        spread_high=ratio(slope + critical * error),
        spread_z=slope / error,
        spread_p=2 * scipy.special.ndtr(-abs(slope / error)),
    )


def _groups(moments: Moments, ability: Floats, slope: float, critical: float) -> pd.DataFrame:
    """Fast minus slow ability, and the dispersion about its trend, in groups of equal weight."""
    order, variance = np.argsort(ability), moments.variance
    group = np.empty(len(order), dtype=np.intp)
    group[order] = (GROUPS * np.cumsum(variance[order]) / variance.sum()).clip(0, GROUPS - 1)
    squares = (moments.residual - variance * slope * ability) ** 2
    columns = (variance, variance * ability, moments.residual, squares, moments.square_variance)
    sums = np.array([np.bincount(group, column) for column in columns])
    weight, *totals, spread = sums[:, sums[0] > 1e-6]
    place, difference, dispersion = totals / weight
    return pd.DataFrame(
        {
            "ability": place,
            "difference": difference,
            "difference_margin": critical / np.sqrt(weight),
            "dispersion": dispersion,
            "dispersion_margin": critical * np.sqrt(spread) / weight,
        }
    )


def _dispersion(
    found: AbilityScores,
    layout: Layout,
    moments: Moments,
    covariance: Floats,
    difference: Floats,
    unexplained: Floats,
) -> tuple[AbilityScores, float]:
    """The test of over-dispersion about each person's predicted `difference`, and the excess."""
    variance = moments.variance
    squares = ((moments.residual - variance * difference) ** 2).sum()
    expected = float((variance + moments.third * difference + variance**2 * unexplained).sum())
    # Fitting the difficulties shrinks each residual, by this much in expectation.
    expected -= (covariance * layout.products(moments.pull)).sum()
    if difference.any():
        expected -= float(variance**2 @ difference**2 / (variance @ difference**2))
    with_items = layout.by_item(moments.square_pull)
    spread = float(moments.square_variance.sum())
    efficient = spread - with_items @ covariance @ with_items
    if efficient < 1e-4 * max(spread, 1) or expected <= 0:
        return found, 0
    z = (squares - expected) / math.sqrt(efficient)
    shape = 4 / max(float(moments.square_third.sum()) / spread**1.5, 1e-3) ** 2
    p = scipy.special.gammaincc(shape, max(shape + z * math.sqrt(shape), 0))
    return attrs.evolve(found, dispersion=squares / expected, z=z, p=float(p)), squares - expected
