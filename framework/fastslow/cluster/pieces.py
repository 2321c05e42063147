"""Reads a log in pieces as it would be read whole.

What a file can leave open, such as the order of a date or whether NA is a label, depends on the
whole column. So each piece first gives its evidence, and the matter is decided once.
"""

import copy
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fastslow.base.arrays import Ints
from fastslow.data.trials import Trials
from fastslow.data.units import FILE
from fastslow.reading.cells import Cells, is_number
from fastslow.reading.folder import FolderTable
from fastslow.reading.labels import Fixes, label_fixes
from fastslow.reading.names import ROLES, candidates
from fastslow.reading.parquet import ParquetTable
from fastslow.reading.table import Table
from fastslow.reading.trials import Reader

_MOST_TEXTS = 300


class _Rows(ParquetTable):
    """A range of a file's rows."""

    def __init__(self, table: ParquetTable, rows: range, group_starts: Ints) -> None:
        vars(self).update(vars(table))
        self.rows, self.first_row, self._starts = rows, ("row", rows.start + 1), group_starts

    def read_stored(self, file: Any, names: list[str]) -> Any:
        first, stop, starts = self.rows.start, self.rows.stop, self._starts
        groups = np.flatnonzero((starts[:-1] < stop) & (starts[1:] > first)).tolist()
        if (starts[groups[0]], starts[groups[-1] + 1]) == (first, stop):
            return file.read_row_groups(groups, names)
        # Part of a row group: stream it, so that the rest is never held.
        batches, at = [], starts[groups[0]]
        for batch in file.iter_batches(row_groups=groups, columns=names):
            if at + len(batch) > first:
                batches.append(batch[max(first - at, 0) : stop - at])
            if (at := at + len(batch)) >= stop:
                break
        return pa.Table.from_batches(batches)


def in_pieces(table: Table, most_rows: int) -> list[Table]:
    """Consecutive rows of one Parquet file each. A person's rows may be spread over several."""
    pieces, offset = [], 0
    for at, file in enumerate(getattr(table, "tables", [table])):
        for part in _cut(file, most_rows):
            piece: Table = part
            if isinstance(table, FolderTable):
                piece = own = copy.copy(table)
                own.tables, own.paths = [part], [table.paths[at]]
                own.persons, own.parts = [table.persons[at]], [table.parts[at]]
            piece.offset, offset = offset, offset + len(part.rows)
            pieces.append(piece)
    return pieces


def _cut(table: ParquetTable, most_rows: int) -> Iterator[_Rows]:
    """A piece ends with a row group where one ends in reach."""
    with table.opened() as file:
        sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
    first, starts = 0, np.cumsum([0, *sizes], dtype=int)
    while first < starts[-1]:
        ends = starts[(starts > first) & (starts <= first + most_rows)]
        stop = int(max(ends, default=first + most_rows))
        yield _Rows(table, range(first, stop), starts)
        first = stop


@attrs.frozen
class PieceReader:
    reader: Reader
    #: For each column, texts that stand for all of it.
    elsewhere: Mapping[str, Sequence[str]]
    fixes: Mapping[str, Fixes] = attrs.Factory(dict)

    def read(self, piece: Table) -> Trials:
        piece = copy.copy(piece)
        piece.elsewhere, piece.notes = self.elsewhere, list(piece.notes)
        for file in getattr(piece, "tables", ()):
            spelled = {name: piece.names[piece.matches(name)[0]] for name in file.names}
            file.elsewhere = {name: self.elsewhere.get(own, ()) for name, own in spelled.items()}
        return self.reader.read(piece, self.fixes)


def settle(reader: Reader, pieces: Any, source: str) -> tuple[PieceReader, list[Trials]]:
    """How the pieces, which gather and reduce as `Partitions` do, are to be read.

    With it comes each piece's ledger and labels, as trials without rows.
    """
    found = pieces.gather(partial(_witnesses, reader))
    reading = PieceReader(
        reader, {name: _pooled([one[name] for one in found]) for name in found[0]} if found else {}
    )
    heads, counts = pieces.reduce(partial(_look, reading), _merged) if found else ([], {})
    fixes, notes = {}, list[str]()
    for role, own in counts.items():
        cells = Cells(pa.array(own.index, pa.string()), role, lambda _: source)
        sizes = np.bincount(cells.distinct[0], own, len(cells.distinct[1])).astype(int)
        fixes[role] = label_fixes(cells, sizes, role, reader.options.get("case"), notes)
    if any(fixes.values()):
        reading = attrs.evolve(reading, fixes=fixes)
        heads, _ = pieces.reduce(partial(_look, reading), _merged)
    for note in notes:
        heads[0] = heads[0].noting(note)
    return reading, heads


def _witnesses(reader: Reader, piece: Table) -> dict[str, tuple[list[str], list[str]]]:
    """For each column that may be used: a sample, and a text of every shape that it holds."""
    usual = [name for role in ROLES for name in candidates(role, piece.names)]
    asked = [*usual, *reader.named.values(), *reader.extra(piece)[0]]
    positions = sorted({at for name in asked for at in piece.matches(name)})
    wanted = [
        part for one in reader.options["where"] for x in one.values for part in (x, *x.split(","))
    ]
    found = {}
    for cells in piece.columns(positions) if positions else ():
        shapes = []
        if not is_number(cells.values) and not pa.types.is_temporal(cells.values.type):
            texts = cells.distinct[1].filter(cells.counts > 0)
            shapes = _one_of_each_shape(texts)
            shapes += (
                cells.distinct[1].filter(cells.texts_among(wanted) & (cells.counts > 0)).to_pylist()
            )
        found[cells.name] = (cells.sample, shapes)
    return found


def _one_of_each_shape(texts: Any) -> list[str]:
    """A shape keeps the marks, the number of digits, a leading 0, and what can be no month."""
    shapes = texts
    for pattern, mark in (
        (r"\pL+", "a"),
        (r"\b(1[3-9]|[23]\d)([-/.] ?\d\d?[-/.])", r"D\2"),
        (r"([-/.] ?)(1[3-9]|[23]\d)([-/.])", r"\1D\3"),
        (r"^0", "Z"),
        (r"\d", "9"),
    ):
        shapes = pc.replace_substring_regex(shapes, pattern, mark)
    return list(texts.take(pc.index_in(shapes.unique()[:_MOST_TEXTS], shapes)).to_pylist())


def _pooled(found: Sequence[tuple[list[str], list[str]]]) -> list[str]:
    sample = [text for texts, _ in found for text in texts]
    shapes = sorted({text for _, texts in found for text in texts})
    return list(dict.fromkeys([*sample[:: 1 + len(sample) // _MOST_TEXTS], *shapes]))


type _Look = tuple[list[Trials], dict[str, pd.Series]]


def _look(reading: PieceReader, piece: Table) -> _Look:
    """A piece without its rows, and how often it has each label."""
    trials = reading.read(piece)
    labelled = trials.frame.select_dtypes("category").drop(columns=FILE, errors="ignore")
    counts = {
        str(name): pd.Series(
            column.value_counts(sort=False).to_numpy().clip(1), column.cat.categories
        )
        for name, column in labelled.items()
    }
    frame = trials.frame.iloc[:0].assign(person=pd.Categorical([])).copy()
    return [attrs.evolve(trials, frame=frame)], counts


def _merged(looks: Sequence[_Look]) -> _Look:
    names = dict.fromkeys(name for _, counts in looks for name in counts)
    return [head for heads, _ in looks for head in heads], {
        name: pd.concat(own[name] for _, own in looks if name in own).groupby(level=0).sum()
        for name in names
    }
