"""A log-linear design, rearranged for the solver."""

import functools
import itertools

import attrs
import numpy as np

from fastslow.base.arrays import Floats, Ints
from fastslow_plugins.split_models.loglinear import LogLinear


@attrs.frozen(eq=False)
class Layout:
    """The cells that share their class with another. Every other cell is fitted exactly.

    The solver works on `first` and `second`, the pairs of cells within a class. Sums over pairs
    lose no precision when one cell holds nearly all of its class.
    """

    cells: Ints
    classes: Ints
    same_class: Floats
    exponents: Floats
    offset: Floats
    first: Ints
    second: Ints
    #: Contrasts x pairs: the first cell's exponents less the second's.
    differences: Floats
    #: (Contrasts x contrasts) x pairs: each pair's outer product of differences.
    products: Floats


@functools.lru_cache(maxsize=256)
def layout_of(design: LogLinear) -> Layout:
    cells = np.flatnonzero(np.bincount(design.classes)[design.classes] > 1)
    classes = np.unique(design.classes[cells], return_inverse=True)[1]
    pairs = [
        (a, b) for a, b in itertools.combinations(range(len(cells)), 2) if classes[a] == classes[b]
    ]
    first, second = np.array(pairs, dtype=int).reshape(-1, 2).T
    exponents = design.exponents[cells]
    differences = (exponents[first] - exponents[second]).T.copy()
    return Layout(
        cells=cells,
        classes=classes,
        same_class=np.equal.outer(classes, classes).astype(float),
        exponents=exponents,
        offset=design.offset[cells, None],
        first=first,
        second=second,
        differences=differences,
        products=(differences[:, None] * differences).reshape(len(differences) ** 2, len(pairs)),
    )
