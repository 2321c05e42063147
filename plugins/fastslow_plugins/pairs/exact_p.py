"""The tables that share a table's sufficient statistics, and exact p-values over them.

Among these, a table's probability is that of independent Poisson counts with the fitted means,
whatever the true parameters. The `df` smallest cells are free, and they fix all the others.
"""

from collections.abc import Callable

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Bools, Floats
from fastslow_plugins.split_models.loglinear import LogLinear

#: From counts and expected counts, with cells on the first axis, to one number a table.
type Statistic = Callable[[Floats, Floats], Floats]

ZERO = 1e-9
#: Above the rounding of the largest counts, and below any fraction that a move can leave.
NEARLY_WHOLE = 0.01
#: The longest line of tables that is summed.
MAX_TERMS = 100_000
LOG_FACTORIALS = scipy.special.gammaln(np.arange(1.0, 4097))


@attrs.frozen
class Fibres:
    """A row for each table."""

    counts: Floats
    expected: Floats
    free: Bools
    #: The total of each cell's class, which the cell cannot exceed.
    most: Floats
    #: [table, cell, free cell]: how the cell changes when the free cell gains one.
    moves: Floats

    @classmethod
    def of(cls, design: LogLinear, counts: Floats, expected: Floats) -> Fibres:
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
        most = counts @ np.equal.outer(design.classes, design.classes)
        return cls(counts, expected, free, most, np.where(np.abs(moves) > ZERO, moves, 0))

    def select(self, tables: Bools) -> Fibres:
        return Fibres(*(array[tables] for array in attrs.astuple(self, recurse=False)))

    def line(self) -> tuple[Floats, Floats, Floats]:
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


def summed_p(fibres: Fibres, statistic: Statistic, observed: Floats) -> Floats:
    """The exact p of tables with one degree of freedom."""
    direction, first, length = fibres.line()
    counts, expected = fibres.counts, fibres.expected
    p = np.empty(len(counts))
    batch = np.cumsum(length) // MAX_TERMS
    for rows in np.split(np.arange(len(counts)), np.flatnonzero(np.diff(batch)) + 1):
        sizes = length[rows].astype(int)
        starts = np.cumsum(sizes) - sizes
        owner = np.repeat(rows, sizes)
        step = np.arange(len(owner)) - np.repeat(starts, sizes) + first[owner]
        tables, possible = nearest_tables(counts.T[:, owner] + direction.T[:, owner] * step)
        means = expected.T[:, owner]
        moving = direction[rows].any(axis=0)
        log_weight = np.where(possible, log_poisson(tables[moving], means[moving]), -np.inf)
        weight = np.exp(log_weight - np.repeat(np.maximum.reduceat(log_weight, starts), sizes))
        extreme = at_least(statistic(tables, means), observed[owner])
        p[rows] = np.add.reduceat(weight * extreme, starts) / np.add.reduceat(weight, starts)
    return p


def nearest_tables(tables: Floats) -> tuple[Floats, Bools]:
    """The nearest tables of counts, and whether each was one already."""
    rounded = np.rint(tables)
    np.maximum(rounded, 0, out=rounded)
    off = rounded - tables
    return rounded, np.einsum("c...,c...->...", off, off) < NEARLY_WHOLE**2


def log_poisson(counts: Floats, means: Floats) -> Floats:
    """The log probability of independent counts, with cells on the first axis, up to a constant."""
    if counts.max(initial=0) < len(LOG_FACTORIALS):
        log_factorials = LOG_FACTORIALS.take(counts.astype(np.intp))
    else:
        log_factorials = scipy.special.gammaln(counts + 1)
    terms = counts * np.log(means + 1e-300)
    terms -= log_factorials
    return terms.sum(axis=0)


def at_least(values: Floats, observed: Floats | float) -> Bools:
    """Ties count, although rounding may have parted them."""
    return values >= observed - 1e-7 * (1 + observed)
