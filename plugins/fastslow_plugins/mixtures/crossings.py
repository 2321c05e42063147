"""Where each participant's densities cross."""

import itertools
from collections.abc import Iterator

import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow_plugins.mixtures.cells import Stack
from fastslow_plugins.mixtures.densities import MARGIN, densities
from fastslow_plugins.mixtures.times import Times

RULES = ("sign-change", "fp")
STEPS_A_BANDWIDTH = 4
#: Grids have a power of two of points. The largest reaches 4,000 bandwidths past the fastest time.
SIZES = (2**7, 2**14)
FP_POINTS = 512
#: Points of density differences that are held at once.
MOST_POINTS = 2**21
#: A difference in a step's probability below this is the FFT's rounding, and has no sign.
ROUNDING = 1e-13


def find_crossings(times: Times, bandwidth: Floats, rule: str) -> Floats:
    """Data sets x participants x pairs of conditions, NaN where there is no crossing."""
    own = [each.ravel() for each in (bandwidth, *times.limits)]
    found: Floats = times.cells.each(
        lambda stack: [_crossings(stack, rule, *(each[stack.who] for each in own))]
    )[0]
    return found


def _crossings(
    stack: Stack, rule: str, bandwidth: Floats, fastest: Floats, slowest: Floats
) -> Floats:
    rt, counts = stack.rt, stack.counts
    if rule == "fp":
        step = (slowest - fastest) / (FP_POINTS - 1)
        margin = np.minimum(np.ceil(MARGIN * bandwidth / step), 2 * SIZES[1]).astype(int)
        origin, sizes = fastest - margin * step, _power_of_two(FP_POINTS + 2 * margin)
    else:
        origin, span = fastest - MARGIN * bandwidth, slowest - fastest + 2 * MARGIN * bandwidth
        sizes = _power_of_two(np.clip(STEPS_A_BANDWIDTH * span / bandwidth, *SIZES))
        step = np.minimum(span / sizes, bandwidth / STEPS_A_BANDWIDTH)

    first, second = np.transpose(list(itertools.combinations(range(counts.shape[1]), 2)))
    both = (counts[:, first] > 0) & (counts[:, second] > 0)
    found = np.empty((len(rt), len(first)))
    # A participant's grid depends on their own times alone, so a batch equals a loop.
    for size, who in _alike(sizes, len(first)):
        density = densities(rt[who], counts[who], bandwidth[who], origin[who], step[who], size)
        if rule == "fp":
            within = margin[who, None, None] + np.arange(FP_POINTS)
            density = np.take_along_axis(density, within, axis=-1)
        difference: Floats = np.take(density, first, axis=1)
        difference -= np.take(density, second, axis=1)
        difference *= (step[who, None] * both[who])[..., None]
        if rule == "fp":
            closest = _closest(density, difference, counts[who] > 0)
            found[who] = fastest[who, None] + step[who, None] * closest
        else:
            limits = ((limit - origin)[who] / step[who] for limit in (fastest, slowest))
            found[who] = origin[who, None] + step[who, None] * _sign_change(difference, *limits)
    return found


def _alike(sizes: Ints, pairs: int) -> Iterator[tuple[int, Ints | slice]]:
    """Participants with one size of grid, few enough at a time to fit in memory."""
    if sizes.min() == sizes.max() and sizes.sum() * pairs <= MOST_POINTS:
        yield int(sizes[0]), slice(None)  # This spares a copy of the times.
        return
    for size in map(int, np.unique(sizes)):
        who, most = np.flatnonzero(sizes == size), max(1, MOST_POINTS // (size * pairs))
        for start in range(0, len(who), most):
            yield size, who[start : start + most]


def _power_of_two(least: Floats | Ints) -> Ints:
    return np.asarray(2 ** np.ceil(np.log2(least)), dtype=int)


def _sign_change(difference: Floats, fastest: Floats, slowest: Floats) -> Floats:
    """The position, in steps, of each pair's sign change within the participant's times.

    A participant's main crossing is the one at which any two distribution functions are furthest
    apart. Each pair takes its sign change nearest to that. Left to choose alone, a pair of similar
    conditions would often take a ripple in the long tail, and true mixtures would be rejected.
    """
    persons, pairs, size = difference.shape
    flat = difference.ravel()
    positive = flat > ROUNDING
    signed = np.flatnonzero(positive | (flat < -ROUNDING))
    flips = np.flatnonzero(np.diff(positive.take(signed)))
    before, after = signed[flips], signed[flips + 1]
    # In a wide gap both densities are 0 to within rounding. They cross in the middle of it.
    share = np.where(after == before + 1, flat[before] / (flat[before] - flat[after]), 0.5)
    position, row = before % size + share * (after - before), before // size
    person = row // pairs
    real = (after // size == row) & (fastest[person] <= position) & (position <= slowest[person])
    position, row, person = position[real], row[real], person[real]
    apart = np.abs(np.cumsum(difference, axis=-1).ravel()[before[real]])
    main = _at_least_cost(position, -apart, person, persons)
    nearest = _at_least_cost(position, np.abs(position - main[person]), row, persons * pairs)
    return nearest.reshape(persons, pairs)


def _at_least_cost(values: Floats, costs: Floats, owners: Ints, count: int) -> Floats:
    """Each owner's value with the least cost, or NaN for an owner without any."""
    least, chosen = np.full(count, np.inf), np.full(count, np.nan)
    np.minimum.at(least, owners, costs)
    best = costs <= least[owners] + 1e-10  # Ties go to the earliest, whatever the rounding.
    np.fmin.at(chosen, owners[best], values[best])
    return chosen


def _closest(density: Floats, difference: Floats, present: Bools) -> Floats:
    """The fp package's rule: the grid point with the smallest non-zero absolute difference,
    between the earliest steepest rise of any density and the latest steepest fall."""
    # Rounding sends exact ties to the earliest point, in any unit of time.
    slope = np.diff(density / density.max(axis=(1, 2), keepdims=True)).round(12)
    distance = np.abs(difference).round(14)
    rise = np.where(present, slope.argmax(axis=-1), FP_POINTS).min(axis=-1)[:, None, None]
    fall = np.where(present, slope.argmin(axis=-1), 0).max(axis=-1)[:, None, None]
    points = np.arange(FP_POINTS)
    allowed = (rise <= points) & (points <= fall) & (distance > ROUNDING)
    closest = np.where(allowed, distance, np.inf).argmin(axis=-1)
    return np.where(allowed.any(axis=-1), closest, np.nan)
