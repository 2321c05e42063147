"""Keeps a person's first response to an item."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.errors import DataError
from fastslow.base.sorting import sort_with_order
from fastslow.data.sessions import SessionKeys
from fastslow.data.trials import Trials

_ROWS_SEEN, _LARGEST_TABLE = 5000, 2_000_000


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
            f"{example['item']!r} more than once. "
            + trials.doubts.get("repeats", "If a column tells the rows apart, choose with --where.")
            + " If the later rows are second tries, name a time= column to use the first of each "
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


def with_repeats_explained(trials: Trials, head_of: Callable[[int], Mapping[str, Any]]) -> Trials:
    """Name a column that tells repeats apart, since they may be screens and not second tries.

    `head_of(n)` gives all the source's columns, as text, for the first n trials.
    """
    if not {"item", "correct"} <= set(trials.frame) or not 0 < len(trials) <= _LARGEST_TABLE:
        return trials
    head = trials.frame.head(_ROWS_SEEN)
    cell = head.groupby(["person", "item"], observed=True).ngroup()
    # With times, a log's later repeats are settled by the same-day rule.
    if (cell == cell.shift() if "time" in head else cell.duplicated()).mean() < 0.1:
        return trials
    doubts = dict(trials.doubts)
    for name, kind in head_of(_ROWS_SEEN).items():
        if len(set(kind)) > 12:
            continue
        kinds = head["correct"].groupby(kind).agg(["size", "mean"])
        cells = cell.groupby(kind).nunique()
        # The answers are a kind of row that most items have once, and that is right at times.
        once = (cells > 0.95 * kinds["size"]) & (cells > 0.7 * cell.nunique())
        for answers in kinds.index[once & kinds["mean"].between(0.01, 0.99)][:1]:
            keep = f'where="{name}={answers}" (--where "{name}={answers}")'
            told = f"The column {name!r} tells them apart: give {keep} to keep one kind."
            others = head["correct"][kind != answers]
            # To keep the first row would then keep a screen in place of an answer.
            come_first = (kind[~cell.duplicated()] != answers).mean() > 0.05
            if len(others) >= 10 and others.nunique() == 1 and come_first:
                screens = "Rows repeat an item, and some seem to be screens without an answer."
                doubts.setdefault("item", f"{screens} {told}")
            doubts.setdefault("repeats", told)
    return attrs.evolve(trials, doubts=doubts)
