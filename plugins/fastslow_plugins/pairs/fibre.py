"""The tables that share a table's sufficient statistics, and exact p-values over them.

Among these, a table's probability is that of independent Poisson counts with the fitted means,
whatever the true parameters. The `df` smallest cells are free, and they fix all the others.
"""

from collections.abc import Callable
from typing import TypeAlias

import attrs
import numpy as np
import scipy

import fastslow as fs

#: From counts and expected counts, with cells on the first axis, to one number a table.
Statistic: TypeAlias = Callable[[fs.Floats, fs.Floats], fs.Floats]

ZERO = 1e-9
#: The longest line of tables that is summed.
MAX_TERMS = 100_000
FIRST_DRAWS = 1000
MOST_DRAWS_AT_ONCE = 16_000


@attrs.frozen
class Fibres:
    """A row for each table."""

    counts: fs.Floats
    expected: fs.Floats
    free: fs.Bools
    #: [table, cell, free cell]: how the cell changes when the free cell gains one.
    moves: fs.Floats

    @classmethod
    def of(cls, design: fs.LogLinear, counts: fs.Floats, expected: fs.Floats) -> "Fibres":
        """Solve the constraints for the largest cells, by Gauss-Jordan elimination."""
        tables = np.arange(len(counts))
        constraints = design.matrix.T * (expected > 0)[:, None, :]
        unused = np.ones(constraints.shape[:2], dtype=bool)
        pivots = np.zeros_like(constraints)
        # Rounding settles ties in the same way on every machine.
        size = np.round(np.log(expected + 1e-300), 6)
        for _ in range(constraints.shape[1]):
            open_entries = np.abs(constraints) * unused[:, :, None]
            candidates = open_entries.max(axis=1) > ZERO
            cell = np.where(candidates, size, -np.inf).argmax(axis=1)
            row = open_entries[tables, :, cell].argmax(axis=1)
            live = np.flatnonzero(candidates.any(axis=1))
            cell, row = cell[live], row[live]
            scaled = constraints[live, row] / constraints[live, row, cell, None]
            constraints[live] -= constraints[live, :, cell, None] * scaled[:, None, :]
            constraints[live, row] = scaled
            unused[live, row], pivots[live, row, cell] = False, 1
        free = (expected > 0) & ~pivots.any(axis=1)
        moves = (np.eye(counts.shape[1]) - pivots.mT @ constraints) * free[:, None, :]
        return cls(counts, expected, free, np.where(np.abs(moves) > ZERO, moves, 0))

    def line(self) -> tuple[fs.Floats, fs.Floats, fs.Floats]:
        """With one free cell: the direction, and the first step and number of steps along it."""
        direction = self.moves.sum(axis=2)
        with np.errstate(divide="ignore", invalid="ignore"):
            to_zero = -self.counts / direction
        mean, seen = (self.expected * self.free).sum(axis=1), (self.counts * self.free).sum(axis=1)
        reach = 38 * np.sqrt(mean) + 200  # Past this, probabilities are below 1e-300.
        low = np.maximum(
            to_zero.max(axis=1, where=direction > 0, initial=-np.inf), mean - seen - reach
        )
        high = np.minimum(
            to_zero.min(axis=1, where=direction < 0, initial=np.inf), mean - seen + reach
        )
        first = np.ceil(low - 1e-6)
        return direction, first, np.floor(high + 1e-6) - first + 1


