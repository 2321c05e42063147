"""In what fast and slow responses differ: the tests that follow the headline."""

import numpy as np
import pandas as pd
import scipy

from fastslow.results.result import Evidence
from fastslow_plugins.whole_tests.dependence.evidence import DependenceEvidence

SHIFT, ITEMS, SPREAD, ABILITY = "shift", "items", "spread", "ability"


def aspects(dependence: DependenceEvidence, abilities: Evidence, alpha: float) -> pd.DataFrame:
    """A row for each way to differ. None is `found` unless the headline is.

    The shift is the headline's own effect, and is found if its interval excludes 0. The other three
    share one error rate, by the method of Holm (1979).
    """
    overall, items, scores = (
        table.iloc[0] for table in (dependence.table, dependence.same_effect, abilities.table)
    )
    z = overall["effect"] / overall["se"] if overall["se"] else np.nan
    # An adaptive choice of items widens the interval, and biases the conditional tests.
    plain = not dependence.adaptive
    p = np.array([items["p"], scores["spread_p"], scores["p"]]) if plain else np.full(3, np.nan)
    order = np.argsort(p)
    adjusted = np.empty(3)
    adjusted[order] = np.maximum.accumulate(p[order] * (np.isfinite(p).sum() - np.arange(3)))
    shift_p = 2 * scipy.special.ndtr(-abs(z)) if plain else np.nan
    found = [overall["low"] > 0 or overall["high"] < 0, *(adjusted < alpha)]
    return pd.DataFrame(
        {
            "aspect": [SHIFT, ITEMS, SPREAD, ABILITY],
            "p": [shift_p, *p],
            "p_adjusted": [shift_p, *adjusted.clip(max=1)],
            "found": np.array(found) & bool(dependence.differs),
        }
    )
