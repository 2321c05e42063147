"""Choices and decision times of a diffusion with unit noise and an unbiased start."""

import functools

import numpy as np
import scipy

from fastslow.base.arrays import Bools, Floats

#: The table's rows are values of asinh(|drift| x half the boundary), and its columns normal scores.
PULLS = np.linspace(0, 6, 121)
SCORES = np.linspace(-5, 5, 201)


def diffuse(drift: Floats, boundary: Floats, rng: np.random.Generator) -> tuple[Floats, Bools]:
    """Decision times in seconds, and whether each ended at the lower bound.

    From a start midway, the time does not depend on which bound is hit.
    """
    pull, half = drift * boundary / 2, boundary / 2
    rows = np.arcsinh(np.abs(pull)) / PULLS[1]
    columns = (rng.standard_normal(pull.shape) - SCORES[0]) / (SCORES[1] - SCORES[0])
    log_time = scipy.ndimage.map_coordinates(_table(), [rows, columns], order=1, mode="nearest")
    return half**2 * np.exp(log_time), rng.random(pull.shape) > scipy.special.expit(2 * pull)


@functools.cache
def _table() -> Floats:
    """Quantiles of the log time to leave (-1, 1). Its density is that without drift, by the method
    of images, times exp(-drift^2 time / 2) (Feller, 1968, chapter 14)."""
    log_time = np.linspace(np.log(2e-3), np.log(16), 4000)
    time, images = np.exp(log_time), np.arange(25)[:, None]
    odd = 2 * images + 1
    series = ((-1) ** images * odd * np.exp(-(odd**2 - 1) / (2 * time))).sum(axis=0)
    logs = np.log(series) - (log_time + 1 / time + np.sinh(PULLS)[:, None] ** 2 * time) / 2
    mass = np.exp(logs - logs.max(axis=-1, keepdims=True))
    below = (mass.cumsum(axis=-1) - mass / 2) / mass.sum(axis=-1, keepdims=True)
    return np.array([np.interp(scipy.special.ndtr(SCORES), row, log_time) for row in below])
