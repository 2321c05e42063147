"""A Parquet log in parts that each fit in memory."""

from pathlib import Path
from typing import Any

import attrs

from fastslow.base.errors import DataError, check_count
from fastslow.base.files import PathLike
from fastslow.data.trials import Trials
from fastslow.reading.folder import FolderTable, data_files, file_label
from fastslow.reading.parquet import ParquetTable, group_starts, opened, partition_keys
from fastslow.reading.sources import format_of, readable
from fastslow.reading.table import Table
from fastslow.reading.trials import read_trials


@attrs.frozen
class Piece:
    """Consecutive rows of one file. A person's rows may be spread over several pieces."""

    path: Path
    rows: range
    #: The partitioned folder that the file is part of.
    folder: Path | None = None

    def read(self, **options: Any) -> Trials:
        """These rows, with the options of `read_trials`. There may be none left."""
        keys = partition_keys(self.path, self.folder or self.path.parent)
        table: Table = ParquetTable(self.path, keys, self.rows)
        if self.folder:
            table = FolderTable(str(self.path), [table], [file_label(self.path, self.folder)])
        return read_trials(table, **{**options, "allow_empty": True})


def parquet_pieces(path: PathLike, most_rows: int = 2_000_000) -> list[Piece]:
    """The pieces of a Parquet file, or of a folder of them, in the order of their rows."""
    check_count("most_rows", most_rows)
    root = Path(path).expanduser().absolute()
    folder = root if root.is_dir() else None
    pieces = []
    for file in data_files(root)[0] if folder else [root]:
        with readable(file):
            file.stat()
            if format_of(file) != "parquet":
                raise DataError(f"{file} is not Parquet. Only Parquet can be read in pieces.")
        with opened(file) as parquet:
            starts = group_starts(parquet)
        first = 0
        while first < starts[-1]:
            # End with a row group where one ends in reach.
            ends = [start for start in starts if first < start <= first + most_rows]
            stop = max(ends, default=first + most_rows)
            pieces.append(Piece(file, range(first, stop), folder))
            first = stop
    return pieces
