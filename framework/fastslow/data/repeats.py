"""Keeps a person's first response to an item."""

import numpy as np
import pandas as pd

from fastslow.core.arrays import Ints
from fastslow.core.errors import DataError
from fastslow.data.trials import Trials


def days(trials: Trials) -> Ints:
    """Each trial's calendar day, counted from the first. Without times, all are day 0."""
    if not trials.has("time") or not len(trials):
        return np.zeros(len(trials), dtype=np.int64)
    time = trials.frame["time"].to_numpy()
    ticks = np.array(1, dtype="datetime64[D]").astype(time.dtype).view(np.int64)
    day: Ints = time.view(np.int64) // int(ticks)
    return day - int(day.min())


def first_responses(trials: Trials, *, by_day: bool, by_row: bool) -> Trials:
    """The first response of all or of each day: by time, or if `by_row` allows, by row order."""
    key = trials.codes("person").astype(np.int64)
    if by_day:
        day = days(trials)
        key = key * (int(day.max(initial=0)) + 1) + day
    key = key * len(trials.labels("item")) + trials.codes("item")
    order, ordered = sort_with_order(key)
    same = ordered[1:] == ordered[:-1]
    if not same.any():
        return trials
    if not trials.has("time") and not by_row:
        example = trials.frame.iloc[int(order[same.argmax()])]
        raise DataError(
            f"{same.sum():,} responses repeat an item: person {example['person']!r} answers item "
            f"{example['item']!r} more than once. Name a time= column to use the first of each "
            'day, or give repeats="first" (--repeats first) to keep the first row.'
        )
    later, earlier = order[1:][same], order[:-1][same]
    repeated = np.zeros(len(trials), dtype=bool)
    repeated[later] = True
    time = trials.frame["time"].to_numpy() if trials.has("time") else None
    if time is not None and (time[later] < time[earlier]).any():
        repeated[earlier] = True
        rows = np.flatnonzero(repeated)
        repeated[pd.Series(time[rows], index=rows).groupby(key[rows], sort=False).idxmin()] = False
    return trials.without(repeated, "repeated")


def sort_with_order(key: Ints) -> tuple[Ints, Ints]:
    """The stable order of non-negative keys, and the keys in that order."""
    bits = len(key).bit_length()
    if int(key.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(key, kind="stable")
        return order, key[order]
    # Sorting keys with their row packed in is several times faster than argsort.
    packed = key << bits
    packed |= np.arange(len(key))
    packed.sort()
    return packed & ((1 << bits) - 1), packed >> bits
