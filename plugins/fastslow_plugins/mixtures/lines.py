"""Fits a straight line to the conditions' points, for one participant or for all together."""

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.mixtures.summaries import Points

#: A cell's covariance borrows this many trials' worth from the participant's other cells.
BORROWED_TRIALS = 20
ANGLES = np.linspace(-np.pi / 2, np.pi / 2, 17)
REFINEMENTS = 3
#: Points that misfit their line at this level are off it by more than noise.
OFF_LINE = 0.01
#: No participant counts for more trials than this many times the median.
MOST_WEIGHT = 2
#: Conditions are ordered by location, unless spread tells them apart this many times better.
BY_SPREAD = 4


@attrs.frozen
class Line:
    #: Each condition's place along the line, which rises with its location.
    positions: Floats
    #: The combination of a point's coordinates that best tells places on the line apart.
    gauge: Floats


def pooled_covariance(points: Points) -> Floats:
    """What each point's covariance would be if all conditions varied alike."""
    counts = points.counts[..., None, None]
    total = np.maximum(counts.sum(axis=-3, keepdims=True), 1)
    per_trial = (points.covariance * counts**2).sum(axis=-3, keepdims=True) / total
    # The small ridge keeps cells of tied times invertible.
    pooled: Floats = (per_trial + 1e-9 * np.eye(2)) / np.maximum(counts, 1)
    return pooled


def steadied(points: Points) -> Points:
    """The points, with the noisy covariances of small cells drawn towards the pooled one."""
    own = (points.counts / (points.counts + BORROWED_TRIALS))[..., None, None]
    covariance = own * points.covariance + (1 - own) * pooled_covariance(points)
    return attrs.evolve(points, covariance=covariance)


def capped(counts: Ints) -> Floats:
    """The cells' weights. One participant with very many trials must not drown the others."""
    trials = np.maximum(counts.sum(axis=-1), 1)
    if trials.max() <= MOST_WEIGHT * trials.min():
        return counts.astype(float)
    most = MOST_WEIGHT * np.median(trials, axis=-1, keepdims=True)
    weights: Floats = counts * np.minimum(most / trials, 1)[..., None]
    return weights


def average_points(points: Points) -> Points:
    """One point a condition, from differences within participants, who may lack conditions.

    Its covariance includes the participants' scatter beyond their trials' noise. Blocks cause
    that, and tend to make a slower condition a wider one.
    """
    counts = capped(points.counts)
    totals = counts.sum(axis=1)
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    information = totals[..., None] * np.eye(counts.shape[-1]) - counts.mT @ shares
    # Adding a constant makes the matrix invertible, and changes no contrast.
    information += 1 + 1e-6 * np.eye(counts.shape[-1])
    within = points.at - shares[..., None, :] @ points.at
    at = np.linalg.solve(information, (counts[..., None] * within).sum(axis=1))

    present = counts > 0
    residuals = (within - at[:, None] + shares[..., None, :] @ at[:, None]) * present[..., None]
    residuals = residuals.reshape(len(at), -1, 2)
    df = np.maximum(present.sum(axis=-1) - 1, 0).sum(axis=-1) - (counts.shape[-1] - 1)
    noise = (points.covariance * present[..., None, None]).sum(axis=(1, 2))
    noise /= np.maximum(present.sum(axis=(1, 2)), 1)[:, None, None]
    sizes, axes = np.linalg.eigh(
        residuals.mT @ residuals / np.maximum(df, 1)[:, None, None] - noise
    )
    excess = (axes * np.maximum(sizes, 0)[:, None] @ axes.mT)[:, None, None]
    weights = (counts / np.maximum(totals, 1)[:, None])[..., None, None] ** 2
    return Points(
        at,
        (weights * (points.covariance + excess)).sum(axis=1) + 1e-12 * np.eye(2),
        points.counts.sum(axis=1),
    )


def fit_line(points: Points) -> Line:
    """The line with the least misfit, found by narrowing down the angle of its normal."""
    pooled = pooled_covariance(points)
    present = points.counts > 0
    # Angles are evenly spaced in the plane in which the noise is round.
    whiten = np.linalg.inv(np.linalg.cholesky(pooled.sum(axis=-3)))
    best = np.zeros((*present.shape[:-1], 1))
    for refinement in range(REFINEMENTS):
        angles = best + ANGLES / 8**refinement
        normals = np.stack([np.cos(angles), np.sin(angles)], axis=-1) @ whiten
        # The larger of two variances, so that one that is small by chance adds no misfit.
        variance = np.maximum(_along(normals, points.covariance), _along(normals, pooled))
        precision = present[..., None, :] / variance
        distances = centred(normals @ points.at.mT, precision)
        misfits = np.vecdot(precision * distances, distances)
        choice = misfits.argmin(axis=-1)[..., None]
        best = np.take_along_axis(angles, choice, axis=-1)

    normal = np.take_along_axis(normals, choice[..., None], axis=-2)
    distance = np.take_along_axis(distances, choice[..., None], axis=-2).mT
    direction = normal[..., ::-1] * [1, -1]
    direction *= np.where(direction[..., :1] < 0, -1, 1)
    # A point slides to the line along its own noise. Its place is then independent of its
    # distance, so the order of the conditions can be taken from the data that are tested.
    slide = (points.covariance @ normal[..., None])[..., 0]
    noise = np.vecdot(slide, normal)[..., None]
    # A long slide could carry a point past its neighbour, and so turn a clear bend around.
    df = np.maximum(present.sum(axis=-1) - 2, 1)
    on_line = scipy.special.chdtrc(df, misfits.min(axis=-1)) > OFF_LINE
    feet = points.at - slide * distance / noise * on_line[..., None, None]
    gauge = (direction @ whiten.mT @ whiten)[..., 0, :]
    # Through points that are far from any line, the best one can run in any direction.
    weights = (present[..., None] / points.covariance.diagonal(axis1=-2, axis2=-1).clip(1e-12)).mT
    location, spread = np.moveaxis(np.vecdot(weights, centred(points.at.mT, weights) ** 2), -1, 0)
    by_spread = (spread > BY_SPREAD * location)[..., None]
    return Line(np.where(by_spread, np.vecdot(feet, direction), feet[..., 0]), gauge)


def centred(values: Floats, weights: Floats | Ints) -> Floats:
    """The values less their weighted mean along the last axis."""
    mean: Floats = np.vecdot(values, weights) / np.maximum(weights.sum(axis=-1), 1e-300)
    return values - mean[..., None]


def _along(normals: Floats, covariance: Floats) -> Floats:
    """The variance of each point along each normal: (..., normals, conditions)."""
    products = (normals[..., :, None] * normals[..., None, :]).reshape(*normals.shape[:-1], 4)
    return products @ covariance.reshape(*covariance.shape[:-2], 4).mT
