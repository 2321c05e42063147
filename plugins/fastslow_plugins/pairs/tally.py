"""Adds up cell keys, in memory that follows the cells that occur."""

import functools
import operator
from collections.abc import Sequence

import attrs
import numpy as np
lazy from scipy import sparse

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError
from fastslow.base.parallel import map_blocks
from fastslow.base.sorting import count_distinct, run_starts, sort_with_order
from fastslow.data.categories import CATEGORIES

#: The most possible keys for which a plain array of counters is used.
MAX_DENSE = 1 << 25
#: Up to this many counters stay in the processor's cache.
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


def key_type(size: int) -> type[np.signedinteger]:
    return np.int32 if size < 2**31 else np.int64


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
    """Counts keys below `size`, of which about `expected` will be added. The count of 0 is void."""

    def __init__(self, size: int, expected: int) -> None:
        dense = size <= min(MAX_DENSE, 16 * expected)
        self.counters = np.zeros(size, dtype=np.int32) if dense else None
        # Many counters stay in the cache only as bytes. One that overflows shows in their sum.
        self.widths = [np.int32, np.uint16, np.uint8] if size > CACHED else [np.int32]
        # Each flush visits every counter, so it waits for as many keys.
        self.buffer = np.empty(max(BUFFER, size if dense else 0), dtype=key_type(size))
        self.waiting = 0
        self.done = Counts(np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int32))

    def add(self, keys: Ints) -> None:
        if self.waiting + len(keys) > len(self.buffer):
            self.flush()
            if (room := max(len(keys), len(self.done.keys))) > len(self.buffer):
                self.buffer = np.empty(room, dtype=self.buffer.dtype)
        self.buffer[self.waiting : self.waiting + len(keys)] = keys
        self.waiting += len(keys)

    def flush(self) -> None:
        keys, self.waiting = self.buffer[: self.waiting], 0
        if self.counters is None:
            self.done = Counts.merge([self.done, Counts(*count_distinct([keys]))])
        elif len(keys) < BUFFER // 2:
            np.add.at(self.counters, keys, np.int32(1))
        else:
            self.counters += self._occurrences(keys, len(self.counters))

    def _occurrences(self, keys: Ints, size: int) -> Ints:
        """A sparse row sums its duplicates, faster than `add.at` and without the GIL."""
        ones, ends = np.ones(len(keys), self.widths[-1]), np.array([0, len(keys)], keys.dtype)
        counts: Ints = sparse.csr_array((ones, keys, ends), shape=(1, size)).toarray()[0]
        if len(self.widths) > 1 and counts[1:].sum(dtype=np.uint32) < np.count_nonzero(keys):
            self.widths.pop()
            return self._occurrences(keys, size)
        return counts

    @staticmethod
    def total(tallies: Sequence[Tally]) -> Counts:
        """The sum of flushed tallies that were made alike."""
        dense = [tally.counters for tally in tallies if tally.counters is not None]
        if not dense:
            return Counts.merge([tally.done for tally in tallies])

        def filled(block: slice) -> tuple[Ints, Ints]:
            counts = functools.reduce(operator.iadd, (counters[block] for counters in dense))
            keys = np.flatnonzero(counts != 0)
            return keys + block.start, counts.take(keys)

        return Counts(*map(np.concatenate, zip(*map_blocks(filled, len(dense[0])), strict=True)))
