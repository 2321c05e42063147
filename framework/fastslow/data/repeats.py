"""Keeps a person's first response to an item."""

import numpy as np
import pandas as pd

from fastslow.base.errors import DataError
from fastslow.base.sorting import sort_with_order
from fastslow.data.sessions import SessionKeys
from fastslow.data.trials import Trials


def first_responses(trials: Trials, *, by_day: bool, by_row: bool) -> Trials:
    """The first response of all or of each day: by time, or if `by_row` allows, by row order."""
    key = SessionKeys.of(trials, by_day=by_day).keys
    order, ordered = sort_with_order(key)
    same = np.flatnonzero(ordered[1:] == ordered[:-1])
    if not len(same):
        return trials
    earlier, later = order[same], order[same + 1]
    if not trials.has("time") and not by_row:
        example = trials.frame.iloc[int(earlier[0])]
        raise DataError(
            f"{len(same):,} responses repeat an item: person {example['person']!r} answers item "
            f"{example['item']!r} more than once. Name a time= column to use the first of each "
            'day, or give repeats="first" (--repeats first) to keep the first row.'
        )
    repeated = np.zeros(len(trials), dtype=bool)
    repeated[later] = True
    time = trials.frame["time"].to_numpy() if trials.has("time") else None
    if time is not None and (time[later] < time[earlier]).any():
        repeated[earlier] = True
        rows = np.flatnonzero(repeated)
        repeated[pd.Series(time[rows], index=rows).groupby(key[rows], sort=False).idxmin()] = False
    return trials.without(repeated, "repeated")
