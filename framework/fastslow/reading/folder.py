"""The files of a folder as one table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError, listing
from fastslow.base.inputs import note_read
from fastslow.reading.cells import Cells, labelled, stack
from fastslow.reading.contents import readable
from fastslow.reading.names import HeaderFinder, key
from fastslow.reading.parquet import ParquetTable
from fastslow.reading.table import Table

DATA_SUFFIXES = [".csv", ".tsv", ".tab", ".txt", ".dat", ".gz", ".json", ".jsonl", ".ndjson"]
DATA_SUFFIXES += [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".sav", ".zsav", ".parquet", ".pq"]
#: Reports, code and backups may quote the column names, but are never data.
_NEVER_DATA = r"(?i).*(\.(r?md|html?|tex|ya?ml|py|ipynb|r|m|js|do|sps|iqx|bak|old|tmp)|~)"
_HIDDEN = r"[.~]|_(_MACOSX|SUCCESS|temporary|(common_)?metadata)"
#: Their folders keep the files of deleted and replaced rows.
_VERSIONED = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_BIDS_NAME = r"(sub-[^_]+)(_[a-z]+-[^_]+)*_(events|beh)\.tsv"


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, and what several of them lead to is read once."""
    note_read(folder)
    for mark in (mark for mark in _VERSIONED if any(folder.glob(mark))):
        raise DataError(
            f"{folder} is a table of the {_VERSIONED[mark]} format, whose files also hold deleted "
            "rows. Export its current version as plain Parquet."
        )
    with readable(folder):
        paths = sorted(folder.iterdir())
    for path in paths:
        if not re.match(_HIDDEN, path.name) and path.resolve() not in seen:
            seen.add(path.resolve())
            if not path.exists():
                raise DataError(f"{path} is a link that leads nowhere. Mend or remove it.")
            yield from _walk(path, seen) if path.is_dir() else [path]


def candidate_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files at any depth that may hold data, and the others that a user would see."""
    paths = [path for path in _walk(folder, {folder.resolve()}) if path.is_file()]
    events = [path for path in paths if re.fullmatch(_BIDS_NAME, path.name)]
    copies = {"derivatives", "sourcedata"}
    files = [path for path in events if path.relative_to(folder).parts[0] not in copies] or [
        path
        for path in paths
        if not re.fullmatch(_NEVER_DATA, path.name)
        and not re.match("readme|licen[cs]e|codebook|notes", key(path.name))
    ]
    files = [path for path in files if path.stat().st_size]
    return files, sorted(set(paths) - set(files))


class FolderTable(Table):
    def __init__(self, folder: Path, tables: Mapping[Path, Table]) -> None:
        names: list[str] = []
        for table in tables.values():
            known = set(map(key, names))
            names += [name for name in table.names if key(name) not in known]
        super().__init__(str(folder), names)
        self.has_header = all(table.has_header for table in tables.values())
        self.paths, self.tables = list(tables), list(tables.values())
        bids = [re.fullmatch(_BIDS_NAME, path.name) for path in tables]
        self.is_bids = all(bids)
        labels = [path.relative_to(folder).with_suffix("").as_posix() for path in tables]
        #: Who each file is, if it has no column of persons.
        self.persons = [name[1] for name in bids if name] if self.is_bids else labels
        #: What the files' names say, as in task-stroop. A filter can use it like a column.
        self.parts = [dict(re.findall(r"_([a-z]+)-([^_]+)", x[0] if x else "")) for x in bids]
        self.names += sorted({part for parts in self.parts for part in parts} - set(names))
        #: By the `key` of a column's name, a file that does not have it.
        keys = set(map(key, names))
        self.lacking = {x: t.source for t in self.tables for x in keys - set(map(key, t.names))}
        #: Each row's position in `tables`, once columns have been fetched.
        self.file_of_row: Ints = np.zeros(0, dtype=np.int32)
        #: Columns that hold the file's person in a file that lacks them.
        self.person_columns: Sequence[str] = ()

    @classmethod
    def of(cls, folder: Path, found: Mapping[Path, Table | None], finder: HeaderFinder) -> Table:
        """The files that have response times. The others are listed."""
        tables = {path: table for path, table in found.items() if table}
        if not tables:
            raise DataError(f"{folder} holds no data files ({', '.join(DATA_SUFFIXES)}).")
        timed = {path: table for path, table in tables.items() if finder.has_times(table.names)}
        # Columns by position are those of the files without a header, if there are any.
        timed = {path: table for path, table in timed.items() if not table.has_header} or timed
        whole = cls(folder, timed or tables)
        for table in (table for path, table in tables.items() if timed and path not in timed):
            usual, own = whole.tables[0], finder.roles(table.names)
            is_alike = len(own) > 1 and own >= finder.roles(usual.names) - {"rt"}
            if is_alike or (not table.has_header and len(table.names) == len(usual.names)):
                raise DataError(
                    f"{table.source} looks like the other files of trials, but has no column that "
                    "is recognised as response times. Give the files the same column names."
                )
        whole.notes.append(f"Read {len(whole.paths):,} file{'s' * (len(whole.paths) > 1)}.")
        if others := sorted(set(found) - set(whole.paths)):
            names = listing(path.relative_to(folder) for path in others)
            whole.notes.append(f"Not read, having no response times: {names}.")
        return whole

    def columns(self, positions: Sequence[int]) -> list[Cells]:
        names = [self.names[at] for at in positions]
        parts = [self._part(at, names) for at in range(len(self.tables))]
        sizes = [len(part[0]) for part in parts]
        self.file_of_row = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return [stack(column) for column in zip(*parts, strict=True)]

    def _part(self, at: int, names: list[str]) -> list[Cells]:
        table = self.tables[at]
        own = table.fetch([name for name in names if table.matches(name)])
        zeros = np.zeros(len(next(iter(own.values() or table.columns([0])))), dtype=np.int32)
        given = self.parts[at] | dict.fromkeys(self.person_columns, self.persons[at])
        return [
            own[name] if name in own else labelled(zeros, [given.get(name, "")], name, table.source)
            for name in names
        ]

    def check_pooling(self, persons: pd.Series, files: Ints, is_asked: bool) -> None:
        """Refuse to pool two tasks, or to make one person of two files: a default is often left."""
        if len(tasks := sorted({self.parts[at].get("task", "") for at in pd.unique(files)})) > 1:
            raise DataError(
                f"{self.source} holds the tasks {listing(tasks)}. Choose one with "
                f'where="task={tasks[0]}" (--where).'
            )
        codes = persons.cat.codes.to_numpy()
        parquet = [table for table in self.tables if isinstance(table, ParquetTable)]
        # A partitioned log spreads its persons over files.
        is_log = any(table.keys for table in parquet) or np.diff(codes)[np.diff(files) == 0].any()
        if self.is_bids or (len(parquet) == len(self.tables) and is_log):
            return
        some_file = np.zeros(len(persons.cat.categories), dtype=np.int32)
        some_file[codes] = files
        for row in np.flatnonzero(some_file[codes] != files)[:1]:
            first, second = (self.tables[at].source for at in (files[row], some_file[codes[row]]))
            shared = f"The person {persons.iloc[row]!r} is in both {first} and {second}."
            if not is_asked:
                raise DataError(
                    f"{shared} Move a copy out. If they are one person, name the column "
                    "with person= (--person). If each file is a person, give person='{file}'."
                )
            self.notes.append(f"{shared} Rows with the same label count as one person's.")
