"""Named columns of raw cells, whatever they were stored in."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastslow.base.errors import DataError, suggest
from fastslow.reading.cells import Cells, to_arrow
from fastslow.reading.names import key


class Table:
    """Columns are read only when they are fetched: by `column`, or by a subclass's `read`."""

    separator, has_header = "", True
    #: What the first row of data is called, for messages.
    first_row = "row", 1
    #: The first lines of a text file, or the first rows of a sheet, with any titles.
    lines: Sequence[str] = ()
    grid: Sequence[Sequence[Any]] = ()
    #: For a piece of a log: the rows before it, and each column's `Cells.elsewhere`.
    offset = 0
    elsewhere: Mapping[str, Sequence[str]] = frozendict()

    def __init__(self, source: str, names: Sequence[object], column: Any = None) -> None:
        self.source, self._column = source, column
        self.names = ["" if name is None else str(name).strip() for name in names]
        #: What was decided on opening it, for the ledger.
        self.notes: list[str] = []

    def read(self, positions: Sequence[int]) -> list[Any]:
        """The columns at these positions, as lists, series or Arrow arrays."""
        return list(map(self._column, positions))

    def place(self, row: int) -> str:
        return f"{self.first_row[0]} {self.first_row[1] + row}"

    def matches(self, name: str) -> list[int]:
        """The columns of that name or, failing that, of that name in another spelling."""
        exact = [at for at, own in enumerate(self.names) if own == name.strip()]
        return exact or [at for at, own in enumerate(self.names) if key(own) == key(name) != ""]

    def find(self, name: str) -> int:
        """The position of a column that is named, or numbered from 1."""
        found = self.matches(name)
        if not found and name.isdecimal() and 0 < int(name) <= len(self.names):
            return int(name) - 1
        if not found:
            hint = suggest(name, filter(None, self.names))
            raise DataError(f"{self.source} has no column {name!r}. {hint}", about=name)
        if len(found) > 1:
            both = f"columns {found[0] + 1} and {found[1] + 1}"
            raise DataError(f"{self.source}: {both} are both named {name!r}. Rename one.")
        return found[0]

    def fetch(self, names: Sequence[str]) -> dict[str, Cells]:
        positions = {name: self.find(name) for name in names}
        needed = sorted(set(positions.values()))
        columns = dict(zip(needed, self.columns(needed), strict=True))
        return {name: columns[at] for name, at in positions.items()}

    def columns(self, positions: Sequence[int]) -> list[Cells]:
        def cells(name: str, values: Any) -> Cells:
            def locate(row: int) -> str:
                return f"{self.source}, {self.place(row)}, column {name!r}"

            rest = self.elsewhere.get(name, ())
            return Cells(to_arrow(values), name, locate, self.separator, rest)

        names = [self.names[at] for at in positions]
        return list(map(cells, names, self.read(positions), strict=True))

    def distinct_columns(self) -> list[Cells]:
        """All columns whose names are their own."""
        return self.columns([at for at, own in enumerate(self.names) if self.matches(own) == [at]])


def choose_sheet(source: str, ranks: Mapping[str, int], wanted: object, noun: str) -> str:
    """The one that is named or numbered from 1, or else the only one of the highest rank."""
    if wanted is not None:
        chosen = [name for name in ranks if name == str(wanted)]
        chosen += [name for name in ranks if key(name) == key(str(wanted))]
        chosen += [name for at, name in enumerate(ranks, 1) if str(at) == str(wanted)]
        if not chosen:
            raise DataError(f"{source} has no sheet {wanted!r}. {suggest(wanted, ranks)}")
        return chosen[0]
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1 and ranks[best[0]] > 1:
        hint = "Choose one with sheet= (--sheet)."
        raise DataError(f"{source} has data in several {noun}: {', '.join(best)}. {hint}")
    return best[0]
