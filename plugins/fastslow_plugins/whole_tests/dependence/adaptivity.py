"""Whether the items that persons were given follow their ability."""

import numpy as np

from fastslow.base.arrays import Floats
from fastslow_plugins.whole_tests.dependence.projection import Projection
from fastslow_plugins.whole_tests.layout import Layout

#: The share of the variance in ability that the choice of an item may explain.
MOST_EXPLAINED = 0.05


def is_adaptive(layout: Layout, correct: Floats) -> bool:
    """True if knowing that a person met an item says much about the person's ability."""
    if layout.counts.min() == layout.persons:
        return False
    easiness, _ = Projection.of(layout, [np.ones(layout.items)]).fit(correct)
    scores = layout.by_person(correct - easiness[layout.item]) / layout.lengths
    ability = layout.to_responses(scores)
    free = len(ability) - layout.items
    if free <= 0 or ability.var() < 1e-12:
        return False
    explained = 1 - (layout.within_items(ability) ** 2).sum() / free / ability.var()
    # Groups that got their booklets at random still differ a little, by chance.
    return bool(explained > MOST_EXPLAINED + 6 / layout.persons)
