"""Residual time: how long a response took, for this person on this item.

Log time is an item's effect plus a person's (van der Linden, 2006), fitted by least squares.
"""

from functools import partial

import numpy as np

from fastslow.base.arrays import Floats
from fastslow.data.partitions import Partitions
from fastslow.data.trials import Trials

_MOST_STEPS = 500


def usual_times(parts: Partitions) -> Floats:
    """Each item's time for a person of average speed. Infinite for an item without times."""
    sums, counts = np.sum(parts.gather(_log_sums), axis=0)
    weights = 1 / np.maximum(counts, 1)
    effects = sums * weights
    # Conjugate gradients on the items' equations, with persons solved out. When everyone has
    # every item the means above are the solution; in a sparse design they are only the start.
    gap = np.sum(parts.gather(partial(_item_residuals, effects, 1)), axis=0)
    direction, size = gap * weights, gap**2 @ weights
    for _ in range(_MOST_STEPS):
        if np.abs(gap * weights).max(initial=0) < 1e-10:
            break
        change = -np.sum(parts.gather(partial(_item_residuals, direction, 0)), axis=0)
        step = size / (direction @ change)
        effects, gap = effects + step * direction, gap - step * change
        size, earlier = gap**2 @ weights, size
        direction = gap * weights + size / earlier * direction
    return np.where(counts > 0, np.exp(effects), np.inf)


def slowness(trials: Trials, usual: Floats) -> Floats:
    """For each trial, how many times the items' usual time its person takes."""
    log_time, timed = _log_times(trials)
    excess = np.where(timed, log_time - np.log(usual)[trials.codes("item")], 0)
    return np.exp(_person_means(trials, excess, timed))


def _log_times(trials: Trials) -> tuple[Floats, Floats]:
    """A clock of whole seconds gives times of 0. They are fast, and left out of the means."""
    timed = trials.rt > 0
    return np.log(np.where(timed, trials.rt, 1)), timed.astype(float)


def _person_means(trials: Trials, values: Floats, timed: Floats) -> Floats:
    person = trials.codes("person")
    return (np.bincount(person, values) / np.maximum(np.bincount(person, timed), 1))[person]


def _by_item(trials: Trials, values: Floats) -> Floats:
    return np.bincount(trials.codes("item"), values, len(trials.labels("item"))).astype(float)


def _log_sums(trials: Trials) -> list[Floats]:
    return [_by_item(trials, values) for values in _log_times(trials)]


def _item_residuals(effects: Floats, data_weight: int, trials: Trials) -> Floats:
    log_time, timed = _log_times(trials)
    excess = (data_weight * log_time - effects[trials.codes("item")]) * timed
    return _by_item(trials, excess - _person_means(trials, excess, timed) * timed)
