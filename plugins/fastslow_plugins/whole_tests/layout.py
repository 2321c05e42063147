"""Sums over persons and items, at a cost that follows the responses."""

import functools

import attrs
import numpy as np
import scipy

from fastslow.base.arrays import Floats, Ints

#: Below this share of filled cells, sparse products are quicker than dense ones.
DENSE = 0.06
CELLS_AT_ONCE = 4_000_000


@attrs.frozen(eq=False)
class Layout:
    """Who answered what. Responses are in the order of the persons, who all have some."""

    #: Each person's number of responses.
    lengths: Ints
    item: Ints
    items: int

    @property
    def persons(self) -> int:
        return len(self.lengths)

    @functools.cached_property
    def bounds(self) -> Ints:
        return np.append(0, np.cumsum(self.lengths))

    @functools.cached_property
    def counts(self) -> Floats:
        """Each item's number of responses."""
        return np.bincount(self.item, minlength=self.items).astype(float)

    @functools.cached_property
    def together(self) -> Floats:
        """For each two different items, the number of persons who answered both."""
        together = self.products(np.ones(len(self.item)))
        np.fill_diagonal(together, 0)
        return together

    def by_person(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.bounds[:-1])

    def to_responses(self, by_person: Floats) -> Floats:
        return by_person.repeat(self.lengths)

    def within_persons(self, values: Floats) -> Floats:
        return values - self.to_responses(self.by_person(values) / self.lengths)

    def by_item(self, values: Floats) -> Floats:
        return np.bincount(self.item, values, self.items).astype(float)

    def item_means(self, values: Floats) -> Floats:
        return np.asarray(self.by_item(values) / self.counts.clip(1))

    def within_items(self, values: Floats) -> Floats:
        return np.asarray(values - self.item_means(values)[self.item])

    def products(self, left: Floats, right: Floats | None = None) -> Floats:
        """For each two items, the sum over persons of one's `left` times the other's `right`."""
        shape = (self.persons, self.items)
        tables = [
            scipy.sparse.csr_array((values, self.item, self.bounds), shape)
            for values in ([left] if right is None else [left, right])
        ]
        if len(left) < DENSE * self.persons * self.items:
            return np.asarray((tables[0].T @ tables[-1]).toarray())
        total, step = np.zeros((self.items, self.items)), CELLS_AT_ONCE // self.items
        for start in range(0, self.persons, step):
            parts = tables if step >= self.persons else [t[start : start + step] for t in tables]
            dense = [part.toarray() for part in parts]
            total += dense[0].T @ dense[-1]
        return total
