"""Opens a file, folder or frame as a table."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd
import pyarrow as pa

from fastslow.base.errors import DataError
from fastslow.base.inputs import note_read
from fastslow.reading import formats
from fastslow.reading.delimited import DelimitedTable, to_utf8
from fastslow.reading.folder import FolderTable, data_files, file_label
from fastslow.reading.names import HeaderFinder
from fastslow.reading.parquet import ParquetTable, partition_keys
from fastslow.reading.table import ColumnTable, Table
from fastslow.results.text import listing

#: How each format starts. Suffixes are not trusted: many an .xls file is text.
SIGNATURES = {
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "parquet": (b"PAR1",),
    "spss": (b"$FL2", b"$FL3"),
    "gzip": (b"\x1f\x8b",),
}


@contextmanager
def readable(path: object) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot read {path}: {cause}.") from error


def as_path(source: object) -> Path | None:
    if not isinstance(source, str | os.PathLike):
        return None
    name = os.fspath(source)
    if not name or "\0" in name:
        raise DataError(f"{name!r} is not the name of a file.")
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises on an unknown user.)


def format_of(path: Path) -> str:
    if not path.is_file():  # A pipe can be read only once.
        return "text"
    with path.open("rb") as stream:
        start = stream.read(4)
    return next((name for name, signs in SIGNATURES.items() if start.startswith(signs)), "text")


def content_of(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if format_of(path) == "gzip" else path.read_bytes()


@attrs.frozen
class Opener:
    finder: HeaderFinder
    sheet: object = None
    encoding: str | None = None

    def open(self, source: Any) -> Table:
        if isinstance(source, Table):
            return source
        if isinstance(source, pd.DataFrame):
            return formats.frame_table(source)
        if isinstance(source, pa.Table | pa.RecordBatch):
            return ColumnTable("the table", source.schema.names, source.column)
        if path := as_path(source):
            with readable(path):
                return self._folder(path) if path.is_dir() else self._file(path, path.parent)
        if hasattr(source, "read"):
            text = source.read()
            return self._text(text.encode() if isinstance(text, str) else text, "the stream")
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
        kind = format_of(path)
        if kind == "workbook":
            return formats.workbook_table(path.read_bytes(), str(path), self.sheet, self.finder)
        if self.sheet is not None:
            raise DataError(f"{path} is not a workbook, so it has no sheet {self.sheet!r}.")
        if kind == "parquet":
            return ParquetTable(path, partition_keys(path, root))
        if kind == "spss":
            return formats.spss_table(path)
        return self._text(content_of(path), str(path))

    def _text(self, content: bytes, source: str) -> Table:
        content = to_utf8(content, source, self.encoding)
        is_json = source.lower().endswith((".json", ".jsonl", ".ndjson"))
        if is_json or formats.starts_as_records(content):
            return formats.json_table(content.decode(), source)
        return DelimitedTable(content, source, self.finder)

    def _folder(self, folder: Path) -> Table:
        note_read(folder)
        files, others = data_files(folder)
        tables = [self._file(path, folder) for path in files]
        table = FolderTable(str(folder), tables, [file_label(path, folder) for path in files])
        table.notes.append(f"Read {len(files):,} file{'s' * (len(files) > 1)}.")
        if others:
            names = listing(path.relative_to(folder) for path in others)
            table.notes.append(f"Not read, being empty or not data: {names}.")
        return table


def checksum(source: object) -> str | None:
    """The SHA-256 of a file. That of a folder covers its data files' names and checksums."""
    path = as_path(source)
    with readable(path):
        if path and path.is_dir():
            files, _ = data_files(path)
            lines = [f"{checksum(file)}  {file.relative_to(path).as_posix()}\n" for file in files]
            return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()
        if path and path.is_file():
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def trials_checksum(frame: pd.DataFrame) -> str:
    """For data that come from no file: the SHA-256 of the clean trials."""
    digest = hashlib.sha256()
    for name, column in frame.items():
        labelled = isinstance(column.dtype, pd.CategoricalDtype)
        digest.update(repr((name, column.cat.categories.tolist() if labelled else None)).encode())
        values = column.cat.codes if labelled else column
        digest.update(np.ascontiguousarray(values).view(np.uint8).data)
    return digest.hexdigest()


@contextmanager
def checksum_meanwhile(source: object) -> Iterator[Any]:
    """A future of the checksum, which another thread works out while the data are parsed."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(checksum, source)
