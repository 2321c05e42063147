"""Decides which column has which role, and fetches those columns."""

import re
from collections.abc import Collection, Mapping

import attrs
import numpy as np
import pyarrow.compute as pc

from fastslow.base.arrays import Ints
from fastslow.base.errors import DataError, suggest
from fastslow.data.units import FILE
from fastslow.reading.cells import Cells, as_text, labelled, whole
from fastslow.reading.dates import holds_clock, holds_dates
from fastslow.reading.folder import FolderTable
from fastslow.reading.names import PERSON_HINT, ROLES, WINNERS, candidates, key
from fastslow.reading.non_data_rows import data_rows
from fastslow.reading.numbers import as_numbers
from fastslow.reading.table import Table
from fastslow.reading.wide import Wide, could_be, find_wide


@attrs.define
class Layout:
    """A table's cells with a row for each response."""

    #: The cells of each role, and the column or pattern that they are from.
    cells: dict[str, Cells] = attrs.Factory(dict)
    origins: dict[str, str] = attrs.Factory(dict)
    #: Why a role has no cells, although a column looked like it.
    unclear: dict[str, str] = attrs.Factory(dict)
    #: The other columns that were asked for.
    extra: dict[str, Cells] = attrs.Factory(dict)
    #: For a folder, the position of each row's file.
    files: Ints | None = None
    #: Each row's position in the table, unless that is wide.
    rows: Ints | None = None


def lay_out(table: Table, named: Mapping[str, str], off: list[str], extra: list[str]) -> Layout:
    """`off` are the roles that are to have no column."""
    wide = None if "rt" in off else find_wide(table, named, "correct" not in off)
    options = _options(table, named, off, wide)
    if "rt" not in options and not wide:
        raise DataError(_no_times(table))
    if isinstance(table, FolderTable):
        table.person_columns = options.get("person", [])
    wanted = [name for names in options.values() for name in names]
    # A name that two columns share is a fault only if its role is needed.
    wanted = [name for name in wanted if len(table.matches(name)) == 1 or name in named.values()]
    extra = [name for name in extra if table.matches(name) or name not in ROLES]
    fetched = table.fetch([*wanted, *extra, *(wide.names if wide else [])] or options["rt"])
    rows = data_rows(table, fetched)
    if len(rows) < len(next(iter(fetched.values()))):
        fetched = {name: cells.take(rows) for name, cells in fetched.items()}
    if not len(rows) and not table.elsewhere:
        raise DataError(f"{table.source} has column names, but no rows of data.")

    layout = Layout(extra={name: fetched[name] for name in extra}, rows=None if wide else rows)
    for role, names in options.items():
        if role in named:
            layout.cells[role], layout.origins[role] = fetched[names[0]], names[0]
        else:
            _choose(layout, table, role, names, fetched)
    if isinstance(table, FolderTable):
        layout.files = table.file_of_row[rows]
        _check_files(layout, table, wide, extra)
    if wide:
        layout.origins |= wide.patterns
        repeated = np.arange(len(rows)).repeat(len(wide.items))
        long = wide.lengthen(fetched, table.source)
        layout.cells = {role: cells.take(repeated) for role, cells in layout.cells.items()} | long
        layout.extra = {name: cells.take(repeated) for name, cells in layout.extra.items()}
        layout.files = None if layout.files is None else layout.files.repeat(len(wide.items))
    if "person" not in layout.cells and "person" not in layout.unclear:
        if not wide and layout.files is None and "person" not in off:
            _check_one_person(table, layout.origins.values())
        layout.cells["person"] = _stand_in_persons(table, layout, wide, len(rows))
    return layout


def _options(
    table: Table, named: Mapping[str, str], unwanted: list[str], wide: Wide | None
) -> dict[str, list[str]]:
    """The columns that could have each role."""
    settled = {*unwanted, *(["item", *wide.patterns] if wide else [])}
    settled |= {"person"} if named.get("person") == FILE else set()
    own = {r: table.names[table.find(name)] for r, name in named.items() if r not in settled}
    taken = {*own.values(), *(wide.names if wide else [])}
    free = [name for name in table.names if name not in taken]
    # In a wide file, a column such as "score" is a total, and not one response.
    settled |= {"correct", "answer"} if wide else set()
    options = {r: [own[r]] if r in own else candidates(r, free) for r in ROLES if r not in settled}
    if options.get("item") == [] and not options.get("condition"):
        options["item"] = [name for name in free if key(name) in ("stimulus", "stim", "stimulusid")]
    return {role: names for role, names in options.items() if names}


