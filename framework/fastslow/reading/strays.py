"""Rows that are not data: blank ones, and the headers of files that were pasted together."""

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from fastslow.core.arrays import Bools, Ints
from fastslow.reading.cells import Cells, is_text
from fastslow.reading.table import Table


def data_rows(table: Table, fetched: Mapping[str, Cells]) -> Ints:
    columns = list(fetched.values())
    blank = _blank(columns)
    if blank.any():  # The other columns tell a blank row from a missing response.
        unique = [at for at, name in enumerate(table.names) if table.matches(name) == [at]]
        blank &= _blank(table.columns(unique))
    headers = _headers(columns)
    if headers.any():
        table.notes.append(f"Skipped {headers.sum():,} repeats of the column names.")
    return np.flatnonzero(~(blank | headers))


def _blank(columns: list[Cells]) -> Bools:
    blank = np.ones(len(columns[0]), dtype=bool)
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
    # The first column of a pasted file may start with a byte-order mark, so begin with the last.
    for cells in reversed(columns):
        if headers.all():
            headers = np.array(pc.starts_with(cells.values, cells.name).fill_null(False))
            headers |= np.asarray(pc.ends_with(cells.values, cells.name).fill_null(False))
        if headers.any():
            rows = np.flatnonzero(headers)
            headers[rows] = cells.take(rows).is_among([cells.name])
    return headers
