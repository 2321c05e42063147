"""Counts of the 4 x 4 response patterns on two items."""

import functools
from typing import Any, Unpack

import attrs
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import DataError, check_count
from fastslow.data.labels import numbered
from fastslow.data.ledger import Ledger
from fastslow.data.options import ItemOptions
from fastslow.data.partitions import InMemory, Partitions
from fastslow.data.scoring import Scoring
from fastslow.data.trials import Trials
from fastslow_plugins.pairs.selection import pair_counts
from fastslow_plugins.pairs.tally import CELLS as CELLS
from fastslow_plugins.pairs.tally import SIDE as SIDE
from fastslow_plugins.split_models.data import SplitData

CELL_COLUMNS = [f"n{cell}" for cell in range(1, CELLS + 1)]
#: Keeps a table's total a whole number in floating point.
MAX_COUNT = 10**14


class PairOptions(ItemOptions, total=False):
    """The options of scoring, and the choice of pairs.

    Attributes:
        most_played: Only the pairs of this many most-played items.
        min_persons: Only the pairs with this many persons or more.
    """

    most_played: int
    min_persons: int


def _checked_counts(values: ArrayLike) -> Ints:
    """Tables as rows of 16 whole numbers."""
    try:
        counts = np.asarray(values)
        if counts.dtype.kind not in "iu":
            counts = counts.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"A table must hold 4 rows of 4 counts: {error}.") from error
    if counts.shape[1:] not in ((SIDE, SIDE), (CELLS,)):
        raise DataError(f"A table must be 4 x 4, but this one has the shape {counts.shape[1:]}.")
    if not len(counts):
        raise DataError("There are no tables.")
    counts = counts.reshape(-1, CELLS)
    whole = counts.dtype.kind != "f" or (counts == np.floor(counts)).all()
    if not whole or counts.min(initial=0) < 0 or counts.max(initial=0) > MAX_COUNT:
        bad = (counts != np.floor(counts)) | (counts < 0) | (counts > MAX_COUNT)
        table, cell = np.argwhere(bad)[0]
        which = f"Table {table + 1}" if len(counts) > 1 else "The table"
        raise DataError(
            f"{which} has {counts[table, cell]:g} in row {cell // SIDE + 1}, column "
            f"{cell % SIDE + 1}. A count is a whole number of persons, from 0 to 10^14."
        )
    return counts if counts.dtype.kind == "i" else counts.astype(np.int64)


@attrs.frozen(eq=False, repr=False, slots=False)
class PairTables(SplitData):
    """A batch of tables. A row of `counts` has one table's cells, row by row."""

    counts: Ints = attrs.field(converter=_checked_counts)
    #: `item_1` and `item_2` of each table, where they are known.
    pairs: pd.DataFrame | None = None
    ledger: Ledger = attrs.Factory(
        lambda self: Ledger(int(self.counts.sum(dtype=float)), unit="persons"), takes_self=True
    )

    @classmethod
    def from_trials(cls, trials: Trials, **options: Unpack[PairOptions]) -> PairTables:
        return cls.from_parts(InMemory(trials), {**options})

    @classmethod
    def from_parts(cls, parts: Partitions, options: dict[str, Any]) -> PairTables:
        items, most, least = (options.pop(k, None) for k in ("items", "most_played", "min_persons"))
        counted = pair_counts(parts, Scoring.from_options(options), items, most)
        return PairTables(*counted).with_enough_persons(least)

    def with_enough_persons(self, least: int | None) -> PairTables:
        if least is None:
            return self
        persons = self.counts.sum(axis=1)
        enough = persons >= check_count("min_persons", least, 0)
        if not enough.any():
            raise DataError(f"No pair has {least:,} persons. The most is {persons.max():,}.")
        note = f"{(~enough).sum():,} pairs with fewer than {least:,} persons were left out."
        return attrs.evolve(self.select(enough), ledger=self.ledger.noting(note))

    @property
    def datasets(self) -> int:
        return len(self.counts)

    @functools.cached_property
    def by_cell(self) -> Floats:
        """The counts with cells on the first axis, where arithmetic over a batch is fastest."""
        return np.ascontiguousarray(self.counts.T, dtype=float)

    @functools.cached_property
    def persons(self) -> Ints:
        totals: Floats = self.by_cell.sum(axis=0)
        return totals.astype(np.int64)

    @functools.cached_property
    def saturated_loglik(self) -> Floats:
        """The log-likelihood of each table's own proportions."""
        total = np.maximum(self.persons, 1.0)
        return sum((n * np.log(np.maximum(n, 1) / total) for n in self.by_cell), 0 * total)

    @functools.cached_property
    def labels(self) -> pd.DataFrame:
        """`pairs` as labels. Without items, table 3 is of the items 3a and 3b."""
        if self.pairs is not None:
            return self.pairs.astype("category")
        number = numbered(self.datasets)
        return pd.DataFrame({"item_1": number + "a", "item_2": number + "b"}, dtype="category")

    def select(self, rows: slice | Bools) -> PairTables:
        return PairTables(self.counts[rows], self.labels[rows].reset_index(drop=True), self.ledger)

    def to_frame(self) -> pd.DataFrame:
        counts = pd.DataFrame(self.counts, columns=CELL_COLUMNS)
        return counts if self.pairs is None else pd.concat([self.pairs, counts], axis=1)

    def __repr__(self) -> str:
        if self.datasets == 1:
            return f"PairTable({self.counts.reshape(SIDE, SIDE).tolist()})"
        return f"PairTables of {self.datasets:,} pairs"


class PairTable(PairTables):
    """One table, as a batch of one.

    Item 1 is in the rows and item 2 in the columns, each in the order fast wrong, slow wrong,
    slow right, fast right.
    """

    def __init__(self, counts: Any, items: tuple[object, object] | None = None) -> None:
        pairs = items and pd.DataFrame([list(map(str, items))], columns=["item_1", "item_2"])
        super().__init__([counts], pairs)
        if not self.counts.any():
            raise DataError("The table is empty: every count is 0.")
