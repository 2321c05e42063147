"""Whether items have enough responses for tests that fit fast and slow parameters to each."""

import numpy as np

from fastslow.data.categories import CATEGORIES
from fastslow_plugins.whole_tests.responses import Responses

#: A statistic whose mean is this many standard deviations too high rejects 7% at the .05 level.
MOST_DRIFT = 0.2
#: Past this the formula fails: the statistic of a nearly empty table is small, not large.
MOST_EXCESS = 0.3


def too_thin(data: Responses, parameters_per_item: int = 1) -> bool:
    """Whether the small excess that each item adds to a likelihood ratio adds up to matter.

    An item's excess is that of Williams (1976) for its table of speed by accuracy.
    """
    counts = data.counts()
    n, margins = counts.sum(axis=0), np.array(CATEGORIES).T @ counts
    varied = ((margins > 0) & (margins < n)).all(axis=0)
    if not varied.any():
        return False
    shares = margins[:, varied] / n[varied]
    excess = (1 / (shares * (1 - shares)) - 1).prod(axis=0) / (6 * n[varied])
    drift = excess.clip(max=MOST_EXCESS).sum() / np.sqrt(2 * varied.sum())
    return bool(drift * max(parameters_per_item, 1) > MOST_DRIFT)
