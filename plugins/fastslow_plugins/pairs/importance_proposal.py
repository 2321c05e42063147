"""Random values for the free cells of many tables at once, which also reach far into the tails.

A cell is drawn from its Poisson probabilities raised to the power 1 / temperature. Each round has
draws at every temperature: the cool ones find the usual tables, and the hot ones the rare.
"""

import functools

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats, Ints
from fastslow.data.categories import CATEGORIES
from fastslow_plugins.pairs.exact_p import log_poisson

TEMPERATURES = np.array([1.0, 1.5, 2.5, 5.0])
DRAWS_EACH = 256
DRAWS = len(TEMPERATURES) * DRAWS_EACH
#: A cell's range is cut into this many bins, which hold one count each unless the range is long.
BINS = 48


@attrs.frozen
class Proposal:
    """Arrays are by table and free cell, and then by temperature and bin."""

    low: Floats
    width: Floats
    #: The log Poisson probability of each bin's middle, less that of the likeliest bin.
    heights: Floats
    cumulative: Floats
    #: By table and temperature: the log of what the tempered heights add up to, over all counts.
    log_total: Floats

    @classmethod
    def around(cls, means: Floats, most: Floats) -> Proposal:
        """For cells with these means, that cannot hold more than `most`."""
        reach = 7 * np.sqrt(means) + 12  # Past this, probabilities are near 1e-12 or below.
        low = np.floor(np.maximum(means - reach, 0))[..., None]
        high = np.minimum(means + reach, most)[..., None]
        width = np.floor((high - low) / BINS) + 1
        starts = low + width * np.arange(BINS)
        heights = log_poisson((starts + width // 2)[None], means[None, ..., None])
        heights -= heights.max(axis=2, keepdims=True)
        tempered = np.exp(np.maximum(heights[:, :, None] / TEMPERATURES[:, None], -200))
        cumulative = np.cumsum(tempered * (starts <= high)[:, :, None], axis=3)
        log_total = np.log(cumulative[..., -1] * width).sum(axis=1)
        return cls(low, width, heights, cumulative / cumulative[..., -1:], log_total)

    def select(self, tables: Ints) -> Proposal:
        return Proposal(*(array[tables] for array in attrs.astuple(self, recurse=False)))

    def draw(self, keys: Ints) -> tuple[Floats, Floats]:
        """Counts by table, cell and draw, and each draw's log probability.

        The draws form a Latin hypercube, which a table's key alone decides.
        """
        tables, cells, temperatures, _ = self.cumulative.shape
        shift, turn = _uniforms(keys, (2, cells, temperatures)).swapaxes(0, 1)
        edges = (self.cumulative * DRAWS_EACH + shift[..., None]).astype(np.intp)
        every = np.tile(np.arange(BINS), tables * cells * temperatures)
        in_order = np.repeat(every, np.diff(edges, prepend=0).ravel())
        places = _shuffles()[np.arange(cells)[:, None], (turn * DRAWS_EACH).astype(np.intp)]
        places += np.arange(0, len(in_order), DRAWS_EACH).reshape(*turn.shape, 1)
        bins = in_order.take(places).reshape(tables, cells, DRAWS)
        counts = bins * self.width
        counts += self.low
        if (self.width > 1).any():
            counts += np.floor(_uniforms(~keys, (cells, DRAWS)) * self.width)
        return counts, self._log_chance(bins)

    def log_chance(self, counts: Floats) -> Floats:
        """Of given counts. One outside the range takes the chance of the nearest bin."""
        return self._log_chance(np.clip((counts - self.low) // self.width, 0, BINS - 1).astype(int))

    def _log_chance(self, bins: Ints) -> Floats:
        first_bins = np.arange(0, self.heights.size, BINS).reshape(self.low.shape)
        height = np.maximum(self.heights.take(bins + first_bins).sum(axis=1), -400)
        chances = np.exp(height[:, None] / TEMPERATURES[:, None] - self.log_total[..., None])
        log_chance: Floats = np.log(chances.mean(axis=1))
        return log_chance


def _uniforms(keys: Ints, shape: tuple[int, ...]) -> Floats:
    """Random numbers for each key. Hashing is far quicker than a generator for each table."""
    counters = keys.view(np.uint64)[:, None] + np.arange(np.prod(shape), dtype=np.uint64)
    uniforms: Floats = (pd.util.hash_array(counters.ravel()) >> np.uint64(24)) / 2.0**40
    return uniforms.reshape(len(keys), *shape)


@functools.cache
def _shuffles() -> Ints:
    """For each cell, a fixed shuffle of the draws in all its rotations.

    Random rotations are enough to make the cells of a draw independent.
    """
    in_order = np.tile(np.arange(DRAWS_EACH), (len(CATEGORIES) ** 2, 1))
    twice = np.tile(np.random.default_rng(0).permuted(in_order, axis=1), 2)
    return np.lib.stride_tricks.sliding_window_view(twice, DRAWS_EACH, axis=1)
