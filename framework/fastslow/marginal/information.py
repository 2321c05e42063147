"""The observed information, by the method of Louis (1982).

It is what the responses would tell if the persons were known, less the posterior variance of the
gradient.
"""

import functools
import operator

import numpy as np
lazy from scipy import sparse

from fastslow.base.arrays import Floats
from fastslow.base.parallel import parallel_map
from fastslow.marginal.integral import Integral
from fastslow.marginal.likelihood import Likelihood

#: The step of a finite difference of gradients, relative to the parameter's size.
STEP = 1e-7
#: Each share of the work holds a whole matrix.
MOST_SHARES = 4


def information(likelihood: Likelihood, x: Floats) -> Floats:
    """Minus the Hessian of the marginal log-likelihood."""
    layout, chunks = likelihood.layout, likelihood.chunks
    values, shares = layout.values(x), min(len(chunks), MOST_SHARES)

    @np.errstate(all="ignore")
    def of_share(first: int) -> Floats:
        total = np.zeros((layout.size, layout.size))
        for chunk in chunks[first::shares]:
            integral = likelihood.integral(chunk, values)
            _add_complete(total, likelihood, integral, x)
            _subtract_missing(total, likelihood, integral, x)
        return total

    with np.errstate(all="ignore"):
        total = functools.reduce(operator.iadd, parallel_map(of_share, range(shares)))
    return np.nan_to_num(total + total.T, posinf=0, neginf=0) / 2


def _add_complete(total: Floats, likelihood: Likelihood, at: Integral, x: Floats) -> None:
    """Given the persons, items are independent: one difference serves a parameter of them all."""
    layout, chunk = likelihood.layout, at.chunk
    jacobian = layout.jacobian(x)
    gradient = likelihood.total(chunk, at.scores(at.weights), jacobian)

    def fall(positions: np.ndarray) -> Floats:
        step = STEP * max(float(np.median(np.abs(x[positions]))), 0.1)
        moved = x.copy()
        moved[positions] += step
        scores = Integral(at.model, chunk, layout.values(moved), at.grids, at).scores(at.weights)
        return (gradient - likelihood.total(chunk, scores, layout.jacobian(moved))) / step

    end = layout.of_items.stop
    places = np.arange(end).reshape(-1, layout.items)
    for own in places:
        total[places, own] += fall(own)[places]
    in_group = layout.of_population.start + np.flatnonzero(jacobian[chunk.group].any(axis=(0, 1)))
    for position in (*range(end, layout.of_shared.stop), *in_group):
        column = fall(np.array([position]))
        total[:, position] += column
        total[position, :end] += column[:end]


def _subtract_missing(total: Floats, likelihood: Likelihood, at: Integral, x: Floats) -> None:
    layout, model, weights = likelihood.layout, at.model, at.weights
    nodes, count = weights.shape
    shape = model.rule.sizes[::-1]
    common = np.zeros((len(model.shared) + len(model.person), *shape, count))
    rows, columns, entries = [], [], []
    for block, slopes in zip(at.chunk.blocks, at.slopes_by_node(), strict=True):
        for own, name in zip(common, (*model.shared, *model.person), strict=True):
            if name in slopes:
                own += block.total(slopes[name])
        for k, name in enumerate(model.item):
            if name in slopes:
                rows.append(block.person)
                columns.append(k * layout.items + block.item)
                entries.append(np.broadcast_to(slopes[name], (*shape, len(block.item))))
    shared, person = np.split(common.reshape(-1, nodes, count), [len(model.shared)])
    z = np.concatenate([at.z, np.ones((1, nodes, count))])
    population = np.tensordot(
        layout.jacobian(x)[at.chunk.group], person[:, None] * z, ((0, 1), (0, 1))
    )
    for position, own in enumerate((*shared, *population), layout.of_items.stop):
        rows.append(np.arange(count))
        columns.append(np.full(count, position))
        entries.append(own)
    if not rows:
        return

    row, column = np.concatenate(rows), np.concatenate(columns)
    entry = np.concatenate([own.reshape(nodes, -1) for own in entries], axis=1)
    own_weights = weights.take(row, axis=1)
    entry -= np.einsum("qe,qe->e", entry, own_weights)
    entry *= np.sqrt(own_weights)
    if len(row) > 0.05 * count * layout.size:
        cell, cells = row * layout.size + column, count * layout.size
        dense = np.array([np.bincount(cell, own, cells) for own in entry]).reshape(-1, layout.size)
        total -= dense.T @ dense
    else:
        cell = (np.arange(nodes)[:, None] * count + row).ravel()
        size = (nodes * count, layout.size)
        matrix = sparse.csr_array((entry.ravel(), (cell, np.tile(column, nodes))), size)
        product = (matrix.T @ matrix).tocoo()
        total[product.row, product.col] -= product.data
