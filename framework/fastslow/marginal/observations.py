"""Responses in long form, and their division into chunks that fit the processor's cache."""

import functools
from collections.abc import Iterable, Mapping

import attrs
import numpy as np

from fastslow.base.arrays import Bools, Floats, Ints
from fastslow.base.errors import DataError

#: A rounded time is averaged over this many points of its tick, once the tick is this share of it.
POINTS = ((0.2, 3), (0.8, 6))


@attrs.frozen
class Record:
    """How a time was recorded. Each way has a density of its own."""

    #: The points at which the density is taken: 1 for an exact time, and 0 for a time-out.
    points: int = 1
    #: Whether the response is in the data only because it beat the deadline.
    truncated: bool = False


EXACT = Record()


@attrs.frozen(eq=False)
class Block:
    """A chunk's responses that were recorded in one way, in order of person."""

    record: Record
    rows: Ints
    item: Ints
    #: Each row's person, as a position in the chunk, and each of those persons' number of rows.
    person: Ints
    counts: Ints
    columns: Mapping[str, Floats]
    _present: Ints
    _starts: Ints
    #: The number of rows of every person, or 0 if they differ.
    _each: int

    def spread(self, by_person: Floats) -> Floats:
        """From persons to rows, on the last axis."""
        return by_person.repeat(self.counts, axis=-1)

    def total(self, by_row: Floats) -> Floats:
        """From rows to persons, on the last axis."""
        sums: Floats
        if self._each:  # Five times as fast, where it is possible.
            sums = by_row.reshape(-1, self._each) @ np.ones(self._each, by_row.dtype)
            return sums.reshape(*by_row.shape[:-1], -1)
        sums = np.add.reduceat(by_row, self._starts, axis=-1)
        if len(self._present) == len(self.counts):
            return sums
        padded = np.zeros((*sums.shape[:-1], len(self.counts)), sums.dtype)
        padded[..., self._present] = sums
        return padded


@attrs.frozen(eq=False)
class Chunk:
    """All the responses of some persons of one group."""

    group: int
    persons: Ints
    blocks: tuple[Block, ...]


@attrs.frozen(kw_only=True, eq=False, slots=False)
class Observations:
    """A row a response. Persons, items and groups are numbered from 0.

    `columns` has the spec's outcomes and covariates, and `deadline` if a formula or a flag below
    needs it.
    """

    person: Ints
    item: Ints
    columns: Mapping[str, Floats]
    persons: int
    items: int
    #: Each person's group. Group 0 sets the scale.
    group: Ints = attrs.Factory(lambda self: np.zeros(self.persons, int), takes_self=True)
    #: The time-outs, of which only the deadline is used.
    late: Bools = attrs.Factory(lambda self: np.zeros(len(self.item), bool), takes_self=True)
    #: The responses that would be missing from the data if they had been late.
    truncated: Bools = attrs.Factory(lambda self: np.zeros(len(self.item), bool), takes_self=True)
    #: The step of the clock, and the share of a step that it rounds up: 0, 0.5 or 1.
    tick: float = 0.0
    rounds_up: float = 0.5

    def __len__(self) -> int:
        return len(self.item)

    @property
    def groups(self) -> int:
        return int(self.group.max(initial=0)) + 1

    def of_rows(self, rows: Ints) -> Observations:
        """Some of the responses. Persons and items keep their numbers."""
        return attrs.evolve(
            self,
            person=self.person[rows],
            item=self.item[rows],
            columns={name: column[rows] for name, column in self.columns.items()},
            late=self.late[rows],
            truncated=self.truncated[rows],
        )

    def of_persons(self, persons: Ints) -> Observations:
        """The responses of these persons, who are numbered anew in this order."""
        number = np.full(self.persons, -1)
        number[persons] = np.arange(len(persons))
        some = self.of_rows(np.flatnonzero(number[self.person] >= 0))
        group = self.group[persons]
        return attrs.evolve(some, person=number[some.person], persons=len(persons), group=group)

    def interval(self, rows: Ints | slice = slice(None)) -> tuple[Floats, Floats]:
        """The earliest and the latest moment that each recorded time can stand for."""
        earliest = self.columns["time"][rows] - self.rounds_up * self.tick
        return np.maximum(earliest, 0), earliest + self.tick

    def middle(self, rows: Ints | slice = slice(None)) -> Floats:
        """The best guess at each true time."""
        return np.mean(self.interval(rows), axis=0) if self.tick else self.columns["time"][rows]

    @functools.cached_property
    def _chunks(self) -> dict[tuple[int, type], list[Chunk]]:
        return {}

    def chunks(self, size: int, precision: type = np.float64) -> list[Chunk]:
        """Chunks of about `size` responses."""
        if (size, precision) not in self._chunks:
            self._chunks[size, precision] = self._cut(size, precision)
        return self._chunks[size, precision]

    def _cut(self, size: int, precision: type) -> list[Chunk]:
        persons = np.argsort(self.group, kind="stable")
        place = np.argsort(persons)[self.person]
        rows = np.argsort(place, kind="stable")
        counts = np.bincount(place, minlength=self.persons)
        first = np.concatenate([[0], np.cumsum(counts)])
        # A person costs as much as a response or two, even with none.
        load = np.cumsum(np.maximum(counts, 2)) - 1
        piece = load * max(round((load[-1] + 1) / size), 1) // (load[-1] + 1)
        edges = np.flatnonzero(np.diff(piece) | np.diff(self.group[persons])) + 1
        points = np.ones(len(self), int)
        for share, number in POINTS if self.tick else ():
            points[self.tick > share * self.middle()] = number
        code = np.where(self.late, 0, 2 * points + self.truncated)

        chunks = []
        for start, end in zip([0, *edges], [*edges, self.persons], strict=True):
            own = rows[first[start] : first[end]]
            blocks = []
            for kind in np.flatnonzero(np.bincount(code[own])):
                taken = own[code[own] == kind]
                record = Record(int(kind // 2), bool(kind % 2))
                blocks.append(
                    self._block(record, taken, place[taken] - start, end - start, precision)
                )
            chunks.append(Chunk(int(self.group[persons[start]]), persons[start:end], tuple(blocks)))
        return chunks

    def _block(self, record: Record, rows: Ints, person: Ints, size: int, precision: type) -> Block:
        columns = {name: column[rows] for name, column in self.columns.items()}
        if self.tick and record.points == 1:
            columns["time"] = self.middle(rows)
        elif record.points > 1:
            earliest, latest = self.interval(rows)
            columns |= {"_earliest": earliest, "_width": latest - earliest}
        counts = np.bincount(person, minlength=size)
        present = np.flatnonzero(counts)
        columns = {name: column.astype(precision, copy=False) for name, column in columns.items()}
        starts = (np.cumsum(counts) - counts)[present]
        each = int(counts[0]) if (counts == counts[0]).all() else 0
        return Block(record, rows, self.item[rows], person, counts, columns, present, starts, each)


def require_columns(model: str, names: Iterable[str], data: Observations) -> None:
    for name in names:
        if name not in data.columns:
            raise DataError(
                f"{model} needs numbers in a column {name!r}. If the column holds labels, code "
                f"them as 0 and 1. Trials that are read beforehand need keep={name!r}."
            )
        if missing := np.count_nonzero(~np.isfinite(data.columns[name])):
            raise DataError(f"{model} uses {name!r}, which {missing:,} responses lack.")
