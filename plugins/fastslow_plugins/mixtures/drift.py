"""What the order of the trials shows: drift, blocks, and practice in a fixed order."""

import functools

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow_plugins.mixtures.lines import centred
from fastslow_plugins.mixtures.replication import Replication
from fastslow_plugins.mixtures.times import Times

#: A participant's trials are cut into this many runs, of at least the shortest length.
RUNS, SHORTEST_RUN = 20, 3
#: Rows are sorted if this share of the steps between a cell's times go the same way.
SORTED = 0.9
#: Times are clipped this many spreads from the middle of their participant's conditions.
CLIP = 2.5
#: Conditions come in blocks if their mean places in the session, from 0 to 1, vary by more than
#: this. Three blocks give 0.07, and two rounds of three give 0.02.
BLOCKED = 0.01
#: A trend matters if it adds up to this share of the range of the conditions' means.
MATERIAL = 0.25


@attrs.frozen
class _Scores:
    """The analysed trials that have an order, with sums over cells."""

    cell: Ints
    #: From 0 to 1 over the participant's session.
    place: Floats
    #: The time in spreads, less its cell's mean.
    residual: Floats
    counts: Ints
    means: Floats

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.cell, values, self.counts.size).reshape(self.counts.shape)


@attrs.frozen(eq=False)
class Session:
    """Each measure is worked out only if a test asks for it."""

    times: Times

    @functools.cached_property
    def ordered(self) -> Bools:
        """For each participant: rows that are sorted by their time carry no order."""
        sequence, shape = self.times.sequence, self.times.counts.shape
        if sequence is None or sequence.turn is None:
            return np.zeros(shape[:2], bool)
        cell, rt = sequence.cell[sequence.analysed], sequence.rt[sequence.analysed]
        order = np.lexsort([sequence.turn[sequence.analysed], cell])
        cell, rt = cell[order], rt[order]
        steps = np.sign(np.diff(rt)) * (cell[1:] == cell[:-1])
        net, moves = (
            np.bincount(cell[1:], each, self.times.counts.size).reshape(shape)
            for each in (steps, np.abs(steps))
        )
        return np.asarray(np.abs(net).sum(axis=-1) < (2 * SORTED - 1) * moves.sum(axis=-1))

    @functools.cached_property
    def _places(self) -> tuple[Ints, Floats, Floats]:
        """The cell, place in the session and time of each analysed trial."""
        sequence = self.times.sequence
        if sequence is None or sequence.turn is None:
            return np.zeros(0, int), np.zeros(0), np.zeros(0)
        person = sequence.cell // self.times.counts.shape[-1]
        place = (sequence.turn + 0.5) / np.bincount(person)[person]
        analysed = sequence.analysed
        return sequence.cell[analysed], place[analysed], sequence.rt[analysed]

    @functools.cached_property
    def _scores(self) -> _Scores:
        times, (cell, place, rt) = self.times, self._places
        counts = times.counts * self.ordered[..., None]
        kept = counts.ravel()[cell] > 0
        cell, place, rt = cell[kept], place[kept], rt[kept]
        middles = sum(times.quartiles) / 2
        low, high = np.fmin.reduce(middles, axis=-1), np.fmax.reduce(middles, axis=-1)
        person = cell // counts.shape[-1]
        score = (rt - low.ravel()[person]) / times.spread.ravel()[person]
        score = np.clip(score, -CLIP, CLIP + ((high - low) / times.spread).ravel()[person])
        means = np.bincount(cell, score, counts.size) / np.maximum(counts.ravel(), 1)
        return _Scores(cell, place, score - means[cell], counts, means.reshape(counts.shape))

    @functools.cached_property
    def _runs(self) -> tuple[Floats, Floats, Floats]:
        """For each data set: the runs' variance over that of independent trials, its df, and how
        far runs hold one condition, from 0 (interleaved) to 1 (blocks, or no order)."""
        scores = self._scores
        counts, conditions = scores.counts, scores.counts.shape[-1]
        trials = counts.sum(axis=-1)
        runs = np.clip(trials // SHORTEST_RUN, 1, RUNS)
        run = (scores.place * runs.ravel()[scores.cell // conditions]).astype(int)
        sums, sizes = (
            np.bincount(scores.cell * RUNS + run, each, counts.size * RUNS).reshape(
                *counts.shape, RUNS
            )
            for each in (scores.residual, None)
        )
        # Only differences between conditions count: drift that they share cancels.
        cells, whole = np.maximum(counts, 1)[..., None], np.maximum(trials, 1)[..., None]
        observed = (sums**2 / cells).sum(axis=-2) - sums.sum(axis=-2) ** 2 / whole
        variance = scores.total(scores.residual**2)[..., None] / np.maximum(cells - 1, 1)
        expected = variance * sizes * (1 - sizes / cells) * (1 / cells - 1 / whole[..., None])
        ratio = observed.sum(axis=(1, 2)) / np.maximum(expected.sum(axis=(1, 2, 3)), 1e-300)
        alike = (sizes * (sizes - 1) / np.maximum(sizes.sum(axis=-2, keepdims=True) - 1, 1)).sum(
            axis=(1, 2, 3)
        )
        chance, total = (counts**2 / whole).sum(axis=(1, 2)), trials.sum(axis=-1)
        blocks = np.where(total > 0, (alike - chance) / np.maximum(total - chance, 1), 1)
        # Without an order, the variance is that of the trials, and has their df.
        smallest = np.where(self.times.counts > 0, self.times.counts, np.inf).min(axis=-1)
        df = np.where(self.ordered, runs, smallest).sum(axis=-1) - trials.shape[-1]
        return ratio, np.maximum(df, 1), np.clip(blocks, 0, 1)

    @property
    def in_blocks(self) -> Bools:
        """For each data set: whether most runs hold one condition, or there is no order."""
        return self._runs[2] > 0.5

    def inflation(self) -> tuple[Floats, Floats]:
        """What the variance of a difference between conditions must be multiplied by, and its df.

        Where conditions are interleaved, runs show it directly. A whole block is far longer than
        a run and drift has a long memory, so there the factor is applied twice.
        """
        ratio, df, blocks = self._runs
        return np.maximum(ratio, 1) ** (1 + blocks), df

    def inflation_of_means(self) -> tuple[Floats, Floats]:
        """The same for mean times, which drift between blocks far more than shapes do."""
        ratio, df, blocks = self._runs
        return np.maximum(ratio, 1) ** (1 + 3 * blocks), df

    def practice(self, alpha: float) -> Bools:
        """For each data set: do times change within blocks that most participants had in one
        order, by enough to pass for an effect of the conditions?"""
        counts, (cell, place, _) = self.times.counts, self._places
        sums = np.bincount(cell, place, counts.size).reshape(counts.shape)
        present, when = counts > 0, sums / np.maximum(counts, 1)
        own = centred(when, counts) * present
        usual = own.sum(axis=1) / np.maximum(present.sum(axis=1), 1)
        shared = (usual**2).mean(axis=-1)
        fixed = (shared > BLOCKED) & (2 * shared > (own**2).sum(axis=(1, 2)) / present.sum((1, 2)))
        if not fixed.any():
            return fixed

        scores = self._scores
        present, sizes = scores.counts > 0, np.maximum(scores.counts, 1)
        lag = scores.place - when.ravel()[scores.cell]
        length = np.sqrt(np.maximum(scores.total(lag**2), 1e-300) * sizes / 12)
        # The change from the start of each block to its end.
        change = scores.total(lag * scores.residual) / length
        variance = 12 * scores.total(scores.residual**2) / sizes**2
        order = np.argsort(usual)[:, None]
        present, level = (
            np.take_along_axis(present, order, -1),
            centred(scores.means, scores.counts),
        )
        change, variance, level = (
            np.take_along_axis(v, order, -1) for v in (change, variance, level)
        )
        # Learning is steepest in the first block, and fatigue builds over all of them.
        values, variances = (np.stack([v[..., 0], v.sum(axis=-1)], 1) for v in (change, variance))
        used = np.stack([present[..., 0], present.any(axis=-1)], axis=1)
        t, df = Replication(lambda: (np.ones(len(fixed)), self._runs[1])).t(values, variances, used)
        shown = (scipy.special.stdtr(df, -np.abs(t)) < alpha / 4).any(axis=-1)

        change, level = (
            (each * present).sum(axis=1) / np.maximum(present.sum(axis=1), 1)
            for each in (change, level)
        )
        total, steepness = change.sum(axis=-1), np.abs(change)
        # A trend that runs against the conditions' order cannot have made it, and must be larger.
        against = (np.diff(level) * total[:, None] < 0).all(axis=-1)
        size = np.maximum(np.abs(total) / (1 + 3 * against), steepness[:, 0] / (1 + against))
        material = size > MATERIAL * np.ptp(level, axis=-1)
        # A trend that starts afresh in each block, and is steeper later than at first, is no
        # practice. Rows that are grouped by some other factor within each condition give it.
        net = level[:, -1] - level[:, 0] + (change[:, 0] + change[:, -1]) / 2
        afresh = (net * total < 0.7 * total**2) & (steepness.max(axis=-1) > 1.5 * steepness[:, 0])
        return np.asarray(fixed & shown & material & ~afresh)
