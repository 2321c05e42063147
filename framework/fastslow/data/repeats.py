"""Keeps a person's first response to an item."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import attrs
import numpy as np

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError
from fastslow.base.parallel import map_blocks
from fastslow.base.sorting import map_sorted, run_starts, sort_with_order, whole_runs
from fastslow.data.sessions import session_keys
from fastslow.data.trials import Trials

_ROWS_SEEN, _LARGEST_TABLE = 5000, 2_000_000


def first_responses(trials: Trials, *, by_day: bool, by_row: bool) -> Trials:
    """The first response of all or of each day: by time, or if `by_row` allows, by row order.

    Those of each day come in order of person, day and item, and the others as they were.
    """
    keys_of, limit = session_keys(trials, by_day=by_day)
    if _rises(keys_of, len(trials), np.less):
        return trials
    person = trials.codes("person")
    apart = whole_runs(person) if _rises(person.__getitem__, len(trials), np.less_equal) else ()
    time = trials.frame["time"].to_numpy().view(np.int64) if trials.has("time") else None
    rows_tell = time is None or _rises(time.__getitem__, len(trials), np.less_equal)
    earliest = partial(_earliest, None if rows_tell else time)
    kept = np.concatenate(map_sorted(earliest, keys_of, len(trials), limit, apart))
    if len(kept) < len(trials) and time is None and not by_row:
        order, keys = sort_with_order(keys_of(slice(None)))
        example = trials.frame.iloc[int(order[np.argmax(keys[1:] == keys[:-1])])]
        raise DataError(
            f"{len(trials) - len(kept):,} responses repeat an item: person {example['person']!r} "
            f"answers item {example['item']!r} more than once. "
            + trials.doubts.get("repeats", "If a column tells the rows apart, choose with --where.")
            + " If the later rows are second tries, name a time= column to use the first of each "
            'day, or give repeats="first" (--repeats first) to keep the first row.'
        )
    if by_day:
        return trials.only(kept, "repeated")
    repeated = np.ones(len(trials), dtype=bool)
    repeated[kept] = False
    return trials.without(repeated, "repeated")


def _rises(values_of: Callable[[slice], Ints], rows: int, compare: np.ufunc) -> bool:
    def rises(block: slice) -> bool:
        values = values_of(slice(block.start, block.stop + 1))
        return bool(compare(values[:-1], values[1:]).all())

    # Most values that do not rise show it at once.
    return rises(slice(0, _ROWS_SEEN)) and all(map_blocks(rises, rows))


def _earliest(time: Ints | None, rows: Ints, keys: Ints) -> Ints:
    """Of each run of equal keys, the row with the earliest time, or else its first."""
    starts = run_starts(keys)
    if time is not None and len(starts) < len(rows):
        again = np.flatnonzero(keys[1:] == keys[:-1])
        if (time.take(rows.take(again + 1)) < time.take(rows.take(again))).any():
            own = time.take(rows)
            least = np.minimum.reduceat(own, starts).repeat(np.diff(starts, append=len(rows)))
            ties = np.flatnonzero(own == least)
            starts = ties[run_starts(keys[ties])]
    return rows.take(starts)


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
