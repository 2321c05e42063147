"""The likelihood of a mixture or shift with one family, and where its search starts and stops.

A participant's parameters are, in order: the fast end's, the slow end's, a weight for each
condition, and the share of outliers. Times are in units of the participant's own spread.
"""

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.core.fits import Status
from fastslow.specs.families import Family
from fastslow_plugins.mixtures.block_newton import climb
from fastslow_plugins.mixtures.lines import centred
from fastslow_plugins.mixtures.models import TwoEnds
from fastslow_plugins.mixtures.times import Times

#: A component is at least this share of the participant's spread wide, so it cannot collapse.
LEAST_SD = 0.05
#: The least, first and greatest share of outliers. Without them, one very slow trial would take
#: a mixture's second component for itself, and the mixture would win for the wrong reason.
OUTLIERS = (1e-6, 0.005, 0.2)
#: They are uniform from the fastest time to the slowest, and over at least this many spreads, so
#: that they do not stand in for an ordinary tail.
OUTLIER_SPAN = 50


@attrs.frozen
class Solution:
    """One data set's estimates, in the data's unit."""

    family: Family
    shared: bool
    #: Participants x (fast, slow) x the family's parameters.
    ends: Floats
    #: Participants x conditions: the share of the slow end.
    weights: Floats
    outliers: Floats
    person_loglik: Floats
    parameters: int
    status: Status

    @property
    def aic(self) -> float:
        return float(2 * self.parameters - 2 * self.person_loglik.sum())


def outlier_span(times: Times) -> Floats:
    return np.maximum(times.limits[1] - times.limits[0], OUTLIER_SPAN * times.spread)


def solve(model: TwoEnds, family: Family, shared: bool, times: Times) -> Solution:
    """Fit one data set, with weights that its participants share or that are their own."""
    counts, unit = times.counts[0], times.spread[0]
    medians = np.nan_to_num(times.quantile(0.5)[0])
    origin = np.vecdot(medians, counts) / counts.sum(axis=-1)
    scaled = (times.rt[0] - origin[:, None, None]) / unit[:, None, None]
    size = len(family.parameters)
    start, least, most = _starts_and_bounds(model, family, shared, scaled, counts)

    def as_problems(array: Floats) -> Floats:
        return array[None] if shared else array[:, None]

    problems, spans = as_problems(scaled), as_problems(outlier_span(times)[0] / unit)
    values, loglik, converged = climb(
        lambda which, values: _evaluate(model, family, problems[which], spans[which], values),
        as_problems(start),
        as_problems(least),
        as_problems(most),
        personal=2 * size,
    )
    values = values.reshape(start.shape)
    ends, weights = values[:, : 2 * size].reshape(-1, 2, size).copy(), values[:, 2 * size : -1]
    at_floor = bool((ends[..., 1] <= least[:, None, 1]).any())
    at_limit = shared and not model.anchored and bool(np.isin(weights, (0, 1)).any())
    ends[..., :2] *= unit[:, None, None]
    ends[..., 0] += origin[:, None]
    slower = ends[:, 1, 0] - ends[:, 0, 0]
    swapped = np.full(len(ends), slower.mean() < 0) if shared else slower < 0
    conditions = counts.any(axis=0).sum() if shared else (counts > 0).sum(axis=-1)
    status = Status.BOUNDARY if at_floor or at_limit else Status.OK
    return Solution(
        family=family,
        shared=shared,
        ends=np.where(swapped[:, None, None], ends[:, ::-1], ends),
        weights=np.where(swapped[:, None], 1 - weights, weights),
        outliers=values[:, -1],
        person_loglik=loglik.ravel() - counts.sum(axis=-1) * np.log(unit),
        parameters=int(ends.size + np.sum(conditions - 2 * model.anchored + 1)),
        status=status if converged.all() else Status.NOT_CONVERGED,
    )


