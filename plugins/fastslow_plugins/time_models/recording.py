"""What the times show of how they were recorded: a coarse clock, a cut-off, and long pauses."""

import numpy as np
lazy from scipy import special

from fastslow.base.arrays import Floats, Ints
from fastslow.marginal.summaries import quantiles_by

#: A pause is this many SDs too slow. Lognormal times give 3 in 100,000 of those.
PAUSE, LEAST_PAUSES = 4.0, 0.0015
#: A stray time is more than the first of these in SDs from its usual one, and is put at the second.
STRAY, TAMED = 8.0, 5.0
#: A cut-off shows when this many of the slowest times are crowded together.
SLOWEST = 12
ROUNDINGS = {0.0: "down to a multiple of", 0.5: "to the nearest", 1.0: "up to a multiple of"}


def clock_tick(time: Floats) -> float:
    """The step of a clock that is coarse enough to matter, or 0."""
    distinct = np.unique(time[:: 1 + len(time) // 200_000])
    gaps = np.diff(distinct[:30])
    tick = float(np.median(gaps[:10])) if len(gaps) else 0.0
    if not tick or tick < 0.03 * np.quantile(time, 0.01):
        return 0.0
    steps = gaps / tick
    return tick if np.mean((abs(steps - steps.round()) < 0.05) & (steps > 0.5)) > 0.9 else 0.0


def clock_rounding(time: Floats, tick: float) -> float:
    """The share of a tick that the clock rounds up: 0.5, unless 0 or 1 is clearly smoother.

    With the right one, the normal scores of the shortest times lie on a gentle curve in log time.
    """
    values, counts = np.unique(time, return_counts=True)
    below = np.cumsum(counts)[:-1][:12] / len(time)
    if not tick or len(below) < 5:
        return 0.5
    scores = special.ndtri(below)
    weights = np.exp(-(scores**2) / 2) * np.sqrt(len(time) / (2 * np.pi * below * (1 - below)))
    misfit = {}
    for share in (0.5, 0.0, 1.0) if values[0] > tick / 2 else (0.5, 0.0):
        terms = np.vander(np.log(values[: len(below)] + (1 - share) * tick), 3) * weights[:, None]
        fitted = terms @ np.linalg.lstsq(terms, scores * weights)[0]
        misfit[share] = np.square(fitted - scores * weights).sum() + 4 * (share != 0.5)
    return min(misfit, key=misfit.__getitem__)


def residual_times(person: Ints, item: Ints, time: Floats) -> Floats:
    """Log times less their item's and person's usual ones, in the item's robust SDs."""
    return _residuals_and_sds(person, item, time)[0]


def tamed_times(person: Ints, item: Ints, time: Floats) -> Floats:
    """The same times, with stray ones drawn in. Many on one side are not strays, and stay."""
    residual, sd = _residuals_and_sds(person, item, time)
    for side in (-1, 1):
        stray = side * residual > STRAY
        if stray.sum() < _many(len(time)):
            time = time * np.exp(stray * (side * TAMED - residual) * sd)
    return time


def _residuals_and_sds(person: Ints, item: Ints, time: Floats) -> tuple[Floats, Floats]:
    residual, items = np.log(time), int(item.max()) + 1
    low, median, high = quantiles_by(item, items, residual, (0.16, 0.5, 0.84))
    counts, spread = np.bincount(item), (high - low) / 2
    spread = (counts * spread + 10 * max(spread.mean(), 0.01)) / (counts + 10)
    residual -= median[item]
    # Extreme times say little about a person's pace. The prior of 2 responses keeps something
    # of the residual of a person who gave few.
    tame = np.clip(residual, -2 * spread[item], 2 * spread[item])
    residual -= (np.bincount(person, tame) / (np.bincount(person) + 2))[person]
    low, median, high = np.quantile(residual / spread[item], (0.16, 0.5, 0.84))
    within = max((high - low) / 2, 0.01)
    return (residual / spread[item] - median) / within, spread[item] * within


def has_pauses(residual: Floats) -> bool:
    """Whether more times are very slow than the rest of the slow tail leads one to expect."""
    slow = max(float(np.quantile(residual, 0.9)) / 1.2816, 1)
    return bool(np.count_nonzero(residual > PAUSE * slow) >= _many(len(residual)))


def _many(responses: int) -> float:
    return max(LEAST_PAUSES * responses, 8)


def cut_offs(item: Ints, items: int, time: Floats, tick: float) -> Floats:
    """For each item, the time at which its responses stop short, or infinity.

    Left alone, the slowest of many times lie far apart. Below a limit they are crowded.
    """
    order = np.lexsort((-time, item))
    counts = np.bincount(item, minlength=items)
    own = np.split(time[order], np.cumsum(counts)[:-1])
    slowest = np.array([times[0] if len(times) else 0 for times in own])
    found: Floats = np.array([_cut_off(times, tick) for times in own])
    found = np.minimum(found, _cut_off(-np.sort(-time), tick))
    # Items that end together share a limit, and the slowest of them shows it best.
    for limit in np.unique(found[np.isfinite(found)]):
        found[(found < limit) & (found > 0.97 * limit)] = limit
    assert (found >= slowest).all()
    return found


def _cut_off(falling: Floats, tick: float) -> float:
    if len(falling) < 8 * SLOWEST:
        return np.inf
    top, median = float(falling[0]), max(float(falling[len(falling) // 2]), tick)
    crowd = SLOWEST if not tick else max(SLOWEST, int(np.count_nonzero(falling == top)))
    span = np.log(top / max(falling[SLOWEST], 1e-300))
    if top <= median or span > 0.025 * np.log(top / median) or crowd > len(falling) / 4:
        return np.inf
    return float(top * (1 + span / SLOWEST) + tick / 2)
