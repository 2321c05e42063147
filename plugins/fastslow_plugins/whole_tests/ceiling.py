"""Items at a ceiling or a floor, whose infinite parameters are no degrees of freedom."""

from collections.abc import Iterable, Sequence

import numpy as np

from fastslow.base.arrays import Bools, Floats
from fastslow.data.categories import CATEGORIES


def at_ceiling(choices: Iterable[tuple[Sequence[int | None], Floats]]) -> Bools:
    """The items that are always right, always wrong, always fast or always slow.

    Every model fits that outcome perfectly, with however many parameters. Each choice is given as
    the option that each category takes, and the counts by option and item.
    """
    seen: dict[int, Floats] = {}
    for taken, counts in choices:
        for outcome, values in enumerate(zip(*CATEGORIES, strict=True)):
            pairs = {(t, value) for t, value in zip(taken, values, strict=True) if t is not None}
            value_of = dict(pairs)
            if len(value_of) == len(pairs) and len(set(value_of.values())) == 2:
                ones = np.array([value_of[option] for option in range(len(counts))])
                seen[outcome] = seen.get(outcome, 0) + np.array([1 - ones, ones]) @ counts
    one_way: Bools = np.any([(counts == 0).any(axis=0) for counts in seen.values()], axis=0)
    return one_way
