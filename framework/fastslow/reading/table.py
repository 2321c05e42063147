"""Named columns of raw cells, whatever they were stored in."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from fastslow.base.errors import DataError, suggest
from fastslow.reading.cells import Cells, to_arrow
from fastslow.reading.names import key


class Table(ABC):
    """Columns are read only when they are fetched."""

    separator = ""

    def __init__(self, source: str, names: Sequence[object]) -> None:
        self.source = source
        self.names = ["" if name is None else str(name).strip() for name in names]
        #: What was decided on opening it, for the ledger.
        self.notes: list[str] = []

    @abstractmethod
    def read(self, positions: Sequence[int]) -> list[Any]:
        """The columns at these positions, as lists, series or Arrow arrays."""

    def place(self, row: int) -> str:
        return f"row {row + 1}"

    def matches(self, name: str) -> list[int]:
        """The columns of that name or, failing that, of that name in another spelling."""
        exact = [at for at, own in enumerate(self.names) if own == name.strip()]
        return exact or [at for at, own in enumerate(self.names) if key(own) == key(name) != ""]

    def find(self, name: str) -> int:
        found = self.matches(name)
        if not found:
            known = filter(None, self.names)
            raise DataError(
                f"{self.source} has no column {name!r}. {suggest(name, known)}", about=name
            )
        if len(found) > 1:
            raise DataError(
                f"{self.source}: columns {found[0] + 1} and {found[1] + 1} are both named "
                f"{name!r}. Rename one."
            )
        return found[0]

    def fetch(self, names: Sequence[str]) -> dict[str, Cells]:
        positions = {name: self.find(name) for name in names}
        needed = sorted(set(positions.values()))
        columns = dict(zip(needed, self.columns(needed), strict=True))
        return {name: columns[at] for name, at in positions.items()}

    def columns(self, positions: Sequence[int]) -> list[Cells]:
        return [
            Cells(to_arrow(values), name, functools.partial(self._locate, name), self.separator)
            for at, values in zip(positions, self.read(positions), strict=True)
            for name in [self.names[at]]
        ]

    def _locate(self, name: str, row: int) -> str:
        return f"{self.source}, {self.place(row)}, column {name!r}"


class ColumnTable(Table):
    """A table from a function that gives the column at a position."""

    def __init__(
        self,
        source: str,
        names: Sequence[object],
        column: Callable[[int], Any],
        first_row: int = 1,
        row_word: str = "row",
    ) -> None:
        super().__init__(source, names)
        self._column, self._first_row, self._row_word = column, first_row, row_word

    def read(self, positions: Sequence[int]) -> list[Any]:
        return [self._column(at) for at in positions]

    def place(self, row: int) -> str:
        return f"{self._row_word} {row + self._first_row}"
