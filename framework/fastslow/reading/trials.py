"""Reads trials from a file, a folder or a data frame."""

import functools
import inspect
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import attrs
import numpy as np
import pandas as pd

from fastslow.base.errors import DataError, check_choice, suggest
from fastslow.data.ledger import Ledger
from fastslow.data.trials import Trials
from fastslow.reading.cleaning import Cleaner
from fastslow.reading.dates import DATE_ORDERS, DateReader
from fastslow.reading.filters import as_words, parse_filters
from fastslow.reading.folder import FILE, FolderTable
from fastslow.reading.labels import CASES
from fastslow.reading.layout import Layout, lay_out
from fastslow.reading.names import ROLES, HeaderFinder, key
from fastslow.reading.numbers import decimal_mark
from fastslow.reading.parquet import ParquetTable
from fastslow.reading.sources import Opener, as_path, checksum_meanwhile, trials_checksum
from fastslow.reading.table import Table
from fastslow.reading.unread_columns import TrialsInDoubt

#: A column's name or pattern. False or "none" means that no column has the role.
type Column = str | Literal[False] | None


def read_trials(
    source: Any,
    *,
    person: Column = None,
    item: Column = None,
    correct: Column = None,
    rt: Column = None,
    condition: Column = None,
    group: Column = None,
    time: Column = None,
    answer: Column = None,
    missing: Mapping[str, Any] | None = None,
    where: Mapping[str, Any] | str | Sequence[str] | None = None,
    trim: Sequence[float | str | None] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    case: str | None = None,
    allow_empty: bool = False,
) -> Trials:
    """Read responses from CSV, TSV, Excel, Parquet, SPSS or JSON, a folder of those, or a frame.

    Columns with usual names need not be named. A wide file takes patterns, as in `rt="RT{item}"`.
    `missing` gives codes by role (`{"correct": [9]}`), `where` keeps rows (`"practice=no"`), and
    `trim=(low, high)` keeps response times. The last options settle what a file leaves open:
    `sheet`, `decimal` ("point", "comma"), `dates` ("day-first", "month-first"), `timezone`,
    `encoding` and `case` ("keep", "merge"). `allow_empty` is for one piece of a larger log.
    """
    given = zip(ROLES, (person, item, correct, rt, condition, group, time, answer), strict=True)
    columns = {role: name for role, name in given if name is not None}
    unwanted = [role for role, name in columns.items() if name is False or name == "none"]
    named = {role: str(name) for role, name in columns.items() if role not in unwanted}
    filters = parse_filters(where)
    with checksum_meanwhile(source) as checksum:
        table = Opener(HeaderFinder(named), sheet, encoding).open(source)
        layout = lay_out(table, named, unwanted, [one.column for one in filters], allow_empty)
        codes = _missing_codes(missing, layout)
        needed = _needed_roles(layout, named, codes)
        for role in (role for role in layout.unclear if role in needed):
            raise DataError(layout.unclear[role])
        cleaner = Cleaner(
            layout=layout,
            needed=needed,
            codes=codes,
            trim=_bounds(trim),
            decimal=decimal_mark(decimal),
            case=case and check_choice("case", case, CASES),
            dates=DateReader(
                dates and check_choice("dates", dates, DATE_ORDERS), timezone, table.notes
            ),
            notes=table.notes,
            ledger=Ledger(len(layout.cells["rt"])),
        )
        cleaner.filter(filters, allow_empty)
        frame = cleaner.convert()
    if not len(frame) and not allow_empty:
        account = " ".join([str(cleaner.ledger), *_notes(table, layout)])
        raise DataError(f"No rows of {table.source} are left. {account}")
    if isinstance(table, FolderTable) and layout.files is not None:
        files = layout.files if cleaner.rows is None else layout.files[cleaner.rows]
        _check_persons(table, frame["person"], files, named.get("person"))
    ledger = attrs.evolve(
        functools.reduce(Ledger.noting, _notes(table, layout), cleaner.ledger),
        source=str(source) if as_path(source) else None,
        checksum=checksum.result() or (None if allow_empty else trials_checksum(frame)),
    )
    if layout.unclear:
        return TrialsInDoubt(frame, ledger, unclear=layout.unclear)
    return Trials(frame, ledger)


