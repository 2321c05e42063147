"""Refuses times that are partly in another unit, or that are not those of single responses."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Ints
from fastslow.base.errors import DataError, listing
from fastslow.base.sorting import run_starts
from fastslow.data.partitions import Partitions
from fastslow.data.time_tally import BINS_PER_DOUBLING, TimeTally, time_bins
from fastslow.data.trials import Trials

#: The column that holds each row's file, while a folder is being read.
FILE = "{file}"
#: Of a large log, so many rows show its files and items, if that leaves enough for each.
_SAMPLE, _EACH = 200_000, 20
#: Runs of one label that are shorter than this are summed faster row by row.
_SHORT_RUN = 8
_AS_IS = "If the times are right, give as_is=True (--as-is)."


class _Summary(NamedTuple):
    """For each label: its responses, the sum of their bins, the right ones, and the bins' range."""

    labels: Any
    size: Ints
    total: Ints
    right: Ints
    low: Ints
    high: Ints

    def of(self, rows: Bools) -> _Summary:
        return self if rows.all() else _Summary(*(column[rows] for column in self))


#: How each count of a summary is added up.
_WAYS = (np.add, np.add, np.add, np.minimum, np.maximum)


def check_units(
    parts: Partitions, tally: TimeTally, columns: Sequence[str], codes: list[float], source: str
) -> None:
    """`codes` are times that say nothing of a unit."""
    groupings = [name for name in (FILE, "person", "item", "condition") if name in columns]
    summaries = parts.gather(partial(_summaries, groupings, codes))
    for at, name in enumerate(groupings):
        found = _pooled([summary[at] for summary in summaries])
        found, noun = found.of(found.size > 1), name.strip("{}")
        _check_one_unit(found, noun, source)
        if name != FILE:
            _check_times_vary(found, noun, tally, source)


def _pooled(parts: Sequence[_Summary]) -> _Summary:
    if len(parts) == 1:
        return parts[0]
    labels, *columns = map(np.concatenate, zip(*parts, strict=True))
    owner, labels = pd.factorize(labels)
    return _by_owner(labels, owner, columns)


def _summaries(groupings: Sequence[str], codes: list[float], trials: Trials) -> list[_Summary]:
    found = []
    for name in groupings:
        rows: slice | Ints = slice(None)
        if name != "person" and _EACH * len(trials.labels(name)) < _SAMPLE < len(trials):
            step = len(trials) // _SAMPLE  # One row of each stretch, out of step with the items.
            rows = np.arange(0, len(trials) - step, step)
            rows += np.random.default_rng(0).integers(step, size=len(rows))
        rt, group = trials.rt[rows], trials.codes(name)[rows]
        right = trials.frame["correct"].to_numpy()[rows] if "correct" in trials.frame else rt > 0
        if codes or not rt.all():
            timed = (rt > 0) & ~np.isin(rt, codes)
            rt, group, right = rt[timed], group[timed], right[timed]
        found.append(_summary(group, time_bins(rt), right, trials.labels(name)))
    return found


def _summary(group: Ints, bins: Ints, right: Any, labels: pd.Index) -> _Summary:
    # Rows mostly come in runs of one person, and a run is summed in one step.
    starts, columns = run_starts(group), [bins, right, bins, bins]
    if len(group) < _SHORT_RUN * len(starts):
        return _by_owner(labels, group.astype(np.intp), [np.int64(1), *columns])
    columns = [
        how.reduceat(values, starts, dtype=np.int64 if how is np.add else None)
        for how, values in zip(_WAYS[1:], columns, strict=True)
    ]
    sizes = np.diff(starts, append=len(group))
    return _by_owner(labels, group[starts].astype(np.intp), [sizes, *columns])


def _by_owner(labels: Any, owner: Ints, columns: Sequence[Any]) -> _Summary:
    totals = [np.full(len(labels), (1 << 30) * (how is np.minimum)) for how in _WAYS]
    for how, total, values in zip(_WAYS, totals, columns, strict=True):
        how.at(total, owner, values.astype(np.int64))
    return _Summary(labels, *totals)


def _check_one_unit(found: _Summary, noun: str, source: str) -> None:
    """Another unit makes a group of its own, far off. Fast and slow persons trail off instead."""
    doublings = found.total / found.size / BINS_PER_DOUBLING
    if len(doublings) < 2 or np.ptp(doublings) < 4:
        return
    ratio = 2 ** (doublings - np.quantile(doublings, 0.5, method="lower"))
    # Milliseconds beside seconds, and then minutes or hundredths, which need more evidence.
    for near, far, typical, fewest in ((50, 200, 400, 2), (6, 20, 45, 5)):
        for is_slower, off in ((True, ratio), (False, 1 / ratio)):
            odd = (off > far) & (found.size >= fewest)
            factor = np.median(off[odd]) / np.median(off[~odd]) if odd.any() else 1
            if factor < typical:
                continue
            own, rest = (part.right.sum() / part.size.sum() for part in (found.of(odd), found))
            is_careless = not is_slower and far < 200 and own < 0.8 * rest
            is_apart = 4 * ((off >= near) & (off <= far)).sum() <= odd.sum()
            if is_apart and not is_careless and (far == 200 or noun in ("file", "person")):
                names = listing(map(repr, found.labels[odd]))
                raise DataError(
                    f"{source}: the times of {odd.sum():,} of {len(odd):,} {noun}s are about "
                    f"{float(f'{factor:.1g}'):,.0f} times as "
                    f"{'long' if is_slower else 'short'} as the others', so they seem to be in "
                    f"another unit, such as seconds beside milliseconds: {names}. Convert them to "
                    f"one unit. {_AS_IS}"
                )


def _check_times_vary(found: _Summary, noun: str, tally: TimeTally, source: str) -> None:
    """One time for all of a person's items is the time of the whole test, or its mean."""
    same = found.low == found.high
    if len(same) < 5 or same.mean() < 0.9:
        if noun != "person" or not same.any():
            return
        # On a coarse clock rapid guesses all take one tick, and time-outs are all alike too.
        long = found.low > time_bins(10 * tally.tick)
        same &= long & (found.size >= 8) & (found.right > 0) & (found.high < tally.keys[-1])
    if same.any():
        raise DataError(
            f"{source}: {same.sum():,} of {len(same):,} {noun}s have one time for all their "
            f"responses ({listing(map(repr, found.labels[same]), 5)}), so it is a total, a mean or "
            f"a limit. Name the column of each response's own time with rt= (--rt). {_AS_IS}"
        )
