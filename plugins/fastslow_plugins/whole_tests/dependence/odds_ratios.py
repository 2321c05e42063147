"""The odds of a right answer when fast over those when slow, for the same person and item.

One response falls in one of four cells, so the covariance of two cells' indicators is minus the
product of their chances. Products of residuals therefore estimate P(fast right) P(slow wrong) and
P(slow right) P(fast wrong), whose ratio is the odds ratio under any item curve. With only a mean
for each person taken out, this is the estimator of Mantel and Haenszel (1959).
"""

import math

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats
from fastslow_plugins.whole_tests.dependence.projection import Projection


@attrs.frozen(eq=False)
class OddsRatios:
    projection: Projection
    #: Each response's share of the numerator and of the denominator.
    concordant: Floats
    discordant: Floats
    #: The factor by which the items' effects shrink the variance between persons.
    inflation: float

    @classmethod
    def of(
        cls, projection: Projection, correct: Floats, fast: Floats, both: Floats, inflation: float
    ) -> OddsRatios:
        """From the residuals of being right, of being fast, and of being both."""
        concordant, discordant = both * (correct + fast - both), (both - correct) * (fast - both)
        return cls(projection, concordant, discordant, inflation)

    def overall(self) -> tuple[float, float]:
        """The log odds ratio and its standard error, or NaN where a sum is not above 0."""
        above, below = map(self.projection.layout.by_person, (self.concordant, self.discordant))
        if min(above.sum(), below.sum()) < 1e-6:
            return math.nan, math.nan
        influence = above / above.sum() - below / below.sum()
        return math.log(above.sum() / below.sum()), math.sqrt(
            self.inflation * influence @ influence
        )

    def departures(self, effect: float) -> Floats:
        """Terms with mean 0 on every item, if all items have this effect."""
        return self.concordant - math.exp(effect) * self.discordant

    def by_item(self, usable: Bools) -> Floats:
        """By item: the numerator, the denominator, their two variances and their covariance."""
        layout, unmix = self.projection.layout, self.projection.unmixing
        terms = (self.concordant, self.discordant)
        sums = [(unmix @ layout.by_item(own)).clip(0) for own in terms]
        products = (layout.products(terms[0]), layout.products(terms[1]), layout.products(*terms))
        spreads = [self.inflation * ((unmix @ own) * unmix).sum(axis=1) for own in products]
        return np.where(usable & self.projection.separable, [*sums, *spreads], np.nan)


def item_effects(moments: Floats, critical: float) -> dict[str, Floats]:
    """Log odds ratios from `OddsRatios.by_item`, with the intervals of Fieller (1954).

    Those still have one end where an item has so few fast errors that its estimate is infinite.
    """
    above, below, above_variance, below_variance, covariance = moments
    clear_above = above**2 - critical**2 * above_variance
    clear_below = below**2 - critical**2 * below_variance
    both = above * below - critical**2 * covariance
    with np.errstate(all="ignore"):
        root = both + np.sqrt(both**2 - clear_above * clear_below)
        low = np.where(clear_above > 0, np.log(clear_above / root), -np.inf)
        high = np.where(clear_below > 0, np.log(root / clear_below), np.inf)
        variance = above_variance / above**2 + below_variance / below**2
        se = np.sqrt(variance - 2 * covariance / (above * below))
        columns = {"effect": np.log(above / below), "se": se, "low": low, "high": high}
    known = np.isfinite(low) | np.isfinite(high)
    return {name: np.where(known, column, np.nan) for name, column in columns.items()}
