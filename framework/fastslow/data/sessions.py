"""A session is one person's calendar day. One number says whose, which day and which item."""

import attrs
import numpy as np

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError
from fastslow.base.parallel import parallel_map
from fastslow.data.trials import Trials

ROWS_AT_ONCE = 1 << 17


@attrs.frozen
class SessionKeys:
    """For each trial: person, day and item as fields of whole bits, which shifts take apart."""

    keys: Ints
    day_bits: int
    item_bits: int

    @classmethod
    def of(cls, trials: Trials, *, by_day: bool) -> SessionKeys:
        """Without times, or unless `by_day`, all of a person's trials are one session."""
        first_day, day_bits = 0, 0
        if by_day and trials.has("time") and len(trials):
            time = trials.frame["time"].to_numpy()
            per_day = int(np.array(1, dtype="datetime64[D]").astype(time.dtype).view(np.int64))
            ticks = time.view(np.int64)
            first_day = int(ticks.min()) // per_day
            day_bits = (int(ticks.max()) // per_day - first_day).bit_length()
        item_bits = len(trials.labels("item")).bit_length()
        if len(trials.labels("person")).bit_length() + day_bits + item_bits > 61:
            raise DataError("The times span too many days for this many persons and items.")
        person, item = trials.codes("person"), trials.codes("item")
        keys = np.empty(len(trials), dtype=np.int64)

        def fill(start: int) -> None:
            rows = slice(start, start + ROWS_AT_ONCE)
            own = np.left_shift(person[rows], day_bits, dtype=np.int64, out=keys[rows])
            if day_bits:
                own += ticks[rows] // per_day
                own -= first_day
            own <<= item_bits
            own |= item[rows]

        parallel_map(fill, range(0, len(trials), ROWS_AT_ONCE))
        return cls(keys, day_bits, item_bits)
