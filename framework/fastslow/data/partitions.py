"""Trials cut into parts by person, so that one piece of logic serves a file and a cluster."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Floats
from fastslow.data.ledger import Ledger
from fastslow.data.trials import Trials


class Partitions(Protocol):
    """Each person's trials lie in one part. All parts share their labels, apart from persons."""

    def __len__(self) -> int: ...

    def map(self, function: Callable[[Trials], Trials]) -> Partitions: ...

    def gather[Value](self, function: Callable[[Trials], Value]) -> list[Value]: ...

    def peek[Value](self, function: Callable[[Trials], Value]) -> Value:
        """The value of the first part, for what all parts share."""

    def noting(self, note: str) -> Partitions: ...

    def reduce[Value](
        self, function: Callable[[Trials], Value], merge: Callable[[Sequence[Value]], Value]
    ) -> Value:
        """`merge(gather(function))`, for values too large to hold all at once."""

    def ledger(self) -> Ledger: ...


@attrs.frozen
class InMemory:
    """Trials as a single part."""

    trials: Trials

    def __len__(self) -> int:
        return 1

    def map(self, function: Callable[[Trials], Trials]) -> InMemory:
        return InMemory(function(self.trials))

    def gather[Value](self, function: Callable[[Trials], Value]) -> list[Value]:
        return [function(self.trials)]

    def peek[Value](self, function: Callable[[Trials], Value]) -> Value:
        return function(self.trials)

    def noting(self, note: str) -> InMemory:
        return InMemory(self.trials.noting(note))

    def reduce[Value](
        self, function: Callable[[Trials], Value], merge: Callable[[Sequence[Value]], Value]
    ) -> Value:
        return function(self.trials)

    def ledger(self) -> Ledger:
        return self.trials.ledger


def medians(parts: Partitions, column: str | None) -> Floats:
    """The exact median time for each label of a column, or of all trials.

    It lies among the parts' own medians, so only the times in that range are brought together.
    """
    if len(parts) == 1:
        return parts.gather(partial(_middle, column, "linear"))[0]
    low = np.fmin.reduce(parts.gather(partial(_middle, column, "lower")))
    high = np.fmax.reduce(parts.gather(partial(_middle, column, "higher")))
    tallies = pd.concat(parts.gather(partial(_clipped_tally, column, low, high)))
    tally = tallies.groupby(level=[0, 1]).sum()
    upto = tally.groupby(level=0).cumsum()
    half = tally.groupby(level=0).transform("sum") / 2
    times = pd.Series(tally.index.get_level_values(1), index=tally.index)
    lower, upper = (times[rows].groupby(level=0).first() for rows in (upto >= half, upto > half))
    return np.asarray(((lower + upper) / 2).reindex(range(len(low))), dtype=float)


def _groups(column: str | None, trials: Trials) -> pd.Series:
    if column is None:
        return pd.Series(pd.Categorical.from_codes(np.zeros(len(trials), np.int8), pd.Index([0])))
    return trials.frame[column]


def _middle(column: str | None, interpolation: Any, trials: Trials) -> Floats:
    times = trials.frame["rt"].groupby(_groups(column, trials), observed=False)
    middle = times.median() if interpolation == "linear" else times.quantile(0.5, interpolation)
    return np.asarray(middle, dtype=float)


def _clipped_tally(column: str | None, low: Floats, high: Floats, trials: Trials) -> pd.Series:
    group = _groups(column, trials).cat.codes.to_numpy()
    clipped = np.clip(trials.rt, low[group], high[group])
    return pd.DataFrame({"group": group, "rt": clipped}).value_counts(sort=False)
