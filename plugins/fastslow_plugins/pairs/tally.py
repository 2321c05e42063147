"""Adds up cell keys, in memory that follows the cells that occur."""

import functools
import operator
from collections.abc import Sequence

import attrs
import numpy as np

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError
from fastslow.base.sorting import run_starts, sort_with_order
from fastslow.data.categories import CATEGORIES

#: The most possible keys for which a plain array of counters is used.
MAX_DENSE = 1 << 25
#: Up to this many counters stay in the processor's cache, and can be visited in any order.
CACHED = 1 << 19
BUFFER = 1 << 21
SIDE = len(CATEGORIES)
CELLS = SIDE * SIDE
#: A survey of this many pairs under four models takes about 4 GB.
MAX_PAIRS = 3_000_000


def check_pairs(count: int, found: str) -> None:
    if count > MAX_PAIRS:
        raise DataError(
            f"{found} past the limit of {MAX_PAIRS:,} pairs. Check the person column, or choose "
            "items with most_played=."
        )


@attrs.frozen
class Counts:
    """Distinct keys in order, and how often each occurred."""

    keys: Ints
    counts: Ints

    def __sizeof__(self) -> int:
        """Tells a cluster's workers what moving it to disk would free."""
        return self.keys.nbytes + self.counts.nbytes

    @classmethod
    def merge(cls, parts: Sequence[Counts]) -> Counts:
        if len(parts) == 1:
            return parts[0]
        order, keys = sort_with_order(np.concatenate([part.keys for part in parts]))
        starts = run_starts(keys)
        if len(starts) > MAX_PAIRS:
            check_pairs(len(run_starts(keys // CELLS)), "The items that are answered together are")
        counts = np.concatenate([part.counts for part in parts])[order]
        return cls(keys[starts], np.add.reduceat(counts, starts, dtype=np.int32))


class Tally:
    """Counts keys below `size`, of which about `expected` will be added."""

    def __init__(self, size: int, expected: int) -> None:
        dense = size <= min(MAX_DENSE, 16 * expected)
        self.counters = np.zeros(size, dtype=np.int32) if dense else None
        self.waiting: list[Ints] = []
        self.waiting_size = 0
        self.done = Counts(np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int32))

    def add(self, keys: Ints) -> None:
        self.waiting.append(keys)
        self.waiting_size += len(keys)
        if self.waiting_size > max(BUFFER, len(self.done.keys)):
            self.flush()

    def flush(self) -> None:
        if not self.waiting:
            return
        keys, self.waiting, self.waiting_size = np.concatenate(self.waiting), [], 0
        if self.counters is not None and len(self.counters) <= CACHED:
            self.counters += np.bincount(keys, minlength=len(self.counters))
            return
        keys.sort()
        if self.counters is not None:
            np.add.at(self.counters, keys, np.int32(1))
        else:
            starts = run_starts(keys)
            new = Counts(keys[starts], np.diff(starts, append=len(keys)).astype(np.int32))
            self.done = Counts.merge([self.done, new])

    @staticmethod
    def total(tallies: Sequence[Tally]) -> Counts:
        """The sum of flushed tallies that were made alike."""
        dense = [tally.counters for tally in tallies if tally.counters is not None]
        if not dense:
            return Counts.merge([tally.done for tally in tallies])
        counters = functools.reduce(operator.iadd, dense)
        keys = np.flatnonzero(counters != 0)
        return Counts(keys, counters[keys])