def _evaluate(
    model: TwoEnds, family: Family, scaled: Floats, span: Floats, values: Floats
) -> tuple[Floats, Floats, Floats]:
    size, conditions = len(family.parameters), scaled.shape[-2]
    personal = list(np.moveaxis(values[..., : 2 * size, None, None], -3, 0))
    weight, outliers = values[..., 2 * size : -1, None], values[..., -1:, None]
    observed, span = ~np.isnan(scaled), span[..., None, None]
    clean, slopes = model.density(family, scaled, (personal[:size], personal[size:]), weight)
    density = (1 - outliers) * clean + outliers / span
    scores = np.stack([*slopes, (1 / span - clean) / (1 - outliers)], axis=-2)
    scores *= (observed * (1 - outliers) / density)[..., None, :]

    # A cell's scores hold only its own condition's weight. This puts them in their places.
    place = np.zeros((conditions, scores.shape[-2], values.shape[-1]))
    place[:, : 2 * size, : 2 * size] = np.eye(2 * size)
    place[:, -2, 2 * size : -1] = np.eye(conditions)
    place[:, -1, -1] = 1
    gradient = np.einsum("...ci,cij->...j", scores.sum(axis=-1), place)
    curvature = (place.mT @ (scores @ scores.mT) @ place).sum(axis=-3)
    return (observed * np.log(density)).sum(axis=(-2, -1)), gradient, curvature


def _starts_and_bounds(
    model: TwoEnds, family: Family, shared: bool, scaled: Floats, counts: Ints
) -> tuple[Floats, Floats, Floats]:
    """The ends start at the fastest and slowest conditions, and the weights in between."""
    present = counts > 0
    low, high = np.nanquantile(scaled.reshape(len(scaled), -1), [0.01, 0.97], axis=-1)
    tamed = np.clip(scaled, low[:, None, None], high[:, None, None])
    means = np.nansum(tamed, axis=-1) / np.maximum(counts, 1)
    sds = np.sqrt(np.nansum((tamed - means[..., None]) ** 2, axis=-1) / np.maximum(counts, 1))
    places = centred(means, counts)
    if shared:
        average = (places * counts).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
        places = np.broadcast_to(average, places.shape)
    ranked = present.any(axis=0, keepdims=True) if shared else present
    weights, fastest, slowest = _from_0_to_1(places, np.asarray(ranked))

    # A participant who lacks an outer condition starts from the nearest one.
    rows = np.arange(len(scaled))
    gaps = np.clip(np.diff(scaled), 0, None).reshape(len(scaled), -1)
    tied = (gaps == 0).sum(axis=-1) > counts.sum(axis=-1) / 4
    tick = np.where(gaps > 1e-9, gaps, np.inf).min(axis=-1)
    # On a coarse clock, a component narrower than a tick would sit on one repeated value.
    floor = np.maximum(LEAST_SD, np.where(tied & np.isfinite(tick), tick / 2, 0))
    start, least, most = [], [], []
    for end in (0, 1):
        nearest = np.where(present, np.abs(weights - end), np.inf).argmin(axis=-1)
        start += [means[rows, nearest], np.maximum(sds[rows, nearest], 0.3), *family.start]
        least += [-np.inf, floor, *family.least]
        most += [np.inf, np.inf, *family.most]
    start += [*(weights if model.anchored else 0.1 + 0.8 * weights).T, OUTLIERS[1]]
    least += [*(slowest & model.anchored).T, OUTLIERS[0]]
    most += [*(~(fastest & model.anchored)).T, OUTLIERS[2]]
    tables = [np.column_stack(np.broadcast_arrays(*columns)) for columns in (start, least, most)]
    return tables[0], tables[1], tables[2]


def _from_0_to_1(places: Floats, present: Bools) -> tuple[Floats, Bools, Bools]:
    """The places rescaled to run from 0 to 1, and which are the first and the last."""
    conditions = np.arange(places.shape[-1])
    fastest = conditions == np.where(present, places, np.inf).argmin(axis=-1)[:, None]
    slowest = conditions == np.where(present & ~fastest, places, -np.inf).argmax(axis=-1)[:, None]
    low, high = places[fastest][:, None], places[slowest][:, None]
    return np.clip((places - low) / np.maximum(high - low, 1e-9), 0, 1), fastest, slowest
