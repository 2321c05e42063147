"""Sorting of long arrays of whole numbers."""

import itertools
from collections.abc import Callable, Sequence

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


def map_sorted[Value](
    function: Callable[[Ints, Ints], Value],
    keys_of: Callable[[slice], Ints],
    rows: int,
    limit: int,
    apart: Sequence[slice] = (),
) -> list[Value]:
    """`function(rows, keys)` for blocks of the stable order, which keep equal keys together.

    `keys_of` gives some rows' keys, from 0 to `limit`. `apart` cuts the rows into blocks that are
    known to be in order among themselves.
    """
    bits = rows.bit_length()
    if limit.bit_length() + bits > 63:
        order = np.argsort(keys := keys_of(slice(0, rows)), kind="stable")
        return [function(order, keys[order])]

    # Sorting keys with their row packed in is several times faster than argsort.
    def packed(block: slice, out: Ints | None = None) -> Ints:
        own: Ints = np.left_shift(keys_of(block), bits, dtype=np.int64, out=out)
        own |= np.arange(block.start, block.stop)
        return own

    def unpacked(own: Ints) -> Value:
        return function(own & ((1 << bits) - 1), own >> bits)

    if apart:
        return parallel_map(lambda block: unpacked(np.sort(packed(block))), apart)
    whole = np.empty(rows, dtype=np.int64)
    map_blocks(lambda block: packed(block, whole[block]), rows)
    sort_in_place(whole)
    return parallel_map(lambda block: unpacked(whole[block]), whole_runs(whole, bits))


def sort_with_order(keys: Ints) -> tuple[Ints, Ints]:
    """The stable order of non-negative keys, and the keys in that order."""
    blocks = map_sorted(lambda *both: both, keys.__getitem__, len(keys), int(keys.max(initial=0)))
    order, ordered = map(np.concatenate, zip(*blocks, strict=True))
    return order, ordered


def whole_runs(ordered: Ints, ignored_bits: int = 0) -> list[slice]:
    """Blocks of sorted values that fit the cache, and cut no run of equal ones."""
    firsts = ordered[::ROWS_AT_ONCE] >> ignored_bits << ignored_bits
    cuts = np.unique(np.searchsorted(ordered, firsts)).tolist() or [0]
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
