"""Each cell's times as a point in a plane, chosen so that a model puts the points on a line."""

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.mixtures.cells import Stack
from fastslow_plugins.mixtures.times import Times

#: The quantile summaries are expected order statistics, as (rank, of how many trials). They stay
#: clear of the tails, where real blocks differ most. Small cells take the second of each pair.
EARLY = (2, 10), (1, 4)
LATE = (4, 6), (3, 4)
#: Rank scores lean towards fast times, where skewed distributions differ most sharply.
TILT = 0.25


@attrs.frozen
class Points:
    """A point for each cell. The leading axes are data sets, participants and conditions."""

    #: Location and spread.
    at: Floats
    #: The sampling covariance of each point, 2 x 2.
    covariance: Floats
    #: The trials behind each point. A point without any is 0.
    counts: Ints


def rank_points(times: Times) -> Points:
    """The means of two scores of a time's rank among all of the participant's times.

    The mean of any score is linear in a mixture's weight, so mixtures lie on a line. Over a
    participant's trials, the scores are uncorrelated with mean 0 and variance 1.
    """
    at, covariance = times.cells.each(_rank_means)
    return Points(at, covariance, times.counts)


def accuracy_points(times: Times, ranks: Points) -> Points | None:
    """The rank score of location against the error rate, where accuracy is given.

    Both must be means over all trials, so an error whose time is left out scores 0.
    """
    if times.errors is None or times.sequence is None:
        return None
    dropped = 0 if times.sequence.errors_kept else 1
    trials = np.maximum(times.counts + dropped * times.errors, 1)
    rate, steadier = times.errors / trials, (times.errors + 0.5) / (trials + 1)
    variance, location = steadier * (1 - steadier) / trials, ranks.at[..., 0]
    share, slope = 1 - dropped * rate, -dropped * location
    first = share**2 * ranks.covariance[..., 0, 0] + slope**2 * variance
    covariance = np.stack([first, slope * variance, slope * variance, variance], axis=-1)
    at = np.stack([share * location, rate], axis=-1)
    return Points(at, covariance.reshape(*at.shape, 2), times.counts)


def quantile_points(times: Times) -> Points:
    """The expected values of two order statistics, as a location and a spread.

    They are linear in the quantile function, so shifts lie on a line. Unlike sample quantiles,
    they are estimated without bias from any number of trials, and rounding hardly moves them.
    """
    counts, (at, covariance) = times.counts, times.cells.each(_order_statistics)
    # In units of their own spread, slow participants count no more than fast ones.
    unit = np.vecdot(at[..., 1], counts) / np.maximum(counts.sum(axis=-1), 1)
    unit = np.where(unit > 1e-9 * times.spread, unit, np.inf)[..., None, None]
    return Points(at / unit, covariance / unit[..., None] ** 2, counts)


def _rank_means(stack: Stack) -> tuple[Floats, Floats]:
    pooled = stack.rt.reshape(len(stack.rt), -1)
    observed = ~np.isnan(pooled)
    total = np.maximum(stack.counts.sum(axis=-1, keepdims=True), 1)

    def standard(score: Floats, without: Floats | None = None) -> Floats:
        score = (score - score.sum(axis=-1, keepdims=True) / total) * observed
        if without is not None:
            score -= without * np.vecdot(score, without)[..., None] / total
        variance = np.vecdot(score, score)[..., None] / total
        return np.asarray(score / np.sqrt(np.where(variance > 1e-12, variance, np.inf)))

    location = standard(_tilted(_twice_ranks(pooled), total) * observed)
    scores = np.stack([location, standard(location**2, without=location)], axis=-2)
    scores = scores.reshape(len(scores), 2, *stack.rt.shape[1:]).swapaxes(1, 2)
    mean, scatter = _mean_and_scatter(scores, stack.counts)
    pairs = np.maximum(stack.counts * (stack.counts - 1), 1)
    return mean, scatter / pairs[..., None, None]


