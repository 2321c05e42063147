"""A session is one person's calendar day. One number says whose, which day and which item."""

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


def session_keys(trials: Trials, *, by_day: bool) -> Ints:
    """For each trial, a number that rises with person, then day, then item.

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
    if len(trials.labels("person")) * span * items >= 2**62:
        raise DataError("The times span too many days for this many persons and items.")
    person, item = trials.codes("person"), trials.codes("item")
    keys = np.empty(len(trials), dtype=np.int64)

    def fill(block: slice) -> None:
        own = np.multiply(person[block], span, dtype=np.int64, out=keys[block])
        if span > 1:
            own += days(time[block])
            own -= first_day
        own *= items
        own += item[block]

    map_blocks(fill, len(trials))
    return keys
