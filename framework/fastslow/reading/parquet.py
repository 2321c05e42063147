"""Parquet files, and the columns that their folders' names and their metadata stand for."""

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


def index_ranges(schema: Any, rows: int) -> dict[str, range]:
    """pandas stores an index of evenly spaced numbers, such as persons, in the metadata alone."""
    found = [x for x in (schema.pandas_metadata or {}).get("index_columns", ()) if type(x) is dict]
    ranges = {one["name"]: range(one["start"], one["stop"], one["step"]) for one in found}
    return {name: numbers for name, numbers in ranges.items() if name and len(numbers) == rows}


class ParquetTable(Table):
    def __init__(self, path: Path, root: Path) -> None:
        self.path, self.source = path.absolute(), str(path)
        with self.opened() as file:
            self._stored, self.rows = file.schema_arrow.names, range(file.metadata.num_rows)
            self._ranges = index_ranges(file.schema_arrow, len(self.rows))
        #: The columns in a path such as root/day=3/part-0.parquet. Arrow would make 007 a number.
        pairs = [unquote(part).split("=", 1) for part in path.relative_to(root).parts[:-1]]
        self.keys = {x[0]: x[1].replace("__HIVE_DEFAULT_PARTITION__", "") for x in pairs if x[1:]}
        self._all = list(dict.fromkeys([*self._stored, *self._ranges, *self.keys]))
        super().__init__(self.source, self._all)

    @contextmanager
    def opened(self) -> Iterator[Any]:
        try:
            with pyarrow.parquet.ParquetFile(self.path) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            raise DataError(f"{self.source} cannot be read as Parquet: {error}") from error

    def read(self, positions: Sequence[int]) -> list[Any]:
        names = [self._all[at] for at in positions]
        with self.opened() as file:
            stored = self.read_stored(file, [name for name in names if name in self._stored])
        return [stored[name] if name in self._stored else self._implied(name) for name in names]

    def read_stored(self, file: Any, names: list[str]) -> Any:
        return file.read(names)

    def _implied(self, name: str) -> Any:
        if name in self._ranges:
            own = self._ranges[name][self.rows.start : self.rows.stop]
            return pa.arange(own.start, own.stop, own.step)
        return labelled(np.zeros(len(self.rows), dtype=np.int32), [self.keys[name]], "", "").values
