"""Where each participant's densities cross."""

import numpy as np

import fastslow as fs
from fastslow.experiments import Times
from fastslow_plugins.mixtures.densities import densities

RULES = ("sign-change", "fp")
STEPS_A_BANDWIDTH = 4
MARGIN = 3
#: Grids have a power of two of points. The largest reaches 4,000 bandwidths past the fastest time.
SIZES = (2**7, 2**14)
FP_POINTS = 512


def find_crossings(times: Times, bandwidth: fs.Floats, rule: str) -> fs.Floats:
    """Data sets x participants x pairs of conditions, NaN where there is no crossing."""
    rt, counts = times.rt.reshape(-1, *times.rt.shape[2:]), times.counts.reshape(bandwidth.size, -1)
    bandwidth = bandwidth.ravel()
    fastest, slowest = (limit.ravel() for limit in times.limits)
    if rule == "fp":
        step = (slowest - fastest) / (FP_POINTS - 1)
        margin = np.minimum(np.ceil(MARGIN * bandwidth / step), 2 * SIZES[1]).astype(int)
        origin, sizes = fastest - margin * step, _power_of_two(FP_POINTS + 2 * margin)
    else:
        origin, span = fastest - MARGIN * bandwidth, slowest - fastest + 2 * MARGIN * bandwidth
        sizes = _power_of_two(np.clip(STEPS_A_BANDWIDTH * span / bandwidth, *SIZES))
        step = np.minimum(span / sizes, bandwidth / STEPS_A_BANDWIDTH)

    first, second = np.triu_indices(counts.shape[1], 1)
    found = np.empty((len(rt), len(first)))
    # A participant's grid depends on their own times alone, so a batch equals a loop.
    for size in np.unique(sizes):
        who = np.flatnonzero(sizes == size)
        density = densities(rt[who], counts[who], bandwidth[who], origin[who], step[who], size)
        if rule == "fp":
            within = margin[who, None, None] + np.arange(FP_POINTS)
            density = np.take_along_axis(density, within, axis=-1)
            closest = _closest(density, density[:, first] - density[:, second], counts[who] > 0)
            found[who] = fastest[who, None] + step[who, None] * closest
        else:
            change = _sign_change((density[:, first] - density[:, second]) * step[who, None, None])
            found[who] = origin[who, None] + step[who, None] * change
    inside = (fastest[:, None] <= found) & (found <= slowest[:, None])
    valid = inside & (counts[:, first] > 0) & (counts[:, second] > 0)
    return np.where(valid, found, np.nan).reshape(*times.rt.shape[:2], -1)


def _power_of_two(least: fs.Floats | fs.Ints) -> fs.Ints:
    return 2 ** np.ceil(np.log2(least)).astype(int)


def _sign_change(difference: fs.Floats) -> fs.Floats:
    """The position, in steps, of the sign change that has the most probability on its two sides.

    That is where the distribution functions are furthest apart. It is the same point for every
    pair of mixtures, even if their components cross twice, and is never a ripple in a tail.
    """
    apart = np.abs(np.cumsum(difference[..., :-1], axis=-1))
    peak = apart.argmax(axis=-1)[..., None]
    furthest = np.take_along_axis(apart, peak, axis=-1)
    before, after = (np.take_along_axis(difference, peak + at, axis=-1) for at in (0, 1))
    changes = (before * after <= 0) & (before != after)
    position = peak + before / np.where(changes, before - after, np.nan)

    # In a wide gap both densities are 0 to within rounding. They cross in the middle of it.
    level = apart > furthest - 1e-12
    width = level.sum(axis=-1, keepdims=True)
    position = np.where(width > 2, level.argmax(axis=-1)[..., None] + width / 2, position)
    return np.where(furthest > 1e-9, position, np.nan)[..., 0]


def _closest(density: fs.Floats, difference: fs.Floats, present: fs.Bools) -> fs.Floats:
    """The fp package's rule: the grid point with the smallest non-zero absolute difference,
    between the earliest steepest rise of any density and the latest steepest fall."""
    slope = np.diff(density, axis=-1)
    rise = np.where(present, slope.argmax(axis=-1), FP_POINTS).min(axis=-1)[:, None, None]
    fall = np.where(present, slope.argmin(axis=-1), 0).max(axis=-1)[:, None, None]
    points = np.arange(FP_POINTS)
    # The FFT leaves rounding noise where a direct sum would give 0.
    non_zero = np.abs(difference) > 1e-13 * density.max(axis=(1, 2), keepdims=True)
    allowed = (rise < points) & (points < fall) & non_zero
    closest = np.where(allowed, np.abs(difference), np.inf).argmin(axis=-1)
    return np.where(allowed.any(axis=-1), closest, np.nan)
