"""The information that is lost by not knowing the person parameters.

By the identity of Louis (1982) it is the posterior covariance of the scores, summed over persons.
An item's score is nearly a low polynomial across one person's posterior, so each is regressed on a
few such polynomials, whose covariances are known. That spares a sum over all points for each two
items.
"""

import itertools
from collections.abc import Sequence

import attrs
import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.whole_tests.choice_functions import Table
from fastslow_plugins.whole_tests.grid_integral import Posterior
from fastslow_plugins.whole_tests.panel import Panel, with_blanks

RIDGE = 1e-5
SCORES_AT_ONCE = 50_000


@attrs.frozen(eq=False)
class ItemScores:
    """The derivatives of one factor of the likelihood by the item parameters that it uses."""

    factor: int
    parameters: list[int]
    #: By column of a panel, parameter and point.
    values: Floats

    @classmethod
    def of(cls, factor: int, tables: Sequence[Table]) -> ItemScores:
        parameters = sorted({parameter for table in tables for parameter in table.term.items})
        _, items, points = tables[0].p.shape
        values = np.zeros((len(tables[0].term.routes), items, len(parameters), points))
        for table in tables:
            for parameter, scores in zip(table.term.items, table.item_scores, strict=True):
                values[:, :, parameters.index(parameter)] += table.term.by_category(scores)
        return cls(factor, parameters, with_blanks(values.reshape(-1, *values.shape[2:]), items))

    def squares(self, expected: Floats) -> Floats:
        """The expected products of each item's own scores, by two parameters and item."""
        values = self.values.reshape(-1, expected.shape[1], *self.values.shape[1:])[:-1]
        squares: Floats = np.einsum("cipq,cirq->pri", values * expected[:, :, None], values)
        return squares


def add_missing_information(
    total: Floats, block: Panel, scores: Sequence[ItemScores], posterior: Posterior
) -> list[Floats]:
    """Add a block's covariances of item scores to `total`, of which only the symmetric part counts.

    Returns what the polynomials explain of each item's `squares`, which matters for an item so
    steep that none follows it; the item scores' covariances with the population's statistics; and
    the covariances of those statistics.
    """
    ends = np.cumsum([0, *map(len, posterior.features)])
    spans, population = list(itertools.starmap(slice, itertools.pairwise(ends))), ends[-1]
    covariance = posterior.covariance * block.counts[:, None, None]
    count, columns = len(total) // block.items, block.columns()
    explained = np.zeros((count, count, block.items))
    with_population = np.zeros((covariance.shape[1] - population, count, block.items))
    done: list[tuple[ItemScores, Floats]] = []
    for own in scores:
        span = spans[own.factor]
        shape = (len(block), -1, block.width, len(own.parameters))
        moments = _moments(own, columns, posterior)
        flat = _inverse(posterior.covariance[:, span, span]) @ moments[:, 1:]
        slopes, means = flat.reshape(shape), moments[:, :1].reshape(shape)
        done.append((own, slopes))
        for other, theirs in done:
            carried = (covariance[:, spans[other.factor], span] @ flat).reshape(shape)
            pair = (other.parameters, own.parameters)
            block.add_products(total, pair, theirs, carried, 1 if other is own else 2)
        # The last of those was the factor with itself.
        squares = block.own_products(means * block.counts[:, None, None, None], means)
        explained[np.ix_(*pair)] += squares + block.own_products(slopes, carried)
        if len(with_population):
            shared = covariance[:, span, population:]
            with_population[:, own.parameters] += block.item_sums(shared, slopes)
    return [explained, with_population, covariance[:, population:, population:].sum(axis=0)]


def _moments(scores: ItemScores, columns: Ints, posterior: Posterior) -> Floats:
    """Each response's mean scores, then their covariances with the polynomials."""
    weights, features = posterior.weights[scores.factor], posterior.features[scores.factor]
    probes = np.empty((len(weights), weights.shape[1], len(features) + 1)).mT
    probes[:, 0] = weights
    probes[:, 1:] = weights[:, None] * (features - (weights @ features.T)[:, :, None])
    places = columns.shape[1] * len(scores.parameters)
    moments = np.empty((len(weights), len(features) + 1, places))
    step = max(1, SCORES_AT_ONCE // (places * weights.shape[1]))
    for start in range(0, len(weights), step):
        rows = slice(start, start + step)
        own = scores.values.take(columns[rows], axis=0).reshape(-1, places, weights.shape[1])
        np.matmul(probes[rows], own.mT, out=moments[rows])
    return moments


def _inverse(covariances: Floats) -> Floats:
    """Sweeps all the small matrices at once, which is far quicker than a LAPACK call for each."""
    size = covariances.shape[1]
    swept = (covariances + RIDGE * np.eye(size)).transpose(1, 2, 0).copy()
    for k in range(size):
        pivot, row = swept[k, k].copy(), swept[k] / swept[k, k]
        swept -= swept[:, k, None] * row
        swept[k] = swept[:, k] = row
        swept[k, k] = -1 / pivot
    return np.ascontiguousarray(-swept.transpose(2, 0, 1))
