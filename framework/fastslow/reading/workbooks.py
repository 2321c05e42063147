"""Tables from Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any
lazy from xml.etree import ElementTree

lazy import python_calamine as calamine

from fastslow.base.errors import DataError
from fastslow.reading.names import HEAD_LINES, HeaderFinder
from fastslow.reading.table import Table, choose_sheet

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def workbook_table(content: bytes, source: str, sheet: object, finder: HeaderFinder) -> Table:
    try:
        sheets = dict(_sheets(content))
    except (calamine.CalamineError, zipfile.BadZipFile, SyntaxError) as error:
        raise DataError(f"{source} is an archive or an unreadable workbook: {error}.") from error
    ranks = {name: finder.rank(rows[:HEAD_LINES]) for name, rows in sheets.items()}
    name = choose_sheet(source, ranks, sheet, "sheets")
    if not sheets[name]:
        raise DataError(f"{source}, sheet {name!r} is empty.")
    position, names, has_header = finder.find(sheets[name][:HEAD_LINES])
    rows, source = sheets[name][position + has_header :], f"{source}, sheet {name!r}"
    # An error such as #REF! stays visible, so that it is never taken for a gap.
    table = Table(source, names, lambda at: [getattr(row[at], "value", row[at]) for row in rows])
    table.first_row = "row", position + has_header + 1
    table.has_header, table.grid = has_header, sheets[name][:HEAD_LINES]
    if len(sheets) > 1:
        table.notes.append(f"Only the sheet {name!r} was read.")
    return table


def _sheets(content: bytes) -> Iterator[tuple[str, list[list[Any]]]]:
    """A cell that is merged down several rows, as a person's label often is, fills them all."""
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    parts = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    is_ods = parts is not None and "content.xml" in parts.namelist()
    merges = list(_ods_merges(parts.read("content.xml"))) if parts and is_ods else []
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        own = [merge for of, merge in merges if of == name] if is_ods else sheet.merged_cell_ranges
        for (top, left), (bottom, _) in own:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        yield name, rows


def _ods_merges(xml: bytes) -> Iterator[tuple[str | None, Any]]:
    """Calamine does not report these."""
    for sheet in ElementTree.fromstring(xml).iter(f"{_ODS}table"):
        top = 0
        for row in sheet.iter(f"{_ODS}table-row"):
            left = 0
            for cell in row:
                if (span := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    yield sheet.get(f"{_ODS}name"), ((top, left), (top + span - 1, left))
                left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            top += int(row.get(f"{_ODS}number-rows-repeated", 1))
