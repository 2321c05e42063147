"""From a layout's raw cells to clean columns, with every row accounted for."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import DataError
from fastslow.data.ledger import Ledger
from fastslow.reading.accuracy import MISSING, read_accuracy
from fastslow.reading.cells import Cells
from fastslow.reading.dates import DateReader
from fastslow.reading.filters import Filter
from fastslow.reading.labels import read_labels
from fastslow.reading.layout import Layout
from fastslow.reading.names import ROLES
from fastslow.reading.numbers import read_numbers

#: A row that lacks one of these is missing, whatever the later ones hold.
_ORDER = ("rt", "person", "item", "condition", "group", "correct", "time", "answer")
_NOT_A_TIME = (
    "If it marks a missing response, give missing={'rt': ['{value}']} (--missing rt={value})."
)


@attrs.define(kw_only=True)
class Cleaner:
    layout: Layout
    #: The roles whose faults stop the reading, and whose gaps leave a row out.
    needed: Collection[str]
    codes: Mapping[str, Sequence[str]]
    trim: tuple[float, float] | None
    decimal: str | None
    case: str | None
    dates: DateReader
    notes: list[str]
    ledger: Ledger
    columns: dict[str, Any] = attrs.Factory(dict)
    #: The rows that are left, or None while that is all of them.
    rows: Ints | None = None

    def filter(self, filters: Sequence[Filter], allow_empty: bool) -> None:
        for one in filters:
            cells = self.layout.extra.get(one.column, self.layout.cells.get(one.column))
            if cells is None:
                raise DataError(f"The filter {one} needs a column {one.column!r}. There is none.")
            cells = self._left(cells)
            keep = one.keeps(cells, self.decimal, self.dates)
            if not keep.any() and not allow_empty:
                raise DataError(one.explain_empty(cells))
            if not allow_empty:
                self.notes.append(f"The filter {one} leaves out {(~keep).sum():,}.")
            self._leave_out(~keep, "filtered")

    def convert(self) -> pd.DataFrame:
        for role in (role for role in _ORDER if role in self.layout.cells):
            try:
                self._convert(role, self._left(self.layout.cells[role]))
            except DataError as error:
                if role in self.needed:
                    raise
                self.layout.unclear[role] = str(error)
        if self.trim:
            rt = self.columns["rt"]
            self._leave_out((rt < self.trim[0]) | (rt > self.trim[1]) | np.isinf(rt), "trimmed")
        ordered = {role: self.columns[role] for role in ROLES if role in self.columns}
        return pd.DataFrame(ordered, copy=False)

    def _convert(self, role: str, cells: Cells) -> None:
        codes = self.codes.get(role, ())
        values: Any
        if role == "rt":
            values = self._times(cells)
            gaps = np.isnan(values)
        elif role == "correct":
            values = read_accuracy(cells, codes)
            gaps = values == MISSING
        elif role == "time":
            values = self.dates.read(cells, codes)
            gaps = np.isnat(values)
        else:
            values = read_labels(cells, role, codes, self.case, self.notes)
            gaps = (values.codes < 0) & (role != "answer")
        if role not in self.needed and role != "correct":
            cells.reject(
                gaps,
                f"the {role} is missing. Name the column with {role}= (--{role}) to leave out such "
                f"rows, or give --{role} none to do without it.",
            )
        self.columns[role] = values
        if gaps.any() and role != "rt":
            self.notes.append(f"Among the missing are rows with a response time but no {role}.")
        self._leave_out(gaps, "missing")

    def _times(self, cells: Cells) -> Floats:
        rt = read_numbers(cells, self.decimal, _NOT_A_TIME, self.codes.get("rt", ()))
        if not self.trim:
            cells.reject(
                (rt < 0) | np.isinf(rt), f"{{value}} is not a response time. {_NOT_A_TIME}"
            )
        zero = rt == 0
        # A clock of whole seconds gives true zeros. Any other 0 is a code for no response.
        if zero.any() and not (self.trim and self.trim[0] > 0) and not _near_zero(rt):
            self.notes.append("A response time of 0 is taken to mean that there was no response.")
            return np.where(zero, np.nan, rt)
        return rt

    def _left(self, cells: Cells) -> Cells:
        return cells if self.rows is None else cells.take(self.rows)

    def _leave_out(self, rows: Bools, reason: str) -> None:
        if rows.any():
            keep = ~rows
            self.rows = np.flatnonzero(keep) if self.rows is None else self.rows[keep]
            self.columns = {role: values[keep] for role, values in self.columns.items()}
            self.ledger = self.ledger.without(int(rows.sum()), reason)


def _near_zero(rt: Floats) -> bool:
    """Whether the shortest times are within a few ticks of the clock from 0."""
    shortest = np.unique(rt[rt > 0])[:1000]
    return bool(shortest.min(initial=np.inf) <= 3.5 * np.diff(shortest).min(initial=np.inf))
