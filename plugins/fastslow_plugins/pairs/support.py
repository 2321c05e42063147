"""Which fitted counts are zero, worked out once for every pattern of empty cells.

The rows of a design span a cone. The support of a table's extended estimate is the smallest face
of that cone that holds its positive cells: the intersection of the facets that hold them.
"""

import functools
import itertools

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow_plugins.pairs.solver_design import layout_of
from fastslow_plugins.split_models.loglinear import LogLinear

ZERO = 1e-9


@attrs.frozen(eq=False)
class Supports:
    """A design's possible supports, on the last axis of each array. Cells are the layout's."""

    #: The support of each pattern of positive cells, read as a binary number.
    by_pattern: Ints
    #: 1 for the cells of the support.
    holds: Floats
    #: The cells that differ among tables with the same sufficient statistics.
    movable: Bools
    #: 1 for a largest set of contrasts that the support can tell apart.
    free: Floats
    #: 0 for a contrast with a finite estimate, else its limit: infinite, or NaN if it has none.
    limits: Floats
    df: Ints

    def of(self, counts: Floats) -> Ints:
        """The support of each table, from counts with the layout's cells on the first axis."""
        pattern = 2.0 ** np.arange(len(counts)) @ (counts > 0).astype(float)
        support: Ints = self.by_pattern[pattern.astype(np.intp)]
        return support


@functools.lru_cache(maxsize=256)
def supports_of(design: LogLinear) -> Supports:
    layout = layout_of(design)
    indicators = np.equal.outer(layout.classes, np.unique(layout.classes))
    scale = np.abs(layout.exponents).max(axis=0, initial=ZERO)
    rows = np.hstack([indicators, layout.exponents / scale])
    facets, normals = _facets(rows)

    bits = 1 << np.arange(len(rows))
    patterns = np.arange(1 << len(rows))
    closure = np.full_like(patterns, patterns[-1])
    for facet in facets @ bits:
        closure[patterns & ~facet == 0] &= facet
    faces, by_pattern = np.unique(closure, return_inverse=True)
    holds = (faces[:, None] & bits) > 0

    on_face = rows * holds[:, :, None]
    basis = np.zeros_like(on_face)
    for column in range(rows.shape[1]):  # Gram-Schmidt, on all faces at once.
        rest = on_face[:, :, column, None]
        for _ in range(2):
            rest = rest - basis @ (basis.mT @ rest)
        length = np.linalg.norm(rest, axis=1)
        basis[:, :, column] = rest[:, :, 0] * (length > ZERO) / np.maximum(length, ZERO)
    independent = np.abs(basis).sum(axis=1) > 0
    leverage = (basis**2).sum(axis=2)

    # The likelihood keeps rising along the outward normal of each facet that holds the face.
    inside = (faces[:, None] & ~(facets @ bits)) == 0
    directions = normals[:, indicators.shape[1] :]
    rises, falls = inside @ (directions > ZERO), inside @ (directions < -ZERO)
    limits = np.select([rises & falls, rises, falls], [np.nan, np.inf, -np.inf], 0.0)
    return Supports(
        by_pattern=by_pattern,
        holds=holds.T.astype(float, order="C"),
        movable=(holds & (leverage < 1 - ZERO)).T.copy(),
        free=independent[:, indicators.shape[1] :].T.astype(float, order="C"),
        limits=limits.T.copy(),
        df=holds.sum(axis=1) - independent.sum(axis=1),
    )


def _facets(rows: Floats) -> tuple[Bools, Floats]:
    """The cells on each facet of the cone of the rows, and its outward normal."""
    cells, rank = rows.shape
    if rank < 2:
        return np.zeros((rank, cells), dtype=bool), -np.ones((rank, rank))
    subsets = np.array(list(itertools.combinations(range(cells), rank - 1)))
    rotation, triangle = np.linalg.qr(rows[subsets].mT, mode="complete")
    spanning = np.abs(np.diagonal(triangle, axis1=1, axis2=2)).min(axis=1) > ZERO
    normals = rotation[spanning, :, -1]
    normals *= -np.sign((normals @ rows.T).sum(axis=1, keepdims=True))
    heights = normals @ rows.T
    bounding = (heights < ZERO).all(axis=1) & (heights < -ZERO).any(axis=1)
    facets, first = np.unique(heights[bounding] > -ZERO, axis=0, return_index=True)
    return facets, normals[bounding][first]