def summed_p(
    fibres: Fibres, which: fs.Ints, statistic: Statistic, observed: fs.Floats
) -> fs.Floats:
    """The exact p of the tables `which`, each with one degree of freedom."""
    direction, first, length = (array[which] for array in fibres.line())
    counts, expected, observed = fibres.counts[which], fibres.expected[which], observed[which]
    p = np.empty(len(which))
    batch = np.cumsum(length) // MAX_TERMS
    for rows in np.split(np.arange(len(which)), np.flatnonzero(np.diff(batch)) + 1):
        sizes = length[rows].astype(int)
        starts = np.cumsum(sizes) - sizes
        owner = np.repeat(rows, sizes)
        step = np.arange(len(owner)) - np.repeat(starts, sizes) + first[owner]
        tables, possible = _whole(counts.T[:, owner] + direction.T[:, owner] * step)
        means = expected.T[:, owner]
        moving = direction[rows].any(axis=0)
        log_weight = np.where(possible, _log_poisson(tables[moving], means[moving]), -np.inf)
        weight = np.exp(log_weight - np.repeat(np.maximum.reduceat(log_weight, starts), sizes))
        extreme = _at_least(statistic(tables, means), observed[owner])
        p[rows] = np.add.reduceat(weight * extreme, starts) / np.add.reduceat(weight, starts)
    return p


def sampled_p(
    fibres: Fibres, table: int, statistic: Statistic, observed: float, alpha: float, seed: int
) -> tuple[float, float]:
    """A Monte Carlo p and its standard error, by importance sampling.

    The free cells are drawn as Poisson counts, and weighted by the probability of the others.
    The observed table counts as one more draw, which keeps p valid at any number of draws.
    """
    counts, expected, free = fibres.counts[table], fibres.expected[table], fibres.free[table]
    moves = fibres.moves[table][:, free]
    bound = moves.any(axis=1) & ~free
    origin = (counts - moves @ counts[free])[:, None]
    means = expected[:, None]
    # Seeded by the table itself, so that its p does not depend on what else is in the batch.
    rng = np.random.default_rng([seed, *counts.astype(np.int64).tolist()])
    peak = _log_poisson(np.floor(means[bound]), means[bound])
    own_weight = float(np.exp(_log_poisson(counts[bound, None], means[bound]) - peak)[0])

    most_draws = min(max(64_000, 100 / alpha), 4e6)
    sums = np.zeros((3, 2))  # Draws, weights and squared weights, of mild and extreme tables.
    drawn = 0
    while True:
        size = min(max(FIRST_DRAWS, drawn), MOST_DRAWS_AT_ONCE)
        drawn += size
        draws = np.array([rng.poisson(mean, size) for mean in expected[free]], dtype=float)
        tables, possible = _whole(origin + moves @ draws)
        tables = tables.compress(possible, axis=1)
        weight = np.exp(_log_poisson(tables[bound], means[bound]) - peak)
        extreme = _at_least(statistic(tables, means), observed)
        sums += [np.bincount(extreme, w, minlength=2) for w in (None, weight, weight**2)]

        own = max(own_weight, sums[1].sum() / max(sums[0].sum(), 1), 1e-150)
        total = sums[1].sum() + own
        p = (sums[1, 1] + own) / total
        # One more draw of each kind keeps the error honest when none of a kind has come up.
        error = np.sqrt((sums[2, 1] + own**2) * (1 - p) ** 2 + (sums[2, 0] + own**2) * p**2) / total
        precise = error <= min(0.1 * p, 0.02) and abs(p - alpha) > 3 * error
        if precise or p + 3 * error < min(alpha, 0.001) or drawn >= most_draws:
            return float(p), float(error)


def _whole(tables: fs.Floats) -> tuple[fs.Floats, fs.Bools]:
    """The nearest tables of counts, and whether each was one already."""
    rounded = np.maximum(np.rint(tables), 0)
    slack = 1e-7 + 1e-15 * float(tables.max(initial=0))
    return rounded, np.abs(rounded - tables).max(axis=0) < slack


def _log_poisson(counts: fs.Floats, means: fs.Floats) -> fs.Floats:
    terms: fs.Floats = counts * np.log(means + 1e-300) - scipy.special.gammaln(counts + 1)
    return terms.sum(axis=0)  # type: ignore[no-any-return]


def _at_least(values: fs.Floats, observed: fs.Floats | float) -> fs.Bools:
    """Ties count, although rounding may have parted them."""
    return values >= observed - 1e-7 * (1 + observed)
