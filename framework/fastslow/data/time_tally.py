"""How many responses, and how many right ones, each time has. Tallies of parts add up."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fastslow.base.arrays import Floats, Ints
from fastslow.base.parallel import map_blocks
from fastslow.base.sorting import count_distinct, run_starts, sort_with_order
from fastslow.data.trials import Trials

#: A bin is the leading bits of a time as a 32-bit float, so it is as fine in any unit.
BINS_PER_DOUBLING = 1 << 12
_DROPPED_BITS, _BIN_BITS = 11, 20


def time_bins(rt: ArrayLike) -> Ints:
    """Bins about 0.02% wide. Their numbers rise nearly as the logarithm does."""
    with np.errstate(over="ignore"):
        bits = np.array(rt, dtype=np.float32).view(np.int32)
    np.maximum(bits, 0, out=bits)
    bits >>= _DROPPED_BITS
    return bits


def bin_start(bins: Ints) -> Floats:
    start = (bins.astype(np.int32) << _DROPPED_BITS).view(np.float32)
    return np.minimum(start, 1e30).astype(float)


@attrs.frozen(eq=False, slots=False)
class TimeTally:
    """An entry for each group and bin that holds a response, in rising order."""

    keys: Ints
    responses: Ints
    right: Ints

    @classmethod
    def of(cls, trials: Trials, by: str | None = None, floors: Floats | None = None) -> TimeTally:
        """All trials together, or for each label of `by` the times from its floor upwards."""
        rt, groups = trials.rt, trials.codes(by) if by else None
        correct = trials.frame["correct"].to_numpy() if "correct" in trials.frame else None

        kind = np.int32 if not by or len(trials.labels(by)) < 1 << (30 - _BIN_BITS) else np.int64

        def keys_of(block: slice) -> Ints:
            """Each response's entry, and in the last bit whether it is right."""
            rows: slice | Ints = block
            if groups is not None and floors is not None:
                rows = block.start + np.flatnonzero(rt[block] >= floors.take(groups[block]))
            keys: Ints = time_bins(rt[rows]).astype(kind, copy=False)
            if groups is not None:
                keys |= np.left_shift(groups[rows], _BIN_BITS, dtype=kind)
            keys <<= 1
            keys |= 1 if correct is None else correct[rows].astype(bool)
            return keys

        keys, counts = count_distinct(map_blocks(keys_of, len(rt)))
        return cls._of_sorted((keys >> 1).astype(np.int64), counts, counts * (keys & 1))

    @classmethod
    def merge(cls, parts: Sequence[TimeTally]) -> TimeTally:
        order, keys = sort_with_order(np.concatenate([part.keys for part in parts]))
        counts = np.concatenate([[part.responses, part.right] for part in parts], axis=1)
        return cls._of_sorted(keys, *counts[:, order])

    @classmethod
    def _of_sorted(cls, keys: Ints, responses: Ints, right: Ints) -> TimeTally:
        """From entries in order, of which some have the same key."""
        ends = np.append(run_starts(keys), len(keys))
        running = (np.cumulative_sum(each, include_initial=True) for each in (responses, right))
        return cls(keys[ends[:-1]], *(np.diff(each[ends]) for each in running))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def groups(self) -> Ints:
        return self.keys >> _BIN_BITS

    @cached_property
    def times(self) -> Floats:
        return bin_start(self.keys & ((1 << _BIN_BITS) - 1))

    @cached_property
    def tick(self) -> float:
        """The clock's step: the gap between times, where most responses lie."""
        if len(self) < 2:
            return 0.0
        order = np.argsort(gaps := np.diff(self.times))
        upto = np.cumsum(self.responses[1:][order])
        return float(gaps[order[np.searchsorted(upto, upto[-1] / 2)]])

    def find(self, groups: ArrayLike, times: ArrayLike, *, past: bool = False) -> Ints:
        """The first entry of each group that is at each time, or `past` it."""
        keys = np.left_shift(groups, _BIN_BITS, dtype=np.int64) | time_bins(times)
        return np.searchsorted(self.keys, keys, "right" if past else "left")

    def between(self, first: Ints, stop: Ints) -> Ints:
        """The responses, and the right ones, in ranges of entries."""
        return np.asarray(self.running.take(stop, axis=1) - self.running.take(first, axis=1))

    @cached_property
    def running(self) -> Ints:
        """The responses, and the right ones, before each entry."""
        return np.cumulative_sum([self.responses, self.right], axis=1, include_initial=True)
