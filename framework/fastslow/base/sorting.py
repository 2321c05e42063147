"""Sorting of long arrays of whole numbers."""

import numpy as np

from fastslow.base.arrays import Ints
from fastslow.base.parallel import CORES, parallel_map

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


def sort_with_order(key: Ints) -> tuple[Ints, Ints]:
    """The stable order of non-negative keys, and the keys in that order."""
    bits = len(key).bit_length()
    if int(key.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(key, kind="stable")
        return order, key[order]
    # Sorting keys with their row packed in is several times faster than argsort.
    packed = np.left_shift(key, bits, dtype=np.int64)
    order = np.arange(len(key))
    packed |= order
    sort_in_place(packed)
    np.bitwise_and(packed, (1 << bits) - 1, out=order)
    packed >>= bits
    return order, packed


def run_starts(values: Ints) -> Ints:
    """Where each run of equal values starts."""
    starts = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return np.flatnonzero(starts)