#: The options that say how a file is read.
READ_OPTIONS = tuple(
    name
    for name in inspect.signature(read_trials).parameters
    if name not in ("source", "allow_empty")
)


def _needed_roles(layout: Layout, named: Mapping[str, str], codes: Mapping[str, Any]) -> set[str]:
    """The roles that the user asked for, and those of the analysis that the data are for."""
    found = {*layout.cells, *layout.unclear}
    about_conditions = "condition" in found and (
        "item" not in found or ("condition" in named and "item" not in named)
    )
    usual = ["condition"] if about_conditions else ["item", "correct"]
    if "item" in found and not about_conditions:
        usual.append("time")
    return {"person", "rt", *named, *codes, *usual}


def _missing_codes(missing: object, layout: Layout) -> dict[str, tuple[str, ...]]:
    """The codes of each role. They may be given under the role or under its column's name."""
    if not isinstance(missing, Mapping | None):
        raise DataError("missing= gives codes by role, as in {'correct': [9], 'rt': [10000]}.")
    roles = {key(name): role for role, name in layout.origins.items()} | {r: r for r in ROLES}
    codes: dict[str, tuple[str, ...]] = {}
    for name, values in (missing or {}).items():
        role = roles.get(key(str(name)))
        if role is None:
            raise DataError(f"missing= has codes for {name!r}. {suggest(name, ROLES)}")
        if role not in layout.cells and role not in layout.unclear:
            raise DataError(
                f"missing= has codes for {role}, but no such column is recognised. Name it with "
                f"{role}= (--{role})."
            )
        codes[role] = (*codes.get(role, ()), *as_words(values))
    return codes


def _bounds(trim: Any) -> tuple[float, float] | None:
    if trim is None:
        return None
    try:
        low, high = trim.replace(",", " ").split() if isinstance(trim, str) else trim
        low, high = float(0 if low is None else low), float(math.inf if high is None else high)
    except TypeError, ValueError, OverflowError:
        low = high = math.nan
    if not 0 <= low < high:
        raise DataError(
            f"trim is the shortest and the longest time to keep, such as (0.2, 5), not {trim!r}."
        )
    return low, high


def _check_persons(folder: FolderTable, persons: pd.Series, files: Any, named: str | None) -> None:
    """Refuse to make one person of two files unasked: a default number is easily left in."""
    codes = persons.cat.codes.to_numpy()
    parquet = [table for table in folder.tables if isinstance(table, ParquetTable)]
    if len(parquet) == len(folder.tables):
        several_in_a_file = ((codes[1:] != codes[:-1]) & (files[1:] == files[:-1])).any()
        if several_in_a_file or any(table.keys for table in parquet):
            return  # A partitioned log spreads its persons over files.
    some_file = np.zeros(len(persons.cat.categories), dtype=np.int32)
    some_file[codes] = files
    elsewhere = some_file[codes] != files
    if not elsewhere.any():
        return
    row = int(elsewhere.argmax())
    first, second = (folder.tables[at].source for at in (files[row], some_file[codes[row]]))
    shared = f"The person {persons.iloc[row]!r} is in both {first} and {second}."
    if named in (None, FILE):
        raise DataError(
            f"{shared} If that is one person, name the column with person= (--person). If each "
            f"file is a person, give person='{FILE}'."
        )
    folder.notes.append(f"{shared} Rows with the same label count as one person's.")


def _notes(table: Table, layout: Layout) -> tuple[str, ...]:
    taken = [
        f"{role} from {layout.origins[role]!r}"
        for role in ROLES
        if layout.origins.get(role, role) != role and role not in layout.unclear
    ]
    columns = [f"Columns: {', '.join(taken)}."] if taken else []
    unused = [f"No {role} column is used. {why}" for role, why in layout.unclear.items()]
    return tuple(dict.fromkeys([*columns, *table.notes, *unused]))
