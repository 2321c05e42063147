"""A session is one person's calendar day. One number says whose, which day and which item."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError
from fastslow.base.parallel import map_blocks
from fastslow.data.trials import Trials


def days(time: NDArray[np.datetime64]) -> Ints:
    """Several times faster than a cast to days."""
    return time.view(np.int64) // int(
        np.array(1, "datetime64[D]").astype(time.dtype).view(np.int64)
    )


def session_keys(trials: Trials, *, by_day: bool) -> tuple[Callable[[slice], Ints], int]:
    """For any block of trials, numbers that rise with person, then day, then item; and their limit.

    Without times, or unless `by_day`, all of a person's trials are one session.
    """
    first_day, span = 0, 1
    if by_day and trials.has("time") and len(trials):
        time = trials.frame["time"].to_numpy()
        ticks = time.view(np.int64)
        ends = map_blocks(lambda block: (ticks[block].min(), ticks[block].max()), len(ticks))
        end_days = days(np.array(ends).view(time.dtype))
        first_day, span = int(end_days.min()), int(np.ptp(end_days)) + 1
    items = len(trials.labels("item"))
    if (limit := len(trials.labels("person")) * span * items) >= 2**62:
        raise DataError("The times span too many days for this many persons and items.")
    person, item = trials.codes("person"), trials.codes("item")

    def keys_of(block: slice) -> Ints:
        keys: Ints = np.multiply(person[block], span, dtype=np.int64)
        if span > 1:
            keys += days(time[block])
            keys -= first_day
        keys *= items
        keys += item[block]
        return keys

    return keys_of, limit
