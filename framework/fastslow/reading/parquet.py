"""Parquet files, and the columns that their folders' names stand for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
lazy import pyarrow.parquet

from fastslow.base.errors import DataError
from fastslow.reading.cells import labelled
from fastslow.reading.table import Table

_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


@contextmanager
def opened(path: Path) -> Iterator[Any]:

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{path} cannot be read as Parquet: {error}") from error


def partition_keys(path: Path, root: Path) -> dict[str, str]:
    """The columns in a path such as root/day=3/part-0.parquet."""
    pairs = [part.split("=", 1) for part in path.relative_to(root).parts[:-1] if "=" in part]
    return {unquote(name): "" if value == _NULL_KEY else unquote(value) for name, value in pairs}


def group_starts(file: Any) -> list[int]:
    """The first row of each row group, and then the number of rows."""
    sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
    return [int(start) for start in np.cumsum([0, *sizes])]


class ParquetTable(Table):
    """A file, or a range of its rows."""

    def __init__(self, path: Path, keys: dict[str, str], rows: range | None = None) -> None:
        with opened(path) as file:
            self._stored = file.schema_arrow.names
            self._rows = range(file.metadata.num_rows) if rows is None else rows
        self._path, self.keys = path, keys
        super().__init__(str(path), [*self._stored, *(k for k in keys if k not in self._stored)])

    def place(self, row: int) -> str:
        return f"row {self._rows.start + row + 1}"

    def read(self, positions: Sequence[int]) -> list[Any]:
        stored = self._read([self._stored[at] for at in positions if at < len(self._stored)])
        zeros = np.zeros(len(self._rows), dtype=np.int32)
        return [
            stored[self._stored[at]]
            if at < len(self._stored)
            else labelled(zeros, [self.keys[self.names[at]]], "", "").values
            for at in positions
        ]

    def _read(self, names: list[str]) -> Any:
        first, stop = self._rows.start, self._rows.stop
        with opened(self._path) as file:
            starts = group_starts(file)
            groups = [
                g for g in range(len(starts) - 1) if starts[g] < stop and starts[g + 1] > first
            ]
            if not groups or (starts[groups[0]], starts[groups[-1] + 1]) == (first, stop):
                return file.read_row_groups(groups, names)
            # Part of a row group: stream it, so that the rest is never held.
            batches, at = [], starts[groups[0]]
            for batch in file.iter_batches(row_groups=groups, columns=names):
                if at + len(batch) > first:
                    batches.append(batch[max(first - at, 0) : stop - at])
                at += len(batch)
                if at >= stop:
                    break
            return pa.Table.from_batches(batches)
