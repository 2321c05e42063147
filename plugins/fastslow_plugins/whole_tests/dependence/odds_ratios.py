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

    def by_item(self, usable: Bools) -> tuple[Floats, Floats]:
        """Each item's log odds ratio and its standard error."""
        layout = self.projection.layout
        unmix = self.projection.unmixing
        above, below = (unmix @ layout.by_item(t) for t in (self.concordant, self.discordant))
        known = usable & self.projection.separable & (above > 0) & (below > 0)
        above, below = np.where(known, above, np.nan), np.where(known, below, np.nan)

        def variance(left: Floats, right: Floats | None = None) -> Floats:
            return np.asarray(((unmix @ layout.products(left, right)) * unmix).sum(axis=1))

        spread = variance(self.concordant) / above**2 + variance(self.discordant) / below**2
        spread -= 2 * variance(self.concordant, self.discordant) / (above * below)
        return np.log(above / below), np.sqrt(spread.clip(0) * self.inflation)
