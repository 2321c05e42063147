"""The files of a folder as one table."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError
from fastslow.reading.cells import Cells, labelled, stack
from fastslow.reading.names import key
from fastslow.reading.table import Table

#: The name of the column that holds each row's file.
FILE = "{file}"
DATA_SUFFIXES = [".csv", ".tsv", ".tab", ".txt", ".dat", ".gz", ".json", ".jsonl", ".ndjson"]
DATA_SUFFIXES += [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".sav", ".zsav", ".parquet", ".pq"]


def data_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """The data files at any depth, and the other files that a user would see."""
    data: list[Path] = []
    others: list[Path] = []
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        hidden = any(re.match(r"[.~]|_(_MACOSX|SUCCESS|temporary|delta_log)", p) for p in parts)
        if path.is_file() and not hidden:
            about = re.match("readme|licen[cs]e|codebook|notes", key(path.name))
            is_data = path.suffix.lower() in DATA_SUFFIXES and path.stat().st_size and not about
            (data if is_data else others).append(path)
    if not data:
        raise DataError(f"{folder} holds no data files ({', '.join(DATA_SUFFIXES)}).")
    return data, others


def file_label(path: Path, folder: Path) -> str:
    return path.relative_to(folder).with_suffix("").as_posix()


class FolderTable(Table):
    def __init__(self, source: str, tables: Sequence[Table], labels: Sequence[str]) -> None:
        names: list[str] = []
        for table in tables:
            known = set(map(key, names))
            names += [name for name in table.names if key(name) not in known]
        super().__init__(source, names)
        self.tables, self.labels = tables, labels
        #: Each row's position in `tables`, once columns have been fetched.
        self.file_of_row: Ints = np.zeros(0, dtype=np.int32)
        #: Columns that hold the file's name in a file that lacks them.
        self.person_columns: Sequence[str] = ()

    def read(self, positions: Sequence[int]) -> list[Any]:
        return [cells.values for cells in self.columns(positions)]

    def columns(self, positions: Sequence[int]) -> list[Cells]:
        names = [self.names[at] for at in positions]
        parts = [self._part(*file, names) for file in zip(self.tables, self.labels, strict=True)]
        sizes = [len(part[0]) for part in parts]
        self.file_of_row = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return [stack(column) for column in zip(*parts, strict=True)]

    def _part(self, table: Table, label: str, names: list[str]) -> list[Cells]:
        own = table.fetch([name for name in names if table.matches(name)] or names)
        zeros = np.zeros(len(next(iter(own.values()))), dtype=np.int32)
        return [
            own[name]
            if name in own
            else labelled(zeros, [label if name in self.person_columns else ""], name, table.source)
            for name in names
        ]

    def lacking(self, name: str) -> Table | None:
        """A file that does not have this column."""
        return next((table for table in self.tables if not table.matches(name)), None)
