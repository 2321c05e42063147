"""The four responses that a split into fast and slow gives."""

import numpy as np

from fastslow.base.arrays import Floats, Ints

CATEGORY_NAMES = ("fast wrong", "slow wrong", "slow right", "fast right")
#: (correct, fast) of each category.
CATEGORIES = ((0, 1), (0, 0), (1, 0), (1, 1))


def draw_categories(probabilities: Floats, rng: np.random.Generator) -> Ints:
    """One category for each column of `probabilities`, whose first axis is the categories."""
    cumulative = np.cumsum(probabilities[:-1], axis=0)
    drawn: Ints = (rng.random(probabilities.shape[1:]) > cumulative).sum(axis=0, dtype=np.int8)
    return drawn
