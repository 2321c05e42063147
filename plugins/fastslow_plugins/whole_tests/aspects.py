"""In what fast and slow responses differ: the tests that follow the headline."""

import numpy as np
import pandas as pd
import scipy

from fastslow.results.result import Evidence
from fastslow_plugins.whole_tests.dependence.evidence import DependenceEvidence
from fastslow_plugins.whole_tests.fit import critical_z

SHIFT, ITEMS, SPREAD, ABILITY = "shift", "items", "spread", "ability"


def aspects(dependence: DependenceEvidence, abilities: Evidence, alpha: float) -> pd.DataFrame:
    """A row for each way to differ. None is `found` unless the headline is.

    The shift is the headline's own effect, and is found if its interval excludes 0. The other three
    share one error rate, by the method of Holm (1979).
    """
    overall, items, scores = (
        table.iloc[0] for table in (dependence.table, dependence.same_effect, abilities.table)
    )
    # The interval may have been widened for bias, and the p is the one that agrees with it.
    margin = overall["high"] - overall["effect"] - critical_z(alpha) * overall["se"]
    z = max(abs(overall["effect"]) - margin, 0) / overall["se"] if overall["se"] > 0 else np.nan
    # An adaptive choice of items biases the conditional tests.
    plain = not dependence.adaptive
    p = np.array([items["p"], scores["spread_p"], scores["p"]]) if plain else np.full(3, np.nan)
    order = np.argsort(p)
    adjusted = np.empty(3)
    adjusted[order] = np.maximum.accumulate(p[order] * (np.isfinite(p).sum() - np.arange(3)))
    shift_p = 2 * scipy.special.ndtr(-abs(z))
    found = [overall["low"] > 0 or overall["high"] < 0, *(adjusted < alpha)]
    return pd.DataFrame(
        {
            "aspect": [SHIFT, ITEMS, SPREAD, ABILITY],
            "p": [shift_p, *p],
            "p_adjusted": [shift_p, *adjusted.clip(max=1)],
            "found": np.array(found) & bool(dependence.differs),
        }
    )
