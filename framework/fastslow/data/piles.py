"""Finds piles of time-outs: many responses within a moment, where few were before.

This is a scan statistic (Kulldorff, 1997): each short window is compared with the stretch beside
it by a likelihood ratio, for its number of responses and for their accuracy.
"""

import attrs
import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow.data.time_tally import BINS_PER_DOUBLING, TimeTally

#: How late a time-out may be logged, as shares of the limit.
LATENESS = (0, 0.0003, 0.0007, 0.0015, 0.004, 0.01, 0.025, 0.06)
#: The stretch that a window is compared with: a share of its time, and at least three ticks.
STRETCH = 0.15
#: Chance reaches this log likelihood ratio about once in a hundred million windows.
_EVIDENCE = 16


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
    first = np.flatnonzero(tally.times > 3.5 * tick)
    first = first[(tally.times - stretch(tally.times, tick))[first] >= floors[tally.groups[first]]]
    group, time = tally.groups[first], tally.times[first]
    reach, step = stretch(time, tick), np.maximum(tick, time / BINS_PER_DOUBLING)
    below, right_below = tally.between(tally.find(group, time - reach), first)
    found: list[tuple[float, Pile]] = []
    for lateness in (*LATENESS, None):
        # A coarse clock logs a late time-out one tick on.
        end = time + 1.01 * step if lateness is None else time * (1 + lateness)
        stop = tally.find(group, end, past=True)
        size, right = tally.between(first, stop)
        span = tally.times[stop - 1] - time + step
        at = np.flatnonzero((size >= 3) & (size / span >= 2 * below / reach))
        if not len(at):
            continue
        size, right, span, stop, own = size[at], right[at], span[at], stop[at], group[at]
        high, late = tally.times[stop - 1], time[at] * (1 + LATENESS[-1]) + 1.01 * step[at]
        above, _ = tally.between(stop, tally.find(own, high + reach[at], past=True))
        beside = np.maximum(below[at], above)
        rest, right_rest = tally.between(first[at], tally.find(own, np.inf, past=True))
        soon, right_soon = tally.between(first[at], tally.find(own, late, past=True))

        accuracy = (right_below[at] + 0.5) / (below[at] + 1)
        is_brief = span <= 0.011 * time[at] + step[at]
        # On a coarse clock the pile also holds the last true responses.
        allowed = np.where(is_brief, np.maximum(0.1, accuracy / 2), 0.1)
        is_wrong = right <= allowed * size
        # Times may cluster on a screen's frames, so a tower is measured over 1% at least.
        height = size / np.maximum(span, 0.01 * time[at]) / ((beside + 1) / reach[at])
        is_tower = (height >= 5) & (rest <= np.minimum(1.1 * size, totals[own] / 2))
        is_tower &= is_brief | (not scored)
        stragglers = np.where(right_rest == right_soon, 1 / 3, 1 / 10)
        ends_wrong = is_wrong & (right_rest <= allowed * rest) & (rest - soon <= stragglers * rest)

        crowding = _log_ratio(size, beside, span / (span + reach[at]))
        failing = _log_ratio(right, size - right, accuracy) * (right < accuracy * size)
        failing *= below[at] / (below[at] + size / 4)  # That accuracy is itself an estimate.
        is_dense = size / span >= 2 * beside / reach[at]
        is_pile = is_dense & (is_wrong | is_tower) & (crowding + failing >= _EVIDENCE)
        # Times that hardly vary are crowded too, but nothing leads up to them.
        is_last = is_tower | (ends_wrong & (is_brief | (rest <= 0.75 * totals[own])))
        stands_out = (right <= 0.1 * size) & (height >= 2) & (failing >= _EVIDENCE)
        found += [
            (
                crowding[k] + failing[k],
                Pile(own[k], time[at[k]], high[k], size[k], is_last[k], stands_out[k]),
            )
            for k in np.flatnonzero(is_pile)
        ]
    return _apart([pile for _, pile in sorted(found, key=lambda pair: -pair[0])], tick)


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
