"""The reliability of person estimates from a conditional fit: their squared correlation with truth.

One less the mean squared standard error over the estimates' variance falls far too low on short
tests, where the standard errors of extreme scores are huge. Here the moments come from the
persons' posteriors, under a normal population that is fitted by EM with the items held fixed.
"""

import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.whole_tests.sum_distribution import Columns
from fastslow_plugins.whole_tests.sum_likelihood import GivenSum

#: Points on each axis of the grid, by the number of sums.
POINTS = {1: 101, 2: 31}
#: Persons times points. Past this, a sample of the persons is as good.
MOST_CELLS = 2_000_000
ITERATIONS = 300


def reliabilities(given: GivenSum, items: Floats, rows: Ints, estimates: Floats) -> Floats:
    """For each measure. `rows` has each person's row of `given`."""
    tilts = estimates * [unit for _, unit in given.score.measures]
    known = np.flatnonzero(np.isfinite(tilts).all(axis=1))
    dimensions = tilts.shape[1]
    if len(known) < 3:
        return np.full(dimensions, np.nan)
    known = np.random.default_rng(0).permutation(known)[
        : MOST_CELLS // POINTS[dimensions] ** dimensions
    ]
    distinct, first, counts = np.unique(rows[known], return_index=True, return_counts=True)
    tilts, shares = tilts[known[first]], counts / counts.sum()
    mean, spread = _moments(tilts, shares)
    if spread.diagonal().min() < 1e-9:
        return np.full(dimensions, np.nan)
    axes = mean + np.outer(np.linspace(-5, 5, POINTS[dimensions]), np.sqrt(spread.diagonal()))
    grid = np.reshape(np.meshgrid(*axes.T), (dimensions, -1)).T
    likelihood = _likelihood(given, items, distinct, grid)

    # The grid cannot show a population that is narrower than its steps.
    covariance, least = spread, np.diag((axes[1] - axes[0]) ** 2 / 100)
    for _ in range(ITERATIONS):
        offsets = grid - mean
        exponent = -((offsets @ np.linalg.inv(covariance + least)) * offsets).sum(axis=1) / 2
        prior = np.exp(np.maximum(exponent - exponent.max(), -100))
        chances = likelihood @ prior
        before = covariance
        mean, covariance = _moments(grid, prior * ((shares / chances) @ likelihood))
        if np.abs(covariance - before).max() < 1e-4 * covariance.max():
            break
    expected = likelihood @ (prior[:, None] * grid) / chances[:, None]
    together = shares @ ((tilts - shares @ tilts) * expected)
    squared: Floats = together**2 / spread.diagonal() / (covariance + least).diagonal()
    return squared


def _moments(points: Floats, shares: Floats) -> tuple[Floats, Floats]:
    mean = shares @ points
    return mean, (points - mean).T @ ((points - mean) * shares[:, None])


def _likelihood(given: GivenSum, items: Floats, rows: Ints, grid: Floats) -> Floats:
    """Of these rows, which are in order, at each point of the grid, up to a factor for each row."""
    normalisers, parts, start = Columns.of(given.score, items).at(grid)[1].T, [], 0
    for panel, sums in given.panels:
        own = rows[(rows >= start) & (rows < start + len(panel))] - start
        parts.append(sums[own] @ grid.T - panel[own].indicator() @ normalisers)
        start += len(panel)
    logs = np.concatenate(parts)
    likelihood: Floats = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -100))
    return likelihood
