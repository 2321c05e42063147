"""Persons' responses side by side, and the sums over them that cost no more than the responses."""

import itertools
from collections.abc import Sequence
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse

from fastslow.base.arrays import Bools, Floats, Ints

PRODUCTS_AT_ONCE = 60_000


@attrs.frozen(eq=False)
class Panel:
    """Rows of responses, each of some `kind`, such as its category. A kind of -1 is a blank.

    A dense panel has a place for every item. A sparse one lists the `item` in each place.
    A column is a kind and an item, numbered kind * items + item.
    """

    kind: Ints
    item: Ints | None
    #: How many persons each row stands for.
    counts: Floats
    kinds: int
    items: int

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: slice | Ints | Bools) -> Self:
        item = None if self.item is None else self.item[rows]
        return attrs.evolve(self, kind=self.kind[rows], item=item, counts=self.counts[rows])

    @property
    def width(self) -> int:
        return int(self.kind.shape[1])

    def split(self, rows: int) -> list[Self]:
        """Parts of about equal size, with at most this many rows."""
        size = -(-len(self) // max(1, -(-len(self) // max(rows, 1))))
        return [self[start : start + size] for start in range(0, len(self), max(size, 1))]

    def kind_counts(self) -> Ints:
        """How many responses of each kind each row has."""
        return np.column_stack([(self.kind == kind).sum(axis=1) for kind in range(self.kinds)])

    def item_of_place(self) -> Ints:
        places = np.arange(self.items) if self.item is None else self.item
        return np.broadcast_to(places, self.kind.shape)

    def columns(self) -> Ints:
        """The column of each place. Blanks count as one more kind, after the others."""
        columns: Ints = np.where(self.kind < 0, self.kinds, self.kind).astype(np.intp) * self.items
        columns += self.item_of_place()
        return columns

    def indicator(self) -> Any:
        """A dense or sparse matrix with a 1 for each row's columns."""
        shape = (len(self), self.kinds * self.items)
        if self.item is None:
            kinds = np.arange(self.kinds, dtype=np.int8)[:, None]
            return (self.kind[:, None] == kinds).reshape(shape).astype(float)
        columns, starts = self.columns().ravel() % shape[1], np.arange(len(self) + 1) * self.width
        return sparse.csr_array(((self.kind >= 0).ravel() * 1.0, columns, starts), shape)

    def item_sums(self, left: Floats, right: Floats) -> Floats:
        """Totals of products, by the last axis of `left`, parameter and item.

        Both run over rows and terms to sum, and `right` then over places and parameters.
        """
        rows, terms, width, parameters = right.shape
        if self.item is None:
            sums = left.reshape(rows * terms, -1).T @ right.reshape(rows * terms, -1)
            return sums.reshape(-1, width, parameters).mT
        products = (left.mT @ right.reshape(rows, terms, -1)).reshape(rows, -1, width, parameters)
        return self._by_item(products.transpose(1, 3, 0, 2))

    def own_products(self, left: Floats, right: Floats) -> Floats:
        """The totals of `add_products` within each item, by two parameters and item."""
        pairs = itertools.product(np.moveaxis(left, 3, 0), np.moveaxis(right, 3, 0))
        if self.item is None:
            sums = np.array([np.einsum("nkm,nkm->m", *pair) for pair in pairs])
        else:
            sums = self._by_item(np.array([np.einsum("nkm,nkm->nm", *pair) for pair in pairs]))
        return sums.reshape(left.shape[3], right.shape[3], -1)

    def _by_item(self, values: Floats) -> Floats:
        """Totals by item of values whose last axes are rows and places."""
        item, flat = self.item_of_place().ravel(), values.reshape(-1, self.kind.size)
        sums = np.array([np.bincount(item, own, self.items) for own in flat], float)
        return sums.reshape(*values.shape[:-2], self.items)

    def add_products(
        self,
        total: Floats,
        parameters: tuple[Sequence[int], Sequence[int]],
        left: Floats,
        right: Floats,
        times: float = 1,
    ) -> None:
        """Add the products of each row's places to a matrix by item parameter and item, twice over.

        `left` and `right` run over rows, terms to sum, places, and their own `parameters`.
        """
        rows, terms, width, _ = left.shape
        one, other = left.reshape(rows, terms, -1), right.reshape(rows, terms, -1)
        if self.item is None:
            products = one.reshape(rows * terms, -1).T @ other.reshape(rows * terms, -1)
            products = products.reshape(width, len(parameters[0]), width, -1)
            cells = total.reshape(-1, width, len(total) // width, width)
            for (j, p), (k, r) in itertools.product(*map(enumerate, parameters)):
                cells[p, :, r] += times * products[:, j, :, k]
            return
        first, second = (
            (self.item[:, :, None] + np.array(own) * self.items).reshape(rows, -1)
            for own in parameters
        )
        step = max(1, PRODUCTS_AT_ONCE // (first.shape[1] * second.shape[1]))
        for start in range(0, rows, step):
            part = slice(start, start + step)
            cells = (first[part] * len(total))[:, :, None] + second[part, None]
            products = one[part].mT @ (times * other[part])
            np.add.at(total.reshape(-1), cells.ravel(), products.ravel())


def with_blanks[Kind: np.number](table: NDArray[Kind], items: int) -> NDArray[Kind]:
    """A table by column, with zeros for the columns of blanks."""
    return np.concatenate([table, np.zeros((items, *table.shape[1:]), table.dtype)])
