"""From a layout's raw cells to clean columns, with every row accounted for."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import DataError
from fastslow.data.labels import crossing
from fastslow.data.ledger import Ledger
from fastslow.data.time_codes import if_a_code, why_impossible
from fastslow.reading.accuracy import MISSING, read_accuracy
from fastslow.reading.cells import NO_VALUE, Cells, is_number
from fastslow.reading.dates import DateReader
from fastslow.reading.labels import Fixes, label_fixes, read_labels
from fastslow.reading.layout import Layout
from fastslow.reading.names import ROLES
from fastslow.reading.numbers import as_numbers, read_numbers

#: A row that lacks its time or one of these is missing, whatever the later ones hold.
_ORDER = ("person", "item", "condition", "group", "correct", "time", "answer")


@attrs.define
class Cleaner:
    layout: Layout
    #: The roles whose faults stop the reading, and whose gaps leave a row out.
    needed: Collection[str]
    codes: Mapping[str, Sequence[str]]
    #: The options of `read_trials`.
    options: Mapping[str, Any]
    #: For a piece of a log, what was decided about each column's labels from the whole.
    fixes: Mapping[str, Fixes] | None
    notes: list[str]
    ledger: Ledger = attrs.Factory(lambda self: Ledger(len(self.layout.cells["rt"])), True)
    columns: dict[str, Any] = attrs.Factory(dict)
    #: The rows that are left, or None while that is all of them.
    rows: Ints | None = None

    def _filter(self, dates: DateReader) -> None:
        for one in self.options["where"]:
            cells = self.layout.extra.get(one.column, self.layout.cells.get(one.column))
            if cells is None:
                raise DataError(f"The filter {one} needs a column {one.column!r}. There is none.")
            cells = self._left(cells)
            keep = one.keeps(cells, self.options["decimal"], dates)
            if self.fixes is None:
                if not keep.any():
                    raise DataError(one.explain_empty(cells))
                self.notes.append(f"The filter {one} leaves out {(~keep).sum():,}.")
            self._leave_out(~keep, "filtered")

    def clean(self, factors: Sequence[str], kept: Sequence[str]) -> pd.DataFrame:
        dates = DateReader(self.options.get("dates"), self.options.get("timezone"), self.notes)
        self._filter(dates)
        self._times(self._left(self.layout.cells["rt"]))
        for role in (role for role in _ORDER if role in self.layout.cells):
            try:
                self._convert(role, self._left(self.layout.cells[role]), dates)
            except DataError as error:
                if role in self.needed:
                    raise
                self.layout.unclear[role] = str(error)
        for name in factors:
            self.columns[name] = self._labels(self._left(self.layout.extra[name]), name)
            self._leave_out(self.columns[name].codes < 0, "missing")
        if factors:
            crossed = crossing([self.columns[name] for name in factors])
            if "condition" in factors:
                self.columns["condition factor"] = self.columns["condition"]
            self.columns["condition"] = crossed
        for name in (name for name in kept if name not in self.columns):
            self.columns[name] = self._kept(self._left(self.layout.extra[name]), name)
        order = [name for name in (*ROLES, *self.columns) if name in self.columns]
        return pd.DataFrame({name: self.columns[name] for name in order}, copy=False)

    def _convert(self, role: str, cells: Cells, dates: DateReader) -> None:
        codes = self.codes.get(role, ())
        values: Any
        if role == "correct":
            values = read_accuracy(cells, codes, self.columns["rt"] == 0)
            gaps = values == MISSING
        elif role == "time":
            values = dates.read(cells, codes, self.layout.cells[role])
            gaps = np.isnat(values)
        else:
            values = self._labels(cells, role)
            gaps = (values.codes < 0) & (role != "answer")
        if gaps.any() and (unexpected := gaps & (self.columns["rt"] != 0)).any():
            cells.reject(
                unexpected & (role not in self.needed and role != "correct"),
                f"the {role} is missing. Name the column with {role}= (--{role}) to leave out such "
                f"rows, or give --{role} none to do without it.",
            )
            self.notes.append(f"Among the missing are rows with a response time but no {role}.")
        self.columns[role] = values
        self._leave_out(gaps, "missing")

    def _labels(self, cells: Cells, role: str) -> pd.Categorical:
        codes, case = self.codes.get(role, ()), self.options.get("case")
        if self.fixes is not None:
            return read_labels(cells, role, codes, self.fixes.get(role, {}))
        counts = cells.counts * ~cells.texts_among(codes) if codes else cells.counts
        return read_labels(cells, role, codes, label_fixes(cells, counts, role, case, self.notes))

    def _kept(self, cells: Cells, name: str) -> Floats | pd.Categorical:
        """Numbers if all cells are, and else labels. A number such as 007 is a label."""
        codes = self.codes.get(name, ())
        if not is_number(cells.values):
            texts = cells.distinct[1].filter(~cells.texts_among([*NO_VALUE, *codes])).to_pylist()
            if len(as_numbers(texts)) < len(texts) or any(re.match(r"0\d", x) for x in texts):
                return self._labels(cells, name)
        return read_numbers(cells, self.options["decimal"], "", codes)

    def _times(self, cells: Cells) -> None:
        rt = read_numbers(cells, self.options["decimal"], if_a_code("rt"), self.codes.get("rt", ()))
        if role := self.options.get("sign"):
            rt, positive = np.abs(rt), (rt > 0).view(np.int8)
            answers = pd.Categorical.from_codes(positive, pd.Index(["-", "+"]))
            self.columns[role] = positive if role == "correct" else answers
        self.columns["rt"], impossible = rt, (rt < 0) | np.isinf(rt)
        if impossible.any() and (why := why_impossible(rt, bool(self.options["trim"]))):
            cells.reject(impossible, why)
        gaps = np.isnan(rt)
        self._leave_out(gaps, "missing")
        self._leave_out(impossible[~gaps] if gaps.any() else impossible, "trimmed")

    def _left(self, cells: Cells) -> Cells:
        return cells if self.rows is None else cells.take(self.rows)

    def _leave_out(self, rows: Bools, reason: str) -> None:
        if rows.any():
            keep = ~rows
            self.rows = np.flatnonzero(keep) if self.rows is None else self.rows[keep]
            self.columns = {role: values[keep] for role, values in self.columns.items()}
            self.ledger = self.ledger.without(int(rows.sum()), reason)
