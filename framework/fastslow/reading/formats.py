"""Tables from workbooks, JSON, SPSS files and data frames."""

import contextlib
import io
import json
import re
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
lazy import pyreadstat
lazy from python_calamine import CalamineError, CalamineWorkbook

from fastslow.base.errors import DataError, suggest
from fastslow.reading.delimited import HEAD_LINES
from fastslow.reading.names import HeaderFinder, key
from fastslow.reading.table import ColumnTable, Table


def frame_table(frame: pd.DataFrame, source: str = "the data frame") -> Table:
    """A frame's columns, and the named levels of its index."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    width = frame.shape[1]

    def column(at: int) -> Any:
        if at < width:
            return frame.iloc[:, at]
        return frame.index.get_level_values(frame.index.names.index(levels[at - width])).to_series()

    names = ["_".join(filter(None, map(str, n))) if isinstance(n, tuple) else n for n in frame]
    return ColumnTable(source, [*names, *levels], column)


def workbook_sheets(content: bytes, source: str, sheet: object) -> dict[str, list[list[Any]]]:
    """The rows of the sheet that is named or numbered (from 1), or else of every sheet."""

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names
        if sheet is not None:
            chosen = [name for name in names if name == str(sheet)]
            chosen += [name for name in names if key(name) == key(str(sheet))]
            chosen += [name for at, name in enumerate(names, 1) if str(at) == str(sheet)]
            if not chosen:
                raise DataError(f"{source} has no sheet {sheet!r}. {suggest(sheet, names)}")
            names = chosen[:1]
        # Newer releases ask for an argument that older ones, and OpenDocument files, refuse.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return {name: _rows_of(book.get_sheet_by_name(name)) for name in names}
    except CalamineError as error:
        raise DataError(f"{source} cannot be read as a workbook: {error}.") from error


def _rows_of(sheet: Any) -> list[list[Any]]:
    """A cell that is merged down several rows, as a person's label often is, fills them all."""

    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    with contextlib.suppress(CalamineError):  # Not every format records merges.
        for (top, left), (bottom, _) in getattr(sheet, "merged_cell_ranges", None) or ():
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    return rows


def only_sheet(source: str, fitting: list[str]) -> str:
    if len(fitting) > 1:
        raise DataError(
            f"{source} has data on several sheets: {', '.join(fitting)}. Choose one with sheet= "
            "(--sheet)."
        )
    return fitting[0]


def workbook_table(content: bytes, source: str, sheet: object, finder: HeaderFinder) -> Table:
    sheets = {name: rows for name, rows in workbook_sheets(content, source, sheet).items() if rows}
    if not sheets:
        raise DataError(f"{source} is empty.")
    found = {name: finder.find(rows[:HEAD_LINES]) for name, rows in sheets.items()}
    best = max(found, key=lambda name: found[name][0])
    # A codebook may also have a cell "rt", but not in a row with other column names.
    fitting = [name for name, (score, _) in found.items() if score[:2] >= (True, 2)]
    name = only_sheet(source, fitting or [best])
    above = found[name][1]
    header, *rows = sheets[name][above:]
    table = ColumnTable(
        f"{source}, sheet {name!r}",
        header,
        lambda at: [None if row[at] == "" else row[at] for row in rows],
        first_row=above + 2,
    )
    if len(sheets) > 1:
        table.notes.append(f"Only the sheet {name!r} was read.")
    return table


def starts_as_records(content: bytes) -> bool:
    return bool(re.match(rb'\s*(\[\s*)?\{\s*"', content))


def json_table(text: str, source: str) -> Table:
    """Records as a list, one a line or under one key, or an object of equally long lists."""
    values = _json_values(text, source)
    data = values[0] if len(values) == 1 else values
    if isinstance(data, dict):
        lists = [value for value in data.values() if isinstance(value, list)]
        nested = [value for value in lists if value and isinstance(value[0], dict)]
        if len(nested) == 1:
            data = nested[0]
        elif len(lists) == len(data) and len(set(map(len, lists))) == 1:
            return ColumnTable(source, list(data), lists.__getitem__)
        elif data and all(isinstance(value, dict) for value in data.values()):
            return frame_table(pd.DataFrame(data, dtype=object), source)
        else:
            data = [data]
    if not isinstance(data, list) or not all(isinstance(record, dict) for record in data):
        raise DataError(f'{source} must hold a list of records, such as [{{"id": 1, "rt": 2.5}}].')
    names = list(dict.fromkeys(name for record in data for name in record))
    return ColumnTable(
        source, names, lambda at: [record.get(names[at]) for record in data], row_word="record"
    )


def _json_values(text: str, source: str) -> list[Any]:
    decoder, values, end = json.JSONDecoder(), [], 0
    next_value = re.compile(r"\S").search
    try:
        while start := next_value(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{source} is not valid JSON: {error}.") from error
    return values


def spss_table(path: Path) -> Table:
    """The stored codes. Values that the file declares missing are missing."""

    try:
        frame, _ = pyreadstat.read_sav(str(path))
    except Exception as error:  # Its errors have no common base, and not all are public.
        raise DataError(f"{path} cannot be read as an SPSS file: {error}.") from error
    return frame_table(frame, str(path))
