"""Tests whether the conditions' points lie on a line, by signed areas summed over participants."""

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow_plugins.mixtures.lines import capped, centred, steadied
from fastslow_plugins.mixtures.replication import Replication, either, two_sided
from fastslow_plugins.mixtures.summaries import Points

#: With more than three conditions, this share of the level goes to single ones off the line.
SINGLE_SHARE = 0.2
#: An effect of fewer standard errors than this is too noisy to scale a participant's area by.
STEADY_EFFECT = 4
#: Ranks depend on the trials that they score, so blocks that differ bend a true mixture outwards.
#: On real and simulated blocks the bend is 2 to 6 times the variance that they add to it.
BLOCK_BEND = 4


@attrs.frozen
class Bend:
    """How far each data set's points are from a line.

    Attributes:
        areas: Each participant's bend, positive if intermediate conditions lie above the line.
        variances: Its variance if trials were independent.
        used: The participants who have three conditions.
        largest: The largest bend that was tested, in the standard errors of independent trials.
        t: The sum of the bends in standard errors.
        df: Their degrees of freedom.
        allowance: How much of a positive `t` blocks can account for.
        p: Against that bend or, with more than three conditions, any one off the line.
    """

    areas: Floats
    variances: Floats
    used: Bools
    largest: Floats
    t: Floats
    df: Floats
    allowance: Floats
    p: Floats

    @property
    def participants(self) -> Ints:
        return np.asarray(self.used.sum(axis=-1))

    @property
    def scaled(self) -> Floats:
        """The bends in a unit that two kinds of points share: their sum's noise from trials."""
        return _scaled(self.areas, self.variances)

    @property
    def deviance(self) -> Floats:
        """Twice the log-likelihood that normal bends gain from a mean other than 0."""
        deviance: Floats = (self.df + 1) * np.log1p(_beyond(self.t, self.allowance) ** 2 / self.df)
        return deviance

    def columns(self) -> dict[str, Floats | Ints]:
        return {"n": self.participants, "t": self.t, "df": self.df}


def measure_bend(
    points: Points, positions: Floats, replication: Replication, block_bend: float = 0
) -> Bend:
    """`positions` are the conditions' places along the line, for each participant or for all."""
    conditions = (points.counts > 0).sum(axis=-1)
    used, points = conditions >= 3, steadied(points)
    weights = capped(points.counts) * used[..., None]
    trend = _unit(centred(positions, weights), weights)

    # An area grows as the cube of the effect, so the largest effects would swamp the scatter.
    lever = weights * trend
    effect = np.vecdot(lever, points.at[..., 0]) ** 2
    noise = STEADY_EFFECT**2 * np.vecdot(lever**2, points.covariance[..., 0, 0])
    scale = np.sqrt(effect + np.median(effect, axis=-1, keepdims=True) + noise + 1e-12)

    def areas_of(contrasts: Floats) -> tuple[Floats, Floats]:
        contrasts = centred(contrasts, weights)
        contrasts = contrasts - trend * np.vecdot(contrasts * weights, trend)[..., None]
        return signed_areas(points, lever / scale[..., None], weights * _unit(contrasts, weights))

    areas, variances = areas_of(-(trend**2))
    total, (variance, df) = areas.sum(axis=-1), replication.variance(areas, variances, used)
    from_blocks = block_bend * _added_variance(areas, variances, weights.sum(axis=-1))
    t, allowance = total / np.sqrt(variance), from_blocks / np.sqrt(variance)
    p = two_sided(_beyond(t, allowance), df)
    largest = np.abs(_beyond(total, from_blocks)) / np.sqrt(variances.sum(axis=-1) + 1e-12)
    if (count := points.counts.shape[-1]) > 3:
        # Two factors that act differently put conditions on both sides, with no overall bend.
        least = np.ones(len(p))
        for at, contrast in enumerate(np.eye(count)):
            single, has = areas_of(contrast), used & (points.counts[..., at] > 0)
            own, own_df = replication.t(*single, has)
            least = np.minimum(least, two_sided(_beyond(np.abs(own), allowance), own_df))
            largest = np.maximum(largest, np.abs(_scaled(*single).sum(axis=-1)))
        p = either(p, count * least, SINGLE_SHARE)
    p = np.where(used.any(axis=-1), p, np.nan)
    return Bend(areas, variances, used, largest, t, df, allowance, p)


def signed_areas(points: Points, trend: Floats, arch: Floats) -> tuple[Floats, Floats]:
    """Each participant's area between two contrasts of their points, and its sampling variance.

    With three conditions it is the area of their triangle. It holds only products of different
    conditions' summaries, so on a line its mean is exactly 0, whatever the participant's weights,
    effect and numbers of trials. The contrasts only decide which bend it is sensitive to.
    """
    along, across = (contrast[..., None, :] @ points.at for contrast in (trend, arch))
    gradient = (trend[..., None] * across - arch[..., None] * along)[..., ::-1] * [1, -1]
    areas = np.vecdot(points.at[..., 0], gradient[..., 0])
    slopes = (gradient[..., None] * points.covariance * gradient[..., None, :]).sum((-3, -2, -1))
    # Noise times noise is counted twice in `slopes`, because the gradient is itself noisy.
    products = np.stack([trend**2, arch**2, trend * arch], axis=-2)
    moments = products @ points.covariance.reshape(*points.counts.shape, 4)
    first, both, _, second = np.moveaxis(moments, -1, 0)
    noise = np.vecdot(first * [1, 1, -2], second[..., [1, 0, 2]])
    noise -= np.vecdot(both * [1, 1, -2], both[..., [1, 0, 2]])
    return areas, np.maximum(slopes - noise, noise)


def _added_variance(areas: Floats, variances: Floats, trials: Floats) -> Floats:
    """The participants' scatter beyond their trials' noise, in the unit of the sum of the areas.

    An area grows as the root of the trials, so the scatter is measured on areas without that.
    """
    root, n = np.sqrt(trials), (trials > 0).sum(axis=-1)
    scatter = np.vecdot(trials, centred(areas / np.maximum(root, 1), trials) ** 2)
    added = np.maximum(scatter * n / np.maximum(n - 1, 1) - variances.sum(axis=-1), 0)
    return np.asarray(added / np.maximum(trials.sum(axis=-1), 1) * root.sum(axis=-1))


def _beyond(bend: Floats, allowance: Floats) -> Floats:
    """How far the bend lies outside the range from 0 to the allowance."""
    return np.asarray(bend - np.clip(bend, 0, allowance))


def _scaled(areas: Floats, variances: Floats) -> Floats:
    scaled: Floats = areas / np.sqrt(variances.sum(axis=-1, keepdims=True) + 1e-12)
    return scaled


def _unit(contrast: Floats, weights: Floats) -> Floats:
    length = np.sqrt(np.vecdot(contrast * weights, contrast))[..., None]
    return contrast / np.where(length > 1e-9, length, np.inf)
