"""Each cell's times as a point in a plane, chosen so that a model puts the points on a line."""

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.mixtures.times import Times

#: The quantile summaries are the expected fastest time of this many trials...
FASTEST_OF = 12
#: ...and the expected third fastest of four, which slow outliers seldom reach.
LATER = (3, 4)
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
    pooled = times.rt.reshape(*times.rt.shape[:2], -1)
    observed = ~np.isnan(pooled)
    total = np.maximum(times.counts.sum(axis=-1, keepdims=True), 1)

    def standard(score: Floats, without: Floats | None = None) -> Floats:
        score = (score - score.sum(axis=-1, keepdims=True) / total) * observed
        if without is not None:
            score -= without * np.vecdot(score, without)[..., None] / total
        variance = np.vecdot(score, score)[..., None] / total
        return np.asarray(score / np.sqrt(np.where(variance > 1e-12, variance, np.inf)))

    normal = scipy.special.ndtri(np.where(observed, (_mid_ranks(pooled) + 0.5) / total, 0.5))
    location = standard(-np.exp(-TILT * normal) * observed)
    scores = np.stack([location, standard(location**2, without=location)], axis=-2)
    scores = scores.reshape(*scores.shape[:3], *times.rt.shape[2:]).swapaxes(2, 3)
    mean, scatter = _mean_and_scatter(scores, times.counts)
    pairs = np.maximum(times.counts * (times.counts - 1), 1)
    return Points(mean, scatter / pairs[..., None, None], times.counts)


def quantile_points(times: Times) -> Points:
    """The expected values of two order statistics, as a location and a spread.

    They are linear in the quantile function, so shifts lie on a line. Unlike sample quantiles,
    they are estimated without bias from any number of trials, and rounding hardly moves them.
    """
    counts, slots = times.counts, times.rt.shape[-1] - 1
    fewest = np.where(counts > 0, counts, slots + 1).min(axis=-1, keepdims=True)
    sample = np.broadcast_to(np.clip(fewest - 1, 1, FASTEST_OF), counts.shape)
    # The weights are those of a cell less one trial, which gives the jackknife directly.
    keys = np.maximum(counts - 1, 0) * (FASTEST_OF + 1) + sample
    kinds, kind = np.unique(keys, return_inverse=True)
    size, sample = np.divmod(kinds, FASTEST_OF + 1)
    early = _order_weights(1, sample, size, slots)
    late = _order_weights(LATER[0], np.minimum(LATER[1], size), size, slots)
    weights = np.stack([(early + late) / 2, late - early], axis=-2)[kind.reshape(counts.shape)]

    rt = np.nan_to_num(times.rt - times.limits[0][..., None, None])[..., None, :]
    # Leaving out the next trial instead of this one swaps the two at one position.
    changes = np.zeros((*counts.shape, 2, slots + 1))
    np.cumsum(weights * -np.diff(rt), axis=-1, out=changes[..., 1:])
    changes *= np.arange(slots + 1) < counts[..., None, None]
    change, scatter = _mean_and_scatter(changes, counts)
    at = np.vecdot(weights, rt[..., 1:]) + change
    covariance = scatter * ((counts - 1) / np.maximum(counts, 1))[..., None, None]

    # In units of their own spread, slow participants count no more than fast ones.
    unit = np.vecdot(at[..., 1], counts) / np.maximum(counts.sum(axis=-1), 1)
    unit = np.where(unit > 1e-9 * times.spread, unit, np.inf)[..., None, None]
    return Points(at / unit, covariance / unit[..., None] ** 2, counts)


def _mid_ranks(values: Floats) -> Floats:
    """Ranks from 0 along the last axis. Ties share their mean rank, and NaN comes last."""
    order = np.argsort(values, axis=-1, kind="stable")
    ordered = np.take_along_axis(values, order, axis=-1)
    starts = np.flatnonzero(np.diff(ordered, axis=-1, prepend=np.nan) != 0)
    lengths = np.diff(starts, append=values.size)
    middle = np.repeat(starts % values.shape[-1] + (lengths - 1) / 2, lengths)
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, middle.reshape(values.shape), axis=-1)
    return ranks


def _order_weights(rank: int, sample: Ints, size: Ints, slots: int) -> Floats:
    """The chance that each of `size` sorted times has this rank in a random `sample` of them."""
    below, sample, size = np.arange(slots), sample[:, None], size[:, None]
    choose = scipy.special.comb
    ways = choose(below, rank - 1) * choose(size - 1 - below, sample - rank)
    weights: Floats = ways / np.maximum(choose(size, sample), 1)
    return weights


def _mean_and_scatter(values: Floats, counts: Ints) -> tuple[Floats, Floats]:
    """Means and sums of cross-products about them, of (..., 2, trials) values padded with 0."""
    total = values.sum(axis=-1)
    mean = total / np.maximum(counts, 1)[..., None]
    products = np.vecdot(values[..., :, None, :], values[..., None, :, :])
    return mean, products - total[..., :, None] * mean[..., None, :]
