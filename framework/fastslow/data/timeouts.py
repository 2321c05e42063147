"""Time limits: found from the time-outs that pile up at them, or given and checked."""

from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import DataError, listing
from fastslow.base.parallel import ROWS_AT_ONCE, map_blocks
from fastslow.data.partitions import Partitions
from fastslow.data.piles import LATENESS, Pile, find_piles
from fastslow.data.time_tally import BINS_PER_DOUBLING, TimeTally
from fastslow.data.trials import Trials

#: With fewer different times, as in data that are already split, nothing is a pile.
FEWEST_TIMES = 5


@attrs.frozen(eq=False)
class TimeLimits:
    """What makes a response a time-out."""

    #: The column whose labels have the limits.
    by: str
    #: For each label, the time from which responses are time-outs. Infinite if there is none.
    limits: Floats
    #: Ranges of time that hold time-outs, although other persons had extra time.
    piles: Sequence[tuple[float, float]] = ()

    def __bool__(self) -> bool:
        return bool(self.piles) or bool(np.isfinite(self.limits).any())

    def timed_out(self, trials: Trials) -> Bools:
        rt, distinct = trials.rt, np.unique(self.limits)
        late = rt >= (distinct[0] if len(distinct) == 1 else self.limits[trials.codes(self.by)])
        for low, high in self.piles:
            late |= (rt >= low) & (rt < high)
        return late

    def cut_at(self, timeouts: Trials) -> Floats:
        """The limit that each of these time-outs ran into."""
        rt = np.minimum(timeouts.rt, self.limits[timeouts.codes(self.by)])
        for low, high in self.piles:
            rt[(rt >= low) & (rt < high)] = low
        return rt

    def describe(self) -> str:
        times = {*self.limits[np.isfinite(self.limits)], *(low for low, _ in self.piles)}
        shown = dict.fromkeys(f"{float(f'{time:.4g}'):g}" for time in sorted(times))
        varying = f", by {self.by}" if len(shown) > 1 and not self.piles else ""
        return f"Responses pile up at {listing(shown, 5)}{varying}: they are time-outs."


def find_limits(parts: Partitions, by: str, pooled: TimeTally | None = None) -> TimeLimits:
    """The limits that the data show, for each label of `by`.

    A label with enough time-outs shows its own limit. One with only a few takes the limit that it
    shares with others, which shows when all are tallied together.
    """
    sizes, tops, scored = zip(*parts.gather(partial(_sizes_and_tops, by)), strict=True)
    totals, limits = np.sum(sizes, axis=0), np.full(len(sizes[0]), np.inf)
    pooled = pooled or parts.reduce(TimeTally.of, TimeTally.merge)
    if len(pooled) < FEWEST_TIMES:
        return TimeLimits(by, limits)
    slowest_wrong, slowest_right = np.max(tops, axis=0).T
    floors = 0.75 * np.where(slowest_right > 0, slowest_right, slowest_wrong) - 4 * pooled.tick
    tails = parts.reduce(partial(TimeTally.of, by=by, floors=floors), TimeTally.merge)
    find = partial(find_piles, tick=pooled.tick, scored=scored[0])

    for pile in find(tails, floors=floors, totals=totals):
        if pile.is_last:
            limits[pile.group] = min(limits[pile.group], _limit(pile, tails))
    inner = []
    shared = find(pooled, floors=np.zeros(1), totals=totals.sum(keepdims=True))
    for pile in sorted(shared, key=lambda pile: (pile.is_last, -pile.low)):
        low, high = _limit(pile, pooled), float(pile.high * (1 + 1 / BINS_PER_DOUBLING))
        inside, ends_here = _ending_at(pile, tails, len(limits), pooled.tick)
        is_own = (limits > 0.99 * low) & (limits < 1.01 * high)
        explained = inside[ends_here | is_own].sum()
        if pile.stands_out and not pile.is_last and explained < 0.7 * pile.responses:
            if sum(parts.gather(partial(_slower_by_same, low, high))) <= 0.1 * pile.responses:
                inner.append((low, high))
            elif explained < 0.3 * pile.responses:
                # The same persons go on past it on the same items, so it is no time limit.
                limits[is_own] = np.inf
                continue
        shares = is_own | (np.isinf(limits) & (ends_here | pile.is_last))
        limits[shares] = np.minimum(limits[shares], low)
    if _ends_in_ties(pooled):
        limits = np.minimum(limits, pooled.times[-1])
    if pooled.times[-1] > 3 * pooled.times[-2]:
        # Time-outs stored as a code such as 999 ran into a limit near the slowest true time.
        is_code = np.isfinite(limits) & (limits > 3 * pooled.times[-2])
        limits[is_code] = pooled.times[-2] * (1 + 2 / BINS_PER_DOUBLING)
    return TimeLimits(by, limits, tuple(inner))


