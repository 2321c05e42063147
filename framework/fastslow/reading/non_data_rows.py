"""Rows that are not data: blank ones, totals, and the headers of files pasted together."""

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from fastslow.base.arrays import Bools, Ints
from fastslow.reading.cells import Cells, is_number, is_text
from fastslow.reading.table import Table

_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average", "median", "sd")


def data_rows(table: Table, fetched: Mapping[str, Cells]) -> Ints:
    columns = list(fetched.values())
    blank = _blank(columns)
    if blank.any() and len(columns) < len(table.names):
        # The other columns tell a blank row from a missing response.
        blank &= _blank(table.distinct_columns())
    headers = _headers(columns)
    if headers.any():
        table.notes.append(f"Skipped {headers.sum():,} repeats of the column names.")
    rows = np.flatnonzero(~(blank | headers))
    first = fetched.get(table.names[0])
    while first is not None and len(rows) > 1 and _is_summary(first, int(rows[-1])):
        table.notes.append(f"Skipped a summary row: {first.locate(int(rows[-1]))}.")
        rows = rows[:-1]
    return rows


def _is_summary(first_column: Cells, row: int) -> bool:
    word = "" if is_number(first_column.values) else first_column.text(row).lower()
    # An item may be called "sum", but then more than one person has answered it.
    return word in _SUMMARIES and first_column.is_among([word]).sum() == 1


def _blank(columns: list[Cells]) -> Bools:
    full = any(is_number(cells.values) and not cells.values.null_count for cells in columns)
    blank = np.full(len(columns[0]), not full)
    for cells in columns:
        if blank.any():
            empty = cells.values.is_null()
            if is_text(cells.values):
                empty = pc.or_kleene(empty, pc.utf8_is_space(cells.values))
                empty = pc.or_kleene(empty, pc.equal(cells.values, ""))
            blank &= np.asarray(empty)
    return blank


def _headers(columns: list[Cells]) -> Bools:
    headers = np.full(len(columns[0]), all(is_text(cells.values) for cells in columns))
    if headers.any():  # A quick look at one column leaves few rows to check in the others.
        last = columns[-1]
        headers = np.array(pc.match_substring(last.values, last.name).fill_null(False))
    for cells in columns:
        if headers.any():
            rows = np.flatnonzero(headers)
            headers[rows] = cells.take(rows).is_among([cells.name])
    return headers
