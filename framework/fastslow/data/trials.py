"""Clean trials in one long format, whatever file they came from."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import DataError
from fastslow.base.parallel import parallel_map
from fastslow.data.batch import Data
from fastslow.data.ledger import Ledger


@attrs.frozen(eq=False, repr=False)
class Trials(Data):
    """One row a response, in the order read.

    `frame` always has `person` and `rt`, and may have `item`, `correct`, `condition`, `group`,
    `answer` and `time`. Labels are categoricals of text (see `as_labels`), `rt` is a finite float,
    `correct` is 0 or 1 and `time` is a datetime in local time. Only `answer` can be missing.
    """

    frame: pd.DataFrame
    ledger: Ledger = attrs.Factory(lambda self: Ledger(len(self.frame)), takes_self=True)

    @classmethod
    def from_trials(cls, trials: Trials, **options: Any) -> Trials:
        return cls(trials.frame, trials.ledger, **options)

    def __len__(self) -> int:
        return len(self.frame)

    def has(self, column: str) -> bool:
        return column in self.frame.columns

    def require(self, *columns: str, purpose: str) -> None:
        for column in columns:
            if not self.has(column):
                raise DataError(
                    f"{purpose} needs the {column} column, and {self.ledger.source or 'the data'} "
                    f"has none that is recognised. Name it with {column}= (--{column})."
                )

    @property
    def rt(self) -> Floats:
        return self.frame["rt"].to_numpy(dtype=float)

    def codes(self, column: str) -> Ints:
        """Each row's position in `labels(column)`."""
        return self.frame[column].cat.codes.to_numpy()

    def labels(self, column: str) -> pd.Index:
        """The labels of a column. Those whose rows were all left out are still among them."""
        return self.frame[column].cat.categories

    def without(self, rows: Bools, reason: str) -> Trials:
        """The other rows, with these entered in the ledger."""
        if not rows.any():
            return self
        positions = np.flatnonzero(~rows)
        arrays = [self.frame[column].array for column in self.frame]
        columns = parallel_map(lambda array: array.take(positions), arrays)
        kept = pd.DataFrame(dict(zip(self.frame, columns, strict=True)), copy=False)
        return Trials(kept, self.ledger.without(len(self) - len(kept), reason))

    def on_items(self, positions: Sequence[int] | Ints) -> Trials:
        """The trials of the items at these positions of `labels("item")`."""
        item = self.frame["item"].cat.set_categories(self.labels("item")[np.sort(positions)])
        others = item.isna().to_numpy()
        return Trials(self.frame.assign(item=item), self.ledger).without(others, "on other items")

    def noting(self, note: str) -> Trials:
        return Trials(self.frame, self.ledger.noting(note))

    def __sizeof__(self) -> int:
        """Tells a cluster's workers when to move trials to disk."""
        return int(self.frame.memory_usage().sum())

    def to_frame(self) -> pd.DataFrame:
        return self.frame.copy()

    def __repr__(self) -> str:
        sizes = [
            f"{self.frame[column].nunique():,} {column}s"
            for column in ("person", "item", "condition", "group")
            if self.has(column)
        ]
        return f"Trials of {', '.join(sizes)}. {self.ledger}"