def _order_statistics(stack: Stack) -> tuple[Floats, Floats]:
    counts, slots = stack.counts, stack.rt.shape[-1] - 1
    fewest = np.where(counts > 0, counts, slots + 1).min(axis=-1, keepdims=True)
    keys = 2 * np.maximum(counts - 1, 0) + (fewest <= EARLY[0][1])
    kinds, kind = np.unique(keys, return_inverse=True)
    size, small = np.divmod(kinds, 2)
    chosen = np.array([EARLY, LATE])[:, small]
    early, late = (order_weights(each[:, 0], each[:, 1], size, slots) for each in chosen)
    weights = np.stack([(early + late) / 2, late - early], axis=-2)
    return jackknifed(stack, weights[kind.reshape(counts.shape)])


def jackknifed(stack: Stack, weights: Floats) -> tuple[Floats, Floats]:
    """Weighted sums of each cell's sorted times, past the participant's fastest, and their
    covariance. The weights are those of a cell less one trial: (..., sums, trials - 1)."""
    counts, fastest = stack.counts, np.fmin.reduce(stack.rt[..., 0], axis=-1)[:, None, None]
    rt = np.fmax(stack.rt - fastest, 0)[..., None, :]  # The padding becomes 0.
    # Leaving out the next trial instead of this one swaps the two at one position.
    changes = np.zeros((*weights.shape[:-1], rt.shape[-1]))
    np.cumsum(weights * -np.diff(rt), axis=-1, out=changes[..., 1:])
    changes *= np.arange(rt.shape[-1]) < counts[..., None, None]
    change, scatter = _mean_and_scatter(changes, counts)
    at = np.vecdot(weights, rt[..., 1:]) + change
    return at, scatter * ((counts - 1) / np.maximum(counts, 1))[..., None, None]


def _tilted(twice_rank: Ints, total: Ints) -> Floats:
    """The score of each rank, from a table for each number of trials that occurs."""
    totals, kind = np.unique(total, return_inverse=True)
    share = np.arange(1, 2 * twice_rank.shape[-1]) / (2 * totals[:, None])
    table = -np.exp(-TILT * scipy.special.ndtri(np.where(share < 1, share, 0.5)))
    scores: Floats = table.take(twice_rank + kind * table.shape[1])
    return scores


def _twice_ranks(values: Floats) -> Ints:
    """Twice the ranks from 0 in each row. Ties share their mean rank, and NaN comes last."""
    width = values.shape[1]
    order = np.argsort(values, axis=-1, kind="stable")
    order += np.arange(0, values.size, width)[:, None]
    ordered = values.take(order)
    is_new = np.ones(values.shape, dtype=bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=is_new[:, 1:])
    ranks = np.empty(values.shape, dtype=int)
    if is_new.all():
        ranks.ravel()[order] = np.arange(0, 2 * width, 2)
        return ranks
    starts = np.flatnonzero(is_new)
    lengths = np.diff(starts, append=values.size)
    ranks.ravel()[order.ravel()] = np.repeat(2 * (starts % width) + lengths - 1, lengths)
    return ranks


def order_weights(rank: Ints, sample: Ints, size: Ints, slots: int) -> Floats:
    """The chance that each of `size` sorted times has this rank in a random `sample` of them."""
    below, rank, sample, size = np.arange(slots), rank[:, None], sample[:, None], size[:, None]
    choose = scipy.special.comb
    ways = choose(below, rank - 1) * choose(size - 1 - below, sample - rank)
    weights: Floats = ways / np.maximum(choose(size, sample), 1)
    return weights


def _mean_and_scatter(values: Floats, counts: Ints) -> tuple[Floats, Floats]:
    """Means and sums of cross-products about them, of (..., sums, trials) values padded with 0."""
    total = values.sum(axis=-1)
    mean = total / np.maximum(counts, 1)[..., None]
    products = np.vecdot(values[..., :, None, :], values[..., None, :, :])
    return mean, products - total[..., :, None] * mean[..., None, :]
