"""Clean trials in one long format, whatever file they came from."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, cast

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
    `correct` is 0 or 1 and `time` is a datetime in local time. Further columns that were kept
    hold floats or labels. Only they and `answer` can be missing.
    """

    frame: pd.DataFrame
    ledger: Ledger = attrs.Factory(lambda self: Ledger(len(self.frame)), takes_self=True)
    #: The reader's error about each role that not every analysis needs, for the one that does.
    doubts: Mapping[str, str] = attrs.field(factory=dict, kw_only=True)
    #: The column that each role was read from.
    origins: Mapping[str, str] = attrs.field(factory=dict, kw_only=True)
    #: What was asked of the reader that later steps need: `group`, `missing` and `trim`.
    asked: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)

    @classmethod
    def from_trials(cls, trials: Trials, **options: Any) -> Trials:
        return cls(trials.frame, trials.ledger, **options)

    def __len__(self) -> int:
        return len(self.frame)

    def has(self, column: str) -> bool:
        # Analyses use these if they are there, so to do without one would be a guess.
        is_optional = column in ("correct", "time", "group")
        if is_optional and column in self.doubts and column not in self.frame.columns:
            raise DataError(self.doubts[column])
        return column in self.frame.columns

    def require(self, *columns: str, purpose: str) -> None:
        for column in columns:
            if column in self.doubts:
                raise DataError(self.doubts[column])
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
        return np.asarray(self.frame[column].array.codes)

    def labels(self, column: str) -> pd.Index:
        """The labels of a column. Those whose rows were all left out are still among them."""
        return cast("pd.CategoricalDtype", self.frame[column].dtype).categories

    def without(self, rows: Bools, reason: str) -> Trials:
        """The other rows, with these entered in the ledger."""
        return self.only(np.flatnonzero(~rows), reason) if rows.any() else self

    def only(self, positions: Ints, reason: str) -> Trials:
        """The rows at these positions, with the others entered in the ledger."""
        arrays = {column: self.frame[column].array for column in self.frame}
        names = sorted(arrays, key=lambda name: -arrays[name].nbytes)  # So the cores end together.
        columns = parallel_map(lambda name: arrays[name].take(positions), names)
        kept = pd.DataFrame(arrays | dict(zip(names, columns, strict=True)), copy=False)
        ledger = self.ledger.without(len(self) - len(kept), reason)
        return attrs.evolve(self, frame=kept, ledger=ledger)

    def on_items(self, positions: Sequence[int] | Ints) -> Trials:
        """The trials of the items at these positions of `labels("item")`."""
        item = self.frame["item"].cat.set_categories(self.labels("item")[np.sort(positions)])
        others = item.isna().to_numpy()
        return attrs.evolve(self, frame=self.frame.assign(item=item)).without(
            others, "on other items"
        )

    def noting(self, note: str) -> Trials:
        return attrs.evolve(self, ledger=self.ledger.noting(note))

    def digest(self) -> str:
        """For data that come from no file: the SHA-256 of the clean trials."""
        digest = hashlib.sha256()
        for name, column in self.frame.items():
            values, labels = column.values, None
            if isinstance(values, pd.Categorical):
                labels, values = values.categories.tolist(), values.codes
            digest.update(repr((name, labels)).encode())
            digest.update(np.ascontiguousarray(values).view(np.uint8).data)
        return digest.hexdigest()

    def __sizeof__(self) -> int:
        """Tells a cluster's workers when to move trials to disk."""
        return int(self.frame.memory_usage().sum())

    def to_frame(self) -> pd.DataFrame:
        return self.frame.copy()

    def __repr__(self) -> str:
        sizes = [
            f"{self.frame[column].nunique():,} {column}s"
            for column in ("person", "item", "condition", "group")
            if column in self.frame
        ]
        return f"Trials of {', '.join(sizes)}. {self.ledger}"
