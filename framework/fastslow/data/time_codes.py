"""Finds times such as 0 and 999 that stand for no response."""

import re
from functools import partial

import numpy as np
import pandas as pd
lazy from scipy.special import bdtr

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import DataError
from fastslow.data.partitions import Partitions
from fastslow.data.time_tally import TimeTally, time_bins
from fastslow.data.timeouts import find_limits
from fastslow.data.trials import Trials

_LIKE_A_CODE = re.compile(r"9{2,}[78]?(\.9+)?|9\.9{2,}|8{3,}|7{3,}|32767|65535")
#: A time is compared with this many different times on either side.
_NEIGHBOURS = 10


def if_a_code(role: str) -> str:
    """The advice for a value that may mark a missing response."""
    option = f"missing={{{role!r}: ['{{value}}']}} (--missing {role}={{value}})"
    return f"If it marks a missing response, give {option}."


def why_impossible(rt: Floats, is_trimmed: bool) -> str | None:
    """The error about negative or infinite times, unless a trim may leave them out.

    They are a code, a glitch of the clock, or a way to store the answer.
    """
    sizes, others = np.unique(-rt[(rt < 0) & np.isfinite(rt)]), rt[rt > 0]
    is_code = all(re.fullmatch(r"(1|2|7+|8+|9+\d?)(\.9+)?", f"{size:g}") for size in sizes[:4])
    is_code &= len(sizes) < 4
    is_alike = not is_code and (not len(others) or 1 / 4 < np.median(sizes) / np.median(others) < 4)
    if is_alike and np.mean(rt < 0) > 0.005:
        return (
            "{value} is negative, and the sign seems to hold the answer. If negative times are "
            'errors, give sign="correct" (--sign correct), and if they are one of two answers, '
            "--sign answer. If the times are logarithms, convert them back."
        )
    fix = if_a_code("rt") if is_code else "To leave out all such times, give --trim 0 1e9."
    return None if is_trimmed else f"{{value}} is not a response time. {fix}"


def find_codes(
    parts: Partitions, tally: TimeTally, by: str | None, kept: tuple[float, float], source: str
) -> tuple[list[float], list[float]]:
    """The times that mean no response, and those that stand for time-outs on items.

    A pile that is neither, and lies in the range that is `kept`, is an error.
    """
    codes, timeouts = [0.0] * (kept[0] == 0 and _zero_is_a_code(tally)), list[float]()
    if len(tally) <= _NEIGHBOURS:
        return codes, timeouts
    detached, towers = _detached(tally), _towers(tally)
    suspects = tally.keys[np.union1d(detached, towers)]
    if not len(suspects):
        return codes, timeouts
    exact = pd.concat(parts.gather(partial(_exact_times, suspects))).groupby("rt").sum()
    for time, size, right in exact.itertuples():
        at = int(tally.find(0, time))
        if size <= tally.responses[at] / 2:
            continue
        is_like_a_code = bool(_LIKE_A_CODE.fullmatch(f"{time:.7g}"))
        is_code = is_like_a_code or (at in detached and size >= 3)
        if is_code and by == "item" and at == len(tally) - 1 and size >= 3 and right <= size / 10:
            timeouts.append(time)
        elif is_code and kept[0] <= time <= kept[1]:
            codes.append(time)
        elif is_code:
            timeouts.append(time)
        elif at in towers and size >= 20 and kept[0] <= time <= kept[1]:
            limits = by and find_limits(parts, by, tally)
            starts = [*limits.limits, *(low for low, _ in limits.piles)] if limits else []
            if not any(0.94 * time <= start <= time for start in starts):
                raise DataError(
                    f"{source}: {size:,} responses have exactly the time {time:g}, and hardly any "
                    f"a time next to it. If it marks a time-out or a missing response, give "
                    f"missing={{'rt': [{time:g}]}} (--missing rt={time:g}). If these are true "
                    "times, give as_is=True (--as-is)."
                )
    return codes, timeouts


def _zero_is_a_code(tally: TimeTally) -> bool:
    """A clock of whole seconds gives true zeros, but then they are like the times just above."""
    if tally.times[0] > 0:
        return False
    if len(tally) < 3:
        return bool(tally.responses[0] > 3 or len(tally) < 2)
    if tally.times[1] > 3.5 * np.diff(tally.times[1:1000]).min():
        return True
    (zeros, ones), (right, right_ones) = tally.responses[:2], tally.right[:2]
    if right < tally.right.sum() * zeros / tally.responses.sum() / 2:
        # Rapid guesses are at chance, not always wrong.
        chance = (right_ones + 2.5 * tally.right.sum() / tally.responses.sum()) / (ones + 5)
        if right <= zeros * chance / 3 and bdtr(right, zeros, chance) < 0.01:
            return True
    # In a quick task most times are 0, and each later tick is rarer.
    return bool(zeros > 2 * ones + 3 and ones < tally.responses[2:].max())


def _detached(tally: TimeTally) -> Ints:
    """The last few times if a wide gap precedes them, and a first that is far too short."""
    last = np.arange(len(tally) - 4, len(tally))
    found = last[np.maximum.accumulate(tally.times[last] > 3 * tally.times[last - 1])]
    first = int(tally.times[0] == 0)
    return np.append(found, first) if tally.times[first + 1] > 20 * tally.times[first] else found


def _towers(tally: TimeTally) -> Ints:
    """The times that are many times as common as any near them."""
    sizes, times = tally.responses, tally.times
    # The first ticks of a coarse clock hold the rapid guesses.
    at = np.flatnonzero((sizes >= max(5, sizes.sum() / 2000)) & (times > 5 * tally.tick))
    around = np.pad(sizes * (times > 0), _NEIGHBOURS)[at[:, None] + np.arange(2 * _NEIGHBOURS + 1)]
    height = sizes[at] / np.maximum(np.delete(around, _NEIGHBOURS, axis=1).max(axis=1), 1)
    at, height = at[height >= 4], height[height >= 4]
    is_like_a_code = np.array([_LIKE_A_CODE.fullmatch(f"{time:.4g}") for time in times[at]], bool)
    at = at[(height >= 10) | is_like_a_code]
    # Many towers are the ticks of a coarser clock that some persons had.
    return np.asarray(at if len(at) <= 3 else at[sizes[at] > 5 * np.median(sizes[at])])


def _exact_times(bins: Ints, trials: Trials) -> pd.DataFrame:
    rows = trials.frame[np.isin(time_bins(trials.rt), bins)]
    return pd.DataFrame({"rt": rows["rt"], "size": 1, "right": rows.get("correct", 1)}).pipe(
        lambda found: found.astype({"right": int}).groupby("rt").sum()
    )
