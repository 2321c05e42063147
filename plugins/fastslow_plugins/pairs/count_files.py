"""Reads pair tables from a file of counts."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from fastslow.base.errors import DataError
from fastslow.data.labels import label_text
from fastslow.reading import formats
from fastslow.reading.delimited import HEAD_LINES, is_remark, lines_of, split_line, to_utf8
from fastslow.reading.names import HeaderFinder, key
from fastslow.reading.non_data_rows import data_rows
from fastslow.reading.numbers import decimal_mark
from fastslow.reading.sources import Opener, as_path, checksum, content_of, format_of, readable
from fastslow.reading.table import Table
from fastslow.results.text import listing
from fastslow_plugins.pairs.tables import CELL_COLUMNS, PairTable, PairTables
from fastslow_plugins.pairs.typed_table import Row, count_problem, parse_count, read_square

_ITEM_COLUMNS = ["item_1", "item_2"]
_FINDER = HeaderFinder({"rt": "n1", "person": "n2", "item": "n16"})
#: A file larger than this is not one table.
_MOST_BYTES = 1 << 16


def read_tables(
    source: Any,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    **others: Any,
) -> PairTables:
    """One 4 x 4 table of counts, or a table a row in the columns n1 to n16.

    Row and column labels such as "fast wrong" are optional, and give the order if present.
    """
    if others:
        raise DataError(f"A table of counts has no rows of trials for {listing(others)} to act on.")
    path, decimal = as_path(source), decimal_mark(decimal)
    rows: list[Row] | None
    if path:
        with readable(path):
            rows = None if path.is_dir() else _first_rows(path, sheet, encoding)
    else:
        rows = _frame_rows(source) if isinstance(source, pd.DataFrame) else None
    tables: PairTables
    if rows is None or _lists_tables(rows):
        tables = _listed_tables(Opener(_FINDER, sheet, encoding).open(source), decimal)
    else:
        tables = PairTable(read_square(rows, str(path or "the data frame"), decimal))
    ledger = attrs.evolve(
        tables.ledger, source=str(source) if path else None, checksum=checksum(source)
    )
    return PairTables(tables.counts, tables.pairs, ledger)


def holds_counts(source: Any, *, sheet: str | int | None = None) -> bool:
    """Whether a source is for `read_tables`, and not for `read_trials`. Only its start is read."""
    path = as_path(source)
    if isinstance(source, pd.DataFrame):
        rows = _frame_rows(source)
    elif path:
        with readable(path):
            rows = _first_rows(path, sheet, None) if path.is_file() else []
    else:
        return False
    if _lists_tables(rows):
        return True
    if any(HeaderFinder().score(row.cells) >= (True, 2) for row in rows):
        return False
    # A table with a row too few or too many is still one, so that its own error is shown.
    sizes = [row.numbers for row in rows if row.has_counts]
    return len(rows) < 20 and (2 <= len(sizes) <= 6 or sizes == [len(CELL_COLUMNS)])


def _lists_tables(rows: Sequence[Row]) -> bool:
    return any({"n1", "n2", "n3"} <= set(map(key, row.cells)) for row in rows)


def _first_rows(path: Path, sheet: object, encoding: str | None) -> list[Row]:
    """The first rows that hold anything, or the column names where a format keeps them apart."""
    kind = format_of(path)
    if kind == "workbook":
        return _sheet_rows(path, sheet)
    if kind in ("parquet", "spss"):
        return [Row("", Opener(_FINDER).open(path).names)]
    if kind == "text":
        with path.open("rb") as stream:
            content = stream.read(_MOST_BYTES)
    else:
        content = content_of(path)[:_MOST_BYTES]
    content = to_utf8(content, str(path), encoding)
    if formats.starts_as_records(content):
        return [Row("", [name.decode() for name in re.findall(rb'"(\w+)"\s*:', content)])]
    lines = itertools.islice(lines_of(content), HEAD_LINES)
    numbered = [(at, line) for at, line in enumerate(lines, 1) if not is_remark(line)]
    rows = [Row(f"line {at}", _fields(line)) for at, line in numbered]
    return [row for row in rows if any(row.cells)]


def _fields(line: str) -> list[str]:
    """A typed line's fields, under the separator that finds the most numbers."""
    line = re.sub(r"[\[\]{}]|\\\\", "", line)  # Rows may be typed as in Python or LaTeX.
    splits = [split_line(line, mark) for mark in "\t;|&," if line.count(mark) >= 3]
    splits.append([word.strip(",:;") for word in split_line(line.replace("\t", " "), " ")])
    rows = [Row("", [field.strip() for field in fields]) for fields in splits]
    return list(max(rows, key=lambda row: row.numbers * row.has_counts).cells)


def _sheet_rows(path: Path, sheet: object) -> list[Row]:
    sheets = {}
    for name, grid in formats.workbook_sheets(path.read_bytes(), str(path), sheet).items():
        rows = [
            Row(f"sheet {name!r}, row {at}", [label_text(cell) for cell in cells])
            for at, cells in enumerate(grid[:HEAD_LINES], 1)
        ]
        sheets[name] = [row for row in rows if any(row.cells)]
    fitting = [
        name
        for name, rows in sheets.items()
        if _lists_tables(rows) or 4 <= sum(row.has_counts for row in rows) <= 6
    ]
    return sheets[
        formats.only_sheet(str(path), fitting or [max(sheets, key=lambda n: len(sheets[n]))])
    ]


def _frame_rows(frame: pd.DataFrame) -> list[Row]:
    def label(value: object) -> str:
        return value if isinstance(value, str) and not value.isdigit() else ""

    head = frame.head(HEAD_LINES)
    rows = [
        Row(f"row {at}", [label(name), *map(label_text, cells)])
        for at, (name, *cells) in enumerate(head.itertuples(name=None), 1)
    ]
    return [Row("column names", ["", *map(label, frame.columns)]), *rows]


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