def _no_times(table: Table) -> str:
    if not table.has_header:
        return (
            f"{table.source} has no header with column names. Give its {len(table.names)} columns "
            "by position, counting from 1, as in rt=3, condition=1 (--rt 3 --condition 1)."
        )
    return (
        f"{table.source} has no column that is recognised as response times. Name it with rt= "
        "(--rt) or, in a wide file, give patterns such as rt='RT{item}' and correct='Y{item}'. "
        + suggest("time", filter(None, table.names))
    )


def _choose(
    layout: Layout, table: Table, role: str, names: list[str], fetched: Mapping[str, Cells]
) -> None:
    """Give a role the one column that can have it, or record why there is none."""
    filled = [name for name in names if name not in fetched or not fetched[name].is_empty]
    left = [x for x in filled if role != "time" or x not in fetched or holds_dates(fetched[x])]
    if not left and role not in ("person", "rt"):
        why = "holds no dates" if filled else "is empty"
        table.notes.append(f"Column {names[0]!r} {why}, and is not used.")
        return
    left = left or names
    winners = [name for name in left if key(name) == WINNERS[role]]
    if len(left) > 1 and len(winners) == 1 and _can_win(role, fetched[winners[0]]):
        left = winners
    if len(left) > 1:
        layout.unclear[role] = could_be(table, role, left)
        return
    layout.cells[role], layout.origins[role] = fetched[left[0]], left[0]
    clocks = [n for n in filled if role == "time" and n in fetched and holds_clock(fetched[n])]
    if len(clocks) == 1 and not any(":" in text for text in fetched[left[0]].sample):
        layout.cells[role] = _joined(fetched[left[0]], fetched[clocks[0]])
        layout.origins[role] += f" and {clocks[0]}"


def _can_win(role: str, cells: Cells) -> bool:
    """False for an `id` that numbers the rows, and for a `resp` that holds the keys pressed."""
    if role == "person":
        return len(cells.distinct[1]) <= len(cells)
    words = set(map(str.lower, cells.sample))
    return role != "correct" or bool(as_numbers(words)) or words <= {"true", "false"}


def _joined(dates: Cells, clock: Cells) -> Cells:
    parts = (as_text(whole(cells.values)) for cells in (dates, clock))
    return attrs.evolve(dates, values=pc.binary_join_element_wise(*parts, " "))


def _check_files(layout: Layout, folder: FolderTable, wide: Wide | None, extra: list[str]) -> None:
    """A column that one file lacks would silently lose all of that file's rows."""
    roles = {name: role for role, name in layout.origins.items() if role != "person"}
    for name in (*roles, *extra, *(wide.names if wide else [])):
        if file := folder.lacking.get(key(name)):
            problem = f"{file} has no column {name!r}. Give the files the same column names."
            if name not in roles:
                raise DataError(problem)
            del layout.cells[roles[name]], layout.origins[roles[name]]
            layout.unclear[roles[name]] = problem


def _check_one_person(table: Table, taken: Collection[str]) -> None:
    hinted = [x for x in table.names if re.search(PERSON_HINT, key(x)) and x not in taken]
    for name, cells in (table.fetch(hinted) if hinted else {}).items():
        if len(cells.sample) > 1:
            raise DataError(
                f"{table.source} has no column that is recognised as the persons. If it is "
                f"{name!r}, name it with person= (--person). If all rows are one person's, give "
                "--person none."
            )


def _stand_in_persons(table: Table, layout: Layout, wide: Wide | None, rows: int) -> Cells:
    size, source = len(layout.cells.get("rt", ())), table.source
    if wide and (layout.files is None or len(np.unique(layout.files)) < rows):
        table.notes.append("There is no person column, so each row is a person.")
        numbers = [str(table.offset + row + 1) for row in range(rows)]
        return labelled(np.arange(rows).repeat(len(wide.items)), numbers, "person", source)
    if isinstance(table, FolderTable) and layout.files is not None:
        table.notes.append(f"Each {'sub- label' if table.is_bids else 'file'} is a person.")
        return labelled(layout.files, table.persons, "file name", source)
    table.notes.append("No person column is recognised, so all rows are one person's (--person).")
    return labelled(np.zeros(size, dtype=np.int32), ["1"], "person", source)
