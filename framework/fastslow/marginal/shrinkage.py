"""Draws each item parameter towards its mean over the items, as far as the data warrant.

With few responses an item, maximum likelihood overfits, and a class can collapse onto a few times.
The priors are normal, and their variances follow MacKay's (1992) evidence approximation.
"""

import numpy as np

from fastslow.base.arrays import Floats


def penalty(item: Floats, precision: Floats) -> tuple[float, Floats]:
    """Minus the log prior, and its gradient. Arrays are by parameter, then item."""
    deviation = item - item.mean(axis=1, keepdims=True)
    slope = precision[:, None] * deviation
    return float((slope * deviation).sum() / 2), slope


def prior_precision(item: Floats, gradient: Floats, blocks: Floats, before: Floats) -> Floats:
    """New precisions, from a quadratic approximation to each item's log-likelihood."""
    count = item.shape[1]
    typical = blocks.diagonal(axis1=1, axis2=2).mean(axis=0) + 1e-9
    deviation = (item - item.mean(axis=1, keepdims=True)).T
    pull = gradient.T - gradient.mean(axis=1) + np.matvec(blocks, deviation)
    precision = before + 0.01 * typical
    for _ in range(8):
        inverses = _inverses(blocks, precision)
        used = count - precision * inverses.diagonal(axis1=1, axis2=2).sum(axis=0)
        squares = np.square(np.matvec(inverses, pull)).sum(axis=0)
        # One imagined item, a standard error from the mean, keeps the variance from 0.
        precision = (used + 1) / (squares + 1 / typical)
    return precision


def effective_parameters(blocks: Floats, precision: Floats) -> float:
    """How many of the item parameters are in effect free."""
    count, size, _ = blocks.shape
    inverses = _inverses(blocks, precision)
    held = precision * inverses.diagonal(axis1=1, axis2=2).sum(axis=0)
    return float(count * size - held.sum() * (1 - 1 / count))


def _inverses(blocks: Floats, precision: Floats) -> Floats:
    """The ridge is for items with one response or no answer, whose blocks are singular."""
    ridge = 1e-9 * (1 + blocks.diagonal(axis1=1, axis2=2)) + precision
    return np.linalg.inv(blocks + ridge[:, None] * np.eye(len(precision)))
