"""Whether times are rounded so coarsely that a shift looks like a mixture of the clock's ticks."""

import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow_plugins.mixtures.cells import Cells
from fastslow_plugins.mixtures.times import Times

#: In simulations, shifts are rejected too often above these chances of a tie.
MOST_TIES = 0.19
MOST_TIES_AT_EDGE = 0.6
#: The fastest one in this many trials carry nearly all of the shift test's early summary.
EDGE = 6


def too_coarse(times: Times) -> Bools:
    """For each data set. A chance from few trials is noisy, and then so is the test."""
    chance, trials = edge_tie_chance(times)
    excess = (chance - MOST_TIES_AT_EDGE) * np.sqrt(trials)
    return np.asarray((tie_chance(times) > MOST_TIES) | (excess > 1).any(axis=-1))


def tie_chance(times: Times) -> Floats:
    """For each data set, the chance that two trials of a cell have the same time."""
    (tied,) = times.cells.each(lambda stack: [_tied_pairs(stack.rt)])
    return np.asarray(tied.sum(axis=(1, 2)) / _pairs(times.counts).sum(axis=(1, 2)))


def edge_tie_chance(times: Times) -> tuple[Floats, Ints]:
    """For each data set and condition, the same among the fastest trials, and their number.

    Participants are pooled, because rounding errors cancel between those who differ in speed.
    """
    datasets, persons, conditions = times.counts.shape
    rt, owner = [], []
    for stack in times.cells.stacks:
        kept = -(-stack.counts // EDGE)
        rt.append(stack.rt[..., : kept.max()][np.arange(kept.max()) < kept[..., None]])
        pools = stack.who[:, None] // persons * conditions + np.arange(conditions)
        owner.append(np.repeat(pools, kept.ravel()))
    pooled = Cells.gather(np.concat(rt), np.concat(owner), (datasets, 1, conditions))
    (tied,) = pooled.each(lambda stack: [_tied_pairs(stack.rt)])
    return (tied / np.maximum(_pairs(pooled.counts), 1))[:, 0], pooled.counts[:, 0]


def _pairs(counts: Ints) -> Floats:
    return counts * (counts - 1) / 2


def _tied_pairs(ordered: Floats) -> Ints:
    tied = ordered[..., 1:] == ordered[..., :-1]
    if not tied.any():
        return np.zeros(tied.shape[:-1], dtype=int)
    so_far = np.cumsum(tied, axis=-1)
    return np.asarray((so_far - np.maximum.accumulate(so_far * ~tied, axis=-1)).sum(axis=-1))
