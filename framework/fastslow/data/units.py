"""Refuses times that are partly in another unit, or that are not those of single responses."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from fastslow.base.errors import DataError, listing
from fastslow.data.partitions import Partitions
from fastslow.data.time_tally import BINS_PER_DOUBLING, TimeTally, time_bins
from fastslow.data.trials import Trials

#: The column that holds each row's file, while a folder is being read.
FILE = "{file}"
_AS_IS = "If the times are right, give as_is=True (--as-is)."


def check_units(
    parts: Partitions, tally: TimeTally, columns: Sequence[str], codes: list[float], source: str
) -> None:
    """`codes` are times that say nothing of a unit."""
    groupings = [name for name in (FILE, "person", "item", "condition") if name in columns]
    summaries = parts.gather(partial(_summaries, groupings, codes))
    for at, name in enumerate(groupings):
        found = pd.concat([summary[at] for summary in summaries])
        if len(summaries) > 1:
            ways = {"size": "sum", "sum": "sum", "right": "sum", "low": "min", "high": "max"}
            found = found.groupby(level=0, sort=False).agg(ways)
        noun = name.strip("{}")
        _check_one_unit(found[found["size"] > 1], noun, source)
        if name != FILE:
            _check_times_vary(found[found["size"] > 1], noun, tally, source)


def _summaries(groupings: Sequence[str], codes: list[float], trials: Trials) -> list[pd.DataFrame]:
    """For each label: its responses and right ones, and the sum and range of their bins."""
    rt = trials.rt
    rows = (rt > 0) & ~np.isin(rt, codes) if codes or not rt.all() else slice(None)
    bins = time_bins(rt[rows])
    correct = trials.frame["correct"].to_numpy()[rows] if "correct" in trials.frame else None
    found = []
    for name in groupings:
        group, count = trials.codes(name)[rows], len(trials.labels(name))
        # Rows mostly come in runs of one person or file, and a run is summed in one step.
        starts = np.flatnonzero(np.diff(group, prepend=-1))
        in_runs = len(starts) < len(group) / 4
        owner = (group[starts] if in_runs else group).astype(np.intp)
        summary = {}
        for column, how, values, first in (
            ("size", np.add, np.broadcast_to(np.int64(1), len(bins)), 0),
            ("sum", np.add, bins, 0),
            ("right", np.add, np.ones(len(bins), np.int8) if correct is None else correct, 0),
            ("low", np.minimum, bins, 1 << 30),
            ("high", np.maximum, bins, 0),
        ):
            summary[column] = np.full(count, first, dtype=np.int64)
            own = (
                how.reduceat(values, starts, dtype=np.int64) if in_runs else values.astype(np.int64)
            )
            how.at(summary[column], owner, own)
        found.append(pd.DataFrame(summary, trials.labels(name)))
    return found


def _check_one_unit(found: pd.DataFrame, noun: str, source: str) -> None:
    """Another unit makes a group of its own, far off. Fast and slow persons trail off instead."""
    if len(found) < 2:
        return
    doublings = found["sum"] / found["size"] / BINS_PER_DOUBLING
    ratio = 2 ** (doublings - doublings.quantile(0.5, "lower"))
    # Milliseconds beside seconds, and then minutes or hundredths, which need more evidence.
    for near, far, typical, fewest in ((50, 200, 400, 2), (6, 20, 45, 5)):
        for is_slower, off in ((True, ratio), (False, 1 / ratio)):
            odd = (off > far) & (found["size"] >= fewest)
            factor = off[odd].median() / off[~odd].median() if odd.any() else 1
            if factor < typical:
                continue
            own, rest = (part["right"].sum() / part["size"].sum() for part in (found[odd], found))
            is_careless = not is_slower and far < 200 and own < 0.8 * rest
            is_apart = 4 * off.between(near, far).sum() <= odd.sum()
            if is_apart and not is_careless and (far == 200 or noun in ("file", "person")):
                names = listing(map(repr, found.index[odd]))
                raise DataError(
                    f"{source}: the times of {odd.sum():,} of {len(found):,} {noun}s are about "
                    f"{float(f'{factor:.1g}'):,.0f} times as "
                    f"{'long' if is_slower else 'short'} as the others', so they seem to be in "
                    f"another unit, such as seconds beside milliseconds: {names}. Convert them to "
                    f"one unit. {_AS_IS}"
                )


def _check_times_vary(found: pd.DataFrame, noun: str, tally: TimeTally, source: str) -> None:
    """One time for all of a person's items is the time of the whole test, or its mean."""
    same = found["low"] == found["high"]
    if len(found) < 5 or same.mean() < 0.9:
        if noun != "person" or not same.any():
            return
        # On a coarse clock rapid guesses all take one tick, and time-outs are all alike too.
        long = found["low"] > time_bins(10 * tally.tick)
        same &= (
            long & (found["size"] >= 8) & (found["right"] > 0) & (found["high"] < tally.keys[-1])
        )
    if same.any():
        raise DataError(
            f"{source}: {same.sum():,} of {len(found):,} {noun}s have one time for all their "
            f"responses ({listing(map(repr, found.index[same]), 5)}), so it is a total, a mean or "
            f"a limit. Name the column of each response's own time with rt= (--rt). {_AS_IS}"
        )
