"""Tests whether the conditions' points lie on a line for every participant.

Two checks share the significance level. One adds up a signed area over participants, and finds a
small bend that they have in common. The other adds up each participant's own misfit, and finds
large departures of any kind, in any order of conditions.
"""

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow_plugins.mixtures.lines import average_points, centred, fit_line, steadied
from fastslow_plugins.mixtures.summaries import Points

#: The least share of the level that goes to participants' own misfits.
OWN_SHARE = 0.1
#: The variance worked out from trials counts as this many participants' worth.
TRIAL_VARIANCE_WORTH = 10
#: Tied times can leave an area, and its variance, at 0. Rounding must not give that a sign.
NEGLIGIBLE = 1e-4


@attrs.frozen
class Bend:
    """How far each data set's points are from a line."""

    participants: Ints
    #: The shared bend in standard errors: positive if intermediate conditions are too wide.
    t: Floats
    t_df: Floats
    #: Each participant's misfit and its degrees of freedom.
    misfits: Floats
    dfs: Ints
    #: The sum of the participants' bends, each in their own order of conditions.
    own_direction: Floats

    def columns(self) -> dict[str, Floats | Ints]:
        totals: dict[str, Floats | Ints] = {
            "misfit": self.misfits.sum(axis=-1),
            "misfit_df": self.dfs.sum(axis=-1),
        }
        return {"n": self.participants, "t": self.t, "df": self.t_df, **totals}

    def p(self, *, only_wider: bool = False) -> Floats:
        """The p-value, against any bend or against intermediate conditions that are too wide."""
        own = scipy.special.chdtrc(np.maximum(self.dfs.sum(axis=-1), 1), self.misfits.sum(axis=-1))
        if only_wider:
            shared = scipy.special.stdtr(self.t_df, -self.t)
            own = np.where(self.own_direction > NEGLIGIBLE, own, 1)
        else:
            shared = 2 * scipy.special.stdtr(self.t_df, -np.abs(self.t))
        return np.where(self.participants > 0, either(shared, own, OWN_SHARE), np.nan)

    @property
    def deviance(self) -> Floats:
        """Twice the log-likelihood gained by a shared bend, or by normally distributed ones."""
        df = np.maximum(self.dfs.sum(axis=-1), 1)
        excess = np.maximum(self.misfits.sum(axis=-1) / df, 1)
        deviance: Floats = np.maximum(self.t**2, df * (excess - 1 - np.log(excess)))
        return deviance


def either(first: Floats, second: Floats, second_share: float) -> Floats:
    """One p-value from two, by Bonferroni's rule with unequal shares."""
    p: Floats = np.minimum(np.minimum(first / (1 - second_share), second / second_share), 1)
    return p


def measure_bend(points: Points) -> Bend:
    conditions = (points.counts > 0).sum(axis=-1)
    used = conditions >= 3
    points = attrs.evolve(points, counts=points.counts * used[..., None])
    # The shared line needs each condition's own covariance, or the order that it gives is biased.
    shared = fit_line(average_points(points))
    points = steadied(points)
    own = fit_line(points)
    areas, variances = signed_areas(points, shared.positions[:, None])
    variance, df = variance_of_sum(areas, variances, points.counts, used)
    own_areas, own_variances = signed_areas(points, own.positions)
    return Bend(
        participants=used.sum(axis=-1),
        t=areas.sum(axis=-1) / np.sqrt(variance),
        t_df=df,
        misfits=own.misfit,
        dfs=np.maximum(conditions - 2, 0),
        own_direction=(own_areas / np.sqrt(own_variances + NEGLIGIBLE**2)).sum(axis=-1),
    )


def signed_areas(points: Points, positions: Floats) -> tuple[Floats, Floats]:
    """Each participant's area of the bend, and its sampling variance.

    With three conditions it is the area of their triangle. It holds only products of different
    conditions' summaries, so on a line its mean is exactly 0, whatever the participant's weights,
    effect and numbers of trials. The positions only decide which bend it is sensitive to.
    """
    counts = points.counts

    def unit(contrast: Floats) -> Floats:
        length = np.sqrt(np.vecdot(contrast * counts, contrast))[..., None]
        return contrast / np.where(length > 1e-12, length, np.inf)

    trend = unit(centred(positions, counts))
    arch = centred(-(trend**2), counts)
    arch = unit(arch - trend * np.vecdot(arch * counts, trend)[..., None])
    form = (counts * trend)[..., :, None] * (counts * arch)[..., None, :]
    form = form - form.mT

    gradient = (form @ points.at)[..., ::-1] * [1, -1]
    areas = np.vecdot(points.at[..., 0], gradient[..., 0])
    slopes = np.einsum("...ci,...cij,...cj->...", gradient, points.covariance, gradient)
    # Noise times noise is counted twice in `slopes`, because the gradient is itself noisy.
    first, second, both = (points.covariance[..., i, j] for i, j in ((0, 0), (1, 1), (0, 1)))
    products = first[..., None] * second[..., None, :] - both[..., None] * both[..., None, :]
    noise = (form**2 * products).sum(axis=(-2, -1))
    return areas, np.maximum(slopes - noise, noise)


def variance_of_sum(
    values: Floats, variances: Floats, counts: Ints, used: Bools
) -> tuple[Floats, Floats]:
    """The variance of a sum over participants, and its degrees of freedom.

    Many participants show it by their scatter, which assumes nothing about their trials. With few,
    or one, it rests on the `variances` worked out from the trials.
    """
    between_df = np.maximum(used.sum(axis=-1) - 1, 0)
    scatter = (used * centred(values, used.astype(float)) ** 2).sum(axis=-1)
    between = scatter * (between_df + 1) / np.maximum(between_df, 1)
    share = between_df / (between_df + TRIAL_VARIANCE_WORTH)
    variance = share * between + (1 - share) * (used * variances).sum(axis=-1)
    smallest = np.where(counts > 0, counts, counts.max(axis=-1, keepdims=True)).min(axis=-1)
    within_df = np.maximum((used * (smallest - 1)).sum(axis=-1), 1)
    df = 1 / (share**2 / np.maximum(between_df, 1) + (1 - share) ** 2 / within_df)
    return np.maximum(variance, 1e-300), df
