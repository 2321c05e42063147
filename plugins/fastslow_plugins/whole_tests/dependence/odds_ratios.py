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

    def by_item(self, profiles: list[Floats], usable: Bools) -> tuple[Floats, Floats]:
        """Each item's log odds ratio and its standard error."""
        layout = self.projection.layout
        mixing = self._mixing(profiles)
        unmix = np.linalg.inv(mixing + np.diag(1e-9 * layout.counts + 1e-12))
        above, below = (unmix @ layout.by_item(t) for t in (self.concordant, self.discordant))
        # In a very short test the residuals are too few to tell the items apart.
        apart = np.abs((unmix * mixing.T).sum(axis=1) - 1) < 1e-3
        known = usable & apart & (above > 0) & (below > 0)
        above, below = np.where(known, above, np.nan), np.where(known, below, np.nan)

        def variance(left: Floats, right: Floats | None = None) -> Floats:
            return np.asarray(((unmix @ layout.products(left, right)) * unmix).sum(axis=1))

        spread = variance(self.concordant) / above**2 + variance(self.discordant) / below**2
        spread -= 2 * variance(self.concordant, self.discordant) / (above * below)
        return np.log(above / below), np.sqrt(spread.clip(0) * self.inflation)

    def _mixing(self, profiles: list[Floats]) -> Floats:
        """How much of each item's covariance (columns) is in each item's products (rows).

        A residual holds a little of the person's other responses. The shares are exact in a
        complete test. Otherwise each row has the right sum, spread as it would be in one.
        """
        layout, freedom = self.projection.layout, self.projection.freedom
        weighted = np.column_stack(profiles) * np.sqrt(layout.counts)[:, None]
        others = (weighted @ np.linalg.pinv(weighted, 1e-7)) ** 2 * layout.together
        others /= layout.counts.clip(1)
        own = layout.by_item(freedom**2)
        others *= ((layout.by_item(freedom) - own) / (others.sum(axis=1) + 1e-300))[:, None]
        return others + np.diag(own)
