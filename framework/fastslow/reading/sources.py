"""Opens a file, folder or frame as a table."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import pandas as pd
import pyarrow as pa

from fastslow.base.errors import DataError
from fastslow.base.inputs import note_read
from fastslow.reading import formats
from fastslow.reading.contents import START, content_of, format_of, is_read, readable, to_utf8
from fastslow.reading.delimited import DelimitedTable
from fastslow.reading.folder import DATA_SUFFIXES, FolderTable, candidate_files
from fastslow.reading.names import HeaderFinder
from fastslow.reading.parquet import ParquetTable, index_ranges
from fastslow.reading.table import Table
from fastslow.reading.workbooks import workbook_table


def as_path(source: object) -> Path | None:
    if not isinstance(source, str | os.PathLike):
        return None
    name = os.fspath(source)
    if not name or "\0" in name:
        raise DataError(f"{name!r} is not the name of a file.")
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises on an unknown user.)


@attrs.frozen
class Opener:
    finder: HeaderFinder
    sheet: object = None
    encoding: str | None = None
    #: Whether the start of a text file will do, to see what it holds.
    glance: bool = False

    def open(self, source: Any) -> Table:
        if isinstance(source, pd.DataFrame):
            return formats.frame_table(source)
        if isinstance(source, pa.Table | pa.RecordBatch):
            index = index_ranges(source.schema, len(source))
            columns = [*source.columns, *map(pa.array, index.values())]
            return Table("the table", [*source.schema.names, *index], columns.__getitem__)
        if path := as_path(source):
            return self._folder(path) if path.is_dir() else self._file(path, path.parent)
        if hasattr(source, "read"):
            text = source.read()
            return self._content(text.encode() if isinstance(text, str) else text, "the stream")
        if hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns"):
            return self.open(pa.table(source))
        if isinstance(source, Mapping | list):
            try:
                return formats.frame_table(pd.DataFrame(source))
            except (ValueError, TypeError) as error:
                raise DataError(f"The data do not form a table: {error}.") from error
        raise DataError(f"Give a file, a folder or a data frame, not a {type(source).__name__}.")

    def _file(self, path: Path, root: Path) -> Table:
        note_read(path)
        start = content_of(path, START if path.is_file() else -1)  # A pipe can be read only once.
        kind = format_of(start)
        if kind == "Parquet" and self.sheet is None:
            return ParquetTable(path, root)
        will_do = self.glance and kind == "text" and not _is_json(start, path.name)
        is_enough = len(start) != START or will_do or not is_read(kind)
        return self._content(start if is_enough else content_of(path), str(path))

    def _content(self, content: bytes, source: str) -> Table:
        kind = format_of(content)
        if kind == "workbook":
            return workbook_table(content, source, self.sheet, self.finder)
        if kind == "R":
            return formats.r_table(content, source, self.sheet, self.finder)
        if self.sheet is not None:
            raise DataError(f"{source} is not a workbook, so it has no sheet {self.sheet!r}.")
        if kind in ("SPSS", "Stata"):
            return formats.package_table(content, source, kind)
        if kind != "text":
            kind += " in a stream" * is_read(kind)
            raise DataError(f"{source} is {kind}, which is not read. Export the data as CSV.")
        content = to_utf8(content, source, self.encoding)
        if _is_json(content, source):
            return formats.json_table(content.decode(), source)
        return DelimitedTable(content, source, self.finder)

    def _folder(self, folder: Path) -> Table:
        files, others = candidate_files(folder)
        # Where one file with some suffix holds data, the others are not passed over in silence.
        likely = set(filter(self._may_be_data, files))
        suffixes = {path.suffix for path in likely} - {"", ".gz"}
        wanted = [path for path in files if path in likely or path.suffix in suffixes]
        tables = {path: self._file(path, folder) for path in wanted}
        return FolderTable.of(folder, dict.fromkeys([*files, *others]) | tables, self.finder)

    def _may_be_data(self, path: Path) -> bool:
        """A file with a usual suffix has to open. Any other has to show that it holds trials."""
        if path.suffix.lower() in DATA_SUFFIXES:
            return path.suffix != ".gz" or is_read(format_of(content_of(path, START)))
        try:
            table = attrs.evolve(self, glance=True)._file(path, path.parent)
        except DataError:
            return False
        return self.finder.has_times(table.names) and len(table.names) > 1


def _is_json(content: bytes, name: str) -> bool:
    starts_so = re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"', content)
    return bool(starts_so) or name.lower().endswith((".json", ".jsonl", ".ndjson"))


def checksum(path: Path | None, files: list[Path] | None = None) -> str | None:
    """The SHA-256 of a file. That of a folder covers the names and checksums of these files."""
    if path and files:
        lines = [f"{checksum(file)}  {file.relative_to(path).as_posix()}\n" for file in files]
        return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()
    if path and path.is_file():
        with readable(path), path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    return None
