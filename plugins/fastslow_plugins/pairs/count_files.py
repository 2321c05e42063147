"""Reads pair tables from a file of counts."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.errors import DataError, listing
from fastslow.data.labels import label_text
from fastslow.reading.delimited import is_remark, split_line
from fastslow.reading.names import HeaderFinder, key
from fastslow.reading.non_data_rows import data_rows
from fastslow.reading.numbers import decimal_mark
from fastslow.reading.sources import Opener, as_path, checksum
from fastslow.reading.table import Table
from fastslow_plugins.pairs.tables import CELL_COLUMNS, PairTable, PairTables
from fastslow_plugins.pairs.typed_table import Row, count_problem, parse_count, read_square

_ITEM_COLUMNS = ["item_1", "item_2"]


class _CountsFinder(HeaderFinder):
    """Finds the columns n1 to n16, and the sheet that holds counts unless one holds trials."""

    def rank(self, rows: Sequence[Sequence[Any]]) -> int:
        typed = _sheet_rows(rows)
        has_counts = _lists_tables(typed) or 4 <= sum(row.has_counts for row in typed) <= 6
        return max(HeaderFinder().rank(rows), 2 * has_counts)


_FINDER = _CountsFinder({"rt": "n1", "person": "n2", "item": "n16"})


def read_tables(
    source: Any,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    **others: Any,
) -> PairTables:
    """Read one 4 x 4 table of counts, or a table a row in the columns n1 to n16.

    Row and column labels such as "fast wrong" are optional, and give the order if present.

    Args:
        source: A file, a folder or a data frame.
        sheet: The sheet of a workbook, by name or by number from 1.
        encoding: The encoding of a text file, such as cp1251.
        decimal: The decimal mark, "point" or "comma".

    Returns:
        The tables, with a ledger that names their source.

    Example:
        >>> fs.read_tables(fs.example().to_frame()).counts
    """
    if others:
        raise DataError(f"A table of counts has no rows of trials for {listing(others)} to act on.")
    path, decimal = as_path(source), decimal_mark(decimal)
    table = Opener(_FINDER, sheet, encoding).open(source)
    rows = _first_rows(source, table)
    if _lists_tables(rows) or not (table.lines or table.grid or isinstance(source, pd.DataFrame)):
        tables = _listed_tables(table, decimal)
    else:
        tables = PairTable(read_square(rows, table.source, decimal))
    digest = checksum(path, getattr(table, "paths", None))
    ledger = attrs.evolve(tables.ledger, source=str(source) if path else None, checksum=digest)
    return PairTables(tables.counts, tables.pairs, ledger)


def holds_counts(source: Any, sheet: object = None, encoding: str | None = None, **_: Any) -> bool:
    """Whether a source is for `read_tables`, and not for `read_trials`. Only its start is read."""
    path = as_path(source)
    if not isinstance(source, pd.DataFrame) and not (path and path.is_file()):
        return False
    if isinstance(source, pd.DataFrame) and _names_trials(list(map(_label, source.columns))):
        return False
    rows = _first_rows(source, Opener(_FINDER, sheet, encoding, glance=True).open(source))
    if _lists_tables(rows):
        return True
    if HeaderFinder().rank([row.cells for row in rows]) > 2:
        return False
    # A table with a row too few or too many is still one, so that its own error is shown.
    sizes = [row.numbers for row in rows if row.has_counts]
    return len(rows) < 20 and (2 <= len(sizes) <= 6 or sizes == [len(CELL_COLUMNS)])


def _names_trials(names: list[str]) -> bool:
    return HeaderFinder().rank([names]) > 2 and not _lists_tables([Row("", names)])


def _lists_tables(rows: Sequence[Row]) -> bool:
    return any({"n1", "n2", "n3"} <= set(map(key, row.cells)) for row in rows)


def _first_rows(source: Any, table: Table) -> list[Row]:
    """The first rows that hold anything, or the column names where a format keeps them apart."""
    if isinstance(source, pd.DataFrame):
        body = [(_label(name), *cells) for name, *cells in source.head(20).itertuples(name=None)]
        return _sheet_rows([("", *map(_label, source.columns)), *body], 0)
    if table.grid or not table.lines or _lists_tables([Row("", table.names)]):
        return _sheet_rows(table.grid or [table.names])
    numbered = [(at, line) for at, line in enumerate(table.lines, 1) if not is_remark(line)]
    rows = (Row(f"line {at}", _fields(line)) for at, line in numbered if line.strip())
    return list(itertools.islice((row for row in rows if any(row.cells)), 20))


def _label(name: object) -> str:
    """The numbers of a frame's rows and columns are neither labels nor counts."""
    return name if isinstance(name, str) and not name.isdigit() else ""


def _fields(line: str) -> list[str]:
    """A typed line's fields, under the separator that finds the most numbers."""
    line = re.sub(r"[\[\]{}]|\\\\", "", line)  # Rows may be typed as in Python or LaTeX.
    splits = [split_line(line, mark) for mark in "\t;|&," if line.count(mark) >= 3]
    splits.append([word.strip(",:;") for word in split_line(line.replace("\t", " "), " ")])
    rows = [Row("", [field.strip() for field in fields]) for fields in splits]
    return list(max(rows, key=lambda row: row.numbers * row.has_counts).cells)


def _sheet_rows(grid: Sequence[Sequence[Any]], first: int = 1) -> list[Row]:
    texts = ([label_text(cell) if cell is not None else "" for cell in row] for row in grid)
    return [Row(f"row {at}", cells) for at, cells in enumerate(texts, first) if any(cells)]


def _listed_tables(table: Table, decimal: str | None) -> PairTables:
    has_items = any(table.matches(name) for name in _ITEM_COLUMNS)
    fetched = table.fetch(CELL_COLUMNS + _ITEM_COLUMNS * has_items)
    rows = data_rows(table, fetched)
    if not len(rows):
        raise DataError(f"{table.source} has column names, but no rows of counts.")
    counts = np.empty((len(rows), len(CELL_COLUMNS)), dtype=np.int64)
    for at, name in enumerate(CELL_COLUMNS):
        cells = fetched[name].take(rows)
        numbers = cells.spread([parse_count(x, decimal) for x in cells.distinct[1].to_pylist()])
        cells.reject(numbers < 0, count_problem(cells.text(int(numbers.argmin()))))
        counts[:, at] = numbers
    if not has_items:
        return PairTables(counts)
    items = {name: fetched[name].take(rows) for name in _ITEM_COLUMNS}
    for cells in items.values():
        cells.reject(cells.is_among([""]), "the item is missing.")
    return PairTables(counts, pd.DataFrame({n: c.spread(c.distinct[1]) for n, c in items.items()}))
