"""Sorted times by cell, stored so that memory follows the trials.

A cell is one participant's times in one condition. Participants with similar numbers of trials
share a padded array, so that NumPy works on all of them at once.
"""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import DataError


@attrs.frozen(eq=False)
class Stack:
    """Participants of similar size.

    Attributes:
        who: Their rising positions among all participants of all data sets.
        rt: Participants x conditions x trials, ascending and padded with NaN.
        counts: The trials in each cell.
    """

    who: Ints
    rt: Floats
    counts: Ints

    def part(self, rows: slice | Ints) -> Stack:
        return Stack(self.who[rows], self.rt[rows], self.counts[rows])

    def quantiles(self, shares: ArrayLike) -> Floats:
        """Participants x conditions x shares, NaN where a cell is empty."""
        position = np.asarray(shares) * np.maximum(self.counts - 1, 0)[..., None]
        starts = np.arange(0, self.rt.size, self.rt.shape[-1]).reshape(*self.counts.shape, 1)
        below = self.rt.take(starts + np.floor(position).astype(int))
        above = self.rt.take(starts + np.ceil(position).astype(int))
        quantiles: Floats = below + position % 1 * (above - below)
        return quantiles


@attrs.frozen(eq=False)
class Cells:
    """`counts` has the shape (data sets, participants, conditions)."""

    counts: Ints
    stacks: tuple[Stack, ...]

    @classmethod
    def gather(cls, rt: Floats, cell: Ints, shape: tuple[int, ...]) -> Cells:
        """From each trial's time, and the flat position of its cell in `shape`."""
        counts = np.bincount(cell, minlength=np.prod(shape)).reshape(-1, shape[-1])
        rt = rt[stable_order(cell, counts.size)]
        widths = np.maximum(counts.max(axis=-1), 1)
        sizes = np.log2(widths.max() / widths).astype(int)
        stacks = []
        for size in np.unique(sizes):
            who = np.flatnonzero(sizes == size)
            padded = np.full((len(who), shape[-1], widths[who].max()), np.nan)
            filled = np.arange(padded.shape[-1]) < counts[who, :, None]
            padded[filled] = rt[np.repeat(sizes == size, counts.sum(axis=-1))]
            padded.sort(axis=-1)
            stacks.append(Stack(who, padded, counts[who]))
        return cls(counts.reshape(shape), tuple(stacks))

    def each(self, function: Callable[[Stack], Sequence[Any]]) -> list[Any]:
        """Arrays with a row for each participant of a stack, joined as data sets x participants."""
        if len(self.stacks) == 1:
            parts = function(self.stacks[0])
        else:
            order = np.argsort(np.concat([stack.who for stack in self.stacks]))
            parts = [
                np.concat(part)[order] for part in zip(*map(function, self.stacks), strict=True)
            ]
        return [part.reshape(*self.counts.shape[:2], *part.shape[1:]) for part in parts]

    def padded(self) -> Floats:
        """All cells in one array, as wide as the largest."""
        width = max(stack.rt.shape[-1] for stack in self.stacks)
        if len(self.stacks) == 1:
            return self.stacks[0].rt.reshape(*self.counts.shape, width)
        rt = np.full((self.counts[..., 0].size, self.counts.shape[-1], width), np.nan)
        for stack in self.stacks:
            rt[stack.who, :, : stack.rt.shape[-1]] = stack.rt
        return rt.reshape(*self.counts.shape, width)

    def flat(self) -> tuple[Floats, Ints]:
        """Every time, and the flat position of its cell."""
        conditions = np.arange(self.counts.shape[-1])
        times = [stack.rt[~np.isnan(stack.rt)] for stack in self.stacks]
        cells = [
            np.repeat(stack.who[:, None] * len(conditions) + conditions, stack.counts.ravel())
            for stack in self.stacks
        ]
        return np.concat(times), np.concat(cells)

    def select(self, start: int, stop: int) -> Cells:
        """A run of data sets, which shares this batch's memory."""
        first, last = start * self.counts.shape[1], stop * self.counts.shape[1]
        parts = (stack.part(slice(*stack.who.searchsorted([first, last]))) for stack in self.stacks)
        stacks = [attrs.evolve(part, who=part.who - first) for part in parts if len(part.who)]
        return Cells(self.counts[start:stop], tuple(stacks))


def as_cells(rt: Any) -> Cells:
    """From an array of (data sets, participants, conditions, trials), padded with NaN."""
    if isinstance(rt, Cells):
        return rt
    times = np.asarray(rt, dtype=float)
    if times.ndim != 4 or not times.size:
        raise DataError("Times need the shape (data sets, participants, conditions, trials).")
    rt = np.sort(times, axis=-1).reshape(-1, *times.shape[2:])
    counts = np.full(rt.shape[:2], rt.shape[2])
    padded = np.isnan(rt[..., -1])
    counts[padded] -= np.isnan(rt[padded]).sum(axis=-1)
    return Cells(counts.reshape(times.shape[:3]), (Stack(np.arange(len(rt)), rt, counts),))


def stable_order(keys: Ints, count: int) -> Ints:
    """The stable order of keys below `count`. NumPy sorts narrow integers in linear time."""
    return np.argsort(keys.astype(np.min_scalar_type(count)), kind="stable")
