"""Whether the conditions differ at all, and whether one of them lies between the others."""

import numpy as np
import scipy

from fastslow.base.arrays import Floats
from fastslow_plugins.mixtures.drift import Session
from fastslow_plugins.mixtures.lines import capped, centred, steadied
from fastslow_plugins.mixtures.replication import Replication, above_zero, either, two_sided
from fastslow_plugins.mixtures.summaries import Points

#: The share of the level that goes to differences in spread.
SPREAD_SHARE = 0.1
#: Participants' own effects count only if they explain this share of the variance...
OWN_VARIANCE = 0.1
#: ...and are this many times what drift would explain.
OWN_F = 10
#: An order is shared if it holds this much of the participants' effects, whatever their sizes.
SHARED = 0.85


def any_effect(ranks: Points, replication: Replication) -> tuple[Floats, Floats, Floats]:
    """Each condition against the participant's others, in location and in spread: the size of
    the largest t, its df, and the p of them all."""
    ranks, weights = steadied(ranks), capped(ranks.counts)
    total = np.maximum(weights.sum(axis=-1, keepdims=True), 1)
    shares, weights = weights / total, weights / np.sqrt(total)
    used, count = ranks.counts.mT > 0, ranks.counts.shape[-1]

    def test(axis: int) -> tuple[Floats, Floats]:
        values = weights * centred(ranks.at[..., axis], weights)
        own = ranks.covariance[..., axis, axis]
        variances = weights**2 * (own * (1 - 2 * shares) + np.vecdot(shares**2, own)[..., None])
        return replication.t(values.mT, variances.mT, used)

    t, df = np.stack([test(0), test(1)], axis=2)
    location, spread = two_sided(t, df).min(axis=-1).T * (count if count > 2 else 1)
    t, df = np.abs(t).reshape(len(t), -1), df.reshape(len(t), -1)
    largest = np.arange(len(t)), t.argmax(axis=-1)
    return t[largest], df[largest], either(location, spread, SPREAD_SHARE)


def own_orders(ranks: Points, session: Session) -> Floats:
    """Where participants have large effects that they do not share, their p. Elsewhere NaN.

    The conditions must be interleaved: an effect of one's own is just what blocks would give.
    """
    counts, location = ranks.counts, ranks.at[..., 0]
    trials, explained = np.maximum(counts.sum(axis=-1), 1), np.vecdot(counts, location**2)
    df = np.maximum((counts > 0).sum(axis=-1) - 1, 1)
    # The score has variance 1 over a participant's trials.
    own = np.median((explained - df) / trials, axis=-1)
    means = (counts * location).sum(axis=1) / np.maximum(counts.sum(axis=1), 1)
    usual = centred(means[:, None], counts)
    along = np.maximum(np.vecdot(counts * location, usual), 0)
    shared = along**2 / np.maximum(np.vecdot(counts, usual**2), 1e-300)
    large = (own > OWN_VARIANCE) & (shared.sum(axis=-1) < SHARED * explained.sum(axis=-1))
    if not large.any():
        return np.full(len(own), np.nan)
    inflation, runs_df = session.inflation()
    within = np.maximum(trials - explained, 1e-9).sum(axis=-1) / trials.sum(axis=-1)
    f = explained.sum(axis=-1) / df.sum(axis=-1) / within / inflation
    large &= ~session.in_blocks & (f > OWN_F)
    return np.where(large, scipy.special.fdtrc(df.sum(axis=-1), runs_df, f), np.nan)


def p_two_levels(
    ranks: Points, gauge: Floats, positions: Floats, replication: Replication
) -> Floats:
    """Small if the condition nearest the middle differs from both outer ones.

    Of two conditions that differ only by chance, the one that is called intermediate is picked by
    its noise, and blocks make that noise look like a bend.
    """
    present, gauge = ranks.counts > 0, gauge[:, None, None]
    score = np.vecdot(ranks.at, gauge)
    variance = np.vecdot((steadied(ranks).covariance @ gauge[..., None])[..., 0], gauge)
    low, high = np.where(present, positions, np.inf), np.where(present, positions, -np.inf)
    room = np.minimum(high - low.min(axis=-1)[..., None], high.max(axis=-1)[..., None] - low)
    three = np.stack([low.argmin(axis=-1), room.argmax(axis=-1), high.argmax(axis=-1)], axis=-1)
    score, variance = (np.take_along_axis(each, three, axis=-1).mT for each in (score, variance))
    used = (present.sum(axis=-1) >= 3)[:, None]
    t, df = replication.t(np.diff(score, axis=1), variance[:, 1:] + variance[:, :-1], used)
    p: Floats = above_zero(t, df).max(axis=-1)
    return p
