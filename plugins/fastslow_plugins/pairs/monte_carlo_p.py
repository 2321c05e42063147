"""Monte Carlo p-values over the tables that share a table's sufficient statistics.

The free cells are drawn from a proposal, and each table is weighted by its probability over that
of the draw. The observed table counts as one more draw, which keeps p valid however few there are.
"""

import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.pairs.exact_p import Fibres, Statistic, at_least, log_poisson, nearest_tables
from fastslow_plugins.pairs.importance_proposal import DRAWS, Proposal

#: The proposal leaves out counts that are rarer than about this.
SMALLEST_P = 1e-10
#: Tables drawn for together, few enough to stay in the cache.
TABLES_AT_ONCE = 12


def sampled_p(
    fibres: Fibres, statistic: Statistic, observed: Floats, alpha: float, seed: int
) -> Floats:
    """Rows of p and its standard error, for tables with the same number of free cells."""
    counts, expected = fibres.counts, fibres.expected
    free = np.nonzero(fibres.free)[1].reshape(len(counts), -1)
    means, seen, most = (np.take_along_axis(x, free, 1) for x in (expected, counts, fibres.most))
    moves = np.take_along_axis(fibres.moves, free[:, None], 2)
    origin = counts[..., None] - moves @ seen[..., None]
    proposal = Proposal.around(means, most)
    peak = log_poisson(np.floor(expected.T), expected.T)
    own = np.exp(
        log_poisson(counts.T, expected.T) - peak - proposal.log_chance(seen[..., None])[:, 0]
    )
    # Keyed by the table itself, so that its p does not depend on what else is in the batch.
    salt = np.random.default_rng(seed).integers(2**63, size=counts.shape[1])
    names = _hash(counts.astype(np.int64) ^ salt).sum(axis=1)

    def one_round(rows: Ints, number: int) -> Floats:
        """The sums of the weights and of their squares, over mild and over extreme tables."""
        draws, log_chance = proposal.select(rows).draw(_hash(names[rows] + number))
        tables, possible = nearest_tables((moves[rows] @ draws + origin[rows]).swapaxes(0, 1))
        fitted = expected[rows].T[..., None]
        log_weight = log_poisson(tables, fitted) - peak[rows, None] - log_chance
        weight = np.exp(np.clip(log_weight, -300, 300)) * possible
        extreme = at_least(statistic(tables, fitted), observed[rows, None])
        kinds = np.array([weight * ~extreme, weight * extreme])
        return np.array([kinds.sum(axis=2), np.einsum("ktd,ktd->kt", kinds, kinds)])

    found, sums = np.empty((2, len(counts))), np.zeros((2, 2, len(counts)))
    rows, low = np.arange(len(counts)), min(alpha, 0.001)
    for number in range(int(min(max(64_000, 100 / alpha), 4e6)) // DRAWS):
        for start in range(0, len(rows), TABLES_AT_ONCE):
            some = rows[start : start + TABLES_AT_ONCE]
            sums[..., some] += one_round(some, number)
        p, error = found[:, rows] = _estimate(sums[..., rows], own[rows])
        precise = (error <= np.minimum(0.1 * p, 0.02)) & (np.abs(p - alpha) > 3 * error)
        plain = (p + 3 * error < low) & ((error < p / 4) | (p < low / 1000))
        if not len(rows := rows[~(precise | plain)]):
            break
    return np.maximum(found, [[SMALLEST_P], [SMALLEST_P]])


def _estimate(sums: Floats, own: Floats) -> Floats:
    (mild, extreme), (mild_squares, extreme_squares) = sums + 1e-150
    total = mild + extreme + own
    p = (extreme + own) / total
    # One more mild draw keeps the error honest when none has come up.
    unseen = (mild_squares + extreme_squares) / (mild + extreme)
    squares = (extreme_squares + own**2) * (1 - p) ** 2 + (mild_squares + unseen**2) * p**2
    return np.array([p, np.sqrt(squares) / total])


def _hash(values: Ints) -> Ints:
    return pd.util.hash_array(values.ravel()).view(np.int64).reshape(values.shape)