def _sizes_and_tops(by: str, trials: Trials) -> tuple[Ints, Floats, bool]:
    """For each label, its responses, and its slowest wrong and right one."""
    scored, count = "correct" in trials.frame, len(trials.labels(by))
    rt, group = trials.rt, trials.codes(by)
    correct = trials.frame["correct"].to_numpy() if scored else np.ones(len(rt), np.int8)

    def of_block(block: slice) -> tuple[Ints, Floats]:
        cell, tops = np.left_shift(group[block], 1, dtype=np.intp), np.zeros(2 * count)
        cell += correct[block].astype(bool)
        np.maximum.at(tops, cell, rt[block])
        return np.bincount(cell, minlength=2 * count), tops

    sizes, tops = zip(*map_blocks(of_block, len(rt), max(ROWS_AT_ONCE, 8 * count)), strict=True)
    by_label = np.sum(sizes, axis=0).reshape(-1, 2).sum(axis=1)
    return by_label, np.max(tops, axis=0).reshape(-1, 2), scored


def _limit(pile: Pile, tally: TimeTally) -> float:
    """The start of a pile, or the round time that it all but starts at."""
    rounded = float(f"{pile.low:.2g}")
    joining, _ = tally.between(*tally.find(pile.group, [rounded, pile.low]))
    gap, width = pile.low - rounded, pile.high - pile.low
    if 0 < gap <= min(width, 0.01 * pile.low) and joining / gap >= pile.responses / width / 4:
        return rounded
    rounded = float(f"{pile.low:.3g}")
    missed, _ = tally.between(*tally.find(pile.group, [pile.low, rounded]))
    is_near = abs(rounded / pile.low - 1) < 0.002 and missed <= 0.01 * pile.responses
    return rounded if is_near else float(pile.low)


def _slower_by_same(low: float, high: float, trials: Trials) -> int:
    """How many clearly slower responses the persons in a pile have."""
    rt, person = trials.rt, trials.codes("person")
    return int(np.isin(person[rt > 1.02 * high], person[(rt >= low) & (rt < high)]).sum())


def _ending_at(pile: Pile, tails: TimeTally, count: int, tick: float) -> tuple[Ints, Bools]:
    """Each label's responses in a pile, and whether they end there."""
    groups = np.arange(count)
    first = tails.find(groups, pile.low)
    inside, soon, rest = (
        tails.between(first, tails.find(groups, end, past=True))
        for end in (1.002 * pile.high, pile.low * (1 + LATENESS[-1]) + 1.01 * tick, np.inf)
    )
    ending = (inside[0] > rest[0] / 2) & (soon[0] >= 0.9 * rest[0]) & (rest[1] <= 0.2 * rest[0])
    return inside[0], ending


def _ends_in_ties(pooled: TimeTally) -> bool:
    """Whether wrong answers share the largest time. In small data, three are enough."""
    size, right = pooled.responses[-1], pooled.right[-1]
    # A coarse clock also gives ties, but then the time just below is about as common.
    return bool(size >= 3 and right <= 0.1 * size and size > min(19, 2 * pooled.responses[-2]))


def check_deadlines(parts: Partitions, deadlines: Floats) -> None:
    """Refuse deadlines, one for each item, that cannot be in the unit of the data."""
    counts = np.array(parts.gather(partial(_against, deadlines)))
    past, near, total = counts.sum(axis=0)
    shown = listing((f"{time:g}" for time in np.unique(deadlines[np.isfinite(deadlines)])), 3)
    if past > 0.5 * total:
        raise DataError(
            f"{past / total:.0%} of the responses are past the deadline of {shown}. Is the "
            "deadline in seconds and the data in milliseconds? Give it in the data's unit."
        )
    if total and shown and not near:
        raise DataError(
            f"No response is slow: none took a fiftieth of the deadline of {shown}. Is the "
            "deadline in milliseconds and the data in seconds? Give it in the data's unit."
        )


def _against(deadlines: Floats, trials: Trials) -> tuple[int, int, int]:
    rt, item, is_shared = trials.rt, trials.codes("item"), len(set(deadlines)) == 1

    def past_and_near(block: slice) -> tuple[int, int]:
        own = deadlines[0] if is_shared else deadlines[item[block]]
        return int(np.count_nonzero(rt[block] > own)), int(np.count_nonzero(rt[block] >= own / 50))

    past, near = np.sum(map_blocks(past_and_near, len(rt)), axis=0)
    return past, near, len(rt)
