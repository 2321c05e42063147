"""Newton's method for the conditional likelihood of many tables at once.

Tables lie on the last axis of every array, so that each step is a few long vector operations.
"""

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats
from fastslow_plugins.pairs.solver_design import Layout

TINY = 1e-300
TOLERANCE = 1e-10
MAX_STEPS = 300
#: A Newton step that changes no log odds by more than 1.79 is certain to raise the likelihood.
SAFE_CHANGE = 1.5


@attrs.frozen
class Solution:
    log_alpha: Floats
    variance: Floats
    expected: Floats
    converged: Bools


def solve(layout: Layout, counts: Floats, holds: Floats, free: Floats) -> Solution:
    """Maximise on the cells that `holds` marks, over the contrasts that `free` marks."""
    totals = layout.same_class @ counts
    start = _weighted_logits(layout, counts, totals, holds, free)
    return _iterate(layout, counts, totals, holds, free, start, MAX_STEPS)


def _weighted_logits(
    layout: Layout, counts: Floats, totals: Floats, holds: Floats, free: Floats
) -> Floats:
    """A start near the answer, by least squares on smoothed log odds."""
    smoothed = counts + 0.4
    logs = np.log(smoothed) - layout.offset
    smoothed *= holds
    weight = smoothed[layout.first] * (smoothed / (totals + 1))[layout.second]
    target = layout.differences @ (weight * (logs[layout.first] - logs[layout.second]))
    return _times(_inverse(layout.products @ weight, free), target)


def _iterate(
    layout: Layout,
    counts: Floats,
    totals: Floats,
    holds: Floats,
    free: Floats,
    log_alpha: Floats,
    steps: int,
) -> Solution:
    first, second = counts[layout.first], counts[layout.second]
    pair_totals = totals[layout.first]
    rounding = (1e-14 * totals.max(axis=0, initial=1)) ** 2 + 1e-18
    last_gain: Floats = np.full(counts.shape[1], np.inf)
    converged = np.zeros(counts.shape[1], dtype=bool)
    while True:
        share = _shares(layout, log_alpha, holds)
        share_1, share_2 = share[layout.first], share[layout.second]
        score = layout.differences @ (first * share_2 - second * share_1)
        share_1 *= share_2
        share_1 *= pair_totals
        covariance = _inverse(layout.products @ share_1, free)
        step = _times(covariance, score)
        change = np.abs(layout.differences.T @ step).max(axis=0, initial=0)
        gain = np.abs(np.einsum("kt,kt->t", step, score))
        # With vast counts, rounding stops the progress before the steps are that small.
        converged |= (change < TOLERANCE) | ((gain < rounding) & (gain >= last_gain))
        last_gain, steps = gain, steps - 1
        moved = log_alpha + step * (~converged * SAFE_CHANGE / np.maximum(change, SAFE_CHANGE))
        if steps == 0 or 2 * np.count_nonzero(converged) >= len(converged):
            break
        log_alpha = moved

    variance = np.einsum("kkt->kt", covariance)
    solution = Solution(log_alpha, variance, share * totals, converged)
    if steps and len(rest := np.flatnonzero(~converged)):
        counts, totals, holds, free, moved = (
            array.take(rest, axis=1) for array in (counts, totals, holds, free, moved)
        )
        later = _iterate(layout, counts, totals, holds, free, moved, steps)
        for field in attrs.fields_dict(Solution):
            getattr(solution, field)[..., rest] = getattr(later, field)
    return solution


def _shares(layout: Layout, log_alpha: Floats, holds: Floats) -> Floats:
    """Each cell's share of its class."""
    weight = np.dot(layout.exponents, log_alpha)
    if layout.offset.any():
        weight += layout.offset
    largest = np.abs(layout.exponents).sum() * np.abs(log_alpha).max(initial=0)
    if largest > 300 and np.abs(weight).max() > 300:
        members = (layout.same_class[:, :, None] * holds) > 0
        weight = np.clip(weight - np.where(members, weight, -np.inf).max(axis=1), -300, 0)
    np.exp(weight, out=weight)
    weight *= holds
    total = layout.same_class @ weight
    total += TINY
    weight /= total
    share: Floats = weight
    return share


def _inverse(information: Floats, free: Floats) -> Floats:
    """Each table's inverse on its free contrasts, by the sweep operator; 0 on the others."""
    size, tables = free.shape
    matrix = information.reshape(size, size, tables)
    floor = 1e-15 * np.einsum("kkt->kt", matrix) + 1e-150
    for k in range(size):
        reciprocal = free[k] / np.maximum(matrix[k, k], floor[k])
        if size > 1:
            row = matrix[k] * reciprocal
            matrix -= matrix[:, k, None] * row
            matrix[k] = matrix[:, k] = row
        matrix[k, k] = -reciprocal
    return np.negative(matrix, out=matrix)


def _times(matrix: Floats, vector: Floats) -> Floats:
    product: Floats = np.einsum("jkt,kt->jt", matrix, vector)
    return product
