"""The information on the items that is lost by not knowing the person parameters.

By Louis's identity it is the posterior covariance of the item scores, summed over persons. A score
is nearly a low polynomial across one person's posterior, so each is regressed on a few such
polynomials, whose covariances are known. That spares a sum over all points for each two items.
"""

from collections.abc import Sequence

import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.whole_tests.choice_functions import Table
from fastslow_plugins.whole_tests.grid_integral import Posterior


def missing_information(
    tables: Sequence[Table],
    factors: Sequence[int],
    chosen: Sequence[Floats],
    counts: Floats,
    posterior: Posterior,
) -> Floats:
    """For a block of persons. `chosen` marks each term's options and items, by person."""
    index: Ints = np.arange(tables[0].items.size).reshape(len(tables[0].items), -1)
    missing = np.zeros((index.size, index.size))
    slopes, columns = [], []
    for factor, features in enumerate(posterior.features):
        weights = posterior.weights[factor]
        centred = features - (weights @ features.T)[:, :, None]
        probes = np.concatenate([weights[:, None], weights[:, None] * centred], axis=1)
        inverse = np.linalg.inv(
            posterior.covariances[factor, factor] + 1e-4 * np.eye(len(features))
        )
        mine = [k for k, own in enumerate(factors) if own == factor and tables[k].term.items]
        used = sorted({parameter for k in mine for parameter in tables[k].term.items})
        slope = np.zeros((len(counts), len(features), len(used), index.shape[1]))
        for k in mine:
            parameters = tables[k].term.items
            own, unexplained = _regress(tables[k], chosen[k], counts, probes, inverse)
            slope[:, :, np.searchsorted(used, parameters)] += own
            missing[index[parameters][:, None], index[parameters]] += unexplained
        slopes.append(slope.reshape(len(counts), len(features), -1))
        columns.append(index[used].ravel())

    for (one, other), covariance in posterior.covariances.items():
        carried = (covariance * counts[:, None, None]) @ slopes[other]
        part = np.tensordot(slopes[one], carried, ((0, 1), (0, 1)))
        missing[np.ix_(columns[one], columns[other])] += part if one == other else 2 * part
    return (missing + missing.T) / 2


def _regress(
    table: Table, chosen: Floats, counts: Floats, probes: Floats, inverse: Floats
) -> tuple[Floats, Floats]:
    """A term's scores on the polynomials, and each item's own variance that they leave over.

    Little is left, except for an item so steep that no low polynomial follows it.
    """
    scores, (persons, rows, points) = table.item_scores, probes.shape
    parameters, options, items, _ = scores.shape
    every = probes.reshape(-1, points) @ scores.reshape(-1, points).T
    every = every.reshape(persons, rows, parameters, options, items)
    moments = np.einsum("nkpoi,noi->nkpi", every, chosen.reshape(persons, options, items))
    slopes = (inverse @ moments[:, 1:].reshape(persons, rows - 1, -1)).reshape(moments[:, 1:].shape)

    expected = (chosen.T @ (probes[:, 0] * counts[:, None])).reshape(scores.shape[1:])
    squares = np.einsum("poiq,roiq->pri", scores * expected, scores)
    for fitted, seen in ((moments[:, :1], moments[:, :1]), (slopes, moments[:, 1:])):
        squares -= np.einsum("nkpi,nkri->pri", fitted * counts[:, None, None, None], seen)
    return slopes, squares
