"""Sorting of long arrays of whole numbers."""

import itertools
from collections.abc import Sequence

import numpy as np

from fastslow.base.arrays import Ints
from fastslow.base.parallel import CORES, ROWS_AT_ONCE, map_blocks, parallel_map

#: Fewer keys than this are sorted before a second thread would have started.
WORTH_HALVING = 1 << 20


def sort_in_place(keys: Ints) -> None:
    """On all cores, by halving the keys about their median."""
    parts = [keys]
    while len(parts) < CORES and len(parts[0]) > WORTH_HALVING:
        parts = [half for halves in parallel_map(_halves, parts) for half in halves]
    parallel_map(np.ndarray.sort, parts)


def _halves(keys: Ints) -> tuple[Ints, Ints]:
    middle = len(keys) // 2
    keys.partition(middle)
    return keys[:middle], keys[middle:]


def sort_with_order(keys: Ints, apart: Sequence[slice] = ()) -> Ints:
    """Sort non-negative 64-bit keys in place, and give their stable order.

    `apart` cuts the keys into blocks that are known to be in order among themselves.
    """
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys, kind="stable")
        keys[:] = keys[order]
        return order
    order = np.empty(len(keys), dtype=np.int64)

    # Sorting keys with their row packed in is several times faster than argsort.
    def pack(block: slice) -> None:
        keys[block] <<= bits
        keys[block] |= np.arange(block.start, block.stop)

    def unpack(block: slice) -> None:
        np.bitwise_and(keys[block], (1 << bits) - 1, out=order[block])
        keys[block] >>= bits

    def sort(block: slice) -> None:
        pack(block)
        keys[block].sort()
        unpack(block)

    if apart:
        parallel_map(sort, apart)
    else:
        map_blocks(pack, len(keys))
        sort_in_place(keys)
        map_blocks(unpack, len(keys))
    return order


def whole_runs(ordered: Ints) -> list[slice]:
    """Blocks of sorted values that fit the cache, and cut no run of equal ones."""
    cuts = np.unique(np.searchsorted(ordered, ordered[::ROWS_AT_ONCE])).tolist() or [0]
    return list(itertools.starmap(slice, itertools.pairwise([*cuts, len(ordered)])))


def run_starts(values: Ints) -> Ints:
    """Where each run of equal values starts."""
    starts = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return np.flatnonzero(starts)


def count_distinct(blocks: Sequence[Ints]) -> tuple[Ints, Ints]:
    """The distinct numbers in these blocks, in order, and how often each occurs."""
    filled = [block for block in blocks if len(block)]
    low = min((int(block.min()) for block in filled), default=0)
    span = max((int(block.max()) for block in filled), default=0) - low + 1
    if 8 * span < sum(map(len, filled)):

        def count(core: int) -> Ints:
            counts = np.zeros(span, dtype=np.int64)
            for block in filled[core::CORES]:
                counts += np.bincount(np.subtract(block, low, dtype=np.intp), minlength=span)
            return counts

        counts = np.sum(parallel_map(count, range(min(CORES, len(filled)))), axis=0)
        return np.flatnonzero(counts) + low, counts[counts > 0]
    keys = np.concatenate(blocks)
    sort_in_place(keys)
    starts = run_starts(keys)
    return keys[starts], np.diff(starts, append=len(keys))
