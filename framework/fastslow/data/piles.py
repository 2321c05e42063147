"""Finds piles of time-outs: many responses within a moment, where few were before.

This is a scan statistic (Kulldorff, 1997): each short window is compared with the stretch beside
it by a likelihood ratio, for its number of responses and for their accuracy.
"""

from functools import partial

import attrs
import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow.base.parallel import map_blocks
from fastslow.data.time_tally import BINS_PER_DOUBLING, TimeTally

#: How late a time-out may be logged, as shares of the limit.
LATENESS = (0, 0.0003, 0.0007, 0.0015, 0.004, 0.01, 0.025, 0.06)
#: The stretch that a window is compared with: a share of its time, and at least three ticks.
STRETCH = 0.15
#: Chance reaches this log likelihood ratio about once in a hundred million windows.
_EVIDENCE = 16
#: The most responses from a tower's start onwards, as a multiple of those in it.
_AFTER_A_TOWER = 1.1
#: Few enough entries for all their windows to stay in the cache.
_AT_ONCE = 1 << 15


@attrs.frozen
class Pile:
    group: int
    #: The first and the last time in it.
    low: float
    high: float
    responses: int
    #: Whether next to nothing comes after it, so that it marks a time limit.
    is_last: bool
    #: Whether it is wrong answers that tower over better ones, whatever comes after.
    stands_out: bool


def stretch(times: Floats, tick: float) -> Floats:
    return np.asarray(np.clip(3.01 * tick, STRETCH * times, times))


def find_piles(
    tally: TimeTally, tick: float, floors: Floats, totals: Ints, *, scored: bool
) -> list[Pile]:
    """The piles of each group, the clearest first.

    A group's tally starts at its floor, and `totals` counts its responses below that too. Without
    accuracy (`scored`), only a tall pile at the very end is one.
    """
    crowded = partial(_crowded_windows, tally, tick, floors, scored)
    first, stop, below, right_below = np.hstack(map_blocks(crowded, len(tally), _AT_ONCE))
    if not len(first):
        return []
    group, time, high = tally.groups[first], tally.times[first], tally.times[stop - 1]
    reach, step = stretch(time, tick), _step(time, tick)
    (size, right), span = tally.between(first, stop), high - time + step
    above, _ = tally.between(stop, tally.find(group, high + reach, past=True))
    beside = np.maximum(below, above)
    (soon, right_soon), (rest, right_rest) = _soon_and_rest(tally, first, tick)

    accuracy = (right_below + 0.5) / (below + 1)
    is_brief = span <= 0.011 * time + step
    # On a coarse clock the pile also holds the last true responses.
    allowed = np.where(is_brief, np.maximum(0.1, accuracy / 2), 0.1)
    is_wrong = right <= allowed * size
    # Times may cluster on a screen's frames, so a tower is measured over 1% at least.
    height = size / np.maximum(span, 0.01 * time) / ((beside + 1) / reach)
    is_tower = (height >= 5) & (rest <= np.minimum(_AFTER_A_TOWER * size, totals[group] / 2))
    is_tower &= is_brief | (not scored)
    stragglers = np.where(right_rest == right_soon, 1 / 3, 1 / 10)
    ends_wrong = is_wrong & (right_rest <= allowed * rest) & (rest - soon <= stragglers * rest)

    crowding = _log_ratio(size, beside, span / (span + reach))
    failing = _log_ratio(right, size - right, accuracy) * (right < accuracy * size)
    failing *= below / (below + size / 4)  # That accuracy is itself an estimate.
    evidence, is_dense = crowding + failing, size / span >= 2 * beside / reach
    found = np.flatnonzero(is_dense & (is_wrong | is_tower) & (evidence >= _EVIDENCE))
    # Times that hardly vary are crowded too, but nothing leads up to them.
    is_last = is_tower | (ends_wrong & (is_brief | (rest <= 0.75 * totals[group])))
    stands_out = (right <= 0.1 * size) & (height >= 2) & (failing >= _EVIDENCE)
    piles = [
        Pile(group[k], time[k], high[k], size[k], is_last[k], stands_out[k])
        for k in found[np.argsort(-evidence[found], kind="stable")]
    ]
    return _apart(piles, tick)


def _step(times: Floats, tick: float) -> Floats:
    return np.asarray(np.maximum(tick, times / BINS_PER_DOUBLING))


def _soon_and_rest(tally: TimeTally, first: Ints, tick: float) -> tuple[Ints, Ints]:
    """The counts from each entry on: as far as a time-out can be late, and to the group's end."""
    group, time = tally.groups[first], tally.times[first]
    late = time * (1 + LATENESS[-1]) + 1.01 * _step(time, tick)
    soon, rest = (tally.between(first, tally.find(group, end, past=True)) for end in (late, np.inf))
    return soon, rest


def _crowded_windows(
    tally: TimeTally, tick: float, floors: Floats, scored: bool, entries: slice
) -> Ints:
    """The windows from these entries that are twice as dense as the stretch below them.

    The rows are each one's first entry, its end, and that stretch's responses and right ones.
    """
    time = tally.times[entries]
    has_stretch = time - stretch(time, tick) >= floors[tally.groups[entries]]
    first = entries.start + np.flatnonzero((time > 3.5 * tick) & has_stretch)
    if not scored:
        (soon, _), (rest, _) = _soon_and_rest(tally, first, tick)
        first = first[rest <= _AFTER_A_TOWER * soon]
    if not len(first):
        return np.zeros((4, 0), dtype=int)
    group, time = tally.groups[first], tally.times[first]
    reach, step = stretch(time, tick), _step(time, tick)
    below = tally.between(tally.find(group, time - reach), first)
    # A coarse clock logs a late time-out one tick on.
    ends = np.vstack([np.multiply.outer(np.add(1, LATENESS), time), time + 1.01 * step])
    stop, running = tally.find(group, ends, past=True), tally.running[0]
    size, span = running.take(stop) - running.take(first), tally.times.take(stop - 1) - time + step
    crowded = np.flatnonzero((size >= 3) & (size / span >= 2 * below[0] / reach))
    at = crowded % len(first)
    return np.vstack([first[at], stop.take(crowded), below[:, at]])


def _log_ratio(hits: Ints, misses: Ints, chance: Floats) -> Floats:
    """The binomial log likelihood ratio of the observed share against `chance`."""
    total = hits + misses
    of_hits = hits * np.log(np.maximum(hits, 1) / (total * chance))
    return np.asarray(of_hits + misses * np.log(np.maximum(misses, 1) / (total * (1 - chance))))


def _apart(piles: list[Pile], tick: float) -> list[Pile]:
    """Of windows on the same pile, the first."""
    kept: dict[int, list[Pile]] = {}
    for pile in piles:
        others = kept.setdefault(pile.group, [])
        margin = 0.01 * pile.low + 1.01 * tick
        if all(pile.low > one.high + margin or pile.high < one.low - margin for one in others):
            others.append(pile)
    return [pile for group in kept.values() for pile in group]
