"""Gaussian kernel densities of many cells at once, by linear binning and the FFT."""

import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats, Ints
from fastslow.base.errors import FastSlowError
from fastslow_plugins.mixtures.times import Times

#: A given bandwidth is refused if it is outside these multiples of the data's spread.
PLAUSIBLE = (0.005, 50)
#: A kernel reaches this many bandwidths.
MARGIN = 3
CURVE_POINTS = 256


def bandwidths(times: Times, given: float | None) -> Floats:
    """One bandwidth for each participant. Only then is a smoothed mixture still a mixture."""
    if given is None:
        # Smoothing does not bias a mixture's crossings, so this errs on the smooth side of
        # Silverman's rule, at the rate that suits a density's slope.
        trials = times.counts.sum(axis=-1) / (times.counts > 0).sum(axis=-1)
        chosen: Floats = times.spread * trials ** (-1 / 7)
        return chosen
    spread = float(np.median(times.spread))
    if not PLAUSIBLE[0] < given / spread < PLAUSIBLE[1]:
        raise FastSlowError(
            f"The bandwidth {given:g} is far from the times' standard deviation of about "
            f"{spread:.3g}. Give it in the data's unit (seconds or milliseconds), or leave it out."
        )
    return np.full(times.counts.shape[:2], float(given))


def densities(
    rt: Floats, counts: Ints, bandwidth: Floats, origin: Floats, step: Floats,
    size: int,
) -> Floats:  # fmt: skip
    """Each participant's densities at `origin + step * arange(size)`.

    `rt` is participants x conditions x trials, none of them before the origin. The FFT wraps
    around, so the grid needs six bandwidths of room beyond the times, at its two ends together.
    """
    position = rt - origin[:, None, None]
    position *= 1 / step[:, None, None]
    np.fmin(position, size, out=position)  # Padding, and times past the grid, go to a spare bin.
    bins = position.astype(np.intp)
    position -= bins
    bins += (np.arange(counts.size) * (size + 1)).reshape(*counts.shape, 1)
    shape, length = (*counts.shape, size + 1), counts.size * (size + 1)
    passed_on = np.bincount(bins.ravel(), position.ravel(), length).reshape(shape)
    mass = np.bincount(bins.ravel(), minlength=length).reshape(shape) - passed_on
    passed_on[..., -1] = 0
    mass.ravel()[1:] += passed_on.ravel()[:-1]

    # Linear binning has already smoothed by a variance of a sixth of a step squared.
    variance = np.maximum((bandwidth / step) ** 2 - 1 / 6, 0)[:, None, None]
    spectrum = np.fft.rfft(mass[..., :size])
    kernel = np.exp(np.maximum(-2 * variance * (np.pi * np.fft.rfftfreq(size)) ** 2, -200))
    spectrum *= kernel * (1 / (np.maximum(counts, 1) * step[:, None]))[..., None]
    return np.fft.irfft(spectrum, size)


def average_densities(times: Times, bandwidth: Floats) -> pd.DataFrame:
    """Each condition's density, averaged over the participants who have every condition."""
    present = times.counts[0] > 0
    shown = present.all(axis=-1) if present.all(axis=-1).any() else present.any(axis=-1)
    room, fastest = MARGIN * bandwidth[shown].max(), times.limits[0][0, shown].min()
    tails = np.sort(np.fmax.reduce(times.quantile(0.97)[0, shown], axis=-1))
    slowest = tails[int(0.9 * (len(tails) - 1))]
    # The grid goes on past what is shown, so that what wraps around stays out of sight.
    origin, step = fastest - room, (slowest - fastest + 4 * room) / CURVE_POINTS
    total = np.zeros((len(times.conditions), CURVE_POINTS))
    for stack in times.cells.stacks:
        rows = np.flatnonzero(shown[stack.who])
        for start in range(0, len(rows), 200):
            part = stack.part(rows[start : start + 200])
            rt = np.where(part.rt < slowest + 2 * room, part.rt, np.nan)
            grid = np.full(len(rt), origin), np.full(len(rt), step), CURVE_POINTS
            total += densities(rt, part.counts, bandwidth[part.who], *grid).sum(axis=0)
    average = np.maximum(total, 0) / np.maximum(present[shown].sum(axis=0), 1)[:, None]
    time = np.arange(origin, slowest + room, step)
    return pd.DataFrame(average.T[: len(time)], pd.Index(time, name="time"), times.conditions)
